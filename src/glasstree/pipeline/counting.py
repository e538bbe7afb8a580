"""Send every real row through the finished tree, and keep only the totals."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from glasstree.arrays import Ints, Mask
from glasstree.blackbox.answers import Answers
from glasstree.pipeline.splitting import RowSplit
from glasstree.table.columns import Column
from glasstree.table.features import Feature
from glasstree.tree.counts import Counts, count_classes, count_pairs
from glasstree.tree.surrogate import Histogram
from glasstree.tree.tree import Tree

_BARS = 24
# A histogram only gives a column's shape, which this many rows settle.
_HISTOGRAM_ROWS = 50_000
_DAY = 86_400_000_000


def count_rows(
    tree: Tree, leaves: Ints, answers: Answers, split: RowSplit, truth: Ints | None
) -> Counts:
    counts = count_in(tree, leaves, answers, split.heldout, truth)
    if not split.heldout.any():
        return replace(counts, scored_classes=counts.classes)
    groups = np.unique(split.unit[split.heldout], return_inverse=True)[1]
    return replace(counts, pairs=count_pairs(tree.shape, leaves[split.heldout], groups))


def count_in(
    tree: Tree, leaves: Ints, answers: Answers, heldout: Mask, truth: Ints | None
) -> Counts:
    """The counts that add up over parts of a table."""
    shape, codes, n_classes = tree.shape, answers.codes, len(answers.classes)
    scored = np.flatnonzero(heldout)
    return Counts(
        tree,
        count_classes(shape, leaves, codes, n_classes),
        count_classes(shape, leaves[scored], codes[scored], n_classes),
        None,
        None
        if truth is None
        else shape.sum_up(np.bincount(leaves[truth == codes], None, len(shape))),
    )


def histograms(tree: Tree, columns: Mapping[int, Column], rows: Ints) -> dict[int, Histogram]:
    rows = rows[:: len(rows) // _HISTOGRAM_ROWS + 1]
    used = tree.features_used(tree.shape.splits)
    return {at: _histogram(tree.features[at], columns[at], rows) for at in used}


def _histogram(feature: Feature, column: Column, rows: Ints) -> Histogram:
    if feature.kind == "category":
        counts = np.bincount(column.values[rows], minlength=feature.gap + 1)
        return Histogram(0, len(counts), tuple(counts.tolist()))
    values = column.numbers(rows)
    values = np.sort(values[np.isfinite(values)]).clip(-1e300, 1e300)
    if not len(values):
        return Histogram(0, 1, (0,))
    # The ends are rounded percentiles, so they give away no one's extreme value.
    tail = len(values) // 100
    low, high = values[tail], values[-1 - tail]
    if low == high:
        low, high = values[0], values[-1]
    unit = _DAY if feature.kind in ("date", "utc_date") and high - low > _DAY else 1
    whole = bool((values % unit == 0).all())
    wanted = max((high - low) / unit / _BARS, 1 if whole else abs(high) / unit * 1e-9, 1e-300)
    power = 10.0 ** np.floor(np.log10(wanted))
    step = unit * next(power * size for size in (1, 2, 5, 10) if power * size >= wanted)
    # Bars are closed above, as rules are.
    first, last = np.ceil(low / step) - 1, np.ceil(high / step)
    bars = (np.ceil(values.clip(low, high) / step) - 1 - first).astype(np.intp)
    return Histogram(float(first * step), float(last * step), tuple(np.bincount(bars).tolist()))
