"""A file as a data frame."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.json

from glasstree.errors import GlasstreeError
from glasstree.table.files.cells import Spelling, type_cells
from glasstree.table.files.delimited import read_delimited
from glasstree.table.files.workbooks import read_workbook

# Text takes several times its size in memory while it is read.
MAX_FILE_BYTES = 2_000_000_000
_MAX_WORKBOOK_BYTES = 200_000_000
_WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".xlsb", ".ods"}


def read_table(
    path: str | PathLike[str],
    *,
    sheet: str | int | None = None,
    encoding: str = "utf-8",
    decimal: str | None = None,
    missing: Iterable[str] | None = None,
    text: Iterable[str] = (),
    day_first: bool | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, Excel, Parquet or JSON Lines file as people save them.

    Args:
        path: The file. Its extension gives its kind; any other is read as separated text.
        sheet: A workbook's sheet, by name or counting from 0. Needed if several hold a table.
        encoding: The encoding of a text file.
        decimal: The decimal mark, "." or ",". It is needed only if no number in the file shows it.
        missing: The words that mean a missing value in every column. An empty cell always does.
        text: Columns to keep as typed, if the file has them, even if they look like numbers.
        day_first: Whether 01/02/2024 is in February. It is needed only if no date shows it.
    """
    if decimal not in (None, ".", ","):
        raise GlasstreeError(f"decimal must be '.' or ',', not {decimal!r}.")
    gaps = None if missing is None else _words(missing)
    spelling = Spelling(decimal, gaps, _words(text), day_first)
    file = Path(path).expanduser()
    kind = file.suffix.lower()
    try:
        if is_parquet(file):
            return _read_parquet(file)
        limit = _MAX_WORKBOOK_BYTES if kind in _WORKBOOKS else MAX_FILE_BYTES
        if (size := file.stat().st_size) > limit:
            raise GlasstreeError(
                f"it is {size / 1e6:,.0f} MB, and the limit is {limit / 1e6:,.0f} MB. "
                "Parquet has no limit."
            )
        if kind in _WORKBOOKS:
            return type_cells(read_workbook(file, sheet), spelling)
        if kind in (".jsonl", ".ndjson"):
            return _read_json_lines(decode(file, encoding), spelling)
        return type_cells(read_delimited(decode(file, encoding)), spelling)
    except OSError as error:
        raise GlasstreeError(f"Cannot read {path}: {error.strerror or error}.") from error
    except (GlasstreeError, pa.ArrowException) as error:
        raise GlasstreeError(f"Cannot read {path}: {error}") from error


def is_parquet(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() in (".parquet", ".pq")


def decode(path: Path, encoding: str) -> str:
    try:
        return path.read_bytes().decode(encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise GlasstreeError(
            f"it is not {encoding} text ({error}). "
            "Name its encoding with --encoding, such as cp1252 or utf-16."
        ) from error


def _read_parquet(path: Path) -> pd.DataFrame:
    path.stat()
    return pd.read_parquet(path)


def _read_json_lines(content: str, spelling: Spelling) -> pd.DataFrame:
    if not content.strip():
        raise GlasstreeError("it is empty.")
    options = pyarrow.json.ReadOptions(block_size=1 << 26)
    table = pyarrow.json.read_json(pa.py_buffer(content.encode()), options)
    for name in set(spelling.text).intersection(table.column_names):
        table = table.set_column(table.column_names.index(name), name, table[name].cast("string"))
    frame: pd.DataFrame = table.to_pandas()
    return frame.mask(frame.isin(spelling.missing)) if spelling.missing else frame


def _words(given: Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)
