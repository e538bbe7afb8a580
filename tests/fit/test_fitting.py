import numpy as np
import pandas as pd
import pytest
from support import PAPER, mixed, numbers

import glasstree


def noise(n_rows, n_classes=3):
    return np.random.default_rng(1).integers(n_classes, size=n_rows)


@pytest.mark.parametrize(
    "X",
    [
        mixed(),
        numbers(3000, 1),
        numbers(14_000, 2),
        pd.DataFrame({"close": 1 + np.arange(2000) * np.finfo(float).eps}),
        pd.DataFrame({"spread": [-np.inf, *np.geomspace(1e-200, 1e200, 600), np.inf, np.nan]}),
    ],
    ids=["mixed", "more values than bins", "more leaves than a stage", "adjacent", "extreme"],
)
def test_the_papers_settings_reach_fidelity_one_even_on_noise(X):
    answers = noise(len(X))
    ex = glasstree.explain(answers, X, **PAPER)
    assert (ex.fidelity, ex.fidelity_on, ex.fidelity_interval) == (1, "fitted", None)
    assert (ex.predict(X) == answers).all()


def test_a_thousand_categories_are_told_apart():
    X = pd.DataFrame({"postcode": [f"P{at % 1000}" for at in range(12_000)]})
    ex = glasstree.explain(np.tile(noise(1000, 2), 12), X, **PAPER)
    assert (ex.fidelity, ex.n_rules) == (1, 2)


def test_rows_that_no_column_tells_apart_take_their_majority():
    X = pd.DataFrame({"a": [0, 0, 0, 1, 1, 1]})
    assert (
        glasstree.explain([1, 1, 0, 0, 0, 1], X, **PAPER).predict(X).tolist() == [1] * 3 + [0] * 3
    )


def test_a_split_that_gains_nothing_by_itself_is_still_tried():
    X = np.array([[0, 0], [0, 1], [1, 0], [1, 1]] * 5)
    assert glasstree.explain(X[:, 0] ^ X[:, 1], X, **PAPER).n_rules == 4


@pytest.mark.parametrize("search", ["greedy", "thorough"])
def test_limits_hold(search):
    X = numbers()
    limited = glasstree.explain(noise(len(X)), X, max_rules=17, search=search).whole()
    assert 10 < limited.n_rules <= 17
    shallow = glasstree.explain(noise(len(X)), X, max_depth=3, search=search).whole()
    assert shallow.rules()["depth"].max() == 3


@pytest.mark.parametrize(("gaps_are", "rule"), [(0, "(x ≤ 50 or missing)"), (1, "x ≤ 50")])
def test_gaps_go_to_the_side_that_the_model_puts_them(gaps_are, rule):
    X = pd.DataFrame({"x": [*range(100), *[np.nan] * 9]})
    answers = np.where(X["x"].isna(), gaps_are, X["x"] > 50)
    assert glasstree.explain(answers, X, **PAPER).rules()["rule"][0] == rule
