import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor
from support import numbers

import glasstree

X = numbers(600)
POSITIVE = (X["x0"] + X["x1"] > 0).to_numpy()


def chance(rows):
    return 1 / (1 + np.exp(-rows["x0"].to_numpy()))


@pytest.mark.parametrize(
    "labels", [(1, 2), (1, -1), ("yes", "no"), (False, True), (3.0, 7.0), (np.int8(5), np.int8(4))]
)
def test_labels_keep_their_values_and_change_nothing_else(labels, tmp_path):
    expected = glasstree.explain(POSITIVE.astype(int), X).whole()
    glasstree.explain([labels[int(at)] for at in POSITIVE], X).whole().save(tmp_path / "ex.json")
    ex = glasstree.load(tmp_path / "ex.json")
    assert ex.rules()["rule"].equals(expected.rules()["rule"])
    wanted = np.array(labels)[expected.predict(X)].tolist()
    assert ex.predict(X).tolist() == wanted
    assert type(ex.predict(X).tolist()[0]) is type(wanted[0])


@pytest.mark.parametrize(
    "shape",
    [lambda p: p, lambda p: p[:, None], lambda p: np.c_[1 - p, p], list, pd.Series, pd.DataFrame],
)
def test_probabilities_are_cut_at_the_threshold(shape):
    ex = glasstree.explain(lambda rows: shape(chance(rows)), X, threshold=0.7, queries=0)
    assert np.mean(ex.predict(X) == (chance(X) > 0.7)) > 0.99
    assert "threshold 0.7" in str(ex)


def test_class_probabilities_give_the_likeliest_class():
    def softmax(rows):
        odds = np.exp(rows.to_numpy()[:, :3])
        return odds / odds.sum(axis=1, keepdims=True)

    classes = glasstree.explain(softmax, X, class_names=np.array(["a", "b", "c"])).classes()
    assert classes["rows"].tolist() == np.bincount(softmax(X).argmax(axis=1)).tolist()
    assert classes["class_name"].tolist() == ["a", "b", "c"]


def test_labels_come_from_predict_unless_a_threshold_is_given():
    tuned = FixedThresholdClassifier(LogisticRegression(), threshold=0.9).fit(X, POSITIVE)
    assert glasstree.explain(tuned, X).classes()["rows"][1] == tuned.predict(X).sum()
    cut = glasstree.explain(tuned, X, threshold=0.2)
    assert cut.classes()["rows"][1] == (tuned.predict_proba(X)[:, 1] > 0.2).sum()


def test_a_class_never_predicted_stays_in_the_models_order():
    class Model:
        classes_ = np.array(["z", "never", "a"])

        def predict(self, rows):
            return np.where(rows["x0"] > 0, "z", "a")

    classes = glasstree.explain(Model(), X).classes()
    assert classes["label"].tolist() == ["z", "never", "a"]
    assert classes["rows"].tolist() == [(X["x0"] > 0).sum(), 0, (X["x0"] <= 0).sum()]


def test_a_constant_model_gets_one_rule_and_a_notice():
    ex = glasstree.explain(lambda rows: ["no"] * len(rows), X)
    assert ex.rules()[["rule", "prediction", "fidelity"]].to_numpy().tolist() == [
        ["always", "no", 1]
    ]
    assert "always answers no" in str(ex)


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (DecisionTreeRegressor().fit(X, POSITIVE), "regressor"),
        (make_pipeline(StandardScaler(), DecisionTreeRegressor()).fit(X, POSITIVE), "regressor"),
        (lambda rows: rows["x0"], "neither labels nor probabilities"),
        (KNeighborsClassifier().fit(X, X > 0), "several outputs"),
        (lambda rows: (rows > 0).astype(int), "several outputs"),
        (lambda rows: [{"a": 1}] * len(rows), "a dict for each row"),
        (lambda rows: [1], "1 predictions for 256 rows"),
        (POSITIVE[:-1], "599 predictions for 600 rows"),
        (np.where(POSITIVE, np.nan, 1), "missing"),
        (lambda rows: None, "not an answer for each row"),
        (lambda rows: 1 / 0, "raised ZeroDivisionError"),
        (LogisticRegression(), "not fitted"),
        (LogisticRegression, "is a class"),
        (object(), "must be a fitted classifier"),
    ],
)
def test_what_is_no_classifier_is_refused_with_its_cause(model, cause):
    with pytest.raises(glasstree.GlasstreeError, match=cause):
        glasstree.explain(model, X)
