"""Rules that imitate a score: every figure equals what anyone can work out from the rows."""

import json
import pickle

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import IsolationForest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import r2_score
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeRegressor
from support import DATA, PAPER, QUICK, command, mixed, numbers

import glasstree

X = numbers(3000)
NOISE = np.random.default_rng(1).normal(size=len(X))


def smooth(rows):
    return (2 * rows["x0"] + np.sin(2 * rows["x1"])).to_numpy()


@pytest.fixture(scope="module")
def scored():
    return glasstree.explain(smooth, X, smooth(X) + NOISE, queries=8000)


def assert_figures_are_true(ex, table, score, weights=None, y=None):
    out, guess, nodes = ex.heldout(), ex.predict(table), ex.apply(table)
    weights = np.ones(len(table)) if weights is None else np.asarray(weights)
    hits, middle = np.abs(score - guess) <= ex.tolerance, np.median(score)
    expected = r2_score((score - middle)[out], (guess - middle)[out], sample_weight=weights[out])
    assert ex.r2 == pytest.approx(expected, abs=1e-9)
    assert ex.fidelity == pytest.approx(np.average(hits[out], weights=weights[out]))
    assert ex.r2_interval[0] <= ex.r2 <= ex.r2_interval[1] <= 1
    for rule in ex.rules().query("rows > 0").itertuples():
        inside = nodes == rule.node
        assert (rule.rows, set(guess[inside])) == (inside.sum(), {rule.prediction})
        mean = np.average(score[inside] - middle, weights=weights[inside])
        near = 1e-9 * score.std() + 4 * np.spacing(abs(middle))
        assert rule.mean_score - middle == pytest.approx(mean, abs=near)
        if weights.min() == weights.max():
            expected = np.percentile(score[inside], [10, 90])
            assert [rule.score_low, rule.score_high] == pytest.approx(expected, abs=near)
        if y is not None:
            residuals = (y - score)[inside]
            assert rule.observed == pytest.approx(np.average(y[inside], weights=weights[inside]))
            assert rule.residual == pytest.approx(np.average(residuals, weights=weights[inside]))


def test_the_figures_of_every_cut(scored):
    for cut in (scored, scored.prune(rules=1), scored.prune(depth=2), scored.whole()):
        assert_figures_are_true(cut, X, smooth(X), y=smooth(X) + NOISE)
    assert scored.tolerance == 1
    assert scored.baseline == scored.prune(rules=1).fidelity
    for size, r2 in scored.curve()[["rules", "r2"]].head(9).to_numpy():
        assert scored.prune(rules=int(size)).r2 == pytest.approx(r2, abs=1e-12)
    assert scored.features()["flag"].eq("").all()
    assert scored.features()["model_change"].gt(0).tolist() == [True, True, False, False]


def test_weights_weigh_every_figure():
    weights = np.exp(X["x2"])
    ex = glasstree.explain(smooth(X), X, smooth(X) + NOISE, sample_weight=weights, **QUICK)
    assert_figures_are_true(ex, X, smooth(X), weights, smooth(X) + NOISE)


@pytest.mark.parametrize(
    "change",
    [lambda s: s * 1e-9, lambda s: s * 1e12, lambda s: s + 1e12, lambda s: s * 1e-140 - 1e-135],
)
def test_scores_of_any_size_give_as_good_rules(change):
    expected = glasstree.explain(smooth(X), X, **QUICK).prune(rules=16)
    ex = glasstree.explain(change(smooth(X)), X, **QUICK).prune(rules=16)
    assert_figures_are_true(ex, X, change(smooth(X)))
    assert ex.r2 == pytest.approx(expected.r2, abs=0.01)
    assert ex.fidelity == pytest.approx(expected.fidelity, abs=0.03)


@pytest.mark.parametrize("wild", [0, 1e9])
def test_heavy_tails_keep_the_figures_true(wild):
    score = np.exp(3 * X["x0"].to_numpy())
    score[np.flatnonzero(~glasstree.explain(score, X, **QUICK).heldout())[0]] += wild
    assert_figures_are_true(glasstree.explain(score, X, **QUICK).whole(), X, score)


def test_values_are_short_and_steps_are_found_exactly(scored):
    assert all(round(value, 3) == value for value in scored.whole().rules()["prediction"])
    table = X.round(1)

    def exact(rows):
        return 600 + 12.5 * (rows["x0"] > 0.5) + 55 * ((rows["x1"] > 0) ^ (rows["x2"] > 0))

    ex = glasstree.explain(exact, table, queries=8000)
    assert (ex.n_rules, ex.r2) == (8, pytest.approx(1, abs=1e-12))
    assert ex.predict(table).tolist() == exact(table).tolist()


