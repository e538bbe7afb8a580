"""The rules as Python source that needs only the standard library."""

from math import inf

import numpy as np

from glasstree.rules.conditions import Choice, Condition, Range, listed, no_value, takes_gaps
from glasstree.rules.headline import headline
from glasstree.rules.rules import Rules
from glasstree.rules.surrogate import Surrogate
from glasstree.table.columns import Kind, bound, label_text
from glasstree.table.features import Feature

_SOURCE = '''"""Rules that imitate a model, written by glasstree.

{headline}
"""

from datetime import datetime, timedelta, timezone

ANSWERS = {{
{answers}
}}


def predict(row: dict):
    """The rules' answer, or None if the row gets no rule. A gap is None or NaN."""
    return ANSWERS.get(rule(row))


def rule(row: dict) -> int:
    """The node of the rule that the row falls in, or -1 if it lacks a value that it needs."""
{reads}
{rules}


def _read(value, as_kind):
    gap = value is None or (not isinstance(value, str) and str(value) in ("nan", "NaT", "<NA>"))
    return None if gap else as_kind(value)


def _number(value):
    if type(value).__name__ in ("float32", "float16"):
        return float(str(value))  # As it is written, not as it is stored.
    return int(value) if hasattr(value, "__index__") else float(value)


def _text(value):
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _date(value):
    value = getattr(value, "start_time", value)  # A period counts from its start.
    moment = value if isinstance(value, datetime) else datetime.fromisoformat(str(value))
    return moment.astimezone(timezone.utc).replace(tzinfo=None) if moment.tzinfo else moment


def _level(row, columns, blank):
    """Of one-hot columns: the one that is set, "" if none may be, or None for another pattern."""
    marks = {{column: _read(row[column], float) for column in columns}}
    found = [column for column, mark in marks.items() if mark != 0]
    if not found:
        return "" if blank else None
    return found[0] if [marks[column] for column in found] == [1] else None


def _seconds(value):
    return value / timedelta(seconds=1)
'''
_READERS: dict[Kind, str] = {
    "number": "_number",
    "boolean": "bool",
    "date": "_date",
    "utc_date": "_date",
    "duration": "_seconds",
    "category": "_text",
}


def to_python(surrogate: Surrogate, rules: Rules) -> str:
    features, value = rules.features, surrogate.target.value
    used = [features[at] for at in rules.used]
    reads = [f"        {feature.name!r}: {_reading(feature)}," for feature in used]
    *branches, last = rules.branches()
    steps = []
    for conditions, node, lacking in branches:
        tests = [_test(features[c.feature], c) for c in conditions]
        if gaps := " or ".join(_test(features[at], no_value(at, features[at])) for at in lacking):
            tests.append(f"({gaps})" if len(lacking) > 1 else gaps)
        joined = "\n        and ".join(tests)
        steps.append(f"    if (\n        {joined}\n    ):\n        return {node}")
    return _SOURCE.format(
        # It may name a class or a column, which must not end the docstring.
        headline="\n\n".join([headline(surrogate, rules), *surrogate.origin.warnings])
        .replace("\\", "\\\\")
        .replace('"', '\\"'),
        answers="\n".join(f"    {node}: {value(rules.says[node])!r}," for node in rules.nodes),
        reads="\n".join(["    x = {", *reads, "    }"]),
        rules="\n".join([*steps, f"    return {last.node}"]),
    )


def _reading(feature: Feature) -> str:
    if dummies := feature.dummies:
        return f"_level(row, {dummies.columns!r}, {dummies.blank})"
    return f"_read(row[{feature.name!r}], {_READERS[feature.kind]})"


def _test(feature: Feature, condition: Condition) -> str:
    value = f"x[{feature.name!r}]"
    tests = (
        _among(value, feature, condition)
        if isinstance(condition, Choice)
        else _within(value, feature, condition)
    )
    if tests is None:
        return f"{value} is None"
    if takes_gaps(feature, condition):
        return f"({value} is None or {' and '.join(tests)})" if tests else "True"
    return " and ".join([f"{value} is not None", *tests])


def _among(value: str, feature: Feature, choice: Choice) -> list[str] | None:
    """What a value that is no gap must pass. None if none does."""
    negated, codes = listed(feature, choice)
    names = feature.dummies.columns if feature.dummies else feature.categories
    texts = [label_text(names[code]) for code in codes]
    if not codes:
        return [] if negated else None
    return [f"{value} {'not in' if negated else 'in'} {texts!r}"]


def _within(value: str, feature: Feature, bounds: Range) -> list[str] | None:
    special = f"{value} in {sorted(bounds.special)!r}"
    if bounds.no_quantity:
        return [special] if bounds.special else None
    if bounds.low == -inf and bounds.high == inf:
        tests = []
    elif feature.kind == "boolean":
        tests = [f"{value} is {bounds.high == inf}"]
    else:
        low = f"{_literal(feature, bounds.low)} < " if bounds.low > -inf else ""
        high = f" <= {_literal(feature, bounds.high)}" if bounds.high < inf else ""
        tests = [f"{low}{value}{high}"]
    tests += [f"{value} not in {bounds.in_the_way!r}"] * bool(bounds.in_the_way)
    return [f"({' and '.join(tests)} or {special})"] if tests and bounds.special else tests


def _literal(feature: Feature, value: float) -> str:
    if feature.kind in ("date", "utc_date"):
        return f"_date({str(np.datetime64(int(value), 'us'))!r})"
    return repr(
        value / 1e6 if feature.kind == "duration" else float(bound(value, feature.stored_as))
    )
