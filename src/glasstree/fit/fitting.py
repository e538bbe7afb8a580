"""Fit a tree to examples: bin, grow and finish."""

import sys
from dataclasses import dataclass

import numpy as np

from glasstree.fit.binning import bin_examples, choose_bins
from glasstree.fit.draft import trace
from glasstree.fit.examples import Examples
from glasstree.fit.finishing import finish
from glasstree.fit.growing import grow
from glasstree.tree.pruning import without_idle_splits
from glasstree.tree.tree import Tree
from glasstree.workers import SERIAL, Workers

# One growth holds arrays for this many leaves at most; a larger tree grows in stages.
_STAGE_LEAVES = 4_096


@dataclass(frozen=True)
class Limits:
    rules: int = sys.maxsize
    depth: int = sys.maxsize


def fit_tree(examples: Examples, limits: Limits, workers: Workers) -> Tree:
    tree = _grow_stage(examples, limits, workers, every_row=False)
    tree = _grow_on(tree, examples, limits)
    return tree.trimmed(without_idle_splits(tree.shape, tree.score))


def _grow_stage(examples: Examples, limits: Limits, workers: Workers, *, every_row: bool) -> Tree:
    bins = choose_bins(examples, workers, every_row=every_row)
    data = bin_examples(examples, bins, workers)
    leaves = min(limits.rules, _STAGE_LEAVES)
    draft = grow(data, np.arange(len(examples)), leaves, limits.depth, workers)
    return finish(draft, trace(draft, data, workers), bins, examples.features)


def _grow_on(tree: Tree, examples: Examples, limits: Limits) -> Tree:
    """While there is room, bin each impure leaf on its own values, which parts what bins merged."""
    shape = tree.shape
    room = limits.rules - (len(shape) + 1) // 2
    if room <= 0 or tree.score[~shape.splits].sum() == examples.weights.sum():
        return tree
    columns = examples.gathered(tree.features_used(shape.splits))
    leaves = tree.route(columns, len(examples), shape.splits)
    missed = np.bincount(leaves, examples.weights, len(shape)) - tree.score
    order = np.argsort(leaves, kind="stable")
    ends = np.searchsorted(leaves[order], np.arange(len(shape) + 1))
    branches = {}
    for leaf in np.argsort(-missed, kind="stable").tolist():
        if room <= 0 or missed[leaf] <= 0:
            break
        if shape.depth[leaf] >= limits.depth:
            continue
        inside = examples.subset(order[ends[leaf] : ends[leaf + 1]])
        within = Limits(room + 1, limits.depth - int(shape.depth[leaf]))
        branch = _grow_stage(inside, within, SERIAL, every_row=True)
        if len(branch.shape) > 1:
            branches[leaf] = _grow_on(branch, inside, within)
            room -= len(branches[leaf].shape) // 2
    return tree.grafted(branches)
