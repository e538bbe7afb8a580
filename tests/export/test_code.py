"""`predict`, SQL on four databases and the Python source put every row in the same rule."""

import re
import sqlite3
from contextlib import closing
from datetime import time

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from support import AWKWARD, PAPER, coded_case, mixed, numbers

import glasstree

# Alike to some collation, or special inside some database's quotes.
TEXTS = ["a", "A", "á", "a\u0301", "a ", " a", "", " ", "ß", "ss", "Łódź", "Lodz", "😀", "😁", "a|"]
TEXTS += ["a\\", "\\'", "''", "\\n", "\n", "\\\n", "\r\n", "\t", "\a", "\\%", "${x}", "{0}", "--"]


def nodes_or_null(ex, rows):
    nodes = ex.apply(rows).tolist()
    assert 0 < nodes.count(-1) < len(nodes) / 2
    return [None if node < 0 else node for node in nodes]


def python_of(ex):
    source = {}
    exec(ex.to_python(), source)
    return source


def hard_case(seed):
    """Rules for noise over awkward columns, and fresh rows with ties, gaps and unseen values."""

    def table(n_rows, seed):
        rng = np.random.default_rng(seed)
        X = mixed(n_rows, seed).astype({"grade": "str"})
        X["zoned"] = pd.to_datetime(rng.integers(10**5, size=n_rows), unit="s", utc=True)
        X["fine"] = rng.normal(size=n_rows) * 10.0 ** rng.integers(-9, 9, n_rows)
        X["words"] = rng.choice([*AWKWARD, "two\nlines", "100%", ""], n_rows)
        return X.set_axis(AWKWARD, axis=1)

    X, fresh, rng = table(600, seed), table(300, seed + 50), np.random.default_rng(seed)
    shape = ("tree", "list")[seed % 2]
    ex = glasstree.explain(rng.choice(AWKWARD, len(X)), X, shape=shape, **PAPER).prune(rules=120)
    fresh[AWKWARD[2]] = fresh[AWKWARD[2]].astype(float)
    for asked in dict.fromkeys(c for node in ex._rules.nodes for c in ex._rules.conditions(node)):
        for end in (asked.low, asked.high) if asked.feature in (1, 2, 8) else ():
            if np.isfinite(end):
                fresh.iloc[rng.integers(len(fresh), size=2), asked.feature] = end
    fresh.iloc[::13, [3, 4, 9]] = "never seen"
    return ex, fresh.mask(rng.random(fresh.shape) < 0.05)


@pytest.mark.parametrize("seed", range(4))
def test_sql_equals_predict(select, seed):
    ex, fresh = hard_case(seed)
    assert select(fresh, ex, nodes=True) == nodes_or_null(ex, fresh)
    assert select(fresh, ex) == ex.predict(fresh).tolist()


@pytest.mark.parametrize("seed", range(4))
def test_sql_keeps_the_real_columns_and_values(select, seed):
    ex, fresh = coded_case(seed)
    assert select(fresh, ex, nodes=True) == nodes_or_null(ex, fresh)


@pytest.mark.parametrize("case", [hard_case, coded_case])
@pytest.mark.parametrize("seed", range(4))
def test_python_equals_predict(case, seed):
    ex, fresh = case(seed)
    source = python_of(ex)
    for rows in (fresh.to_dict("records"), [dict(row) for _, row in fresh.iterrows()]):
        assert [source["rule"](row) for row in rows] == ex.apply(fresh).tolist()
        assert [source["predict"](row) for row in rows] == ex.predict(fresh).tolist()


@pytest.mark.parametrize("seed", range(2))
def test_duckdb_takes_nan_for_a_gap(seed):
    ex, fresh = hard_case(seed)
    with_nan = pa.table({n: pa.array(c, from_pandas=c.dtype != float) for n, c in fresh.items()})
    found = duckdb.from_arrow(with_nan).project(ex.to_sql("duckdb", nodes=True)).fetchall()
    assert [node for (node,) in found] == nodes_or_null(ex, fresh)


def test_a_class_cannot_end_the_docstring():
    X, name = numbers(), '"""; raise SystemExit \\N'
    ex = glasstree.explain(np.where(X["x0"] > 2, name, "no"), X, focus=name, **PAPER)
    assert name in python_of(ex)["__doc__"]


def test_a_constant_model_exports(select):
    X = numbers(50)
    ex = glasstree.explain([7] * 50, X)
    assert select(X, ex) == [python_of(ex)["predict"]({})] * 50 == [7] * 50


