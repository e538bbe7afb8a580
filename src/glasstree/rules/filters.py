"""Conditions as text for pandas' `query`. Names and values are quoted, so they stay text."""

import re
from collections.abc import Sequence
from keyword import iskeyword
from math import inf

import pandas as pd

from glasstree.arrays import Label
from glasstree.rules.conditions import Choice, Condition, Range, listed, takes_gaps
from glasstree.rules.wording import value_text
from glasstree.table.columns import number_text
from glasstree.table.features import Feature
from glasstree.table.frames import Table

_QUOTABLE = re.compile(r"\w[\w .%/()-]*\w", re.ASCII)
# pandas reads these as values, even in quotes.
_RESERVED = {"inf", "Inf", "True", "False", "Timestamp", "datetime", "list", "tuple"}


def filter_text(features: Sequence[Feature], conditions: Sequence[Condition], table: Table) -> str:
    """For the `table` as a frame called `X`."""
    return " and ".join(_clause(features[each.feature], each, table) for each in conditions)


def _clause(feature: Feature, condition: Condition, table: Table) -> str:
    if feature.dummies and isinstance(condition, Choice):
        negated, codes = listed(feature, condition)
        marks = [f"{_name(feature.dummies.columns[code])} == {int(not negated)}" for code in codes]
        return f"({(' and ' if negated else ' or ').join(marks)})"
    name, cases = _name(feature.name), []
    if isinstance(condition, Choice):
        negated, codes = listed(feature, condition)
        labels = [feature.categories[code] for code in codes]
        # Values of other types, such as the intervals of `pd.cut`, are known by their text.
        cells = name + ".astype('str')" * _named_by_text(feature, table)
        tests = [f"{'~' * negated}{cells}.isin([{', '.join(map(_literal, labels))}])"] * bool(codes)
        tests += [f"{name}.notna()"] * (negated and not takes_gaps(feature, condition))
        tests = tests or [f"{name}.notna()"] * negated
    else:
        tests = _bounds(name, feature, condition)
        tests += [f"{name} != {number_text(value)}" for value in condition.in_the_way]
        cases = [f"{name} == {number_text(value)}" for value in sorted(condition.special)]
    cases += [f"{name}.isna()"] * takes_gaps(feature, condition)
    either = [*filter(None, [" and ".join(tests)]), *cases]
    return f"({' or '.join(either)})" if len(either) > 1 else either[0]


def _bounds(name: str, feature: Feature, condition: Range) -> list[str]:
    if condition.no_quantity:
        return []
    ends = [
        (sign, at) for sign, at in ((">", condition.low), ("<=", condition.high)) if abs(at) < inf
    ]
    if feature.kind == "boolean":
        tests = [f"{name} == {sign == '>'}" for sign, _ in ends]
    else:
        quote = str if feature.kind == "number" else repr
        tests = [f"{name} {sign} {quote(value_text(feature.kind, at))}" for sign, at in ends]
    return tests or [f"{name}.notna()"]


def _name(name: str) -> str:
    if name not in _RESERVED and name.isascii() and name.isidentifier() and not iskeyword(name):
        return name
    quotable = name not in _RESERVED and _QUOTABLE.fullmatch(name)
    return f"`{name}`" if quotable else f"@X[{_literal(name)}]"


def _literal(label: Label) -> str:
    """pandas looks for backticks before it looks for quotes."""
    return repr(label).replace("`", r"\x60")


def _named_by_text(feature: Feature, table: Table) -> bool:
    if feature.name not in table.position or str not in map(type, feature.categories):
        return False
    cells = table.cells(feature.name)
    values = cells.cat.categories if isinstance(cells.dtype, pd.CategoricalDtype) else cells
    return pd.api.types.infer_dtype(values, skipna=True) not in ("string", "mixed-integer")
