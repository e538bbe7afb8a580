"""What a tree remembers of a column, and how any later table is read in those terms."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from glasstree.arrays import Array, Ints, Label, Mask
from glasstree.errors import GlasstreeError, listing
from glasstree.table.columns import (
    Column,
    Kind,
    StoredAs,
    as_stored,
    category_column,
    label_text,
    read_column,
)
from glasstree.table.dummies import Dummies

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
    """A category feature numbers its named `categories` from 0, then "other", then a gap.

    Real rows are in "other" if it `has_other`. An `ordered` one has no place for another value. A
    number's values may be `whole` or `binary`, apart from those that are `special`. Readers see its
    `label`, its `unit`, and the `names` of its categories.
    """

    name: str
    kind: Kind
    has_gaps: bool = False
    categories: tuple[Label, ...] = ()
    usable: bool = True
    stored_as: StoredAs = ""
    has_other: bool = True
    ordered: bool = False
    whole: bool = False
    binary: bool = False
    special: tuple[tuple[float, str], ...] = ()
    dummies: Dummies | None = None
    label: str = ""
    unit: str = ""
    names: tuple[tuple[str, str], ...] = ()

    @property
    def title(self) -> str:
        return self.label or self.name

    @property
    def is_declared(self) -> bool:
        """Whether its categories are the table's layout, and not what some cells happen to hold."""
        return self.ordered or self.dummies is not None

    def names_its_values(self, *, used: bool) -> bool:
        """Whether its categories may be shown and saved, given whether some rule uses it."""
        return used or self.is_declared

    def name_of(self, value: Label) -> str:
        """What readers call one of its values."""
        return self._names.get(text := label_text(value), text)

    @cached_property
    def shown(self) -> list[str]:
        """What readers call each of the `categories`."""
        return [*map(self.name_of, self.categories)]

    @cached_property
    def _names(self) -> dict[str, str]:
        """Values that share a name are told apart by their codes."""
        given = dict(self.names) | {label_text(value): name for value, name in self.special}
        uses = Counter(given.values())
        return {code: name + f" [{code}]" * (uses[name] > 1) for code, name in given.items()}

    @property
    def other(self) -> int:
        """The code shared by rare categories and those never seen."""
        return len(self.categories)

    @property
    def gap(self) -> int:
        return len(self.categories) + 1

    @property
    def may_lack(self) -> bool:
        """Whether a later row can have a value here that no rule takes."""
        return self.ordered or not self.has_gaps

    @property
    def lacking_codes(self) -> list[int]:
        return [self.other] * self.ordered + [self.gap] * (not self.has_gaps)

    def lacking(self, values: Array) -> Mask:
        """Among values of a column that it has read, if it `may_lack` any."""
        if self.kind != "category":
            return np.asarray(values != values)
        return np.asarray(np.logical_or.reduce([values == code for code in self.lacking_codes]))

    def special_codes(self, column: Column) -> Ints:
        """Each row's place among the special values, from 1; 0 for any other."""
        codes = np.zeros(len(column.values), np.uint16)
        for code, (value, _) in enumerate(self.special, 1):
            codes[column.values == as_stored(value, column.stored_as)] = code
        return codes

    def quantities(self, column: Column) -> Array:
        """With gaps for the special values."""
        return (
            np.where(self.special_codes(column), np.nan, column.values)
            if self.special
            else column.values
        )

    def read(self, column: Column) -> Column:
        """The column with this feature's kind and codes."""
        if self.kind != "category":
            numbers = self._read_numbers(column)
            return replace(numbers, stored_as=self.stored_as or numbers.stored_as)
        column = self.as_categories(column)
        code = {label_text(label): at for at, label in enumerate(self.categories)}
        recode = [code.get(label_text(label), self.other) for label in column.categories]
        values = np.array([*recode, self.gap], np.min_scalar_type(self.gap))[column.values]
        return replace(column, values=values, categories=self.categories)

    def as_categories(self, column: Column) -> Column:
        """A later table may hold them as numbers or dates."""
        if column.kind in ("number", "boolean"):
            codes, values = pd.factorize(column.values)
            held = values.astype(bool) if column.kind == "boolean" else values
            column = category_column(column.name, codes, held.tolist())
        elif column.kind == "date":
            codes, values = pd.factorize(column.values)
            column = category_column(column.name, codes, pd.to_datetime(values, unit="us").tolist())
        elif column.kind != "category":
            raise self._mismatch(column)
        return column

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


def names_in(names: Sequence[str], named: bool, own: list[str], *, by_name: bool) -> list[str]:
    """What a table calls each of our `own` columns: by name if it can, else by position."""
    if named and (by_name or set(own) <= set(names)):
        return own
    if len(names) != len(own):
        raise GlasstreeError(f"The rules were made for {len(own)} columns, and X has {len(names)}.")
    return list(names)
