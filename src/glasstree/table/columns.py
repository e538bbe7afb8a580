"""One column of any dtype, read as numbers or as categories."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api import types

from glasstree.arrays import Array, Floats, Ints, Label, Mask
from glasstree.errors import GlasstreeError

# Dates and durations are held as microseconds, which float64 keeps exactly for 285 years.
Kind = Literal["number", "boolean", "date", "utc_date", "duration", "category"]

_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal"}


@dataclass(frozen=True)
class Column:
    """`values` holds numbers with NaN for a gap, or positions in `categories` with -1."""

    name: str
    kind: Kind
    values: Array
    categories: tuple[Label, ...] = ()

    def numbers(self, rows: Ints | slice = slice(None)) -> Floats:
        """Widened a few rows at a time, so that the table is never copied whole."""
        return np.asarray(self.values[rows], dtype=np.float64)

    def take(self, rows: Ints | Mask) -> "Column":
        return replace(self, values=self.values[rows])

    def has_gaps(self, rows: slice) -> bool:
        if self.kind == "category":
            return bool(self.values[rows].min() < 0)
        return self.values.dtype.kind == "f" and bool(np.isnan(self.values[rows].min()))

    def text_bytes(self, rows: Ints | slice = slice(None)) -> Ints | int:
        if not self.categories:
            return 0
        return np.array([*map(len, map(str, self.categories)), 0])[self.values[rows]]


def read_column(name: str, cells: "pd.Series[Any]") -> Column:
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return category_column(name, cells.cat.codes.to_numpy(), cells.cat.categories.tolist())
    held = types.infer_dtype(cells, skipna=True)
    if held == "boolean":
        return Column(name, "boolean", _numbers(cells))
    if held in _NUMBERS:
        return Column(name, "number", _numbers(cells))
    if held in {"datetime64", "datetime", "date", "period"}:
        return _date_column(name, cells)
    if held in {"timedelta64", "timedelta"}:
        return Column(name, "duration", _microseconds(pd.to_timedelta(cells).to_numpy()))
    try:
        codes, values = pd.factorize(cells)
    except (TypeError, NotImplementedError):
        # Lists and dicts cannot be hashed, but their text can.
        codes, values = pd.factorize(cells.astype(object).map(str, na_action="ignore"))
    return category_column(name, codes, values.tolist())


def read_arrow(name: str, cells: pa.Array) -> Column:
    if pa.types.is_dictionary(cells.type):
        codes = cells.indices.cast(pa.int32()).fill_null(-1).to_numpy()
        return category_column(name, codes, cells.dictionary.to_pylist())
    if cells.type in (pa.string(), pa.large_string(), pa.string_view()):
        return read_arrow(name, cells.dictionary_encode())
    if pa.types.is_boolean(cells.type):
        return Column(name, "boolean", cells.cast(pa.int8()).to_numpy(zero_copy_only=False))
    return read_column(name, cells.to_pandas(date_as_object=False))


def read_labels(name: str, cells: "pd.Series[Any]") -> Column:
    """Any values as categories."""
    codes, values = pd.factorize(cells)
    return category_column(
        name, codes.astype(np.min_scalar_type(-1 - len(values))), values.tolist()
    )


def joined_labels(parts: Sequence[Column]) -> Column:
    values = (np.array([*part.categories, None], object)[part.values] for part in parts)
    return read_labels(parts[0].name, pd.Series(np.concatenate(list(values))))


def category_column(name: str, codes: Ints, values: list[Any]) -> Column:
    labels = tuple(value if type(value) is str else as_label(value) for value in values)
    return Column(name, "category", codes, labels)


def as_label(value: object) -> Label:
    if isinstance(value, np.number | np.bool_ | np.str_):
        value = value.item()
    if isinstance(value, bool | int) or (isinstance(value, float) and np.isfinite(value)):
        return value
    return str(value)


def label_text(label: Label) -> str:
    """The text by which labels are matched, so that 1, 1.0 and "1" are one."""
    return str(int(label) if isinstance(label, float) and label.is_integer() else label)


def _numbers(cells: "pd.Series[Any]") -> Array:
    if isinstance(cells.dtype, pd.SparseDtype):
        return np.asarray(cells)
    if not isinstance(cells.dtype, np.dtype) or cells.dtype == object:
        narrow = getattr(cells.dtype, "numpy_dtype", None) == np.float32
        return cells.to_numpy(dtype=np.float32 if narrow else np.float64, na_value=np.nan)
    return cells.to_numpy()


def _date_column(name: str, cells: "pd.Series[Any]") -> Column:
    if isinstance(cells.dtype, pd.PeriodDtype):
        cells = cells.dt.to_timestamp()
    present = cells.dropna()
    zoned = len(present) > 0 and getattr(present.iloc[0], "tzinfo", None) is not None
    try:
        instants = pd.to_datetime(cells, utc=True, cache=False).dt.tz_localize(None)
    except (ValueError, TypeError) as error:
        raise GlasstreeError(f"The dates in column {name!r} cannot be read: {error}") from error
    return Column(name, "utc_date" if zoned else "date", _microseconds(instants.to_numpy()))


def _microseconds(times: Array) -> Floats:
    whole = times.astype(f"{times.dtype.kind}8[us]")
    # Rounding up keeps `time ≤ threshold` exact for times with nanoseconds.
    ticks = whole.view(np.int64) + (whole < times)
    return np.where(np.isnat(times), np.nan, ticks)
