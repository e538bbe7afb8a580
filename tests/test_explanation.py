import dataclasses
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier
from support import PAPER, numbers

import glasstree


def test_every_cut_is_taken_from_the_whole_tree(ex):
    small = ex.prune(depth=1)
    assert (small.n_rules, small.n_nodes) == (2, 3)
    with pytest.warns(UserWarning, match="depth=1 no longer holds"):
        assert small.prune(rules=12).rules().equals(ex.prune(rules=12).rules())
    assert ex.prune(rules=2).prune(rules=10**6).n_rules == ex.whole().n_rules
    both = ex.prune(rules=6, depth=3).rules()
    assert (len(both), both["depth"].max()) in [(5, 3), (6, 3)]
    assert ex.prune(rules=6, depth=99).opened == ex.prune(rules=6).opened
    assert small.prune(depth=3).rules()["depth"].max() == 3
    assert small.prune(depth=0).n_rules == 1


def test_the_curve_holds_the_fidelity_of_each_best_cut(ex):
    curve = ex.curve()
    assert curve["rules"].iloc[[0, -1]].tolist() == [1, ex.whole().n_rules]
    for point in curve.iloc[::9].itertuples():
        assert ex.prune(rules=point.rules).fidelity == point.fidelity


def test_pruning_to_a_fidelity_gives_the_smallest_cut_that_reaches_it(ex):
    cut = ex.prune(fidelity=0.93)
    assert cut.fidelity >= 0.93 > ex.curve().query("rules < @cut.n_rules")["fidelity"].max()
    with pytest.raises(glasstree.GlasstreeError, match=r"best within reach is 0\.9"):
        ex.prune(fidelity=1)


def test_folding_and_opening_undo_each_other_and_change_nothing_in_place(ex):
    before = ex.rules()
    assert ex.collapse(0).n_rules == 1
    assert ex.collapse(0).expand(0).rules().equals(before)
    assert ex.prune(rules=1).expand(0).n_rules == 2
    assert ex.rules().equals(before)
    with pytest.raises(dataclasses.FrozenInstanceError):
        ex._rules = None


@pytest.mark.parametrize(
    "call",
    [
        lambda ex: ex.prune(),
        lambda ex: ex.prune(rules=3, fidelity=0.9),
        lambda ex: ex.prune(rules=0),
        lambda ex: ex.prune(rules=2.5),
        lambda ex: ex.prune(fidelity=90),
        lambda ex: ex.collapse(-1),
        lambda ex: ex.expand(10**6),
    ],
)
def test_a_cut_that_makes_no_sense_is_refused(ex, call):
    with pytest.raises(glasstree.GlasstreeError):
        call(ex)


def test_importance_and_presence_equal_scikit_learns_on_the_same_tree():
    X = (numbers() * 5).round()
    answers = X["x0"] + X["x1"] / 2 + X["x2"] / 4 > 1
    features = glasstree.explain(answers, X, **PAPER).prune(depth=3).features().set_index("feature")
    cart = DecisionTreeClassifier(max_depth=3).fit(X, answers)
    splits = np.bincount(cart.tree_.feature[cart.tree_.feature >= 0], minlength=4)
    assert features.loc[X.columns, "importance"].tolist() == pytest.approx(
        100 * cart.feature_importances_
    )
    assert features.loc[X.columns, "presence"].tolist() == pytest.approx(splits / splits.sum())


def test_true_labels_add_the_models_accuracy_and_nothing_else(ex, adult):
    model, X, y = adult
    rules = ex.rules()
    pd.testing.assert_frame_equal(
        rules.drop(columns=["model_accuracy", "observed"]),
        glasstree.explain(model, X, threads=1).rules(),
    )
    right = (rules["model_accuracy"] * rules["rows"]).sum()
    assert right == pytest.approx((model.predict(X) == y).sum())


def test_print_gives_the_headline_and_each_rule_by_its_number(ex):
    head, rules, notes = str(ex).encode("cp1252").decode("cp1252").split("\n\n")
    assert head.startswith(f"{ex.n_rules} rules match the model on {ex.fidelity:.1%} of ")
    shown = re.findall(r" (\d+)  (\S+50K) +([\d,]+) ", rules)
    assert shown == [(f"{r.number}", r.prediction, f"{r.rows:,}") for r in ex.rules().itertuples()]
    assert len(notes.splitlines()) <= 3


def test_show_opens_the_page_from_a_private_file(ex, monkeypatch):
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    path = ex.show()
    assert opened == [path.as_uri()]
    assert path.read_text(encoding="utf-8") == ex.to_html()
    assert path.stat().st_mode & 0o077 == 0
    path.unlink()


def test_rows_come_back_with_every_column_that_they_had():
    X = numbers().assign(id=range(2000), said=lambda X: X["x0"] > 0, truth=True)
    ex = glasstree.explain("said", X, "truth", drop="id")
    pd.testing.assert_frame_equal(ex.rows(1), X[ex.apply(X) == 1])


def test_no_printed_result_steers_the_terminal():
    X = numbers().add_prefix("\x1b[2J")
    ex = glasstree.explain(
        lambda rows: np.where(rows.iloc[:, 0] > 0, "\x1b[1m", "no"), X, queries=999
    )
    blank = X.mask(X > 1)
    for result in (ex, ex.stability(resamples=1), ex.why(X[:1]), ex.evaluate(blank)):
        assert "[2J" in str(result)
        assert "\x1b" not in str(result) + repr(result)


def test_the_app_uses_no_private_member_of_an_explanation():
    private = {name for name in dir(glasstree.Explanation) if re.match("_[a-z]", name)}
    private |= {field.name for field in dataclasses.fields(glasstree.Explanation)}
    for path in (Path(glasstree.__file__).parent / "app").rglob("*.py"):
        used = re.findall(r"(?<!self)\.(_\w+)", path.read_text(encoding="utf-8"))
        assert not private.intersection(used), path
