"""The summary of an explanation."""

from glasstree.export.palette import class_colors
from glasstree.export.summary.changes import summarise_changes
from glasstree.export.summary.groups import summarise_groups
from glasstree.export.summary.lookup import summarise_layout
from glasstree.export.summary.nodes import (
    Json,
    figure_summary,
    list_nodes,
    short,
    tree_nodes,
)
from glasstree.export.summary.scores import summarise_imitation, summarise_score
from glasstree.export.summary.segments import summarise_findings
from glasstree.export.text import remarks
from glasstree.rules.feature_flags import deciding_feature
from glasstree.rules.findings import Findings
from glasstree.rules.rules import Rules
from glasstree.rules.surrogate import Surrogate
from glasstree.rules.tree_rules import TreeRules
from glasstree.rules.wording import UNSEEN_GAPS, value_text
from glasstree.table.columns import label_text
from glasstree.table.dummies import BLANK


def summarise(surrogate: Surrogate, rules: Rules, findings: Findings | None) -> Json:
    tally, origin, cuts = surrogate.tally, surrogate.origin, surrogate.cuts
    used = {feature: at for at, feature in enumerate(cuts.used)}
    answer, baseline = surrogate.baseline
    return {
        "about": {
            "model": origin.model,
            "data": origin.data,
            "fingerprint": origin.fingerprint,
            "settings": origin.settings.model_dump(),
            "version": origin.version,
            "warnings": origin.warnings,
            "remarks": remarks(surrogate)[len(origin.warnings) :],
            "unseenGaps": UNSEEN_GAPS,
        },
        "layout": summarise_layout(surrogate),
        "columns": _columns(surrogate, used),
        "shuffledRows": surrogate.permutation.rows if surrogate.permutation else 0,
        "findings": summarise_findings(surrogate, rules, findings),
        "changes": summarise_changes(surrogate, rules, findings)
        if surrogate.target.comparison
        else None,
        "breakdowns": [summarise_groups(surrogate, each) for each in surrogate.breakdowns],
        "level": origin.settings.level,
        "heldout": surrogate.fidelity_on == "heldout",
        "weighted": bool(origin.weights),
        "sampling": None
        if tally.pairs is None
        else {"tested": short(tally.tested[0]), "pairs": tally.pairs[0]} | vars(tally.dependence),
        "baseline": {"answer": surrogate.target.text(answer), "fidelity": baseline},
        "score": summarise_score(surrogate),
        "imitation": summarise_imitation(surrogate),
        "shape": origin.settings.shape,
        "focus": _focus(surrogate),
        "loneRuleIsWeak": surrogate.lone_rule_is_weak,
        "classes": [
            {
                "name": surrogate.target.text(at) if surrogate.errors is None else "",
                "color": color,
                "rows": int(tally.totals[0, at]),
                "scored": int(tally.scored_totals[at]),
                "tested": float(tally.scored_weights[at]),
            }
            for at, color in enumerate(class_colors(surrogate.target))
        ],
        "features": [_feature(surrogate, feature) for feature in used],
        "nodes": tree_nodes(surrogate, rules.tree, used)
        if isinstance(rules, TreeRules)
        else list_nodes(surrogate, used),
        "curve": {
            "rules": cuts.sizes.tolist(),
            "agreeing": short(cuts.totals([each.hits[:, 0] for each in surrogate.tallies])),
        },
        "opened": rules.opened,
    }


def _columns(surrogate: Surrogate, used: dict[int, int]) -> list[Json]:
    """Every column of the table, whether or not the rules use it."""
    columns: list[Json] = [{"name": feature.title} for feature in surrogate.cuts.features]
    for at, feature in used.items():
        columns[at]["feature"] = feature
    if (deciding := deciding_feature(surrogate)) is not None:
        columns[deciding]["decides"] = True
    if shuffled := surrogate.permutation:
        for at, (column, above) in enumerate(zip(columns, shuffled.stand_in_above, strict=True)):
            column |= {"changed": shuffled.changed[at], "standInAbove": float(above)}
        for column, moved in zip(columns, shuffled.moved, strict=False):
            column |= {"moved": moved, "movedText": surrogate.target.figure(moved)}
    return columns


def _focus(surrogate: Surrogate) -> Json | None:
    curve = [
        {"precision": figure_summary(each.precision), "recall": figure_summary(each.recall)}
        for each in surrogate.catches
    ]
    return {"label": surrogate.target.focus, "curve": curve} if curve else None


def _feature(surrogate: Surrogate, at: int) -> Json:
    feature, histogram = surrogate.cuts.features[at], surrogate.histograms[at]
    shown: Json = {
        "name": feature.title,
        "column": feature.name,
        "kind": feature.kind,
        "hasGaps": feature.has_gaps,
    }
    if feature.special:
        pairs = zip(feature.special, histogram.special, strict=True)
        shown["special"] = [
            {"value": value, "name": name, "rows": rows} for (value, name), rows in pairs
        ]
    if dummies := feature.dummies:
        shown["dummies"] = {"columns": dummies.columns, "blank": BLANK if dummies.blank else None}
    if feature.kind == "category":
        names = [label_text(label) for label in feature.categories]
        shown |= {"names": feature.shown} if feature.names else {}
        if names and not any(isinstance(label, str) for label in feature.categories):
            shown["coded"] = "boolean" if isinstance(feature.categories[0], bool) else "number"
        bars = histogram.rows[: feature.gap]
        return shown | {"bars": bars, "categories": names, "closed": feature.is_declared}
    ends = [histogram.low, histogram.high]
    labels = [value_text(feature.kind, float(f"{end:.15g}")) for end in ends]
    return shown | {"bars": histogram.rows, "ends": ends, "endLabels": labels}
