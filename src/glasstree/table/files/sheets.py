"""Find the table in a sheet of text cells: its header, and its rows without the layout."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from itertools import compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from glasstree.errors import GlasstreeError, Unclear, listing
from glasstree.table.files.spellings import GAP_WORDS, is_number, is_value, read_numbers
from glasstree.table.frames import check_width

_TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)
_YEAR = re.compile(r"(19|20)\d\d").fullmatch
# Among fewer rows, a firm called Total may have their sum by chance.
_ROWS_ABOVE_A_TOTAL = 10


@dataclass(frozen=True)
class Sheet:
    """Trimmed text with null for an empty cell, and the same as `typed`."""

    columns: dict[str, pa.Array]
    typed: dict[str, pa.Array]
    separator: str
    # Columns that use a decimal point, whatever the others do.
    plain: set[str]
    # The names along a line, empty columns too.
    order: tuple[str, ...]


def find_top(rows: list[list[str]]) -> int:
    """The first row that is about as full as the table: titles and notes are shorter."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    if not any(filled):
        raise GlasstreeError("it is empty.")
    width = Counter(len(row) for row in compress(rows, filled)).most_common(1)[0][0]
    fullest = max(n for row, n in zip(rows, filled, strict=True) if len(row) == width)
    enough = max(fullest - 1 - fullest // 4, min(fullest, 2))
    # A saved index leaves the first name empty.
    top, *below = (at for at, n in enumerate(filled) if n and n + (not rows[at][0]) >= enough)
    # A note such as "Exported, 2024-01-05" has a fuller row of words under it.
    fuller = below and filled[below[0]] > filled[top] and not any(map(is_value, rows[below[0]]))
    return below[0] if fuller and any(map(is_value, rows[top])) else top


def tidy(names: list[str], typed: list[pa.Array], header: int | None, separator: str = "") -> Sheet:
    """Drop the layout: padding, blank rows, repeated headers and a total."""
    cells = [_trimmed(column) for column in typed]
    blank = reduce(pc.and_, (pc.equal(column, "") for column in cells))
    layout = pc.or_(blank, reduce(pc.and_, map(pc.equal, cells, names)))
    if layout.true_count:
        cells, typed = ([c.filter(pc.invert(layout)) for c in each] for each in (cells, typed))
    if header is None and _is_data(names, cells):
        raise Unclear(
            f"its first row, {listing(names, 4)}, looks like data.",
            "If it has no header, pass --no-header; if that row is the header, name its line with "
            "--header.",
            "header",
        )
    if twice := [name for name, count in Counter(filter(None, names)).items() if count > 1]:
        raise Unclear(f"its header has duplicate column names: {listing(twice)}.", "", "header")
    order = tuple(name or f"Unnamed: {at}" for at, name in enumerate(names))
    sheet, end = Sheet({}, {}, separator, set(), order), len(cells[0]) - _ends_in_total(cells)
    for at, (name, column) in enumerate(zip(names, cells, strict=True)):
        column = pc.if_else(pc.equal(column, ""), None, column)[:end]
        if name or column.null_count < end:
            sheet.columns[order[at]], sheet.typed[order[at]] = column, typed[at][:end]
    return sheet


def column_names(top: list[str], header: int | None) -> list[str]:
    check_width(len(top))
    return [f"x{at}" if header == 0 else name.strip() for at, name in enumerate(top)]


def _trimmed(column: pa.Array) -> pa.Array:
    # The parser takes a quote after a space for part of the text.
    if pc.starts_with(column, ' "').true_count:
        column = pc.replace_substring_regex(column, r'^ "(.*)" *$', r"\1")
    return pc.utf8_trim_whitespace(column)


def _is_data(names: list[str], cells: list[pa.Array]) -> bool:
    """Whether a first row is like those below: no word of it heads numbers or dates."""
    named = {n: c for n, c in zip(names, cells, strict=True) if n and n.lower() not in GAP_WORDS}
    recurs = {name for name, column in named.items() if pc.index(column, name).as_py() >= 0}
    under = {name: [*filter(is_value, column[:20].to_pylist())] for name, column in named.items()}
    values = [name for name in named if is_value(name)]
    if any(under[name] for name in named.keys() - recurs - set(values)):
        return False
    # pandas numbers its columns, and a wide table may have one for each year.
    counted = values == [*map(str, range(len(values)))] or values[:4] == [*"1234"]
    new = all(name not in recurs and under[name][:1] != ["1"] for name in values)
    years = all(_YEAR(name) and not all(map(_YEAR, under[name] or "-")) for name in values)
    if values:
        return not (years or (counted and (new or len(values) > 3)))
    return len(recurs) >= len(named) / 2 > 0


def _ends_in_total(cells: list[pa.Array]) -> bool:
    """The last row starts with a word such as Total, and some figure in it is a sum."""
    last = [column[-1].as_py() for column in cells if len(column) > _ROWS_ABOVE_A_TOTAL]
    for column in cells if _TOTAL.fullmatch(next(filter(None, last), "")) else ():
        for mark in ".," if is_number(column[-1:]).true_count else "":
            with suppress(GlasstreeError):
                numbers, _ = read_numbers("", column.filter(is_number(column)), mark)
                *above, total = numbers.to_pylist()
                if total and np.isclose(sum(above), total, rtol=1e-4):
                    return True
    return False
