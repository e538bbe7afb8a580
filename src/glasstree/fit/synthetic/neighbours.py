"""Each row's nearest neighbours, at a cost that grows in step with the rows."""

import numpy as np

from glasstree.arrays import Ints, Mask
from glasstree.fit.compiling import kernel
from glasstree.workers import Workers, blocks

# Rows are compared within blocks of at most this many, which hold rows that are alike.
_BLOCK_ROWS = 4_096
RANKS = 256
# Two categories lie as far apart as the one-hot codes of two values, scaled like ranks.
_CATEGORY_DISTANCE = RANKS**2 // 2
_FAR = 2**31 - 1


def nearest(ranks: Ints, is_category: Mask, count: int, workers: Workers) -> Ints:
    """`ranks` is column by row: ranks below `RANKS` for numbers, and codes for categories."""
    neighbours = np.empty((ranks.shape[1], count), np.int32)
    for rows in _alike(ranks, is_category, np.arange(ranks.shape[1])):
        block = np.ascontiguousarray(ranks[:, rows], np.int32)

        def search(part: slice, block: Ints = block, rows: Ints = rows) -> None:
            found = np.zeros((part.stop - part.start, count), np.int32)
            room = np.empty(len(rows), np.int32), np.empty(count, np.int32)
            _nearest(block, is_category, part.start, found, *room)
            neighbours[rows[part]] = rows[found]

        workers.map(search, blocks(len(rows), 512))
    return neighbours


def _alike(ranks: Ints, is_category: Mask, rows: Ints) -> list[Ints]:
    """Halve the rows along the line between two that lie far apart, until the parts are small."""
    if len(rows) <= _BLOCK_ROWS:
        return [rows]
    block = np.ascontiguousarray(ranks[:, rows], np.int32)
    from_one, from_other = np.zeros((2, len(rows)), np.int32)
    _distances(block, is_category, 0, from_other)
    _distances(block, is_category, int(from_other.argmax()), from_one)
    _distances(block, is_category, int(from_one.argmax()), from_other)
    halves = np.array_split(rows[np.argsort(from_one - from_other, kind="stable")], 2)
    return [part for half in halves for part in _alike(ranks, is_category, np.sort(half))]


@kernel
def _distances(ranks: Ints, is_category: Mask, row: int, distances: Ints) -> None:
    for at in range(len(distances)):
        distances[at] = 0
    for column in range(len(is_category)):
        values, own = ranks[column], ranks[column, row]
        if is_category[column]:
            for at in range(len(values)):
                distances[at] += np.int32(_CATEGORY_DISTANCE if values[at] != own else 0)
        else:
            for at in range(len(values)):
                apart = np.int32(values[at] - own)
                distances[at] += np.int32(apart * apart)


@kernel
def _nearest(
    ranks: Ints, is_category: Mask, start: int, found: Ints, distances: Ints, kept: Ints
) -> None:
    """Fills `found` for the rows from `start` on."""
    n_rows, count = ranks.shape[1], len(kept)
    for row in range(start, start + len(found)):
        _distances(ranks, is_category, row, distances)
        best = found[row - start]
        for at in range(count):
            kept[at] = _FAR
        # Starting after the row itself spreads ties evenly over the table.
        for step in range(row + 1, row + n_rows):
            other = step if step < n_rows else step - n_rows
            if distances[other] < kept[count - 1]:
                at = count - 1
                while at and kept[at - 1] > distances[other]:
                    kept[at], best[at] = kept[at - 1], best[at - 1]
                    at -= 1
                kept[at], best[at] = distances[other], other
