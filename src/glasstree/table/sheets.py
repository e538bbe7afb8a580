"""Find the table in a sheet of text cells: its separator, its header and its rows."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from functools import reduce
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from glasstree.errors import GlasstreeError, listing
from glasstree.table.frames import check_width
from glasstree.table.spellings import is_number

_SEPARATORS = ",;\t|"
_TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)
_UNIT = re.compile(r"(?!na|n/a|null|none)[\[(]?([^\W\d]|[-%°$€£])[^\d]{0,11}", re.IGNORECASE)
_SAMPLED_ROWS, _SAMPLED_CHARACTERS = 200, 4_000_000


@dataclass(frozen=True)
class Sheet:
    """Columns of trimmed text, with null for an empty cell."""

    columns: dict[str, pa.Array]
    separator: str | None


def read_delimited(text: str) -> Sheet:
    hint = re.match(r"sep=(.)\r?\n", text)
    text = text[hint.end() if hint else 0 :]
    sample = text[:_SAMPLED_CHARACTERS]
    if "\0" in sample:
        raise GlasstreeError("it is not text in that encoding. Name another with --encoding.")
    separator = hint[1] if hint else max(_SEPARATORS, key=lambda mark: _evenness(sample, mark))
    rows = _sample_rows(sample, separator)
    header = find_header([cells for cells, _ in rows])
    names, line = rows[header]
    check_width(len(names))
    start = sum(map(len, islice(io.StringIO(sample, newline=""), line)))
    return tidy(names, _parse(text[start:], separator, len(names), line), separator)


def find_header(rows: list[list[str]]) -> int:
    """The first row that is about as full as the table: titles and notes are shorter."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    if not any(filled):
        raise GlasstreeError("it is empty.")
    width = Counter(len(row) for row, n in zip(rows, filled, strict=True) if n).most_common(1)[0][0]
    fullest = max(n for row, n in zip(rows, filled, strict=True) if len(row) == width)
    enough = max(fullest - 1 - fullest // 4, min(fullest, 2))
    for at, row in enumerate(rows):
        # A saved index leaves the first name empty.
        index_saved = len(row) == 2 and not row[0] and filled[at] == 1
        if filled[at] >= enough or index_saved:
            return at
    raise AssertionError("the fullest row is always full enough")


def tidy(names: list[str], cells: list[pa.Array], separator: str | None) -> Sheet:
    """Drop what is layout and not data: padding, blanks, repeated headers, units and a total."""
    names = [name.strip() for name in names]
    cells = [pc.utf8_trim_whitespace(column) for column in cells]
    repeats = reduce(pc.and_, map(pc.equal, cells, names))
    blank = reduce(pc.and_, (pc.equal(column, "") for column in cells))
    kept = pc.invert(pc.or_(repeats, blank))
    if kept.false_count:
        cells = [column.filter(kept) for column in cells]
    cells = [
        column[int(_has_units_row(cells)) : len(column) - _has_total_row(cells)] for column in cells
    ]
    if twice := [name for name, count in Counter(filter(None, names)).items() if count > 1]:
        raise GlasstreeError(f"its header has duplicate column names: {listing(twice)}.")
    columns = {}
    for at, (name, column) in enumerate(zip(names, cells, strict=True)):
        column = pc.if_else(pc.equal(column, ""), None, column)
        if name or column.null_count < len(column):
            columns[name or f"Unnamed: {at}"] = column
    return Sheet(columns, separator)


def _has_total_row(cells: list[pa.Array]) -> bool:
    """The last row starts with a word such as Total, which its column holds nowhere else."""
    for column in cells:
        if len(column) > 2 and (last := column[-1].as_py()):
            return bool(_TOTAL.fullmatch(last)) and pc.equal(column, last).true_count == 1
    return False


def _has_units_row(cells: list[pa.Array]) -> bool:
    """The first row has nothing but short words, and only above numbers."""
    filled = [column for column in cells if len(column) > 2 and column[0].as_py()]
    return bool(filled) and all(
        _UNIT.fullmatch(column[0].as_py()) and is_number(column[1:20]).true_count > 1
        for column in filled
    )


def _sample_rows(sample: str, separator: str) -> list[tuple[list[str], int]]:
    """The first rows, each with the line that it ends on."""
    reader = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        return [(cells, reader.line_num) for cells in islice(reader, _SAMPLED_ROWS)]
    except csv.Error as error:
        raise GlasstreeError(f"line {reader.line_num} cannot be read: {error}.") from error


def _evenness(sample: str, separator: str) -> tuple[int, int]:
    """How many rows the separator cuts into the same number of cells, and that number."""
    try:
        widths = Counter(len(cells) for cells, _ in _sample_rows(sample, separator) if cells)
    except GlasstreeError:
        return 0, 0
    width, rows = widths.most_common(1)[0] if widths else (1, 0)
    return (rows, width) if width > 1 else (0, 0)


def _parse(body: str, separator: str, width: int, lines_above: int) -> list[pa.Array]:
    names = [str(at) for at in range(width)]
    if not body.strip():
        return [pa.array([], pa.large_string())] * width
    uneven = []

    def on_uneven(row: Any) -> str:
        if not row.text.strip(separator + " \t\x1a"):
            return "skip"
        uneven.append(row)
        return "error"

    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(body.encode()),
            pyarrow.csv.ReadOptions(column_names=names, block_size=1 << 24),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, invalid_row_handler=on_uneven
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid as error:
        if not uneven:
            raise GlasstreeError(str(error)) from error
        row = uneven[0]
        found = re.search(rf"(?<![^\r\n]){re.escape(row.text)}(?![^\r\n])", body)
        line = lines_above + 1 + body.count("\n", 0, found.start() if found else 0)
        raise GlasstreeError(
            f"line {line:,} has {row.actual_columns} cells, and the header has {width}: "
            f"{row.text[:60]!r}"
        ) from error
    return [column.combine_chunks() for column in table.columns]
