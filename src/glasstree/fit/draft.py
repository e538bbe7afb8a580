"""A tree over bins, while it is still being grown and improved."""

from typing import NamedTuple

import numpy as np

from glasstree.arrays import Ints, Mask
from glasstree.fit.binning import Binned
from glasstree.fit.compiling import kernel, record
from glasstree.fit.objective import is_score, shares
from glasstree.workers import SERIAL, Workers, blocks

# So many rows go down a tree together.
WALKERS = 512


@record
class Draft(NamedTuple):
    """Node 0 is the root, and children come after their parents.

    A leaf's `column` is -1. Elsewhere a row goes to `children[node, sides[node, its bin]]`, which
    serves numbers, categories and gaps alike.
    """

    column: Ints  # int32
    children: Ints  # int32, node by side
    sides: Ints  # uint8, node by bin: 0 is left and 1 is right


@record
class Traffic(NamedTuple):
    totals: Ints  # node by class: the weight that reaches it
    occupied: Mask  # node by bin of its own column: whether any row there has it
    leaves: Ints  # where each of the rows ends


def leaf(data: Binned) -> Draft:
    return _blank(1, data.widest)


def stump(data: Binned, column: int, sides: Ints) -> Draft:
    draft = _blank(3, data.widest)
    draft.column[0], draft.children[0], draft.sides[0, : len(sides)] = column, (1, 2), sides
    return draft


def joined(top: Draft, left: Draft, right: Draft) -> Draft:
    """The first split of `top`, with two other drafts below it."""
    first_right = 1 + len(left.column)
    below = np.array([[1, first_right]], np.int32)
    return Draft(
        np.concatenate([top.column[:1], left.column, right.column]),
        np.concatenate([below, left.children + 1, right.children + first_right]),
        np.concatenate([top.sides[:1], left.sides, right.sides]),
    )


def branch(draft: Draft, root: int = 0, splitting: Mask | None = None) -> Draft:
    """A copy of what lies under `root`, with only the `splitting` nodes split."""
    column = draft.column if splitting is None else np.where(splitting, draft.column, np.int32(-1))
    kept, children = _walk(column, draft.children, root)
    return Draft(column[kept], children, draft.sides[kept])


def part(draft: Draft, data: Binned, rows: Ints) -> tuple[Ints, Ints]:
    """The rows on either side of the first split."""
    sides = draft.sides[0, data.codes[rows, draft.column[0]]]
    return rows[sides == 0], rows[sides == 1]


def without_empty_nodes(draft: Draft, totals: Ints) -> tuple[Draft, Ints]:
    """A split that sends every row one way gives way to the child that gets them."""
    draft, kept = _spliced(draft, totals.sum(axis=1), 1)
    return draft, totals[kept]


def without_small_nodes(draft: Draft, data: Binned, rows: Ints) -> Draft:
    """A split that leaves one side too few real rows gives way to its other child."""
    if not data.least:
        return draft
    support = trace(draft, data._replace(weights=data.support), rows).totals.sum(axis=1)
    return _spliced(draft, support // data.steps, data.least)[0]


def _spliced(draft: Draft, sizes: Ints, least: int) -> tuple[Draft, Ints | slice]:
    if sizes.min() >= least:
        return draft, slice(None)
    heir = np.arange(len(sizes))
    for node in np.flatnonzero(draft.column >= 0)[::-1]:
        left, right = draft.children[node]
        if min(sizes[left], sizes[right]) < least:
            heir[node] = heir[left if sizes[left] > sizes[right] else right]
    kept, children = _walk(draft.column[heir], draft.children[heir], 0)
    return Draft(draft.column[heir[kept]], children, draft.sides[heir[kept]]), kept


def trace(draft: Draft, data: Binned, rows: Ints, workers: Workers = SERIAL) -> Traffic:
    leaves = np.empty(len(rows), np.int32)

    def trace_block(block: slice) -> Traffic:
        traffic = Traffic(
            np.zeros((len(draft.column), data.n_classes), np.int64),
            np.zeros(draft.sides.shape, bool),
            leaves[block],
        )
        _trace(draft, data, rows[block], traffic, np.empty(WALKERS, np.uint32))
        return traffic

    first, *others = workers.map(trace_block, blocks(len(rows), -(-len(rows) // workers.count)))
    for other in others:
        first = Traffic(first.totals + other.totals, first.occupied | other.occupied, leaves)
    return first


def _blank(nodes: int, width: int) -> Draft:
    return Draft(
        np.full(nodes, -1, np.int32),
        np.zeros((nodes, 2), np.int32),
        np.zeros((nodes, width), np.uint8),
    )


def _walk(column: Ints, children: Ints, root: int) -> tuple[Ints, Ints]:
    """The nodes from `root` down, level by level, and their children's places among them."""
    kept, splits, below = [root], (column >= 0).tolist(), children.tolist()
    for node in kept:
        kept += below[node] * splits[node]
    nodes, place = np.array(kept), np.zeros(len(column), np.int32)
    place[nodes] = np.arange(len(nodes))
    return nodes, place[children[nodes] * (column[nodes, None] >= 0)]


@kernel
def _trace(draft: Draft, data: Binned, rows: Ints, traffic: Traffic, walking: Ints) -> None:
    """Some rows at a time go down a level together, so that their waits for memory overlap."""
    column, children, sides = draft
    codes, occupied, leaves = data.codes, traffic.occupied, traffic.leaves
    for start in range(0, len(rows), len(walking)):
        stop, left = min(start + len(walking), len(rows)), np.uint64(0)
        for at in range(start, stop):
            walking[left], leaves[at] = at, 0
            left += np.uint64(column[0] >= 0)
        while left:
            count, left = left, np.uint64(0)
            for turn in range(count):
                at = walking[turn]
                node = np.uint32(leaves[at])
                code = codes[rows[at], np.uint32(column[node])]
                occupied[node, code] = True
                node = np.uint32(children[node, sides[node, code]])
                walking[left], leaves[at] = at, node
                left += np.uint64(column[node] >= 0)
        for at in range(start, stop):
            row, node = rows[at], np.uint32(leaves[at])
            own, lower, upper = shares(data.labels[row], data.weights[row])
            traffic.totals[node, own] += lower
            if is_score(data.labels[row]):
                traffic.totals[node, 1] += upper
    for parent in range(len(column) - 1, -1, -1):
        for label in range(data.n_classes if column[parent] >= 0 else 0):
            traffic.totals[parent, label] = (
                traffic.totals[children[parent, 0], label]
                + traffic.totals[children[parent, 1], label]
            )
