"""Columns of text as numbers, booleans and dates. What could be read two ways is refused."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from glasstree.errors import Unclear
from glasstree.table.as_typed import AsTyped, Cells
from glasstree.table.conversions import exact_frame, with_nan_for_none
from glasstree.table.files import spellings
from glasstree.table.files.options import Options
from glasstree.table.files.sheets import Sheet
from glasstree.table.files.spellings import matching
from glasstree.table.layout import Layout, Spelling
from glasstree.workers import Workers

Result = TypeVar("Result")

# What a column holds is first judged on this many of its cells.
_GLANCE = 2_000
# A column this full of numbers is one of numbers with a fault in it, not one of text.
_MOSTLY, _MANY_NUMBERS = 0.95, 10
_PLAIN = r"^-?(0|[1-9]\d{0,17})(\.\d+)?$"


def type_cells(sheet: Sheet, options: Options) -> pd.DataFrame:
    with Workers() as workers:
        return _typed(sheet, options, workers)


def _typed(sheet: Sheet, options: Options, workers: Workers) -> pd.DataFrame:
    def each(task: Callable[[str, pa.Array], Result], columns: Cells) -> dict[str, Result]:
        return dict(
            zip(columns, workers.map(lambda pair: task(*pair), columns.items()), strict=True)
        )

    cells = {name: _without(c, options.missing or ()) for name, c in sheet.columns.items()}
    marked = each(lambda _, c: _markers_in(c) if options.missing is None else [], cells)
    values = each(
        lambda name, column: spellings.in_plain_digits(_without(column, marked[name])),
        {name: column for name, column in cells.items() if name not in options.text},
    )
    numeric = {name: values[name] for name, holds in each(_holds_numbers, values).items() if holds}
    decimal = options.decimal or spellings.decimal_mark(
        {n: c for n, c in numeric.items() if n not in sheet.plain}, sheet.separator
    )
    read: dict[str, pa.Array] = {}
    spelt = dict.fromkeys(cells, plain := Spelling(options.missing or ()))
    for name, column in numeric.items():
        read[name], sign = spellings.read_numbers(
            name, column, "." if name in sheet.plain else decimal
        )
        # A spreadsheet shows its own numbers in whatever way its user likes.
        spelt[name] = plain if name in sheet.plain else replace(plain, decimal=decimal, sign=sign)
    for name in (name for name in values if name not in numeric):
        if (column := _booleans(values[name])) is not None:
            read[name] = column
        elif dates := spellings.read_dates(
            name, values[name], options.day_first, options.first_year
        ):
            read[name], day_first = dates
            spelt[name] = replace(plain, day_first=day_first, first_year=options.first_year)

    # A word that marks the gaps among a file's numbers marks those in its text as well.
    gap_words = {word for name in read for word in marked[name] if word.lower() != "none"}
    typed = dict(sheet.typed)
    for name, column in typed.items():
        if cells[name].null_count:
            blank = pc.and_(sheet.columns[name].is_null(), pc.not_equal(column, ""))
            typed[name] = column = pc.if_else(pc.or_(cells[name].is_valid(), blank), column, None)
        if name in options.text:
            merges = len(pc.unique(cells[name])) < len(pc.unique(column))
            read[name] = column if merges else cells[name]
        elif name not in read:
            # Among codes, NA is Namibia or North America.
            codes = not matching(pc.unique(cells[name]), "[^A-Z]|^.$|.{5}")
            words = [] if codes else sorted(gap_words)
            read[name] = _without(cells[name], [word for word in words if word in marked[name]])
            spelt[name] = Spelling((*plain.gaps, *words))
    frame = with_nan_for_none(exact_frame(pa.table({name: read[name] for name in cells})))
    return AsTyped.attached(frame, Layout((sheet.order,), sheet.separator, spelt), read, typed)


def _without(column: pa.Array, words: list[str] | tuple[str, ...]) -> pa.Array:
    return pc.if_else(pc.is_in(column, pa.array(words)), None, column) if words else column


def _markers_in(column: pa.Array) -> list[str]:
    marks = pc.is_in(pc.utf8_lower(column), pa.array(sorted(spellings.GAP_WORDS)))
    return list(pc.unique(column.filter(marks)).to_pylist())


def _holds_numbers(name: str, column: pa.Array) -> bool:
    present = column.drop_null()
    if not len(present):
        return True
    # Most columns of numbers are plain, and the full pattern is slow to compile and to run.
    if not any(matching(part, _PLAIN, invert=True) for part in (present[:8], present)):
        return True
    if spellings.is_number(present[:_GLANCE]).true_count < 0.5 * min(len(present), _GLANCE):
        return False
    numbers = spellings.is_number(present)
    if not numbers.false_count:
        # Accounts and phone numbers would lose digits or their sign.
        long = present.filter(pc.greater(pc.binary_length(present), 8))
        return not matching(long, r"^(-?\d{19,}|\+\d{8,})$")
    stray = present.filter(pc.invert(numbers))
    # A leading zero makes a code, such as a postcode, whose digits are kept as typed.
    if matching(stray, r"^0\d+$"):
        return False
    many = len(pc.unique(present.filter(numbers))) > _MANY_NUMBERS
    row = pc.index(column, stray[0]).as_py() + 1
    units = row == len(stray) == 1 and len(present) > 3
    if (many and numbers.true_count >= _MOSTLY * len(present)) or units:
        raise Unclear(
            f"column {name!r} holds numbers, but row {row:,} has {stray[0].as_py()!r}.",
            f"Mend it, name it with --missing if it marks a gap, or {spellings.AS_TEXT}."
            + " Delete a row of units, or name the header's line with --header." * units,
            *("missing", "text", *["header"] * units),
        )
    return False


def _booleans(column: pa.Array) -> pa.Array | None:
    if column.drop_null()[0].as_py().lower() in ("true", "false"):
        lower = pc.utf8_lower(column)
        if set(pc.unique(lower).to_pylist()) <= {"true", "false", None}:
            return pc.equal(lower, "true")
    return None
