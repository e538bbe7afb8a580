"""The cut that an explanation opens with, chosen without the held-out rows."""

from collections.abc import Sequence
from math import ceil

import numpy as np

from glasstree.arrays import Floats, Ints, Mask
from glasstree.pipeline.context import Context
from glasstree.rules.cut import Cut
from glasstree.rules.rules import Cuts, Rules
from glasstree.rules.tally import Tally
from glasstree.rules.tree import Tree
from glasstree.rules.tree_rules import TreeCuts, TreeRules
from glasstree.target import Target

READABLE_RULES = 30
# A cut opens with at most this many rules, unless more gain this much or are exact.
_ONE_SCREEN, _WORTH_MORE, _EXACT = 12, 0.03, 1 - 1e-9
_FEWEST_ROWS = 10
# Small rules are in the way if a cut without them has under this much of the worth of one with.
_BLOCKED, _MANY_ROWS = 0.87, 20_000


def opening_cut(
    cuts: Cuts, tallies: Sequence[Tally], target: Target, merits: Floats | None
) -> Rules:
    """`merits` are measured on validation rows, for 1, 2, 3, ... rules."""
    if merits is None:
        return cuts.whole
    fewest = fewest_rows(tallies[0].rows[0])
    if isinstance(cuts, TreeCuts):
        return _of_tree(cuts.tree, tallies[0].fitted < fewest, target, merits)
    return _of_lists(cuts, tallies, fewest, target, merits)


def fewest_rows(n_rows: int) -> int:
    """In a rule of the opening cut."""
    return min(_FEWEST_ROWS, ceil(n_rows / 20))


def is_blocked(context: Context, cuts: Cuts, merits: Floats | None) -> bool:
    """Whether an early split parts off so few rows that no good cut can open it."""
    fitted = context.rows.fitted
    if merits is None or not isinstance(cuts, TreeCuts) or len(fitted) > _MANY_ROWS:
        return False
    tree = cuts.tree
    rows = tree.shape.sum_up(np.bincount(context.stops(cuts)[0][fitted], None, len(tree.shape)))
    free, held = (
        tree.score[_of_tree(tree, rows < least, context.target, merits).nodes].sum()
        for least in (0, fewest_rows(len(context.rows)))
    )
    return bool(held < _BLOCKED * free)


def _first_good_enough(sizes: Ints, merits: Floats) -> int:
    """Its place among rising sizes."""
    best, further = (merits[sizes <= most].max(initial=0) for most in (_ONE_SCREEN, READABLE_RULES))
    best = further if further >= min(best + _WORTH_MORE, _EXACT) else best
    return int(np.argmax(merits >= _about_as_good(best)))


def _about_as_good(best: float) -> float:
    """The allowance shrinks with the disagreement, so exact rules are shown whole."""
    return best - min(0.1 * (1 - best), 0.01)


def _of_lists(
    cuts: Cuts, tallies: Sequence[Tally], fewest: float, target: Target, merits: Floats
) -> Rules:
    offers = [
        rules
        for rules, tally in zip(cuts.wholes, tallies, strict=True)
        if tally.fitted[rules.nodes].min() >= fewest
    ] or [cuts.wholes[0]]
    # To flag nothing is no answer to a question about one class.
    if target.focus is not None and len(cuts.wholes) > 1:
        offers = offers[1:] or [cuts.wholes[1]]
    sizes = np.array([len(rules) for rules in offers])
    offers = offers[_first_good_enough(sizes, merits[sizes - 1]) :]
    return max(offers, key=lambda rules: len(np.unique(rules.says[rules.nodes])))


def _of_tree(tree: Tree, small: Mask, target: Target, merits: Floats) -> Rules:
    """No split is opened that has a `small` node below it."""
    large = Cut.whole(tree.shape).setting(tree.shape.parent[small].tolist(), opened=False)
    size = 1 + _first_good_enough(np.arange(1, len(merits) + 1), merits)
    cut = TreeRules(tree, large).best_within(size).cut
    return TreeRules(tree, _with_every_class(tree, target.classes_of(tree.says), cut, large))


def _with_every_class(tree: Tree, classes: Ints, cut: Cut, within: Cut) -> Cut:
    """Open the way to a rule for each class that the cut `within` gives one."""
    shape = tree.shape
    while len(lacking := np.setdiff1d(classes[within.rules], classes[cut.rules])):
        offers = np.flatnonzero((classes == lacking[0]) & within.visible & ~cut.visible)
        added = shape.count_above(shape.splits & ~cut.splitting)[offers]
        best = int(offers[np.argmax(tree.score[offers] / added)])
        cut = cut.setting(shape.path(best)[:-1], opened=True)
    return cut
