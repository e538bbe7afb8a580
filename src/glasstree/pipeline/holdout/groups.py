"""What groups have in common: with each other's rows, and among their own."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from glasstree.arrays import Hashes, Ints
from glasstree.table.columns import Column
from glasstree.table.hashing import hash_rows

# Groups that copies chain together beyond this share could no longer be split fairly.
_LARGEST_CHAIN = 0.2


def are_unrelated(columns: Sequence[Column], said: Ints, groups: Hashes) -> bool:
    """Whether no column, and not the answers, differs between the groups beyond chance."""
    group = pd.factorize(groups)[0]
    sizes = np.bincount(group)
    if not 1 < len(sizes) < len(group):
        return False
    others = (c.values for c in columns if not np.array_equal(hash_rows([c]), groups))
    for values in (said, *others):
        ranks = pd.Series(values).rank(na_option="bottom").to_numpy()
        ranks = ranks - ranks.mean()
        between = (np.bincount(group, ranks) ** 2 / sizes).sum() / (len(sizes) - 1)
        if between > ranks.var() * (1 + 5 * np.sqrt(2 / (len(sizes) - 1))):
            return False
    return True


def chains(records: Hashes, groups: Hashes) -> "pd.Series[int] | None":
    """The leader of each group that shares a record with another."""
    from scipy.sparse import coo_array, csgraph

    names, group = np.unique(groups, return_inverse=True)
    _, first, same = np.unique(records, return_index=True, return_inverse=True)
    links = coo_array((np.ones(len(group), bool), (group, group[first[same]])), (len(names),) * 2)
    chain: Ints = csgraph.connected_components(links, directed=False)[1]
    leaders = names[np.unique(chain, return_index=True)[1]][chain]
    joins = (leaders != names) & (np.bincount(chain[group])[chain] <= _LARGEST_CHAIN * len(group))
    return pd.Series(leaders[joins], names[joins]) if joins.any() else None
