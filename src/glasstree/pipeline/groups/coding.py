"""Which group each row is in."""

from dataclasses import dataclass
from itertools import pairwise
from math import inf

import numpy as np

from glasstree.arrays import Ints, Label
from glasstree.rules.conditions import Range
from glasstree.rules.wording import OTHER, condition_text
from glasstree.table.columns import Column, bound
from glasstree.table.features import Feature

MISSING = "(missing)"


@dataclass(frozen=True)
class Grouping:
    """The `feature`'s named categories, or its bands between `edges`; then the rest, then gaps.

    Rates are of the class `subject`, or else of the score.
    """

    feature: Feature
    edges: tuple[float, ...] = ()
    subject: int | None = None

    @property
    def labels(self) -> tuple[Label, ...]:
        own = self.feature
        ranges = (Range(0, *ends, gaps=False) for ends in pairwise([-inf, *self.edges, inf]))
        bands = own.kind != "category"
        return (
            *((condition_text(own, r) for r in ranges) if bands else own.categories),
            OTHER,
            MISSING,
        )

    def __len__(self) -> int:
        return 2 + (self.feature.other if self.feature.kind == "category" else len(self.edges) + 1)

    def codes(self, column: Column) -> Ints:
        read = self.feature.read(column)
        if self.feature.kind == "category":
            return read.values.astype(np.intp)
        values = read.numbers()
        bands = np.searchsorted(bound(np.array(self.edges), read.stored_as), values)
        return np.where(np.isnan(values), len(self) - 1, bands)
