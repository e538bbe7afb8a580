"""Conditions in words. Nothing is rounded here: a rule is exactly what it says."""

import codecs
import json
import re
import sys
from functools import lru_cache
from math import ceil, floor, inf
from typing import NamedTuple

import numpy as np
import pandas as pd

from glasstree.rules.conditions import Choice, Condition, takes_gaps
from glasstree.table.columns import Kind, number_text
from glasstree.table.features import Feature

OTHER = "(other)"
UNSEEN_GAPS = "A gap in a column that had none gets no rule, if a rule needs that column."
_PLAIN_SIGNS = str.maketrans({"≤": "<=", "≥": ">=", "→": "->"})
# A category is quoted where it could be taken for part of the rule around it.
_CONFUSING = re.compile(r'^$|^\s|\s$|[,{}()"]|\b(and|or)\s|^not\s|^(missing|present)$')


class _Phrase(NamedTuple):
    """The values that a condition takes: after the feature's name, alone, and with no symbols."""

    clause: str
    cell: str
    spoken: str
    negated: bool = False


def name_text(feature: Feature) -> str:
    return printable(feature.title)


def condition_text(feature: Feature, condition: Condition, most: int | None = None) -> str:
    """A condition as a clause of a rule, such as `2.5 < rate ≤ 4`.

    Categories beyond the `most` are only counted, for a place that has no room for them.
    """
    main, cases = _parts(feature, condition, most)
    text = " or ".join([main.clause, *cases]) if main else question_text(feature, condition)
    return f"({text})" if bool(main) + len(cases) > 1 else text


def question_text(feature: Feature, condition: Condition) -> str:
    """A condition that stands alone. A comma keeps its "not" from reaching further."""
    main, cases = _parts(feature, condition)
    if main is None:
        return f"{name_text(feature)} is {' or '.join(cases)}"
    return (", or " if main.negated else " or ").join([main.clause, *cases])


def cell_text(feature: Feature, condition: Condition) -> str:
    """A condition without the feature's name, for a cell under that name."""
    main, cases = _parts(feature, condition)
    if main and main.negated:
        return ", or ".join([*cases, main.cell])
    return " or ".join([main.cell, *cases] if main else cases)


def spoken_text(feature: Feature, condition: Condition) -> str:
    """A condition with no symbols, such as `rate is above 2.5 and at most 4`."""
    main, cases = _parts(feature, condition)
    if main is None:
        return question_text(feature, condition)
    if main.negated:
        return f"{name_text(feature)} is {', or '.join([*cases, main.spoken])}"
    others = f" (or {', or '.join(cases)})" if cases else ""
    return f"{name_text(feature)} is {main.spoken}{others}"


def values_named(feature: Feature, condition: Condition) -> int:
    """How many categories its text lists."""
    listing = isinstance(condition, Choice) and not feature.ordered
    return len(_listed(feature, condition)[1]) if listing else 0  # type: ignore[arg-type]


def no_rule_text(feature: Feature) -> str:
    if feature.dummies:
        return f"no rule: the columns of {name_text(feature)} have a pattern that they never had"
    if feature.ordered:
        gap = " is missing, or" * (not feature.has_gaps)
        return f"no rule: {name_text(feature)}{gap} has a value that is not in its order"
    return f"no rule: {name_text(feature)} is missing, which it never was before"


def value_text(kind: Kind, value: float) -> str:
    if kind == "duration":
        return str(pd.Timedelta(int(value), "us")).removesuffix(" 00:00:00")
    if kind in ("date", "utc_date"):
        text = np.datetime_as_string(np.datetime64(int(value), "us"), unit="auto")
        return str(text).replace("T", " ") + (" UTC" if kind == "utc_date" else "")
    return number_text(float(value))


@lru_cache(65_536)
def category_text(text: str) -> str:
    return printable(json.dumps(text, ensure_ascii=False) if _CONFUSING.search(text) else text)


def interval(low: float, high: float, digits: int = 1) -> str:
    """Rounded outwards, so that it never looks narrower than it is."""
    scale = 100 * 10**digits
    ends = floor(low * scale + 1e-9), ceil(high * scale - 1e-9)
    return (" to " if ends[0] < 0 else "–").join(
        f"{end / 10**digits:.{digits}f}" for end in ends
    ) + "%"


