"""Which rows are held out. Rows that are not independent stay on one side."""

from dataclasses import dataclass

import numpy as np

from glasstree.arrays import Floats, Hashes, Ints, Mask
from glasstree.errors import GlasstreeError
from glasstree.table.hashing import scramble

# A block of identical rows above this share is a common case, not one record copied.
COMMON_SHARE = 0.01
# Groups that identical rows chain together beyond this share could no longer be split fairly.
_LARGEST_CHAIN = 0.2


@dataclass(frozen=True)
class RowSplit:
    """Rows with one `unit` stay together. `draw` is the unit's place in a seeded order, 0 to 1."""

    unit: Hashes
    draw: Floats
    heldout: Mask


def split_rows(rows: Hashes, groups: Hashes | None, holdout: float, seed: int) -> RowSplit:
    unit = _part_common_rows(rows)
    if groups is not None:
        unit = _chain_groups(unit, groups)
    draw = draw_units(unit, seed)
    heldout = draw < holdout
    if holdout > 0 and draw.min() < draw.max():
        # Among a handful of units, chance alone can leave one side empty.
        heldout = (heldout | (draw == draw.min())) & (draw < draw.max())
    elif holdout > 0:
        only = "one row" if len(rows) == 1 else "one group"
        raise GlasstreeError(f"The table has only {only}, so none can be held out. Set holdout=0.")
    return RowSplit(unit, draw, heldout)


def draw_units(unit: Hashes, seed: int) -> Floats:
    return (scramble(unit, seed) >> np.uint64(11)) / 2.0**53


def common_rows(rows: Hashes) -> Hashes:
    """The blocks of identical rows that are too large a share to be kept on one side."""
    ordered = np.sort(rows)
    reach = max(int(COMMON_SHARE * len(rows)), 1)
    return np.unique(ordered[reach:][ordered[reach:] == ordered[:-reach]])


def _part_common_rows(rows: Hashes) -> Hashes:
    """Give each row of a common block a hash of its own."""
    unit = rows.copy()
    for block in common_rows(rows):
        members = np.flatnonzero(rows == block)
        unit[members] = scramble(rows[members], np.arange(len(members), dtype=np.uint64))
    return unit


def _chain_groups(rows: Hashes, groups: Hashes) -> Hashes:
    """Join the groups that share an identical row."""
    from scipy.sparse import coo_array, csgraph

    names, group = np.unique(groups, return_inverse=True)
    _, first, same = np.unique(rows, return_index=True, return_inverse=True)
    links = coo_array((np.ones(len(rows), bool), (group, group[first[same]])), (len(names),) * 2)
    chain: Ints = csgraph.connected_components(links, directed=False)[1]
    chained = np.bincount(chain)[chain] > 1
    too_long = chained & (np.bincount(chain[group])[chain] > _LARGEST_CHAIN * len(rows))
    lowest = names[np.unique(chain, return_index=True)[1]][chain]
    return np.asarray(np.where(too_long, names, lowest)[group])
