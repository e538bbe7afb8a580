"""An evaluation in words, for `print` and for its page. Both keep to the rules of privacy."""

from collections.abc import Callable, Mapping
from math import inf, isnan, nan
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from glasstree.errors import listing
from glasstree.export.segments import missable_text
from glasstree.export.summary.nodes import Json
from glasstree.export.summary.segments import segment_summary
from glasstree.rules.rules import NO_RULE
from glasstree.rules.wording import interval, printable
from glasstree.target.rounding import percent
from glasstree.target.truth import constant_accuracy
from glasstree.version import VERSION

if TYPE_CHECKING:
    from glasstree.analysis.evaluate import Measured

_LISTED = 12
# For each way in which a rule changes: its column, and what that is called.
_MOVES = {
    "rows": ("share", "rows"),
    "fidelity": ("fidelity", "fidelity"),
    "score": ("mean_score", "mean score"),
    "accuracy": ("model_accuracy", "the model's accuracy"),
}
_TRUTH = {"model_accuracy": "The model's accuracy", "model_error": "The model's mean error"}
_NO_SHIFT = (
    "No single rule shifted by more than chance allows with so many rows. "
    "To see every answer that changed, compare the two models."
)


def evaluation_lines(measured: "Measured") -> list[str]:
    shifted = measured.columns[measured.columns["shifted"]]
    columns = [
        f"Column {_title(measured, c['feature'])!r} {c['detail']}."
        for c in shifted.to_dict("records")
    ]
    segments = [
        f"The rules now miss the model on {percent(each.rate, 0)} of the {each.rows:,} rows where "
        f"{each.description}, against {percent(each.elsewhere or 0, 0)} elsewhere."
        for each in measured.private_segments.segments
    ]
    rules = []
    for rule in _changed_first(measured).query("changed != ''").to_dict("records"):
        moves = (
            f"{title} {' → '.join(_then_and_now(measured, rule, column))}"
            for column, title in map(_MOVES.__getitem__, rule["changed"].split(" and "))
        )
        named = "Missed" if rule["node"] == NO_RULE else f"Rule {rule['number']}"
        rules.append(f"{named}, {', '.join(moves)}: {rule['rule']}")
    lines = [
        _verdict(measured),
        *measured.reasons,
        *measured.doubts,
        *_figures(measured),
        *_few(columns, "column"),
    ]
    lines += [
        *segments,
        *(_few(rules, "rule") or [_NO_SHIFT]),
        *measured.notices,
        *_limit(measured),
    ]
    return [*map(printable, lines)]


def summarise_evaluation(measured: "Measured") -> Json:
    renewed, origin, found = measured.renewed, measured.surrogate.origin, measured.private_segments
    table = _changed_first(measured)
    figures = {"share": "Share of rows", "fidelity": "Fidelity"}
    figures |= {"mean_score": "Mean score"} if renewed.errors is not None else {}
    figures |= {name: title for name, title in _TRUTH.items() if name in table}
    kinds = {column: kind for kind, (column, _) in _MOVES.items()}
    return {
        "about": {"model": origin.model, "data": origin.data, "now": measured.title}
        | {"rows": int(renewed.tally.rows[0]), "version": VERSION},
        "verdict": _verdict(measured),
        "limit": "".join(_limit(measured)),
        "reasons": [*measured.reasons, *measured.doubts],
        "figures": _figures(measured),
        "classes": [
            {"name": each["class_name"], "rows": each["rows"], "shifted": each["shifted"]}
            | {name: _shares(each, name) for name in ("share", "fidelity")}
            for each in measured.classes.to_dict("records")
        ],
        "columns": [
            {
                "name": _title(measured, each["feature"]),
                "detail": each["detail"],
                "inRules": each["in_rules"],
            }
            for each in measured.columns[measured.columns["shifted"]].to_dict("records")
        ],
        "columnsCompared": int(measured.columns["distance"].count()),
        "segments": [segment_summary(renewed, each) for each in found.segments],
        "missable": missable_text("new_misses", found.missable),
        "ruleTitles": [*figures.values()],
        "rules": [
            {"number": rule["number"], "rule": rule["rule"], "rows": rule["rows"]}
            | {
                "says": ""
                if rule["node"] == NO_RULE
                else renewed.target.text(measured.cut.says[rule["node"]])
            }
            | {"figures": [_then_and_now(measured, rule, name) for name in figures]}
            | {"changed": [kinds.get(name, "?") in rule["changed"] for name in figures]}
            for rule in table.to_dict("records")
        ],
        "notices": measured.notices,
    }


