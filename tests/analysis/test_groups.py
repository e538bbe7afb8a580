import json

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from support import QUICK, command, numbers

import glasstree

RNG = np.random.default_rng(0)
X = numbers(10_000, 3).assign(team=RNG.choice(["red", "blue", "gold"], 10_000, p=[0.6, 0.39, 0.01]))
X["badge"] = np.where(RNG.random(len(X)) < 0.9, X["team"].str[0], "r")
X["x0"] += 0.5 * (X["team"] == "red")
TRUTH = X["x0"] + X["x1"] + RNG.normal(size=len(X)) > 0.5


def fair(rows):
    return rows["x0"] + rows["x1"] > 0.5


def biased(rows):
    return fair(rows) & (rows["team"] != "gold")


@pytest.fixture(scope="module")
def ex():
    return glasstree.explain(biased, X, TRUTH, by="team", search="greedy")


@pytest.mark.parametrize("weighted", [False, True])
def test_the_rates_are_fairlearns(adult, weighted):
    fairlearn = pytest.importorskip("fairlearn.metrics")
    model, X, y = adult
    said, weight = model.predict(X), np.random.default_rng(0).random(len(X)) if weighted else None
    groups = glasstree.explain(said, X, y, sample_weight=weight, **QUICK).by("race").groups
    metrics = {
        "rate": fairlearn.selection_rate,
        "false_positive_rate": fairlearn.false_positive_rate,
        "false_negative_rate": fairlearn.false_negative_rate,
    }
    given = {"y_true": y == ">50K", "y_pred": said == ">50K", "sensitive_features": X["race"]}
    weights = {name: {"sample_weight": weight} for name in metrics}
    frame = fairlearn.MetricFrame(metrics=metrics, sample_params=weights, **given)
    # A rate over no rows is 0 to Fairlearn.
    assert groups[list(metrics)].fillna(0).to_numpy() == pytest.approx(frame.by_group.to_numpy())
    assert groups["ratio"].min() == pytest.approx(frame.ratio()["rate"])


def test_a_group_that_is_never_approved_is_found_and_traced_to_the_column(ex):
    by = ex.by("team")
    gold = by.groups.set_index("group").loc["gold"]
    assert (by.lowest, by.highest, gold["rate"], gold["rate_if_all"]) == ("gold", "red", 0, 0)
    assert gold["ratio_high"] < 0.1
    assert by.uses_column
    assert by.proxies["feature"][0] == "badge"
    assert "0.0% of gold" in str(ex)
    assert "chance" not in str(by)
    assert "team is gold" in ex.prune(rules=2).blind_spots()["description"].str.cat()


def test_a_column_that_the_model_lacks_reaches_it_through_another():
    def by_badge(rows):
        assert "team" not in rows
        return fair(rows) & (rows["badge"] == "r")

    ex = glasstree.explain(by_badge, X, drop=["team"], **QUICK)
    for by in (ex.by("team"), ex.by(X["team"].tolist()), ex.by({"side": X["team"]})):
        assert (by.uses_column, by.proxies["feature"][0]) == (False, "badge")
    assert glasstree.explain(fair, X, queries=2000).by(X["team"].to_numpy()).uses_column is False
    assert glasstree.explain(fair(X), X, **QUICK).by("team").uses_column is None


def test_groups_that_differ_only_by_chance_say_so_and_have_no_proxy(ex):
    by = ex.by(RNG.integers(12, size=len(X)))
    assert "could be chance" in str(by)
    assert by.proxies.empty


@pytest.mark.parametrize("options", [{}, {"shape": "list"}, {"imitate": "score"}, {"focus": 2}])
def test_the_parts_add_up_to_the_gap_in_every_cut_and_survive_saving(options, tmp_path):
    said = (X["x0"] + X["x1"] + 600).round().clip(599, 601).astype(int) - 599 * ("focus" in options)
    weight = np.random.default_rng(0).random(len(X))
    ex = glasstree.explain(said, X, by=["team", "x2"], sample_weight=weight, **options, **QUICK)
    ex.save(tmp_path / "ex.json")
    for size in (1, 3, 12):
        cut, by = ex.prune(size), glasstree.load(tmp_path / "ex.json").prune(size).by("team")
        pd.testing.assert_frame_equal(by.groups, cut.by(X["team"]).groups)
        pd.testing.assert_frame_equal(by.rules, cut.by(X["team"]).rules)
        assert by.rules["gap"].sum() == pytest.approx(by.gap)
        rates = by.groups.set_index("group")["rate"]
        assert by.rules_between("blue", "red")["gap"].sum() == pytest.approx(
            rates["blue"] - rates["red"]
        )
    red = ((X["team"] == "red") & ex.heldout()).to_numpy()
    ruled = cut.predict(X)
    agrees = (
        abs(ruled - said) <= ex.tolerance
        if ex.tolerance
        else (ruled == 2) == (said == 2)
        if ex.recall
        else ruled == said
    )
    assert by.groups["fidelity"].iloc[-1] == pytest.approx(
        np.average(agrees[red], weights=weight[red])
    )


def test_the_rule_that_parts_the_groups_carries_the_gap():
    said = (X["x1"] > 1) | (X["badge"] == "b")
    rules = glasstree.explain(said, X, **QUICK).by("team").rules_between("blue", "red")
    assert "badge is b" in rules["rule"][0]
    assert rules["share_of_gap"][0] > 0.8
    assert rules["within_rule"].abs().max() < 1e-9


