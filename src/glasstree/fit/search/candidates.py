"""Splits that are worth a roll-out in place of a draft's first one."""

import numpy as np

from glasstree.arrays import Ints, Mask
from glasstree.fit.binning import Binned
from glasstree.fit.draft import Draft, stump, trace
from glasstree.fit.growing import grow, offers
from glasstree.target.classes import Classes

# A best split that removes less than this share of the impurity may be hiding an interaction.
_WEAK_GAIN = 0.03
_PROBE_ROWS = 1_500


def candidates(
    draft: Draft, splitting: Mask, totals: Ints, data: Binned, rows: Ints, most: int
) -> list[Draft]:
    """The best split of the best columns, and the splits that do most further down."""
    gains, sides = offers(data, rows)
    mixed_up = Classes.impurity(totals)
    found = [(at, sides[at]) for at in np.argsort(-gains, kind="stable") if gains[at] >= 0]
    lower = np.flatnonzero(splitting)[1:]
    gained = mixed_up[lower] - mixed_up[draft.children[lower]].sum(axis=1)
    hoisted = [
        (draft.column[node], draft.sides[node, : len(sides[draft.column[node]])])
        for node in lower[np.argsort(-gained, kind="stable")]
    ]
    half = most // 2
    mixed = [*found[:half], *hoisted[: most - half], *found[half:], *hoisted[most - half :]]
    distinct = {(int(column), held.tobytes()): (column, held) for column, held in mixed}
    plans = [stump(data, *split) for split in list(distinct.values())[:most]]
    if found and gains.max() < _WEAK_GAIN * (mixed_up[0] - 2 * data.least_loss(rows)):
        plans += _best_halvings(data, rows[:: len(rows) // _PROBE_ROWS + 1].copy())
    return plans


def _best_halvings(data: Binned, rows: Ints) -> list[Draft]:
    """In an exclusive-or, no split gains by itself just when the true one halves the rows."""
    probed = []
    for column, width in enumerate(np.diff(data.first_bin)):
        below = np.cumsum(np.bincount(data.codes[rows, column], data.weights[rows], width))[:-1]
        plan = stump(data, column, np.arange(width) > np.abs(below - below[-1] / 2).argmin())
        probe = grow(data, rows, 4, 2, plan=plan)
        left = Classes.impurity(trace(probe, data, rows).totals)[probe.column < 0].sum()
        probed.append((left, column, plan))
    return [plan for *_, plan in sorted(probed)[:2]]
