"""The ways that people write gaps, numbers and dates."""

import re
from contextlib import suppress
from typing import Literal

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from glasstree.errors import Unclear, listing

GAP_WORDS = {
    *("na", "n/a", "n.a.", "nan", "nat", "null", "none", "nil", "missing", "<na>", "\\n"),
    *("#n/a", "#div/0!", "#value!", "#num!", "#null!", "#ref!", "?", "-", "--", "–", "—", "."),
}
AS_TEXT = "keep the column as text with --text"
_SPACE, CURRENCY = " \u00a0\u202f", "$€£¥₹"
# Spelt out, as these patterns also run in browsers that know no inline flags.
_INFINITY = "[Ii][Nn][Ff]([Ii][Nn][Ii][Tt][Yy])?"
Mark = Literal[".", ","]
_MARKS: tuple[tuple[Mark, Mark], ...] = ((".", ","), (",", "."))


def _number(decimal: str) -> str:
    group = "[" + (",.".replace(decimal, "")) + f"'’{_SPACE}]"
    lakhs = r"(,\d\d)*" if decimal == "." else ""
    whole = rf"(0|[1-9]\d*|[1-9]\d{{0,2}}{lakhs}({group}\d{{3}})+)"
    digits = rf"({whole}([{decimal}]\d*)?|[{decimal}]\d+)([eE][+-]?\d+)?"
    money = f"([{CURRENCY}][{_SPACE}]?)?"
    amount = f"{money}{digits}([{_SPACE}]?[{CURRENCY}%])?"
    return rf"^({money}[+\-−]?{amount}|\({amount}\)|[+\-−]?{_INFINITY})$"


NUMBER = {mark: _number(mark) for mark in ".,"}
_ZONE = r" ?(Z|UTC|[+-]\d\d(:?\d\d)?)"
_TIME = rf"([T ,]+\d{{1,2}}:\d\d(:\d\d(\.\d+)?)?( ?[AaPp][Mm])?({_ZONE})?)?"
_MONTH = "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"
_DAY_AND_MONTH = r"(\d\d?)[-/.](\d\d?)[-/.]"
_BEFORE_YEAR = rf"({_DAY_AND_MONTH}|\d\d?[- ]{_MONTH}[- ,]+|{_MONTH} \d\d?,? )"
# 2020.1.3 and 3.11.10 are versions, and 10-11-12 is a code.
_DATE = rf"^(\d{{4}}([-/]\d\d?[-/]\d\d?|\.\d\d\.\d\d)|{_BEFORE_YEAR}\d{{4}}){_TIME}$"
_SHORT_YEAR = rf"^{_BEFORE_YEAR}(?P<y>\d\d)(?P<t>{_TIME})$"
_VALUE = re.compile("|".join([*NUMBER.values(), _DATE, _SHORT_YEAR]))


def is_number(cells: pa.Array) -> pa.Array:
    return pc.match_substring_regex(cells, "|".join(NUMBER.values()))


def matching(cells: pa.Array, pattern: str, *, invert: bool = False) -> list[str]:
    """The first such cell, if there is one."""
    found = pc.match_substring_regex(cells, pattern)
    return list(cells.filter(pc.invert(found) if invert else found)[:1].to_pylist())


def is_value(cell: str) -> bool:
    """A number or a date, and so no likely name for a column."""
    return bool(_VALUE.match(cell.strip()))


def in_plain_digits(column: pa.Array) -> pa.Array:
    """Full-width digits, which East Asian keyboards type, are the same digits."""
    wide = pc.string_is_ascii(column).false_count and pc.match_substring_regex(column, "[０-９]")
    return pc.if_else(wide, pc.utf8_normalize(column, "NFKC"), column) if wide else column


def decimal_mark(columns: dict[str, pa.Array], separator: str) -> Mark:
    """The one mark of a whole file, from the numbers that can be read only one way."""
    # One search of a column's bytes is far quicker than one in each of its cells.
    some = {name: c for name, c in columns.items() if re.search(b"[.,]", c.buffers()[2] or b"")}
    marked = {name: c.filter(pc.match_substring_regex(c, "[.,]")) for name, c in some.items()}
    parts = (part for column in marked.values() for part in (column[:1000], column[1000:]))
    tries = ((part, mark, NUMBER[other]) for part in parts for mark, other in _MARKS)
    sure = next((mark for part, mark, other in tries if matching(part, other, invert=True)), None)
    # Between commas, one column such as "1,2" must not turn another's 1.250 into 1250.
    doubtful = r"^[^,.]*\.[^,.]*$" if sure else "." if separator == ";" else ","
    for name, column in marked.items() if not sure or sure == "," == separator else ():
        for cell in matching(column, doubtful):
            raise Unclear(
                f"column {name!r} has {cell!r}, which could be a thousand or so, or a fraction.",
                "Name the decimal mark with --decimal, and any column of text with --text.",
                "decimal",
                "text",
            )
    return sure or "."