def test_the_other_class_has_the_other_rates(ex):
    yes, no = ex.by("team").groups, ex.by("team", focus=False).groups
    pd.testing.assert_frame_equal(no, ex.by(X["team"], focus=False).groups)
    assert no["rate"].tolist() == pytest.approx((1 - yes["rate"]).tolist())
    assert no["false_positive_rate"].equals(yes["false_negative_rate"])


def test_numbers_make_bands_and_gaps_a_group(ex):
    groups = ex.by(X["x2"].mask(X.index < 500)).groups
    assert groups["group"].tolist() == [
        "x2 ≤ -0.7",
        "-0.7 < x2 ≤ 0",
        "0 < x2 ≤ 0.7",
        "x2 > 0.7",
        "(missing)",
    ]
    assert groups["rows"].iloc[0] == (X["x2"][500:] <= -0.7).sum()


def test_a_streamed_table_counts_every_row(tmp_path, monkeypatch):
    monkeypatch.setattr("glasstree.pipeline.sample.SAMPLE_ROWS", 3000)
    X.assign(said=biased(X), y=TRUTH).to_parquet(tmp_path / "log.parquet", row_group_size=1500)
    ex = glasstree.explain("said", tmp_path / "log.parquet", "y", by="team", **QUICK)
    groups = ex.by("team").groups.set_index("group")
    assert groups["rate"].to_dict() == biased(X).groupby(X["team"]).mean().to_dict()
    assert groups["observed"].to_dict() == TRUTH.groupby(X["team"]).mean().to_dict()
    with pytest.raises(glasstree.GlasstreeError, match="by='badge'"):
        ex.by("badge")


def test_small_groups_are_not_named_and_give_no_labels_away():
    ward = np.select(
        [X.index < 4, X.index < 30], ["secure", "small"], X["team"].replace("gold", "red")
    )
    ex = glasstree.explain(fair(X), X, TRUTH, by={"ward": ward}, **QUICK).prune(4)
    assert not any("secure" in each for each in (ex.to_html(), ex.export("json").decode(), str(ex)))
    whole, shown = (ex.by("ward", private=p).groups.set_index("group") for p in (False, True))
    assert whole["model_accuracy"].notna().all()
    assert np.isnan(shown["model_accuracy"]["(other)"])
    # With every other group shown, the four rows would follow from the total.
    assert shown["rows"][shown["model_accuracy"].isna()].sum() >= 10
    assert np.isnan(shown["false_negative_rate"]["small"])
    saved = json.loads(ex.export("json"))["breakdowns"][0]["groups"]
    assert ["truth" in each for each in saved] == shown["model_accuracy"].notna().tolist()


def test_a_group_that_is_nearly_a_rule_gets_no_figure_from_the_labels():
    side = (X["x0"] > 0) | (X.index == X["x0"].idxmin())
    ex = glasstree.explain(X["x0"] > 0, X, TRUTH, by={"side": side}, **QUICK)
    assert ex.by("side", private=True).groups["model_accuracy"].isna().all()


@pytest.mark.parametrize(
    ("by", "cause"),
    [
        ("teem", "Did you mean 'team'"),
        ([1, 2], "2 values"),
        (X.index.astype(str).to_numpy(), "makes no groups"),
    ],
)
def test_what_makes_no_groups_is_refused(ex, by, cause):
    with pytest.raises(glasstree.GlasstreeError, match=cause):
        ex.by(by)


def test_features_that_the_model_does_not_take_say_so():
    model = LogisticRegression().fit(X[["x0", "x1"]], TRUTH)
    with pytest.raises(glasstree.GlasstreeError, match=r"does not take.*by='x2'"):
        glasstree.explain(model, X, features=["x2"], **QUICK)
    ex = glasstree.explain(model, X, features=["x0", "x2"], **QUICK)
    assert "does not take 'x2'" in ex.notices[0]


def test_the_command_prints_the_groups(tmp_path):
    X.assign(said=biased(X)).to_csv(tmp_path / "log.csv", index=False)
    words = ["explain", "log.csv", "--predictions", "said", "--search", "greedy", "--by", "TEAM"]
    by = json.loads(command(*words, "--json", cwd=tmp_path).stdout)["by"]["team"]
    assert (by["lowest"], sum(each["rows"] for each in by["groups"])) == ("gold", len(X))


def test_a_hidden_error_rate_does_not_follow_from_the_others():
    few, chance = X.index < 40, 1 / (1 + np.exp(-X["x0"]))
    ex = glasstree.explain(chance, X, np.where(few, X.index > 0, TRUTH), by={"few": few}, **QUICK)
    shown = ex.by("few", private=True).groups
    assert shown[["observed", "false_positive_rate"]].isna().all(axis=None)


def test_a_small_table_still_shows_its_large_groups():
    ex = glasstree.explain(fair, X[:600], TRUTH[:600], by=["badge", "x2"], queries=9000)
    assert ex.by("x2", private=True).groups["model_accuracy"].notna().all()


def test_a_stated_number_of_queries_covers_the_test_of_direct_use():
    heard = []
    ex = glasstree.explain(
        lambda rows: heard.append(len(rows)) or biased(rows),
        X,
        by="team",
        queries=5000,
        search="greedy",
    )
    assert sum(heard) <= len(X) + 5000 + 200
    assert ex.by("team").model_change == pytest.approx(fair(X).mean(), abs=0.08)
