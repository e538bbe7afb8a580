"""A table as a source of batches, which is read twice: once whole, and once to count."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence, Sized
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from typing import Any, TypeVar

import narwhals as nw
import numpy as np
import pandas as pd

from glasstree.arrays import Hashes, Mask
from glasstree.errors import GlasstreeError, ModelError
from glasstree.progress import Progress
from glasstree.table.conversions import ordered_categories
from glasstree.table.frames import Table, as_table
from glasstree.table.hashing import hashes_and_gaps
from glasstree.workers import SERIAL, Workers

Result = TypeVar("Result", bound=Sized)
Merge = Callable[[Sequence[Result]], Result]


@dataclass(frozen=True)
class Batch:
    """Rows from `start` on. `by_row` has what the user gave beside the table, for these rows."""

    table: Table
    start: int
    hashes: Hashes
    gaps: Mask
    by_row: Mapping[str, Any]


@dataclass(frozen=True)
class Reading:
    """What a first pass reads. Each of `by_row` is a column's name, or a value for each row."""

    columns: Sequence[str]
    hashed: Sequence[str]
    by_row: Mapping[str, Any]

    def batch(self, table: Table, start: int, workers: Workers = SERIAL) -> Batch:
        by_row = {
            role: table.cells(given)
            if isinstance(given, str)
            else per_row(role, given, table.n_rows, table.index)
            for role, given in self.by_row.items()
        }
        own = table.select(self.columns)
        own.read_ahead(workers)
        hashes, gaps = hashes_and_gaps([own.column(name) for name in self.hashed], workers)
        return Batch(own, start, hashes, gaps, by_row)


class Source(ABC):
    """A visit gives each batch's result, and `merge` makes one of them all.

    It may be shown the merged result of some other batches, which only saves work.
    """

    names: list[str]
    named = True
    # The whole table, if it is in memory.
    table: Table | None = None

    @abstractmethod
    def first_pass(
        self,
        reading: Reading,
        visit: Callable[[Batch, Result | None], tuple[Any, Result]],
        merge: Merge[Result],
    ) -> Result:
        """Visits never overlap. Each also gives a memo, which is kept for the second pass."""

    @abstractmethod
    def second_pass(
        self,
        columns: Sequence[str],
        visit: Callable[[Table, Any, Workers], Result],
        merge: Merge[Result],
    ) -> Result:
        """Visits each batch again, with at least these columns and with its memo."""

    def for_model(self, *, asked: bool) -> Callable[[Table], Table]:
        """Turns a batch into the frame that a model expects. Call it before the first pass."""
        return lambda table: table


class MemorySource(Source):
    def __init__(self, table: Table, workers: Workers) -> None:
        self.table: Table = table
        self.names, self.named, self._workers = table.names, table.named, workers

    def first_pass(self, reading: Reading, visit: Any, merge: Merge[Result]) -> Result:
        if not self.table.n_rows:
            raise GlasstreeError("The table has no rows.")
        self._memo, result = visit(reading.batch(self.table, 0, self._workers), None)
        return merge([result])

    def second_pass(self, columns: Sequence[str], visit: Any, merge: Merge[Result]) -> Result:
        return merge([visit(self.table, self._memo, self._workers)])


def is_streamed(data: Any) -> bool:
    lazy = nw.dependencies.is_polars_lazyframe(data) or nw.dependencies.is_dask_dataframe(data)
    return lazy or isinstance(data, str | PathLike)


@contextmanager
def open_source(
    data: Any, names: Sequence[str] | None, workers: Workers, progress: Progress
) -> Iterator[Source]:
    if not is_streamed(data):
        yield MemorySource(as_table(data, names), workers)
    elif nw.dependencies.is_dask_dataframe(data):
        from glasstree.table.cluster import ClusterSource

        yield ClusterSource(data, progress)
    else:
        from glasstree.table.parquet import open_parquet

        with open_parquet(data, workers, progress) as source:
            yield source


def per_row(role: str, values: Any, n_rows: int, index: Any = None) -> Any:
    """A Series, which is taken by position. Only a model's answers may be a frame."""
    if is_reordered(values, index):
        raise GlasstreeError(
            f"{role} has X's index in another order. Align it with .loc[X.index], or pass "
            ".to_numpy() to take it by position."
        )
    values = ordered_categories(values) if role == "model" else values
    if not isinstance(values, pd.Series | pd.DataFrame):
        array = np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
        if not 0 < array.ndim < 3:
            raise GlasstreeError(f"{role} must hold a value for each row, not shape {array.shape}.")
        holder = pd.Series if array.ndim == 1 else pd.DataFrame
        values = holder(array, dtype=object if array.dtype.kind in "OU" else None, copy=False)
    if len(values) != n_rows:
        if role == "model":
            raise ModelError(f"There are {len(values):,} predictions for {n_rows:,} rows.")
        raise GlasstreeError(f"{role} has {len(values):,} values, and X has {n_rows:,} rows.")
    if values.ndim == 2 and values.shape[1] > 1 and role != "model":
        raise GlasstreeError(f"{role} must hold one value for each row, not shape {values.shape}.")
    return values.iloc[:, 0] if values.ndim == 2 and values.shape[1] == 1 else values


def is_reordered(values: Any, index: Any) -> bool:
    """Whether pandas values have the rows of this index, but in another order."""
    if index is None or not isinstance(values, pd.Series | pd.DataFrame):
        return False
    own = values.index
    if len(own) != len(index) or own.nlevels != index.nlevels or own.equals(index):
        return False
    return bool(own.isin(index).all() and index.isin(own).all())
