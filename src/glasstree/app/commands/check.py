"""`glasstree check`."""

from pathlib import Path
from typing import Annotated

import typer

import glasstree
from glasstree.app import options as opt
from glasstree.app.terminal import import_engine, say
from glasstree.errors import GlasstreeError

_SHIFT = "Exit 1 if a share or fidelity moves by this fraction, or a mean by so many SDs. Or inf."
_FIGURES = ("r2", "mean_score", "precision", "recall", "model_accuracy", "model_error")


def check(
    saved: opt.Saved,
    data: opt.Data,
    reading: opt.Reading,
    access: opt.Access,
    model: opt.Model = None,
    predictions: opt.Predictions = None,
    target: opt.Target = None,
    max_shift: Annotated[float, opt.option("Output", _SHIFT, min=0)] = 0.25,
    min_fidelity: Annotated[float, opt.option("Output", "Exit 1 below this.", min=0, max=1)] = 0,
    min_recall: Annotated[float, opt.option("Output", "The same, with a focus.", min=0, max=1)] = 0,
    min_precision: Annotated[float, opt.option("Output", "The same.", min=0, max=1)] = 0,
    min_accuracy: Annotated[
        float, opt.option("Output", "The same, with --target.", min=0, max=1)
    ] = 0,
    output: Annotated[
        Path | None,
        opt.option("Output", "A page to write (.html).", "--output", "-o", metavar="FILE"),
    ] = None,
    as_json: opt.AsJson = False,
    groups: opt.Groups = None,
    sample_weight: opt.Weights = None,
    scheduler: opt.Scheduler = None,
) -> None:
    """Measure saved rules on new rows, or against a retrained model."""
    if [model, predictions].count(None) != 1:
        raise GlasstreeError("Name the model with one of --model and --predictions.")
    import_engine()
    from glasstree.app import loading, outputs

    if output and output.suffix.lower() != ".html":
        raise GlasstreeError(f"Cannot write {output}: it must end in .html.")
    outputs.check_outputs(opt.Output([output] if output else []), [saved, data])
    ex = glasstree.load(saved)
    if (min_recall or min_precision) and ex.recall is None:
        raise GlasstreeError(
            "--min-recall and --min-precision are for rules with a class in focus."
        )
    if min_accuracy and (target is None or ex.r2 is not None):
        raise GlasstreeError("--min-accuracy is for classes, and needs --target.")
    boxes = [] if model is None else [loading.open_model(model, access)]
    with loading.open_table(boxes, data, scheduler, reading) as table:
        names = loading.columns_of(table)
        result = ex.evaluate(
            table,
            boxes[0] if boxes else loading.column_named(predictions or "", names),
            y=target and loading.column_named(target, names),
            max_shift=max_shift,
            groups=groups and loading.column_named(groups, names),
            sample_weight=sample_weight and loading.column_named(sample_weight, names),
        )
    result = result.private().held_to(
        fidelity=min_fidelity,
        recall=min_recall,
        precision=min_precision,
        model_accuracy=min_accuracy,
    )
    if output:
        result.to_html(output)
        say(f"Wrote {output}")
    fields = ["fidelity", "fidelity_interval", "fidelity_before", "n_rows", "shifted", "reasons"]
    known = (name for name in _FIGURES if getattr(result, name) is not None)
    fields += [f"{name}{when}" for name in known for when in ("", "_before")]
    tables = {name: getattr(result, name) for name in ("rules", "classes", "columns", "segments")}
    typer.echo(outputs.as_json(result, fields, tables) if as_json else repr(result))
    for line in result.shortfalls:
        say(line)
    if result.shifted:
        say(f"The shift is beyond --max-shift {max_shift:g}. {' '.join(result.reasons[:3])}")
    if result.shortfalls or result.shifted:
        raise typer.Exit(1)
