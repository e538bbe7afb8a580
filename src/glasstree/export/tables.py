"""The rules, the features and the curve of an explanation, as data frames."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from glasstree.arrays import Label
from glasstree.tree.counts import ratio, verdicts, wilson
from glasstree.tree.cut import Cut
from glasstree.tree.findings import Segment
from glasstree.tree.surrogate import Surrogate
from glasstree.tree.wording import takes_gaps


def rules_table(surrogate: Surrogate, cut: Cut) -> pd.DataFrame:
    tree, counts, nodes = surrogate.tree, surrogate.counts, cut.rules
    low, high = wilson(counts.fidelity[nodes], counts.independent[nodes])
    columns: dict[str, Any] = {
        "node": nodes,
        "rule": [surrogate.rule_text(node) for node in nodes.tolist()],
        "prediction": surrogate.labels_of(nodes),
        "rows": counts.rows[nodes],
        "heldout_rows": counts.scored[nodes] * (surrogate.fidelity_on == "heldout"),
        "fidelity": counts.fidelity[nodes],
        "fidelity_low": low,
        "fidelity_high": high,
        "verdict": verdicts(low, high, surrogate.level),
        "share": counts.rows[nodes] / counts.rows[0],
        "class_name": [surrogate.class_names[at] for at in tree.prediction[nodes]],
        "depth": tree.shape.depth[nodes],
        "takes_missing": [_features_taking_gaps(surrogate, node) for node in nodes.tolist()],
    }
    if counts.model_right is not None:
        columns["model_accuracy"] = ratio(counts.model_right[nodes], counts.rows[nodes])
    return pd.DataFrame(columns)


def features_table(surrogate: Surrogate, cut: Cut) -> pd.DataFrame:
    tree = surrogate.tree
    split_on, n_features = tree.feature[cut.splitting], len(tree.features)
    gain = np.bincount(split_on, surrogate.counts.gini_gain[cut.splitting], n_features)
    splits = np.bincount(split_on, minlength=n_features)
    table = pd.DataFrame(
        {
            "feature": [feature.name for feature in tree.features],
            "importance": 100 * gain / (gain.sum() or 1),
            "presence": splits / (splits.sum() or 1),
            "splits": splits,
            "kind": [feature.kind for feature in tree.features],
        }
    )
    table[["model_change", "model_change_high", "flag"]] = np.nan, np.nan, ""
    if reliance := surrogate.reliance:
        table["model_change"] = reliance.change
        table["model_change_high"] = wilson(reliance.change, np.array(float(reliance.rows)))[1]
        stand_in = (splits > 0) & (table["importance"] / 100 > reliance.stand_in_above)
        missed = (splits == 0) & (reliance.change > 0)
        table["flag"] = np.select([stand_in, missed], ["stand-in", "model only"], "")
    order = ["importance", "splits", "model_change"]
    return table.sort_values(order, ascending=False, ignore_index=True)


def classes_table(surrogate: Surrogate, cut: Cut) -> pd.DataFrame:
    counts, n_classes = surrogate.counts, len(surrogate.classes)
    says = surrogate.tree.prediction[cut.rules]
    scored = counts.scored_classes[0]
    return pd.DataFrame(
        {
            "label": surrogate.classes,
            "class_name": surrogate.class_names,
            "rows": counts.classes[0],
            "heldout_rows": scored * (surrogate.fidelity_on == "heldout"),
            "fidelity": ratio(np.bincount(says, counts.agreeing[cut.rules], n_classes), scored),
            "rules": np.bincount(says, minlength=n_classes),
        }
    )


def curve_table(surrogate: Surrogate) -> pd.DataFrame:
    counts, sizes = surrogate.counts, surrogate.best_cuts.sizes
    fidelity = surrogate.best_cuts.totals(counts.agreeing, sizes) / counts.scored[0]
    low, high = wilson(fidelity, counts.independent[0])
    return pd.DataFrame(
        {
            "rules": sizes,
            "nodes": 2 * sizes - 1,
            "fidelity": fidelity,
            "fidelity_low": low,
            "fidelity_high": high,
        }
    )


def segments_table(
    surrogate: Surrogate, segments: Sequence[Segment], *, blind: bool
) -> pd.DataFrame:
    """Blind spots and model errors get their own column names, so neither passes for the other."""
    rate, other = ("disagreement", "rules_say") if blind else ("error_rate", "truth")
    labels, heldout = [*surrogate.classes, None], surrogate.fidelity_on == "heldout"

    def label(at: int) -> Label | None:
        return labels[min(at, len(surrogate.classes))]

    spreads = np.array([segment.interval or (np.nan, np.nan) for segment in segments]).reshape(
        -1, 2
    )
    columns: dict[str, Any] = {
        "description": pd.array([segment.description for segment in segments], "string"),
        "rows": np.array([segment.rows for segment in segments], int),
        "heldout_rows": np.array([segment.scored * heldout for segment in segments], int),
        rate: [segment.wrong / segment.scored for segment in segments],
        f"{rate}_low": spreads[:, 0],
        f"{rate}_high": spreads[:, 1],
        "share": [segment.share for segment in segments],
        "model_says": [label(segment.model_says) for segment in segments],
        other: [label(segment.instead_of) for segment in segments],
    }
    if blind:
        columns["cured_at_rules"] = pd.array([segment.cured_at for segment in segments], "Int64")
    return pd.DataFrame(columns)


def _features_taking_gaps(surrogate: Surrogate, node: int) -> list[str]:
    asked = ((surrogate.tree.features[c.feature], c) for c in surrogate.rule_conditions(node))
    return [feature.name for feature, condition in asked if takes_gaps(feature, condition)]
