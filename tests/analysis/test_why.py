import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
from support import mixed, mixed_model, numbers

import glasstree


def test_nine_rows_in_ten_get_changes_that_the_model_confirms(ex, adult):
    model, X, _ = adult
    fixed, found = ["age", "sex", "race", "native-country"], 0
    for at in range(30):
        row = X.iloc[[at]]
        why = ex.why(row, fixed=fixed)
        assert (why.prediction, why.model_prediction) == (ex.predict(row)[0], model.predict(row)[0])
        assert why.rule == ex.rules().set_index("node")["rule"][ex.apply(row)[0]]
        changed = why.counterfactuals
        if changed.empty:
            continue
        found += 1
        assert changed.dtypes.equals(X.dtypes)
        assert (model.predict(changed) != why.model_prediction).all()
        assert changed[fixed].drop_duplicates().equals(row[fixed].reset_index(drop=True))
        assert all(changed[name].isin(X[name]).all() for name in X)
    assert found >= 27


def test_the_change_is_the_smallest_one():
    X = pd.DataFrame(np.random.default_rng(0).integers(100, size=(3000, 5))).add_prefix("c")
    ex = glasstree.explain(lambda rows: (rows["c0"] > 60) & (rows["c1"] <= 20), X, queries=2000)
    row = {"c0": 10, "c1": 90, "c2": 5, "c3": 5, "c4": 5}
    why = ex.why(row)
    assert why.counterfactuals.to_dict("records") == [row | {"c0": 61, "c1": 20}]
    assert "With c0 61 (not 10) and c1 20 (not 90), the model says True." in str(why)
    assert why.agrees
    assert why.path in (["c1 ≤ 20: no"], ["c0 ≤ 60: yes"])
    assert ex.why(row, fixed="c0").counterfactuals.empty


@pytest.mark.parametrize("convert", [lambda X: X, pl.from_pandas])
def test_the_model_gets_its_own_frame_type_whatever_the_row_came_as(convert):
    X = mixed()
    table = convert(X)

    def model(rows):
        assert (type(rows), list(rows.dtypes)) == (type(table), list(table.dtypes))
        return mixed_model(
            rows if isinstance(rows, pd.DataFrame) else rows.to_pandas().astype(X.dtypes)
        )

    ex = glasstree.explain(model, table, queries=1000, search="greedy")
    assert "refused" not in str(ex)
    whys = [ex.why(row) for row in (table[20:21], X.iloc[20], X.iloc[20].to_dict())]
    assert len({str(why) for why in whys}) == 1
    assert whys[0].changes


def test_without_the_model_it_gives_the_rule_and_says_what_is_missing():
    X = numbers().to_numpy()
    ex = glasstree.explain(X[:, 0] > 0, X)
    why = ex.why(X[0])
    assert (why.agrees, len(why.counterfactuals)) == (None, 0)
    assert "Pass model" in str(why)
    assert len(ex.why(X[:1], lambda rows: rows[:, 0] > 0).counterfactuals) == 1
    with pytest.raises(glasstree.GlasstreeError, match="one row, not 2"):
        ex.why(X[:2])


def test_classes_have_their_names():
    X = numbers()
    ex = glasstree.explain(lambda rows: (rows["x0"] > 0) * 1, X, class_names=["refer", "approve"])
    why = ex.prune(rules=1).why(X[ex.predict(X) != ex.prune(rules=1).predict(X)][:1])
    assert len(re.findall("says (refer|approve)", str(why))) == 3
    assert {why.prediction, why.model_prediction} == {0, 1}


def test_free_text_can_flip_a_model_that_reads_nothing_else():
    X = numbers(600, 2).assign(note=[f"{'refund' * (at % 2)} order {at}" for at in range(600)])
    ex = glasstree.explain(lambda rows: rows["note"].str.contains("refund"), X, queries=2000)
    assert ex.why(X[:1]).counterfactuals["note"].str.contains("refund").tolist() == [True]
    assert "fixed columns" in str(ex.why(X[:1], fixed="note"))
