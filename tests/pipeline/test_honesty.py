"""Figures never flatter."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from support import heldout, numbers

import glasstree


def test_fidelity_is_the_agreement_on_heldout_rows(ex, adult):
    model, X, _ = adult
    agrees, out, nodes = ex.predict(X) == model.predict(X), ex.heldout(), ex.apply(X)
    assert ex.fidelity == agrees[out].mean()
    for rule in ex.rules().itertuples():
        assert rule.rows == (nodes == rule.node).sum()
        tested = agrees[out & (nodes == rule.node)]
        assert rule.heldout_rows == len(tested)
        assert rule.fidelity == pytest.approx(tested.mean() if len(tested) else np.nan, nan_ok=True)


def test_the_interval_is_wilsons():
    X = numbers()
    ex = glasstree.explain(X.sum(axis=1) > 0, X)
    tested = int(ex.rules()["heldout_rows"].sum())
    expected = binomtest(round(ex.fidelity * tested), tested).proportion_ci(method="wilson")
    assert ex.fidelity_interval == pytest.approx(tuple(expected))


def test_heldout_answers_shape_neither_the_tree_nor_the_opening_cut():
    X = numbers()
    answers = (X.sum(axis=1) > 0).to_numpy()
    honest, flipped = glasstree.explain(answers, X), glasstree.explain(answers ^ heldout(X), X)
    for a, b in ((honest, flipped), (honest.whole(), flipped.whole())):
        assert a.rules()[["rule", "prediction"]].equals(b.rules()[["rule", "prediction"]])
        assert a.fidelity == pytest.approx(1 - b.fidelity)


def test_copies_of_a_row_neither_flatter_nor_narrow_the_interval():
    X, coins = numbers(600), np.random.default_rng(0).integers(2, size=600)
    once = glasstree.explain(coins, X).whole()
    copied = glasstree.explain(np.tile(coins, 5), pd.concat([X] * 5)).whole()
    assert copied.fidelity < 0.62
    assert np.diff(copied.fidelity_interval) == pytest.approx(np.diff(once.fidelity_interval), 0.05)


def test_a_common_block_of_identical_rows_is_split_at_random():
    X = numbers(4000)
    X.iloc[:1000] = -9
    assert heldout(X)[:1000].mean() == pytest.approx(0.2, abs=0.04)


def test_groups_stay_together_and_so_do_their_identical_rows():
    X, groups = numbers(3000), np.arange(3000) // 10
    X.iloc[0:1000:20] = X.iloc[2000:3000:20].to_numpy()
    out = heldout(X, groups)
    assert 0.1 < out.mean() < 0.3
    assert (pd.Series(out).groupby(groups).nunique() == 1).all()
    assert (out[0:1000:20] == out[2000:3000:20]).all()


def test_a_model_that_knows_each_group_by_heart_is_not_flattered():
    rng = np.random.default_rng(0)
    X = numbers(3000).assign(patient=np.arange(3000) // 30)
    answers = rng.integers(2, size=100)[X["patient"]]
    assert glasstree.explain(answers, X).whole().fidelity > 0.95
    low, high = glasstree.explain(answers, X, groups="patient").whole().fidelity_interval
    assert low < 0.5 < high
    assert high - low > 0.3


def test_the_split_follows_the_seed_and_not_the_order_of_rows():
    X = numbers()
    assert (heldout(X) == heldout(X.iloc[::-1])[::-1]).all()
    assert (heldout(X) != heldout(X, seed=1)).any()


@pytest.mark.parametrize("holdout", [0.0001, 0.9999])
def test_either_side_always_has_a_row(holdout):
    X = numbers(600)
    assert 0 < glasstree.explain(X["x0"] > 0, X, holdout=holdout).heldout().sum() < len(X)
