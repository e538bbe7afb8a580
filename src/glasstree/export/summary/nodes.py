"""The view's nodes: those of a tree, or the rules of every list after a root that they share."""

from math import isfinite
from typing import Any

import numpy as np

from glasstree.arrays import Array, Ints
from glasstree.export.summary.scores import scores_by_node
from glasstree.rules.conditions import Choice, Condition, Range, takes_gaps
from glasstree.rules.groups import WEIGHT
from glasstree.rules.interval import Figure
from glasstree.rules.lists import ListCuts
from glasstree.rules.rules import Rules
from glasstree.rules.surrogate import Surrogate
from glasstree.rules.tree import NumberSplit, Tree
from glasstree.rules.wording import cell_text, condition_text, spoken_text, values_named
from glasstree.table.features import Feature

Json = dict[str, Any]


def tree_nodes(surrogate: Surrogate, tree: Tree, used: dict[int, int]) -> list[Json]:
    nodes, gains = _figures(surrogate), surrogate.gains(surrogate.counted).tolist()
    for at, condition in tree.conditions.items():
        nodes[at]["condition"] = _condition(tree.features[condition.feature], condition)
    for at, gain in zip(tree.shape.inner, gains, strict=True):
        split = tree.splits[at]
        assert split is not None
        nodes[at]["split"] = {
            "feature": used[split.feature],
            "question": tree.question(at),
            "asks": cell_text(tree.features[split.feature], step := tree.step(at + 1)),
            "values": values_named(tree.features[split.feature], step),
            "right": tree.shape.children(at)[1],
            "gain": gain,
        } | (
            {"takes": _taken(split.sides[0]) | {"gaps": split.gaps_left}}
            if isinstance(split, NumberSplit)
            else {"takes": _chosen(tree.features[split.feature], Choice(split.feature, split.left))}
        )
    for at, cuts in tree.best_cuts.openings(tree.best_cuts.sizes):
        nodes[at]["flips"] = _run_ends(cuts)
    return nodes


def list_nodes(surrogate: Surrogate, used: dict[int, int]) -> list[Json]:
    nodes = _figures(surrogate)[:1]
    for rules in surrogate.cuts.wholes:
        own = surrogate.on(rules)
        figures, gains = _figures(own), iter(own.gains(rules).tolist())
        for node in rules.nodes.tolist():
            figures[node]["asks"] = [
                _condition(feature := rules.features[c.feature], c)
                | {"feature": used[c.feature], "gain": next(gains), "gaps": takes_gaps(feature, c)}
                for c in rules.conditions(node)
            ]
            nodes.append(figures[node])
    return nodes


def shown_nodes(surrogate: Surrogate, rules: Rules) -> list[int]:
    """Where these rules are among the view's nodes."""
    cuts = surrogate.cuts
    earlier = cuts.sizes[: cuts.place(rules)].sum() if isinstance(cuts, ListCuts) else 0
    nodes: list[int] = (rules.nodes + earlier).tolist()
    return nodes


def figure_summary(figure: Figure) -> Json:
    """Null is n/a."""
    share, low, high = map(_finite, map(float, figure[:3]))
    return {"share": share, "interval": None if low is None else [low, high]}


def short(numbers: Array) -> list[float]:
    """Whole numbers without their ".0"."""
    return [int(number) if number % 1 == 0 else number for number in numbers.tolist()]


def _figures(surrogate: Surrogate) -> list[Json]:
    tally, accuracy = surrogate.tally, surrogate.truth_figures.get("model_accuracy")
    classes, nodes = surrogate.target.classes_of(surrogate.counted.says), scores_by_node(surrogate)
    _, low, high, _ = tally.fidelity
    # With neither weights nor folds, the rest of a node's hits follow from the first.
    plain = not surrogate.origin.weights and tally.hits.shape[1] == 2
    for at, node in enumerate(nodes):
        present = np.flatnonzero(tally.weights[at])
        node |= {
            "says": int(classes[at]),
            "mix": list(zip(present.tolist(), short(tally.weights[at, present]), strict=True)),
            "scored": int(tally.scored[at]),
            "hits": short(tally.hits[at, : 1 if plain else None]),
        }
        if surrogate.origin.weights:
            node |= {"rows": int(tally.rows[at]), "tested": float(tally.tested[at, 0])}
        if isfinite(low[at]):
            # Rounded outwards, to keep the page small.
            node["interval"] = [np.floor(low[at] * 1e6) / 1e6, np.ceil(high[at] * 1e6) / 1e6]
        if tally.groups is not None:
            present = np.flatnonzero(tally.groups[at, :, WEIGHT])
            cells = np.column_stack([present, tally.groups[at, present]])
            node["groups"] = [[*map(_rounded, cell)] for cell in cells.tolist()]
        if accuracy is not None and isfinite(accuracy[at]):
            node["accuracy"] = round(float(accuracy[at]), 6)
    return nodes


def _condition(feature: Feature, condition: Condition) -> Json:
    shown: Json = {
        "clause": condition_text(feature, condition),
        "spoken": spoken_text(feature, condition),
        "cell": cell_text(feature, condition),
    }
    if isinstance(condition, Choice):
        return shown | {"codes": _chosen(feature, condition)["codes"]}
    return shown | _taken(condition)


def _chosen(feature: Feature, choice: Choice) -> Json:
    """Runs of codes, because a column may have thousands of categories."""
    codes = _run_ends(np.array(sorted(choice.codes - {feature.gap}), int))
    return {"codes": codes, "gaps": feature.gap in choice.codes}


def _taken(bounds: Range) -> Json:
    shown: Json = (
        {} if bounds.no_quantity else {"range": [_finite(bounds.low), _finite(bounds.high)]}
    )
    return shown | ({"special": sorted(bounds.special)} if bounds.special else {})


def _run_ends(members: Ints) -> list[int]:
    """Rising whole numbers as start, stop, start, stop, ... of their unbroken runs."""
    ends: list[int] = np.setxor1d(members, members + 1, assume_unique=True).tolist()
    return ends


def _rounded(number: float) -> float:
    return int(number) if number % 1 == 0 else float(f"{number:.10g}")


def _finite(number: float) -> float | None:
    return float(number) if isfinite(number) else None
