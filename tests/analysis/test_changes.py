import json

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from support import QUICK, command, numbers

import glasstree

X, FRESH = numbers(6000), numbers(6000, seed=1)


def old(rows):
    return np.where((rows["x0"] > 0) & (rows["x1"] > 0), "yes", "no")


def retrained(rows):
    return np.where(rows["x2"] > 1, "no", old(rows))


@pytest.fixture(scope="module")
def rules():
    return glasstree.explain(old, X, queries=0)


def test_nothing_shifts_on_like_rows(rules):
    result = rules.evaluate(FRESH)
    assert result.fidelity == np.mean(rules.predict(FRESH) == old(FRESH))
    assert set(result.rules["changed"]) == {""}
    assert "flatters" not in repr(result)
    assert "flatters" in repr(rules.evaluate(X))


def test_a_retrained_model_shifts_only_the_planted_rule(rules):
    shifts = rules.evaluate(FRESH, retrained(FRESH)).rules
    assert shifts["changed"].tolist() == ["", "", "fidelity"]
    assert shifts["fidelity_shift"].iloc[-1] == pytest.approx(-0.16, abs=0.03)


def test_moved_rows_shift_shares_and_not_fidelity(rules):
    shifts = rules.evaluate(FRESH + 0.5, old).rules
    assert shifts["changed"].iloc[-1] == "rows"
    assert shifts["share_shift"].iloc[-1] == pytest.approx(0.23, abs=0.03)


def test_answers_in_other_classes_are_refused(rules):
    with pytest.raises(glasstree.GlasstreeError, match="the rules' classes are 'no', 'yes'"):
        rules.evaluate(FRESH, FRESH["x0"] > 0)


@pytest.mark.parametrize("stored", [False, True])
def test_compare_finds_where_and_which_way_two_models_differ(stored):
    found = glasstree.compare(old, retrained(X) if stored else retrained, X).rules()
    differing = found[found["prediction"] != "agree"]
    assert differing["prediction"].tolist() == ["A: yes, B: no"]
    assert all(f"{name} >" in differing["rule"].iloc[0] for name in ("x0", "x1", "x2"))
    assert glasstree.compare(old, old, X, queries=0).rules()["prediction"].tolist() == ["agree"]


def test_check_and_compare_on_the_command_line(rules, tmp_path):
    rules.save(tmp_path / "ex.json")
    log = FRESH.assign(old=old(FRESH), new=retrained(FRESH))
    log.to_csv(tmp_path / "log.csv", index=False)
    log.to_parquet(tmp_path / "log.parquet")
    check = ["check", "ex.json", "--min-fidelity", 0.99, "--json", "--predictions"]
    assert command(*check, "old", "log.csv", cwd=tmp_path).returncode == 0
    failed = command(*check, "new", "log.parquet", cwd=tmp_path)
    assert failed.returncode == 1, failed.stderr
    assert json.loads(failed.stdout)["fidelity"] == rules.evaluate(FRESH, retrained).fidelity
    compared = command(
        "compare", "log.csv", "--predictions", "old", "--predictions", "new", cwd=tmp_path
    )
    assert "A: yes, B: no" in compared.stdout


def test_a_model_gets_the_runs_columns_in_the_runs_order():
    def by_position(rows):
        return rows.to_numpy()[:, 0] > 0

    with_id = X.assign(id=-1)[["id", *X]]
    ex = glasstree.explain(by_position, with_id, drop=["id"], queries=0)
    assert (
        ex.evaluate(with_id).fidelity == ex.evaluate(X.iloc[:, ::-1], by_position).fidelity > 0.99
    )
    same = glasstree.compare(by_position, by_position(X), with_id, drop=["id"])
    assert same.notices == ["The two models disagree on 0 of 6,000 rows."]


def test_compare_reads_a_probability_in_the_others_classes_and_refuses_foreign_ones():
    chance = np.where(old(X) == "yes", 0.8, 0.1)
    assert glasstree.compare(old, chance, X).rules()["prediction"].tolist() == ["agree"]
    with pytest.raises(glasstree.GlasstreeError, match="no class in common"):
        glasstree.compare(old, chance > 0.5, X)


def test_one_column_to_drop_may_be_given_bare(rules):
    def of_four(rows):
        return old(rows.set_axis(list(X), axis=1))

    assert rules.evaluate(FRESH.assign(id=1), of_four, drop="id").fidelity > 0.99


def test_labels_that_look_like_a_comparison_are_not_one(rules):
    ex = glasstree.explain(np.where(X["x0"] > 0, "A: low, B: high", "agree"), X)
    assert not ex.notices
    with pytest.raises(glasstree.GlasstreeError, match="result of glasstree"):
        rules.to_html(changes=ex)


def test_a_comparison_leads_with_the_segment_that_holds_the_changes(tmp_path):
    table = X.assign(race=np.random.default_rng(0).choice(list("abcde"), len(X)))
    flipped = (table["race"] == "b") & (np.random.default_rng(1).random(len(X)) < 0.3)
    said = old(X) == "yes"
    found = glasstree.compare(
        said, said ^ flipped, table, class_names=["refer", "approve"], **QUICK
    )
    changes = found.changes()
    assert changes[["description", "share"]].to_numpy().tolist() == [["race is b", 1]]
    assert changes["change_rate"][0] == flipped[table["race"] == "b"].mean()
    assert str(found).startswith("Where race is b")
    assert "A: refer, B: approve" in str(found)
    found.save(tmp_path / "changes.json")
    assert glasstree.load(tmp_path / "changes.json").changes().equals(changes)


def test_labels_meet_probabilities_in_sorted_rows_and_in_one_row():
    def chance(rows):
        return np.where(retrained(rows) == "yes", 0.9, 0.0)

    table = X.iloc[np.argsort(old(X))]
    found = glasstree.compare(old, chance, table, queries=2000)
    assert set(found.classes()["label"]) == {"agree", "A: yes, B: no"}
    assert all(found.why(table.iloc[[at]], changes=0).agrees for at in (0, -1))


def test_each_model_gets_its_own_columns_and_no_other_is_used():
    a, b = (LogisticRegression().fit(X[names], old(X)) for names in (["x0", "x1"], ["x0"]))
    differing = a.predict(X[["x0", "x1"]]) != b.predict(X[["x0"]])
    table = X.assign(audited=differing)
    found = glasstree.compare(a, b, table, queries=2000, search="greedy")
    assert set(found.whole().features().query("splits > 0")["feature"]) == {"x0", "x1"}
    functions = (lambda rows: a.predict(rows[["x0", "x1"]]), lambda rows: b.predict(rows[["x0"]]))
    changes = glasstree.compare(*functions, table, queries=8000, search="greedy").changes()
    assert "audited" not in changes["description"].str.cat() != ""
    with pytest.raises(glasstree.ModelError, match="Model B"):
        glasstree.compare(a, lambda rows: rows["x9"], table)


def points(rows):
    return (rows["x0"] * 9000).round()


@pytest.mark.parametrize(
    ("a", "b", "apart"),
    [
        (points, lambda rows: points(rows) + 5000, 5000),
        (lambda rows: rows["x0"], lambda rows: rows["x0"] + 20.1, 20.1),
        (lambda rows: rows["x0"], lambda rows: rows["x0"].astype(np.float32), 0),
    ],
)
def test_scores_that_are_one_step_apart_give_one_rule_and_no_segment(a, b, apart):
    found = glasstree.compare(a, b, X, **QUICK)
    assert (found.rules()["prediction"].tolist(), found.fidelity) == ([apart], 1)
    assert found.changes().empty
    assert "too few" not in str(found)
