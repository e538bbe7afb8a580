"""Choose each split by the subtree that can be built under it, and not by its own gain.

Each candidate is rolled out: grown greedily, refined, and judged by its best cuts.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from operator import call

import numpy as np

from glasstree.arrays import Ints
from glasstree.fit.binning import Binned
from glasstree.fit.draft import (
    Draft,
    branch,
    joined,
    part,
    trace,
    without_empty_nodes,
    without_small_nodes,
)
from glasstree.fit.growing import grow
from glasstree.fit.search.candidates import candidates
from glasstree.fit.search.refine import Appraisal, Prices, appraise, refine
from glasstree.workers import SERIAL, Workers

_REFINING_PASSES = 2


@dataclass(frozen=True)
class Problem:
    """The rows under one node, and the terms on which its subtree is judged."""

    data: Binned
    rows: Ints
    prices: Prices
    depth: int

    def grown(self, leaves: int, workers: Workers = SERIAL, plan: Draft | None = None) -> Draft:
        return grow(self.data, self.rows, leaves, self.depth, workers, plan)

    def appraise(self, draft: Draft, workers: Workers = SERIAL) -> Appraisal:
        totals = trace(draft, self.data, self.rows, workers).totals
        return appraise(draft, totals, self.prices, self.data.labels)

    def refined(
        self, draft: Draft, passes: int, workers: Workers = SERIAL
    ) -> tuple[Draft, Appraisal]:
        """`draft` itself is changed."""
        for passes_left in range(passes, -1, -1):
            draft = without_small_nodes(draft, self.data, self.rows)
            totals = trace(draft, self.data, self.rows, workers).totals
            draft, totals = without_empty_nodes(draft, totals)
            appraisal = appraise(draft, totals, self.prices, self.data.labels)
            if not passes_left or not refine(draft, appraisal, self.data, self.rows):
                break
        return draft, appraisal

    def worth_its_price(self, draft: Draft, passes: int, workers: Workers = SERIAL) -> Draft:
        draft, appraisal = self.refined(draft, passes, workers)
        return branch(draft, splitting=appraisal.held > 0)


def improved(
    draft: Draft, problem: Problem, breadth: int, workers: Workers, alone: float = 0
) -> Draft:
    """Choose the draft's first split among `breadth` others, then do the same on either side.

    `alone` is how much the misses of the first split by itself count against it.
    """
    return _improved([(draft, problem)], breadth, workers, alone)[0]


def _improved(
    nodes: list[tuple[Draft, Problem]], breadth: int, workers: Workers, alone: float = 0
) -> list[Draft]:
    """A whole level of nodes at once, which keeps the threads busier than one node would."""

    def cost(found: tuple[Draft, Appraisal]) -> float:
        return found[1].cost + alone * float(found[1].missed[found[0].children[0]].sum())

    tries = workers.map(lambda node: _roll_outs(*node, breadth), nodes)
    rolled = iter(workers.map(call, [each for own in tries for each in own]))
    chosen, below = [], []
    for (draft, problem), own in zip(nodes, tries, strict=True):
        best, appraisal = min(islice(rolled, len(own)), key=cost, default=(draft, None))
        goes_on = appraisal is not None and appraisal.rules > 2
        chosen.append((best, goes_on))
        below += _sides(best, appraisal, problem) if appraisal and goes_on else []
    sides = iter(_improved(below, breadth, workers) if below else ())
    return [joined(best, *islice(sides, 2)) if goes_on else best for best, goes_on in chosen]


def _roll_outs(
    draft: Draft, problem: Problem, breadth: int
) -> list[Callable[[], tuple[Draft, Appraisal]]]:
    """The draft's own, and one for each candidate. There are none where no rule could pay."""
    per_rule, emphasis = problem.prices
    totals = trace(draft, problem.data, problem.rows).totals
    appraisal = appraise(draft, totals, problem.prices, problem.data.labels)
    curable = appraisal.cost - problem.data.least_loss(problem.rows) * emphasis.sum()
    if not problem.depth or curable <= 2.001 * per_rule @ emphasis:
        return []

    def roll_out(plan: Draft | None) -> tuple[Draft, Appraisal]:
        start = draft if plan is None else problem.grown(2 * appraisal.rules + 2, plan=plan)
        return problem.refined(start, _REFINING_PASSES)

    plans = candidates(draft, appraisal.held > 0, totals, problem.data, problem.rows, breadth)
    return [partial(roll_out, plan) for plan in (None, *plans)]


def _sides(draft: Draft, appraisal: Appraisal, problem: Problem) -> list[tuple[Draft, Problem]]:
    per_rule, emphasis = problem.prices
    # Below this node, only the prices at which it is split matter.
    paying = np.cumsum(emphasis) <= appraisal.held[0]
    lower = replace(
        problem, prices=Prices(per_rule[paying], emphasis[paying]), depth=problem.depth - 1
    )
    parts = zip(draft.children[0].tolist(), part(draft, problem.data, problem.rows), strict=True)
    return [(branch(draft, child), replace(lower, rows=rows)) for child, rows in parts]
