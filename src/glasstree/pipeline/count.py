"""The second pass: every real row goes through the rules, and only a tally is kept."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from glasstree.arrays import Array, Floats, Ints
from glasstree.errors import GlasstreeError
from glasstree.pipeline.exact_sums import ExactSums
from glasstree.pipeline.groups.counting import GroupCounter, group_codes
from glasstree.pipeline.holdout import Holdout
from glasstree.pipeline.rows import Rows, Units
from glasstree.pipeline.score_sums import ScoreSums
from glasstree.pipeline.weights import Scale
from glasstree.rules.interval import Z_95, Dependence, fold_cost, ratio, student_95
from glasstree.rules.rules import Rules, features_used
from glasstree.rules.shape import Nodes
from glasstree.rules.tally import Tally
from glasstree.table.dummies import Naming
from glasstree.table.frames import Table
from glasstree.table.sources import Source
from glasstree.target import Target
from glasstree.target.classes import totals_by_node
from glasstree.workers import SERIAL, Workers

# How held-out rows gather in units is measured on those with the lowest keys, this many at most.
_UNITS = 100_000
_UNIT_COLUMNS = ("unit", "node", "weight", "squares")


@dataclass(frozen=True)
class Counted:
    """For each whole: its tally, and its scored rows' weight and squares by unit and by node."""

    tallies: list[Tally]
    units: list[pd.DataFrame]
    heldout_hash_total: int
    by_group: Floats

    def __len__(self) -> int:
        return max(map(len, self.units), default=1)


class _Batch(NamedTuple):
    """What every whole is counted on. `fold` is that of each `scored` row."""

    rows: Rows
    said: Array
    truth: Array | None
    scored: Ints
    fold: Ints
    groups: list[Ints]


@dataclass(frozen=True)
class Counter:
    """What a worker needs to count."""

    wholes: Sequence[Rules]
    naming: Naming
    target: Target
    holdout: Holdout
    scale: Scale
    sums: ScoreSums
    groups: GroupCounter | None = None

    def count(self, source: Source, stops: list[Ints] | None = None) -> Counted:
        """A source of one batch may come with the nodes at which its rows stop."""
        used = self.naming.columns(features_used(self.wholes))
        needed = list(dict.fromkeys([*used, *self.holdout.copies.steps]))
        counted = source.second_pass(needed, partial(self._visit, stops), _merged)
        parts = zip_longest(self.wholes, self.summed(counted), counted.units)
        return replace(counted, tallies=[self._finished(*each) for each in parts])

    def _visit(
        self, stops: list[Ints] | None, table: Table, memo: Rows, workers: Workers
    ) -> Counted:
        rows = replace(memo, table=table, weights=self.scale(memo.weights))
        if stops is None:
            first, used = self.wholes[0], features_used(self.wholes)
            view, names = self.naming.view(table), self.naming.names
            columns = {at: first.features[at].read(view.column(names[at])) for at in used}
            stops = first.all_stops(self.wholes, columns, len(rows), workers)
        said = self.target.encode(rows.answers)
        return self.counted(rows, self.holdout.units(rows), stops, said, workers)

    def counted(
        self, rows: Rows, units: Units, stops: list[Ints], said: Array, workers: Workers = SERIAL
    ) -> Counted:
        holdout = self.holdout
        scored = np.flatnonzero(units.heldout) if holdout.cutoff else np.arange(len(rows))
        fold = np.searchsorted(holdout.folds, units.draw[scored], "right") - 1
        truth = self.target.truth(rows.labels) if rows.labels else None
        codes = group_codes(self.groups.groupings, rows) if self.groups else []
        batch = _Batch(rows, said, truth, scored, fold, codes)
        tallies = workers.for_rows(len(rows)).map(
            lambda each: self._tally(batch, *each), zip(self.wholes, stops, strict=True)
        )
        together = []
        if holdout.cutoff and not holdout.single_rows:
            own = rows.weight[scored]
            cells = {"unit": units.key[scored], "weight": own, "squares": own**2}
            together = [pd.DataFrame(cells | {"node": each[scored]}) for each in stops]
        by_group = (
            self.groups.by_group(codes, rows.weight, said, truth, scored)
            if self.groups
            else np.zeros(0)
        )
        return Counted(tallies, together, int(rows.hashes[scored].sum()), by_group)

    def _tally(self, batch: _Batch, rules: Rules, stops: Ints) -> Tally:
        """Until they are `summed`, sums of real numbers stay in their exact parts.

        The finer part of the squared weights comes last in `tested` and `hits`.
        """
        shape, target, holdout = rules.shape, self.target, self.holdout
        rows, said, truth, scored, fold, codes = batch
        weights = None if rows.weights is None and rows.stands_for is None else rows.weight
        classes = target.classes_of(said)

        def totals(some: Ints | slice, weights: Floats | None) -> Array:
            own = None if weights is None else weights[some]
            return totals_by_node(shape, stops[some], classes[some], len(target), own)

        def counts(some: Ints, weights: Floats | None) -> tuple[Array, Array]:
            own = None if weights is None else weights[some]
            hits = target.hits(shape, rules.says, stops[some], said[some], own)
            return shape.sum_up(np.bincount(stops[some], own, len(shape))), hits

        every, by_rows = totals(slice(None), None), totals(scored, None)
        parts = [counts(scored, weights)]
        squares = [parts[0]]
        if weights is not None:
            squares = [
                counts(scored, each) for each in ExactSums(self.scale.n_rows, 2).split(weights**2)
            ]
        parts += squares[:1] + [
            counts(scored[fold == at], weights) for at in range(len(holdout.folds))
        ]
        parts += squares[1:] or [(np.zeros(len(shape)),) * 2]
        tested, hits = (np.column_stack(each).astype(float) for each in zip(*parts, strict=True))
        tally = Tally(
            totals=every,
            weights=every if weights is None else totals(slice(None), weights),
            scored_totals=by_rows[0],
            scored_weights=(by_rows if weights is None else totals(scored, weights))[0],
            scored=by_rows.sum(axis=1),
            tested=tested,
            hits=hits,
            moments=self.sums.moments(rows, stops, len(shape), scored, fold, len(holdout.folds)),
        )
        if self.groups:
            by_node = self.groups.by_node(rules, stops, codes, rows.weight, said, scored)
            tally = replace(tally, groups=by_node)
        if truth is not None:
            labelled = target.labelled(truth) & (rows.weight > 0)
            own = labelled * rows.weight
            labels = [np.bincount(stops, each, len(shape)) for each in (labelled, own, own**2)]
            sums = self.sums.truth(truth, said, own, stops, len(shape))
            tally = replace(tally, truth=shape.sum_up(np.column_stack(labels)), truth_sums=sums)
        return tally

    def summed(self, counted: Counted) -> list[Tally]:
        pairs = zip(self.wholes, counted.tallies, strict=True)
        return [self._summed(rules.shape, tally) for rules, tally in pairs]

    def _summed(self, shape: Nodes, tally: Tally) -> Tally:
        """Join the parts of each sum, and add it up over the nodes."""

        def whole(parts: Floats | None) -> Any:
            return None if parts is None else shape.sum_up(parts.sum(axis=-1))

        own = tally.moments
        moments = own and replace(own, every=whole(own.every), scored=whole(own.scored))
        tested, hits = tally.tested[:, :-1].copy(), tally.hits[:, :-1].copy()
        tested[:, 1] += tally.tested[:, -1]
        hits[:, 1] += tally.hits[:, -1]
        sums = whole(tally.truth_sums)
        if self.groups and tally.groups is not None:
            tally = replace(tally, groups=self.groups.unscaled(tally.groups))
        return replace(tally, tested=tested, hits=hits, truth_sums=sums, moments=moments)

    def _finished(self, rules: Rules, tally: Tally, units: pd.DataFrame | None) -> Tally:
        """Add what intervals need, and what does not add up over batches."""
        shape = rules.shape
        if not tally.tested[0, 0]:
            raise GlasstreeError("No held-out row has any weight. Raise holdout, or set it to 0.")
        if not self.holdout.cutoff:
            return tally
        together = np.ones(len(shape))
        if units is not None:
            unit, node, weight, squares = (units[name].to_numpy() for name in _UNIT_COLUMNS)
            pairs = count_pairs(shape, node, pd.factorize(unit)[0], weight)
            together = ratio(pairs, shape.sum_up(np.bincount(node, squares, len(shape))))
            # A node that none of the measured units reaches is taken to be like the whole table.
            together = np.nan_to_num(together, nan=np.nan_to_num(together[0], nan=1)).clip(min=1)
        tally = replace(tally, pairs=together * tally.tested[:, 1])
        if len(self.holdout.folds):
            dependence = _dependence(tally.tested[0], tally.hits[0], together[0], self.holdout)
            tally = replace(tally, dependence=dependence)
        return tally


