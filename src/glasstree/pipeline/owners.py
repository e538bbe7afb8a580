"""Whose rows are whose, judged more strictly than the holdout does: for naming a value.

A handful of copies cannot bend a figure and may go unnoticed there, but they could name a person.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from glasstree.arrays import Hashes, Ints
from glasstree.table.columns import Column
from glasstree.table.hashing import hash_rows

# A column is fine if two rows are equal on it less often than this.
_FINE, _JUDGING_ROWS, _MOST_FINE = 0.03, 1_000, 8
# So many rows that are equal on three fine columns are taken to be one person's.
_ALIKE = 4


def fine_columns(columns: Sequence[Column], rows: Ints) -> list[Column]:
    some, fine = rows[:: len(rows) // _JUDGING_ROWS + 1], []
    for column in columns[:: len(columns) // 64 + 1]:
        counts = np.unique(column.values[some], return_counts=True)[1]
        if counts @ (counts - 1) < _FINE * len(some) ** 2:
            fine.append(column)
        if len(fine) == _MOST_FINE:
            break
    return fine


def strict_owners(owners: Hashes, fine: Sequence[Column], rows: Ints) -> Hashes:
    """For some rows. Every three columns in turn are tried, as one may be an ID."""
    owners, taken = owners[rows], [column.take(rows) for column in fine] * 2
    largest = None
    for first in range(len(fine) if len(fine) > 2 and len(rows) >= _ALIKE else 0):
        keys = hash_rows(taken[first : first + 3])
        ordered = np.sort(keys)
        if (ordered[_ALIKE - 1 :] == ordered[: 1 - _ALIKE]).any():
            largest = np.maximum(_sizes(owners), _ALIKE - 1) if largest is None else largest
            sizes = _sizes(keys)
            owners, largest = np.where(sizes > largest, keys, owners), np.maximum(sizes, largest)
    return owners


def _sizes(keys: Hashes) -> Ints:
    codes = pd.factorize(keys)[0]
    return np.bincount(codes)[codes]
