"""The rules, the features and the curve of an explanation, as data frames."""

from typing import Any

import numpy as np
import pandas as pd

from glasstree.arrays import Array, Ints
from glasstree.tree.conditions import deciding_nodes
from glasstree.tree.counts import ratio, wilson
from glasstree.tree.cut import Cut
from glasstree.tree.surrogate import Surrogate
from glasstree.tree.wording import takes_gaps


def labels_of(surrogate: Surrogate, nodes: Ints) -> Array:
    """Each node's answer, in the model's own values."""
    classes = pd.Series(surrogate.classes).to_numpy()
    return np.asarray(classes[surrogate.tree.prediction[nodes]])


def rules_table(surrogate: Surrogate, cut: Cut) -> pd.DataFrame:
    tree, counts, nodes = surrogate.tree, surrogate.counts, cut.rules
    low, high = wilson(counts.fidelity[nodes], counts.independent[nodes])
    columns: dict[str, Any] = {
        "node": nodes,
        "rule": [" and ".join(surrogate.rule_clauses(node)) for node in nodes.tolist()],
        "prediction": labels_of(surrogate, nodes),
        "rows": counts.rows[nodes],
        "heldout_rows": counts.scored[nodes] * (surrogate.fidelity_on == "heldout"),
        "fidelity": counts.fidelity[nodes],
        "fidelity_low": low,
        "fidelity_high": high,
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
    return table.sort_values(["importance", "splits"], ascending=False, ignore_index=True)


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


def _features_taking_gaps(surrogate: Surrogate, node: int) -> list[str]:
    features = surrogate.tree.features
    asked = (surrogate.conditions[at] for at in deciding_nodes(surrogate.tree, node))
    return [features[c.feature].name for c in asked if takes_gaps(features[c.feature], c)]