def for_the_terminal(text: str, *, plain: bool = False) -> str:
    """As standard output can take it. With `plain`, our own signs fit any other stream too."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    if plain or not codecs.lookup(encoding).name.startswith("utf"):
        text = text.translate(_PLAIN_SIGNS)
    return text.encode(encoding, "backslashreplace").decode(encoding)


def printable(text: str) -> str:
    """Spell out control characters, which would otherwise steer a terminal."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def _parts(
    feature: Feature, condition: Condition, most: int | None = None
) -> tuple[_Phrase | None, list[str]]:
    """Its ordinary values, if it takes any; and each special case that it takes as well."""
    gaps = ["missing"] * takes_gaps(feature, condition)
    if isinstance(condition, Choice):
        if feature.ordered:
            return _run(feature, [at for at in range(feature.other) if at in condition.codes]), gaps
        negated, names = _listed(feature, condition)
        if most and len(names) > most:
            names = [*names[:most], f"… {len(names) - most:,} more"]
        return _set(feature, negated, names), gaps

    def named(values: frozenset[float]) -> list[str]:
        return [f'"{printable(feature.name_of(value))}"' for value in sorted(values)]

    if condition.no_quantity:
        return None, [*named(condition.special), *gaps]
    if condition.low == -inf and condition.high == inf:
        return _set(feature, True, named(condition.barred)), gaps
    return _range(feature, condition.low, condition.high), [*named(condition.special), *gaps]


def _being(feature: Feature, text: str) -> _Phrase:
    return _Phrase(f"{name_text(feature)} is {text}", text, text)


def _set(feature: Feature, negated: bool, names: list[str]) -> _Phrase | None:
    if not names:
        return _being(feature, "present") if negated else None
    name, listed = name_text(feature), ", ".join(names)
    spoken = " or ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
    if not negated:
        return (
            _Phrase(f"{name} in {{{listed}}}", listed, spoken)
            if names[1:]
            else _being(feature, listed)
        )
    if names[1:]:
        return _Phrase(
            f"{name} not in {{{listed}}}", f"not {{{listed}}}", f"anything but {spoken}", True
        )
    return _being(feature, f"not {listed}")._replace(negated=True)


def _run(feature: Feature, codes: list[int]) -> _Phrase | None:
    """Neighbours in an order."""
    if len(codes) in (0, feature.other):
        return _set(feature, bool(codes), [])
    low, high = (
        category_text(feature.name_of(feature.categories[at])) for at in (codes[0], codes[-1])
    )
    if len(codes) == 1:
        return _being(feature, low)
    if codes[0] and codes[-1] < feature.other - 1:
        return _being(feature, f"{low} to {high}")
    cell, spoken = (
        (f"≥ {low}", f"{low} or above") if codes[0] else (f"≤ {high}", f"{high} or below")
    )
    return _Phrase(f"{name_text(feature)} {cell}", cell, spoken)


def _range(feature: Feature, low: float, high: float) -> _Phrase:
    if feature.kind == "boolean":
        return _being(feature, "true" if high == inf else "false")
    name, unit = name_text(feature), f" {printable(feature.unit)}".rstrip()
    first, last = (value_text(feature.kind, end) if abs(end) < inf else "" for end in (low, high))
    counted = feature.whole and low % 1 == high % 1 == 0 and max(-low, high) < 2**53
    if feature.binary or (counted and high - low == 1):
        value = f"{('1' if first else '0') if feature.binary else last}{unit}"
        return _Phrase(f"{name} = {value}", f"= {value}", value)
    if counted:
        return _being(feature, f"{number_text(low + 1)} to {last}{unit}")
    dated = feature.kind in ("date", "utc_date")
    above, up_to = ("after", "no later than") if dated else ("above", "at most")
    ends = [each for each in ((">", above, first), ("≤", up_to, last)) if each[2]]
    cell = ", ".join(f"{sign} {end}" for sign, _, end in ends) + unit
    spoken = " and ".join(f"{word} {end}" for _, word, end in ends) + unit
    return _Phrase(
        f"{first} < {name} ≤ {last}{unit}" if ends[1:] else f"{name} {cell}", cell, spoken
    )


def _listed(feature: Feature, choice: Choice) -> tuple[bool, list[str]]:
    """Whether to list the categories left out, and the list."""
    taken = np.zeros(feature.gap + 1, bool)
    taken[np.fromiter(choice.codes, int, len(choice.codes))] = True
    inside, outside = (np.flatnonzero(taken[: feature.other] == side) for side in (True, False))
    takes_other = feature.other in choice.codes
    if feature.dummies and not feature.has_other:
        # No row can be in "other", so either list is exact.
        takes_other, negated = False, len(outside) < len(inside)
    else:
        nameless = feature.dummies or not feature.has_other
        negated = takes_other and bool(nameless or len(outside) <= max(len(inside) + 1, 4))
    names = [category_text(feature.shown[at]) for at in (outside if negated else inside).tolist()]
    return negated, [*names, OTHER] if takes_other and not negated else names
