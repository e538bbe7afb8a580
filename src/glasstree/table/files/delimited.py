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

from glasstree.errors import GlasstreeError, Unclear
from glasstree.table.files.options import Options
from glasstree.table.files.sheets import Sheet, column_names, find_top, tidy

# Of two that fit alike, the first wins: commas are the likeliest to be part of the text.
_SEPARATORS = "\t;,|"
_SAMPLED_ROWS, _SAMPLED_CHARACTERS = 200, 4_000_000
_SPARE_SPACE = re.compile(r'("[^"\n]*")|^ +| +(?= |\r|$)', re.MULTILINE)


def read_delimited(text: str, options: Options) -> Sheet:
    header, hint = options.header, re.match(r"sep=(.)\r?\n", text)
    above = header - 1 if header else int(bool(hint))
    text = text[_length_of_lines(text, above) :]
    if "\0" in text[:_SAMPLED_CHARACTERS]:
        raise Unclear(
            "it is not text in that encoding.", "Name another with --encoding.", "encoding"
        )
    separator = options.separator or (hint[1] if hint else _find_separator(text))
    if separator == " ":
        text = _SPARE_SPACE.sub(r"\1", text.replace("\t", " "))
    rows = _sample_rows(text, separator)
    top = 0 if header and rows else find_top([cells for cells, _ in rows])
    names = column_names(rows[top][0], header)
    end = [0, *(line for _, line in rows)][top + (header != 0)]
    cells = _parse(text[_length_of_lines(text, end) :], separator, len(names), above + end)
    return tidy(names, cells, header, separator)


def _length_of_lines(text: str, count: int) -> int:
    return sum(map(len, islice(io.StringIO(text[:_SAMPLED_CHARACTERS], newline=""), count)))


def _find_separator(text: str) -> str:
    best = max(_SEPARATORS, key=lambda mark: _evenness(text, mark) or mark == ",")
    lines = _SPARE_SPACE.sub(r"\1", text[:100_000]).splitlines()[:_SAMPLED_ROWS]
    if not _evenness(text, best) and _evenness("\n".join(lines), " ") > max(0.9 * len(lines), 1):
        raise Unclear(
            "it seems to be separated by spaces.",
            "Pass --separator ' ', or ',' if it is one column.",
            "separator",
        )
    return best


def _sample_rows(text: str, separator: str) -> list[tuple[list[str], int]]:
    """The first rows, each with the line that it ends on."""
    sample = io.StringIO(text[:_SAMPLED_CHARACTERS], newline="")
    reader = csv.reader(sample, delimiter=separator, skipinitialspace=separator != " ")
    try:
        return [(cells, reader.line_num) for cells in islice(reader, _SAMPLED_ROWS)]
    except csv.Error as error:
        raise GlasstreeError(f"line {reader.line_num} cannot be read: {error}.") from error


def _evenness(text: str, separator: str) -> int:
    """How many rows the separator cuts into the same number of cells."""
    try:
        widths = Counter(len(cells) for cells, _ in _sample_rows(text, separator) if cells)
    except GlasstreeError:
        return 0
    width, rows = widths.most_common(1)[0] if widths else (1, 0)
    return rows if width > 1 else 0


def _parse(body: str, separator: str, width: int, lines_above: int) -> list[pa.Array]:
    names = [str(at) for at in range(width)]
    if not body.strip():
        return [pa.array([], pa.large_string())] * width
    uneven: list[Any] = []

    def on_uneven(row: Any) -> str:
        if not uneven and row.text.strip(separator + " \t\x1a"):
            uneven.append(row)
        return "skip"

    table = pyarrow.csv.read_csv(
        pa.py_buffer(body.encode()),
        pyarrow.csv.ReadOptions(column_names=names, block_size=1 << 24),
        pyarrow.csv.ParseOptions(
            delimiter=separator, newlines_in_values=True, invalid_row_handler=on_uneven
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    )
    for row in uneven[:1]:
        found = re.search(rf"(?<![^\r\n]){re.escape(row.text)}(?![^\r\n])", body)
        line = lines_above + 1 + body.count("\n", 0, found.start() if found else 0)
        raise Unclear(
            f"line {line:,} has {row.actual_columns} cells, and the header has {width}: "
            f"{row.text[:60]!r}",
            "",
            "separator",
            "header",
        )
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
