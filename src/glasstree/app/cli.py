"""The `glasstree` command. Each command imports what it needs, so that `--help` is quick."""

import sys
import time
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import glasstree
from glasstree.app import options as opt
from glasstree.app.kinds import ModelKind
from glasstree.errors import GlasstreeError

if TYPE_CHECKING:
    from glasstree.app.tasks import Task

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.callback(invoke_without_command=True)
def about(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Turn any black-box classifier into a few readable rules."""
    if version or context.invoked_subcommand is None:
        typer.echo(f"glasstree {glasstree.__version__}" if version else context.get_help())
        raise typer.Exit


@app.command()
def demo(output: opt.Outputs = None) -> None:
    """Train a model on census data, explain it and open the page."""
    from glasstree.app.examples import read_example
    from glasstree.app.outputs import check_outputs
    from glasstree.app.tasks import Task

    check_outputs(output or [])
    task = Task(read_example("adult"), "Adult census", ModelKind.boosting, target="income")
    explanation = _run(task)
    _deliver(explanation, output)
    if not output:
        _say(f"The page is at {explanation.show().as_uri()}")


@app.command()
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
        ex = _run(
            Task(table, data.name, train, predictions, box, target, groups, drop or (), options)
        )
    _deliver(ex, output, rules, dialect, as_json=as_json)


@app.command()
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
    _deliver(ex, output, rules, dialect, as_json=as_json)


@app.command()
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
        _say(f"Fidelity {result.fidelity:.4f} is below {min_fidelity}.")
        raise typer.Exit(1)


@app.command()
def export(
    saved: opt.Saved,
    output: opt.Outputs = None,
    rules: opt.Rules = None,
    level: opt.Level = None,
    dialect: opt.Dialect = None,
    as_json: opt.AsJson = False,
) -> None:
    """Print a saved explanation, and write it in other formats."""
    from glasstree.app.outputs import check_outputs

    check_outputs(output or [], [saved])
    ex = glasstree.load(saved)
    _deliver(ex if level is None else ex.at_level(level), output, rules, dialect, as_json=as_json)


@app.command()
def serve(
    context: typer.Context,
    paths: Annotated[list[Path] | None, typer.Argument(help="Tables to offer.")] = None,
    model: opt.Models = None,
    trust: opt.Trust = False,
    port: Annotated[int, typer.Option(help="By default, any free one.", min=0, max=65535)] = 0,
    browser: Annotated[bool, typer.Option(help="Open the address in a browser.")] = True,
    sheet: opt.Sheet = None,
    missing: opt.Missing = None,
    encoding: opt.Encoding = "utf-8",
    decimal: opt.Decimal = None,
    day_first: opt.DayFirst = None,
) -> None:
    """Start the workbench on this machine, and print its address."""
    from glasstree.app.inputs import open_model
    from glasstree.app.server import serving

    models = [open_model(source, trust) for source in model or []]
    serving.serve(paths or [], models, opt.reading(context.params), port, browser=browser)


def _run(task: "Task") -> "glasstree.Explanation":
    from glasstree.app.tasks import run_task
    from glasstree.pipeline.progress import on_standard_error

    started = time.perf_counter()
    with on_standard_error(quiet_seconds=0 if sys.stderr.isatty() else 3) as progress:
        explanation, notices = run_task(task, progress)
    _say(f"Explained {task.data_name} in {time.perf_counter() - started:.1f} s.")
    for notice in notices:
        _say(notice)
    return explanation


def _deliver(
    ex: "glasstree.Explanation",
    paths: Sequence[Path] | None,
    rules: int | None = None,
    dialect: str | None = None,
    *,
    as_json: bool = False,
) -> None:
    from glasstree.app import outputs

    ex = ex.prune(rules=rules) if rules else ex
    # Files come first: a reader that closes the pipe early must not cost them.
    outputs.write_outputs(ex, paths or [], dialect)
    fields = ["fidelity", "fidelity_on", "fidelity_interval", "baseline", "n_rules"]
    typer.echo(outputs.as_json(ex, fields, ex.rules()) if as_json else str(ex))
    for line in [*(ex.notices if as_json else []), *(f"Wrote {path}" for path in paths or [])]:
        _say(line)


def _say(message: str) -> None:
    line = "".join(char if char.isprintable() else " " for char in message)
    typer.echo(line, err=True)


def main() -> None:
    # A pipe's encoding may lack the signs that rules are written with.
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        sys.exit(app(standalone_mode=False))
    except GlasstreeError as error:
        _say(f"Error: {error}")
    except typer.TyperException as error:
        _say(f"Error: {error.format_message()}")
    sys.exit(2)
