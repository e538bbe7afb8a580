"""A user's table behind one interface, which hands rows back in the type they came in."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from glasstree.arrays import Array
from glasstree.errors import GlasstreeError, listing
from glasstree.table.columns import Column, read_column


class Table(ABC):
    """`named` is False when the columns have only positions, and `names` were made up."""

    def __init__(self, n_rows: int, names: Iterable[object], *, named: bool) -> None:
        self.n_rows = n_rows
        self.names = [str(name) for name in names]
        self.named = named
        if twice := [name for name, count in Counter(self.names).items() if count > 1]:
            raise GlasstreeError(f"The table has duplicate column names: {listing(twice)}.")

    @abstractmethod
    def column(self, position: int) -> Column: ...

    @abstractmethod
    def take(self, rows: slice) -> Any:
        """A copy of some rows, which a model is free to change."""


class PandasTable(Table):
    def __init__(self, frame: pd.DataFrame) -> None:
        super().__init__(len(frame), frame.columns, named=True)
        self._frame = frame

    def column(self, position: int) -> Column:
        return read_column(self.names[position], self._frame.iloc[:, position])

    def take(self, rows: slice) -> pd.DataFrame:
        return self._frame.iloc[rows].copy()


class ArrayTable(Table):
    def __init__(self, array: Array, names: Sequence[object] | None) -> None:
        n_rows, width = array.shape
        if names is not None and len(names) != width:
            raise GlasstreeError(f"feature_names has {len(names)} names for {width} columns.")
        made_up = (f"x{position}" for position in range(width))
        super().__init__(n_rows, made_up if names is None else names, named=names is not None)
        self._array = array

    def column(self, position: int) -> Column:
        return read_column(self.names[position], pd.Series(self._array[:, position], copy=False))

    def take(self, rows: slice) -> Array:
        return self._array[rows].copy()


def as_table(data: Any, names: Sequence[object] | None = None) -> Table:
    if isinstance(data, pd.DataFrame):
        if names is not None and [str(name) for name in names] != list(map(str, data.columns)):
            raise GlasstreeError("feature_names is for arrays: rename the frame's columns instead.")
        return PandasTable(data)
    if isinstance(data, list | tuple):
        data = pd.DataFrame(data).to_numpy()
    if not isinstance(data, np.ndarray):
        raise GlasstreeError(f"X must be a data frame or an array, not {type(data).__name__}.")
    if data.ndim != 2:
        raise GlasstreeError(f"X must have rows and columns, but its shape is {data.shape}.")
    return ArrayTable(np.asarray(data), names)
