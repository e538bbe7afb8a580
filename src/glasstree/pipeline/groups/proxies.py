"""The columns that tell which group a row is in."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from glasstree.arrays import Array, Floats, Ints
from glasstree.pipeline.context import Context
from glasstree.rules.groups import Proxy
from glasstree.table.columns import Column
from glasstree.table.hashing import scramble

_ROWS, _CELLS, _BINS = 30_000, 4_000_000, 20
_MOST_PROXIES, _WEAKEST = 10, 0.05
# A bin's shares are drawn towards the whole table's, as if it had so many more rows like that.
_PRIOR_ROWS = 3


def find_proxies(context: Context, codes: Ints, names: Sequence[str]) -> tuple[Proxy, ...]:
    """Each half of the units is told from the other, so that an ID tells nothing."""
    rows = context.rows
    some = rows.few_of(rows.ordered, min(_ROWS, max(_CELLS // max(len(names), 1), 2_000)))
    half = (scramble(rows.units.key[some], 1) >> np.uint64(63)).astype(np.intp)
    present, group = np.unique(codes[some], return_inverse=True)
    weight = rows.weight[some] * rows.weight[some].sum() / (rows.weight[some] ** 2).sum()
    if len(present) < 2:
        return ()
    luck, found = np.log(max(len(names), 1) * len(present)) + 3, []
    for name in names:
        bins = _bins(rows.table.column(name), some)
        cells = (bins * 2 + half) * len(present) + group
        counts = np.bincount(cells, weight, (bins.max() + 1) * 2 * len(present))
        gained, unknown = _information(counts.reshape(-1, 2, len(present)))
        strength = np.where(gained > luck, gained / unknown, 0)
        if strength.max() >= _WEAKEST:
            # Of two groups each tells the other, so the smaller is named.
            best = np.lexsort((np.bincount(group), -strength.round(9)))[0]
            found.append(Proxy(name, round(float(strength[best]), 3), int(present[best])))
    return tuple(sorted(found, key=lambda proxy: -proxy.strength)[:_MOST_PROXIES])


def _bins(column: Column, rows: Ints) -> Ints:
    codes, values = pd.factorize(column.values[rows], sort=True)
    if column.kind == "category" or len(values) <= 2 * _BINS:
        return codes + 1
    reached = np.cumsum(np.bincount(codes + 1)[1:]) / len(rows)
    return np.append((np.ceil(reached * _BINS) + 1).astype(np.intp), 0)[codes]


def _information(counts: Array) -> tuple[Floats, Floats]:
    """For each group against the rest: the log likelihood that the bins gain, and its entropy."""
    prior, whole = counts.sum(axis=(0, 1)) / counts.sum(), counts.sum(axis=2, keepdims=True)
    told = ((counts + _PRIOR_ROWS * prior) / (whole + _PRIOR_ROWS))[:, ::-1]

    def likelihood(chance: Floats) -> Floats:
        each = counts * np.log(chance) + (whole - counts) * np.log1p(-chance)
        return np.asarray(each.sum(axis=(0, 1)))

    return likelihood(told) - likelihood(prior), -likelihood(prior)
