"""Segments, as the view lists them."""

from glasstree.export.segments import missable_text
from glasstree.export.summary.nodes import Json, shown_nodes
from glasstree.rules.findings import Findings, Segment
from glasstree.rules.rules import Rules
from glasstree.rules.surrogate import Surrogate


def summarise_findings(
    surrogate: Surrogate, rules: Rules, findings: Findings | None
) -> Json | None:
    if findings is None:
        return None
    errors = findings.model_errors
    return {
        "rules": shown_nodes(surrogate, rules),
        "blindSpots": [segment_summary(surrogate, each) for each in findings.blind_spots],
        "withheld": findings.withheld,
        "modelErrors": None if errors is None else [segment_summary(surrogate, e) for e in errors],
        "probability": "model_errors" in findings.missable
        and findings.missable["model_errors"].probability,
        "missable": {name: missable_text(name, each) for name, each in findings.missable.items()},
    }


def segment_summary(surrogate: Surrogate, segment: Segment) -> Json:
    target = surrogate.target
    text = target.text if surrogate.errors is None else target.figure
    plain = ("description", "filter", "rows", "scored", "rate", "interval", "elsewhere", "share")
    shown = {name: getattr(segment, name) for name in plain} | {
        "modelSays": text(segment.model_says),
        "insteadOf": text(segment.instead_of),
        "curedAt": segment.cured_at,
    }
    if segment.beyond is None and (segment.elsewhere is not None or surrogate.errors is None):
        return shown
    residual = segment.instead_of - segment.model_says
    return shown | {"beyond": segment.beyond and text(segment.beyond), "residual": text(residual)}
