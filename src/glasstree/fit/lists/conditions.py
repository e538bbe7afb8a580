"""Given a gain for each bin of a column, the single condition that keeps the most.

Gains are in conditions, so one costs 1. It also pays for its words: `wording` has a price for each
bin, which is that of naming a category or the gaps, or of a bound after a number's bin.
"""

from glasstree.arrays import Floats, Mask
from glasstree.fit.compiling import kernel


@kernel
def best_range(gains: Floats, wording: Floats, allowed: Mask) -> float:
    """One run of bins, and perhaps the gaps. Fills `allowed`, and gives the gain less the price."""
    gap = len(gains) - 1
    best, first, stop = 0.0, 0, 0
    running, start = 0.0, 0
    for at in range(gap):
        running += gains[at]
        ending = wording[at]
        if running - ending > best:
            best, first, stop = running - ending, start, at + 1
        if running < -ending:
            running, start = -ending, at + 1
    allowed[:] = False
    allowed[first:stop] = True
    allowed[gap] = gains[gap] > wording[gap]
    return float(best + max(gains[gap] - wording[gap], 0.0))


@kernel
def best_set(gains: Floats, wording: Floats, allowed: Mask) -> float:
    """Either the named categories are taken, or they are left out and "other" is taken."""
    other, gap = len(gains) - 2, len(gains) - 1
    taking, leaving = 0.0, gains[other] - wording[other]
    for at in range(other):
        taking += max(gains[at] - wording[at], 0.0)
        leaving += max(gains[at], -wording[at])
    negated = leaving > taking
    allowed[:] = False
    for at in range(other):
        allowed[at] = gains[at] > (-wording[at] if negated else wording[at])
    allowed[other], allowed[gap] = negated, gains[gap] > wording[gap]
    return float(max(taking, leaving) + max(gains[gap] - wording[gap], 0.0))


@kernel
def price_of(allowed: Mask, wording: Floats, is_category: bool) -> float:
    gap = len(wording) - 1
    price = wording[gap] * allowed[gap]
    for at in range(gap - 1):
        if allowed[at] != allowed[gap - 1 if is_category else at + 1]:
            price += wording[at]
    return float(price + wording[gap - 1] * allowed[gap - 1])
