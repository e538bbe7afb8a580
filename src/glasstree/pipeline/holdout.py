"""Which rows are held out. Rows that are not independent form a unit, which stays on one side."""

from dataclasses import dataclass, field, replace

import numpy as np

from glasstree.arrays import Floats, Hashes, Ints
from glasstree.errors import GlasstreeError
from glasstree.pipeline.rows import Rows, Units
from glasstree.table.hashing import scramble

# Held-out groups are counted in this many folds, whose spread shows how much they depend.
_FOLDS = 32
# Among fewer units than this, chance would often hold out far too many or too few.
_FEW_UNITS = 400
# Groups that copies chain together beyond this share could no longer be split fairly.
_LARGEST_CHAIN = 0.2
# A block of identical rows above this share is a common case, not one record copied.
_COMMON_SHARE = 0.01


def _no_hashes() -> Hashes:
    return np.zeros(0, np.uint64)


@dataclass(frozen=True)
class Holdout:
    """A rule that any batch can follow. A unit is held out if its draw is below `cutoff`.

    The rows of a `common` block are units of their own. Each of the `chained` units joins its
    `leader`. `folds` has the lowest draw of each, and is empty if units are no more than copies.
    """

    seed: int
    cutoff: float = 0
    common: Hashes = field(default_factory=_no_hashes)
    chained: Hashes = field(default_factory=_no_hashes)
    leaders: Hashes = field(default_factory=_no_hashes)
    folds: Floats = field(default_factory=lambda: np.zeros(0))
    single_rows: bool = False

    def records(self, rows: Rows) -> Hashes:
        """Equal for copies."""
        if not len(self.common):
            return rows.hashes
        own = scramble(rows.hashes, rows.places.view(np.uint64))
        return np.where(np.isin(rows.hashes, self.common), own, rows.hashes)

    def units(self, rows: Rows) -> Units:
        key = self.records(rows) if rows.groups is None else rows.groups
        if len(self.chained):
            at = np.searchsorted(self.chained, key).clip(max=len(self.chained) - 1)
            key = np.where(self.chained[at] == key, self.leaders[at], key)
        draw = draw_units(key, self.seed)
        return Units(key, draw, draw < self.cutoff, draw >= self.cutoff)


def find_holdout(rows: Rows, share: float, seed: int) -> Holdout:
    """`rows` stand for the whole table."""
    blocks, sizes = np.unique(rows.hashes, return_counts=True)
    holdout = Holdout(seed, share, blocks[sizes > max(_COMMON_SHARE * len(rows), 1)])
    if rows.groups is not None:
        chained, leaders = _chains(holdout.records(rows), rows.groups)
        holdout = replace(holdout, chained=chained, leaders=leaders)
    draws = np.unique(holdout.units(rows).draw)
    if 0 < share < 1 and len(draws) < _FEW_UNITS:
        if len(draws) < 2:
            only = "one row" if len(rows) == 1 else "one group"
            raise GlasstreeError(
                f"The table has only {only}, so none can be held out. Set holdout=0."
            )
        held = min(max(round(share * len(draws)), 1), len(draws) - 1)
        holdout = replace(holdout, cutoff=float(draws[held]))
    if share and rows.groups is not None:
        folds = np.array_split(draws[draws < holdout.cutoff], _FOLDS)
        holdout = replace(holdout, folds=np.array([0, *(f[0] for f in folds[1:] if len(f))], float))
    return replace(holdout, single_rows=rows.groups is None and len(draws) == len(rows))


def draw_units(key: Hashes, seed: int) -> Floats:
    return (scramble(key, seed) >> np.uint64(11)) / 2.0**53


def _chains(records: Hashes, groups: Hashes) -> tuple[Hashes, Hashes]:
    """Join the groups that share a record."""
    from scipy.sparse import coo_array, csgraph

    names, group = np.unique(groups, return_inverse=True)
    _, first, same = np.unique(records, return_index=True, return_inverse=True)
    links = coo_array((np.ones(len(group), bool), (group, group[first[same]])), (len(names),) * 2)
    chain: Ints = csgraph.connected_components(links, directed=False)[1]
    leaders = names[np.unique(chain, return_index=True)[1]][chain]
    joins = (leaders != names) & (np.bincount(chain[group])[chain] <= _LARGEST_CHAIN * len(group))
    return names[joins], leaders[joins]
