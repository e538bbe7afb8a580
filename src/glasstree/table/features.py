"""What a tree remembers of a column, and how any later table is read in those terms."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from glasstree.arrays import Hashes, Ints, Label
from glasstree.errors import GlasstreeError, listing, unknown_column
from glasstree.table.columns import Column, Kind, category_column, label_text, read_column
from glasstree.table.frames import Table
from glasstree.workers import Workers, blocks

_HOLDS: dict[Kind, str] = {
    "number": "numbers",
    "boolean": "booleans",
    "date": "dates without a time zone",
    "utc_date": "dates with a time zone",
    "duration": "durations",
    "category": "text",
}


@dataclass(frozen=True)
class Feature:
    """A category feature numbers its named `categories` from 0, then "other", then a gap."""

    name: str
    kind: Kind
    has_gaps: bool = False
    categories: tuple[Label, ...] = ()
    usable: bool = True

    @property
    def other(self) -> int:
        """The code shared by rare categories and those never seen."""
        return len(self.categories)

    @property
    def gap(self) -> int:
        return len(self.categories) + 1

    def finds_gaps(self, read: Column) -> bool:
        if self.kind == "category":
            return bool(read.values.max() == self.gap)
        return read.has_gaps(slice(None))

    def read(self, column: Column) -> Column:
        """The column with this feature's kind and codes."""
        if self.kind != "category":
            return self._read_numbers(column)
        if column.kind in ("number", "boolean"):
            codes, values = pd.factorize(column.values)
            held = values.astype(bool) if column.kind == "boolean" else values
            column = category_column(column.name, codes, held.tolist())
        elif column.kind == "date":
            codes, values = pd.factorize(column.values)
            column = category_column(column.name, codes, pd.to_datetime(values, unit="us").tolist())
        elif column.kind != "category":
            raise self._mismatch(column)
        code = {label_text(label): at for at, label in enumerate(self.categories)}
        recode = [code.get(label_text(label), self.other) for label in column.categories]
        values = np.array([*recode, self.gap], np.min_scalar_type(self.gap))[column.values]
        return replace(column, values=values, categories=self.categories)

    def _read_numbers(self, column: Column) -> Column:
        if column.kind == self.kind or {column.kind, self.kind} == {"number", "boolean"}:
            return column
        # A column of nothing but gaps has no type of its own.
        if (column.values < 0 if column.kind == "category" else np.isnan(column.values)).all():
            return Column(self.name, self.kind, np.full(len(column.values), np.nan))
        if column.kind == "category":
            levels = read_column(self.name, pd.Series(column.categories))
            if levels.kind != "category":
                numbers = np.append(self._read_numbers(levels).numbers(), np.nan)
                return Column(self.name, self.kind, numbers[column.values])
        raise self._mismatch(column)

    def _mismatch(self, column: Column) -> GlasstreeError:
        example = f", such as {listing(column.categories[:2])}" if column.categories else ""
        return GlasstreeError(
            f"Column {self.name!r} holds {_HOLDS[column.kind]}{example}, "
            f"but the rules were made for {_HOLDS[self.kind]}."
        )


def describe(
    columns: Sequence[Column],
    rows: Ints,
    min_category_rows: int,
    workers: Workers,
    groups: Hashes | None = None,
) -> tuple[Feature, ...]:
    """Name only the categories that at least `min_category_rows` of the given rows have.

    A value that one group alone has could be a person's name, however many rows they have.
    """
    in_blocks = workers.map(
        lambda block: [c.has_gaps(block) for c in columns], blocks(len(columns[0].values))
    )
    gaps = np.any(in_blocks, axis=0).tolist()
    named = workers.map(lambda column: _common(column, rows, min_category_rows, groups), columns)
    return tuple(Feature(c.name, c.kind, gaps[at], named[at]) for at, c in enumerate(columns))


def _common(
    column: Column, rows: Ints, min_category_rows: int, groups: Hashes | None
) -> tuple[Label, ...]:
    named: dict[str, Label] = {}
    if column.kind == "category":
        counts = np.bincount(column.values[rows] + np.intp(1))[1:]
        if groups is not None:
            spread = pd.Series(groups[rows]).groupby(column.values[rows]).nunique()
            counts[spread.index[(spread < 2) & (spread.index >= 0)]] = 0
        common = (column.categories[at] for at in np.flatnonzero(counts >= min_category_rows))
        named = {label_text(label): label for label in common}
    return tuple(sorted(named.values(), key=lambda label: (isinstance(label, str), label)))


def column_order(
    table: Table, features: Sequence[Feature], wanted: Iterable[int], *, by_name: bool
) -> list[int]:
    """Where the wanted features are: by name where both sides have names, else by position."""
    position = {name: at for at, name in enumerate(table.names)}
    if not table.named or not (by_name or all(feature.name in position for feature in features)):
        if len(table.names) != len(features):
            raise GlasstreeError(
                f"The rules were made for {len(features)} columns, and X has {len(table.names)}."
            )
        return list(wanted)
    names = [features[at].name for at in wanted]
    if absent := [name for name in names if name not in position]:
        raise unknown_column(absent[0], table.names)
    return [position[name] for name in names]


def read_features(
    table: Table, features: Sequence[Feature], wanted: Sequence[int], *, by_name: bool
) -> dict[int, Column]:
    order = column_order(table, features, wanted, by_name=by_name)
    return {
        at: features[at].read(table.column(place)) for at, place in zip(wanted, order, strict=True)
    }
