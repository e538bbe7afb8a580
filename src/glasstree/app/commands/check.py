"""`glasstree check`."""

from typing import Annotated

import typer

import glasstree
from glasstree.app import options as opt
from glasstree.app.terminal import say
from glasstree.errors import GlasstreeError


def check(
    context: typer.Context,
    saved: opt.Saved,
    data: opt.Data,
    model: opt.Model = None,
    trust: opt.Trust = False,
    predictions: opt.Predictions = None,
    min_fidelity: Annotated[
        float, opt.option("Output", "Exit with 1 below this.", min=0, max=1)
    ] = 0,
    as_json: opt.AsJson = False,
    groups: opt.Groups = None,
    scheduler: opt.Scheduler = None,
    text: opt.Text = None,
    sheet: opt.Sheet = None,
    missing: opt.Missing = None,
    encoding: opt.Encoding = "utf-8",
    decimal: opt.Decimal = None,
    day_first: opt.DayFirst = None,
) -> None:
    """Measure saved rules on new rows, or against a retrained model."""
    if [model, predictions].count(None) != 1:
        raise GlasstreeError("Name the model with one of --model and --predictions.")
    from glasstree.app import inputs, outputs
    from glasstree.blackbox.matching import unused_columns

    ex = glasstree.load(saved)
    boxes = [] if model is None else [inputs.open_model(model, trust, ex._threshold)]
    features = ex._surrogate.tree.features
    with inputs.open_table(boxes, data, scheduler, text, **opt.reading(context.params)) as table:
        names = inputs.columns_of(table)
        # A model that names no columns gets those of the saved table, and no others.
        spare = unused_columns(boxes, names) if boxes and boxes[0].columns else names
        result = ex.evaluate(
            table,
            boxes[0] if boxes else inputs.column_named(predictions or "", names),
            groups=groups and inputs.column_named(groups, names),
            drop=list(set(spare) - {feature.name for feature in features}),
        )
    fields = ["fidelity", "fidelity_interval", "fidelity_before", "n_rows"]
    typer.echo(outputs.as_json(result, fields, result.rules) if as_json else repr(result))
    if result.fidelity < min_fidelity:
        say(f"Fidelity {result.fidelity:.4f} is below {min_fidelity}.")
        raise typer.Exit(1)
