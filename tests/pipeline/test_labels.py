"""True labels meet their own rows and the model's own classes, or the mismatch is named."""

import numpy as np
import pandas as pd
import pytest
from support import QUICK, numbers

import glasstree

X = numbers()
SAID = pd.Series(np.where(X["x0"] > 0, "Yes", "No"))


@pytest.mark.parametrize("role", ["y", "groups", "sample_weight", "model"])
@pytest.mark.parametrize("index", [X.index, X.index * 2, X.index // 2], ids=str)
@pytest.mark.parametrize("shape", [pd.Series, pd.DataFrame])
def test_values_in_another_order_than_a_sorted_table_are_refused(role, index, shape):
    table = X.set_axis(index)
    given = {"model": lambda rows: rows["x0"] > 0, role: shape(table["x0"] > 0)}
    with pytest.raises(glasstree.GlasstreeError, match=f"{role} has X's index in another order"):
        glasstree.explain(X=table.sort_values("x1"), **given)


def test_accuracy_is_that_on_the_labelled_rows():
    truth = SAID.mask(X["x1"] > 1, "No").mask(X["x2"] > 0.5)
    ex, known = glasstree.explain(SAID, X, truth, **QUICK), truth.notna()
    right = (truth == SAID)[known]
    assert f"{right.mean():.1%} on the {known.sum():,} rows with a true label" in " ".join(
        ex.notices
    )
    expected = right.groupby(ex.apply(X)[known]).mean().tolist()
    assert ex.rules()["model_accuracy"].tolist() == expected
    assert ex.model_errors(by="rule")["model_accuracy"].tolist() == expected
    assert all("x2" not in text for text in ex.model_errors()["description"])


@pytest.mark.parametrize(
    ("said", "truth", "cause"),
    [
        (SAID, SAID.replace("Yes", "yes"), "'yes' is not spelt like the model's class 'Yes'"),
        (SAID, SAID.replace("No", " No"), "not spelt like"),
        ((X["x0"] > 0) * 1, np.arange(len(X)), "2,000 different values"),
        ((X["x0"] > 0) * 1, np.where(X["x0"] > 0, 1, -1), "No true label is 0"),
        (pd.qcut(X["x0"], 5, labels=False), (X["x0"] > 0) * 1, "No true label is 2, 3, 4"),
        (np.digitize(X["x0"], [0.5, 1.3, 1.8, 2.2]), (X["x0"] > 0) * 1, "another scale"),
        (SAID, X["x0"] > 0, "None of the true labels"),
        (SAID, [None] * len(X), "No row has a true label"),
    ],
)
def test_labels_that_are_not_the_classes_give_no_accuracy(said, truth, cause):
    ex = glasstree.explain(said, X, truth, **QUICK)
    assert "model_accuracy" not in ex.rules()
    assert any("accuracy is not shown" in notice and cause in notice for notice in ex.notices)
    for by in ("segment", "rule"):
        with pytest.raises(glasstree.GlasstreeError, match=cause):
            ex.model_errors(by=by)


@pytest.mark.parametrize(
    ("said", "truth"),
    [(SAID, ["Yes"] * len(X)), (SAID, SAID.mask(X["x1"] > 1, "Maybe")), (["No"] * len(X), SAID)],
    ids=["one true class", "a class that the model lacks", "a constant model"],
)
def test_fair_tests_keep_their_accuracy(said, truth):
    expected = np.mean(np.asarray(said) == np.asarray(truth))
    assert f"accuracy is {expected:.1%}" in " ".join(glasstree.explain(said, X, truth).notices)


def test_a_slip_counts_as_an_error_a_blank_as_no_label_and_many_strangers_are_named():
    def notices(truth):
        return " ".join(glasstree.explain(SAID, X, truth, **QUICK).notices)

    assert "accuracy is 99.9%" in notices(SAID.mask(X.index < 2, "yes "))
    assert "100.0% on the 1,500 rows" in notices(SAID.mask(X.index < 500, ""))
    assert "none of the model's classes" in notices(SAID.mask(X.index < 500, "unknown"))
