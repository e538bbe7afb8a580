"""Best-first growth: always split the leaf whose split gains the most."""

from itertools import pairwise

import numpy as np

from glasstree.arrays import Floats, Ints
from glasstree.fit.binning import Binned
from glasstree.fit.draft import Draft, leaf
from glasstree.fit.growing_kernels import SCRATCH_SLOTS, Growth, add_up, advance
from glasstree.fit.objective import Sorting
from glasstree.workers import SERIAL, Workers

# Histograms beyond this many cells are not kept for subtraction, but built again.
_KEPT_CELLS = 32_000_000
# A step that touches fewer cells than this is over before threads could share it.
_SHARED_CELLS = 600_000


def grow(
    data: Binned,
    rows: Ints,
    max_leaves: int,
    max_depth: int,
    workers: Workers = SERIAL,
    plan: Draft | None = None,
) -> Draft:
    """Make the splits of `plan` first. The draft is the same whatever the number of workers."""
    growth = _start(data, rows, max_leaves, max_depth, plan or leaf(data))
    ends = sorted({len(data.is_category) * at // workers.count for at in range(workers.count + 1)})
    if workers.count == 1:
        workers.check()
        advance(data, growth, 0, ends[-1], np.iinfo(np.int64).max)
    while workers.count > 1:
        workers.map(lambda span: advance(data, growth, *span, -1), pairwise(ends))
        if not advance(data, growth, 0, 0, _SHARED_CELLS):
            break
    nodes = slice(int(growth.n_nodes[0]))
    column = np.where(growth.children[nodes, 0] > 0, growth.column[nodes], np.int32(-1))
    return Draft(column, growth.children[nodes], growth.sides[nodes])


def offers(data: Binned, rows: Ints) -> tuple[Floats, list[Ints]]:
    """Each column's best split: its gain, or -1 if it has none, and the side of each bin."""
    growth = _start(data, rows, 1, 1, leaf(data))
    advance(data, growth, 0, len(data.is_category), -1)
    return growth.offered_gain[0], np.split(growth.offered_sides[0], data.first_bin[1:-1])


def _start(data: Binned, rows: Ints, max_leaves: int, max_depth: int, plan: Draft) -> Growth:
    max_leaves = min(max_leaves, len(rows) + len(plan.column))
    nodes, n_bins = 2 * max_leaves - 1, int(data.first_bin[-1])
    cells = n_bins * data.n_classes
    slots = SCRATCH_SLOTS + min(max_leaves, _KEPT_CELLS // max(cells, 1))
    sums = np.int64 if data.steps > 1 else np.int32
    by_class = len(data.is_category) + 1, data.n_classes
    growth = Growth(
        max_depth=max_depth,
        plan=plan,
        planned=np.full(nodes, -1),
        n_nodes=np.ones(1, np.int64),
        rows=rows.astype(np.uint32),
        spare_rows=np.empty(len(rows), np.uint32),
        span=np.zeros((nodes, 2), np.int64),
        depth=np.zeros(nodes, np.int64),
        totals=np.zeros((nodes, data.n_classes), np.int64),
        gain=np.full(nodes, -1.0),
        column=np.zeros(nodes, np.int32),
        children=np.zeros((nodes, 2), np.int32),
        sides=np.zeros((nodes, data.widest), np.uint8),
        slot=np.zeros(nodes, np.int64),
        slot_taken=np.zeros(slots, bool),
        histograms=np.empty((slots, cells), sums),
        support=np.zeros(n_bins),
        newest=np.array([0, -1]),
        subtract=np.zeros(1, bool),
        offered_gain=np.empty((2, len(data.is_category))),
        offered_sides=np.empty((2, n_bins), np.uint8),
        sorting=Sorting(
            np.empty(n_bins),
            np.empty(n_bins, np.int64),
            np.empty((n_bins, data.n_classes), sums),
            np.empty(n_bins),
        ),
        present=np.empty(by_class, np.uint32),
        running=np.empty(by_class),
    )
    growth.planned[0] = min(plan.column[0], 0)
    growth.span[0, 1] = len(rows)
    add_up(data, growth.rows, growth.totals[0])
    return growth
