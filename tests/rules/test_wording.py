"""A rule is exactly what it says: a reader that knows only the text must agree with `apply`."""

import re

import numpy as np
import pandas as pd
import pytest
from support import PAPER, mixed, mixed_model

import glasstree


def holds(clause, X, seen):
    or_missing = clause.endswith(" or missing)")
    clause = clause[1 : -len(" or missing)")] if or_missing else clause
    name = next(word for word in clause.split() if word in X)
    column = X[name]
    if clause.endswith(("is missing", "is present")):
        return column.isna() == clause.endswith("missing")
    # Whole numbers are worded so. A later fraction goes with the next whole number up.
    if found := re.fullmatch(r"age (?:is (\d+) to|=) (\d+)", clause):
        met = np.ceil(column).between(int(found[1] or found[2]), int(found[2]))
    elif found := re.fullmatch(r"\w+ (is not|is|not in|in) \{?(.+?)\}?", clause):
        listed = [{"true": True, "false": False}.get(text, text) for text in found[2].split(", ")]
        common = seen[name].value_counts().loc[lambda rows: rows >= 10].index
        inside = column.isin(listed) | (("(other)" in listed) & ~column.isin(common))
        met = inside != ("not" in found[1])
    else:
        low = re.search(rf"(\S+) < {name}|{name} > (\S+)", clause)
        high = re.search(r"≤ (\S+)", clause)
        read = pd.Timestamp if name == "joined" else float
        column = column if name == "joined" else column.astype(float)
        met = (column > read(low[1] or low[2]) if low else True) & (
            column <= read(high[1]) if high else True
        )
    return met.where(column.notna(), or_missing)


@pytest.mark.parametrize("seed", range(3))
def test_the_text_puts_each_row_in_the_same_rule(seed):
    X, fresh = mixed(seed=seed), mixed(seed=seed + 10)
    fresh.loc[::7, "town"] = "never seen"
    fresh.loc[::9, "ratio"] = np.nan
    fresh.loc[::11, "grade"] = np.nan
    fresh["age"] = fresh["age"].astype(float) + np.where(fresh.index % 2, 0.5, 0)
    ex = glasstree.explain(mixed_model(X), X, **PAPER).prune(rules=60)
    nodes = ex.apply(fresh)
    assert 0.1 < np.mean(nodes == -1) < 0.25
    for node, rule in ex.rules()[["node", "rule"]].to_numpy():
        met = np.all([holds(clause, fresh, X).to_numpy(bool) for clause in rule.split(" and ")], 0)
        assert (met == (nodes == node)).all(), rule


def rules_for(values, model):
    X = pd.DataFrame({"v": values})
    return glasstree.explain(model(X["v"]), X, **PAPER).rules()["rule"].tolist()


def test_each_kind_speaks_in_its_own_terms():
    days = pd.date_range("2024-01-01", periods=60)
    hours = pd.date_range("2024-01-01", periods=60, freq="h", tz="Europe/Paris")
    assert rules_for(range(90), lambda v: v.between(31, 45)) == [
        "v ≤ 30",
        "v is 31 to 45",
        "v > 45",
    ]
    assert rules_for(days, lambda v: v > "2024-02-10")[0] == "v ≤ 2024-02-10"
    assert rules_for(days.date, lambda v: v.index > 40)[0] == "v ≤ 2024-02-10"
    assert rules_for(hours, lambda v: v.index > 6)[0] == "v ≤ 2024-01-01 05:00 UTC"
    assert rules_for(days - days[0], lambda v: v.index > 6)[0] == "v ≤ 6 days"
    assert rules_for([True, False] * 9, lambda v: v) == ["v is false", "v is true"]
    assert rules_for([1.5, 2, None] * 9, pd.isna) == ["v is present", "v is missing"]
    assert rules_for([1.5, 2, np.inf] * 9, np.isinf) == ["v ≤ 4", "v > 4"]


def test_a_category_that_looks_like_part_of_a_rule_is_quoted():
    values = ["missing", "a, b", "c", "d", "e", "f", "g", "h"] * 20
    assert rules_for(values, lambda v: v.isin(values[:2]))[0] == 'v in {"a, b", "missing"}'
