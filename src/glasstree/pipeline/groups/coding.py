"""Which group each row is in."""

from dataclasses import dataclass
from itertools import pairwise
from math import inf

import numpy as np

from glasstree.arrays import Ints, Label
from glasstree.rules.conditions import Range
from glasstree.rules.profile import bins_of
from glasstree.rules.wording import OTHER, condition_text
from glasstree.table.columns import Column, label_text
from glasstree.table.features import Feature
from glasstree.table.frames import Table

MISSING = "(missing)"


@dataclass(frozen=True)
class Grouping:
    """The `feature`'s named categories, or its bands and special values; then the rest, then gaps.

    Rates are of the class `subject`, or else of the score.
    """

    feature: Feature
    edges: tuple[float, ...] = ()
    subject: int | None = None

    @property
    def labels(self) -> tuple[Label, ...]:
        own = self.feature
        if own.kind == "category":
            named = dict(own.names)
            return (
                *(own.name_of(c) if label_text(c) in named else c for c in own.categories),
                OTHER,
                MISSING,
            )
        ranges = (Range(0, *ends, gaps=False) for ends in pairwise([-inf, *self.edges, inf]))
        return (
            *(condition_text(own, each) for each in ranges),
            *(own.name_of(value) for value, _ in own.special),
            OTHER,
            MISSING,
        )

    def __len__(self) -> int:
        own = self.feature
        return 2 + (own.other if own.kind == "category" else len(self.edges) + 1 + len(own.special))

    def column(self, by: Table) -> Column:
        dummies = self.feature.dummies
        return dummies.read(by) if dummies else by.column(self.feature.name)

    def codes(self, column: Column) -> Ints:
        bins = bins_of(self.feature, column, self.edges, named=True)[0]
        return np.where(bins < 0, len(self) - 1, bins)
