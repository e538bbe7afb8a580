"""The loops of growth: histograms, the best split of each column, and the parting of rows.

`advance` splits leaf after leaf by itself, and hands back to Python only when a scan is large
enough to be shared between threads.
"""

from typing import NamedTuple

import numpy as np

from glasstree.arrays import Floats, Ints, Mask
from glasstree.fit.binning import Binned
from glasstree.fit.compiling import helper, kernel, prefetch, record
from glasstree.fit.draft import Draft
from glasstree.fit.objective import Sorting, is_score, shares, split_categories, split_numbers

# The first two histogram slots are lent for one scan only.
SCRATCH_SLOTS = 2
_ROWS_AHEAD = 12


@record
class Growth(NamedTuple):
    max_depth: int
    plan: Draft  # splits to make first, whatever they gain
    planned: Ints  # each node's place in the plan, or -1
    n_nodes: Ints
    rows: Ints  # a node's rows are rows[span[node, 0]:span[node, 1]]
    spare_rows: Ints
    span: Ints
    depth: Ints
    totals: Ints  # node by class
    gain: Floats  # of a leaf's best split; -1 if it has none, or is split already
    column: Ints
    children: Ints
    sides: Ints
    slot: Ints  # which of the histograms is the node's
    slot_taken: Mask
    histograms: Ints  # slot by (bin, class)
    support: Floats  # by bin, of the node that is being scanned
    newest: Ints  # the two nodes to scan, the smaller first
    subtract: Mask  # whether the larger one's slot holds its parent's histogram
    offered_gain: Floats  # newest node by column
    offered_sides: Ints  # newest node by bin
    # Room for a scan: by bin, and for each class by the scan's first column.
    sorting: Sorting
    present: Ints
    running: Floats


@kernel
def advance(data: Binned, growth: Growth, first: int, last: int, most_cells: int) -> bool:
    """Scan the columns `first:last`. Then go on splitting, unless `most_cells` is negative.

    True asks for a scan of more cells than that, and False means done. It is one entry and not
    two, as each would compile the scan anew.
    """
    while True:
        _scan(data, growth, first, last)
        if most_cells < 0:
            return False
        _take_offers(data, growth)
        best, first, last = int(np.int64(0)), 0, len(data.is_category)
        for node in range(growth.n_nodes[0]):
            if growth.gain[node] > growth.gain[best]:
                best = node
        if growth.gain[best] < 0 or len(growth.gain) == 1:
            return False
        _split(data, growth, best)
        if growth.n_nodes[0] == len(growth.gain):
            return False
        smaller = growth.newest[0]
        rows = growth.span[smaller, 1] - growth.span[smaller, 0]
        if rows * last + growth.histograms.shape[1] > most_cells:
            return True


@helper
def _scan(data: Binned, growth: Growth, first: int, last: int) -> None:
    """Offer the best split of each of the columns `first:last`, for each of the newest nodes."""
    n_classes = data.n_classes
    low, high = data.first_bin[first] * n_classes, data.first_bin[last] * n_classes
    present, running, room = growth.present[first], growth.running[first], growth.sorting
    for turn in range(2 * (first < last)):
        node = growth.newest[turn]
        for column in range(first, last):
            growth.offered_gain[turn, column] = -1.0
        if node < 0 or growth.depth[node] >= growth.max_depth:
            continue
        histogram, totals = growth.histograms[growth.slot[node]], growth.totals[node]
        rows = growth.rows[growth.span[node, 0] : growth.span[node, 1]]
        cells = histogram[low:high]
        if turn == 1 and growth.subtract[0]:
            smaller = growth.histograms[growth.slot[growth.newest[0]]][low:high]
            for cell in range(len(cells)):
                cells[cell] -= smaller[cell]
        else:
            for cell in range(len(cells)):
                cells[cell] = 0
            _fill_histogram(data, rows, first, last, histogram)
        by_bin = histogram.reshape((len(growth.support), n_classes))
        n_present = 0
        for label in range(n_classes):
            present[n_present] = label
            n_present += totals[label] > 0
        if n_present < 2 or _has_one_score(data, rows) or growth.planned[node] >= 0:
            continue
        classes = present[:n_present]
        for column in range(first, last):
            start, stop = data.first_bin[column], data.first_bin[column + 1]
            bins, sides = by_bin[start:stop], growth.offered_sides[turn, start:stop]
            support = growth.support[start:stop]
            if data.least:
                for at in range(len(support)):
                    support[at] = 0
                for row in rows:
                    support[data.codes[row, column]] += data.support[row]
            if data.is_category[column]:
                own = Sorting(
                    room.keys[start:stop],
                    room.order[start:stop],
                    room.bins[start:stop],
                    room.support[start:stop],
                )
                gain = split_categories(
                    bins, totals, classes, running, sides, support, data.least, own
                )
            else:
                gain = split_numbers(bins, totals, classes, running, sides, support, data.least)
            growth.offered_gain[turn, column] = gain


@kernel
def add_up(data: Binned, rows: Ints, totals: Ints) -> None:
    for row in rows:
        label = data.labels[row]
        own, lower, upper = shares(label, data.weights[row])
        totals[own] += lower
        if is_score(label):
            totals[1] += upper


