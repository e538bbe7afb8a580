"""The `glasstree` command. Each command imports what it needs, so that `--help` is quick."""

import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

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
    _deliver(explanation, output or [], as_json=False)
    if not output:
        _say(f"The page is at {explanation.show().as_uri()}")


@app.command()
def explain(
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
    sheet: opt.Sheet = None,
    text: opt.Text = None,
    missing: opt.Missing = None,
    encoding: opt.Encoding = "utf-8",
    decimal: opt.Decimal = None,
    day_first: opt.DayFirst = None,
) -> None:
    """Explain a model on a table, and print its rules."""
    if [model, predictions, train].count(None) != 2:
        raise GlasstreeError("Name the model with one of --model, --predictions and --train.")
    from glasstree.app.inputs import open_model, read_for
    from glasstree.app.outputs import check_outputs
    from glasstree.app.tasks import Task

    check_outputs(output or [], [data, Path(model or data)])
    box = None if model is None else open_model(model, trust, threshold)
    table = read_for(
        [box] if box else [],
        data,
        text,
        sheet=sheet,
        missing=missing,
        encoding=encoding,
        decimal=decimal,
        day_first=day_first,
    )
    options = {
        "max_rules": max_rules or None,
        "max_depth": max_depth,
        "holdout": holdout,
        "queries": queries,
        "search": search.value,
        "seed": seed,
        "threshold": threshold,
        "features": feature,
        "min_category_rows": min_category_rows,
    }
    explanation = _run(
        Task(table, data.name, train, predictions, box, target, groups, drop or (), options)
    )
    _deliver(
        explanation.prune(rules=rules) if rules else explanation, output or [], as_json=as_json
    )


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


def _deliver(explanation: "glasstree.Explanation", paths: Sequence[Path], *, as_json: bool) -> None:
    from glasstree.app import outputs

    # Files come first: a reader that closes the pipe early must not cost them.
    for path in paths:
        outputs.write_output(explanation, path)
    typer.echo(outputs.as_json(explanation) if as_json else str(explanation))
    for line in [*(explanation.notices if as_json else []), *(f"Wrote {path}" for path in paths)]:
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
