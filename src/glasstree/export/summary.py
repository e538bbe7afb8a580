"""Everything that the view draws, computed once. `web/src/summary.ts` describes it."""

from math import isfinite
from typing import Any

import numpy as np

from glasstree.arrays import Ints
from glasstree.export.palette import class_color
from glasstree.export.tables import classes_table, rules_table
from glasstree.export.text import remarks
from glasstree.table.columns import label_text
from glasstree.tree.conditions import Choice, Condition
from glasstree.tree.counts import wilson
from glasstree.tree.cut import Cut
from glasstree.tree.findings import AGREE, Findings, Segment
from glasstree.tree.surrogate import Surrogate
from glasstree.tree.tree import NumberSplit
from glasstree.tree.wording import (
    UNSEEN_GAPS,
    cell_text,
    spoken_text,
    takes_gaps,
    value_text,
)

Json = dict[str, Any]


def summarise(surrogate: Surrogate, cut: Cut, findings: Findings | None) -> Json:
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
            "fingerprint": origin.fingerprint,
            "settings": origin.settings,
            "version": origin.version,
            "remarks": remarks(surrogate),
            "unseenGaps": UNSEEN_GAPS,
        },
        "columns": _columns(surrogate, used),
        "shuffledRows": surrogate.reliance.rows if surrogate.reliance else 0,
        "findings": summarise_findings(surrogate, cut, findings),
        "level": surrogate.level,
        "heldout": surrogate.fidelity_on == "heldout",
        "independentRows": _finite(counts.independent[0]),
        "baseline": {"answer": answer, "fidelity": baseline},
        "classes": [
            {
                "name": name,
                "color": class_color(at),
                "rows": int(counts.classes[0, at]),
                "scored": int(counts.scored_classes[0, at]),
            }
            for at, name in enumerate(surrogate.class_names)
        ],
        "features": [_feature(surrogate, feature) for feature in used],
        "nodes": nodes,
        "curve": {
            "rules": sizes.tolist(),
            "agreeing": surrogate.best_cuts.totals(counts.agreeing, sizes).tolist(),
        },
        "opened": np.flatnonzero(cut.opened).tolist(),
    }


def summarise_findings(surrogate: Surrogate, cut: Cut, findings: Findings | None) -> Json | None:
    if findings is None:
        return None

    def shown(segment: Segment) -> Json:
        names = [*surrogate.class_names, "another class"]
        return {
            "description": segment.description,
            "rows": segment.rows,
            "scored": segment.scored,
            "wrong": segment.wrong,
            "interval": segment.interval,
            "share": segment.share,
            "modelSays": names[min(segment.model_says, len(names) - 1)],
            "insteadOf": names[min(segment.instead_of, len(names) - 1)],
            "curedAt": segment.cured_at,
        }

    errors = findings.model_errors
    return {
        "rules": cut.rules.tolist(),
        "blindSpots": list(map(shown, findings.blind_spots)),
        "modelErrors": None if errors is None else list(map(shown, errors)),
    }


def summarise_changes(surrogate: Surrogate, cut: Cut) -> Json:
    """A comparison of two models, for a tab of another explanation's page."""
    kinds, rules = classes_table(surrogate, cut), rules_table(surrogate, cut)
    # A rule earns a place only if that disagreement is surely commoner there than overall.
    overall = rules["prediction"].map(
        dict(zip(kinds["label"], kinds["rows"] / kinds["rows"].sum(), strict=True))
    )
    rules = rules[
        (rules["fidelity_low"].fillna(rules["fidelity"]) > overall) & (rules["heldout_rows"] != 1)
    ]
    return {
        "name": surrogate.origin.model,
        "rows": int(surrogate.counts.rows[0]),
        "kinds": [
            {
                "name": kind["class_name"],
                "rows": kind["rows"],
            }
            for kind in kinds[kinds["label"] != AGREE].to_dict("records")
        ],
        "rules": [
            {
                "rule": rule["rule"],
                "says": rule["class_name"],
                "rows": rule["rows"],
                "scored": int(surrogate.counts.scored[rule["node"]]),
                "fidelity": rule["fidelity"],
                "spread": [rule["fidelity_low"], rule["fidelity_high"]]
                if rule["heldout_rows"]
                else None,
            }
            for rule in rules[rules["prediction"] != AGREE].to_dict("records")
        ],
    }


def _columns(surrogate: Surrogate, used: dict[int, int]) -> list[Json]:
    """Every column of the table, whether or not the tree uses it."""
    columns: list[Json] = [{"name": feature.name} for feature in surrogate.tree.features]
    for at, feature in used.items():
        columns[at]["feature"] = feature
    if reliance := surrogate.reliance:
        for column, changed, above in zip(
            columns, reliance.changed, reliance.stand_in_above, strict=True
        ):
            column |= {"changed": changed, "standInAbove": float(above)}
    return columns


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
            node["interval"] = [np.floor(low[at] * 1e6) / 1e6, np.ceil(high[at] * 1e6) / 1e6]
        if counts.model_right is not None:
            node["modelRight"] = int(counts.model_right[at])
        if at:
            node["condition"] = _condition(surrogate, at, surrogate.conditions[at])
        if split is not None:
            node["split"] = {
                "feature": used[split.feature],
                "question": surrogate.question(at),
                "right": tree.shape.children(at)[1],
                "gain": float(counts.gini_gain[at]),
            } | (
                {"atMost": _finite(split.threshold), "gapsLeft": split.gaps_left}
                if isinstance(split, NumberSplit)
                else {"left": _run_ends(np.array(sorted(split.left), int))}
            )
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
        names = [label_text(label) for label in feature.categories]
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
