"""Judge a draft over several cut sizes at once, and re-choose each split for its two subtrees.

The second is tree alternating optimisation (Carreira-Perpiñán and Tavallali, 2018).
"""

from typing import NamedTuple

import numpy as np

from glasstree.arrays import Array, Floats, Ints
from glasstree.fit.binning import Binned
from glasstree.fit.compiling import helper, kernel, record
from glasstree.fit.draft import WALKERS, Draft
from glasstree.fit.objective import SCORE_STEPS, earns, is_score


@record
class Prices(NamedTuple):
    """What a rule must gain to be worth having, from cheap to dear, and how much each counts.

    Emphases are multiples of a quarter, so that their sums are exact.
    """

    per_rule: Floats
    emphasis: Floats

    @classmethod
    def single(cls, price: float) -> "Prices":
        return cls(np.array([price], float), np.ones(1))


class Appraisal(NamedTuple):
    cost: float  # over the prices: the missed weight of the best cut, plus its rules' price
    held: Floats  # each node's share of the emphasis: the prices at which it is split
    prediction: Array
    missed: Floats  # by each node, were it a leaf

    @property
    def rules(self) -> int:
        """In the largest of the best cuts."""
        return 1 + int(np.count_nonzero(self.held))


def appraise(draft: Draft, totals: Ints, prices: Prices, labels: Array) -> Appraisal:
    """`labels` are only looked at for their type."""
    prediction, (held, missed, best) = (
        np.empty(len(totals), labels.dtype),
        np.zeros((3, len(totals))),
    )
    cost = _appraise(draft, totals, prices, prediction, held, missed, best)
    return Appraisal(cost, held, prediction, missed)


@kernel
def _appraise(
    draft: Draft,
    totals: Ints,
    prices: Prices,
    prediction: Array,
    held: Floats,
    missed: Floats,
    best: Floats,
) -> float:
    n_nodes = len(draft.column)
    for node in range(n_nodes):
        weight, commonest = 0.0, 0
        for label, own in enumerate(totals[node]):
            weight += own
            if own > totals[node, commonest]:
                commonest = label
        if is_score(prediction[node]):
            mean = totals[node, 1] / max(weight, 1)
            prediction[node], missed[node] = mean * SCORE_STEPS, mean * totals[node, 0]
        else:
            prediction[node], missed[node] = commonest, weight - totals[node, commonest]
    cost = 0.0
    for at, price in enumerate(prices.per_rule):
        for node in range(n_nodes - 1, -1, -1):
            best[node] = missed[node] + price
            if draft.column[node] >= 0:
                parted = best[draft.children[node, 0]] + best[draft.children[node, 1]]
                if parted < best[node]:
                    best[node] = parted
                    held[node] += prices.emphasis[at]
        cost += best[0] * prices.emphasis[at]
    # A node that pays at one price pays at every lower one, so the cuts are nested.
    for node in range(n_nodes):
        if draft.column[node] >= 0:
            for child in draft.children[node]:
                held[child] = min(held[child], held[node])
    return cost


@record
class _Pass(NamedTuple):
    held: Floats
    prediction: Array
    rows: Ints  # a node's rows are rows[span[node, 0]:span[node, 1]]
    span: Ints
    earned: Floats  # by each row in the two subtrees of the node that it has reached
    pull: Floats  # by bin: what its rows gain by going left
    was_sides: Ints
    # Of the rows that are on their way down: where each is among the rows, its side and its node.
    walking: Ints


def refine(draft: Draft, appraisal: Appraisal, data: Binned, rows: Ints) -> bool:
    """One pass from the root down. It says whether it changed `draft`."""
    work = _Pass(
        appraisal.held,
        appraisal.prediction,
        rows.copy(),
        np.zeros((len(draft.column), 2), np.int64),
        np.empty((len(rows), 2), np.float32),
        np.empty(data.first_bin[-1]),
        np.empty(draft.sides.shape[1], np.uint8),
        np.empty((WALKERS, 3), np.uint32),
    )
    work.span[0, 1] = len(rows)
    return _refine(draft, data, work)


