"""The second pass: every row goes through the tree, and only totals are kept."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from glasstree.arrays import Hashes, Label
from glasstree.blackbox.answers import Answers
from glasstree.pipeline.counting import count_in
from glasstree.pipeline.inputs import class_numbers
from glasstree.pipeline.splitting import draw_units
from glasstree.pipeline.streaming.labelling import Memo
from glasstree.table.features import read_features
from glasstree.table.frames import Table
from glasstree.tree.counts import Counts, count_pairs, ratio
from glasstree.tree.tree import Tree

# How held-out rows cluster is measured on the units with the lowest hashes, this many at most.
_UNITS = 100_000


@dataclass(frozen=True)
class Counting:
    """What every worker needs to count. The rows of `common` blocks are held out later."""

    tree: Tree
    classes: tuple[Label, ...]
    class_names: tuple[str, ...]
    holdout: float
    seed: int
    common: Hashes

    @property
    def used(self) -> list[int]:
        return self.tree.features_used(self.tree.shape.splits)


@dataclass(frozen=True)
class Tally:
    """`units` has held-out rows by unit and leaf; `gaps` the used features that have any."""

    counts: Counts
    units: pd.DataFrame
    gaps: frozenset[int]
    unlabelled: int


def count_copies(memo: Memo, wanted: Hashes) -> Counter[tuple[int, Label]]:
    """The rows of each wanted block, by answer."""
    rows = np.flatnonzero(np.isin(memo.hashes, wanted))
    pairs, counts = np.unique(
        [memo.hashes[rows], memo.answers.codes[rows]], axis=1, return_counts=True
    )
    blocks = ((block, memo.answers.classes[code]) for block, code in pairs.T.tolist())
    return Counter(dict(zip(blocks, counts.tolist(), strict=True)))


def tally_batch(table: Table, memo: Memo, counting: Counting, highest_unit: int | None) -> Tally:
    """`highest_unit` from a tally of other rows only saves work."""
    tree = counting.tree
    columns = read_features(table, tree.features, counting.used, by_name=True)
    leaves = tree.route(columns, table.n_rows, tree.shape.splits)
    heldout = draw_units(memo.unit, counting.seed) < counting.holdout
    heldout &= ~np.isin(memo.hashes, counting.common)
    truth, unlabelled = None, 0
    if memo.truth is not None:
        codes, labels = memo.truth
        truth = np.append(class_numbers(labels, counting.classes, counting.class_names), -1)[codes]
        unlabelled = int(np.count_nonzero(codes < 0))
    said = class_numbers(memo.answers.classes, counting.classes, counting.class_names)
    answers = Answers(said[memo.answers.codes], counting.classes)
    counts = count_in(tree, leaves, answers, heldout, truth)
    kept = heldout if highest_unit is None else heldout & (memo.unit <= np.uint64(highest_unit))
    units = pd.DataFrame({"unit": memo.unit[kept], "leaf": leaves[kept], "rows": 1})
    gaps = frozenset(at for at, column in columns.items() if tree.features[at].finds_gaps(column))
    return Tally(counts, units, gaps, unlabelled)


def merge_tallies(tallies: Sequence[Tally]) -> Tally:
    parts = [tally.counts for tally in tallies]
    right = [part.model_right for part in parts if part.model_right is not None]
    counts = replace(
        parts[0],
        classes=np.sum([part.classes for part in parts], axis=0),
        scored_classes=np.sum([part.scored_classes for part in parts], axis=0),
        model_right=np.sum(right, axis=0) if right else None,
    )
    units = pd.concat([tally.units for tally in tallies])
    units = units[units["unit"] <= np.sort(units["unit"].unique())[:_UNITS].max(initial=0)]
    units = units.groupby(["unit", "leaf"], as_index=False).sum()
    gaps = frozenset[int]().union(*(tally.gaps for tally in tallies))
    return Tally(counts, units, gaps, sum(tally.unlabelled for tally in tallies))


def highest_unit(tally: Tally) -> int | None:
    return int(tally.units["unit"].max()) if tally.units["unit"].nunique() >= _UNITS else None


def with_pairs(tally: Tally, counts: Counts) -> Counts:
    """Add the pairs that intervals need. Further held-out rows in `counts` are independent."""
    shape, (unit, leaves, rows) = (
        counts.tree.shape,
        (tally.units[c].to_numpy() for c in tally.units),
    )
    pairs = count_pairs(shape, leaves, np.unique(unit, return_inverse=True)[1], rows)
    sizes = ratio(pairs, shape.sum_up(np.bincount(leaves, rows, len(shape))))
    # A node that none of the measured units reaches is taken to cluster like the whole table.
    sizes = np.nan_to_num(sizes, nan=np.nan_to_num(sizes[0], nan=1))
    tallied = tally.counts.scored
    return replace(
        counts, pairs=np.rint(tallied * sizes).astype(np.int64) + counts.scored - tallied
    )