@helper
def _has_one_score(data: Binned, rows: Ints) -> bool:
    """Then no split can gain, though the rows are shared between both classes."""
    for row in rows:
        if not is_score(data.labels[row]) or data.labels[row] != data.labels[rows[0]]:
            return False
    return True


@helper
def _fill_histogram(data: Binned, rows: Ints, first: int, last: int, histogram: Ints) -> None:
    n_classes, first_bin = np.uint64(data.n_classes), data.first_bin[first:last]
    for place, row in enumerate(rows):
        # A deep node's rows lie far apart, and waiting for memory would take most of the time.
        ahead = rows[min(place + _ROWS_AHEAD, len(rows) - 1)]
        prefetch(data.codes, np.int64(ahead) * data.codes.shape[1] + first)
        prefetch(data.labels, ahead)
        prefetch(data.weights, ahead)
        codes, label = data.codes[row], data.labels[row]
        own, lower, upper = shares(label, data.weights[row])
        for at in range(len(first_bin)):
            # Unsigned indices spare the test for negative ones.
            in_bin = np.uint64(first_bin[at]) + codes[np.uint64(first + at)]
            if is_score(label):
                histogram[np.uint64(2) * in_bin] += lower
                histogram[np.uint64(2) * in_bin + np.uint64(1)] += upper
            else:
                histogram[in_bin * n_classes + own] += lower


@helper
def _take_offers(data: Binned, growth: Growth) -> None:
    for turn, node in enumerate(growth.newest):
        if node < 0:
            continue
        for column, gain in enumerate(growth.offered_gain[turn]):
            if gain > growth.gain[node]:
                growth.gain[node], growth.column[node] = gain, column
        planned = growth.planned[node]
        if planned >= 0:
            growth.gain[node], growth.column[node] = np.inf, growth.plan.column[planned]
            for at, side in enumerate(growth.plan.sides[planned]):
                growth.sides[node, at] = side
        elif growth.gain[node] >= 0:
            start, stop = (
                data.first_bin[growth.column[node]],
                data.first_bin[growth.column[node] + 1],
            )
            for at in range(stop - start):
                growth.sides[node, at] = growth.offered_sides[turn, start + at]
        # A small node's children are quicker to count than to subtract.
        cells = (growth.span[node, 1] - growth.span[node, 0]) * len(data.is_category)
        if growth.gain[node] < 0 or 2 * cells < growth.histograms.shape[1]:
            growth.slot_taken[growth.slot[node]] = False
            growth.slot[node] = 0


@helper
def _split(data: Binned, growth: Growth, node: int) -> None:
    left = growth.n_nodes[0]
    right = left + 1
    growth.n_nodes[0] += 2
    growth.gain[node] = -1.0
    growth.children[node, 0], growth.children[node, 1] = left, right
    growth.depth[left] = growth.depth[right] = growth.depth[node] + 1
    if growth.planned[node] >= 0:
        for turn, child in enumerate(growth.plan.children[growth.planned[node]]):
            growth.planned[left + turn] = child if growth.plan.column[child] >= 0 else -1

    start, stop = growth.span[node, 0], growth.span[node, 1]
    rows, spare, sides = growth.rows[start:stop], growth.spare_rows, growth.sides[node]
    column, n_left, n_right = np.uint64(growth.column[node]), np.uint64(0), np.uint64(0)
    for place, row in enumerate(rows):
        ahead = np.int64(rows[min(place + 2 * _ROWS_AHEAD, len(rows) - 1)])
        prefetch(data.codes, ahead * data.codes.shape[1] + np.int64(column))
        side = np.uint64(sides[data.codes[row, column]])
        rows[n_left] = spare[n_right] = row
        n_left += np.uint64(1) - side
        n_right += side
    for at in range(n_right):
        rows[n_left + at] = spare[at]
    growth.span[left, 0], growth.span[right, 1] = start, stop
    growth.span[left, 1] = growth.span[right, 0] = start + np.int64(n_left)

    smaller, larger = (left, right) if n_left <= n_right else (right, left)
    if growth.slot[node] >= SCRATCH_SLOTS:
        # The node's histogram has the sums already, without a visit to each row.
        first, last = data.first_bin[growth.column[node]], data.first_bin[growth.column[node] + 1]
        for at in range(first, last):
            for label in range(data.n_classes if sides[at - first] == smaller - left else 0):
                growth.totals[smaller, label] += growth.histograms[
                    growth.slot[node], at * data.n_classes + label
                ]
    else:
        own = growth.rows[growth.span[smaller, 0] : growth.span[smaller, 1]]
        add_up(data, own, growth.totals[smaller])
    for label in range(data.n_classes):
        growth.totals[larger, label] = growth.totals[node, label] - growth.totals[smaller, label]

    growth.newest[0], growth.newest[1] = smaller, larger
    growth.subtract[0] = growth.slot[node] >= SCRATCH_SLOTS
    growth.slot[smaller] = max(_free_slot(growth.slot_taken), 0)
    growth.slot[larger] = (
        growth.slot[node] if growth.subtract[0] else max(_free_slot(growth.slot_taken), 1)
    )


@helper
def _free_slot(taken: Mask) -> int:
    """-1 if all are taken, and a scratch slot must serve."""
    for slot in range(SCRATCH_SLOTS, len(taken)):
        if not taken[slot]:
            taken[slot] = True
            return slot
    return -1
