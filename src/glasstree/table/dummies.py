"""One-hot columns that were made before the model, seen as the one column that they came from."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from glasstree.arrays import Ints
from glasstree.table.columns import Column
from glasstree.table.frames import Table

# The value of a row that has 0 in every column, as `drop_first` leaves for its first category.
BLANK = "(none of these)"
_SEPARATOR = re.compile(r"[_=.:]")
_INSIDE_A_NUMBER = re.compile(r"(?<=\d)[.:]\d")
# Flags that never meet are one column only if they would meet this often by chance.
_TELLING = 4


@dataclass(frozen=True)
class Dummies:
    """Each of the `columns` marks one of the `levels`. With `blank`, some rows have none."""

    name: str
    columns: tuple[str, ...]
    levels: tuple[str, ...]
    kind: Literal["number", "boolean"]
    blank: bool

    def read(self, table: Table) -> Column:
        """A pattern that the table did not have is a gap."""
        codes, marks = np.full(table.n_rows, len(self.levels)), np.zeros(table.n_rows, np.int32)
        for level, name in enumerate(self.columns):
            column = table.column(name)
            values = column.values if column.kind in ("number", "boolean") else np.nan
            marks += np.where(values == 1, 1, 2 * (values != 0))
            codes[values == 1] = level
        codes[(marks > 1) | (marks < 1 - self.blank)] = -1
        return Column(self.name, "category", codes, (*self.levels, BLANK))


def named_after(name: str, names: Iterable[str]) -> list[str]:
    """The columns that look like the dummies of `name`, going by their names alone."""
    found = [each for each in names if each.startswith(name) and _SEPARATOR.match(each, len(name))]
    return found if len(found) > 1 else []


def find_dummies(table: Table, among: Iterable[str]) -> tuple[Dummies, ...]:
    """Columns of 0 and 1 whose names begin alike, and of which no row has two."""
    by_prefix: dict[str, list[str]] = {}
    for name in among:
        for mark in _SEPARATOR.finditer(name, 1, len(name) - 1):
            by_prefix.setdefault(name[: mark.start()], []).append(name)
    found, taken = [], set[str]()
    for prefix in sorted(by_prefix, key=len):
        names = [n for n in by_prefix[prefix] if n not in taken] * (len(by_prefix[prefix]) > 1)
        flags = [name for name in names if _is_flag(table.column(name))]
        flags = _without_other_sets(table, prefix, flags)
        if len(flags) > 1 and (dummies := _as_one(table, flags)) and dummies.name not in taken:
            found.append(dummies)
            taken |= {*flags, dummies.name}
    return tuple(found)


def _is_flag(column: Column) -> bool:
    parts = (column.values[:64], column.values)
    return column.kind in ("number", "boolean") and all(((p == 0) | (p == 1)).all() for p in parts)


def _without_other_sets(table: Table, prefix: str, names: list[str]) -> list[str]:
    """`job_self_a` and `job_self_b` belong to `job` if they never meet its other columns.

    Otherwise they are a set of their own, as `job_type_a` and `job_type_b` are.
    """
    blocks: dict[str, list[str]] = {}
    for name in names:
        blocks.setdefault(_SEPARATOR.split(name[len(prefix) + 1 :])[0], []).append(name)
    kept, marked = set[str](), np.zeros(table.n_rows, bool)
    for block in sorted(blocks.values(), key=len):
        own = np.logical_or.reduce([table.column(name).values == 1 for name in block])
        if len(block) == 1 or not (own & marked).any():
            kept.update(block)
            marked |= own
    return [name for name in names if name in kept]


def _as_one(table: Table, names: list[str]) -> Dummies | None:
    columns = [table.column(name) for name in names]
    marks = sum((column.values == 1 for column in columns), np.zeros(table.n_rows, np.int32))
    counts = np.array([np.count_nonzero(column.values) for column in columns], float)
    by_chance = (counts.sum() ** 2 - counts @ counts) / 2 / table.n_rows
    ends = (mark.start() for mark in _SEPARATOR.finditer(names[0]))
    shared = (at for at in ends if all(name[: at + 1] == names[0][: at + 1] for name in names))
    end = max(shared, key=lambda at: (not _INSIDE_A_NUMBER.match(names[0], at), at))
    name, levels = names[0][:end], tuple(each[end + 1 :] for each in names)
    kinds = {column.kind for column in columns}
    if marks.max() > 1 or (by_chance < _TELLING and not marks.all()) or len(kinds) > 1:
        return None
    if name in table.position or not all(levels):
        return None
    kind: Any = kinds.pop()
    return Dummies(name, tuple(names), levels, kind, not marks.all())


class MergedTable(Table):
    """Each set of dummies is one column here. Rows are handed back with the real ones.

    A real column has the `position` of its set, so that new rows take a set's cells from one row.
    """

    def __init__(self, table: Table, merged: Sequence[Dummies]) -> None:
        self.real, self._all = table, merged
        self.dummies = {d.name: d for d in merged if set(d.columns) <= set(table.names)}
        self._owner = {column: each.name for each in merged for column in each.columns}
        # What is left of a set that is not whole is no column of its own.
        names = (self._owner.get(name, name) for name in table.names)
        shown = (name for name in names if name in self.dummies or name in table.position)
        super().__init__(table.n_rows, dict.fromkeys(shown), named=table.named)
        self.as_typed = table.as_typed

    @cached_property
    def position(self) -> dict[str, int]:
        own = {name: at for at, name in enumerate(self.names)}
        return {column: own[name] for column, name in self._owner.items() if name in own} | own

    @property
    def index(self) -> "pd.Index[Any] | None":
        return self.real.index

    def _read(self, name: str) -> Column:
        return (
            self.dummies[name].read(self.real) if name in self.dummies else self.real.column(name)
        )

    def cells(self, name: str) -> "pd.Series[Any]":
        if name not in self.dummies:
            return self.real.cells(name)
        column = self.column(name)
        return pd.Series(
            pd.Categorical.from_codes(column.values, pd.Index([*map(str, column.categories)]))
        )

    def select(self, names: Sequence[str]) -> Table:
        return self.real.select(names)

    _select = select

    def take(self, rows: slice) -> Any:
        return self.real.take(rows)

    def rows(self, positions: Ints) -> Any:
        return self.real.rows(positions)

    def mix(self, sources: Ints) -> Any:
        return self.real.mix(sources[:, [self.position[name] for name in self.real.names]])

    def like(self, frame: pd.DataFrame) -> Table:
        return MergedTable(self.real.like(frame), self._all)


def real_table(table: Table) -> Table:
    return table.real if isinstance(table, MergedTable) else table


class Naming(NamedTuple):
    """What one table calls each feature, and which of its columns are `merged` into one."""

    names: Sequence[str] = ()
    merged: Sequence[Dummies] = ()

    def columns(self, features: Iterable[int]) -> list[str]:
        """The real ones behind some features."""
        dummies = {each.name: each.columns for each in self.merged}
        return [c for at in features for c in dummies.get(self.names[at], [self.names[at]])]

    def view(self, table: Table) -> Table:
        return MergedTable(real_table(table), self.merged) if self.merged else table