def test_threads_and_batches_change_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr("glasstree.table.parquet._BATCH_BYTES", 100_000)
    log = numbers(9000).assign(said=lambda rows: 1e6 + smooth(rows), w=lambda rows: rows["x3"] ** 2)
    log["y"] = log["said"] + log["x2"]
    log.to_parquet(tmp_path / "log.parquet", row_group_size=700)
    options = {"sample_weight": "w", **QUICK}
    expected = glasstree.explain("said", log, "y", threads=1, **options).whole()
    for table in (log, tmp_path / "log.parquet", dd.from_pandas(log, 7)):
        ex = glasstree.explain("said", table, "y", threads=3, **options).whole()
        pd.testing.assert_frame_equal(ex.rules(), expected.rules(), check_exact=True)
        assert (ex.r2, ex.r2_interval) == (expected.r2, expected.r2_interval)


def test_a_streamed_score_may_begin_like_labels_or_probabilities():
    log = numbers(3000).assign(
        said=lambda rows: rows["x0"].clip(lower=0), y=lambda rows: rows["x1"]
    )
    log = log.sort_values("said", ignore_index=True)
    ex, expected = (
        glasstree.explain("said", t, "y", **QUICK) for t in (dd.from_pandas(log, 9), log)
    )
    pd.testing.assert_frame_equal(ex.rules(), expected.rules())
    assert ex.r2 > 0.95


def test_a_lone_rule_is_reliable_only_for_a_constant_score():
    constant = glasstree.explain(lambda rows: np.full(len(rows), 3.25), X)
    assert constant.whole().rules()[["prediction", "verdict"]].to_numpy().tolist() == [
        [3.25, "reliable"]
    ]
    assert (constant.r2, constant.fidelity) == (1, 1)
    assert "always 3.25" in str(constant)
    skewed = glasstree.explain(np.exp(4 * X["x0"]), X, **QUICK)
    lone = skewed.prune(rules=1).rules().iloc[0]
    assert (lone["fidelity_low"] > 0.9, lone["verdict"]) == (True, "weak")


def test_pruning_to_a_figure(scored):
    by_r2, by_fidelity = scored.prune(r2=0.9), scored.prune(fidelity=0.9)
    assert by_r2.r2 >= 0.9 > scored.prune(rules=by_r2.n_rules - 1).r2
    assert min(by_fidelity.r2, by_fidelity.fidelity) >= 0.9
    with pytest.raises(glasstree.GlasstreeError, match="r2 is for a score"):
        glasstree.explain(X["x0"] > 0, X).prune(r2=0.5)


def test_what_is_imitated():
    whole = DecisionTreeRegressor(max_depth=2).fit(X, (X["x0"] > 0).astype(int))
    chance, forest = (
        1 / (1 + np.exp(-smooth(X))),
        IsolationForest(n_estimators=20, random_state=0).fit(X),
    )
    for model in (whole, whole.predict, smooth, smooth(X), forest.score_samples):
        assert glasstree.explain(model, X, **QUICK).r2 > 0.3
    for model in (chance, (3 * chance).astype(int), (3 * chance).round()):
        assert glasstree.explain(model, X, **QUICK).r2 is None
        assert glasstree.explain(model, X, imitate="score", **QUICK).r2 > 0.9


@pytest.mark.parametrize(
    ("labels", "focus", "at"), [("ab", None, 1), ("ab", "a", 0), ("abc", "c", 2)]
)
def test_a_probability_as_the_score(labels, focus, at):
    y = np.array([*labels])[pd.qcut(smooth(X) + NOISE, len(labels), labels=False)]
    model = LogisticRegression().fit(X, y)
    ex = glasstree.explain(model, X, y, imitate="score", focus=focus, tolerance=0.1, queries=2000)
    assert_figures_are_true(ex, X, model.predict_proba(X)[:, at], y=1.0 * (y == labels[at]))
    assert f"probability of {labels[at]}" in str(ex)
    assert "within ±0.1 " in " ".join(str(ex).split())


@pytest.mark.parametrize(
    ("model", "options", "cause"),
    [
        (np.where(X["x0"] > 2, np.nan, smooth(X)), {}, "missing"),
        (np.where(X["x0"] > 2, np.inf, smooth(X)), {}, "infinite"),
        (LinearRegression().fit(X, X[["x0", "x1"]] / 99 + 0.5), {}, "several outputs"),
        (lambda rows: rows.to_numpy(), {}, "several outputs"),
        (LinearRegression().fit(X, smooth(X)), {"imitate": "class"}, "is a regressor"),
        (LinearSVC(dual=False).fit(X, X["x0"] > 0), {"imitate": "score"}, "decision_function"),
        (np.where(X["x0"] > 0, "a", "b"), {"imitate": "score"}, "no number"),
        (LogisticRegression().fit(X, X.index % 3), {"imitate": "score"}, "with focus"),
        (LogisticRegression().fit(X, X.index % 3), {"imitate": "score", "focus": 7}, "focus is 7"),
        (X["x0"] > 0, {"tolerance": 0.1}, "tolerance is for a score"),
        (smooth, {"tolerance": 0}, "tolerance must be greater than 0"),
        (np.arange(len(X)), {}, 'imitate="score"'),
    ],
    ids=range(12),
)
def test_what_is_no_score_is_refused_with_its_cause(model, options, cause):
    with pytest.raises(glasstree.GlasstreeError, match=cause):
        glasstree.explain(model, X, **options)


