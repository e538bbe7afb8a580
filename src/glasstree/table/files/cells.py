"""Columns of text as numbers, booleans and dates. What could be read two ways is refused."""

import re
import unicodedata
from dataclasses import dataclass

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from glasstree.errors import GlasstreeError
from glasstree.table.files.sheets import Sheet
from glasstree.table.files.spellings import decimal_mark, is_number, read_dates, read_numbers

GAP_WORDS = {
    *("na", "n/a", "n.a.", "nan", "nat", "null", "none", "nil", "missing", "<na>", "\\n"),
    *("#n/a", "#div/0!", "#value!", "#num!", "#null!", "#ref!", "?", "-", "--", "–", "—", "."),
}
# What a column holds is first judged on this many of its cells.
_GLANCE = 2_000
# A column this full of numbers is one of numbers with a fault in it, not one of text.
_MOSTLY, _MANY_NUMBERS = 0.95, 10


@dataclass(frozen=True)
class Spelling:
    """What the user said of the file's values. None means: tell it from the file."""

    decimal: str | None = None
    missing: tuple[str, ...] | None = None
    text: tuple[str, ...] = ()
    day_first: bool | None = None


def type_cells(sheet: Sheet, spelling: Spelling) -> pd.DataFrame:
    cells = {name: _without(c, spelling.missing or ()) for name, c in sheet.columns.items()}
    marked = {name: _markers_in(c) if spelling.missing is None else [] for name, c in cells.items()}
    values = {n: _without(c, marked[n]) for n, c in cells.items() if n not in spelling.text}

    values = {name: _without_unit(column) for name, column in values.items()}
    numeric = {name: column for name, column in values.items() if _holds_numbers(name, column)}
    decimal = spelling.decimal or decimal_mark(
        {n: c for n, c in numeric.items() if n not in sheet.plain}, sheet.separator
    )
    typed = {
        name: read_numbers(name, column, "." if name in sheet.plain else decimal)
        for name, column in numeric.items()
    }
    for name in values.keys() - numeric.keys():
        if (column := _booleans_or_dates(name, values[name], spelling.day_first)) is not None:
            typed[name] = column

    # A word that marks the gaps among a file's numbers marks those in its text as well.
    gap_words = {word for name in typed for word in marked[name] if word.lower() != "none"}
    for name in cells.keys() - typed.keys():
        if name in spelling.text:
            typed[name] = cells[name]
            continue
        words = [] if _holds_short_codes(cells[name]) else gap_words.intersection(marked[name])
        typed[name] = _one_spelling(_without(cells[name], list(words)))
    return pa.table({name: typed[name] for name in cells}).to_pandas()  # type: ignore[no-any-return]


def _without(column: pa.Array, words: list[str] | tuple[str, ...]) -> pa.Array:
    return pc.if_else(pc.is_in(column, pa.array(words)), None, column) if words else column


def _markers_in(column: pa.Array) -> list[str]:
    short = column.filter(pc.invert(pc.utf8_is_digit(pc.utf8_slice_codeunits(column, -1))))
    words = pc.unique(short)
    found: list[str] = words.filter(
        pc.is_in(pc.utf8_lower(words), pa.array(sorted(GAP_WORDS)))
    ).to_pylist()
    return found


def _without_unit(column: pa.Array) -> pa.Array:
    """Many different numbers that all end in one unit, such as `39.1 mm`, are just numbers."""
    present = column.drop_null()
    unit = (
        re.fullmatch(r"[-+\d.,]*\d( ?[^\W\d][^\d]{0,7})", present[0].as_py())
        if len(present)
        else None
    )
    if not unit or pc.ends_with(present, unit[1]).false_count:
        return column
    bare = pc.utf8_slice_codeunits(column, 0, -len(unit[1]))
    return (
        bare if not is_number(bare).false_count and len(pc.unique(bare)) > _MANY_NUMBERS else column
    )


def _one_spelling(column: pa.Array) -> pa.Array:
    """Values that differ only in how Unicode spells them take the commonest spelling."""
    if not pc.string_is_ascii(column).false_count:
        return column
    values, rows = pc.value_counts(column).flatten()
    values = values.take(pc.array_sort_indices(rows, "descending"))
    forms = pa.array(
        [v and unicodedata.normalize("NFKC", v) for v in values.to_pylist()], values.type
    )
    return values.take(pc.index_in(forms, forms)).take(pc.index_in(column, values))


def _holds_short_codes(column: pa.Array) -> bool:
    """Among codes, NA is Namibia or North America."""
    return bool(pc.all(pc.match_substring_regex(pc.unique(column), "^[A-Z]{2,4}$")).as_py())


def _holds_numbers(name: str, column: pa.Array) -> bool:
    present = column.drop_null()
    if not len(present):
        return True
    if is_number(present[:_GLANCE]).true_count < 0.5 * min(len(present), _GLANCE):
        return False
    numbers = is_number(present)
    if not numbers.false_count:
        # Account and phone numbers would lose digits or their sign.
        return not pc.match_substring_regex(present[:_GLANCE], r"^(\d{19,}|\+\d{8,})$").true_count
    stray = present.filter(pc.invert(numbers))
    # A leading zero makes a code, such as a postcode, whose digits are kept as typed.
    codes = pc.any(pc.utf8_is_digit(stray)).as_py()
    mostly = numbers.true_count >= _MOSTLY * len(present)
    if mostly and not codes and len(pc.unique(present.filter(numbers))) > _MANY_NUMBERS:
        row = pc.index(column, stray[0]).as_py() + 1
        raise GlasstreeError(
            f"column {name!r} holds numbers, but row {row:,} has {stray[0].as_py()!r}. Mend it, "
            "name it with --missing if it marks a gap, or keep the column as text with --text."
        )
    return False


def _booleans_or_dates(name: str, column: pa.Array, day_first: bool | None) -> pa.Array | None:
    first = column.drop_null()[0].as_py()
    if first.lower() in ("true", "false"):
        lower = pc.utf8_lower(column)
        if set(pc.unique(lower).to_pylist()) <= {"true", "false", None}:
            return pc.equal(lower, "true")
    return read_dates(name, column, day_first)
