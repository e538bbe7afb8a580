"""One column of any dtype, read as numbers or as categories."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import time
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api import types

from glasstree.arrays import Array, Floats, Ints, Label, Mask
from glasstree.errors import GlasstreeError

# Dates and durations are held as microseconds, which float64 keeps exactly for 285 years.
Kind = Literal["number", "boolean", "date", "utc_date", "duration", "category"]

# Where it matters to comparisons: floats that are narrower than thresholds, and values that SQL
# could not tell apart by their text.
StoredAs = Literal["", "float32", "float16", "bytes", "times of day", "booleans among numbers"]

_EXACT = 2**53
_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal"}


@dataclass(frozen=True)
class Column:
    """`values` holds numbers with NaN for a gap, or positions in `categories` with -1."""

    name: str
    kind: Kind
    values: Array
    categories: tuple[Label, ...] = ()
    stored_as: StoredAs = ""

    def numbers(self, rows: Ints | slice = slice(None)) -> Floats:
        """Widened a few rows at a time, so that the table is never copied whole."""
        return np.asarray(self.values[rows], dtype=np.float64)

    def take(self, rows: Ints | Mask) -> "Column":
        values = self.values[rows]
        if len(self.categories) <= len(values):
            return replace(self, values=values)
        # A few rows need not carry a million IDs.
        kept, codes = np.unique(np.append(values, -1), return_inverse=True)
        categories = tuple(self.categories[at] for at in kept[1:].tolist())
        return replace(self, values=codes[:-1] - 1, categories=categories)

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
        values = _numbers(cells)
        if held == "integer" and values.itemsize == 8:
            values = _large_ones_rounded_up(values, cells)
        narrow: dict[str, StoredAs] = {"float32": "float32", "float16": "float16"}
        return Column(name, "number", values, (), narrow.get(values.dtype.name, ""))
    if held in {"datetime64", "datetime", "date", "period"}:
        return _date_column(name, cells)
    if held in {"timedelta64", "timedelta"}:
        return Column(name, "duration", _microseconds(pd.to_timedelta(cells).to_numpy()))
    try:
        codes, distinct = pd.factorize(cells)
    except (TypeError, NotImplementedError):
        # Lists and dicts cannot be hashed, but their text can.
        codes, distinct = pd.factorize(cells.astype(object).map(str, na_action="ignore"))
    if held.startswith("mixed") and {bool, np.bool_} & set(map(type, cells)):
        # Python takes True for 1, and their text does not.
        texts = cells.map(lambda cell: label_text(as_label(cell)), na_action="ignore")
        codes, distinct = pd.factorize(texts)
        numbers = any(text in ("0", "1") for text in distinct)
        return Column(
            name, "category", codes, (*distinct,), "booleans among numbers" if numbers else ""
        )
    return category_column(name, codes, distinct.tolist())


def read_arrow(name: str, cells: pa.Array) -> Column:
    if pa.types.is_dictionary(cells.type):
        codes = cells.indices.cast(pa.int32()).fill_null(-1).to_numpy()
        return category_column(name, codes, cells.dictionary.to_pylist())
    if cells.type in (pa.string(), pa.large_string(), pa.string_view()):
        return read_arrow(name, cells.dictionary_encode())
    if pa.types.is_boolean(cells.type):
        return Column(name, "boolean", cells.cast(pa.int8()).to_numpy(zero_copy_only=False))
    if pa.types.is_integer(cells.type) and cells.null_count:
        return read_column(name, cells.to_pandas(types_mapper=pd.ArrowDtype))
    return read_column(name, cells.to_pandas(date_as_object=False))


def read_labels(name: str, cells: "pd.Series[Any]") -> Column:
    """Any values as categories."""
    codes, values = pd.factorize(cells)
    return category_column(
        name, codes.astype(np.min_scalar_type(-1 - len(values))), values.tolist()
    )


def joined_labels(parts: Sequence[Column]) -> Column:
    """Numbers stay numbers."""
    values = np.concatenate(
        [
            np.array([*part.categories, None], object)[part.values]
            if part.kind == "category"
            else part.numbers()
            for part in parts
        ]
    )
    read = read_labels if all(part.kind == "category" for part in parts) else read_column
    return read(parts[0].name, pd.Series(values))


def category_column(name: str, codes: Ints, values: list[Any]) -> Column:
    labels = tuple(value if type(value) is str else as_label(value) for value in values)
    held = set(map(type, values))
    stored_as: StoredAs = "bytes" if bytes in held else "times of day" if time in held else ""
    return Column(name, "category", codes, labels, stored_as)


def bound(threshold: Any, stored_as: StoredAs) -> Any:
    """The highest value that is at most a threshold. In float32, 0.2 is a little above 0.2."""
    if not stored_as.startswith("float"):
        return threshold
    with np.errstate(over="ignore"):
        narrow = np.asarray(threshold, stored_as).astype(np.float64)
    return np.where(np.isfinite(narrow) & (narrow > threshold), narrow, threshold)


def as_stored(value: float, stored_as: StoredAs) -> float:
    """The value that a column of narrow floats holds for it."""
    with np.errstate(over="ignore"):
        return float(np.asarray(value, stored_as)) if stored_as.startswith("float") else value


def number_text(number: float) -> str:
    """The shortest text that stands for exactly this threshold, even among large whole numbers."""
    return (
        str(int(number))
        if _EXACT <= abs(number) <= 2**64
        else repr(number + 0.0).removesuffix(".0")
    )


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


def _large_ones_rounded_up(values: Array, cells: "pd.Series[Any]") -> Array:
    """Past 2^53 floats skip whole numbers. The next one up is on their side of any threshold."""
    if not len(values) or not max(np.fmax.reduce(values), -float(np.fmin.reduce(values))) >= _EXACT:
        return values
    floats = values.astype(np.float64)
    large = np.flatnonzero(np.abs(floats) >= _EXACT)
    whole = np.array([int(cell) for cell in cells.iloc[large].tolist()], object)
    below = large[floats[large].astype(object) < whole]
    floats[below] = np.nextafter(floats[below], np.inf)
    return floats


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
    # Rounding up keeps `time ≤ threshold` exact, for nanoseconds and for far years.
    ticks = whole.view(np.int64) + (whole < times)
    floats = ticks.astype(np.float64)
    np.nextafter(floats, np.inf, out=floats, where=floats.clip(max=9e18).astype(np.int64) < ticks)
    return np.where(np.isnat(times), np.nan, floats)
