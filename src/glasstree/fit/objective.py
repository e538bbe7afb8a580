"""What a split is chosen by: the decrease in Gini impurity, over one column's histogram.

A row with a score is shared between two classes by that score, which makes Gini impurity its
variance. Scores come as float32 and classes as int32, so each is compiled only if it is used.
"""

from typing import NamedTuple

import numpy as np

from glasstree.arrays import Floats, Ints
from glasstree.fit.compiling import helper, record

# With more than two classes no one order of categories is sure to hold the best set.
_CATEGORY_ORDERS = 8
# Scores are whole numbers up to this, so that every sum of them is exact.
SCORE_STEPS = 2**20


@helper
def is_score(label: float) -> bool:
    return isinstance(label, np.float32)


@helper
def shares(label: float, weight: int) -> tuple[int, int, int]:
    """The class that a row adds to, how much it adds, and how much a score adds to the next."""
    if is_score(label):
        upper = np.int64(label) * weight
        return np.uint64(0), np.int64(weight) * SCORE_STEPS - upper, upper  # type: ignore[return-value]
    return np.uint64(label), np.int64(weight), np.int64(0)  # type: ignore[return-value]


@helper
def earns(says: float, label: float) -> float:
    """What a row gains from a rule that says this."""
    if is_score(label):
        return -((np.float64(says) - label) ** 2) / SCORE_STEPS
    return np.float64(says == label)


@helper
def _purity(left_squares: float, left: float, right_squares: float, right: float) -> float:
    """Two sides' weight less their impurity, from each one's weight and squared class weights."""
    return (left_squares * right + right_squares * left) / (left * right)


@helper
def _best_prefix(
    bins: Ints, allowed: tuple[int, int], totals: Ints, classes: Ints, left: Floats
) -> tuple[float, int]:
    """Move bins one by one to a left side that starts as `left`, ending at an `allowed` one.

    Gives the largest decrease in Gini impurity, or -1, and how many bins had moved by then.
    """
    weight = left_weight = squares = 0.0
    for label in classes:
        weight += totals[label]
        left_weight += left[label]
        squares += float(totals[label]) ** 2
    best, best_count, best_left = -1.0, 0, left_weight
    if len(classes) == 2:
        # Most of all fitting is spent here, so the sums stay in registers and no bin is skipped.
        a, b = classes[0], classes[1]
        left_a, left_b, all_a, all_b = left[a], left[b], float(totals[a]), float(totals[b])
        for at in range(np.uint64(allowed[1])):
            left_a, left_b = left_a + bins[at, a], left_b + bins[at, b]
            right_a, right_b = all_a - left_a, all_b - left_b
            purity = _purity(
                left_a**2 + left_b**2, left_a + left_b, right_a**2 + right_b**2, right_a + right_b
            )
            if purity > best and left_a + left_b > best_left and at >= allowed[0]:
                best, best_count = purity, int(np.int64(at)) + 1
        return (max(best - squares / weight, 0.0) if best_count else -1.0), best_count
    for at in range(allowed[1]):
        before, left_squares, right_squares = left_weight, 0.0, 0.0
        for label in classes:
            left[label] += bins[at, label]
            left_weight += bins[at, label]
            left_squares += left[label] ** 2
            right_squares += (totals[label] - left[label]) ** 2
        if left_weight == weight:
            break
        if left_weight > before and at >= allowed[0]:
            purity = _purity(left_squares, left_weight, right_squares, weight - left_weight)
            if purity > best:
                best, best_count = purity, at + 1
    return (max(best - squares / weight, 0.0) if best_count else -1.0), best_count


@helper
def _allowed(support: Floats, n_bins: int, left: float, least: int) -> tuple[int, int]:
    """The range of bins after which both sides have the `least` support."""
    first, stop, whole = 0, n_bins, 0.0
    for at in range(len(support) if least else 0):
        whole += support[at]
    for at in range(n_bins if least else 0):
        left += support[at]
        first += left < least
        stop -= whole - left < least
    return first, stop


@helper
def split_numbers(
    bins: Ints, totals: Ints, classes: Ints, left: Floats, sides: Ints, support: Floats, least: int
) -> float:
    gap, has_gaps = len(bins) - 1, False
    gain, count, gaps_side = -1.0, 0, 1
    for label in classes:
        has_gaps |= bins[gap, label] > 0
    for gaps_left in range(1 + has_gaps):
        for label in classes:
            left[label] = gaps_left * bins[gap, label]
        allowed = _allowed(support, gap, gaps_left * support[gap], least)
        offered, moved = _best_prefix(bins, allowed, totals, classes, left)
        if offered > gain:
            gain, count, gaps_side = offered, moved, 1 - gaps_left
    for at in range(gap):
        sides[at] = at >= count
    sides[gap] = gaps_side
    return gain


@record
class Sorting(NamedTuple):
    """Room to put bins in order. Each array has a place for each bin."""

    keys: Floats
    order: Ints
    bins: Ints
    support: Floats


@helper
def split_categories(
    bins: Ints,
    totals: Ints,
    classes: Ints,
    left: Floats,
    sides: Ints,
    support: Floats,
    least: int,
    room: Sorting,
) -> float:
    """Order the categories by their share of one class, and split that order like numbers."""
    # A plain -1 would be typed as a literal, and compile the helper twice.
    best, lead = -1.0, int(np.int64(-1))
    for _ in range(min(_CATEGORY_ORDERS, len(classes)) if len(classes) > 2 else 1):
        lead = _next_commonest(totals, classes, lead)
        for at in range(len(bins)):
            weight = 0.0
            for label in classes:
                weight += bins[at, label]
            room.keys[at] = bins[at, lead] / weight if weight else 2.0
        _sort(room.keys, room.order)
        for at in range(len(bins)):
            room.support[at] = support[room.order[at]]
            for label in classes:
                room.bins[at, label] = bins[room.order[at], label]
        for label in classes:
            left[label] = 0
        allowed = _allowed(room.support, len(bins), 0.0, least)
        gain, count = _best_prefix(room.bins, allowed, totals, classes, left)
        if gain > best:
            best = gain
            for at in range(len(bins)):
                sides[room.order[at]] = at >= count
    return best


@helper
def _next_commonest(totals: Ints, classes: Ints, last: int) -> int:
    """The class after `last`, or after -1 the first, by falling weight and then by number."""
    found = -1
    for label in classes:
        later = last < 0 or totals[label] < totals[last] + (label > last)
        if later and (found < 0 or totals[label] > totals[found]):
            found = int(np.int64(label))
    return found


@helper
def _sort(keys: Floats, order: Ints) -> None:
    """A stable argsort by Shell's method. Numba's own would take two seconds to compile."""
    for at in range(len(keys)):
        order[at] = at
    step = len(keys)
    while step > 1:
        step = max(step * 5 // 11, 1)
        for at in range(step, len(keys)):
            own, key, to = order[at], keys[order[at]], at
            while to >= step:
                other = order[to - step]
                if keys[other] < key or (keys[other] == key and other < own):
                    break
                order[to], to = other, to - step
            order[to] = own
