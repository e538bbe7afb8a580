"""Tables and helpers that several test files share."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import numpy as np
import pandas as pd
import pytest
import sklearn
from packaging.version import Version
from scipy.signal import lfilter
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import glasstree
from glasstree.fit.binning import Binned
from glasstree.pipeline.gather import gathering
from glasstree.pipeline.request import Request
from glasstree.settings import Settings
from glasstree.workers import SERIAL

DATA = Path(glasstree.__file__).parent / "app" / "data"
PAPER = {"holdout": 0, "queries": 0, "search": "greedy", "max_rules": None}
QUICK = {"queries": 0, "search": "greedy"}
AWKWARD = [
    "x=True",
    "class",
    'a"b',
    "R&D <5",
    "</script>",
    "年齢",
    "=1+1",
    "O'Hara",
    "a\\b",
    "[red]",
]


def with_sklearn(version):
    too_old = Version(sklearn.__version__) < Version(version)
    return pytest.mark.skipif(too_old, reason=f"needs scikit-learn {version}")


def numbers(n_rows=2000, n_columns=4, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.normal(size=(n_rows, n_columns))).add_prefix("x")


def mixed(n_rows=1500, seed=0):
    """Every kind of column, most of them with gaps."""
    rng = np.random.default_rng(seed)

    def with_gaps(values, dtype=None):
        return pd.Series(values, dtype=dtype).mask(rng.random(n_rows) < 0.1)

    days = pd.to_timedelta(rng.integers(0, 900, n_rows), unit="D")
    towns = rng.choice(["Ayr", "Bath", "Cork", "Derby", "Ely"], n_rows).astype(object)
    towns[:8] = [f"hamlet {at}" for at in range(8)]
    return pd.DataFrame(
        {
            "age": with_gaps(rng.integers(18, 80, n_rows), "Int64"),
            "income": with_gaps(rng.lognormal(10, 1, n_rows).round(2)),
            "ratio": rng.integers(0, 20, n_rows).astype(np.float32) / np.float32(10),
            "town": with_gaps(towns, "str"),
            "grade": pd.Categorical(rng.choice(list("cab"), n_rows), categories=list("cbza")),
            "member": with_gaps(rng.random(n_rows) < 0.5, "boolean"),
            "joined": with_gaps(pd.Timestamp("2020-01-01") + days),
        }
    )


def mixed_model(rows):
    """Three classes that depend on every column of `mixed`."""
    signs = [
        rows["age"].fillna(99) > 50,
        rows["income"] > 30_000,
        rows["ratio"] > 0.75,
        rows["town"].isin(["Bath", "Ely"]),
        rows["grade"] == "a",
        rows["member"].fillna(False),
        rows["joined"] > "2021-03-15",
    ]
    score = sum(sign.to_numpy(int) for sign in signs)
    return np.select([score < 3, score < 5], ["low", "middle"], "high")


def awkward(n_rows=1200):
    """Names, values and labels that are code in some other language."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame({name: rng.choice(AWKWARD, n_rows) for name in AWKWARD})
    score = sum(X[name].isin(AWKWARD[::2]).to_numpy(int) for name in AWKWARD)
    return np.array(AWKWARD)[score % len(AWKWARD)], X


def random_binned(seed, n_rows, n_classes):
    rng = np.random.default_rng(seed)
    widths = np.array([9, 4, 6, 5])
    codes = rng.integers(widths, size=(n_rows, len(widths)))
    labels = (codes @ rng.random(len(widths)) + rng.random(n_rows) * 3).astype(int) % n_classes
    return Binned(
        codes.astype(np.uint16),
        labels.astype(np.int32),
        rng.integers(1, 1000, n_rows).astype(np.int32),
        np.cumsum([0, *widths]),
        # Category sets are exact only between two classes.
        np.array([False, False, n_classes == 2, n_classes == 2]),
        n_classes,
        rng.integers(2, size=n_rows, dtype=np.int32),
        0,
    )


def random_scores(seed, n_rows):
    data = random_binned(seed, n_rows, 2)
    scores = data.codes @ [9e3, 3e4, 2e4, 1e4] + np.random.default_rng(seed).normal(0, 2e4, n_rows)
    return data._replace(labels=np.abs(scores).round().astype(np.float32))


def heldout(X, groups=None, seed=0):
    options = {"groups": groups, "seed": seed, "max_rules": 1, "search": "greedy"}
    return glasstree.explain(np.zeros(len(X), int), X, **options).heldout()


