"""The columns on which copies would be alike, when an ID or a time differs among them.

Columns come as rows of `codes`: a small whole number for each distinct value.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np

from glasstree.arrays import Floats, Hashes, Ints, Mask

_PROBES, _PAIRS_EACH, FEWEST_PAIRS, _ADDED = 16, 300, 10, 5


def record_columns(codes: Ints, ids: Mask, hashes: Hashes, said: Ints) -> Iterator[Mask]:
    """Ever fewer columns, while the model leaves the others alone. `ids` hardly repeat a value."""
    alike = _closest(codes, ids, hashes)
    if not alike.any():
        # A few coarse columns cannot rule out chance, so all of them are tried together.
        alike = ~ids
        alike &= _distinct(_keys(codes, alike)) < _distinct(hashes)
    while alike.any() and _others_are_idle(codes, ids, alike, said):
        keys, own = _keys(codes, alike), np.flatnonzero(alike)
        records = _distinct(keys)
        left = [_distinct(keys - _factors(len(codes))[at] * codes[at]) for at in own]
        # Rows that meet by chance meet ever faster as columns go. Copies have met already.
        if records - min(left) < (len(keys) - records) / 2:
            yield alike
        if min(left) > 0.95 * records:
            return
        alike = alike & (np.arange(len(codes)) != own[np.argmin(left)])


def collisions(codes: Ints) -> Floats:
    """For each column, the chance that two rows are equal on it."""
    return np.array([((np.bincount(own) / len(own)) ** 2).sum() for own in codes])


def _closest(codes: Ints, ids: Mask, hashes: Hashes) -> Mask:
    """Where the most alike of the different rows agree, if more agree than by chance.

    Each probe pairs the rows that are equal on just enough random columns to make chance rare.
    """
    rng, n_rows = np.random.default_rng(0), len(hashes)
    telling = -np.log(collisions(codes))
    shared = np.flatnonzero(~ids)
    probes, found = set(), [np.zeros((0, len(codes)), bool)]
    for probe in range(_PROBES):
        order = rng.permutation(shared if probe % 2 and len(shared) else len(codes))
        enough = np.log(4 * n_rows if probe % 4 < 2 else n_rows**2)
        probes.add(tuple(sorted(order[: np.searchsorted(np.cumsum(telling[order]), enough) + 1])))
    for columns in map(np.array, sorted(probes)):
        keys, by_chance = _keys(codes, columns), np.exp(-telling[columns].sum()) * n_rows**2 / 2
        if n_rows - _distinct(keys) >= FEWEST_PAIRS + min(2 * by_chance, n_rows / 2):
            first, second = _pairs(keys)
            some = rng.permutation(np.flatnonzero(hashes[first] != hashes[second]))[:_PAIRS_EACH]
            found.append((codes[:, first[some]] == codes[:, second[some]]).T)
    agreeing = np.concatenate(found)
    if len(agreeing) < FEWEST_PAIRS:
        return np.zeros(len(codes), bool)
    likeness = agreeing @ telling
    closest = agreeing[likeness >= 0.8 * np.sort(likeness)[-FEWEST_PAIRS]]
    return np.asarray(closest.mean(axis=0) >= 0.97)


def _others_are_idle(codes: Ints, ids: Mask, alike: Mask, said: Ints) -> bool:
    """Whether rows that differ only elsewhere get one answer.

    From a random model they do not, so columns that are as good as IDs pass too, if they are few.
    """
    if ids[~alike].all() and alike.mean() >= 0.8:
        return True
    # A log adds a few columns to a record. Rows that differ in many are different.
    if np.count_nonzero(~alike & ~ids) > max(len(alike) / 10, _ADDED):
        return False
    first, second = _pairs(_keys(codes, alike))
    unlike = (codes[~alike][:, first] != codes[~alike][:, second]).any(axis=0).sum()
    by_chance = unlike * (1 - collisions(said[None])[0])
    return bool(
        by_chance >= 3 and np.count_nonzero(said[first] != said[second]) <= 0.02 * by_chance
    )


@cache
def _factors(count: int) -> Ints:
    return np.random.default_rng(0).integers(2**62, size=count) * 2 + 1


def _keys(codes: Ints, columns: Ints | Mask) -> Ints:
    return np.asarray((_factors(len(codes))[columns, None] * codes[columns]).sum(axis=0))


def _distinct(keys: Ints | Hashes) -> int:
    return 1 + int(np.count_nonzero(np.diff(np.sort(keys))))


def _pairs(keys: Ints) -> tuple[Ints, Ints]:
    # With its row in the low bits, a key sorts in one quick step and never ties.
    bits = len(keys).bit_length()
    ordered = np.sort(keys >> bits << bits | np.arange(len(keys)))
    rows, tied = ordered & ((1 << bits) - 1), np.flatnonzero(np.diff(ordered >> bits) == 0)
    return rows[tied], rows[tied + 1]