def read_numbers(name: str, column: pa.Array, decimal: str) -> tuple[pa.Array, str]:
    """Also gives their currency or percent sign, if they have one."""
    if decimal == "." and (plain := _cast(column)) is not None:
        return plain, ""
    if wrong := matching(column, NUMBER[decimal], invert=True):
        raise Unclear(
            f"column {name!r} has {wrong[0]!r}, but the file's decimal mark is {decimal!r}.",
            f"Mend it, or {AS_TEXT}.",
            "text",
            "decimal",
        )
    held = [cell for sign in CURRENCY for cell in matching(column, f"[{sign}]")]
    if shares := matching(column, "%"):
        held = shares + matching(column, "^[^%]*[1-9][^%]*$")
    if len(held) > 1:
        cause = f"column {name!r} mixes units, as in {listing(held[:2])}."
        raise Unclear(cause, f"Convert them, or {AS_TEXT}.", "text")
    group = ",.".replace(decimal, "")
    bare = pc.replace_substring_regex(column, f"[{group}'’{_SPACE}{CURRENCY}+)]", "")
    bare = pc.replace_substring(pc.replace_substring_regex(bare, "[(−]", "-"), ",", ".")
    # An exponent moves the decimal point exactly, which dividing by 100 would not.
    if (numbers := _cast(pc.replace_substring(bare, "%", "e-2"))) is None:
        raise Unclear(f"column {name!r} has numbers in a form that cannot be read.", "", "text")
    return numbers, next((sign for sign in f"%{CURRENCY}" if sign in "".join(held)), "")


def read_dates(
    name: str, column: pa.Array, day_first: bool | None, first_year: int | None
) -> tuple[pa.Array, bool | None] | None:
    """None unless every cell is written as a date. Also gives whether the day came first."""
    if not is_value(column.drop_null()[0].as_py()):
        return None
    encoded = column.dictionary_encode()
    if matching(written := encoded.dictionary, f"{_DATE}|{_SHORT_YEAR}", invert=True):
        return None
    texts = written.to_pandas().astype(object)
    if first := first_year:
        texts = texts.str.replace(
            _SHORT_YEAR,
            lambda m: f"{m[1]}{first + (int(m['y']) - first) % 100}{m['t']}",
            regex=True,
        )
    elif short := matching(written, _SHORT_YEAR):
        if not matching(written, r"[/:A-Z]|\d{4}"):
            return None
        raise Unclear(
            f"column {name!r} has dates such as {short[0]!r}, which do not show their century.",
            f"Name the earliest year with --first-year, or {AS_TEXT}.",
            "first_year",
            "text",
        )
    if len(parts := texts.str.extract(f"^{_DAY_AND_MONTH}").dropna().astype(int)):
        first_is_day, second_is_day = (parts > 12).any()
        if day_first is None and first_is_day == second_is_day:
            raise Unclear(
                f"column {name!r} has dates such as {texts[parts.index[0]]!r}, which do not show "
                "whether the day or the month is first.",
                "Pass --day-first or --month-first.",
                "day_first",
            )
        day_first = bool(first_is_day) if day_first is None else day_first
        # With the year moved to the front, no parser can take a day for a month.
        order = r"\3-\2-\1" if day_first else r"\3-\1-\2"
        texts = texts.str.replace(rf"^{_DAY_AND_MONTH}(\d{{4}})", order, regex=True)
    zoned = pc.match_substring_regex(written, rf":\d\d(\.\d+)?{_ZONE}$")
    if zoned.true_count and zoned.false_count:
        cause = f"column {name!r} has times both with and without a time zone."
        raise Unclear(cause, "", "text")
    for layout in ("ISO8601", "mixed"):
        dates = pd.to_datetime(texts, format=layout, errors="coerce", utc=zoned.true_count > 0)
        if not dates.hasnans:
            return pa.array(dates).take(encoded.indices), day_first
    wrong = written[int(dates.isna().argmax())].as_py()
    raise Unclear(
        f"column {name!r} holds dates, but {wrong!r} is none.",
        f"Mend it, name it with --missing, or {AS_TEXT}.",
        "missing",
        "text",
    )


def _cast(column: pa.Array) -> pa.Array | None:
    for dtype in (pa.int64(), pa.float64()):
        with suppress(pa.ArrowInvalid):
            return pc.cast(column, dtype)
    return None
