"""Rows that are one record copied, and not just alike because their case is common."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from glasstree.arrays import Floats, Hashes, Ints, Mask
from glasstree.pipeline.holdout.probing import FEWEST_PAIRS, collisions, record_columns
from glasstree.table.columns import Column
from glasstree.table.hashing import hash_rows

# Numbers are compared in steps of this share of their column's spread: the larger one for
# fractions, if so many columns have them that chance will not make rows equal even so.
_STEP, _LARGER_STEP, _MANY_COLUMNS = 1e-3, 2e-2, 8
# Copies recur at least this many times as often as their columns' frequencies explain.
_FAR_MORE = 20
# A few blocks of this share, each this many times any other, are common cases. The more of them
# there are, the more rows each needs.
_GIANT_SHARE, _GIANT_LEAD, _GIANT_ROWS = 0.01, 10, np.repeat([30, 100], [3, 9])
# Under this share of rows, repeats are too few to bend a figure whichever way they are split.
_FEW = 0.01


def _no_hashes() -> Hashes:
    return np.zeros(0, np.uint64)


@dataclass(frozen=True)
class Copies:
    """Rows are one record if they are identical, or with `steps`, equal to a step on its columns.

    The rows of a `common` record are independent. `giants` are common by their size alone.
    """

    steps: dict[str, float] = field(default_factory=dict)
    common: Hashes = field(default_factory=_no_hashes)
    giants: Hashes = field(default_factory=_no_hashes)
    # How many of the rows that were looked at repeat an earlier one: as copies; as copies or in
    # giants; and as their columns' frequencies explain.
    repeats: int = 0
    unexplained: int = 0
    explained: int = 0


def find_copies(
    columns: Sequence[Column],
    hashes: Hashes,
    said: Ints,
    seen_share: float,
    known: Sequence[str] | None,
) -> Copies:
    """From some rows, which are `seen_share` of all. `known` are the columns found before."""
    steps = _steps(columns)
    codes = np.array([_codes(_coarse(c, steps[c.name])) for c in columns])

    def alike_on(alike: Mask) -> Copies:
        own = [column for column, kept in zip(columns, alike, strict=True) if kept]
        judged = _judged(record_hashes(own, steps), codes[alike])
        return replace(judged, steps={column.name: steps[column.name] for column in own})

    if known:
        return alike_on(np.isin(list(steps), known))
    best, n_rows = _judged(hashes, codes), len(hashes)
    ids = np.array([_is_id(column, seen_share) for column in columns])
    for alike in record_columns(codes, ids, hashes, said) if known is None else ():
        by_chance = min(10 * np.prod(collisions(codes[alike])) * n_rows**2 / 2, n_rows / 4)
        enough = max(FEWEST_PAIRS, _FEW / 5 * seen_share * n_rows, 0 if best.steps else by_chance)
        loose = alike_on(alike)
        if loose.unexplained - best.unexplained >= enough and loose.unexplained >= loose.explained:
            best = loose
    return best


def record_hashes(columns: Sequence[Column], steps: dict[str, float]) -> Hashes:
    return hash_rows([_coarse(column, steps[column.name]) for column in columns])


def _is_id(column: Column, seen_share: float) -> bool:
    values = np.sort(column.values)
    return bool(np.count_nonzero(values[1:] == values[:-1]) <= 0.1 * seen_share * len(values))


def _steps(columns: Sequence[Column]) -> dict[str, float]:
    """0 for a column that is compared exactly."""
    spreads, fractions = dict.fromkeys((column.name for column in columns), 0.0), set()
    for column in (column for column in columns if column.kind == "number"):
        some = column.numbers(slice(None, None, len(column.values) // 1_000 + 1))
        values, counts = np.unique(some[np.isfinite(some)], return_counts=True)
        if quarter := len(values) // 4:
            spreads[column.name] = float(values[-1 - quarter] / 2 - values[quarter] / 2)
        if quarter and (values % 1).any() and counts.max() < len(some) / 4:
            fractions.add(column.name)
    larger = fractions if len(fractions) >= _MANY_COLUMNS else set()
    return {n: half * (2 * (_LARGER_STEP if n in larger else _STEP)) for n, half in spreads.items()}


def _coarse(column: Column, step: float) -> Column:
    if not step:
        return column
    # The odd offset keeps round numbers away from the edges between steps.
    with np.errstate(over="ignore"):
        return replace(column, values=np.floor(column.numbers() / step + 1 / np.pi))


def _codes(column: Column) -> Ints:
    return pd.factorize(column.values, use_na_sentinel=False)[0]


def _judged(records: Hashes, codes: Ints) -> Copies:
    ordered = np.sort(records)
    if (ordered[1:] != ordered[:-1]).all():
        return Copies()
    blocks, first, sizes = np.unique(records, return_index=True, return_counts=True)
    repeated, pairs = sizes > 1, sizes @ (sizes - 1) / 2
    by_chance = pairs < 3 * np.prod(collisions(codes)) * len(records) ** 2 / 2
    surprise = _surprise(codes, first, repeated)[repeated]
    blocks, sizes = blocks[repeated], sizes[repeated]
    copied = surprise >= np.log(_FAR_MORE)
    # Chance never repeats every record the same number of times.
    evenly = len(sizes) >= 20 and repeated.all() and np.gcd.reduce(sizes) > 1
    few = sizes.sum() < _FEW * len(records)
    if by_chance:
        return Copies({}, blocks[: 0 if few else None], explained=int(sizes.sum() - len(sizes)))
    if copied.mean() > 0.5 or (evenly and np.mean(surprise > 0.5) > 0.5) or few:
        # A plain case that is far larger than the copies is still a common one.
        copied |= few | (sizes <= 4 * np.median(sizes))

    others = np.ones(len(first) - copied.sum(), int)
    largest = np.sort(np.append(sizes[copied], others))[::-1][: len(_GIANT_ROWS) + 1]
    least = np.maximum(
        _GIANT_LEAD * largest[1:],
        _GIANT_ROWS[: len(largest[1:])].clip(min=_GIANT_SHARE * len(records)),
    )
    giant = copied & (sizes >= largest[:-1][largest[:-1] >= least].min(initial=len(records) + 1))
    counts = (int((sizes[some] - 1).sum()) for some in (copied & ~giant, copied, ~copied))
    return Copies({}, blocks[~copied | giant], blocks[giant], *counts)


def _surprise(codes: Ints, first: Ints, wanted: Mask) -> Floats:
    """For each record, the log odds against chance repeating it.

    Columns are taken from the coarsest on. Those that it takes to single a record out are free,
    which allows for any dependence among them. Each further one is as unlikely as its value is
    rare: in the table, or among other records that agree on the column before.
    """
    surprise, cell = np.zeros(len(first)), np.zeros(len(first), np.int64)
    before, alone = cell, np.zeros(len(first), bool)
    for column in codes[np.argsort(codes.max(axis=1), kind="stable")]:
        own, span = column[first], int(column.max()) + 1
        pair = pd.factorize(before * span + own)[0]
        following = (np.bincount(pair)[pair] - 1) / np.bincount(before)[before]
        surprise -= alone * np.log(np.maximum(np.bincount(column)[own] / len(column), following))
        if surprise[wanted].min() > np.log(_FAR_MORE):
            break
        cell, before = pd.factorize(cell * span + own)[0], own
        alone = np.bincount(cell)[cell] == 1
    return surprise