def _title(measured: "Measured", name: str) -> str:
    return next(feature.title for feature in measured.cut.features if feature.name == name)


def _changed_first(measured: "Measured") -> pd.DataFrame:
    """By about how many rows each one's change touches."""
    table = measured.private_rules
    touched = table["share_shift"].abs() + (table["share"] * table["fidelity_shift"]).abs().fillna(
        0
    )
    return table.iloc[np.lexsort((-touched, table["changed"] == ""))]


def _verdict(measured: "Measured") -> str:
    failed = [*measured.shortfalls, *["The model's answers have shifted."] * bool(measured.reasons)]
    if failed:
        return " ".join(failed)
    shifted = [
        _title(measured, n) for n in measured.columns["feature"][measured.columns["shifted"]]
    ]
    worries = ["its accuracy has fallen"] * measured.accuracy_fell
    if shifted:
        worries.append(f"{listing(shifted, 3)} {'has' if len(shifted) == 1 else 'have'} shifted")
    judged = "are not judged" if measured.max_shift == inf else "are within the limit"
    judged = "may be beyond the limit" if measured.doubts else judged
    return (
        f"Shifts in the model's answers {judged}{', but ' * bool(worries)}{' and '.join(worries)}."
    )


def _limit(measured: "Measured") -> list[str]:
    if measured.max_shift == inf:
        return []
    part = f"{100 * measured.max_shift:g}% of what it was, and at least half a point"
    if measured.now.mean is None:
        return [f"The limit is a sure move in a class's share or in a fidelity of {part}."]
    return [
        f"The limit is a sure move in the mean of {measured.max_shift:g} standard deviations, or "
        f"in the fidelity or R² of {part}."
    ]


def _figures(measured: "Measured") -> list[str]:
    renewed, nodes, catches, lines = measured.renewed, measured.cut.nodes, measured.catches, []
    for name in ("recall", "precision") if catches else ():
        spread = catches[f"{name}_interval"]
        aside = f" (95% interval {interval(*spread)})" if spread else ""
        was = percent(catches[f"{name}_before"])
        lines.append(f"The {name} is {percent(catches[name])}{aside}, against {was} before.")
    if catches:
        lines[-1] += " Both are the rules', of the model's flags, and not the model's own."
    share, low, high, _ = map(float, renewed.tally.overall(nodes))
    was = percent(measured.before.overall.share[0])
    lines.append(
        f"The rules match the model on {percent(share)} of {renewed.tally.rows[0]:,} rows (95% "
        f"interval {interval(low, high)}), against {was} before."
    )
    if (r2 := renewed.r2(nodes)) and (was_r2 := measured.surrogate.r2(nodes)):
        now, was = (percent(float(each.share)) for each in (r2, was_r2))
        lines[-1] += f" They explain {now} of its variation, against {was}."
    for name, (value, before) in measured.private_truth.items():
        if name in _TRUTH and not isnan(value):
            text = _writer(measured, name)
            against = "" if isnan(before) else f", against {text(before)} before"
            blind = constant_accuracy(measured.private_truth.get("observed", [nan])[0])
            lines.append(
                f"{_TRUTH[name]} is {text(value)}{against}.{blind * (name == 'model_accuracy')}"
            )
    return lines


def _writer(measured: "Measured", column: str) -> Callable[[float], str]:
    return measured.renewed.target.figure if column in ("mean_score", "model_error") else percent


def _then_and_now(measured: "Measured", rule: Mapping[Any, Any], column: str) -> list[str]:
    return [_writer(measured, column)(rule[name]) for name in (f"{column}_before", column)]


def _shares(line: Mapping[Any, Any], column: str) -> list[float | None]:
    return [None if isnan(line[name]) else line[name] for name in (f"{column}_before", column)]


def _few(lines: list[str], noun: str) -> list[str]:
    more = len(lines) - _LISTED
    return lines if more < 2 else [*lines[:_LISTED], f"{more:,} more {noun}s shifted."]
