import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import QUICK, command, mixed, mixed_model, numbers, series

import glasstree


def month(seed, n_rows=5000):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "delay": rng.exponential(20, n_rows).round() - 10,
            "gain": rng.lognormal(8, 1, n_rows).round() * (rng.random(n_rows) < 0.08),
            "origin": rng.choice(["EWR", "JFK", "LGA"], n_rows),
            "meal": rng.choice(["fish", "none"], n_rows),
            "seats": rng.normal(150, 20, n_rows),
        }
    )


def late(rows):
    return np.where(rows["delay"] + 9 * (rows["origin"] == "EWR") > 17, "late", "on time")


@pytest.fixture(scope="module")
def ex(tmp_path_factory):
    path, X = tmp_path_factory.mktemp("saved") / "ex.json", month(0)
    glasstree.explain(late, X, np.where(X["delay"] > 12, "late", "on time"), **QUICK).save(path)
    return glasstree.load(path)


def test_clean_months_pass_and_name_nothing(ex):
    results = [ex.evaluate(month(seed, 1500), late, max_shift=0) for seed in range(1, 31)]
    assert sum(r.shifted or r.columns["shifted"].any() or len(r.segments) > 0 for r in results) <= 1
    assert not ex.evaluate(month(1, 300_000), late).shifted


def test_a_change_of_unit_fails_though_fidelity_holds(ex):
    X = month(1)
    result = ex.evaluate(X.assign(delay=X["delay"] / 60), late)
    assert (result.shifted, result.fidelity) == (True, 1)
    assert result.classes["shifted"].all()
    assert "'delay' is about 1/60 of what it was" in repr(result)
    assert not ex.evaluate(X.assign(delay=X["delay"] / 60), late, max_shift=np.inf).shifted


def test_a_shift_in_a_series_is_as_plain():
    old, new = series(8000, 0.95), series(8000, 0.95, seed=1)
    ex = glasstree.explain(old["x0"] > 0.6, old, **QUICK)
    assert "runs" in ex.notices[0]
    assert [ex.evaluate(new, new["x0"] > at).shifted for at in (0.6, 1.8)] == [False, True]


@pytest.mark.parametrize(("edge", "fails"), [(2.4, True), (2.9, False)])
def test_a_model_that_always_answers_0_fails_if_the_class_was_half_a_point(edge, fails):
    X = numbers(20_000)
    ex = glasstree.explain((X["x0"] > edge).astype(int), X, **QUICK)
    result = ex.evaluate(numbers(20_000, seed=1), np.zeros(20_000, int))
    assert (result.fidelity > 0.99, result.shifted) == (True, fails)


def test_a_class_that_keeps_its_share_fails_on_its_fidelity(ex):
    X = month(1)
    result = ex.evaluate(X, late(X[::-1]))
    assert result.classes["share"][0] == pytest.approx(result.classes["share_before"][0], abs=0.03)
    assert result.reasons[0].startswith("Fidelity where the model says late fell")


@pytest.mark.parametrize(
    ("moved", "limit", "fails"), [(0.15, 0.25, False), (0.4, 0.25, True), (0.15, 0.05, True)]
)
def test_a_scores_mean_is_judged_in_standard_deviations(moved, limit, fails):
    X, new = numbers(5000), numbers(5000, seed=1) + moved
    result = glasstree.explain(50 * X["x0"], X, **QUICK).evaluate(
        new, 50 * new["x0"], max_shift=limit
    )
    assert result.shifted == fails
    assert result.mean_score == pytest.approx(50 * new["x0"].mean())


BROKEN = {
    "gaps": {"seats": np.nan},
    "unit": {"gain": lambda X: X["gain"] * 100},
    "unseen": {"meal": lambda X: X["meal"].replace("fish", "Fish")},
    "distribution": {"seats": lambda X: X["seats"] + 15},
    "range": {"seats": lambda X: X["seats"].mask(X.index < 100, -1)},
    "type": {"seats": "many"},
}


@pytest.mark.parametrize("change", BROKEN)
def test_a_column_that_no_rule_uses_is_named_and_does_not_fail(ex, change):
    result = ex.evaluate(month(1).assign(**BROKEN[change]), late)
    shifted = result.columns.query("shifted")
    assert shifted[["feature", "change"]].to_numpy().tolist() == [[*BROKEN[change], change]]
    assert (result.shifted, repr(shifted["feature"][0]) in repr(result).splitlines()[0]) == (
        False,
        True,
    )
    assert not re.search("(?i)fish", result.to_html() + ex.export("json").decode())


def test_a_new_category_in_the_rules_is_quoted_and_a_lost_column_named(ex):
    X = month(1).drop(columns="gain").replace({"origin": {"JFK": "jfk"}})
    details = ex.evaluate(X, late).columns.set_index("feature")["detail"]
    assert details["origin"].endswith("such as 'jfk'")
    assert details["gain"] == "is not in the new table"


def test_segments_show_where_a_retrained_model_left_the_rules(ex):
    X = month(1)
    said = np.where((X["meal"] == "fish") & (X["seats"] > 175), "late", late(X))
    result = ex.evaluate(X, said)
    inside = X.eval(result.segments["filter"][0])
    assert inside.sum() == result.segments["rows"][0]
    assert inside[said != late(X)].mean() > 0.9
    assert "fish" not in result.to_html()


