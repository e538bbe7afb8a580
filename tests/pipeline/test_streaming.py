import json
import os
import sys
from pathlib import Path

import cloudpickle
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from distributed import Client, LocalCluster
from support import command, heldout, mixed, mixed_model, numbers

import glasstree

pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore:::distributed")
GREEDY = {"search": "greedy", "queries": 0}


def model(rows):
    rare = (rows["a"] > 3.1).to_numpy()
    usual = (rows["a"] + rows["b"].fillna(0) + (rows["town"] == "Ayr").to_numpy(int) > 0).to_numpy()
    return np.where(rare, "rare", np.where(usual, "up", "down"))


@pytest.fixture(scope="module")
def log():
    """Sorted by class, with a rare class, copied rows, and one block that is a tenth of all."""
    rng, n_rows = np.random.default_rng(0), 60_000
    X = pd.DataFrame({"a": rng.normal(size=n_rows), "b": rng.normal(size=n_rows)})
    X["town"] = rng.choice(["Ayr", "Bath", "Cork"], n_rows)
    X.loc[::50, "b"] = np.nan
    X = pd.concat([X, X[:6000], X.iloc[[7] * 7000]], ignore_index=True)
    X["said"] = model(X)
    X["truth"] = X["said"].mask(X["b"] > 1, "down")
    X["user"] = rng.integers(300, size=len(X))
    return X.sort_values("said", ignore_index=True)


@pytest.fixture(autouse=True)
def small_samples(monkeypatch):
    monkeypatch.setattr("glasstree.pipeline.sample.SAMPLE_ROWS", 4_000)
    monkeypatch.setattr("glasstree.pipeline.sample.GLIMPSE_ROWS", 3_000)
    monkeypatch.setattr("glasstree.table.parquet._BATCH_BYTES", 800_000)


@pytest.fixture(scope="module")
def path(log, tmp_path_factory):
    path = tmp_path_factory.mktemp("log") / "log.parquet"
    log.to_parquet(path, row_group_size=5000)
    return path


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        yield client


def stored(X, **options):
    return glasstree.explain("said", X, "truth", drop=["user"], **GREEDY, **options).whole()


def test_every_row_is_counted_and_the_rare_class_keeps_its_rule(log, path):
    ex = stored(path)
    rules, nodes = ex.rules().set_index("node"), ex.apply(log)
    assert rules["rows"].to_dict() == {node: (nodes == node).sum() for node in rules.index}
    right = pd.Series(log["said"] == log["truth"]).groupby(nodes).mean()
    assert rules["model_accuracy"].dropna().tolist() == pytest.approx(right.tolist())
    assert np.mean(ex.predict(log[log["said"] == "rare"]) == "rare") > 0.9

    out, agrees = heldout(log[["a", "b", "town"]]), ex.predict(log) == log["said"]
    assert out[log["a"] == log["a"].mode()[0]].mean() == pytest.approx(0.2, abs=0.02)
    assert rules["heldout_rows"].sum() == out.sum()
    assert ex.fidelity == agrees[out].mean()
    assert np.diff(ex.fidelity_interval) < 0.01


def test_the_result_is_the_same_however_the_rows_are_stored(log, path, tmp_path):
    log.to_parquet(tmp_path / "small.parquet", row_group_size=999)
    log[["a", "b", "town", "truth", "user", "said"]].to_parquet(
        tmp_path / "hive", partition_cols="said"
    )
    expected = stored(path).rules()
    for same in (tmp_path / "small.parquet", tmp_path / "hive", pl.scan_parquet(path)):
        pd.testing.assert_frame_equal(stored(same).rules(), expected)
    drop = ["said", "user"]
    for said in (model, log["said"].to_numpy()):
        asked = glasstree.explain(said, path, "truth", drop=drop, **GREEDY).whole()
        pd.testing.assert_frame_equal(asked.rules(), expected)


def test_distinct_rows_in_numbered_parts_meet_their_predictions(tmp_path):
    X = numbers(12_000)
    for at in range(12):
        X[at * 1000 : at * 1000 + 1000].to_parquet(tmp_path / f"part.{at}.parquet")
    ex = glasstree.explain(X["x0"].to_numpy() > 0, tmp_path, **GREEDY)
    assert ex.fidelity > 0.99
    assert ex.blind_spots().empty
    for by_row in (lambda: ex.rows(0), lambda: ex.model_errors(y=X["x0"] > 0)):
        with pytest.raises(glasstree.GlasstreeError, match="Pass X"):
            by_row()


