import numpy as np
from support import numbers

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
