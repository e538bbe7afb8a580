"""A tree's splits and a list's conditions, to a file and back."""

from math import inf, isfinite
from typing import Any

import numpy as np

from glasstree.export.saved.schema import (
    File,
    Node,
    SavedCategorySplit,
    SavedChoice,
    SavedNumberSplit,
    SavedRange,
    require,
)
from glasstree.rules.conditions import Choice, Condition, Range, takes_gaps
from glasstree.rules.lists import LONGEST_LIST, ListCuts, ListRules, Rule
from glasstree.rules.rules import Cuts, Rules
from glasstree.rules.shape import is_tree
from glasstree.rules.tree import CategorySplit, NumberSplit, Split, Tree
from glasstree.rules.tree_rules import TreeCuts, TreeRules
from glasstree.table.features import Feature
from glasstree.target.classes import Classes


def own_keys(whole: Rules, shown: Rules) -> list[dict[str, Any]]:
    """For each node that is saved, the keys that depend on the shape."""
    if isinstance(shown, TreeRules):
        tree = shown.tree
        nodes = zip(tree.splits, shown.cut.opened.tolist(), tree.score.tolist(), strict=True)
        return [
            {"split": split and _saved_split(split), "opened": opened, "score": score}
            for split, opened, score in nodes
        ]
    assert isinstance(whole, ListRules)
    asked = (map(_saved_condition, rule.conditions, rule.credit) for rule in whole.rules)
    return [{"opened": len(whole) == len(shown)}, *({"conditions": (*each,)} for each in asked)]


def restored_cuts(file: File) -> tuple[Cuts, Rules]:
    """With the cut that was shown."""
    of_classes, shape = isinstance(file.target, Classes), "list" if file.lists else "tree"
    require(file.origin.settings.shape == shape, "its settings are for another shape")
    if file.lists:
        require(of_classes and not file.nodes, "it mixes lists with a tree or a score")
        cuts = ListCuts([_list(nodes, file) for nodes in file.lists])
        rising = cuts.sizes[0] == 1 and (np.diff(cuts.sizes) > 0).all()
        shown = [at for at, nodes in enumerate(file.lists) if nodes[0].opened]
        require(rising and len(shown) == 1, "its lists are out of order, or none is shown")
        return cuts, cuts.wholes[shown[0]]
    nodes = file.nodes
    require(is_tree([node.split is not None for node in nodes]), "the nodes form no tree")
    require(file.target.focus is None, "its tree has a focus")
    tree = Tree(
        file.features,
        tuple(_split(node.split, file) if node.split else None for node in nodes),
        np.array([node.says for node in nodes], int if of_classes else float),
        np.array([node.score for node in nodes]),
    )
    of_tree = TreeCuts(tree)
    return of_tree, of_tree.opening([at for at, node in enumerate(nodes) if node.opened])


def _saved_split(split: Split) -> SavedNumberSplit | SavedCategorySplit:
    if isinstance(split, NumberSplit):
        return SavedNumberSplit(
            feature=split.feature,
            at_most=split.threshold if isfinite(split.threshold) else None,
            gaps_left=split.gaps_left,
            values=split.threshold > -inf,
            special_left=sorted(split.special_left),
        )
    return SavedCategorySplit(feature=split.feature, left=sorted(split.left))


def _split(split: SavedNumberSplit | SavedCategorySplit, file: File) -> Split:
    if isinstance(split, SavedNumberSplit):
        sides = _special(_feature(file, split.feature), split.special_left)
        threshold = inf if split.at_most is None else split.at_most
        return NumberSplit(
            split.feature, threshold if split.values else -inf, split.gaps_left, *sides
        )
    _feature(file, split.feature, split.left)
    return CategorySplit(split.feature, frozenset(split.left))


def _saved_condition(asked: Condition, credit: float) -> SavedRange | SavedChoice:
    if isinstance(asked, Choice):
        return SavedChoice(feature=asked.feature, credit=credit, codes=sorted(asked.codes))
    low, high = (end if isfinite(end) else None for end in (asked.low, asked.high))
    return SavedRange(
        feature=asked.feature,
        credit=credit,
        above=low,
        at_most=high,
        gaps=asked.gaps,
        values=not asked.no_quantity,
        special=sorted(asked.special),
    )


def _condition(saved: SavedRange | SavedChoice, file: File) -> Condition:
    asked: Condition
    if isinstance(saved, SavedChoice):
        feature = _feature(file, saved.feature, saved.codes)
        asked, possible = Choice(saved.feature, frozenset(saved.codes)), bool(saved.codes)
    else:
        feature, low = _feature(file, saved.feature), -inf if saved.values else inf
        high = inf if saved.at_most is None else saved.at_most
        asked = Range(
            saved.feature,
            low if saved.above is None else saved.above,
            high,
            saved.gaps,
            *_special(feature, saved.special),
        )
        possible = asked.gaps or bool(asked.special) or not asked.no_quantity
    require(
        possible and (feature.has_gaps or not takes_gaps(feature, asked)), "a condition misfits"
    )
    return asked


def _special(feature: Feature, taken: list[float]) -> tuple[frozenset[float], frozenset[float]]:
    """Those taken, and the feature's others."""
    every = frozenset(dict(feature.special))
    require(every >= set(taken), "a split names an unknown special value")
    return frozenset(taken), every.difference(taken)


def _list(nodes: list[Node], file: File) -> ListRules:
    require(1 < len(nodes) <= LONGEST_LIST + 1, "a list is empty or too long")
    rules = []
    for at, node in enumerate(nodes[1:], 2):
        asked = tuple(_condition(each, file) for each in node.conditions)
        distinct = len({each.feature for each in asked}) == len(asked)
        require(distinct and bool(asked) == (at < len(nodes)), "a rule's conditions are wrong")
        rules.append(Rule(int(node.says), asked, tuple(each.credit for each in node.conditions)))
    return ListRules(file.features, rules, int(nodes[0].says))


def _feature(file: File, at: int, codes: list[int] | None = None) -> Feature:
    """The one that a split or a condition tests, by these `codes` if it has categories."""
    require(at < len(file.features) and at in file.histograms, "a split names an unknown feature")
    feature = file.features[at]
    require((codes is not None) == (feature.kind == "category"), "a split misfits")
    require(max(codes or [0]) <= feature.gap, "a split names an unknown category")
    dummies = feature.dummies
    fits = not dummies or (
        len(dummies.columns) == feature.other and set(dummies.columns) <= set(file.origin.columns)
    )
    require(fits and len(file.histograms[at].special) == len(feature.special), "a feature misfits")
    return feature
