"""Find the table in a sheet of text cells: its separator, its header and its rows."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from functools import reduce
from itertools import islice, pairwise
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from glasstree.errors import GlasstreeError, listing
from glasstree.table.frames import check_width
from glasstree.table.spellings import is_number

# Of two that fit alike, the first wins: commas are the likeliest to be part of the text.
_SEPARATORS = "\t;,|"
_TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)
_UNIT = re.compile(r"(?!na|n/a|null|none)[\[(]?([^\W\d]|[-%°$€£])[^\d]{0,11}", re.IGNORECASE)
_SAMPLED_ROWS, _SAMPLED_CHARACTERS = 200, 4_000_000


@dataclass(frozen=True)
class Sheet:
    """Columns of trimmed text, with null for an empty cell. `plain` ones use a decimal point."""

    columns: dict[str, pa.Array]
    separator: str | None
    plain: frozenset[str] = frozenset()


def read_delimited(text: str) -> Sheet:
    hint = re.match(r"sep=(.)\r?\n", text)
    text = text[hint.end() if hint else 0 :]
    sample = text[:_SAMPLED_CHARACTERS]
    if "\0" in sample:
        raise GlasstreeError("it is not text in that encoding. Name another with --encoding.")
    separator = (
        hint[1]
        if hint
        else max(_SEPARATORS, key=lambda mark: _evenness(sample, mark) or mark == ",")
    )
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
        below = next((later for later in range(at + 1, len(rows)) if filled[later]), at)
        # A note such as "Exported, 2024-01-05" has a fuller row of words under it.
        outdone = (
            bool(row and row[0])
            and filled[below] > filled[at]
            and not is_number(pa.array(rows[below], pa.string())).true_count
        )
        if (filled[at] >= enough and not outdone) or index_saved:
            return at
    raise AssertionError("the fullest row is always full enough")


def tidy(names: list[str], cells: list[pa.Array], separator: str | None) -> Sheet:
    """Drop what is layout and not data: padding, blanks, repeated headers, units and a total."""
    names = [name.strip() for name in names]
    cells = [_trimmed(column) for column in cells]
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
    _require_header(names, cells)
    columns = {}
    for at, (name, column) in enumerate(zip(names, cells, strict=True)):
        column = pc.if_else(pc.equal(column, ""), None, column)
        if name or column.null_count < len(column):
            columns[name or f"Unnamed: {at}"] = column
    return Sheet(columns, separator)


def _trimmed(column: pa.Array) -> pa.Array:
    # The parser takes a quote after a space for part of the text.
    if pc.starts_with(column, ' "').true_count:
        column = pc.replace_substring_regex(column, r'^ "(.*)" *$', r"\1")
    return pc.utf8_trim_whitespace(column)


def _require_header(names: list[str], cells: list[pa.Array]) -> None:
    """Numbers above every column of numbers are a row of data, unless they count up evenly."""
    numeric = [
        name for name, column in zip(names, cells, strict=True) if is_number(column[:20]).true_count
    ]
    if numeric and not is_number(pa.array(numeric)).false_count:
        steps = {int(b) - int(a) for a, b in pairwise(numeric) if a.isdecimal() and b.isdecimal()}
        counted = all(map(str.isdecimal, numeric)) and (
            steps <= {1} or (len(numeric) > 2 and min(steps) > 0)
        )
        if not counted:
            raise GlasstreeError("its first row holds data. Add a header of column names.")


def _has_total_row(cells: list[pa.Array]) -> bool:
    """The last row starts with a word such as Total, and some figure in it is a sum."""
    for column in cells:
        if len(column) > 2 and (last := column[-1].as_py()):
            return bool(_TOTAL.fullmatch(last)) and any(map(_ends_in_sum, cells))
    return False


def _ends_in_sum(column: pa.Array) -> bool:
    *above, last = pd.to_numeric(column.to_pandas(), errors="coerce")
    return bool(last and np.isclose(np.nansum(above), last, rtol=1e-4))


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


def _evenness(sample: str, separator: str) -> int:
    """How many rows the separator cuts into the same number of cells."""
    try:
        widths = Counter(len(cells) for cells, _ in _sample_rows(sample, separator) if cells)
    except GlasstreeError:
        return 0
    width, rows = widths.most_common(1)[0] if widths else (1, 0)
    return rows if width > 1 else 0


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
    columns = [column.combine_chunks() for column in table.columns]
    for column in columns if '"' in body and width > 1 else []:
        for cell in column.filter(pc.match_substring(column, "\n"))[:1000].to_pylist():
            lines = cell.splitlines()[1:]
            whole = sum(line.count(separator) == width - 1 for line in lines)
            if whole >= max(len(lines) - 1, 2 if width < 4 else 1):
                raise GlasstreeError(
                    f"a quote is not closed, and swallows the rows after {cell[:30]!r}."
                )
    return columns
