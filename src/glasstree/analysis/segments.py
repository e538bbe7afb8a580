"""Short descriptions of where something goes wrong far more often than elsewhere."""

from dataclasses import dataclass

import numpy as np

from glasstree.arrays import Floats, Ints, Mask
from glasstree.fit.binning import bin_examples, choose_bins
from glasstree.fit.finishing import finish
from glasstree.fit.growing import grow
from glasstree.pipeline.evidence import Evidence
from glasstree.tree.conditions import deciding_nodes, node_conditions
from glasstree.tree.counts import count_classes, wilson
from glasstree.tree.findings import Segment
from glasstree.tree.tree import Tree
from glasstree.tree.wording import condition_text
from glasstree.workers import SERIAL

_MOST_SEGMENTS, _DEPTH, _LEAVES = 6, 4, 12
_SEARCHED_ROWS, _SEARCHED_CELLS = 50_000, 2_000_000
# How many times the usual odds of going wrong a segment must have: to be found, and to be kept.
_LIFT, _KEPT_LIFT = 2, 1.5


@dataclass(frozen=True)
class Found:
    """`inside` marks the table's rows that meet the description."""

    description: str
    inside: Mask


def find_segments(evidence: Evidence, wrong: Mask) -> list[Found]:
    """Search the fitted rows only: the most telling segment first, then again among the rest."""
    most = min(_SEARCHED_ROWS, max(_SEARCHED_CELLS // len(evidence.usable), 2_000))
    fitted = evidence.fitted[:: len(evidence.fitted) // most + 1]
    if not 0 < wrong[fitted].sum() < len(fitted):
        return []
    examples = evidence.examples(fitted, wrong.astype(np.int32), 2)
    bins = choose_bins(examples, SERIAL)
    data = bin_examples(examples, bins, SERIAL)
    # Each condition is the best of many, and must gain more than the best would by chance.
    price = np.log(data.first_bin[-1]) + 2
    per_unit = len(fitted) / independent_rows(evidence, fitted)
    left = np.arange(len(fitted))
    found: list[Found] = []
    while len(found) < _MOST_SEGMENTS and len(left):
        rest = data.subset(left)
        tree = finish(
            grow(rest, rest.every_row, _LEAVES, _DEPTH), rest, bins, evidence.features, SERIAL
        )
        leaves = tree.route(evidence.usable, evidence.table.n_rows, tree.shape.splits)
        counts = count_classes(tree.shape, leaves[fitted[left]], rest.labels, 2)
        worth = _surprise(counts) / per_unit - price * tree.shape.depth
        node = int(worth.argmax())
        if not node:
            break
        inside = (node <= leaves) & (leaves < tree.shape.end[node])
        found.append(Found(_description(tree, node), inside))
        left = left[~inside[fitted[left]]]
    return found


def measure(
    evidence: Evidence, found: Found, wrong: Mask, first: Ints, second: Ints
) -> Segment | None:
    """On held-out rows; None if they do not bear the segment out.

    `first` and `second` are the two sets of classes that differ on the wrong rows.
    """
    scored = evidence.scored[found.inside[evidence.scored]]
    misses, usual = scored[wrong[scored]], wrong[evidence.scored].mean()
    if len(misses) * (1 - usual) <= _KEPT_LIFT * usual * (len(scored) - len(misses)):
        return None
    rate = wrong[scored].mean()
    spread = wilson(rate, np.array(independent_rows(evidence, scored)))
    pairs, counts = np.unique([first[misses], second[misses]], axis=1, return_counts=True)
    return Segment(
        description=found.description,
        rows=int(found.inside[evidence.rows].sum()),
        scored=len(scored),
        wrong=len(misses),
        interval=(float(spread[0]), float(spread[1])) if evidence.split.heldout.any() else None,
        share=len(misses) / int(wrong[evidence.scored].sum()),
        model_says=int(pairs[0, counts.argmax()]),
        instead_of=int(pairs[1, counts.argmax()]),
    )


def independent_rows(evidence: Evidence, rows: Ints) -> float:
    sizes = np.unique(evidence.split.unit[rows], return_counts=True)[1]
    return float(len(rows) ** 2 / (sizes**2).sum())


def _surprise(counts: Ints) -> Floats:
    """The log likelihood by which each node's odds of going wrong are over `_LIFT` times usual."""
    expected = counts[0] * [1, _LIFT] + 1e-9
    expected = counts.sum(axis=1, keepdims=True) * expected / expected.sum()
    gained = (counts * np.log(np.maximum(counts, 1) / np.maximum(expected, 1e-300))).sum(axis=1)
    return np.where(counts[:, 1] > expected[:, 1], gained, 0)


def _description(tree: Tree, node: int) -> str:
    conditions = node_conditions(tree)
    asked = (conditions[at] for at in deciding_nodes(tree, node))
    return " and ".join(condition_text(tree.features[c.feature], c) for c in asked)
