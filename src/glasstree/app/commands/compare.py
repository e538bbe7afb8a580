"""`glasstree compare`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import glasstree
from glasstree.app import options as opt
from glasstree.app.terminal import deliver
from glasstree.errors import GlasstreeError


def compare(
    context: typer.Context,
    data: opt.Data,
    model: opt.Models = None,
    predictions: Annotated[
        list[str] | None, opt.column("Model", "Stored answers. Repeatable.")
    ] = None,
    trust: opt.Trust = False,
    threshold: opt.Threshold = 0.5,
    output: opt.Outputs = None,
    as_json: opt.AsJson = False,
    rules: opt.Rules = None,
    dialect: opt.Dialect = None,
    max_depth: opt.MaxDepth = None,
    holdout: opt.Holdout = 0.2,
    queries: opt.Queries = None,
    seed: opt.Seed = 0,
    groups: opt.Groups = None,
    drop: opt.Drop = None,
    text: opt.Text = None,
    sheet: opt.Sheet = None,
    missing: opt.Missing = None,
    encoding: opt.Encoding = "utf-8",
    decimal: opt.Decimal = None,
    day_first: opt.DayFirst = None,
) -> None:
    """Find rules for where two models disagree. A is the first given, and models come first."""
    if len(model or []) + len(predictions or []) != 2:
        raise GlasstreeError("Name two models, with --model or --predictions.")
    from glasstree.app.inputs import column_named, open_model, read_for
    from glasstree.app.outputs import check_outputs
    from glasstree.blackbox.matching import unused_columns

    check_outputs(output or [], [data, *map(Path, model or [])])
    boxes = [open_model(source, trust, threshold) for source in model or []]
    table = read_for(boxes, data, text, **opt.reading(context.params))
    names = list(table.columns)
    stored = [column_named(name, names) for name in predictions or []]
    X = table.drop(columns=[*stored, *(column_named(name, names) for name in drop or [])])
    both: list[Any] = [*boxes, *(table[name] for name in stored)]
    titles = [*(box.name for box in boxes), *(f"column “{name}”" for name in stored)]
    ex = glasstree.compare(
        both[0],
        both[1],
        X if stored else X.drop(columns=unused_columns(boxes, list(X.columns))),
        threshold=threshold,
        max_depth=max_depth,
        holdout=holdout,
        queries=queries,
        seed=seed,
        groups=None if groups is None else table[column_named(groups, names)],
        model_name=f"A ({titles[0]}) against B ({titles[1]})",
        data_name=data.name,
    )
    deliver(ex, output, rules, dialect, as_json=as_json)
