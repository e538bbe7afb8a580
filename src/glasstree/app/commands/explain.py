"""`glasstree explain`."""

from contextlib import nullcontext
from pathlib import Path

import typer

from glasstree.app import options as opt
from glasstree.app.terminal import deliver, run_with_progress
from glasstree.errors import GlasstreeError


def explain(
    context: typer.Context,
    data: opt.Data,
    model: opt.Model = None,
    trust: opt.Trust = False,
    predictions: opt.Predictions = None,
    train: opt.Train = None,
    target: opt.Target = None,
    threshold: opt.Threshold = 0.5,
    output: opt.Outputs = None,
    as_json: opt.AsJson = False,
    rules: opt.Rules = None,
    level: opt.Level = 0.9,
    dialect: opt.Dialect = None,
    max_rules: opt.MaxRules = 256,
    max_depth: opt.MaxDepth = None,
    holdout: opt.Holdout = 0.2,
    queries: opt.Queries = None,
    search: opt.Search = opt.SearchKind.thorough,
    seed: opt.Seed = 0,
    feature: opt.Features = None,
    min_category_rows: opt.MinCategoryRows = 10,
    groups: opt.Groups = None,
    drop: opt.Drop = None,
    scheduler: opt.Scheduler = None,
    text: opt.Text = None,
    sheet: opt.Sheet = None,
    missing: opt.Missing = None,
    encoding: opt.Encoding = "utf-8",
    decimal: opt.Decimal = None,
    day_first: opt.DayFirst = None,
) -> None:
    """Explain a model on a table, and print its rules."""
    if [model, predictions, train].count(None) != 2:
        raise GlasstreeError("Name the model with one of --model, --predictions and --train.")
    from glasstree.app.inputs import open_model, open_table, read_for
    from glasstree.app.outputs import check_outputs
    from glasstree.app.tasks import Task

    check_outputs(output or [], [data, Path(model or data)])
    box = None if model is None else open_model(model, trust, threshold)
    options = {
        "max_rules": max_rules or None,
        "max_depth": max_depth,
        "holdout": holdout,
        "queries": queries,
        "search": search.value,
        "seed": seed,
        "threshold": threshold,
        "level": level,
        "features": feature,
        "min_category_rows": min_category_rows,
    }
    if train and scheduler:
        raise GlasstreeError("--train works in memory, so it cannot be used with --scheduler.")
    reading = opt.reading(context.params)
    with (
        nullcontext(read_for([], data, text, **reading))
        if train
        else open_table([box] if box else [], data, scheduler, text, **reading)
    ) as table:
        ex = run_with_progress(
            Task(table, data.name, train, predictions, box, target, groups, drop or (), options)
        )
    deliver(ex, output, rules, dialect, as_json=as_json)