@kernel
def _refine(draft: Draft, data: Binned, work: _Pass) -> bool:
    column, children, sides = draft
    held, prediction, rows, span, earned, pull, was_sides, _ = work
    changed = False
    for node in range(len(column)):
        start, stop = span[node, 0], span[node, 1]
        if held[node] == 0 or start == stop:
            continue
        for at in range(len(pull)):
            pull[at] = 0
        now = 0.0
        for first in range(start, stop, WALKERS):
            last = min(first + WALKERS, stop)
            # Below the root, what a row earns on its own side is known from the node above.
            for turn in range(1 if node else 2):
                _walk_down(draft, data, work, node, first, last, turn ^ 1)
            now += _add_pull(draft, data, work, node, first, last)
        was_column = column[node]
        for at in range(len(was_sides) if data.least else 0):
            was_sides[at] = sides[node, at]
        moved = _resplit(draft, node, data, pull, now)
        if moved and data.least and _is_lopsided(draft, node, data, rows[start:stop]):
            moved, column[node] = False, was_column
            for at in range(len(was_sides)):
                sides[node, at] = was_sides[at]
        changed |= moved

        middle = np.uint64(start)
        for at in range(np.uint64(start), np.uint64(stop)):
            row = rows[at]
            side = sides[node, data.codes[row, np.uint32(column[node])]]
            child = np.uint32(children[node, side])
            stake = (held[node] - held[child]) * earns(prediction[child], data.labels[row])
            carried = earned[at, side] - stake
            # Rows that go right stay where they are, and the others change places with the first.
            to = middle + (at - middle) * np.uint64(side)
            rows[at], earned[at, 0] = rows[to], earned[to, 0]
            rows[to], earned[to, 0] = row, carried
            middle += np.uint64(1) - side
        left, right = children[node, 0], children[node, 1]
        span[left, 0], span[left, 1], span[right, 0], span[right, 1] = start, middle, middle, stop
    return changed


@helper
def _walk_down(
    draft: Draft, data: Binned, work: _Pass, node: int, first: int, last: int, across: int
) -> None:
    """What some rows earn on their own side of a node, or `across` it. They go level by level."""
    column, children, sides = draft
    held, walking, earned, left = work.held, work.walking, work.earned, np.uint64(0)
    for at in range(np.uint64(first), np.uint64(last)):
        row = work.rows[at]
        side = np.uint32(sides[node, data.codes[row, np.uint32(column[node])]] ^ across)
        below = np.uint32(children[node, side])
        if across:
            earned[at, 1] = earned[at, 0]
        earned[at, side] = (held[node] - held[below]) * earns(
            work.prediction[below], data.labels[row]
        )
        walking[left, 0], walking[left, 1], walking[left, 2] = at, side, below
        left += np.uint64(held[below] > 0)
    while left:
        count, left = left, np.uint64(0)
        for turn in range(count):
            at, side, above = walking[turn, 0], walking[turn, 1], walking[turn, 2]
            row = work.rows[at]
            below = np.uint32(
                children[above, sides[above, data.codes[row, np.uint32(column[above])]]]
            )
            earned[at, side] += (held[above] - held[below]) * earns(
                work.prediction[below], data.labels[row]
            )
            walking[left, 0], walking[left, 1], walking[left, 2] = at, side, below
            left += np.uint64(held[below] > 0)


@helper
def _add_pull(draft: Draft, data: Binned, work: _Pass, node: int, first: int, last: int) -> float:
    """Gives the pull of those of the rows that go left now."""
    earned, caring, count, now = work.earned, work.walking, np.uint64(0), 0.0
    for at in range(np.uint64(first), np.uint64(last)):
        caring[count, 0] = at
        count += np.uint64(earned[at, 0] != earned[at, 1])
    for turn in range(count):
        at = caring[turn, 0]
        row = work.rows[at]
        leftward, codes = float(earned[at, 0] - earned[at, 1]) * data.weights[row], data.codes[row]
        now += leftward * (1 - draft.sides[node, codes[np.uint32(draft.column[node])]])
        for each in range(len(codes)):
            work.pull[np.uint64(data.first_bin[each]) + codes[each]] += leftward
    return now


@helper
def _is_lopsided(draft: Draft, node: int, data: Binned, rows: Ints) -> bool:
    whole = right = 0
    for row in rows:
        whole += data.support[row]
        right += data.support[row] * draft.sides[node, data.codes[row, draft.column[node]]]
    return min(right, whole - right) < data.least


@helper
def _resplit(draft: Draft, node: int, data: Binned, pull: Floats, to_beat: float) -> bool:
    """Take the split that sends the most pull left, if that is more than `to_beat`."""
    best_column, best_count = -1, 0
    for column in range(len(data.is_category)):
        bins = pull[data.first_bin[column] : data.first_bin[column + 1]]
        total = max(bins[-1], 0.0)
        for at in range(len(bins) - 1):
            total += max(bins[at], 0.0) if data.is_category[column] else bins[at]
            if total > to_beat:
                to_beat, best_column, best_count = total, column, at + 1
    if best_column < 0:
        return False
    bins = pull[data.first_bin[best_column] : data.first_bin[best_column + 1]]
    for at in range(len(bins)):
        if not data.is_category[best_column] and at < len(bins) - 1:
            draft.sides[node, at] = at >= best_count
        elif bins[at] != 0 or best_column != draft.column[node]:
            draft.sides[node, at] = bins[at] <= 0
    draft.column[node] = best_column
    return True
