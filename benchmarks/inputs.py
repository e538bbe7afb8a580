"""What each kind of table and model costs, and how cost grows with rows and columns."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import catboost
import lightgbm
import mlflow.sklearn
import numpy as np
import onnxruntime
import pandas as pd
import polars as pl
import pyarrow as pa
import skl2onnx
import xgboost
from scipy import sparse
from sklearn.linear_model import LogisticRegression

import glasstree
from benchmarks.measuring import Timed, process, seconds, table
from benchmarks.probes import large_table

SIZES = (1_000, 1_000_000)
GROWTH = """
import resource, time
from benchmarks.probes import *
from benchmarks.measuring import warm_up
warm_up()
X, y = large_table({n_rows}, {width})
y = y if {classes} == 2 else (X[:, 0].argsort().argsort() * {classes} // len(X))
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
before, started = peak(), time.perf_counter()
glasstree.explain(y, X)
print(time.perf_counter() - started, peak() - before)
"""
REFUSAL = """
import resource, time, numpy as np, pandas as pd, scipy.sparse, glasstree
from benchmarks.measuring import warm_up
warm_up()
resource.setrlimit(resource.RLIMIT_DATA, (3 * 10**9,) * 2)
X = {table}
started = time.perf_counter()
try:
    glasstree.explain(np.arange(X.shape[0]) % {classes}, X, min_category_rows=1)
except glasstree.GlasstreeError:
    print(time.perf_counter() - started)
"""


def timed(model: object, method: str) -> Timed:
    """Put a clock inside the library's own call, so that the adapter's work counts as ours."""
    clock = Timed(getattr(model, method))
    setattr(model, method, clock)
    return clock


def models(X: pd.DataFrame, y: object, scratch: str) -> Iterator[tuple[str, object, Timed]]:
    linear = LogisticRegression().fit(X, y)
    mlflow.sklearn.save_model(
        linear, f"{scratch}/model", signature=mlflow.models.infer_signature(X), pip_requirements=[]
    )
    graph = skl2onnx.to_onnx(linear, X.to_numpy("float32"), options={"zipmap": False})
    quiet = {"verbose": 0, "allow_writing_files": False}
    for name, model, method in [
        ("scikit-learn", linear, "predict"),
        (
            "XGBoost",
            xgboost.XGBClassifier(n_estimators=30).fit(X, y).get_booster(),
            "inplace_predict",
        ),
        (
            "LightGBM",
            lightgbm.LGBMClassifier(n_estimators=30, verbose=-1).fit(X, y).booster_,
            "predict",
        ),
        ("CatBoost", catboost.CatBoostClassifier(30, **quiet).fit(X, y), "predict"),
        ("ONNX", onnxruntime.InferenceSession(graph.SerializeToString()), "run"),
        ("MLflow", glasstree.load_model(f"{scratch}/model", trust=True), "predict"),
    ]:
        yield name, model, timed(model, method)


def run(data: Path) -> None:
    tables = [large_table(n_rows) for n_rows in SIZES]
    frames = [pd.DataFrame(X).add_prefix("x") for X, _ in tables]
    titles = [f"Seconds at {n_rows:,} rows" for n_rows in SIZES]

    def times(model: object, clock: Timed, convert: Callable = lambda X: X) -> Iterator[float]:
        for X in map(convert, frames):
            yield seconds(lambda X=X: glasstree.explain(model, X), 2, clock)

    weights = frames[0].iloc[0].to_numpy()
    function = Timed(
        lambda rows: (rows if sparse.issparse(rows) else np.asarray(rows)) @ weights > 0
    )
    kinds = {
        "pandas": lambda X: X,
        "polars": pl.from_pandas,
        "PyArrow": pa.Table.from_pandas,
        "NumPy": lambda X: X.to_numpy().copy("C"),
        "SciPy sparse": sparse.csr_array,
    }
    table(
        ["Table", *titles],
        ([name, *times(function, function, convert)] for name, convert in kinds.items()),
    )
    with tempfile.TemporaryDirectory() as scratch:
        X, y = large_table(20_000, seed=1)
        found = models(pd.DataFrame(X).add_prefix("x"), y, scratch)
        table(["Model", *titles], ([name, *times(model, clock)] for name, model, clock in found))

    shapes = [
        (10**5, 20, 2),
        (10**6, 20, 2),
        (10**7, 20, 2),
        (10**4, 50, 2),
        (10**4, 500, 2),
        (10**4, 5_000, 2),
        (10**4, 50, 500),
        (10**4, 5_000, 500),
    ]

    def growth(n_rows: int, width: int, classes: int) -> list[object]:
        taken, memory = process("-c", GROWTH.format(n_rows=n_rows, width=width, classes=classes))[
            2
        ].split()
        return [f"{n_rows:,}", f"{width:,}", classes, float(taken), round(float(memory))]

    table(
        ["Rows", "Columns", "Classes", "Seconds", "MB beyond the table"],
        (growth(*shape) for shape in shapes),
    )
    refused = {
        "100,000 columns": ("np.zeros((100, 100_000))", 2),
        "100,000 classes": ("np.random.default_rng(0).normal(size=(10**6, 5))", 100_000),
        "500,000 categories": ("pd.DataFrame({'id': np.arange(500_000).astype(str)})", 2),
        "A sparse matrix of 80 GB": ("scipy.sparse.csr_array((10**6, 10**4))", 2),
    }
    table(
        ["Past a limit, with memory capped at 3 GB", "Seconds to refuse"],
        (
            [name, float(process("-c", REFUSAL.format(table=X, classes=k), timeout=60)[2])]
            for name, (X, k) in refused.items()
        ),
    )
