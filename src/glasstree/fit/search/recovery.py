"""When a model looks like a small tree, find that very tree.

Its thresholds may lie inside the usual bins, so this works on a bin for every distinct value.
Looking ahead over so many bins would be slow, so it alternates: growth and refining on the fine
bins propose thresholds, and look-ahead arranges just those.
"""

from dataclasses import replace

import numpy as np

from glasstree.arrays import Ints
from glasstree.fit.binning import Binned
from glasstree.fit.draft import Draft, trace
from glasstree.fit.search.coreset import coreset
from glasstree.fit.search.lookahead import Problem, improved
from glasstree.fit.search.refine import Prices
from glasstree.fit.search.smallest import smallest
from glasstree.fit.search.thorough import LOWEST_PRICE, READABLE_LEAVES
from glasstree.workers import Workers

_LEAVES, _BREADTH, _CORESET_ROWS = 160, 16, 5_000
# A rule's price as a share of all weight. Early rounds overlook the slivers of inexact thresholds.
_PRICES = (0.002, 0.001, 0.0005, 0.0, 0.0)
_HOPELESS = 4


def recover(fine: Binned, depth: int, workers: Workers) -> Draft:
    """The smallest draft found that is right on every row, or else the nearest to one."""
    weight = int(fine.weights.sum())
    exact = Problem(fine, fine.every_row, Prices.single(LOWEST_PRICE), depth)
    best = draft = exact.worth_its_price(exact.grown(_LEAVES, workers), 1, workers)
    lowest = exact.appraise(best, workers).cost
    for share in _PRICES:
        price = max(share * weight, LOWEST_PRICE)
        rough = _rearranged(draft, fine, price, depth, workers)
        rough = replace(exact, prices=Prices.single(price)).worth_its_price(rough, 2, workers)
        # A true tree is all but exact by now. A smooth model still misses many rules' worth.
        if exact.appraise(rough, workers).cost > _HOPELESS * weight * max(share, _PRICES[2]):
            break
        draft = exact.worth_its_price(exact.grown(_LEAVES, workers, rough), 2, workers)
        cost = exact.appraise(draft, workers).cost
        if cost >= lowest and lowest < LOWEST_PRICE * READABLE_LEAVES / 2:
            break
        if cost < lowest:
            best, lowest = draft, cost
    # Look-ahead can stop a few leaves short. With so few splits left, all trees can be tried.
    if len(best.column) < 2 * min(READABLE_LEAVES, depth) and (plan := smallest(best, fine)):
        draft = exact.worth_its_price(exact.grown(_LEAVES, workers, exact.refined(plan, 3)[0]), 2)
        if exact.appraise(draft, workers).cost <= lowest + 1e-9:
            return draft
    return best


def _rearranged(draft: Draft, fine: Binned, price: float, depth: int, workers: Workers) -> Draft:
    """Look ahead among the thresholds that the draft uses."""
    small = coreset(draft, fine, trace(draft, fine, fine.every_row, workers), _CORESET_ROWS)
    merged = [_merged_bins(draft, fine, column) for column in small.columns]
    coarse = small.data._replace(
        codes=np.column_stack([to[small.data.codes[:, at]] for at, to in enumerate(merged)]),
        first_bin=np.cumsum([0, *(int(to[-1]) + 1 for to in merged)]),
    )
    problem = Problem(coarse, coarse.every_row, Prices.single(price * small.share), depth)
    found = problem.grown(_LEAVES)
    for _ in range(2):
        found = improved(found, problem, _BREADTH, workers)
    found = problem.worth_its_price(found, 0)
    sides = np.zeros((len(found.column), small.data.widest), np.uint8)
    for node in np.flatnonzero(found.column >= 0):
        to = merged[found.column[node]]
        sides[node, : len(to)] = found.sides[node, to]
    return small.restored(found._replace(sides=sides), fine)


def _merged_bins(draft: Draft, fine: Binned, column: int) -> Ints:
    """For each of a column's fine bins, its place among the ranges that the draft tells apart."""
    width = fine.first_bin[column + 1] - fine.first_bin[column]
    sides = draft.sides[draft.column == column, :width]
    starts = (sides[:, 1:] != sides[:, :-1]).any(axis=0) | fine.is_category[column]
    starts[-1] = True
    return np.cumsum([0, *starts], dtype=np.uint16)
