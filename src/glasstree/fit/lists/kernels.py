"""The loops that improve a list.

A rule matters only on the rows that reach it, and there only where it and the rest of the list
differ in being right: it wins the rows of its own class, and loses the others.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from glasstree.arrays import Floats, Hashes, Ints
from glasstree.fit.compiling import allocating_kernel, helper, kernel
from glasstree.fit.lists.conditions import best_range, best_set, price_of
from glasstree.fit.lists.draft import ALL_BITS, ListDraft, Sample

_ONE, _NONE = np.uint64(1), np.uint64(0)
# A change must gain this much, so that rounding never starts a cycle.
_LEAST_GAIN = 1e-4


@helper
def _mark(sample: Sample, draft: ListDraft, rule: int, slot: int) -> None:
    """Find the rows that meet a condition."""
    holds, allowed = draft.holds[rule, slot], draft.allowed[rule, slot]
    if draft.column[rule, slot] < 0:
        holds[:] = ALL_BITS
        return
    codes = sample.by_column[draft.column[rule, slot]]
    for word in range(len(holds)):
        bits, own = _NONE, codes[64 * word : 64 * word + 64]
        for bit in range(64):
            bits |= np.uint64(allowed[own[bit]]) << np.uint64(bit)
        holds[word] = bits


@kernel
def mark_all(sample: Sample, draft: ListDraft) -> None:
    for rule in range(draft.column.shape[0]):
        for slot in range(draft.column.shape[1]):
            _mark(sample, draft, rule, slot)


@helper
def _covers(holds: Hashes, word: int) -> np.uint64:
    bits = ALL_BITS
    for slot in range(len(holds)):
        bits &= holds[slot, word]
    return bits


@allocating_kernel
def _right_from(sample: Sample, draft: ListDraft, first: int) -> Hashes:
    """For each rule from `first` on, the rows that a list starting there would have right."""
    last = len(draft.says) - 1
    right = np.empty((last + 1, sample.members.shape[1]), np.uint64)
    for rule in range(last, first - 1, -1):
        own, holds = sample.members[draft.says[rule]], draft.holds[rule]
        for word in range(len(own)):
            covered = _covers(holds, word)
            right[rule, word] = (covered & own[word]) | (
                ~covered & right[min(rule + 1, last), word]
            )
    return right


@allocating_kernel
def _histograms(
    sample: Sample, holds: Hashes, differing: Hashes, stakes: Floats, columns: Ints
) -> Floats:
    """The gain by bin: for each slot, of the rows that only it stops; and last of the rule's own.

    `stakes` are what a unit of each class's weight gains by being in the rule.
    """
    slots = len(holds)
    gains = np.zeros((slots + 1, sample.first_bin[-1]))
    starts = sample.first_bin[columns].astype(np.uint32)
    for word in range(len(differing)):
        once = twice = _NONE
        for slot in range(slots):
            twice |= once & ~holds[slot, word]
            once |= ~holds[slot, word]
        near = differing[word] & ~twice
        for slot in range(slots + 1 if near else 0):
            bits, own = near & ~(holds[slot, word] if slot < slots else once), gains[slot]
            while bits:
                bit = np.uint64(trailing_zeros(bits))
                bits &= bits - _ONE
                row = np.uint64(64 * word) + bit
                gain, codes = sample.weights[row] * stakes[sample.labels[row]], sample.codes[row]
                for at in range(len(columns)):
                    own[starts[at] + codes[np.uint32(columns[at])]] += gain
    return gains


@helper
def _price(sample: Sample, by_bin: Floats, draft: ListDraft, rule: int, slot: int) -> float:
    column = draft.column[rule, slot]
    if column < 0:
        return 0.0
    own = by_bin[sample.first_bin[column] : sample.first_bin[column + 1]]
    return price_of(draft.allowed[rule, slot], own, sample.is_category[column])


@allocating_kernel
def _step(sample: Sample, draft: ListDraft, rule: int, gains: Floats, columns: Ints) -> float:
    """Make the best change to one condition: choose it again, drop it or add it. Gives its gain."""
    used, first_bin = draft.column[rule], sample.first_bin
    some = slice(first_bin[columns[0]], first_bin[columns[0] + 1])
    now, opened = gains[-1, some].sum(), False
    spare = (used >= 0).sum() - sample.fewest
    best, best_slot, best_column = _LEAST_GAIN if spare >= 0 else -np.inf, -1, -1
    width = draft.allowed.shape[2]
    offered, chosen, freed = np.empty(width, np.bool_), np.empty(width, np.bool_), np.empty(width)
    for slot in range(len(used)):
        if used[slot] < 0 and opened:
            continue
        opened |= used[slot] < 0
        saved = (used[slot] >= 0) + _price(sample, sample.wording, draft, rule, slot) - now
        dropped = saved + now + gains[slot, some].sum()
        if spare > 0 and used[slot] >= 0 and dropped > best:
            best, best_slot, best_column = dropped, slot, -1
        for column in columns:
            taken = False
            for other in range(len(used)):
                taken |= other != slot and used[other] == column
            if taken:
                continue
            start, n_bins = first_bin[column], first_bin[column + 1] - first_bin[column]
            stopped, inside = gains[slot, start:], gains[-1, start:]
            for at in range(n_bins):
                freed[at] = stopped[at] + inside[at]
            wording = sample.wording[start : start + n_bins]
            if sample.is_category[column]:
                kept = best_set(freed[:n_bins], wording, offered)
            else:
                kept = best_range(freed[:n_bins], wording, offered)
            if kept > 0 and saved + kept - 1 > best:
                best, best_slot, best_column = saved + kept - 1, slot, column
                offered, chosen = chosen, offered
    if best_slot < 0:
        return 0.0
    used[best_slot] = best_column
    for at in range(width):
        draft.allowed[rule, best_slot, at] = chosen[at] and best_column >= 0
    _mark(sample, draft, rule, best_slot)
    return max(best, _LEAST_GAIN)


@allocating_kernel
def improve(
    sample: Sample,
    worth: Floats,
    draft: ListDraft,
    first: int,
    stop: int,
    columns: Ints,
    loss: float,
    steps: int,
) -> float:
    """Improve the rules `first:stop` in turn, by so many steps at most. Gives the gain.

    New conditions may test `columns`, or without any, those of their rule. A unit of each class's
    weight is `worth` so much if it is won, and `loss` times that if it is lost.
    """
    right, n_words = _right_from(sample, draft, first + 1), sample.members.shape[1]
    reach, gained = np.full(n_words, ALL_BITS), 0.0
    differing, stakes = np.empty(n_words, np.uint64), np.empty(len(worth))
    for rule in range(stop):
        holds, own = draft.holds[rule], sample.members[draft.says[rule]]
        if rule >= first:
            for word in range(n_words):
                differing[word] = reach[word] & (own[word] ^ right[rule + 1, word])
            for label in range(len(worth)):
                stakes[label] = worth[label] * (1 if label == draft.says[rule] else -loss)
            for _ in range(steps):
                tried = columns if len(columns) else draft.column[rule][draft.column[rule] >= 0]
                if not len(tried):
                    break
                gains = _histograms(sample, holds, differing, stakes, tried)
                gain = _step(sample, draft, rule, gains, tried)
                gained += gain
                if not gain:
                    break
        for word in range(n_words):
            reach[word] &= ~_covers(holds, word)
    return gained


@allocating_kernel
def appraise(sample: Sample, draft: ListDraft) -> tuple[Floats, Ints, Floats, Floats, Floats]:
    """Of each rule: its weight by class, its support, what it wins by class, its words and luck."""
    size, n_words = len(draft.says), sample.members.shape[1]
    totals, support = np.zeros((size, len(sample.members))), np.zeros(size, np.int64)
    words, luck = np.zeros(size), np.zeros(size)
    won, right = np.zeros(totals.shape), _right_from(sample, draft, 1)
    for word in range(n_words):
        reach = ALL_BITS >> np.uint64(max(64 * word + 64 - len(sample.labels), 0))
        for rule in range(size):
            bits = reach & _covers(draft.holds[rule], word)
            reach &= ~bits
            instead = right[rule + 1, word] if rule + 1 < size else _NONE
            while bits:
                bit = np.uint64(trailing_zeros(bits))
                bits &= bits - _ONE
                row = np.uint64(64 * word) + bit
                totals[rule, sample.labels[row]] += sample.weights[row]
                support[rule] += sample.support[row]
                won[rule, sample.labels[row]] -= sample.weights[row] * ((instead >> bit) & _ONE)
    for rule in range(size):
        won[rule, draft.says[rule]] += totals[rule, draft.says[rule]]
        for slot in range(draft.column.shape[1]):
            words[rule] += (draft.column[rule, slot] >= 0) + _price(
                sample, sample.wording, draft, rule, slot
            )
            luck[rule] += _price(sample, sample.luck, draft, rule, slot)
    return totals, support, won, words, luck
