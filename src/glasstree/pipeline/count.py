"""The second pass: every real row goes through the rules, and only a tally is kept."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from glasstree.arrays import Array, Floats, Ints, Mask
from glasstree.pipeline.holdout import Holdout
from glasstree.pipeline.rows import Rows, Units
from glasstree.rules.interval import ratio, wilson
from glasstree.rules.rules import Rules
from glasstree.rules.shape import Shape
from glasstree.rules.tally import Figure, Tally
from glasstree.table.frames import Table
from glasstree.table.sources import Source
from glasstree.target import Target
from glasstree.target.truth import UNLABELLED, true_classes
from glasstree.workers import Workers

# How held-out rows gather in units is measured on those with the lowest keys, this many at most.
_UNITS = 100_000


@dataclass(frozen=True)
class Counted:
    """`units` has the weight and squared weight of scored rows, by unit and by node."""

    tally: Tally
    units: pd.DataFrame | None

    def __len__(self) -> int:
        return 1 if self.units is None else len(self.units)


@dataclass(frozen=True)
class Counter:
    """What a worker needs to count. `names` are what the source calls the rules' features."""

    rules: Rules
    names: Sequence[str]
    target: Target
    holdout: Holdout

    def count(self, source: Source) -> Counted:
        needed = [self.names[at] for at in self.rules.used]
        return self.finished(source.second_pass(needed, self._visit, _merged))

    def _visit(self, table: Table, memo: Rows, workers: Workers) -> Counted:
        rows, features = replace(memo, table=table), self.rules.features
        columns = {at: features[at].read(table.column(self.names[at])) for at in self.rules.used}
        stops = self.rules.route(columns, len(rows), workers)
        return self.tally(rows, self.holdout.units(rows), stops, self.target.encode(rows.answers))

    def tally(self, rows: Rows, units: Units, stops: Ints, said: Ints) -> Counted:
        shape, target, holdout = self.rules.shape, self.target, self.holdout
        weights = rows.stands_for
        scored = np.flatnonzero(units.heldout) if holdout.cutoff else np.arange(len(rows))

        def totals(some: Ints | slice, weights: Floats | None) -> Array:
            own = None if weights is None else weights[some]
            return shape.sum_up(target.totals(stops[some], said[some], len(shape), own))

        every, by_rows = totals(slice(None), None), totals(scored, None)
        parts = [by_rows] * 2 if weights is None else [totals(scored, weights**p) for p in (1, 2)]
        tally = Tally(
            totals=every,
            weights=every if weights is None else totals(slice(None), weights),
            scored_totals=by_rows,
            scored_weights=parts[0][0],
            scored=by_rows.sum(axis=1),
            tested=np.column_stack([part.sum(axis=1) for part in parts]).astype(float),
            hits=np.column_stack([target.agreeing(p, self.rules.says) for p in parts]).astype(
                float
            ),
        )
        if rows.labels:
            truth = true_classes(target, rows.labels)
            labelled = truth != UNLABELLED
            sums = (labelled, labelled * rows.weight, (truth == said) * rows.weight)
            by_node = np.column_stack([np.bincount(stops, each, len(shape)) for each in sums])
            tally = replace(tally, truth=shape.sum_up(by_node))
        together = None
        if holdout.cutoff and not holdout.single_rows:
            own = rows.weight[scored]
            cells = {"unit": units.key[scored], "node": stops[scored], "weight": own}
            together = pd.DataFrame(cells | {"squares": own**2})
        return Counted(tally, together)

    def finished(self, counted: Counted) -> Counted:
        """Add what intervals need, and what does not add up over batches."""
        tally, shape = counted.tally, self.rules.shape
        if not self.holdout.cutoff:
            return counted
        together = np.ones(len(shape))
        if counted.units is not None:
            unit, node, weight, squares = (counted.units[c].to_numpy() for c in counted.units)
            pairs = count_pairs(shape, node, np.unique(unit, return_inverse=True)[1], weight)
            together = ratio(pairs, shape.sum_up(np.bincount(node, squares, len(shape))))
            # A node that none of the measured units reaches is taken to be like the whole table.
            together = np.nan_to_num(together, nan=np.nan_to_num(together[0], nan=1)).clip(min=1)
        tally = replace(tally, pairs=together * tally.tested[:, 1])
        return replace(counted, tally=tally)


def share_among(rows: Rows, some: Ints, hit: Mask) -> Figure:
    """The share of some rows that are hits, as sure as a tally of those rows would be."""
    weight = rows.weight[some]
    pairs = (
        np.bincount(np.unique(rows.units.key[some], return_inverse=True)[1], weight) ** 2
    ).sum()
    share, independent = ratio(weight @ hit[some], weight.sum()), ratio(weight.sum() ** 2, pairs)
    return Figure(share, *wilson(share, independent), independent)


def _merged(parts: Sequence[Counted]) -> Counted:
    units = None
    if parts[0].units is not None:
        units = pd.concat([part.units for part in parts])
        units = units[units["unit"] <= np.sort(units["unit"].unique())[:_UNITS].max(initial=0)]
        units = units.groupby(["unit", "node"], as_index=False).sum()
    tally = Tally.merged([part.tally for part in parts])
    return Counted(tally, units)


def count_pairs(shape: Shape, nodes: Ints, units: Ints, weights: Floats) -> Floats:
    """The sum of each unit's squared weight, within every node."""
    alone = np.bincount(units)[units] == 1
    pairs = shape.sum_up(np.bincount(nodes[alone], weights[alone] ** 2, len(shape)).astype(float))
    nodes, units, weights = nodes[~alone].astype(np.int64), units[~alone], weights[~alone]
    span = int(units.max(initial=0)) + 1
    for depth in range(shape.depth[nodes].max(initial=-1), -1, -1):
        here = shape.depth[nodes] == depth
        cells, cell = np.unique(nodes[here] * span + units[here], return_inverse=True)
        np.add.at(pairs, cells // span, np.bincount(cell, weights[here]) ** 2)
        nodes[here] = shape.parent[nodes[here]]
    return pairs
