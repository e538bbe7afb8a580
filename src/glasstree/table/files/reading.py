"""A file as a data frame."""

import json
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

import pandas as pd
import pyarrow as pa

from glasstree.errors import GlasstreeError, Unclear
from glasstree.table.as_typed import AsTyped
from glasstree.table.conversions import exact_frame
from glasstree.table.files.cells import type_cells
from glasstree.table.files.delimited import read_delimited
from glasstree.table.files.json_lines import JSON_LINES, read_json_lines
from glasstree.table.files.options import Options
from glasstree.table.files.workbooks import WORKBOOKS, read_workbook
from glasstree.table.layout import Layout
from glasstree.table.parquet_files import is_parquet, read_parquet

# Text takes several times its size in memory while it is read.
MAX_FILE_BYTES, _MAX_WORKBOOK_BYTES = 2_000_000_000, 200_000_000
_NOT_LINES = "JSON is read only with one record on each line, from a file that ends in .jsonl."


def read_table(
    path: str | PathLike[str],
    *,
    sheet: str | int | None = None,
    header: int | None = None,
    separator: str | None = None,
    encoding: str = "utf-8",
    decimal: str | None = None,
    missing: Iterable[str] | None = None,
    text: Iterable[str] = (),
    day_first: bool | None = None,
    first_year: int | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, Excel, Parquet or JSON Lines file as people save them.

    Args:
        path: The file. Its extension gives its kind; any other is read as separated text.
        sheet: A workbook's sheet, by name or counting from 0. Needed if several hold a table.
        header: The header's line, counting from 1. False for none: the columns are x0, x1...
        separator: The character between cells. " " stands for any run of spaces and tabs.
        encoding: The encoding of a text file.
        decimal: The decimal mark, "." or ",". It is needed only if no number in the file shows it.
        missing: The words that mean a missing value in every column. An empty cell always does.
        text: Columns to keep as typed, if the file has them, even if they look like numbers.
        day_first: Whether 01/02/2024 is in February. It is needed only if no date shows it.
        first_year: The earliest year that two digits can mean: from 1930, 29 is 2029.
    """
    given = {name: value for name, value in locals().items() if name != "path"}
    if header == 0 and header is not False:
        raise GlasstreeError("header counts lines from 1. For a file with none, pass False.")
    words = {"text": _words(text), "missing": None if missing is None else _words(missing)}
    options = Options.checked(**given | words | ({"header": 0} if header is False else {}))
    if is_parquet(file := Path(path).expanduser()):
        frame = exact_frame(read_parquet(file))
        return AsTyped.attached(frame, Layout((tuple(map(str, frame)),)), {}, {})
    try:
        kind, size = file.suffix.lower(), file.stat().st_size
        if size > (limit := _MAX_WORKBOOK_BYTES if kind in WORKBOOKS else MAX_FILE_BYTES):
            raise GlasstreeError(
                f"it is {size / 1e6:,.0f} MB, and the limit is {limit / 1e6:,.0f} MB. "
                "Parquet has no limit."
            )
        if kind in (".gz", ".bz2", ".xz", ".zst", ".zip", ".json"):
            raise GlasstreeError(_NOT_LINES if kind == ".json" else "it is compressed. Unpack it.")
        if kind in WORKBOOKS:
            return type_cells(read_workbook(file, options), options)
        if kind in JSON_LINES:
            return read_json_lines(_decode(file, encoding), options)
        return type_cells(read_delimited(_decode(file, encoding), options), options)
    except OSError as error:
        raise GlasstreeError(f"Cannot read {path}: {error.strerror or error}.") from error
    except GlasstreeError as error:
        raise error.reworded(lambda cause: f"Cannot read {path}: {cause}") from error
    except (pa.ArrowException, json.JSONDecodeError) as error:
        raise GlasstreeError(f"Cannot read {path}: {error}") from error


def _decode(path: Path, encoding: str) -> str:
    try:
        return path.read_bytes().decode(encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise Unclear(
            f"it is not {encoding} text ({error}).",
            "Name its encoding with --encoding, such as cp1252 or utf-16.",
            "encoding",
        ) from error


def _words(given: Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)