def linear(rows):
    """A model of twelve columns that no small tree imitates well."""
    return rows[[f"x{at}" for at in range(12)]].to_numpy() @ np.linspace(1, -1.2, 12) > 0


def series(n_rows, memory, seed=0):
    shocks = numbers(n_rows + 1000, 12, seed) * np.sqrt(1 - memory**2)
    return pd.DataFrame(lfilter([1], [1, -memory], shocks, axis=0)[1000:]).add_prefix("x")


def command(*arguments, **options):
    """Run glasstree as a user would, in a process of its own."""
    words = [sys.executable, "-m", "glasstree", *map(str, arguments)]
    return subprocess.run(words, capture_output=True, encoding="utf-8", check=False, **options)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(words, ready_url, log, **options):
    """Run a server on loopback until the block ends."""
    with log.open("w") as output:
        process = subprocess.Popen(
            list(map(str, words)), stdout=output, stderr=output, start_new_session=True, **options
        )
    try:
        for _ in range(480):
            assert process.poll() is None, log.read_text()
            with suppress(httpx.TransportError):
                if httpx.get(ready_url).is_success:
                    break
            time.sleep(0.25)
        else:
            raise TimeoutError(log.read_text())
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def answers_of(model, X, **options):
    """The model's answers as glasstree heard them: the paper's tree repeats them exactly."""
    ex = glasstree.explain(model, X, **PAPER, min_category_rows=1, **options)
    assert ex.fidelity == 1
    return ex.predict(X).tolist()


def heard(model, table, **settings):
    """The model's label or score for each row, as a run hears it."""
    request = Request.of(model, table, Settings(**settings), {})
    with gathering(request, SERIAL, 0) as (_, context):
        return context.target.values(context.said).tolist()


def loans(n_rows=600, n_classes=2):
    """Names with spaces, a text column that looks like numbers, and gaps."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "my age": rng.integers(18, 80, n_rows),
            "debt": np.where(rng.random(n_rows) < 0.1, np.nan, rng.random(n_rows).round(3)),
            "branch": rng.choice(["1", "2", "10"], n_rows),
            "home": rng.choice(["rent", "own", "other"], n_rows),
        }
    )
    score = X["my age"] / 60 - X["debt"].fillna(0) + (X["branch"] == "2") - (X["home"] == "rent")
    return X, pd.qcut(score + rng.normal(0, 0.1, n_rows), n_classes, labels=False).to_numpy()


def loan_pipeline(X, y):
    encode = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["branch", "home"]),
        (StandardScaler(), ["my age"]),
        (SimpleImputer(), ["debt"]),
    )
    return make_pipeline(encode, RandomForestClassifier(9, random_state=0)).fit(X, y)


WORDS = {
    "score": {
        "label": "Bureau score",
        "unit": "points",
        "special": {-9: "no record", -8: "too new"},
    },
    "sex": {"values": {1: "male", 2: "female"}},
    "size": {"order": ["S", "M", "L", "XL"]},
}


def coded(n_rows=3000, seed=0, **dummies):
    """Special values, codes, an order, and one-hot columns: a table for the dictionary `WORDS`."""
    rng = np.random.default_rng(seed)
    score = np.where(
        rng.random(n_rows) < 0.2, rng.choice([-9, -8], n_rows), rng.integers(40, 95, n_rows)
    )
    X = pd.DataFrame(
        {
            "score": pd.Series(score).mask(rng.random(n_rows) < 0.05),
            "sex": rng.integers(1, 3, n_rows),
            "size": rng.choice(["S", "M", "L", "XL"], n_rows),
            "job": rng.choice(["a", "b", "c_1", "d", "e"], n_rows),
            "phone": rng.integers(2, size=n_rows),
        }
    )
    return pd.get_dummies(X, columns=["job"], **dummies)


def coded_case(seed):
    """Rules for noise over `coded`, and fresh rows with unknown patterns and values."""
    options = {"drop_first": seed % 4 > 1, "dtype": (bool, int)[seed % 3 == 0]}
    X, fresh = coded(500, seed, **options), coded(300, seed + 9, **options)
    said = np.random.default_rng(seed).integers(3, size=len(X))
    shape = ("tree", "list")[seed % 2]
    ex = glasstree.explain(said, X, dictionary=WORDS, shape=shape, **PAPER).prune(rules=90)
    fresh.loc[::17, "size"] = "XXL"
    fresh.loc[::19, ["job_d", "job_e"]] = X["job_d"].max()
    fresh.loc[::23, ["job_b", "job_d", "job_e"]] = X["job_d"].min()
    return ex, fresh
