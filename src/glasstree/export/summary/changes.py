"""A comparison of two models, as the view shows it in a tab."""

from dataclasses import replace

import numpy as np

from glasstree.export.segments import missable_text
from glasstree.export.summary.nodes import Json
from glasstree.export.summary.segments import segment_summary
from glasstree.export.tables import rules_table
from glasstree.rules.findings import Findings
from glasstree.rules.headline import headline
from glasstree.rules.rules import Rules
from glasstree.rules.surrogate import Surrogate
from glasstree.target import Target
from glasstree.target.classes import AGREE, Classes


def summarise_changes(
    surrogate: Surrogate, shown: Rules, findings: Findings | None, page: Target | None = None
) -> Json:
    """Classes get the names that they have on the `page`, if it is another explanation's."""
    if isinstance(target := surrogate.target, Classes) and isinstance(page, Classes):
        surrogate = replace(surrogate, target=target.in_names_of(page))
    summary: Json = {
        "name": surrogate.origin.model,
        "rows": int(surrogate.tally.rows[0]),
        "kinds": [],
        "segments": None,
    }
    if findings and findings.changes is not None:
        summary["segments"] = [segment_summary(surrogate, each) for each in findings.changes]
        summary |= {
            "placed": findings.placed,
            "missable": missable_text("changes", findings.missable["changes"]),
        }
    if not isinstance(target, Classes):
        return summary | {"differences": _differences(surrogate, shown)}
    tally, agree = surrogate.tally, target.numbers([AGREE])[0]
    summary["kinds"] = [
        {
            "name": surrogate.target.text(at),
            "rows": int(tally.totals[0, at]),
            "share": tally.weights[0, at] / tally.weight[0],
        }
        for at in np.argsort(-tally.weights[0], kind="stable").tolist()
        if at != agree and tally.totals[0, at]
    ]
    return summary


def _differences(surrogate: Surrogate, shown: Rules) -> Json:
    """The rules for the difference of two scores, the largest first."""
    table, figure = rules_table(surrogate, shown), surrogate.target.figure
    table = table.iloc[np.argsort(-table["prediction"].abs().to_numpy(), kind="stable")]
    return {
        "headline": headline(surrogate, shown),
        "rules": [
            {"rule": rule["rule"], "rows": rule["rows"]}
            | {"texts": [figure(rule[name]) for name in ("mean_score", "score_low", "score_high")]}
            for rule in table.to_dict("records")
        ],
    }
