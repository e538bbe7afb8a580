import pickle

import numpy as np
import pytest
from support import linear, numbers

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


def test_the_model_leads_and_few_columns_are_flagged():
    features = glasstree.explain(linear, numbers(3000, 12), search="greedy").prune(2).features()
    assert list(features)[:2] == ["feature", "model_change"]
    assert features["model_change"].is_monotonic_decreasing
    assert (features["model_change"] > 0.02).sum() == 11
    assert features["flag"][features["splits"] == 0].tolist() == ["model only"] * 3 + [""] * 8


def test_a_score_ranks_columns_by_how_far_they_move_it():
    ex = glasstree.explain(lambda rows: rows["x0"] + 9 * (rows["sex"] == "f"), X, queries=5000)
    features = ex.features()
    assert features["feature"][:2].tolist() == ["sex", "x0"]
    assert features["model_move"][0] == pytest.approx(4.5, abs=0.8)
    assert features["flag"][0] == "possible leak"


@pytest.mark.parametrize(("weight", "flag"), [(0.05, "possible leak"), (0.7, "")])
def test_one_column_that_all_but_decides_is_a_possible_leak(weight, flag):
    features = glasstree.explain(X["x2"] + weight * X["x1"] > 0, X).features()
    assert features[["feature", "flag"]].iloc[0].tolist() == ["x2", flag]
