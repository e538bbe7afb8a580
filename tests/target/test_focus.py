"""Rules for one class, and headlines that hide none."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, precision_score, recall_score
from support import QUICK, command, heldout, numbers

import glasstree

X, FRESH = numbers(6000, 5), numbers(40_000, 5, seed=1)
GREEDY = {"queries": 20_000, "search": "greedy", "max_rules": 8}


def fraud(rows):
    return np.where(rows["x0"] + rows["x1"] + rows["x2"] > 3.9, "alert", "fine")


def bands(rows):
    return np.digitize(rows["x0"] + rows["x1"] / 2, [-1, 0, 1.5])


@pytest.fixture(scope="module")
def focused():
    return glasstree.explain(fraud, X, focus="alert", **GREEDY).prune(rules=6)


@pytest.mark.parametrize("weighted", [False, True])
def test_precision_and_recall_are_those_of_the_heldout_rows(weighted):
    weight = np.exp(X["x3"]).to_numpy() if weighted else np.ones(len(X))
    ex = glasstree.explain(fraud, X, focus="alert", sample_weight=weight, **GREEDY).prune(rules=5)
    out, rules = ex.heldout(), ex.rules()
    pair, weight = (fraud(X[out]) == "alert", ex.predict(X[out]) == "alert"), weight[out]
    assert ex.precision == pytest.approx(precision_score(*pair, sample_weight=weight))
    assert ex.recall == pytest.approx(recall_score(*pair, sample_weight=weight))
    assert ex.curve()["f1"][4] == pytest.approx(f1_score(*pair, sample_weight=weight))
    assert rules["prediction"].tolist() == ["alert"] * 4 + ["fine"]
    caught = np.bincount(ex.apply(X[out]) - 1, weight * pair[0], 5) / (weight @ pair[0])
    assert rules["recall"][:4].tolist() == pytest.approx(caught[:4])
    assert rules["recall_total"][3] == pytest.approx(ex.recall)
    assert rules["precision"][:4].equals(rules["fidelity"][:4])


def test_any_rule_flags_a_row_by_itself(focused):
    alone = [FRESH.eval(rule.replace("≤", "<=")) for rule in focused.rules()["rule"][:-1]]
    assert (np.any(alone, axis=0) == (focused.predict(FRESH) == "alert")).all()
    assert "a recall of" in repr(focused)
    assert "99" not in str(focused).splitlines()[0].split("(")[0]


def test_it_catches_more_than_a_tree_and_miss_cost_trades_precision_for_recall(focused):
    def scores(ex):
        pair = fraud(FRESH) == "alert", ex.predict(FRESH) == "alert"
        return precision_score(*pair), recall_score(*pair), f1_score(*pair)

    costs = (0.2, 3, 50)
    runs = [glasstree.explain(fraud, X, focus="alert", miss_cost=cost, **GREEDY) for cost in costs]
    precision, recall, f1 = np.array([scores(ex.prune(rules=6)) for ex in runs]).T
    assert (np.diff(precision) < -0.1).all()
    assert (np.diff(recall) > 0.1).all()
    assert scores(focused)[2] > max(f1[0], f1[2]) + 0.05
    assert scores(focused)[2] > scores(glasstree.explain(fraud, X, **GREEDY).prune(6))[2] + 0.1


def test_a_miss_that_costs_everything_still_gives_rules():
    said = np.random.default_rng(0).random(len(X)) < 0.5
    ex = glasstree.explain(said, X, focus=True, miss_cost=1e6, max_rules=4)
    assert ex.recall > 0.98


def test_synthetic_rows_are_spent_near_the_class():
    asked = []
    glasstree.explain(
        lambda rows: asked.append(fraud(rows)) or asked[-1], X, focus="alert", **GREEDY
    )
    made = np.concatenate(asked)[len(X) + 200 :][:16_000]
    assert np.mean(made == "alert") > 4 * np.mean(fraud(X) == "alert")


@pytest.mark.parametrize("n_rare", [2, 7, 33, 400])
def test_the_class_has_its_share_on_both_sides(n_rare, tmp_path):
    said = X["x0"].rank(ascending=False) <= n_rare
    for seed in range(3):
        ex = glasstree.explain(said, X, focus=True, seed=seed, max_rules=2, search="greedy")
        assert said[ex.heldout()].sum() == max(round(n_rare / 5), 1)
    ex.save(tmp_path / "ex.json")
    assert (glasstree.load(tmp_path / "ex.json").heldout(X) == ex.heldout()).all()


def test_groups_stay_whole_while_the_class_is_shared_out():
    groups, said = np.arange(len(X)) % 150, X["x0"] > 2.3
    out = glasstree.explain(said, X, focus=True, groups=groups, max_rules=2, **QUICK).heldout()
    assert not set(groups[out]) & set(groups[~out])
    assert abs(said[out].sum() - said.sum() / 5) <= 1


def test_among_several_classes_the_rest_are_one(tmp_path):
    truth = bands(X.assign(x1=0))
    ex = glasstree.explain(bands, X, truth, focus=2, **GREEDY).whole()
    assert set(ex.predict(X)) == {2, "not 2"}
    assert ex.fidelity == np.mean(((ex.predict(X) == 2) == (bands(X) == 2))[ex.heldout()])
    rates = pd.Series(truth == 2).groupby(ex.apply(X)).mean()
    assert ex.rules()["observed"].tolist() == pytest.approx(rates.tolist())
    why = ex.why(X[bands(X) == 0][:1])
    assert (why.prediction, why.model_prediction, why.agrees) == ("not 2", 0, True)
    assert (bands(why.counterfactuals) == 2).all()
    ex.save(tmp_path / "ex.json")
    result = glasstree.load(tmp_path / "ex.json").evaluate(FRESH, bands)
    assert result.recall == recall_score(bands(FRESH) == 2, ex.predict(FRESH) == 2)
    assert (result.recall_before, result.precision_before) == (ex.recall, ex.precision)
    assert repr(result).splitlines()[1].startswith("The recall is")
    same = ex.evaluate(X)
    assert (same.recall, same.precision) == (same.recall_before, same.precision_before)


def test_the_probability_shown_is_that_of_the_class_in_focus():
    y = np.where(X["x0"] + X["x4"] > 2, "bad", "good")
    model = LogisticRegression().fit(X[["x0", "x1"]], y)
    ex = glasstree.explain(
        model, X, y, focus="Loss", class_names={"bad": "Loss"}, threshold=0.7, **QUICK
    )
    chance = pd.Series(model.predict_proba(X[["x0", "x1"]])[:, 0])
    assert ex.rules()["mean_score"].tolist() == pytest.approx(
        chance.groupby(ex.apply(X)).mean().tolist()
    )
    assert "probability of Loss" in str(ex)
    why = ex.why(X[:1], changes=0)
    assert (why.probability, why.cutoff) == (pytest.approx(chance[0]), 0.3)


@pytest.mark.parametrize(
    ("model", "focus", "cause"),
    [
        (fraud, "Alert", "the classes are 'alert', 'fine'"),
        (lambda rows: rows["x0"] * 0 + 0.1, 1, "never answers 1"),
        (np.ones(len(X), int), 1, "always answers 1"),
        (fraud, ["alert", "fine"], "focus must be one class"),
        (X["x0"].to_numpy(), 1, "regressor"),
    ],
)
def test_a_focus_that_cannot_be_met_says_why(model, focus, cause):
    with pytest.raises(glasstree.GlasstreeError, match=cause):
        glasstree.explain(model, X, focus=focus)


def test_the_commands_take_it(tmp_path):
    X.assign(flag=fraud(X) == "alert").to_csv(tmp_path / "log.csv", index=False)
    words = ["log.csv", "--predictions", "flag", "--json"]
    flags = ["--focus", "true", "--miss-cost", 3, "--shape", "list", "--max-conditions", 2]
    found = json.loads(command("explain", *words, *flags, "-o", "a.json", cwd=tmp_path).stdout)
    ex = glasstree.load(tmp_path / "a.json")
    assert (found["recall"], ex.settings["miss_cost"]) == (ex.recall, 3)
    assert max(rule["conditions"] for rule in found["rules"]) == 2
    checked = json.loads(command("check", "a.json", *words, cwd=tmp_path).stdout)
    assert checked["recall"] == recall_score(fraud(X) == "alert", ex.predict(X))
    failed = command("check", "a.json", *words, "--min-precision", 0.999, cwd=tmp_path)
    assert (failed.returncode, "Precision 0." in failed.stderr) == (1, True)


def test_prune_by_recall(focused):
    ex = focused.prune(recall=0.5)
    assert ex.recall >= 0.5 > focused.prune(rules=ex.n_rules - 1).recall
    last = next(line for line in str(ex).splitlines() if line.endswith("otherwise"))
    assert f"misses {1 - ex.recall:.0%}" in last
    assert "reliable" not in last


def test_a_column_of_many_categories_is_named_only_where_it_matters():
    shops = np.random.default_rng(0).integers(150, size=len(X)).astype(str)
    for special in ([], ["7", "99"]):
        said = (fraud(X) == "alert") | (np.isin(shops, special) & (X["x3"] > 0))
        ex = glasstree.explain(said, X.assign(shop=shops), focus=True, max_rules=8).whole()
        named = re.findall(
            r"shop (?:is|in|not) \{?([\w, ]+?)(?:\}| and|$)",
            "\n".join(ex.rules()["rule"]),
            re.MULTILINE,
        )
        assert named == [", ".join(special)] * bool(special)


def test_a_class_that_no_heldout_row_has_is_called_untested():
    said = (X["x0"] > 2.5) & ~heldout(X)
    assert "No held-out row tests the rules for True" in repr(
        glasstree.explain(said, X, **QUICK).whole()
    )


@pytest.fixture(scope="module", params=["tree", "list"])
def unfocused(request):
    return glasstree.explain(fraud, X, shape=request.param, **GREEDY)


def test_no_headline_hides_a_class(unfocused):
    ex = unfocused.prune(rules=4)
    matched = ex.classes().set_index("label")["fidelity"]["alert"]
    assert matched < 0.7 < 0.98 < ex.fidelity
    texts = [str(ex), repr(ex), ex.to_markdown(), ex.to_python(), ex.export("svg").decode()]
    for text in (" ".join(text.split()) for text in [*texts, " ".join(ex.notices)]):
        assert f"{matched:.0%} where it says alert" in text
        assert "set focus to alert" in text
    assert "where it says alert" in repr(ex.evaluate(FRESH))
    balanced = glasstree.explain(X["x0"] + X["x1"] > 0, X, shape=ex.settings["shape"], **QUICK)
    assert "focus" not in str(balanced)


@pytest.mark.parametrize("shape", ["tree", "list"])
def test_a_baseline_inside_the_interval_is_named(shape):
    cuts = [
        glasstree.explain(fraud, X[:n_rows], shape=shape, **GREEDY).whole()
        for n_rows in (2500, 6000)
    ] + [glasstree.explain(bands, X, shape=shape, **GREEDY)]
    inside = [ex.fidelity_interval[0] <= ex.baseline < ex.fidelity for ex in cuts]
    assert ["is inside the interval" in repr(ex) for ex in cuts] == inside
    assert any(inside)


def test_always_is_not_reliable_and_prune_passes_it_over(unfocused):
    lone = unfocused.prune(rules=1)
    assert lone.fidelity_interval[0] > 0.95
    assert lone.rules()["verdict"].tolist() == ["weak"]
    assert "alert" in set(unfocused.prune(fidelity=0.95).rules()["prediction"])
    options = {"shape": unfocused.settings["shape"], "max_rules": 1}
    with pytest.warns(UserWarning, match="misses every row"):
        assert glasstree.explain(fraud(X), X, **options).prune(fidelity=0.95).n_rules == 1
    constant = glasstree.explain([0] * len(X), X, **options)
    assert constant.prune(fidelity=0.95).rules()["verdict"].tolist() == ["reliable"]