def _merged(parts: Sequence[Counted]) -> Counted:
    if len(parts) == 1:
        return parts[0]
    units = []
    for frames in zip(*(part.units for part in parts), strict=True):
        own = pd.concat(frames)
        own = own[own["unit"] <= np.sort(own["unit"].unique())[:_UNITS].max(initial=0)]
        units.append(own.groupby(["unit", "node"], as_index=False).sum())
    tallies = [Tally.merged(each) for each in zip(*(part.tallies for part in parts), strict=True)]
    by_group = np.sum([part.by_group for part in parts], axis=0)
    return Counted(tallies, units, sum(part.heldout_hash_total for part in parts), by_group)


def _dependence(tested: Floats, hits: Floats, together: float, holdout: Holdout) -> Dependence:
    """Until misses show otherwise, they are taken to gather in units as the answers do."""
    if holdout.unrelated:
        return Dependence(likeness=0)
    seen, folds = fold_cost(tested, hits)
    likeness = np.clip(ratio(seen - 1, together - 1), 0, 1) if folds and together > 1 else 1
    weights = tested[2:]
    freedom = max(float(np.nan_to_num(ratio(weights.sum() ** 2, (weights**2).sum()))) - 1, 0.5)
    return Dependence(float(likeness), (student_95(freedom) / Z_95) ** 2 * holdout.shortfall)


def count_pairs(shape: Nodes, nodes: Ints, units: Ints, weights: Array) -> Floats:
    """The sum of each unit's squared weight, within every node."""
    alone = np.bincount(units)[units] == 1
    pairs = shape.sum_up(np.bincount(nodes[alone], weights[alone] ** 2, len(shape)).astype(float))
    nodes, units, weights = nodes[~alone], units[~alone], weights[~alone]
    for depth in range(shape.depth[nodes].max(initial=-1), -1, -1):
        cell, cells = pd.factorize(units.astype(np.int64) * len(shape) + nodes)
        (units, nodes), weights = np.divmod(cells, len(shape)), np.bincount(cell, weights)
        here = shape.depth[nodes] == depth
        pairs += np.bincount(nodes[here], weights[here] ** 2, len(shape))
        nodes[here] = shape.parent[nodes[here]]
    return pairs
