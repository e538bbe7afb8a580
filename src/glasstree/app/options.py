"""The options that several commands share, in groups that each command takes whole."""

from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from enum import StrEnum
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

import typer

from glasstree.errors import GlasstreeError


class TargetKind(StrEnum):
    classes = "class"
    score = "score"


class ShapeKind(StrEnum):
    tree = "tree"
    list = "list"


class SearchKind(StrEnum):
    thorough = "thorough"
    greedy = "greedy"


def option(panel: str, text: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel=panel, **settings)


def column(panel: str, text: str, *names: str) -> Any:
    return option(panel, text, *names, metavar="COLUMN")


_MODEL, _FILE = "A model's file, folder or address.", "A file to write, in its extension's format."
Data = Annotated[Path, typer.Argument(help="A CSV, TSV, Excel, Parquet or JSON Lines file.")]
Saved = Annotated[Path, typer.Argument(help="A saved explanation (.json).")]
Model = Annotated[str | None, option("Model", _MODEL, metavar="FILE_OR_URL")]
Models = Annotated[
    list[str] | None, option("Model", f"{_MODEL} Repeatable.", metavar="FILE_OR_URL")
]
Predictions = Annotated[str | None, column("Model", "The model's stored answers.")]
Groups = Annotated[str | None, column("Table", "Hold out each of its values whole.")]
Weights = Annotated[str | None, column("Table", "The weight of each row.")]
By = Annotated[list[str] | None, column("Table", "Break the figures down by it. Repeatable.")]
Target = Annotated[str | None, column("Model", "The true labels.")]
Drop = Annotated[list[str] | None, column("Table", "Leave it out. Repeatable.")]
Dictionary = Annotated[
    Path | None, option("Rules", "Words for the columns, in TOML.", metavar="FILE")
]
Scheduler = Annotated[str | None, option("Table", "A Dask cluster's address, to read Parquet on.")]
Files = Annotated[
    list[Path] | None, option("Output", f"{_FILE} Repeatable.", "--output", "-o", metavar="FILE")
]
Dialect = Annotated[str | None, option("Output", "Needed for .sql, such as postgres.")]
AsJson = Annotated[bool, option("Output", "Print one JSON object.", "--json")]


@dataclass(frozen=True)
class Output:
    output: Files = None
    as_json: AsJson = False
    rules: Annotated[int | None, option("Output", "Cut to at most this many rules.", min=1)] = None
    level: Annotated[float | None, option("Output", "The fidelity of a reliable rule.")] = None
    dialect: Dialect = None


@dataclass(frozen=True)
class Roles:
    """Columns that are more than, or other than, the model's inputs."""

    target: Target = None
    by: By = None
    groups: Groups = None
    sample_weight: Weights = None
    drop: Drop = None


@dataclass(frozen=True)
class Access:
    """Options of `load_model`."""

    trust: Annotated[bool, option("Model", "Load a format that can run code.", "--trust")] = False
    timeout: Annotated[float, option("Model", "The seconds that an endpoint has to answer.")] = 60
    batch_rows: Annotated[int, option("Model", "The most rows in a request.", min=1)] = 1_000
    model_output: Annotated[str | None, option("Model", "An endpoint's output to use.")] = None

    def arguments(self) -> dict[str, Any]:
        return {name.removeprefix("model_"): value for name, value in vars(self).items()}


@dataclass(frozen=True)
class Fitting:
    """Options of `explain`."""

    threshold: Annotated[float, option("Model", "Above this, a probability is positive.")] = 0.5
    imitate: Annotated[TargetKind | None, option("Model", "What the rules imitate.")] = None
    focus: Annotated[str | None, option("Model", "The class that matters.")] = None
    miss_cost: Annotated[float | None, option("Model", "How many false flags a miss is worth.")] = (
        None
    )
    tolerance: Annotated[float | None, option("Model", "How near a score a rule must be.")] = None
    shape: Annotated[ShapeKind | None, option("Rules", "A tree, or a list read from the top.")] = (
        None
    )
    max_conditions: Annotated[int, option("Rules", "The most conditions in a list's rule.")] = 4
    max_rules: Annotated[int, option("Rules", "The most rules in all; 0 for no limit.")] = 256
    max_depth: Annotated[int | None, option("Rules", "The most splits above a rule.")] = None
    min_rows: Annotated[int | None, option("Rules", "The fewest fitted rows in a rule.")] = None
    holdout: Annotated[float, option("Rules", "The share of rows that measures fidelity.")] = 0.2
    queries: Annotated[int | None, option("Rules", "Synthetic rows to put to the model.")] = None
    search: Annotated[SearchKind, option("Rules", "Improve the rules, or not.")] = (
        SearchKind.thorough
    )
    seed: Annotated[int, option("Rules", "The same seed gives the same rules.")] = 0
    features: Annotated[
        list[str] | None, column("Rules", "Only these. Repeatable.", "--feature")
    ] = None
    dictionary: Dictionary = None
    min_category_rows: Annotated[int, option("Rules", "A rarer value is never named.")] = 10

    def arguments(self) -> dict[str, Any]:
        plain = {name: each.value for name, each in vars(self).items() if isinstance(each, StrEnum)}
        return vars(self) | plain | {"max_rules": self.max_rules or None}


@dataclass(frozen=True)
class Reading:
    """Options of `read_table`."""

    text: Annotated[list[str] | None, column("Table", "Keep it as typed. Repeatable.")] = None
    sheet: Annotated[str | None, option("Table", "A workbook's sheet.")] = None
    header: Annotated[int | None, option("Table", "The header's line, from 1.", min=1)] = None
    no_header: Annotated[bool, option("Table", "Call the columns x0, x1...", "--no-header")] = False
    separator: Annotated[str | None, option("Table", "The character between cells.")] = None
    missing: Annotated[list[str] | None, option("Table", "A word for a gap. Repeatable.")] = None
    encoding: Annotated[str, option("Table", "The encoding of a text file.")] = "utf-8"
    decimal: Annotated[str | None, option("Table", "The decimal mark, if it is unclear.")] = None
    day_first: Annotated[
        bool | None, option("Table", "The order in dates, if unclear.", "--day-first/--month-first")
    ] = None
    first_year: Annotated[int | None, option("Table", "The earliest two-digit year.")] = None

    def arguments(self) -> dict[str, Any]:
        if self.no_header and self.header:
            raise GlasstreeError("Pass --header or --no-header, not both.")
        given = vars(self) | {"text": self.text or ()}
        return {**given, "header": False} if given.pop("no_header") else given


def flattened(command: Callable[..., None]) -> Callable[..., None]:
    """Typer reads options from a signature, so this spells out the fields of each group."""
    own = signature(command).parameters
    groups = {name: p.annotation for name, p in own.items() if is_dataclass(p.annotation)}

    def run(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{field.name: given.pop(field.name) for field in fields(group)})  # type: ignore[operator]
        command(**given)

    flat = [
        each.replace(kind=Parameter.KEYWORD_ONLY)
        for name, whole in own.items()
        for each in (signature(whole.annotation).parameters.values() if name in groups else [whole])
    ]
    run.__name__, run.__doc__ = command.__name__, command.__doc__
    run.__signature__ = Signature(flat)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in flat}
    return run
