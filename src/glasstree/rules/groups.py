"""The model's answers broken down by a column, and each rule's part in the gap between two groups.

`web/src/model/gap.ts` has the twin of `gap_parts`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import sqrt
from typing import NamedTuple

import numpy as np

from glasstree.arrays import Floats, Ints, Label
from glasstree.rules.interval import ratio
from glasstree.target import Target
from glasstree.target.classes import Classes

# What a tally sums for each node and group. The total is that of the score, or of one class.
WEIGHT, TOTAL, TESTED, HITS = range(4)
_OPPOSITES = {"false_positive_rate": "false_negative_rate"}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}


class Estimate(NamedTuple):
    """With its 95% interval, if there are rows enough for one."""

    value: float
    low: float | None = None
    high: float | None = None

    @property
    def complement(self) -> "Estimate":
        return Estimate(*(None if end is None else 1 - end for end in (self[0], self[2], self[1])))  # type: ignore[arg-type]


@dataclass(frozen=True)
class Group:
    """`place` is where tallies count it. Its `scored` rows tell as much as `independent` ones.

    One that is not `comparable` pools rare values or is tiny, and sets no standard for the others.
    `if_all` is the rate when rows of every group are given this one's value. Of its figures from
    the `truth`, exports leave out those `withheld`.
    """

    label: Label
    place: int
    rows: int
    scored: int
    independent: float
    rate: Estimate
    comparable: bool = True
    if_all: float | None = None
    truth: dict[str, Estimate] = field(default_factory=dict)
    withheld: tuple[str, ...] = ()


@dataclass(frozen=True)
class Proxy:
    """Knowing the column removes this share of the uncertainty whether a row is in the `group`."""

    column: str
    strength: float
    group: int


@dataclass(frozen=True)
class DirectUse:
    """Of so many `rows`, another group's value `changed` this many answers.

    No rows were needed if the model does not take the column.
    """

    rows: int
    changed: int


@dataclass(frozen=True)
class Breakdown:
    """Rates are of the class `subject`, or else means of the score.

    If it is `flipped`, tallies have the totals of the other class. `direct` is None if not known.
    """

    name: str
    groups: tuple[Group, ...]
    subject: int | None = None
    proxies: tuple[Proxy, ...] = ()
    direct: DirectUse | None = None
    flipped: bool = False
    label: str = ""

    @property
    def title(self) -> str:
        return self.label or self.name

    def for_the_other_class(self) -> "Breakdown":
        """Of two."""

        def turned(group: Group) -> Group:
            truth = {_OPPOSITES.get(name, name): each for name, each in group.truth.items()}
            truth |= {"observed": truth["observed"].complement} if "observed" in truth else {}
            if_all = None if group.if_all is None else 1 - group.if_all
            return replace(group, rate=group.rate.complement, if_all=if_all, truth=truth)

        groups, subject = tuple(map(turned, self.groups)), 1 - (self.subject or 0)
        return replace(self, groups=groups, subject=subject, flipped=not self.flipped)

    @property
    def extremes(self) -> tuple[Group, Group]:
        """The highest group and the lowest."""
        comparable = [group for group in self.groups if group.comparable]
        among = comparable if len(comparable) > 1 else self.groups
        # Of equal rates, the larger group's is the surer.
        highest = max(among, key=lambda group: (group.rate.value, group.rows))
        others = [group for group in among if group is not highest] or among
        return highest, min(others, key=lambda group: (group.rate.value, -group.rows))

    @property
    def ratios(self) -> list[Estimate | None]:
        """Each group's rate over the highest. Means below 0 have no ratio."""
        highest = self.extremes[0]
        if highest.rate.value <= 0 or min(group.rate.value for group in self.groups) < 0:
            return [None] * len(self.groups)
        return [
            Estimate(1, 1, 1) if group is highest else _over(group.rate, highest.rate)
            for group in self.groups
        ]

    @property
    def surely_differ(self) -> bool:
        """Whether any two groups do. Among many, intervals are widened for the luck of the draw."""
        value, low, high = np.array([group.rate for group in self.groups], float).T
        widening = sqrt(1 + np.log(max(len(value) * (len(value) - 1) / 2, 1)) / 2)
        reach = np.hypot((value - low)[:, None], high - value)
        return bool((value[:, None] - value > widening * reach).any())

    def cells(self, sums: Floats, group: Group) -> tuple[Floats, Floats]:
        """Each node's weight and total in a group, from a tally's `groups`."""
        weight, total = sums[:, group.place, WEIGHT], sums[:, group.place, TOTAL]
        return weight, weight - total if self.flipped else total


def made_for(
    breakdowns: Sequence[Breakdown], name: str, target: Target, focus: Label | None
) -> Breakdown | None:
    """The one with this name, if it can give the rates of the class in `focus`."""
    found = next((each for each in breakdowns if each.name == name), None)
    if found is None or focus is None:
        return found
    if not isinstance(target, Classes):
        return None
    if target.number_of(focus) == found.subject:
        return found
    return found.for_the_other_class() if len(target) == 2 else None


class GapParts(NamedTuple):
    """For each rule. Its `part` in the gap includes that from answers which differ `within` it."""

    shares: tuple[Floats, Floats]
    rates: tuple[Floats, Floats]
    part: Floats
    within: Floats


def gap_parts(breakdown: Breakdown, sums: Floats, nodes: Ints, high: Group, low: Group) -> GapParts:
    """A last line has the rows without a rule, so that the parts always add up to the gap.

    A score is counted from the mean of the two groups, as its 0 may mean nothing. Of a class and
    the rest, the rarer is counted, so that a rule's part is the same whichever is asked for.
    """

    def lines(by_node: Floats) -> Floats:
        return np.append(by_node[nodes], by_node[0] - by_node[nodes].sum())

    weights, totals = np.array(
        [[*map(lines, breakdown.cells(sums, g))] for g in (high, low)]
    ).swapaxes(0, 1)
    mean = totals.sum() / weights.sum()
    centre = mean if breakdown.subject is None else float(mean > 0.5)
    whole = weights.sum(axis=1, keepdims=True)
    shares, own = weights / whole, (totals - centre * weights) / whole
    both = np.nan_to_num(ratio(totals.sum(axis=0), weights.sum(axis=0)) - centre)
    part, rates = own[0] - own[1], ratio(totals, weights)
    within = part - (shares[0] - shares[1]) * both
    return GapParts((shares[0], shares[1]), (rates[0], rates[1]), part, within)


def _over(top: Estimate, bottom: Estimate) -> Estimate:
    """The interval is recovered from those of the two (Donner and Zou's MOVER)."""
    (a, a_low, a_high), (b, b_low, b_high) = top, bottom
    if a_low is None or a_high is None or b_low is None or b_high is None or b_low <= 0:
        return Estimate(a / b)

    def root(near: float, far: float) -> float:
        return a * b + sqrt(max((a * b) ** 2 - near * (2 * a - near) * far * (2 * b - far), 0))

    low = a_low * (2 * a - a_low) / (root(a_low, b_high) or 1)
    return Estimate(a / b, min(low, a / b), root(a_high, b_low) / (b_low * (2 * b - b_low)))