def test_blind_spots_and_signed_residuals():
    y = smooth(X) + NOISE / 4 + 2 * (X["x2"] > 1.2) - 2 * (X["x3"] > 1.4)
    errors = glasstree.explain(smooth, X, y, **QUICK).model_errors()
    by_column = errors.groupby(errors["description"].str[:2])["residual"].first()
    assert by_column[["x2", "x3"]].tolist() == pytest.approx([2, -2], abs=0.5)
    bump = smooth(X) + 3 * (X["x2"] > 1.3)
    spot = (
        glasstree.explain(bump, X, features=["x0", "x1", "x2"], **QUICK)
        .prune(rules=4)
        .blind_spots()
        .set_index("description")
        .loc["x2 > 1.3"]
    )
    assert spot["model_says"] > spot["rules_say"] + 2


def test_why_gives_the_changes_that_move_the_score_most(scored):
    why = scored.why(X[:1])
    assert why.model_prediction == smooth(X[:1])[0]
    assert why.agrees == (abs(why.prediction - why.model_prediction) <= scored.tolerance)
    assert [change.split()[1] for change in why.changes] == ["x0", "x1"]
    moves = np.abs(smooth(why.counterfactuals) - why.model_prediction)
    assert moves[0] > 3.5 > moves[1] > 0.5
    assert [change.split()[1] for change in scored.why(X[:1], fixed="x0").changes] == ["x1"]


def test_evaluate_compare_and_stability(scored):
    fresh = numbers(2000, seed=5)
    fresh.loc[:49, "x0"] = np.nan
    said = np.nan_to_num(smooth(fresh)) + 0.5
    result, guess = scored.evaluate(fresh, said), scored.predict(fresh)
    assert np.isnan(guess).sum() == 50
    assert result.r2 == pytest.approx(r2_score(said, np.nan_to_num(guess, nan=said.mean())))
    assert result.fidelity == np.mean(np.abs(said - guess) <= scored.tolerance)
    assert result.r2_before == scored.r2

    def raised(rows):
        return smooth(rows) + 0.25 * (rows["x3"] > 1).to_numpy()

    for models in ((smooth, raised), (smooth(X), raised(X))):
        changes = glasstree.compare(*models, X, **QUICK)
        assert changes.rules()[["rule", "prediction"]].to_numpy().tolist() == [
            ["x3 ≤ 1", 0],
            ["x3 > 1", 0.25],
        ]
    stability = scored.prune(rules=2).stability(resamples=2)
    assert stability.rules["recurrence"].tolist() == [1, 1]


@pytest.mark.parametrize(
    "options", [{}, {"groups": X.index % 40, "sample_weight": X["x3"] ** 2}, PAPER]
)
def test_it_is_saved_whole(options, tmp_path):
    ex = glasstree.explain(smooth(X), X, smooth(X) + NOISE, **QUICK | options).prune(rules=9)
    ex.save(tmp_path / "ex.json")
    for again in (glasstree.load(tmp_path / "ex.json"), pickle.loads(pickle.dumps(ex))):
        assert (again.r2, again.r2_interval, again.tolerance) == (
            ex.r2,
            ex.r2_interval,
            ex.tolerance,
        )
        pd.testing.assert_frame_equal(
            again.whole().rules(private=True), ex.whole().rules(private=True)
        )
        assert (str(again), again.to_markdown()) == (str(ex), ex.to_markdown())
        assert again.evaluate(X[:500], smooth).r2 == ex.evaluate(X[:500], smooth).r2
    assert ex.export("png").startswith(b"\x89PNG")


def test_no_export_gives_the_true_values_of_a_few_rows(scored, tmp_path):
    scored.whole().save(tmp_path / "ex.json")
    rules = glasstree.load(tmp_path / "ex.json").rules()
    small = rules["rows"].between(1, 9)
    assert small.any()
    assert rules.loc[small, ["observed", "residual", "model_error"]].isna().all(axis=None)
    assert scored.whole().rules().loc[small, "observed"].notna().all()
    nodes = scored.view_data()["nodes"]
    assert not any("observed" in nodes[node] for node in rules["node"][small])


