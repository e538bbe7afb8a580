import numpy as np
import pandas as pd
import pytest
from support import numbers

import glasstree


def planted_tree(X, leaves, rng):
    """A random tree with at least 50 rows in each leaf, as a function of rows."""
    rules = [[]]

    def inside(rule, rows):
        met = [(rows[:, at] <= value) == below for at, value, below in rule]
        return np.all([np.ones(len(rows), bool), *met], axis=0)

    while len(rules) < leaves:
        place, at = rng.integers(len(rules)), rng.integers(X.shape[1])
        values = X[inside(rules[place], X), at]
        value = rng.choice(values)
        if min((values <= value).sum(), (values > value).sum()) >= 50:
            rules[place : place + 1] = [[*rules[place], (at, value, b)] for b in (True, False)]
    n_classes = rng.choice([2, 2, 3, leaves])
    labels = [at % n_classes for at in range(leaves)]
    return lambda rows: np.select([inside(rule, rows) for rule in rules], labels)


def recovery_case(seed):
    rng = np.random.default_rng(seed)
    values = rng.choice([2, 10, 100, 5000], rng.integers(3, 12))
    values[0] = 100
    X = rng.integers(values, size=(rng.integers(3000, 8000), len(values)))
    leaves = int(rng.choice([4, 8, 12, 16, 16]))
    return planted_tree(X, leaves, rng), X, leaves


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("stored", [False, True], ids=["model", "predictions"])
def test_a_model_that_is_a_small_tree_is_recovered(seed, stored):
    model, X, leaves = recovery_case(seed)
    ex = glasstree.explain(model(X) if stored else model, X, holdout=0)
    assert ex.fidelity == 1
    assert ex.n_rules <= leaves


@pytest.mark.parametrize("values", [2, 10, 1000])
@pytest.mark.parametrize("stored", [False, True], ids=["model", "predictions"])
def test_an_exclusive_or_among_noise_takes_four_rules(values, stored):
    X = np.random.default_rng(values).integers([100] * 18 + [values] * 2, size=(3000, 20))

    def model(rows):
        return (rows[:, 18] < values / 2) ^ (rows[:, 19] < values / 2)

    ex = glasstree.explain(model(X) if stored else model, X)
    assert ex.n_rules == ex.whole().n_rules == 4
    assert ex.fidelity > 0.995


def test_search_and_synthetic_rows_each_add_fidelity_on_fresh_rows():
    def model(rows):
        return np.argmax(rows.to_numpy() @ np.random.default_rng(5).normal(size=(6, 5)), axis=1)

    X, fresh = numbers(800, 6), numbers(30_000, 6, seed=1)
    plain, queried, thorough = (
        np.mean(
            glasstree.explain(model, X, **options).prune(rules=24).predict(fresh) == model(fresh)
        )
        for options in ({"queries": 0, "search": "greedy"}, {"search": "greedy"}, {})
    )
    assert plain + 0.01 < queried < thorough - 0.003


def test_the_tree_does_not_depend_on_the_threads(adult, ex):
    for threads in (1, 5):
        other = glasstree.explain(*adult, threads=threads)
        pd.testing.assert_frame_equal(other.whole().rules(), ex.whole().rules())
