import numpy as np
import pandas as pd
import pytest
from support import heldout, mixed, mixed_model, numbers

import glasstree
from glasstree.fit.synthetic.neighbours import nearest
from glasstree.workers import SERIAL


def synthetic_rows(X, model, **options):
    batches = []
    glasstree.explain(
        lambda rows: batches.append(rows) or model(rows), X, search="greedy", **options
    )
    assert max(map(len, batches)) <= 65_536
    return pd.concat(batches).iloc[len(X) + 200 :]


def test_they_hold_only_values_of_fitted_rows_in_the_columns_own_dtypes():
    X = mixed()
    made = synthetic_rows(X, mixed_model, queries=7000)
    assert len(made) == 7000
    assert made.dtypes.equals(X.dtypes)
    assert all(made[name].dropna().isin(X[name][~heldout(X)]).all() for name in X)
    assert len(made.drop_duplicates()) > 6000


def test_they_keep_each_columns_spread_and_its_ties_to_others():
    X = numbers(3000, 10).assign(twin=lambda X: X["x0"] + X["x1"] / 10)
    made = synthetic_rows(X, lambda rows: rows["x0"] > 0)[:90_000]  # Shuffled rows follow.
    assert (made.std() / X.std()).between(0.95, 1.05).all()
    assert made["x0"].corr(made["twin"]) > 0.95


@pytest.mark.parametrize(("n_rows", "expected"), [(1000, 120_000), (200_000, 20_000)])
def test_fewer_are_made_when_real_rows_are_plenty(n_rows, expected):
    assert len(synthetic_rows(numbers(n_rows), lambda rows: rows["x0"] > 0)) == expected


def test_neighbours_equal_brute_force():
    ranks = np.random.default_rng(0).integers(256, size=(4, 300))
    found = nearest(ranks, np.zeros(4, bool), 7, SERIAL)
    distances = ((ranks[:, :, None] - ranks[:, None]) ** 2).sum(axis=0)
    assert (np.take_along_axis(distances, found, 1) == np.sort(distances)[:, 1:8]).all()


def test_a_model_that_refuses_them_is_explained_from_real_rows(caplog):
    X = numbers().assign(total=lambda X: X["x0"] + X["x1"])

    def strict(rows):
        assert (rows["total"] == rows["x0"] + rows["x1"]).all(), "sums are off"
        return rows["total"] > 0

    ex = glasstree.explain(strict, X)
    assert ex.fidelity > 0.99
    assert ex.notices == ["The model refused synthetic rows, so only real ones were used."]
    assert "sums are off" in caplog.text


def test_a_model_that_wavers_is_said_to_cap_fidelity():
    rng, X = np.random.default_rng(0), numbers()
    wavering = glasstree.explain(lambda rows: rows["x0"] > rng.normal(size=len(rows)), X, queries=0)
    stored = glasstree.explain(rng.integers(2, size=4000), pd.concat([X, X]))
    assert "caps the fidelity" in " ".join(wavering.notices)
    assert "caps the fidelity" in " ".join(stored.notices)
