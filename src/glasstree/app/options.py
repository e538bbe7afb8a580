"""The options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from glasstree.app.kinds import ModelKind


class SearchKind(StrEnum):
    thorough = "thorough"
    greedy = "greedy"


def option(panel: str, text: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel=panel, **settings)


def column(panel: str, text: str) -> Any:
    return option(panel, text, metavar="COLUMN")


Data = Annotated[Path, typer.Argument(help="A CSV, TSV, Excel, Parquet or JSON Lines file.")]

Model = Annotated[
    str | None, option("Model", "A model's file, folder or address.", metavar="FILE_OR_URL")
]
Trust = Annotated[bool, option("Model", "Load a format that can run code.", "--trust")]
Predictions = Annotated[str | None, column("Model", "The model's stored answers.")]
Train = Annotated[ModelKind | None, option("Model", "Train on half the rows; explain the rest.")]
Target = Annotated[str | None, column("Model", "The true labels.")]
Threshold = Annotated[float, option("Model", "A probability above this is the positive class.")]

Outputs = Annotated[
    list[Path] | None,
    option(
        "Output",
        "A file to write, in its extension's format. Repeatable.",
        "--output",
        "-o",
        metavar="FILE",
    ),
]
AsJson = Annotated[bool, option("Output", "Print one JSON object.", "--json")]
Rules = Annotated[int | None, option("Output", "Cut to at most this many rules.", min=1)]

MaxRules = Annotated[int, option("Tree", "The most rules in the whole tree; 0 for no limit.")]
MaxDepth = Annotated[int | None, option("Tree", "The most splits above a rule.")]
Holdout = Annotated[float, option("Tree", "The share of rows that measures fidelity.")]
Queries = Annotated[int | None, option("Tree", "How many synthetic rows the model is asked.")]
Search = Annotated[SearchKind, option("Tree", "Improve the splits, or only grow.")]
Seed = Annotated[int, option("Tree", "The same seed gives the same tree.")]
Features = Annotated[list[str] | None, column("Tree", "Rules use only these. Repeatable.")]
MinCategoryRows = Annotated[int, option("Tree", "A value in fewer rows is never named.")]

Groups = Annotated[str | None, column("Table", "Hold out each of its values whole.")]
Drop = Annotated[list[str] | None, column("Table", "Leave it out. Repeatable.")]
Sheet = Annotated[str | None, option("Table", "A workbook's sheet.")]
Text = Annotated[list[str] | None, column("Table", "Keep it as typed. Repeatable.")]
Missing = Annotated[
    list[str] | None, option("Table", "A word that means a gap. Repeatable.", metavar="WORD")
]
Encoding = Annotated[str, option("Table", "The encoding of a text file.")]
Decimal = Annotated[str | None, option("Table", "The decimal mark, if it is unclear.")]
DayFirst = Annotated[
    bool | None,
    option("Table", "The order in dates, if it is unclear.", "--day-first/--month-first"),
]
Scheduler = Annotated[
    str | None, option("Table", "Read Parquet on this Dask cluster.", metavar="ADDRESS")
]

Saved = Annotated[Path, typer.Argument(help="A saved explanation (.json).")]
Models = Annotated[
    list[str] | None,
    option("Model", "A model's file, folder or address. Repeatable.", metavar="FILE_OR_URL"),
]
Dialect = Annotated[str | None, option("Output", "The SQL dialect, such as postgres or sqlite.")]
Level = Annotated[float | None, option("Output", "The fidelity that a reliable rule reaches.")]


def reading(given: dict[str, Any]) -> dict[str, Any]:
    """The options of `read_table` among a command's."""
    chosen = {name: given[name] for name in ("sheet", "encoding", "decimal", "day_first")}
    return chosen | {"missing": given["missing"] or None}
