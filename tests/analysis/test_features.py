import pickle

import numpy as np
import pytest
from support import numbers

import glasstree

X = numbers(4000).assign(
    sex=lambda X: np.where(X["x3"] > 0, "f", "m"), total=lambda X: X["x0"] + X["x1"]
)[["x0", "x1", "x2", "sex", "total"]]


def model(rows):
    return rows["x0"] + rows["x1"] + 0.1 * (rows["sex"] == "f") > 0


def test_a_stand_in_and_a_hidden_use_are_both_flagged():
    features = glasstree.explain(model, X).prune(rules=2).features().set_index("feature")
    assert features["flag"].to_dict() == {
        "total": "stand-in",
        "x0": "model only",
        "x1": "model only",
        "sex": "model only",
        "x2": "",
    }
    assert features["model_change"]["x0"] == pytest.approx(1 / 3, abs=0.03)
    assert features["model_change"]["x2"] == 0 < features["model_change_high"]["x2"] < 0.002


def test_nothing_is_flagged_when_the_rules_are_the_model():
    ex = glasstree.explain(lambda rows: (rows["x0"] > 0) & (rows["sex"] == "f"), X)
    assert set(ex.features()["flag"]) == {""}


def test_without_queries_no_later_call_invents_rows_unless_told_to(tmp_path):
    real, heard = set(map(tuple, X.to_numpy())), []
    ex = glasstree.explain(lambda rows: heard.append(rows) or model(rows), X, queries=0)
    heard.clear()
    str(ex), ex.to_html(), ex.save(tmp_path / "ex.json"), pickle.dumps(ex)
    assert not heard
    assert ex.features()["model_change"].isna().all()
    ex.why(X[:1]), ex.stability(resamples=1), ex.blind_spots()
    assert all(tuple(row) in real for rows in heard for row in rows.to_numpy())
    assert ex.features(shuffles=500)["model_change"].max() > 0.2
    assert len(ex.why(X[:1], changes=1).counterfactuals) == 1


def test_planted_rules_recur_and_chance_ones_do_not():
    table = numbers(1500, 12)
    planted = (table["x0"] > 0) & (table["x1"] > -0.5)
    steady = glasstree.explain(planted, table).stability(resamples=5)
    assert steady.rules["recurrence"].tolist() == [1, 1, 1]
    assert steady.features["recurrence"].tolist() == [1, 1] + [0] * 10
    coins = np.random.default_rng(0).integers(2, size=len(table))
    chance = glasstree.explain(coins, table).prune(rules=6).stability(resamples=5)
    assert chance.rules["recurrence"].mean() < 0.2
