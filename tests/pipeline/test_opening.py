import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.preprocessing import StandardScaler
from sklearn.utils import shuffle
from support import QUICK, numbers

import glasstree


def test_it_is_held_to_thirty_rules(ex):
    assert 5 < ex.n_rules <= 30 < ex.whole().n_rules


def test_noise_adds_no_rules():
    X = numbers(4000)
    flipped = np.random.default_rng(0).random(len(X)) < 0.1
    assert glasstree.explain((X["x0"] > 0) ^ flipped, X).n_rules == 2


def test_a_rare_class_gets_a_rule():
    X = numbers(6000)
    answers = np.where(X["x3"] > 2.33, "rare", np.where(X["x0"] + X["x1"] > 0, "up", "down"))
    by_class = glasstree.explain(answers, X).classes().set_index("label")
    assert by_class.loc["rare", "rules"] > 0
    assert by_class.loc["rare", "fidelity"] > 0.5


def test_every_class_of_the_whole_tree_gets_a_rule_even_past_thirty():
    X = numbers(6000)
    ex = glasstree.explain((X["x0"].rank(pct=True) * 59.99).astype(int), X)
    assert ex.rules()["prediction"].nunique() == 60


def test_without_heldout_rows_it_is_the_whole_tree():
    X = numbers()
    ex = glasstree.explain(X.sum(axis=1) > 0, X, holdout=0)
    assert ex.n_rules == ex.whole().n_rules > 30
    assert ex.rules()["fidelity_low"].isna().all()
    assert "fitted rows" in str(ex)


def test_it_fits_one_screen_unless_more_rules_gain_three_points():
    X = numbers(6000)
    near, far = (glasstree.explain(X["x0"] + part * X["x1"] > 0, X, **QUICK) for part in (0.1, 1))
    assert near.n_rules <= 12 < far.n_rules <= 30
    assert glasstree.explain((X["x0"] * 9).round().clip(-9, 9) % 2 == 0, X).n_rules == 19


@pytest.mark.parametrize("seed", [0, 4, 8])
def test_no_rule_is_tiny_and_a_tiny_early_split_costs_nothing(seed):
    X, y = make_blobs(300, random_state=0)
    X, y = shuffle(StandardScaler().fit_transform(X), y, random_state=7)
    ex = glasstree.explain(y, X, seed=seed)
    assert ex.rules().eval("rows - heldout_rows").min() >= 10
    assert np.mean(ex.predict(X) == y) > 0.8


def test_a_refit_for_the_opening_cut_leaves_the_whole_tree_its_size(monkeypatch):
    X = numbers(300)
    free = glasstree.explain(lambda rows: rows.sum(axis=1), X, queries=20_000).whole()
    monkeypatch.setattr("glasstree.pipeline.run.is_blocked", lambda *_: True)
    refitted = glasstree.explain(lambda rows: rows.sum(axis=1), X, queries=20_000).whole()
    assert refitted.n_rules == free.n_rules
    assert refitted.r2 > free.r2 - 0.05