def test_every_kind_of_column_serves_a_score():
    table = mixed()

    def model(rows):
        return (
            rows["age"].fillna(99).to_numpy(float) / 10
            + 3.0 * rows["town"].isin(["Bath"]).to_numpy()
        )

    ex = glasstree.explain(model, table, queries=6000)
    assert_figures_are_true(ex, table, model(table))
    assert ex.r2 > 0.95


@pytest.mark.parametrize("kind", ["lda", "mlp", "boosting"])
def test_the_command_trains_a_regressor_on_many_numbers(kind):
    words = ["explain", DATA / "penguins.csv", "--train", kind, "--target", "body_mass_g", "--json"]
    printed = json.loads(command(*words, "--queries", 3000).stdout)
    assert printed["r2"] > 0.8
    assert all(2500 < rule["prediction"] < 6500 for rule in printed["rules"])


def test_intervals_hold_the_r2_of_fresh_rows():
    fresh, held = numbers(20_000, seed=99), []
    for seed in range(100):
        table = numbers(600, seed=seed)
        ex = glasstree.explain(smooth(table), table, max_rules=8, seed=seed, **QUICK)
        low, high = ex.r2_interval
        held.append((low <= r2_score(smooth(fresh), ex.predict(fresh)) <= high, high - low))
    covered, width = np.mean(held, axis=0)
    assert covered >= 0.9
    assert width < 0.15


OUTCOME = np.where(smooth(X) + NOISE > 1, "bad", "good").astype(object)
RISK = LogisticRegression().fit(X, OUTCOME)


def observed(y, model=RISK, focus="bad"):
    ex = glasstree.explain(model, X, y, imitate="score", focus=focus, **QUICK).prune(rules=1)
    return ex.rules().iloc[0], " ".join(str(ex).split())


@pytest.mark.parametrize("unknown", ["pending", "", None])
def test_a_label_that_is_no_class_is_left_out_of_the_observed_rate(unknown):
    known = X.index % 3 > 0
    rule, text = observed(np.where(known, OUTCOME, unknown))
    assert rule["observed"] == pytest.approx(np.mean(OUTCOME[known] == "bad"))
    assert (rule["labelled_rows"], "(of 2,000)" in text) == (2000, True)
    assert ("1,000 true labels are not classes" in text) == bool(unknown)


def test_labels_are_matched_to_the_class_and_never_guessed():
    bad = OUTCOME == "bad"
    for y in (bad, 1 * bad, np.where(bad & (X.index % 2 == 0), "Bad", OUTCOME)):
        assert "observed" not in observed(y)[0]
    assert observed(np.full(len(X), "good"))[0]["observed"] == 0
    numbered = LogisticRegression().fit(X, 1 * bad)
    for model in (numbered, numbered.predict_proba(X)[:, 0]):
        assert observed(1 * bad, model, "0")[0]["observed"] == pytest.approx(1 - bad.mean())
    assert observed(bad, numbered, 0)[0]["observed"] == pytest.approx(1 - bad.mean())


def test_points_beside_an_outcome_have_a_rate_and_no_residuals(tmp_path):
    ex = glasstree.explain(600 - 20 * smooth(X), X, OUTCOME == "bad", **QUICK)
    ex.save(tmp_path / "ex.json")
    assert {"observed", "residual"} & set(glasstree.load(tmp_path / "ex.json").rules()) == {
        "observed"
    }
    with pytest.raises(glasstree.GlasstreeError, match="another scale"):
        ex.model_errors()


def test_evaluate_marks_a_shift_of_the_score_within_tolerance(scored):
    fresh, cut = numbers(3000, seed=3), scored.prune(rules=6)
    assert not cut.evaluate(fresh, smooth).rules["changed"].any()
    shifted = cut.evaluate(fresh, smooth(fresh) + 0.3)
    assert shifted.rules["changed"].str.contains("score").sum() >= 4
    assert "mean score" in str(shifted)


def test_rows_with_no_rule_keep_their_residuals(scored):
    gappy = X.assign(x0=X["x0"].mask(X.index < 100))
    table = scored.model_errors(gappy, smooth(X) + 5 * (X.index < 100), smooth(X), by="rule")
    assert table["rows"].sum() == len(X)
    assert table.iloc[-1][["node", "rows", "residual"]].tolist() == [-1, 100, pytest.approx(5)]


def test_one_held_out_row_gives_no_r2():
    ex = glasstree.explain(smooth(X)[:3], X[:3])
    assert np.isnan(ex.r2)
    assert "n/a of the model's variation" in str(ex)
    json.dumps(ex.view_data(), allow_nan=False)
