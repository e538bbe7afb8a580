"""From a draft over bins to a tree in the table's own units."""

from math import inf

import numpy as np

from glasstree.arrays import Ints, Mask
from glasstree.fit.binning import Binned, Bins
from glasstree.fit.draft import Draft, trace
from glasstree.fit.thresholds import Edges
from glasstree.fit.training_set import TrainingSet
from glasstree.rules.shape import Shape
from glasstree.rules.tree import CategorySplit, NumberSplit, Split, Tree
from glasstree.workers import Workers


def finish(draft: Draft, data: Binned, bins: Bins, training: TrainingSet, workers: Workers) -> Tree:
    """Bins that no row has at a node are free to go either way; this settles them."""
    features = training.features
    traffic = trace(draft, data, data.every_row, workers)
    weight = traffic.totals.sum(axis=1)
    order: list[int] = []
    splits: list[Split | None] = []
    waiting = [0]
    while waiting:
        node = waiting.pop()
        order.append(node)
        if draft.column[node] < 0:
            splits.append(None)
            continue
        at = bins.features[draft.column[node]]
        left, right = draft.children[node].tolist()
        sides, occupied = draft.sides[node], traffic.occupied[node]
        heavier = int(weight[right] > weight[left])
        if at in bins.edges:
            free_gaps = heavier if features[at].has_gaps else 1
            splits.append(_number_split(at, bins.edges[at], sides, occupied, free_gaps))
        else:
            codes = slice(features[at].gap + 1)
            sides = np.where(occupied[codes], sides[codes], heavier)
            if not features[at].has_other:
                # The side that takes it is worded by what it lacks, so that must be the short list.
                sides[features[at].other] = (
                    2 * sides[: features[at].other].sum() >= features[at].other
                )
            if not features[at].has_gaps:
                sides[features[at].gap] = sides[features[at].other]
            # "Other" goes right, so that the node's question names what it asks for.
            other_side = sides[features[at].other]
            splits.append(
                CategorySplit(at, frozenset(np.flatnonzero(sides != other_side).tolist()))
            )
            if other_side == 0:
                left, right = right, left
        waiting += [right, left]
    place = np.zeros(len(draft.column), np.int32)
    place[order] = np.arange(len(order))
    return valued(tuple(splits), place[traffic.leaves], training)


def valued(splits: tuple[Split | None, ...], leaves: Ints, training: TrainingSet) -> Tree:
    """The tree with these splits, at whose `leaves` the training rows end."""
    shape = Shape(np.array([split is not None for split in splits]))
    says, worth = training.target.leaves(shape, leaves, training.labels, training.weights)
    return Tree(training.features, splits, says, worth)


def _number_split(at: int, edges: Edges, sides: Ints, occupied: Mask, free_gaps: int) -> Split:
    gap = len(edges.values) + 1
    gaps_side = sides[gap] if occupied[gap] else free_gaps
    n_left = gap - np.count_nonzero(sides[:gap])
    below, above = np.flatnonzero(occupied[:n_left]), np.flatnonzero(occupied[n_left:gap])
    if not len(above) and gaps_side == 1:
        return NumberSplit(at, inf, gaps_left=False)
    first = below[-1] if len(below) else n_left - 1
    last = n_left + above[0] - 1 if len(above) else n_left - 1
    # Every edge from first to last parts the rows alike: take a short one near the middle.
    margin = (last - first) // 4
    middle = (first + last) / 2
    near = np.arange(first + margin, last - margin + 1)
    edge = near[np.lexsort((np.abs(near - middle), edges.length[near]))[0]]
    return NumberSplit(at, float(edges.values[edge]), gaps_left=bool(gaps_side == 0))
