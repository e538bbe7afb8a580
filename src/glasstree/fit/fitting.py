"""Fit a tree: bin, grow, search and finish."""

import sys
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from glasstree.fit.binning import MAX_CATEGORIES, Bins, bin_rows, choose_bins
from glasstree.fit.draft import without_small_nodes
from glasstree.fit.finishing import finish, valued
from glasstree.fit.growing import grow
from glasstree.fit.search.recovery import recover
from glasstree.fit.search.thorough import READABLE_LEAVES, search
from glasstree.fit.training_set import TrainingSet
from glasstree.rules.pruning import BestCuts, without_idle_splits
from glasstree.rules.tree import Tree
from glasstree.target.classes import Classes
from glasstree.workers import SERIAL, Workers

# One growth holds arrays for this many leaves at most; a larger tree grows in stages.
_STAGE_LEAVES = 4_096


@dataclass(frozen=True)
class Limits:
    rules: int = sys.maxsize
    depth: int = sys.maxsize
    # The fewest real rows in a leaf.
    rows: int = 0
    # In each rule of a list.
    conditions: int = sys.maxsize
    # Whether a tree grows on below the last splits that `rows` allows.
    grows_on: bool = False

    def at_most(self, rules: int) -> "Limits":
        return replace(self, rules=min(self.rules, rules))


def fit_tree(
    training: TrainingSet,
    limits: Limits,
    workers: Workers,
    *,
    thorough: bool = False,
    pilot: bool = False,
) -> Tree:
    """A `pilot` only shows how fidelity grows with size, so it need not be the smallest tree."""
    tree = _fit_stage(training, choose_bins(training, workers), limits, workers, thorough=thorough)
    if thorough and not pilot:
        recovered = _recovered_steps if training.labels.dtype.kind == "f" else _recovered
        tree = recovered(tree, training, limits, workers) or tree
    if len(tree.shape) >= 2 * limits.rules:
        return tree.trimmed(BestCuts(tree.shape, tree.score, limits.rules).at_most(limits.rules))
    tree = _grow_on(tree, training, limits)
    return tree.trimmed(without_idle_splits(tree.shape, tree.score))


def _fit_stage(
    training: TrainingSet, bins: Bins, limits: Limits, workers: Workers, *, thorough: bool = False
) -> Tree:
    data = bin_rows(training, bins, workers, limits.rows)
    leaves = min(limits.rules, _STAGE_LEAVES)
    if thorough:
        draft = search(data, leaves, limits.depth, workers)
    else:
        draft = grow(data, data.every_row, leaves, limits.depth, workers)
    draft = without_small_nodes(draft, data, data.every_row)
    if limits.grows_on:
        more = leaves + len(draft.column) // 2
        draft = grow(data._replace(least=0), data.every_row, more, limits.depth, workers, draft)
    return finish(draft, data, bins, training, workers)


def _recovered(tree: Tree, training: TrainingSet, limits: Limits, workers: Workers) -> Tree | None:
    """A readable tree that is right as often as the whole of `tree`, if one can be found."""
    cuts = BestCuts(tree.shape, tree.score, 2 * READABLE_LEAVES)
    readable, weight = cuts.at_most(READABLE_LEAVES), training.weights.sum()
    whole = tree.score[~tree.shape.splits].sum()
    nearly_exact = tree.score[readable.rules].sum() > 0.96 * weight and whole > 0.99 * weight
    # With only a few rows for each leaf, any model looks exact.
    leaves = min(len(without_idle_splits(tree.shape, tree.score).rules), READABLE_LEAVES)
    if not nearly_exact or not 3 <= leaves <= len(training) / 15:
        return None
    used = tree.features_used(cuts.at_most(2 * READABLE_LEAVES).splitting)
    narrow = replace(training, columns={at: training.columns[at] for at in used})
    bins = choose_bins(narrow, workers, every_row=True, most=MAX_CATEGORIES)
    fine = bin_rows(narrow, bins, workers, limits.rows)
    small = finish(recover(fine, limits.depth, workers), fine, bins, training, workers)
    fits = len(small.shape) < 2 * min(READABLE_LEAVES, limits.rules)
    return small if fits and small.score[~small.shape.splits].sum() >= whole else None


def _recovered_steps(
    tree: Tree, training: TrainingSet, limits: Limits, workers: Workers
) -> Tree | None:
    """A score with few values may be a small tree's, which is found as if they were classes."""
    if len(pd.unique(training.labels[:1_000])) > READABLE_LEAVES:
        return None
    codes, values = pd.factorize(training.labels)
    if not 3 <= len(values) <= READABLE_LEAVES:
        return None
    classes = replace(training, labels=codes, target=Classes.numbered(len(values)))
    small = fit_tree(classes, limits, workers, thorough=True)
    exact = small.score[~small.shape.splits].sum() == training.weights.sum()
    if not exact or len(small.shape) > 2 * len(without_idle_splits(tree.shape, tree.score).rules):
        return None
    leaves = small.route(training.gathered(small.used), len(training), small.shape.splits)
    return valued(small.splits, leaves, training)


def _grow_on(tree: Tree, training: TrainingSet, limits: Limits) -> Tree:
    """While there is room, bin each impure leaf on its own values, which parts what bins merged."""
    shape = tree.shape
    room = limits.rules - (len(shape) + 1) // 2
    if room <= 0 or tree.score[~shape.splits].sum() == training.weights.sum():
        return tree
    columns = training.gathered(tree.used)
    leaves = tree.route(columns, len(training), shape.splits)
    losses = training.weights * training.target.loss(training.labels, tree.says[leaves])
    missed = np.bincount(leaves, losses, len(shape))
    order = np.argsort(leaves, kind="stable")
    ends = np.searchsorted(leaves[order], np.arange(len(shape) + 1))
    branches = {}
    for leaf in np.argsort(-missed, kind="stable").tolist():
        if room <= 0 or missed[leaf] <= 0:
            break
        if shape.depth[leaf] >= limits.depth:
            continue
        inside = training.subset(order[ends[leaf] : ends[leaf + 1]])
        within = Limits(room + 1, limits.depth - int(shape.depth[leaf]), limits.rows)
        branch = _fit_stage(inside, choose_bins(inside, SERIAL, every_row=True), within, SERIAL)
        if len(branch.shape) > 1:
            branches[leaf] = _grow_on(branch, inside, within)
            room -= len(branches[leaf].shape) // 2
    return tree.grafted(branches)
