"""The rules, the features and the classes of an explanation, as data frames."""

from typing import Any

import numpy as np
import pandas as pd

from glasstree.rules.conditions import takes_gaps
from glasstree.rules.feature_flags import feature_flags
from glasstree.rules.interval import ratio, wilson
from glasstree.rules.per_class import catch_by_rule, class_fidelity
from glasstree.rules.rules import NO_RULE, Rules
from glasstree.rules.surrogate import Surrogate


def rules_table(surrogate: Surrogate, rules: Rules) -> pd.DataFrame:
    target, tally, nodes = surrogate.target, surrogate.tally, rules.nodes
    fidelity, low, high, _ = (values[nodes] for values in tally.fidelity)
    columns: dict[str, Any] = {
        "node": nodes,
        "rule": rules.texts(),
        "prediction": target.values(rules.says[nodes]),
        "rows": tally.rows[nodes],
        "heldout_rows": tally.heldout[nodes],
        "fidelity": fidelity,
        "fidelity_low": low,
        "fidelity_high": high,
        "verdict": surrogate.verdicts[nodes],
        "share": tally.share[nodes],
        "class_name": [target.text(says) for says in rules.says[nodes]],
        "depth": rules.shape.depth[nodes],
        "takes_missing": [_features_taking_gaps(rules, node) for node in nodes.tolist()],
        "conditions": [len(rules.conditions(node)) for node in nodes.tolist()],
        "number": rules.numbers(nodes),
    }
    if target.focus is not None:
        columns |= catch_by_rule(tally, rules, target.focus)
    if target.tolerance is not None:
        del columns["class_name"]
    figures = surrogate.truth_figures | surrogate.score_figures
    columns |= {name: values[nodes] for name, values in figures.items()}
    if tally.truth is not None and 0 < tally.truth[0, 0] < tally.rows[0]:
        columns["labelled_rows"] = tally.truth[nodes, 0].astype(int)
    return pd.DataFrame(columns)


def truth_table(surrogate: Surrogate, rules: Rules) -> pd.DataFrame:
    """The figures from true labels in each rule, and on a last line for rows that have none."""
    table, tally, names = (
        rules_table(surrogate, rules),
        surrogate.tally,
        surrogate.target.truth_figures,
    )
    table = table.filter(["node", "rule", "prediction", "rows", *names, "labelled_rows", "number"])
    lacking = tally.rows[0] - table["rows"].sum()
    if not lacking or tally.truth is None or tally.truth_sums is None:
        return table
    (labelled, weight, _), sums = (
        a[0] - a[rules.nodes].sum(axis=0) for a in (tally.truth, tally.truth_sums)
    )
    means = dict(zip(names, ratio(sums, weight * (labelled > 0)), strict=True))
    line = {
        "number": NO_RULE,
        "node": NO_RULE,
        "rule": "no rule",
        "rows": lacking,
        "labelled_rows": int(labelled),
    }
    last = pd.DataFrame([line | means]).filter(list(table))
    return pd.concat([table.astype({"prediction": object}), last], ignore_index=True)


def features_table(surrogate: Surrogate, rules: Rules) -> pd.DataFrame:
    gain, splits = rules.by_feature(surrogate.gains(rules)), rules.by_feature().astype(int)
    importance, shuffled = gain / (gain.sum() or 1), surrogate.permutation
    columns: dict[str, Any] = {
        "feature": [feature.name for feature in rules.features],
        "model_change": shuffled.change if shuffled else np.nan,
        "model_change_high": wilson(shuffled.change, np.array(float(shuffled.rows)))[1]
        if shuffled
        else np.nan,
    }
    if shuffled and shuffled.moved:
        columns["model_move"] = shuffled.moved
    columns |= {
        "importance": 100 * importance,
        "presence": splits / (splits.sum() or 1),
        "splits": splits,
        "kind": [feature.kind for feature in rules.features],
        "flag": feature_flags(surrogate, rules, importance).tolist(),
    }
    if any(feature.label for feature in rules.features):
        columns["label"] = [feature.title for feature in rules.features]
    order = np.lexsort((-splits, -importance, -(shuffled.reaction if shuffled else importance)))
    return pd.DataFrame(columns).iloc[order].reset_index(drop=True)


def classes_table(surrogate: Surrogate, rules: Rules) -> pd.DataFrame:
    target, tally, says = surrogate.target, surrogate.tally, rules.says[rules.nodes]
    labels = target.class_labels()
    return pd.DataFrame(
        {
            "label": labels,
            "class_name": [target.text(at) for at in range(len(labels))],
            "rows": tally.totals[0],
            "heldout_rows": tally.scored_totals * (surrogate.fidelity_on == "heldout"),
            "fidelity": class_fidelity(tally, rules),
            "rules": np.bincount(says, minlength=len(target)),
        }
    )


def _features_taking_gaps(rules: Rules, node: int) -> list[str]:
    asked = ((rules.features[c.feature], c) for c in rules.conditions(node))
    return [feature.name for feature, condition in asked if takes_gaps(feature, condition)]
