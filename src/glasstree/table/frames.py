"""A user's table behind one interface, which hands rows back in the type they came in."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd
import pyarrow as pa

from glasstree.arrays import Array, Ints
from glasstree.errors import GlasstreeError, listing
from glasstree.table.as_typed import AsTyped, without_spellings
from glasstree.table.columns import Column, read_arrow, read_column
from glasstree.table.conversions import (
    conformed,
)
from glasstree.workers import Workers

MAX_COLUMNS = 20_000
MAX_DENSE_BYTES = 2_000_000_000


class Table(ABC):
    """`named` is False when the columns have only positions, and `names` were made up."""

    # Set if the table was read from a file of text.
    as_typed: AsTyped | None = None

    def __init__(self, n_rows: int, names: Iterable[object], *, named: bool) -> None:
        self.n_rows = n_rows
        self.names = [str(name) for name in names]
        self.named = named
        self._columns: dict[str, Column] = {}
        check_width(len(self.names))
        if twice := [name for name, count in Counter(self.names).items() if count > 1]:
            raise GlasstreeError(f"The table has duplicate column names: {listing(twice)}.")

    def column(self, name: str) -> Column:
        if name not in self._columns:
            self._columns[name] = self._read(name)
        return self._columns[name]

    def read_ahead(self, workers: Workers) -> None:
        unread = [name for name in self.names if name not in self._columns]
        workers.for_rows(self.n_rows).map(self.column, unread)

    def columns(self) -> list[Column]:
        return [*map(self.column, self.names)]

    def select(self, names: Sequence[str]) -> "Table":
        return self if list(names) == self.names else self.held_as(self._select(names))

    def held_as(self, other: "Table") -> "Table":
        """`other` has the same cells, so that none of them need be read again."""
        other._columns = self._columns
        return other

    @cached_property
    def row_bytes(self) -> float:
        """About how much room a copy of a row takes, on average."""
        return float(np.mean(self.bytes_of(slice(None))))

    def bytes_of(self, rows: Ints | slice) -> Ints | int:
        return sum((column.text_bytes(rows) for column in self.columns()), 8 * len(self.names))

    @cached_property
    def position(self) -> dict[str, int]:
        return {name: at for at, name in enumerate(self.names)}

    @property
    def index(self) -> "pd.Index[Any] | None":
        return None

    def order_of(self, name: str) -> list[Any]:
        """The values of a column whose type puts them in an order. Arrays have no such types."""
        return []

    @abstractmethod
    def _read(self, name: str) -> Column: ...

    @abstractmethod
    def take(self, rows: slice) -> Any:
        """A copy of some rows, which a model is free to change."""

    @abstractmethod
    def mix(self, sources: Ints) -> Any:
        """New rows whose cell `[i, j]` is that of column `j` in the row `sources[i, j]`."""

    @abstractmethod
    def cells(self, name: str) -> "pd.Series[Any]": ...

    @abstractmethod
    def _select(self, names: Sequence[str]) -> "Table": ...

    @abstractmethod
    def like(self, frame: pd.DataFrame) -> "Table":
        """A pandas frame with these columns, as this kind of table."""

    def rows(self, positions: Ints) -> Any:
        return self.mix(np.broadcast_to(positions[:, None], (len(positions), len(self.names))))


class PandasTable(Table):
    def __init__(self, frame: pd.DataFrame) -> None:
        super().__init__(len(frame), frame.columns, named=True)
        self.as_typed = AsTyped.of(frame)
        self._frame: pd.DataFrame = without_spellings(frame)

    def cells(self, name: str) -> "pd.Series[Any]":
        return self._frame.iloc[:, self.position[name]]

    def order_of(self, name: str) -> list[Any]:
        return _order(self.cells(name).dtype)

    def _select(self, names: Sequence[str]) -> Table:
        return PandasTable(self._frame.iloc[:, [self.position[name] for name in names]])

    def like(self, frame: pd.DataFrame) -> Table:
        return PandasTable(frame.set_axis(self._frame.columns, axis=1))

    def rows(self, positions: Ints) -> pd.DataFrame:
        return self._frame.iloc[positions]

    @property
    def index(self) -> "pd.Index[Any]":
        return self._frame.index

    def _read(self, name: str) -> Column:
        return read_column(name, self.cells(name))

    def take(self, rows: slice) -> pd.DataFrame:
        return self._frame.iloc[rows].copy()

    def mix(self, sources: Ints) -> pd.DataFrame:
        taken = {
            at: pd.Series(cells.array.take(sources[:, at]), dtype=cells.dtype, copy=False)
            for at, (_, cells) in enumerate(self._frame.items())
        }
        return pd.DataFrame(taken).set_axis(self._frame.columns, axis=1)


class ArrowTable(Table):
    """A polars or PyArrow frame."""

    def __init__(self, frame: "nw.DataFrame[Any]") -> None:
        super().__init__(len(frame), frame.columns, named=True)
        self._frame = frame

    def cells(self, name: str) -> "pd.Series[Any]":
        cells = _as_arrow(column := self._frame.get_column(name))
        if pa.types.is_dictionary(kind := cells.type):
            # Older PyArrows cannot give pandas unsigned codes, and older polars drop the order.
            ordered = kind.ordered or column.dtype == nw.Enum
            cells = cells.cast(pa.dictionary(pa.int32(), kind.value_type, ordered))
        return pd.Series(cells.to_pandas())

    def order_of(self, name: str) -> list[Any]:
        return _order(ArrowTable(self._frame[:1]).cells(name).dtype)

    def _select(self, names: Sequence[str]) -> Table:
        return ArrowTable(self._frame[:, list(names)])

    def like(self, frame: pd.DataFrame) -> Table:
        return ArrowTable(conformed(frame, self._frame))

    def rows(self, positions: Ints) -> Any:
        return self._frame[positions].to_native()

    def _read(self, name: str) -> Column:
        cells = self._frame.get_column(name)
        # Arrow has no integers of 128 bits.
        wide = cells.dtype in (nw.Int128, nw.UInt128)
        return read_arrow(name, _as_arrow(cells.cast(nw.Float64) if wide else cells))

    def take(self, rows: slice) -> Any:
        return self._frame[rows].to_native()

    def mix(self, sources: Ints) -> Any:
        # Cells are taken and never rebuilt, which keeps the order of categories.
        taken = (self._frame.get_column(n)[sources[:, at]] for at, n in enumerate(self.names))
        return self._frame[sources[:, 0]].with_columns(*taken).to_native()


class ArrayTable(Table):
    def __init__(self, array: Array, names: Sequence[object] | None) -> None:
        n_rows, width = array.shape
        if names is not None and len(names) != width:
            raise GlasstreeError(f"feature_names has {len(names)} names for {width} columns.")
        made_up = (f"x{position}" for position in range(width))
        super().__init__(n_rows, made_up if names is None else names, named=names is not None)
        self._array = array

    def cells(self, name: str) -> "pd.Series[Any]":
        return pd.Series(self._array[:, self.position[name]])

    def _select(self, names: Sequence[str]) -> Table:
        return self._holding(self._array[:, [self.position[name] for name in names]], names)

    def like(self, frame: pd.DataFrame) -> Table:
        return self._holding(frame.to_numpy(), self.names if self.named else None)

    def _holding(self, array: Array, names: Sequence[str] | None) -> Table:
        return ArrayTable(array, names)

    def _read(self, name: str) -> Column:
        return read_column(name, pd.Series(self._array[:, self.position[name]], copy=False))

    def take(self, rows: slice) -> Array:
        return self._array[rows].copy()

    def mix(self, sources: Ints) -> Array:
        return np.take_along_axis(self._array, sources, axis=0)


class SparseTable(ArrayTable):
    """A SciPy sparse matrix. Rules are made from a dense copy; the model gets sparse rows."""

    def __init__(self, matrix: Any, names: Sequence[object] | None) -> None:
        dense = matrix.shape[0] * matrix.shape[1] * matrix.dtype.itemsize
        if dense > MAX_DENSE_BYTES:
            raise GlasstreeError(
                f"This sparse matrix would take {dense / 1e9:,.1f} GB when dense, and the limit "
                f"is {MAX_DENSE_BYTES / 1e9:g} GB. Pass fewer rows."
            )
        super().__init__(matrix.toarray(), names)
        self._matrix, self._by_row = type(matrix), matrix.tocsr()

    def _holding(self, array: Array, names: Sequence[str] | None) -> Table:
        return SparseTable(self._matrix(array), names)

    def take(self, rows: slice) -> Any:
        return self._matrix(self._by_row[rows], copy=True)

    def mix(self, sources: Ints) -> Any:
        return self._matrix(super().mix(sources))


def _order(dtype: Any) -> list[Any]:
    return [*dtype.categories] if isinstance(dtype, pd.CategoricalDtype) and dtype.ordered else []


def check_width(n_columns: int) -> None:
    if n_columns > MAX_COLUMNS:
        raise GlasstreeError(f"The table has {n_columns:,} columns; the limit is {MAX_COLUMNS:,}.")


def stacked(tables: Sequence[Table]) -> Table:
    """Batches of one source, which are all Arrow or all pandas, as one table."""
    frames = [table.take(slice(None)) for table in tables]
    if isinstance(frames[0], pa.Table):
        return as_table(pa.concat_tables(frames))
    # Batches that know different categories would otherwise turn to text.
    coded = frames[0].select_dtypes("category").columns
    return as_table(pd.concat(frames, ignore_index=True).astype(dict.fromkeys(coded, "category")))


def as_table(data: Any, names: Sequence[object] | None = None) -> Table:
    if isinstance(data, Table):
        return data
    if isinstance(data, pd.DataFrame) or nw.dependencies.is_into_dataframe(data):
        table = PandasTable(data) if isinstance(data, pd.DataFrame) else _arrow_table(data)
        if names is not None and [str(name) for name in names] != table.names:
            raise GlasstreeError("feature_names is for arrays: rename the frame's columns instead.")
        return table
    if type(data).__module__.startswith("scipy.sparse") and data.ndim == 2:
        return SparseTable(data, names)
    if isinstance(data, list | tuple):
        data = pd.DataFrame(data).to_numpy()
    if not isinstance(data, np.ndarray):
        raise GlasstreeError(f"X must be a data frame or an array, not {type(data).__name__}.")
    if data.ndim != 2:
        raise GlasstreeError(f"X must have rows and columns, but its shape is {data.shape}.")
    return ArrayTable(np.asarray(data), names)


def _as_arrow(cells: "nw.Series[Any]") -> pa.Array:
    """Joining chunks copies them, even if there is only one."""
    native = cells.to_native()
    single = isinstance(native, pa.ChunkedArray) and native.num_chunks == 1
    return native.chunk(0) if single else cells.to_arrow()


def _arrow_table(data: Any) -> Table:
    try:
        return ArrowTable(nw.from_native(data, eager_only=True))
    except nw.exceptions.DuplicateError as error:
        raise GlasstreeError(f"The table has duplicate column names. {error}") from error
