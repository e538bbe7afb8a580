"""A file as a data frame."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

import pandas as pd

from glasstree.errors import GlasstreeError
from glasstree.table.cells import Spelling, type_cells
from glasstree.table.sheets import read_delimited


def read_table(
    path: str | PathLike[str],
    *,
    encoding: str = "utf-8",
    decimal: str | None = None,
    missing: Iterable[str] | None = None,
    text: Iterable[str] = (),
    day_first: bool | None = None,
) -> pd.DataFrame:
    """Read a CSV or TSV file as people save them.

    Args:
        path: The file.
        encoding: The encoding of a text file.
        decimal: The decimal mark, "." or ",". It is needed only if no number in the file shows it.
        missing: The words that mean a missing value in every column. An empty cell always does.
        text: Columns to keep as typed, even if they look like numbers or dates.
        day_first: Whether 01/02/2024 is in February. It is needed only if no date shows it.
    """
    if decimal not in (None, ".", ","):
        raise GlasstreeError(f"decimal must be '.' or ',', not {decimal!r}.")
    spelling = Spelling(
        decimal, None if missing is None else _words(missing), _words(text), day_first
    )
    try:
        return type_cells(read_delimited(Path(path).expanduser(), encoding), spelling)
    except OSError as error:
        raise GlasstreeError(f"Cannot read {path}: {error.strerror or error}.") from error
    except GlasstreeError as error:
        raise GlasstreeError(f"{path}: {error}") from error


def _words(given: Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)