def test_durations_export_where_the_database_has_them(select, dialect):
    X = pd.DataFrame({"wait": pd.to_timedelta(range(-3000, 3000, 100), unit="min")})
    ex = glasstree.explain(np.arange(60) // 7, X, **PAPER)
    assert list(map(python_of(ex)["predict"], X.to_dict("records"))) == ex.predict(X).tolist()
    if dialect in ("sqlite", "mysql"):
        with pytest.raises(glasstree.GlasstreeError, match=f"'wait' holds durations.*{dialect}"):
            ex.to_sql(dialect)
    else:
        assert select(X, ex) == ex.predict(X).tolist()


def neighbours(values):
    """Each value gets the other answer from the one before, so every threshold is a close one."""
    X = pd.DataFrame({"v": values})
    return glasstree.explain(np.arange(len(X)) % 2, X, **PAPER, min_category_rows=1)


def assert_all_agree(ex, X, select):
    nodes = ex.apply(X).tolist()
    assert len(set(nodes)) > 1
    assert select(X, ex, nodes=True) == nodes
    assert list(map(python_of(ex)["rule"], X.to_dict("records"))) == nodes


@pytest.mark.parametrize("known", [slice(None), slice(0, None, 2), slice(1, None, 2)])
def test_texts_that_look_alike_are_told_apart(select, known):
    X = pd.DataFrame({"v": TEXTS})
    ex = glasstree.explain(TEXTS[known], X[known], **PAPER, min_category_rows=1)
    assert ex.predict(X[known]).tolist() == TEXTS[known]
    assert select(X, ex) == ex.predict(X).tolist()


@pytest.mark.parametrize("name", ["a`b", "a]b", 'a"b', "a\\", "a.b", "{0}", "it's"])
def test_any_name_is_a_column(select, name):
    X = pd.DataFrame({name: [1, 2, 3, 4]})
    assert select(X, glasstree.explain([0, 0, 1, 1], X, **PAPER)) == [0, 0, 1, 1]


@pytest.mark.parametrize("dialect", ["mysql"])
def test_mysql_text_may_be_in_another_character_set(cursor):
    sql = neighbours(["á", "é"]).to_sql("mysql")
    for text, answer in (("á", 0), ("é", 1)):
        cursor.execute(f"SELECT {sql} FROM (SELECT CONVERT('{text}' USING latin1) AS v) AS t")
        assert cursor.fetchone() == (answer,)


def test_sqlite_does_not_take_an_absent_column_for_text():
    sql = neighbours([1, 2]).to_sql("sqlite")
    with closing(sqlite3.connect(":memory:")) as db, pytest.raises(sqlite3.Error, match="column"):
        db.execute(f"SELECT {sql}")


@pytest.mark.parametrize("kind", ["float", "category"])
@pytest.mark.parametrize("had_gaps", [[], [np.nan, np.nan], [np.nan]])
def test_nan_is_a_gap_and_goes_where_predict_sends_it(select, kind, had_gaps):
    ex = neighbours(pd.Series([0.5, 1.0, 2.5, 4.0, 7.0, *had_gaps], dtype=kind))
    X = pd.DataFrame({"v": [np.nan, np.nan, 0.5, 1, 2.5, 3, 4, 7, 1e300]})
    assert select(X, ex, nodes=True) == [None if node < 0 else node for node in ex.apply(X)]


@pytest.mark.parametrize("classes", [[True, False], [-1.0, 2.0], [-1, 2**62]])
def test_boolean_columns_and_answers_that_are_not_text(select, classes):
    X = pd.DataFrame({"v": [True, False]})
    for fitted in (X, X.astype("category")):
        ex = glasstree.explain(pd.Categorical(classes), fitted, **PAPER, min_category_rows=1)
        assert list(map(float, select(X, ex))) == list(map(float, classes))


@pytest.mark.parametrize("zone", [None, "UTC", "Asia/Kolkata"])
@pytest.mark.parametrize("step", ["20min", "3us"])
def test_dates_are_exact_in_any_session_time_zone(select, zone, step):
    # New York has no 02:30 on this day.
    times = pd.date_range("2024-03-10 01:59:59.99999", periods=12, freq=step, tz=zone, unit="us")
    if step == "20min":
        times = times.ceil("s")
    ex = neighbours(times)
    ends = [split.threshold for split in ex._rules.tree.splits if split]
    close = pd.to_datetime([int(end) + off for end in ends for off in (-1, 0, 1)], unit="us")
    close = close.tz_localize("UTC").tz_convert(zone)
    assert_all_agree(ex, pd.DataFrame({"v": times.append(close)}), select)


def test_floats_past_64_bits_are_compared_exactly(select):
    values = [-1e30, -1.5e19, -1e19, 1e-30, 2e-30, 1e19, 1.2e19, 1.5e19, 1e30]
    assert_all_agree(neighbours(values), pd.DataFrame({"v": values}), select)


def test_float32_is_compared_as_pandas_compares_it(select):
    ex = neighbours(np.float32([0.05, 0.15, 0.25, 0.35, 0.65, 0.75]))
    X = pd.DataFrame({"v": np.arange(10, dtype=np.float32) / np.float32(10)})
    for node, rule in ex.rules()[["node", "rule"]].to_numpy():
        assert X.query(rule.replace("≤", "<="), engine="python").index.equals(
            X.index[ex.apply(X) == node]
        )
    assert_all_agree(ex, X, select)
    wide = neighbours([0.05, 0.15, 0.25, 0.35, 0.65, 0.75])
    assert (wide.apply(X) == ex.apply(X)).all()
    assert [python_of(wide)["rule"]({"v": v}) for v in X["v"].to_numpy()] == ex.apply(X).tolist()


@pytest.mark.parametrize("dtype", ["int64", "Int64"])
@pytest.mark.parametrize("sign", [1, -1])
def test_large_whole_numbers_are_compared_exactly(select, dtype, sign):
    gaps = [None] * (dtype == "Int64")
    ex = neighbours(pd.array([sign * (2**60 + 1000 * at) for at in range(9)] + gaps, dtype))
    ends = {int(n) for n in re.findall(r"-?\d{19}", " ".join(ex.rules()["rule"]))}
    values = [end + off for end in ends for off in (-130, -1, 0, 1, 130)]
    X = pd.DataFrame({"v": pd.array(values + gaps, dtype)})
    for node, rule in ex.rules()[["node", "rule"]].to_numpy():
        for value, found in zip(values, ex.apply(X), strict=False):
            test = (
                rule.replace("≤", "<=").replace("v is missing", "False").replace("missing", "False")
            )
            assert eval(test, {"v": value}) == (found == node)
    assert_all_agree(ex, X, select)
    assert (ex.apply(pa.Table.from_pandas(X).replace_schema_metadata()) == ex.apply(X)).all()


def test_dates_at_the_end_of_time_are_compared_exactly(select):
    days = ["0001-01-01", "2024-01-01", "9999-12-30", "9999-12-31", "9999-12-31 23:59:59"]
    ex = neighbours(np.array(days, "M8[us]"))
    more = ["9999-12-31 00:00:00.002", "9999-12-31 23:59:59.998", "0001-01-01 00:00:01"]
    assert_all_agree(ex, pd.DataFrame({"v": np.array(days + more, "M8[us]")}), select)
    X = pd.DataFrame({"v": np.array([f"{day[:10]} 00:00:00.000001" for day in days], "M8[us]")})
    assert list(map(python_of(ex)["rule"], X.to_dict("records"))) == ex.apply(X).tolist()


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ([b"a", b"b", b"c", b"d"], "bytes"),
        ([1, True, 0, False], "booleans"),
        ([time(9, at) for at in range(4)], "times"),
    ],
)
def test_values_that_sql_cannot_tell_apart_are_exact_in_python_and_refused_in_sql(values, cause):
    X = pd.DataFrame({"v": pd.Series(values, dtype=object)})
    ex = neighbours(X["v"])
    assert ex.predict(X).tolist() == ex.predict(X[::-1])[::-1].tolist() == [0, 1, 0, 1]
    assert [python_of(ex)["predict"]({"v": value}) for value in values] == [0, 1, 0, 1]
    with pytest.raises(glasstree.GlasstreeError, match=f"'v' holds {cause}"):
        ex.to_sql("sqlite")


@pytest.mark.parametrize("size", [1e-9, 1, 1e12])
def test_a_score_exports_as_the_very_numbers_of_predict(select, size):
    X = numbers(400)
    ex = glasstree.explain(size * (X["x0"] + X["x1"] ** 2), X, imitate="score").prune(rules=12)
    assert list(map(float, select(X, ex))) == ex.predict(X).tolist()
    assert list(map(python_of(ex)["predict"], X.to_dict("records"))) == ex.predict(X).tolist()