def test_old_blind_spots_are_no_news():
    X, new = numbers(6000), numbers(6000, seed=1)
    ex = glasstree.explain(lambda rows: rows["x0"] + rows["x1"] > 0, X, **QUICK).prune(4)
    assert (ex.blind_spots().empty, ex.evaluate(new).segments.empty) == (False, True)


def test_with_labels_it_gives_the_accuracy_then_and_now(ex):
    X = month(1)
    y = np.where(X["delay"] > np.where(X["origin"] == "EWR", 40, 12), "late", "on time")
    result, right = ex.evaluate(X, late, y=y), late(X) == y
    assert result.model_accuracy == right.mean() < result.model_accuracy_before - 0.03
    by_rule = [right[ex.apply(X) == node].mean() for node in result.rules["node"]]
    assert result.rules["model_accuracy"].tolist() == by_rule
    assert result.rules["model_accuracy_before"].equals(ex.rules()["model_accuracy"])
    assert "accuracy" in result.rules["changed"].str.cat()
    few = ex.evaluate(X[:9], late, y=y[:9])
    assert (few.model_accuracy is None, few.private().model_accuracy is None) == (False, True)
    assert "accuracy is" not in few.to_html()


def test_a_file_of_format_1_is_judged_too():
    ex, X = glasstree.load(Path(__file__).parents[1] / "export/saved/format-1.json"), mixed(seed=1)
    said = mixed_model(X)
    assert [ex.evaluate(X, each).shifted for each in (said, np.full(len(X), said[0]))] == [
        False,
        True,
    ]
    assert (
        "ratio" in ex.evaluate(X.assign(ratio=np.nan), said).columns.query("shifted")["feature"][0]
    )


def test_every_kind_of_column_is_steady_in_a_clean_month():
    result = glasstree.explain(mixed_model, mixed(), **QUICK).evaluate(mixed(seed=1))
    assert result.columns["distance"].between(0, 0.08).all()
    assert not result.columns["shifted"].any()


@pytest.mark.parametrize("limit", [-1, float("nan"), "a lot"])
def test_a_limit_that_means_nothing_is_refused(ex, limit):
    with pytest.raises(glasstree.GlasstreeError, match="max_shift"):
        ex.evaluate(month(1), late, max_shift=limit)


def test_check_fails_on_a_shift_unless_told_not_to(ex, tmp_path):
    ex.save(tmp_path / "ex.json")
    X = month(1).assign(delay=lambda X: X["delay"] / 60)
    X.assign(said=late(X), y=late(month(1))).to_csv(tmp_path / "log.csv", index=False)
    check = ["check", "ex.json", "log.csv", "--predictions", "said", "--min-fidelity", 0.95]
    failed = command(*check, "--target", "y", "--json", "-o", "check.html", cwd=tmp_path)
    assert (failed.returncode, "--max-shift 0.25" in failed.stderr) == (1, True)
    result = json.loads(failed.stdout)
    assert (result["shifted"], result["columns"][0]["feature"]) == (True, "delay")
    assert result["model_accuracy"] < 0.8
    assert "have shifted" in (tmp_path / "check.html").read_text(encoding="utf-8")
    assert command(*check, "--max-shift", "inf", cwd=tmp_path).returncode == 0


def test_what_failed_or_fell_leads_the_verdict(ex):
    X = month(1)
    result = ex.evaluate(X, late, y=late(X[::-1]))
    assert "but its accuracy has fallen" in repr(result).splitlines()[0]
    floored = result.held_to(fidelity=0.9, model_accuracy=0.8)
    assert re.match("Model accuracy .* is below 0.8", repr(floored))
    assert floored.shortfalls[0] in floored.to_html()
    with pytest.raises(glasstree.GlasstreeError, match="gives probabilities"):
        ex.evaluate(X, np.linspace(0, 1, len(X)))
    with pytest.raises(glasstree.GlasstreeError, match="'delay', which the rules test"):
        ex.evaluate(X.drop(columns="delay"), late(X))


def test_a_score_that_keeps_its_mean_and_loses_its_spread_fails():
    X, new = numbers(3000), numbers(3000, seed=1)
    result = glasstree.explain(X["x0"], X, tolerance=3, **QUICK).evaluate(new, new["x0"] / 2)
    assert [reason[:7] for reason in result.reasons] == ["R² fell"]


def test_a_rare_class_that_vanishes_from_a_series_fails_and_a_doubt_is_told():
    X, later = numbers(20_000, 6), series(20_000, 0.98, seed=1).iloc[:, :6]
    later.columns = X.columns
    ex = glasstree.explain(X["x0"] > 2, X, X["x0"] > 2.1, focus=True, **QUICK)
    assert "One answer to all would be right on 98" in " ".join(ex.notices)
    silent = ex.evaluate(later, predictions=np.zeros(len(later), bool))
    assert any("runs of" in notice for notice in silent.notices)
    assert silent.shifted
    few = X[:1200]
    unsure = ex.evaluate(few, predictions=few["x0"] > 2.3)
    assert not unsure.shifted
    assert repr(unsure).startswith("Shifts in the model's answers may be beyond the limit")
