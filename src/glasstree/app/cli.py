"""The `glasstree` command. Each command imports what it needs, so that `--help` is quick."""

import sys
import time
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import glasstree
from glasstree.app.kinds import ModelKind
from glasstree.errors import GlasstreeError

if TYPE_CHECKING:
    from glasstree.app.tasks import Task

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


class Search(StrEnum):
    thorough = "thorough"
    greedy = "greedy"


def option(panel: str, text: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel=panel, **settings)


def column(panel: str, text: str) -> Any:
    return option(panel, text, metavar="COLUMN")


Outputs = Annotated[
    list[Path] | None,
    option("Output", "Write a page (.html) or a saved file (.json). Repeatable.", "--output", "-o"),
]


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
def demo(output: Outputs = None) -> None:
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
    data: Annotated[Path, typer.Argument(help="The table: a CSV or TSV file.")],
    predictions: Annotated[str | None, column("Model", "The model's stored answers.")] = None,
    train: Annotated[
        ModelKind | None, option("Model", "Train on half the rows, and explain the other half.")
    ] = None,
    target: Annotated[str | None, column("Model", "The true labels.")] = None,
    threshold: Annotated[float, option("Model", "Where a probability turns positive.")] = 0.5,
    output: Outputs = None,
    as_json: Annotated[bool, option("Output", "Print one JSON object.", "--json")] = False,
    rules: Annotated[int | None, option("Output", "Cut to at most this many rules.", min=1)] = None,
    max_rules: Annotated[int, option("Tree", "Rules in the whole tree; 0 for no limit.")] = 256,
    max_depth: Annotated[int | None, option("Tree", "The most splits above a rule.")] = None,
    holdout: Annotated[float, option("Tree", "The share of rows that measures fidelity.")] = 0.2,
    queries: Annotated[int | None, option("Tree", "Synthetic rows to put to the model.")] = None,
    search: Annotated[
        Search, option("Tree", "Improve the splits, or only grow.")
    ] = Search.thorough,
    seed: Annotated[int, option("Tree", "The same seed gives the same tree.")] = 0,
    feature: Annotated[
        list[str] | None, column("Tree", "Rules use only these. Repeatable.")
    ] = None,
    min_category_rows: Annotated[int, option("Tree", "Rarer values are never named.")] = 10,
    groups: Annotated[str | None, column("Table", "Hold out each of its values whole.")] = None,
    drop: Annotated[list[str] | None, column("Table", "Leave it out. Repeatable.")] = None,
    text: Annotated[list[str] | None, column("Table", "Keep it as typed. Repeatable.")] = None,
    missing: Annotated[list[str] | None, option("Table", "A word for a gap. Repeatable.")] = None,
    encoding: Annotated[str, option("Table", "The encoding of a text file.")] = "utf-8",
    decimal: Annotated[str | None, option("Table", "The decimal mark, if it is unclear.")] = None,
    day_first: Annotated[
        bool | None, option("Table", "The order in dates, if unclear.", "--day-first/--month-first")
    ] = None,
) -> None:
    """Explain a model on a table, and print its rules."""
    if [predictions, train].count(None) != 1:
        raise GlasstreeError("Name the model with one of --predictions and --train.")
    from glasstree.app.outputs import check_outputs
    from glasstree.app.tasks import Task

    check_outputs(output or [], [data])
    table = glasstree.read_table(
        data,
        encoding=encoding,
        decimal=decimal,
        missing=missing,
        text=text or (),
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
        Task(table, data.name, train, predictions, target, groups, drop or (), options)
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
