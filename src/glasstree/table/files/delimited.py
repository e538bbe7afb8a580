"""Separated text as a sheet of cells."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from glasstree.errors import GlasstreeError
from glasstree.table.files.sheets import Sheet, find_header, tidy
from glasstree.table.frames import check_width

# Of two that fit alike, the first wins: commas are the likeliest to be part of the text.
_SEPARATORS = "\t;,|"
_SAMPLED_ROWS, _SAMPLED_CHARACTERS = 200, 4_000_000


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
