"""`predict`, SQL on three databases and the Python source put every row in the same rule."""

import glob
import os
import re
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import psycopg
import pyarrow as pa
import pytest
import sqlglot
from support import AWKWARD, PAPER, free_port, mixed, numbers

import glasstree

TYPES = {"i": "BIGINT", "f": "DOUBLE PRECISION", "b": "BOOLEAN", "M": "TIMESTAMP", "m": "INTERVAL"}


@pytest.fixture(scope="module")
def postgres():
    folders = [os.environ["PATH"], *glob.glob("/usr/lib/postgresql/*/bin")]  # noqa: PTH207
    control = shutil.which("pg_ctl", path=os.pathsep.join(folders))
    user, port = "postgres" if os.geteuid() == 0 else None, free_port()
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(*words):
            subprocess.run([control, "-s", "-D", "data", *words], cwd=folder, user=user, check=True)

        run("initdb", "-o", "-A trust -U tests -E UTF8 --locale=C --no-sync")
        run("start", "-l", "log", "-o", f"-p {port} -h 127.0.0.1 -k {folder}")
        try:
            with psycopg.connect(
                f"host=127.0.0.1 port={port} user=tests dbname=postgres"
            ) as opened:
                yield opened
        finally:
            run("stop", "-m", "immediate")


@pytest.fixture(params=["sqlite", "duckdb", "postgres"])
def select(request):
    """Runs an explanation's SQL over a frame."""
    dialect = request.param

    def run(connection, X, ex, **options):
        names = (sqlglot.exp.to_identifier(name, quoted=True).sql(dialect) for name in X)
        types = ("TIMESTAMPTZ" if hasattr(d, "tz") else TYPES.get(d.kind, "TEXT") for d in X.dtypes)
        columns = ", ".join(map(" ".join, zip(names, types, strict=True)))
        cursor = connection.cursor()
        cursor.execute("DROP TABLE IF EXISTS t")
        cursor.execute(f"CREATE TABLE t (place BIGINT, {columns})")
        rows = X.astype(object).where(X.notna(), None).itertuples()
        rows = [[str(v) if isinstance(v, pd.Timestamp) else v for v in row] for row in rows]
        marks = ", ".join(["%s" if dialect == "postgres" else "?"] * len(rows[0]))
        cursor.executemany(f"INSERT INTO t VALUES ({marks})", rows)
        cursor.execute(f"SELECT {ex.to_sql(dialect, **options)} FROM t ORDER BY place")
        return [value for (value,) in cursor.fetchall()]

    if dialect == "postgres":
        connection = request.getfixturevalue("postgres")
        yield lambda *given, **options: run(connection, *given, **options)
        connection.rollback()
    else:
        with closing(
            (sqlite3 if dialect == "sqlite" else duckdb).connect(":memory:")
        ) as connection:
            yield lambda *given, **options: run(connection, *given, **options)


def nodes_or_null(ex, rows):
    nodes = ex.apply(rows).tolist()
    assert 0 < nodes.count(-1) < len(nodes) / 2
    return [None if node < 0 else node for node in nodes]


def python_of(ex):
    source = {}
    exec(ex.to_python(), source)
    return source


def hard_case(seed):
    """A tree of noise over awkward columns, and fresh rows with ties, gaps and unseen values."""

    def table(n_rows, seed):
        rng = np.random.default_rng(seed)
        X = mixed(n_rows, seed).astype({"grade": "str"})
        X["zoned"] = pd.to_datetime(rng.integers(10**5, size=n_rows), unit="s", utc=True)
        X["fine"] = rng.normal(size=n_rows) * 10.0 ** rng.integers(-9, 9, n_rows)
        X["words"] = rng.choice([*AWKWARD, "two\nlines", "100%", ""], n_rows)
        return X.set_axis(AWKWARD, axis=1)

    X, fresh, rng = table(600, seed), table(300, seed + 50), np.random.default_rng(seed)
    ex = glasstree.explain(rng.choice(AWKWARD, len(X)), X, **PAPER).prune(rules=120)
    fresh[AWKWARD[2]] = fresh[AWKWARD[2]].astype(float)
    for split in ex._surrogate.tree.splits:
        if split and split.feature in (1, 2, 8) and np.isfinite(split.threshold):
            fresh.iloc[rng.integers(len(fresh), size=4), split.feature] = split.threshold
    fresh.iloc[::13, [3, 4, 9]] = "never seen"
    return ex, fresh.mask(rng.random(fresh.shape) < 0.05)


@pytest.mark.parametrize("seed", range(3))
def test_sql_equals_predict(select, seed):
    ex, fresh = hard_case(seed)
    assert select(fresh, ex, nodes=True) == nodes_or_null(ex, fresh)
    assert select(fresh, ex) == ex.predict(fresh).tolist()


@pytest.mark.parametrize("seed", range(6))
def test_python_equals_predict(seed):
    ex, fresh = hard_case(seed)
    source = python_of(ex)
    for rows in (fresh.to_dict("records"), [dict(row) for _, row in fresh.iterrows()]):
        assert [source["rule"](row) for row in rows] == ex.apply(fresh).tolist()
        assert [source["predict"](row) for row in rows] == ex.predict(fresh).tolist()


def test_duckdb_takes_nan_for_a_gap():
    ex, fresh = hard_case(0)
    with_nan = pa.table({n: pa.array(c, from_pandas=c.dtype != float) for n, c in fresh.items()})
    found = duckdb.from_arrow(with_nan).project(ex.to_sql("duckdb", nodes=True)).fetchall()
    assert [node for (node,) in found] == nodes_or_null(ex, fresh)


def test_a_constant_model_exports(select):
    X = numbers(50)
    ex = glasstree.explain([7] * 50, X)
    assert select(X, ex) == [python_of(ex)["predict"]({})] * 50 == [7] * 50


def test_durations_export_where_the_database_has_them(select, request):
    X = pd.DataFrame({"wait": pd.to_timedelta(range(0, 6000, 100), unit="min")})
    ex = glasstree.explain(np.arange(60) // 7, X, **PAPER)
    assert list(map(python_of(ex)["predict"], X.to_dict("records"))) == ex.predict(X).tolist()
    if request.node.callspec.id == "sqlite":
        with pytest.raises(glasstree.GlasstreeError, match="no type for the durations"):
            ex.to_sql("sqlite")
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
    ("values", "cause"), [([b"a", b"b", b"c", b"d"], "bytes"), ([1, True, 0, False], "booleans")]
)
def test_values_that_sql_cannot_tell_apart_are_exact_in_python_and_refused_in_sql(values, cause):
    X = pd.DataFrame({"v": pd.Series(values, dtype=object)})
    ex = neighbours(X["v"])
    assert ex.predict(X).tolist() == ex.predict(X[::-1])[::-1].tolist() == [0, 1, 0, 1]
    assert [python_of(ex)["predict"]({"v": value}) for value in values] == [0, 1, 0, 1]
    with pytest.raises(glasstree.GlasstreeError, match=f"'v' holds {cause}"):
        ex.to_sql("sqlite")
