"""Everything that the view draws, computed once. `web/src/summary.ts` describes it."""

from math import isfinite
from typing import Any

import numpy as np

from glasstree.arrays import Ints
from glasstree.export.text import remarks
from glasstree.tree.conditions import Choice, Condition
from glasstree.tree.counts import wilson
from glasstree.tree.cut import Cut
from glasstree.tree.surrogate import Surrogate
from glasstree.tree.wording import (
    UNSEEN_GAPS,
    category_text,
    cell_text,
    question_text,
    spoken_text,
    takes_gaps,
    value_text,
)

Json = dict[str, Any]


def summarise(surrogate: Surrogate, cut: Cut) -> Json:
    tree, counts, origin = surrogate.tree, surrogate.counts, surrogate.origin
    used = {feature: at for at, feature in enumerate(tree.features_used(tree.shape.splits))}
    sizes = surrogate.best_cuts.sizes
    nodes = _nodes(surrogate, used)
    for node, cuts in surrogate.best_cuts.openings(sizes):
        nodes[node]["flips"] = _run_ends(cuts)
    answer, baseline = counts.baseline
    return {
        "about": {
            "model": origin.model,
            "data": origin.data,
            "columns": len(tree.features),
            "fingerprint": origin.fingerprint,
            "settings": origin.settings,
            "version": origin.version,
            "remarks": remarks(surrogate),
            "unseenGaps": UNSEEN_GAPS,
        },
        "heldout": surrogate.fidelity_on == "heldout",
        "independentRows": _finite(counts.independent[0]),
        "baseline": {"answer": answer, "fidelity": baseline},
        "classes": [
            {"name": name, "rows": int(rows), "scored": int(scored)}
            for name, rows, scored in zip(
                surrogate.class_names, counts.classes[0], counts.scored_classes[0], strict=True
            )
        ],
        "features": [_feature(surrogate, feature) for feature in used],
        "nodes": nodes,
        "curve": {
            "rules": sizes.tolist(),
            "agreeing": surrogate.best_cuts.totals(counts.agreeing, sizes).tolist(),
        },
        "opened": np.flatnonzero(cut.opened).tolist(),
    }


def _nodes(surrogate: Surrogate, used: dict[int, int]) -> list[Json]:
    tree, counts = surrogate.tree, surrogate.counts
    low, high = wilson(counts.fidelity, counts.independent)
    nodes = []
    for at, split in enumerate(tree.splits):
        node: Json = {
            "says": int(tree.prediction[at]),
            "mix": [[label, rows] for label, rows, _ in counts.present(at)],
            "scored": int(counts.scored[at]),
            "agreeing": int(counts.agreeing[at]),
        }
        if isfinite(low[at]):
            # Rounded outwards, to keep the page small.
            node["interval"] = [np.floor(low[at] * 1e4) / 1e4, np.ceil(high[at] * 1e4) / 1e4]
        if at:
            node["condition"] = _condition(surrogate, at, surrogate.conditions[at])
        if split is not None:
            feature, left = tree.features[split.feature], surrogate.conditions[at + 1]
            node["split"] = {
                "feature": used[split.feature],
                "question": question_text(feature, split, left),
                "right": tree.shape.children(at)[1],
                "gain": float(counts.gini_gain[at]),
            }
        nodes.append(node)
    return nodes


def _condition(surrogate: Surrogate, node: int, condition: Condition) -> Json:
    feature = surrogate.tree.features[condition.feature]
    shown: Json = {
        "clause": surrogate.clauses[node],
        "spoken": spoken_text(feature, condition),
        "cell": cell_text(feature, condition),
        "gaps": takes_gaps(feature, condition),
    }
    if isinstance(condition, Choice):
        # Runs of codes, because a column may have thousands of categories.
        shown["codes"] = _run_ends(np.array(sorted(condition.codes - {feature.gap}), int))
    elif not condition.only_gaps:
        shown["range"] = [_finite(condition.low), _finite(condition.high)]
    return shown


def _feature(surrogate: Surrogate, at: int) -> Json:
    feature, histogram = surrogate.tree.features[at], surrogate.histograms[at]
    shown: Json = {"name": feature.name, "kind": feature.kind, "hasGaps": feature.has_gaps}
    if feature.kind == "category":
        names = [category_text(label) for label in feature.categories]
        return shown | {"bars": histogram.rows[: feature.gap], "categories": names}
    ends = [histogram.low, histogram.high]
    labels = [value_text(feature.kind, float(f"{end:.15g}")) for end in ends]
    return shown | {"bars": histogram.rows, "ends": ends, "endLabels": labels}


def _run_ends(members: Ints) -> list[int]:
    """Rising whole numbers as start, stop, start, stop, ... of their unbroken runs."""
    ends: list[int] = np.setxor1d(members, members + 1, assume_unique=True).tolist()
    return ends


def _finite(number: float) -> float | None:
    return float(number) if isfinite(number) else None
