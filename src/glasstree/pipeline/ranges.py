"""The 10th and 90th percentile of the model's score in each node.

Percentiles do not add up over batches, so they come from a sample's worth of rows.
"""

import numpy as np

from glasstree.arrays import Floats, Ints
from glasstree.pipeline.context import Context
from glasstree.pipeline.sample import SAMPLE_ROWS
from glasstree.rules.rules import Cuts
from glasstree.rules.shape import Nodes


def score_ranges(context: Context, cuts: Cuts) -> list[Floats | None]:
    """For each of the wholes."""
    rows, scores = context.rows, context.target.scores(context.rows.answers)
    if scores is None:
        return [None] * len(cuts.wholes)
    some = rows.ordered if rows.stands_for is not None else rows.few_of(rows.ordered, SAMPLE_ROWS)
    scores, weights = scores[some], rows.weight[some]
    pairs = zip(cuts.wholes, context.stops(cuts), strict=True)
    return [_percentiles(whole.shape, stops[some], scores, weights) for whole, stops in pairs]


def _percentiles(shape: Nodes, leaves: Ints, scores: Floats, weights: Floats) -> Floats:
    """NaN in a node that none of the rows reaches."""
    order = np.argsort(leaves.astype(np.min_scalar_type(len(shape))), kind="stable")
    # In preorder, the rows under any node lie side by side.
    starts = np.searchsorted(leaves[order], np.arange(len(shape) + 1))
    scores, weights, even = scores[order], weights[order], weights.min() == weights.max()
    ranges, shares = np.full((len(shape), 2), np.nan), np.array([0.1, 0.9])
    for node, (start, stop) in enumerate(
        zip(starts.tolist(), starts[shape.end].tolist(), strict=False)
    ):
        own = scores[start:stop]
        if stop > start and even:
            places = shares * (len(own) - 1)
            below, ranked = places.astype(int), np.sort(own)
            above = ranked[np.minimum(below + 1, len(own) - 1)]
            ranges[node] = ranked[below] + (places - below) * (above - ranked[below])
        elif stop > start:
            rising = np.argsort(own)
            reached = np.cumsum(weights[start:stop][rising])
            ranges[node] = own[rising[np.searchsorted(reached, shares * reached[-1])]]
    return ranges
