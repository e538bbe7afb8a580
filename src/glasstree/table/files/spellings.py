"""The ways that people write numbers and dates."""

import re

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from glasstree.errors import GlasstreeError

_SPACE = " \u00a0\u202f"
_CURRENCY = "$€£¥₹"


def _number(decimal: str) -> str:
    group = "[" + (",.".replace(decimal, "")) + f"'’{_SPACE}]"
    whole = rf"(0|[1-9]\d*|[1-9]\d{{0,2}}({group}\d{{2,3}})*{group}\d{{3}})"
    digits = rf"({whole}([{decimal}]\d*)?|[{decimal}]\d+)([eE][+-]?\d+)?"
    money = f"([{_CURRENCY}][{_SPACE}]?)?"
    amount = f"{money}{digits}([{_SPACE}]?[{_CURRENCY}%])?"
    return rf"^({money}[+\-−]?{amount}|\({amount}\)|[+\-−]?(?i:inf|infinity))$"


_NUMBER = {mark: _number(mark) for mark in ".,"}
_TIME = (
    r"([T ,]+\d{1,2}:\d\d(:\d\d(\.\d+)?)?( ?[AaPp][Mm])?(?P<zone> ?(Z|UTC|[+-]\d\d(:?\d\d)?))?)?"
)
_MONTH = "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"
_YEAR_FIRST = r"\d{4}[-/.]\d\d?[-/.]\d\d?"
_YEAR_LAST = r"(?P<first>\d\d?)[-/.](?P<second>\d\d?)[-/.](\d{4}|\d\d)"
_NAMED_MONTH = rf"(\d\d?[- ]{_MONTH}[- ,]+(\d{{4}}|\d\d)|{_MONTH} \d\d?,? \d{{4}})"
_DATE = re.compile(f"({_YEAR_FIRST}|{_YEAR_LAST}|{_NAMED_MONTH}){_TIME}")


def is_number(cells: pa.Array) -> pa.Array:
    return pc.match_substring_regex(cells, "|".join(_NUMBER.values()))


def decimal_mark(columns: dict[str, pa.Array], separator: str | None) -> str:
    """The one mark of a whole file, from the numbers that can be read only one way."""
    doubtful: tuple[str, str] | None = None
    for name, column in columns.items():
        marked = column.filter(pc.match_substring_regex(column, "[.,]"))
        for part in (marked[:1000], marked[1000:]):
            for mark, other in (".,", ",."):
                if pc.match_substring_regex(part, _NUMBER[other]).false_count:
                    return _unless_contradicted(mark, columns, separator)
        if len(marked) and (separator == ";" or "," in marked[0].as_py()):
            doubtful = doubtful or (name, marked[0].as_py())
    if doubtful:
        raise GlasstreeError(
            f"column {doubtful[0]!r} has {doubtful[1]!r}, which could be a thousand or so, or a "
            "fraction. Name the decimal mark with --decimal."
        )
    return "."


def _unless_contradicted(mark: str, columns: dict[str, pa.Array], separator: str | None) -> str:
    """Between commas, one column such as "1,2" must not turn another's 1.250 into 1250."""
    if mark == "," == separator:
        for name, column in columns.items():
            if pc.match_substring_regex(column, r"^[^,.]*\.[^,.]*$").true_count:
                raise GlasstreeError(
                    f"column {name!r} has points, and another has decimal commas. Name the decimal "
                    "mark with --decimal, and keep any column that is no number with --text."
                )
    return mark


def read_numbers(name: str, column: pa.Array, decimal: str) -> pa.Array:
    if decimal == "." and (plain := _cast(column)) is not None:
        return plain
    wrong = column.filter(pc.invert(pc.match_substring_regex(column, _NUMBER[decimal])))
    if len(wrong):
        raise GlasstreeError(
            f"column {name!r} has {wrong[0].as_py()!r}, but the file's decimal mark is "
            f"{decimal!r}. Mend it, or keep the column as text with --text."
        )
    group = ",.".replace(decimal, "")
    bare = pc.replace_substring_regex(column, f"[{group}'’{_SPACE}{_CURRENCY}%+)]", "")
    bare = pc.replace_substring(pc.replace_substring_regex(bare, "[(−]", "-"), ",", ".")
    in_percent = pc.ends_with(column, "%")
    if in_percent.true_count:
        # An exponent moves the decimal point exactly, which dividing by 100 would not.
        bare = pc.if_else(in_percent, pc.replace_substring_regex(bare, "^(.*)$", r"\1e-2"), bare)
    numbers = _cast(bare)
    if numbers is None:
        raise GlasstreeError(f"column {name!r} has numbers in a form that cannot be read.")
    return numbers


def read_dates(name: str, column: pa.Array, day_first: bool | None) -> pa.Array | None:
    """None unless every cell is written as a date."""
    if not _DATE.fullmatch(column.drop_null()[0].as_py()):
        return None
    encoded = column.dictionary_encode()
    written = encoded.dictionary
    if pc.match_substring_regex(written, f"^{_DATE.pattern}$").false_count:
        return None
    texts = written.to_pandas()
    year_last = texts[pc.match_substring_regex(written, f"^{_YEAR_LAST}").to_pandas()]
    if len(year_last) and day_first is None:
        day_first = _day_comes_first(name, year_last)
    # With the year moved to the front, no parser can take a day for a month.
    order = r"\3-\2-\1" if day_first else r"\3-\1-\2"
    texts[year_last.index] = year_last.str.replace(
        r"^(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)", order, regex=True
    ).str.replace(
        r"^(\d\d)-", lambda year: f"{19 if int(year[1]) > 68 else 20}{year[0]}", regex=True
    )
    zoned = pc.match_substring_regex(written, r":\d\d(\.\d+)? ?(Z|UTC|[+-]\d\d(:?\d\d)?)$")
    if zoned.true_count and zoned.false_count:
        raise GlasstreeError(f"column {name!r} has times both with and without a time zone.")
    utc = zoned.true_count > 0
    dates = pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=utc)
    if dates.hasnans:
        dates = pd.to_datetime(texts, format="mixed", errors="coerce", utc=utc)
    if dates.hasnans:
        raise GlasstreeError(
            f"column {name!r} holds dates, but {written[int(dates.isna().argmax())].as_py()!r} is "
            "none. Mend it, name it with --missing, or keep the column as text with --text."
        )
    return pa.array(dates).take(encoded.indices)


def _day_comes_first(name: str, dates: "pd.Series[str]") -> bool:
    parts = dates.str.extract(f"^{_YEAR_LAST}")[["first", "second"]].astype(int)
    first_is_day, second_is_day = (parts > 12).any()
    if first_is_day == second_is_day:
        raise GlasstreeError(
            f"column {name!r} has dates such as {dates.iloc[0]!r}, which do not show whether the "
            "day or the month is first. Say which with --day-first or --month-first."
        )
    return bool(first_is_day)


def _cast(column: pa.Array) -> pa.Array | None:
    for dtype in (pa.int64(), pa.float64()):
        try:
            return pc.cast(column, dtype)
        except pa.ArrowInvalid:
            continue
    return None
