"""A batch's sums by group. They lie on grids on which they add up exactly over batches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from glasstree.arrays import Array, Floats, Ints, Mask
from glasstree.pipeline.exact_sums import ExactSums
from glasstree.pipeline.groups.coding import Grouping
from glasstree.pipeline.rows import Rows
from glasstree.pipeline.score_sums import ScoreSums
from glasstree.rules.groups import TOTAL, WEIGHT
from glasstree.rules.rules import Rules

# For each group and measure: its rows, their weight, and the sums of the value and its square.
ROWS, WEIGHTS, VALUES, SQUARES = range(4)


@dataclass(frozen=True)
class GroupCounter:
    """The groups of all `groupings` stand in one line, each in its place."""

    groupings: Sequence[Grouping]
    sums: ScoreSums

    @property
    def starts(self) -> Ints:
        return np.cumsum([0, *map(len, self.groupings)])

    def measures(
        self, grouping: Grouping, said: Array, truth: Array | None, scored: Ints
    ) -> dict[str, tuple[Array, Mask]]:
        """Each figure that needs no rules: its values, and the rows that it is over."""
        target, every, is_scored = (
            self.sums.target,
            np.ones(len(said), bool),
            np.zeros(len(said), bool),
        )
        is_scored[scored] = True
        own = {
            "rate": (target.outcome(said, grouping.subject), every),
            "scored": (every, is_scored),
        }
        return own | ({} if truth is None else target.error_terms(truth, said, grouping.subject))

    def scale(self, measure: str, values: Array) -> tuple[float, float]:
        """The centre and unit in which values are summed."""
        if values.dtype == bool:
            return 0, 1
        return (
            (self.sums.centre, self.sums.unit) if measure == "rate" else (0, self.sums.truth_bound)
        )

    def by_group(
        self, codes: list[Ints], weight: Floats, said: Array, truth: Array | None, scored: Ints
    ) -> Floats:
        """Group by measure by sum."""
        parts = []
        for grouping, own in zip(self.groupings, codes, strict=True):
            sums = []
            for name, (values, among) in self.measures(grouping, said, truth, scored).items():
                centre, unit = self.scale(name, values)
                counted, z = weight * among, np.where(among, (values - centre) / unit, 0)
                terms = (among, counted, *map(self._on_a_grid, (counted * z, counted * z**2)))
                sums.append([np.bincount(own, each, len(grouping)) for each in terms])
            parts.append(np.array(sums).transpose(2, 0, 1))
        return np.concatenate(parts)

    def by_node(
        self,
        rules: Rules,
        stops: Ints,
        codes: list[Ints],
        weight: Floats,
        said: Array,
        scored: Ints,
    ) -> Floats:
        """Node by group by sum. Totals stay scaled until they are `unscaled`."""
        target, shape, parts = self.sums.target, rules.shape, []
        for grouping, own in zip(self.groupings, codes, strict=True):
            size, values = len(grouping), target.outcome(said, grouping.subject)
            centre, unit = self.scale("rate", values)
            cells, total = stops.astype(np.intp) * size + own, weight * (values - centre) / unit
            terms = (
                (cells, weight),
                (cells, self._on_a_grid(total)),
                (cells[scored], weight[scored]),
            )
            sums = [
                shape.sum_up(np.bincount(*each, len(shape) * size).reshape(-1, size))
                for each in terms
            ]
            hits = [
                target.hits(shape, rules.says, stops[some], said[some], weight[some])
                for some in members(own, scored, size)
            ]
            parts.append(np.stack([*sums, np.column_stack(hits)], axis=-1))
        return np.concatenate(parts, axis=1)

    def unscaled(self, by_node: Floats) -> Floats:
        if self.groupings[0].subject is not None:
            return by_node
        whole = by_node.copy()
        whole[..., TOTAL] = (
            self.sums.centre * whole[..., WEIGHT] + self.sums.unit * whole[..., TOTAL]
        )
        return whole

    def _on_a_grid(self, terms: Array) -> Floats:
        return next(ExactSums(self.sums.n_rows).split(terms))


def group_codes(groupings: Sequence[Grouping], rows: Rows) -> list[Ints]:
    return [each.codes(each.column(rows.by)) for each in groupings if rows.by]


def members(codes: Ints, among: Ints, size: int) -> Iterator[Ints]:
    """Those of some rows that are in each group."""
    own = codes[among]
    ends = np.cumsum(np.bincount(own, minlength=size))[:-1]
    return iter(np.split(among[np.argsort(own.astype(np.uint16), kind="stable")], ends))
