"""The search for lists: its kernels against brute force, and what it finds."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import QUICK, linear, mixed, mixed_model, numbers, random_binned

import glasstree
from glasstree.fit.lists.conditions import best_range, best_set, price_of
from glasstree.fit.lists.draft import only_otherwise
from glasstree.fit.lists.goal import Goal
from glasstree.fit.lists.moves import Bench
from glasstree.fit.lists.samples import fine_grid
from glasstree.fit.lists.search import grown
from glasstree.fit.thresholds import Edges


@given(st.integers(0, 2**32), st.integers(3, 8), st.booleans())
def test_the_best_condition_is_the_best_of_all(seed, n_bins, is_category):
    rng = np.random.default_rng(seed)
    gains, wording, allowed = (
        rng.normal(size=n_bins),
        rng.random(n_bins) / 2,
        np.zeros(n_bins, bool),
    )
    kept = (best_set if is_category else best_range)(gains, wording, allowed)

    def net(mask):
        return gains @ mask - price_of(mask, wording, is_category)

    masks = map(np.array, product([False, True], repeat=n_bins))
    one_run = (m for m in masks if is_category or np.abs(np.diff([0, *m[:-1], 0])).sum() <= 2)
    assert kept == pytest.approx(max(map(net, one_run))) == pytest.approx(net(allowed))


@pytest.mark.parametrize(("seed", "n_classes"), [(0, 2), (1, 2), (2, 4)])
def test_the_kernels_count_as_a_plain_loop_does(seed, n_classes):
    data = random_binned(seed, 333, n_classes)
    edges = [
        None if is_category else Edges(np.arange(width - 2.0), np.zeros(width - 2, int))
        for width, is_category in zip(np.diff(data.first_bin), data.is_category, strict=True)
    ]
    bench = Bench(fine_grid(data, edges).sample(data), Goal())
    lists = grown(bench, bench.tried(only_otherwise(bench.sample, 0, 3)), 8, seed)
    assert lists[-1].size == 8
    for draft, totals, error, *_ in lists:
        expected = np.zeros(totals.shape)
        for codes, label, weight in zip(data.codes, data.labels, data.weights, strict=True):
            holds = draft.allowed[np.arange(draft.size)[:, None], range(3), codes[draft.column]]
            expected[(holds | (draft.column < 0)).all(axis=1).argmax(), label] += weight
        assert np.array_equal(totals, expected)
        assert error == pytest.approx(
            1 - expected[range(draft.size), draft.says].sum() / expected.sum()
        )


def policy(rows):
    tests = [
        (rows["income"] > 60_000) & rows["town"].isin(["Ayr", "Ely"]),
        rows["age"].isna() | (rows["ratio"] <= 0.35),
        rows["age"].between(31, 45).fillna(False) & (rows["joined"] > "2021-01-01"),
    ]
    return np.select([test.to_numpy(bool) for test in tests], ["gold", "refer", "silver"], "no")


def test_a_model_that_is_a_list_comes_back_as_one():
    ex, fresh = glasstree.explain(policy, mixed(4000), shape="list"), mixed(4000, seed=1)
    assert (ex.n_rules, ex.rules()["conditions"].sum()) == (4, 7)
    assert np.mean(ex.predict(fresh) == policy(fresh)) > 0.999
    assert "age is 31 to 45" in " ".join(ex.rules()["rule"])


def test_bounds_that_lie_inside_bins_are_found():
    def model(rows):
        return ((rows["x0"] > 0.317) & (rows["x1"] <= -0.123)) | (rows["x2"] > 1.042)

    ex = glasstree.explain(model, numbers(5000), shape="list")
    assert ex.rules()["conditions"].sum() == 3
    assert ex.evaluate(numbers(50_000, seed=1)).fidelity > 0.9995


def test_a_list_says_in_five_rules_what_takes_a_tree_thirty():
    def any_pair(rows):
        return (rows.to_numpy().reshape(len(rows), 4, 2) > 0.5).all(axis=2).any(axis=1)

    X = numbers(3000, 8)
    ex = glasstree.explain(any_pair, X, shape="list", queries=30_000)
    assert (ex.n_rules, ex.fidelity) == (5, 1)
    assert glasstree.explain(any_pair, X, queries=30_000).prune(rules=5).fidelity < 0.9


@pytest.mark.parametrize("most", [1, 2, 6])
def test_no_rule_has_more_conditions_than_asked(most):
    X = numbers(2000, 12)
    ex = glasstree.explain(linear, X, shape="list", max_conditions=most, max_rules=10, **QUICK)
    longest = max(ex.prune(rules=n).rules()["conditions"].max() for n in range(1, 11))
    assert min(most, 5) <= longest <= most


@pytest.mark.parametrize("options", [{"shape": "list"}, {"focus": True}])
@pytest.mark.parametrize("least", [30, 250])
def test_every_rule_of_every_list_has_min_rows(options, least):
    X = numbers(2000, 12)
    ex = glasstree.explain(linear, X, min_rows=least, queries=6000, search="greedy", **options)
    assert ex.whole().n_rules >= (3 if least == 250 else 12)
    for size in ex.curve()["rules"]:
        rules = ex.prune(rules=size).rules()
        assert (rules["rows"] - rules["heldout_rows"]).min() >= least


def test_threads_and_the_order_of_rows_change_nothing():
    X, options = mixed(), {"shape": "list", "queries": 8000, "max_rules": 20}
    first = glasstree.explain(mixed_model, X, threads=1, **options)
    second = glasstree.explain(mixed_model, X[::-1], threads=3, **options)
    assert first.curve().equals(second.curve())
    assert first.whole().rules().equals(second.whole().rules())


def test_a_set_among_hundreds_of_categories_is_one_condition():
    rng = np.random.default_rng(0)
    X = numbers(12_000, 2).assign(shop=rng.integers(300, size=12_000).astype(str))
    said = X["shop"].isin(map(str, range(0, 300, 25))) & (X["x0"] > -1)
    ex = glasstree.explain(said, X, shape="list", search="greedy")
    assert ex.rules()["conditions"].tolist() == [2, 0]
    assert ex.fidelity > 0.999


def test_a_wide_table_and_a_tiny_one():
    X = numbers(1500, 300)
    ex = glasstree.explain((X["x7"] > 0) & (X["x250"] < 1), X, shape="list", search="greedy")
    assert set(ex.features().query("splits > 0")["feature"]) == {"x7", "x250"}
    tiny = pd.DataFrame({"a": [1, 2, 3], "same": 0})
    ex = glasstree.explain(list("xyx"), tiny, shape="list", holdout=0)
    assert ex.rules()["rule"].tolist() == ["a = 2", "otherwise"]
    assert glasstree.explain([5] * 3, tiny, shape="list").rules()["rule"].tolist() == ["always"]
