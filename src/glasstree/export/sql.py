"""The rules as one SQL CASE expression, built as a syntax tree so that text stays text."""

from functools import cache
from math import inf

import numpy as np
from sqlglot import Dialect, exp

from glasstree.arrays import Label
from glasstree.errors import GlasstreeError
from glasstree.rules.conditions import Choice, Condition, Range, listed, takes_gaps
from glasstree.rules.rules import NO_RULE, Rules
from glasstree.rules.surrogate import Surrogate
from glasstree.table.columns import Kind, bound, label_text, number_text
from glasstree.table.features import Feature


def to_sql(surrogate: Surrogate, rules: Rules, dialect: str | None, *, nodes: bool) -> str:
    dialect = "postgres" if dialect == "postgresql" else dialect
    try:
        Dialect.get_or_raise(dialect)
    except ValueError as error:
        raise GlasstreeError(str(error)) from None
    classes = _alike(surrogate.target.labels)
    if dialect == "tsql":
        classes = tuple(int(label) if isinstance(label, bool) else label for label in classes)

    @cache
    def test(condition: Condition) -> str:
        built = _test(rules.features[condition.feature], condition, dialect)
        return (exp.paren(built, copy=False) if isinstance(built, exp.Or) else built).sql(dialect)

    # The pretty printer would indent the inside of a value that has a line break.
    lines = ["CASE"]
    for conditions, node in rules.branches():
        value = None if node == NO_RULE else node if nodes else classes[rules.says[node]]
        when = " AND ".join(map(test, conditions)) or "1 = 1"
        lines.append(f"  WHEN {when} THEN {exp.convert(value).sql(dialect)}")
    return "\n".join([*lines, "END"])


def _test(feature: Feature, condition: Condition, dialect: str | None) -> exp.Expr:
    """Every test of a NULL is unknown, so a gap passes only where it is asked for."""
    if feature.stored_as in ("bytes", "booleans among numbers"):
        raise GlasstreeError(
            f"Column {feature.name!r} holds {feature.stored_as}, which SQL compares in another "
            "way. Turn it into text before explaining."
        )
    column = exp.column(feature.name, quoted=True)
    # These can hold a gap as NaN, which they would take for the highest number.
    with_nan = dialect in ("duckdb", "postgres") and feature.kind == "number"
    nan_as_null = exp.Nullif(this=exp.cast(column, "DOUBLE"), expression=exp.Literal.string("NaN"))
    is_gap = (nan_as_null if with_nan else column).is_(exp.null())
    if isinstance(condition, Choice):
        test = _category_test(feature, condition, column)
    elif condition.only_gaps:
        test = None
    elif condition.low == -inf and condition.high == inf:
        test = is_gap.not_()
    else:
        test = _range_test(feature, condition, column, dialect)
        if with_nan and feature.has_gaps and condition.high == inf and not condition.gaps:
            test = exp.and_(test, is_gap.not_())
    if test is None:
        return is_gap
    return exp.or_(test, is_gap) if takes_gaps(feature, condition) else test


def _category_test(feature: Feature, choice: Choice, column: exp.Expr) -> exp.Expr | None:
    negated, codes = listed(feature, choice)
    if not codes:
        return column.is_(exp.null()).not_() if negated else None
    values = _alike(feature.categories)
    among = column.isin(*(values[code] for code in codes))
    return among.not_() if negated else among


def _range_test(feature: Feature, bounds: Range, column: exp.Expr, dialect: str | None) -> exp.Expr:
    kind = feature.kind
    low, high = (float(bound(end, feature.stored_as)) for end in (bounds.low, bounds.high))
    if kind == "boolean":
        return column.eq(exp.convert(bounds.high == inf))
    value: exp.Expr = column
    if kind == "duration" and dialect in ("sqlite", "tsql", "mysql"):
        raise GlasstreeError(f"{dialect} has no type for the durations in {column.name!r}.")
    if dialect == "sqlite" and kind != "number":
        # SQLite holds a date as text, in any of several layouts.
        value = exp.Anonymous(this="JULIANDAY", expressions=[column])
    tests: list[exp.Expr] = []
    if bounds.low > -inf:
        tests.append(value > _literal(kind, low, dialect))
    if bounds.high < inf:
        tests.append(value <= _literal(kind, high, dialect))
    return exp.and_(*tests)


def _literal(kind: Kind, value: float, dialect: str | None) -> exp.Expr:
    if kind == "number":
        text = number_text(value)
        # With an exponent it is a double, and not a decimal that may round another way.
        inexact = "." in text and (len(text) > 15 or dialect == "duckdb")
        return exp.Literal.number(f"{text}e0" if inexact and "e" not in text else text)
    if kind == "duration":
        return exp.Interval(this=exp.Literal.string(int(value)), unit=exp.var("MICROSECOND"))
    moment = str(np.datetime64(int(value), "us")).replace("T", " ").removesuffix(".000000")
    if dialect == "sqlite":
        return exp.Anonymous(this="JULIANDAY", expressions=[exp.Literal.string(moment)])
    if kind == "utc_date":
        return exp.cast(exp.Literal.string(f"{moment}+00:00"), "TIMESTAMPTZ")
    return exp.cast(
        exp.Literal.string(moment), "TIMESTAMPNTZ" if dialect == "mysql" else "TIMESTAMP"
    )


def _alike(labels: tuple[Label, ...]) -> tuple[Label, ...]:
    """A column has one type, so values of several kinds are all written as text."""
    mixed = len({isinstance(label, str) for label in labels}) > 1
    return tuple(map(label_text, labels)) if mixed else labels
