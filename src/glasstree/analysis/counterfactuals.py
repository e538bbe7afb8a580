"""The changes to a row that flip the model's answer or move its score. The model confirms each.

A candidate is a row of sources in a pool whose row 0 is the row itself, so every changed cell
holds a value that its column really has.
"""

from collections.abc import Callable

import numpy as np

from glasstree.arrays import Floats, Ints, Mask
from glasstree.table.columns import Column

_STEPS, _RANDOM_TRIES, _SHORTLIST, _ROUNDS = 16, 1_500, 12, 6
# One round of candidates has about this many cells at most, so a wide table tries fewer columns.
_CELLS = 6_000_000


def search_changes(
    columns: list[Column],
    free: Mask,
    unlike: Mask,
    emphasis: Floats,
    flips: Callable[[Ints], Mask],
    most: int,
) -> Ints:
    """`unlike` marks pool rows that have another answer; `emphasis` says which columns to try."""
    apart = np.column_stack([_distances(column) for column in columns])
    offered = free & np.isfinite(apart) & (apart > 0)
    width, rng = len(columns), np.random.default_rng(0)

    def cost(sources: Ints) -> Floats:
        """Fewer changed columns first, then shorter moves."""
        moved = np.take_along_axis(apart, sources, axis=0)
        return np.asarray((sources > 0).sum(axis=1) + moved.sum(axis=1) / (width + 1))

    def shortlist(sources: Ints) -> Ints:
        """The cheapest candidate for each set of changed columns."""
        sources = sources[np.argsort(cost(sources), kind="stable")]
        first = np.unique(sources > 0, axis=0, return_index=True)[1]
        return sources[np.sort(first)[:_SHORTLIST]]

    ladders = [_ladder(column, offered[:, at]) for at, column in enumerate(columns)]
    unchanged = np.zeros(width, np.intp)
    likeliest = np.argsort(-emphasis, kind="stable")[: _CELLS // (_STEPS * width) + 1]
    tries = [_with(unchanged, at, _spaced(ladders[at], columns[at])) for at in np.sort(likeliest)]
    donors = np.flatnonzero(unlike)
    if len(donors):
        # Near rows are drawn more often, and give from two of their cells to all.
        donors = donors[np.argsort(np.where(offered, apart, 0)[donors] @ emphasis)]
        drawn = donors[
            (rng.random(min(_RANDOM_TRIES, _CELLS // width)) ** 2 * len(donors)).astype(int)
        ]
        luck = np.where(
            offered[drawn], rng.exponential(size=(len(drawn), width)) / emphasis, np.inf
        )
        sizes = rng.choice([2, 2, 2, 3, 3, 4, 6, width], (len(drawn), 1))
        tries.append(drawn[:, None] * ((luck.argsort().argsort() < sizes) & offered[drawn]))
    candidates = np.concatenate(tries)
    if not len(candidates):
        return candidates
    best = shortlist(candidates[flips(candidates)])

    for _ in range(_ROUNDS if len(best) else 0):
        smaller = np.concatenate([_smaller(row, columns, ladders, rng) for row in best])
        better = shortlist(np.concatenate([best, smaller[flips(smaller)]]))
        if np.array_equal(better[:most], best[:most]):
            break
        best = better
    changed = best > 0
    needless = [(changed[:at] <= row).all(axis=1).any() for at, row in enumerate(changed)]
    return np.compress(np.logical_not(needless), best, axis=0)[:most]


def largest_moves(
    columns: list[Column], free: Mask, emphasis: Floats, moves: Callable[[Ints], Floats], most: int
) -> Ints:
    """For the columns that move a score most, the change to each that `moves` it most."""
    width = len(columns)
    likeliest = np.argsort(-emphasis, kind="stable")[: _CELLS // (_STEPS * width) + 1]
    tries: list[Ints] = [np.zeros((0, width), np.intp)]
    distances: list[Floats] = [np.zeros(0)]
    for at in (at for at in np.sort(likeliest).tolist() if free[at]):
        apart = _distances(columns[at])
        ladder = _ladder(columns[at], np.isfinite(apart) & (apart > 0) & _is_usual(columns[at]))
        tries.append(_with(np.zeros(width, np.intp), at, rows := _spaced(ladder, columns[at])))
        distances.append(apart[rows])
    if not len(candidates := np.concatenate(tries)):
        return candidates
    sizes = moves(candidates)
    # Of changes that do the same, the shortest.
    ranked = candidates[np.lexsort((np.concatenate(distances), -sizes))][: np.count_nonzero(sizes)]
    return np.asarray(
        ranked[np.sort(np.unique(ranked.argmax(axis=1), return_index=True)[1])[:most]]
    )


def _is_usual(column: Column) -> Mask:
    """The far tails would always move a score most, and could be one person's values."""
    values = column.numbers()
    finite = values[np.isfinite(values)]
    if column.kind == "category" or not len(finite):
        return np.ones(len(values), bool)
    low, high = np.quantile(finite, [0.02, 0.98], method="nearest")
    return np.asarray((low <= values) & (values <= high))


def _distances(column: Column) -> Floats:
    """From row 0, as a share of the pool; infinite for a gap or a rare value, never offered."""
    values = column.numbers()
    if column.kind == "category":
        apart = np.where(
            (values < 0) | (values >= len(column.categories)), np.inf, 0.5 * (values != values[0])
        )
    else:
        ranks = np.searchsorted(np.sort(values), values) / len(values)
        apart = np.where(np.isfinite(values), np.abs(ranks - ranks[0]), np.inf)
    apart[0] = 0
    return apart


def _ladder(column: Column, offered: Mask) -> Ints:
    """A pool row for each value on offer, in rising order."""
    rows = np.flatnonzero(offered)
    return rows[np.unique(column.values[rows], return_index=True)[1]]


def _spaced(ladder: Ints, column: Column) -> Ints:
    steps = 4 * _STEPS if column.kind == "category" else _STEPS
    return (
        ladder
        if len(ladder) <= steps
        else ladder[np.linspace(0, len(ladder) - 1, steps).astype(int)]
    )


def _with(sources: Ints, column: int, rows: Ints) -> Ints:
    candidates = np.tile(sources, (len(rows), 1))
    candidates[:, column] = rows
    return candidates


def _smaller(
    sources: Ints, columns: list[Column], ladders: list[Ints], rng: np.random.Generator
) -> Ints:
    """Take one change back, or move one number part of the way back; or take several back."""
    changed = np.flatnonzero(sources)
    found = [sources * (rng.random((8, len(sources))) < 0.6)] if len(changed) > 3 else []
    most = _CELLS // (_SHORTLIST * _STEPS * len(sources)) + 1
    for at in (changed if len(changed) <= most else rng.choice(changed, most, False)).tolist():
        column, back = columns[at], np.zeros(1, np.intp)
        if column.kind != "category":
            low, high = sorted(column.values[[0, sources[at]]])
            values = column.values[ladders[at]]
            back = np.append(back, _spaced(ladders[at][(low < values) & (values < high)], column))
        found.append(_with(sources, at, back))
    return np.concatenate(found)
