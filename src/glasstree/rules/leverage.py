"""Which rules of several lists can have figures that no arithmetic turns into one for a few rows.

Rules of different lists overlap, so their figures can be added and subtracted. If some such sum
covered only k rows, one of those would have a leverage of at least 1/k in a regression on the
rules. So rules are admitted one by one, while every row's leverage stays below that.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from glasstree.arrays import Floats, Ints, Mask
from glasstree.table.hashing import scramble


def admitted(
    offered: Sequence[Mask], stops: Sequence[Ints], fewest: int, *, every_row: bool
) -> list[Mask]:
    """Of each list's `offered` nodes. All of the first list's are, as they share no row.

    Without `every_row`, a rule that seems to follow from others may differ on unseen rows.
    """
    # Rows that end alike in every list count as one cell.
    key = np.zeros(len(stops[0]), np.uint64)
    for own in stops:
        key = scramble(key, own.astype(np.uint64))
    cell = pd.factorize(key)[0]
    rows, example = np.bincount(cell), np.zeros(cell.max(initial=-1) + 1, int)
    example[cell] = np.arange(len(cell))
    starts = np.cumsum([0, *map(len, offered)])
    ends = np.array([start + own[example] for start, own in zip(starts, stops, strict=False)])
    # An orthonormal basis of what is known so far, each vector as a factor for every node. It
    # starts with the first list's rules, and with all of that list's other rows as one.
    own = np.where(offered[0], np.arange(starts[1]), 0)
    sizes = np.bincount(own[ends[0]], rows, starts[1])
    basis = np.zeros((np.count_nonzero(sizes), starts[-1]))
    basis[:, : starts[1]] = (own == np.flatnonzero(sizes)[:, None]) / np.sqrt(
        sizes[sizes > 0, None]
    )
    leverage = 1 / sizes[own[ends[0]]]

    def admits(factors: Floats, inside: Mask, place: int) -> bool:
        nonlocal basis, leverage
        seen = ends[: place + 1]
        shared = np.bincount(seen[:, inside].ravel(), np.tile(rows[inside], len(seen)), starts[-1])
        factors = factors - (basis @ shared) @ basis
        squares = factors[seen].sum(axis=0) ** 2
        if (total := (rows * squares).sum()) < 1e-6:
            return every_row
        raised = leverage + squares / total
        if (raised[squares > 1e-12] >= 1 / (fewest - 1) - 1e-9).any():
            return False
        basis, leverage = np.vstack([basis, factors / total**0.5]), raised
        return True

    nodes, kept = np.arange(starts[-1]), [mask.copy() for mask in offered]
    for place, mask in enumerate(kept[1:], 1):
        for node in starts[place] + 1 + np.flatnonzero(mask[1:]):
            mask[node - starts[place]] = admits(1.0 * (nodes == node), ends[place] == node, place)
    return kept
