"""`sample_weight` and `min_rows`."""

import json

import numpy as np
import pandas as pd
import pytest
from support import QUICK, command, linear, mixed, mixed_model, numbers

import glasstree

X = numbers(4000, 12)
WEIGHT = np.random.default_rng(0).lognormal(size=len(X)) * (X["x1"] > -2).to_numpy()


def test_counts_stay_counts_and_every_share_is_weighted(tmp_path):
    said, truth = linear(X), linear(X) ^ (X["x2"] > 1).to_numpy()
    ex = glasstree.explain(linear, X, truth, sample_weight=WEIGHT, queries=8000).prune(rules=8)
    out, nodes, agrees = ex.heldout(), ex.apply(X), ex.predict(X) == said

    def mean(values, rows):
        return pytest.approx(np.average(values[rows], weights=WEIGHT[rows]))

    assert ex.fidelity == mean(agrees, out)
    assert ex.baseline == mean(said == (np.average(said[out], weights=WEIGHT[out]) > 0.5), out)
    for rule in ex.rules().itertuples():
        own = nodes == rule.node
        assert (rule.rows, rule.heldout_rows) == (own.sum(), (own & out).sum())
        assert rule.share == mean(own, slice(None))
        assert (rule.fidelity, rule.model_accuracy) == (
            mean(agrees, own & out),
            mean(said == truth, own),
        )
    assert ex.classes()["fidelity"].tolist() == [mean(agrees, out & (said == c)) for c in (0, 1)]
    assert ex.evaluate(X, sample_weight=WEIGHT).fidelity == mean(agrees, slice(None))
    assert "Pass sample_weight" in repr(ex.evaluate(X))
    assert "is weighted" in str(ex)
    ex.save(tmp_path / "ex.json")
    assert glasstree.load(tmp_path / "ex.json").to_html() == ex.to_html()


@pytest.mark.parametrize("queries", [0, 20_000])
def test_the_rules_are_spent_where_the_weight_is(queries):
    def model(rows):
        return np.where(rows["x0"] > 1, rows["x1"] > 0, rows["x2"] > 0)

    heavy = np.where(X["x0"] > 1, 1000, 1)
    for weight, expected in ((None, "x2"), (heavy, "x1")):
        ex = glasstree.explain(model, X, sample_weight=weight, queries=queries, max_rules=2)
        assert ex.features()["feature"][0] == expected


def test_only_the_ratios_matter_and_a_column_is_as_good_as_its_values():
    plain = glasstree.explain(linear, X, **QUICK).rules()
    equal = glasstree.explain(linear, X, sample_weight=np.full(len(X), 1e-200), **QUICK)
    pd.testing.assert_frame_equal(equal.rules(), plain)
    by_value = glasstree.explain(linear, X, sample_weight=WEIGHT * 2**600, **QUICK)
    by_name = glasstree.explain(linear, X.assign(w=WEIGHT), sample_weight="w", **QUICK)
    pd.testing.assert_frame_equal(by_name.rules(), by_value.rules())


@pytest.mark.parametrize(
    "weigh", [lambda rows: np.exp(rows["x3"] * 1.2), lambda rows: np.where(rows["x0"] > 1.6, 40, 1)]
)
def test_intervals_allow_for_the_weights(weigh):
    fresh, held = numbers(100_000, 12, seed=999), []
    for seed in range(40):
        rows = numbers(2500, 12, seed)
        ex = glasstree.explain(linear, rows, sample_weight=weigh(rows), max_rules=16, **QUICK)
        true = np.average(ex.predict(fresh) == linear(fresh), weights=weigh(fresh))
        held.append(ex.fidelity_interval[0] <= true <= ex.fidelity_interval[1])
    assert np.mean(held) >= 0.9


@pytest.mark.parametrize(
    ("weight", "cause"),
    [
        (WEIGHT - 0.1, "negative"),
        (np.where(WEIGHT > 5, np.nan, WEIGHT), "missing"),
        (np.where(WEIGHT > 5, np.inf, WEIGHT), "infinite"),
        (WEIGHT * 0, "0 for every row"),
        (["a"] * len(X), "must hold numbers"),
        (WEIGHT[1:], "3,999 values"),
        ("wieght", "no column 'wieght'"),
    ],
)
def test_bad_weights_are_refused(weight, cause):
    with pytest.raises(glasstree.GlasstreeError, match=cause):
        glasstree.explain(linear, X, sample_weight=weight)


@pytest.mark.parametrize("search", ["greedy", "thorough"])
@pytest.mark.parametrize("min_rows", [1, 25, 300])
def test_no_rule_has_fewer_real_fitted_rows_than_asked(min_rows, search):
    table = mixed()
    ex = glasstree.explain(
        mixed_model, table, min_rows=min_rows, search=search, queries=9000
    ).whole()
    fitted = pd.Series(ex.apply(table)[~ex.heldout()]).value_counts()
    assert len(fitted) == ex.n_rules >= min(1200 // min_rows // 4, 60) + 1
    assert fitted.min() >= min_rows


def test_a_threshold_moves_to_make_room_for_the_rows():
    ex = glasstree.explain(X["x0"] > 2.4, X, min_rows=40, holdout=0)
    assert ex.rules().set_index("prediction")["rows"][True] in range(40, 55)


def test_the_command_line_takes_both_and_check_remembers_the_weights(tmp_path):
    log = X.assign(said=linear(X), w=WEIGHT)
    log.to_parquet(tmp_path / "log.parquet")
    given = ["log.parquet", "--predictions", "said", "--json"]
    flags = ["--sample-weight", "w", "--min-rows", 50, "-o", "ex.json"]
    ex = glasstree.explain("said", log, sample_weight="w", min_rows=50)
    assert (
        json.loads(command("explain", *given, *flags, cwd=tmp_path).stdout)["fidelity"]
        == ex.fidelity
    )
    checked = json.loads(command("check", "ex.json", *given, cwd=tmp_path).stdout)
    assert checked["fidelity"] == pytest.approx(
        np.average(ex.predict(X) == log["said"], weights=WEIGHT)
    )