def test_a_small_file_gives_the_tree_of_the_frame(tmp_path):
    X = mixed()
    X.to_parquet(tmp_path / "small.parquet", row_group_size=100)

    def same_dtypes(rows):
        assert rows.dtypes.astype(str).equals(X.dtypes.astype(str))
        return mixed_model(rows)

    streamed = glasstree.explain(same_dtypes, tmp_path / "small.parquet", queries=7000)
    assert streamed.to_html() == glasstree.explain(same_dtypes, X, queries=7000).to_html()


def test_a_lazy_frames_model_gets_polars_and_each_row_once(log):
    seen = []
    lazy = pl.from_pandas(log[["a", "b", "town"]]).lazy().cast({"town": pl.Categorical})

    def of_polars(rows):
        assert rows.schema == lazy.collect_schema()
        seen.append(len(rows))
        return model(rows.to_pandas())

    assert glasstree.explain(of_polars, lazy, **GREEDY).fidelity > 0.9
    assert sum(seen) == len(log) + 200


def test_groups_and_evaluate_equal_those_in_memory(log, path):
    ex, in_memory = stored(path, groups="user"), stored(log, groups="user")
    assert ex.rules()["heldout_rows"].sum() == in_memory.rules()["heldout_rows"].sum()
    assert np.diff(ex.fidelity_interval) > 0.03
    streamed, whole = (ex.evaluate(X, "truth", groups="user", drop=["said"]) for X in (path, log))
    pd.testing.assert_frame_equal(streamed.rules, whole.rules)
    assert streamed.fidelity_interval == whole.fidelity_interval


@pytest.mark.parametrize("damage", ["footer", "pages", "columns"])
def test_an_unreadable_part_is_named_and_never_skipped(log, tmp_path, damage):
    log.to_parquet(tmp_path / "a.parquet")
    (log.drop(columns="b") if damage == "columns" else log).to_parquet(tmp_path / "b.parquet")
    content = (tmp_path / "b.parquet").read_bytes()
    damaged = {"footer": content[:-99], "pages": content[:4] + bytes(9999) + content[10_003:]}
    (tmp_path / "b.parquet").write_bytes(damaged.get(damage, content))
    with pytest.raises(glasstree.GlasstreeError, match=r"b\.parquet"):
        stored(tmp_path)


@pytest.mark.parametrize("partitions", [1, 11])
def test_a_cluster_gives_one_machines_result(client, log, path, partitions):
    spread = dd.concat([dd.from_pandas(log[:0], 1), dd.from_pandas(log, partitions)])
    expected = stored(path)
    pd.testing.assert_frame_equal(stored(spread).rules(), expected.rules())
    shuffled = stored(spread.shuffle("user"))
    assert shuffled.fidelity > 0.97
    rows = shuffled.rules().set_index("node")["rows"]
    assert rows[rows > 0].to_dict() == pd.Series(shuffled.apply(log)).value_counts().to_dict()
    assert expected.evaluate(spread, "truth").fidelity == expected.evaluate(log, "truth").fidelity


def test_the_model_travels_once_and_a_lost_worker_changes_nothing(client, log, path, tmp_path):
    home, answer = os.getpid(), model

    class Mortal:
        """Notes each arrival, and ends the first worker that is asked about the last rows."""

        def __getstate__(self):
            return {"arrived": True}

        def __setstate__(self, state):
            with Path(tmp_path, f"arrivals-{os.getpid()}").open("a") as arrivals:
                arrivals.write(".")

        def predict(self, rows):
            assert len(rows)
            if (
                os.getpid() != home
                and rows.index[0] > 50_000
                and not Path(tmp_path, "ended").exists()
            ):
                Path(tmp_path, "ended").touch()
                os._exit(1)
            return answer(rows)

    def explain():
        spread, drop = dd.from_pandas(log, 12), ["said", "user"]
        return glasstree.explain(Mortal(), spread, "truth", drop=drop, **GREEDY).whole().rules()

    cloudpickle.register_pickle_by_value(sys.modules[__name__])
    (tmp_path / "ended").touch()
    pd.testing.assert_frame_equal(explain(), stored(path).rules())
    arrivals = [f.read_text() for f in tmp_path.glob("arrivals-*") if f.name != f"arrivals-{home}"]
    assert arrivals == [".", "."]
    (tmp_path / "ended").unlink()
    pd.testing.assert_frame_equal(explain(), stored(path).rules())
    assert (tmp_path / "ended").exists()


def test_the_command_line_uses_a_scheduler(client, path):
    words = [
        "explain",
        path,
        "--predictions",
        "said",
        "--drop",
        "truth",
        "--search",
        "greedy",
        "--json",
    ]
    here, there = command(*words), command(*words, "--scheduler", client.scheduler.address)
    assert there.returncode == 0, there.stderr
    assert json.loads(there.stdout) == json.loads(here.stdout)
