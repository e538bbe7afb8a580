"""A tree over bins, while it is still being grown and improved."""

from typing import NamedTuple

import numpy as np

from glasstree.arrays import Ints, Mask
from glasstree.fit.binning import Binned
from glasstree.fit.compiling import kernel
from glasstree.workers import Workers, blocks


class Draft(NamedTuple):
    """Node 0 is the root, and children come after their parents.

    A leaf's `column` is -1. Elsewhere a row goes to `children[node, sides[node, its bin]]`, which
    serves numbers, categories and gaps alike.
    """

    column: Ints  # int32
    children: Ints  # int32, node by side
    sides: Ints  # uint8, node by bin: 0 is left and 1 is right


class Traffic(NamedTuple):
    totals: Ints  # node by class: the weight that reaches it
    occupied: Mask  # node by bin of its own column: whether any row there has it


def trace(draft: Draft, data: Binned, workers: Workers) -> Traffic:
    def trace_block(rows: slice) -> Traffic:
        traffic = Traffic(
            np.zeros((len(draft.column), data.n_classes), np.int64),
            np.zeros(draft.sides.shape, bool),
        )
        _trace(draft, data, rows.start, rows.stop, traffic)
        return traffic

    n_rows = len(data.labels)
    parts = workers.map(trace_block, blocks(n_rows, -(-n_rows // workers.count)))
    totals = np.sum([part.totals for part in parts], axis=0)
    for node in np.flatnonzero(draft.column >= 0)[::-1]:
        totals[node] = totals[draft.children[node]].sum(axis=0)
    return Traffic(totals, np.logical_or.reduce([part.occupied for part in parts]))


@kernel
def _trace(draft: Draft, data: Binned, start: int, stop: int, traffic: Traffic) -> None:
    for row in range(start, stop):
        node = 0
        while draft.column[node] >= 0:
            code = data.codes[row, draft.column[node]]
            traffic.occupied[node, code] = True
            node = draft.children[node, draft.sides[node, code]]
        traffic.totals[node, data.labels[row]] += data.weights[row]
