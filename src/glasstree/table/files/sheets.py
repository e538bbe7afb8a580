"""Find the table in a sheet of text cells: its header, and its rows without the layout."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from glasstree.errors import GlasstreeError, listing
from glasstree.table.files.spellings import is_number

_TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)
_UNIT = re.compile(r"(?!na|n/a|null|none)[\[(]?([^\W\d]|[-%°$€£])[^\d]{0,11}", re.IGNORECASE)


@dataclass(frozen=True)
class Sheet:
    """Columns of trimmed text, with null for an empty cell. `plain` ones use a decimal point."""

    columns: dict[str, pa.Array]
    separator: str | None
    plain: frozenset[str] = frozenset()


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
