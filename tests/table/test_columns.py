import numpy as np
import pandas as pd
import pytest
from support import mixed, mixed_model, numbers

import glasstree


def test_the_model_gets_the_very_dtypes_and_cannot_change_the_table():
    X = mixed().assign(name=lambda X: [f"person {at}" for at in X.index], flat=1, empty=None)
    before, dtypes = X.copy(), []

    def vandal(rows):
        dtypes.append((len(rows), rows.dtypes))
        answers = mixed_model(rows)
        rows.iloc[:, 1] = 0.0
        rows.pop("age")
        return answers

    ex = glasstree.explain(vandal, X)
    pd.testing.assert_frame_equal(X, before)
    assert sum(n_rows for n_rows, _ in dtypes) > 100_000
    assert all(seen.equals(before.dtypes) for _, seen in dtypes)
    assert set(ex.whole().features().query("splits > 0")["feature"]) == set(mixed())
    assert "Rules cannot use the values of 'name':" in ex.notices[0]


def test_an_array_is_not_changed_either():
    X = numbers().to_numpy(copy=True)
    before = X.copy()
    glasstree.explain(lambda rows: np.negative(rows, out=rows)[:, 0] > 0, X)
    assert (before == X).all()


def test_arrays_lists_and_numbered_columns_give_the_frames_tree():
    X = numbers()
    answers = X.sum(axis=1) > 0
    expected = glasstree.explain(answers, X).rules()
    for same in (X.to_numpy(), X.to_numpy(object), X.to_numpy().tolist()):
        pd.testing.assert_frame_equal(glasstree.explain(answers, same).rules(), expected)
    numbered = glasstree.explain(answers, pd.DataFrame(X.to_numpy())).rules()
    assert numbered["rule"].equals(expected["rule"].str.replace("x", ""))
    named = glasstree.explain(answers, X.to_numpy(), feature_names=np.array(list("abcd")))
    assert set(named.features()["feature"]) == set("abcd")


def test_later_tables_are_matched_by_name_and_by_value(ex, adult):
    X = adult[1]
    reordered = X.iloc[:, ::-1].assign(extra=1).astype({"education": "category", "age": float})
    assert (ex.apply(reordered) == ex.apply(X)).all()
    assert (ex.apply(X.to_numpy()) == ex.apply(X)).all()
    assert len(ex.predict(X.iloc[:0])) == 0
    assert len(ex.predict(pd.DataFrame([dict.fromkeys(X)]))) == 1
    with pytest.raises(glasstree.GlasstreeError, match="no column 'relationship'"):
        ex.predict(X.drop(columns="relationship"))
    with pytest.raises(glasstree.GlasstreeError, match="'x0' holds text"):
        glasstree.explain(lambda rows: rows["x0"] > 0, numbers()).predict(numbers().astype(str))


def test_features_limits_the_rules_and_not_the_model():
    ex = glasstree.explain(mixed_model, mixed(), features=iter(["age", "town"])).whole()
    assert set(ex.features().query("splits > 0")["feature"]) == {"age", "town"}


@pytest.mark.parametrize(
    ("X", "options", "cause"),
    [
        (numbers().iloc[:0], {}, "no rows"),
        (numbers().iloc[:, :0], {}, "no columns"),
        (numbers().iloc[:1], {}, "only one row"),
        (numbers().set_axis(list("aabc"), axis=1), {}, "duplicate column names: 'a'"),
        (np.zeros(9), {}, "rows and columns"),
        ("table.csv", {}, "read_table"),
        (numbers(), {"y": [1, 2]}, "y has 2 values, and X has 2,000 rows"),
        (numbers(), {"y": numbers()["x0"][::-1] > 0}, "y has X's index in another order"),
        (numbers(), {"class_names": ["True", "False"]}, "would swap the classes"),
        (numbers(), {"groups": [1, 2]}, "groups has 2 values"),
        (numbers(), {"groups": [1] * 2000}, "only one group"),
        (numbers(), {"groups": np.arange(2000) % 3}, "only three groups.*use by"),
        (numbers(), {"min_rows": 1900}, "min_rows is 1,900, but only 1,"),
        (numbers(), {"features": ["x11"]}, "no column 'x11'. Did you mean 'x1'"),
        (numbers(), {"holdout": 1}, "holdout must be less than 1"),
        (numbers(), {"max_rules": 0}, "max_rules must be greater"),
        (numbers(), {"search": "best"}, "search must be 'thorough' or 'greedy'"),
        (numbers(), {"class_names": ["one"]}, "1 names for 2 classes"),
    ],
)
def test_bad_input_is_refused_with_its_cause(X, options, cause):
    with pytest.raises(glasstree.GlasstreeError, match=cause):
        glasstree.explain(lambda rows: rows.iloc[:, 0] > 0, X, **options)
