"""What a rule asks of one feature."""

from dataclasses import dataclass, replace
from math import inf

import numpy as np

from glasstree.arrays import Array, Mask
from glasstree.table.columns import Column, as_stored, bound
from glasstree.table.features import Feature


@dataclass(frozen=True)
class Range:
    """Values above `low` and up to `high`, and gaps if `gaps`. An infinite end is no bound.

    A special value is never part of the range: it is among those taken as `special`, or `barred`.
    """

    feature: int
    low: float = -inf
    high: float = inf
    gaps: bool = True
    special: frozenset[float] = frozenset()
    barred: frozenset[float] = frozenset()

    @property
    def no_quantity(self) -> bool:
        return self.low >= self.high

    @property
    def in_the_way(self) -> list[float]:
        """The barred values that lie between its ends."""
        return sorted(value for value in self.barred if self.low < value <= self.high)

    def holds(self, column: Column, values: Array) -> Mask:
        """For some of the column's values, as floats."""
        inside = values <= bound(self.high, column.stored_as)
        if self.low > -inf or self.no_quantity:
            inside &= values > bound(self.low, column.stored_as)
        for value in self.special | self.barred:
            inside[values == as_stored(value, column.stored_as)] = value in self.special
        return np.asarray(inside | np.isnan(values) if self.gaps else inside)

    def within(self, other: "Range") -> "Range":
        low, high = max(self.low, other.low), min(self.high, other.high)
        special, barred = self.special & other.special, self.barred | other.barred
        return Range(self.feature, low, high, self.gaps and other.gaps, special, barred)

    def or_lacking(self, feature: Feature) -> "Range":
        return replace(self, gaps=True)


@dataclass(frozen=True)
class Choice:
    """The categories with these codes."""

    feature: int
    codes: frozenset[int]

    def holds(self, column: Column, values: Array) -> Mask:
        taken = np.zeros(len(column.categories) + 2, bool)
        taken[list(self.codes)] = True
        return np.take(taken, values)

    def or_lacking(self, feature: Feature) -> "Choice":
        return replace(self, codes=self.codes.union(feature.lacking_codes))


Condition = Range | Choice


def any_value(at: int, feature: Feature) -> Condition:
    """No rule takes a gap in a column that had none, or a value outside an order."""
    if feature.kind == "category":
        return Choice(at, frozenset(range(feature.gap + 1)).difference(feature.lacking_codes))
    return Range(at, gaps=feature.has_gaps, special=frozenset(dict(feature.special)))


def no_value(at: int, feature: Feature) -> Condition:
    """What `any_value` leaves, if the feature `may_lack` a value."""
    return (
        Choice(at, frozenset(feature.lacking_codes))
        if feature.kind == "category"
        else Range(at, inf)
    )


def takes_gaps(feature: Feature, condition: Condition) -> bool:
    return condition.gaps if isinstance(condition, Range) else feature.gap in condition.codes


def listed(feature: Feature, choice: Choice) -> tuple[bool, list[int]]:
    """Whether the choice takes "other". If so, the named codes it lacks; else those it has."""
    negated = feature.other in choice.codes
    return negated, [code for code in range(feature.other) if (code in choice.codes) != negated]
