"""Every feature, through each interface, on a small and a large table and at ten times each."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

import httpx
import joblib
import numpy as np
import pandas as pd
from websocket import create_connection

import glasstree
from benchmarks.cases import make_case, read
from benchmarks.measuring import Timed, process, seconds, table

# Each table, with its rows and a column to break it down by.
TABLES = [("credit", 1_000, "housing"), ("credit", 10_000, "housing")]
TABLES += [("flights", 100_000, "origin"), ("flights", 1_000_000, "origin")]


def resized(X: pd.DataFrame, y: pd.Series, n_rows: int) -> tuple[pd.DataFrame, pd.Series]:
    """New rows take a third of their cells from other rows, so that they are no copies."""
    random, own = np.random.default_rng(0), np.arange(n_rows) % len(X)
    mixing = (np.arange(len(own)) >= len(X)) / 3

    def cells(column: pd.Series) -> pd.Series:
        rows = np.where(random.random(len(own)) < mixing, random.permutation(own), own)
        return column.iloc[rows].reset_index(drop=True)

    return pd.DataFrame({name: cells(X[name]) for name in X}), y.iloc[own].reset_index(drop=True)


def library(X: pd.DataFrame, y: pd.Series, fitted: object, by: str, folder: Path) -> dict:
    model, chances = Timed(fitted.predict), Timed(lambda rows: fitted.predict_proba(rows)[:, 1])
    said, places = pd.Series(model(X)), np.arange(len(X))
    rare, weight = said.value_counts().idxmin(), 1 + places % 5
    ex = glasstree.explain(model, X, y)
    ex.save(folder / "ex.json")
    joblib.dump(fitted, folder / "model.joblib")
    more = {"truth": y, "said": said, "chance": chances(X), "weight": weight, "team": places // 5}
    X.assign(**more).to_csv(folder / "table.csv", index=False)
    explain, widget = partial(glasstree.explain, model, X, y), ex.widget()
    compared = glasstree.compare(model, y, X)
    steps: dict[str, Callable[[], object]] = {
        "read_table": lambda: glasstree.read_table(folder / "table.csv"),
        "explain": explain,
        "with weights and groups": partial(explain, sample_weight=weight, groups=places // 5),
        "with by": partial(explain, by=by),
        "as lists": partial(explain, shape="list"),
        "with a focus": partial(explain, focus=rare),
        "as a score": lambda: glasstree.explain(chances, X, imitate="score"),
        "predict": lambda: ex.predict(X),
        "heldout": ex.heldout,
        "blind_spots": ex.blind_spots,
        "model_errors": ex.model_errors,
        "by, afterwards": lambda: ex.by(by),
        "features, shuffled afresh": lambda: ex.features(shuffles=2_000),
        "why": lambda: ex.why(X[:1]),
        "stability, each resample": lambda: ex.stability(resamples=1),
        "evaluate, with its page": lambda: ex.evaluate(X[::-1], y=y[::-1]).to_html(),
        "compare": lambda: glasstree.compare(model, y, X),
        "changes": compared.changes,
        "to_html": lambda: ex.prune(rules=20).to_html(),
        "print, SQL, Python, CSV and Markdown": lambda: [
            str(ex),
            *(ex.export(kind, dialect="postgres") for kind in ("sql", "py", "csv", "md")),
        ],
        "plot, to PNG": lambda: ex.plot(folder / "figure.png"),
        "save and load": lambda: (ex.save(folder / "ex.json"), glasstree.load(folder / "ex.json")),
        "widget": lambda: ex.prune(rules=20).widget(),
        "widget, a new cut": lambda: setattr(widget, "explanation", ex.prune(rules=9)),
    }
    return {
        step: seconds(action, 1, chances if step == "as a score" else model)
        for step, action in steps.items()
    }


def commands(folder: Path, by: str) -> dict[str, str]:
    model = "--model model.joblib --trust"
    table = "table.csv --drop weight --drop team --drop chance"
    lines = {
        "explain --predictions": f"explain {table} --predictions said --target truth -o a.html",
        "explain --model --by": f"explain {table} {model} --target truth --by {by} -o a.html",
        "explain --model --shape list": f"explain {table} {model} --shape list -o a.html",
        "explain --train boosting": f"explain {table} --train boosting --target truth --drop said",
        "check": f"check ex.json table.csv {model} --target truth -o a.html",
        "compare": f"compare {table} --predictions said --predictions truth",
        "export": "export ex.json -o a.html -o a.sql --dialect postgres",
    }
    runs = {
        name: process("-m", "glasstree", *line.split(), cwd=folder) for name, line in lines.items()
    }
    return {name: f"{taken:.1f} s, {peak:,.0f} MB" for name, (taken, peak, _) in runs.items()}


def server(folder: Path, by: str) -> dict[str, float]:
    words = [sys.executable, "-m", "glasstree", "serve", folder / "table.csv", "--no-browser"]
    started, results = time.perf_counter(), []
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as running:
        root, token = running.stdout.readline().strip().split("?token=")

        def explain(model: str = "said", **options: str) -> None:
            unused = [name for name in ("said", "chance", "weight", "team") if name != model]
            choice = {"table": "file:table.csv", "model": f"column:{model}", "target": "truth"}
            with closing(create_connection(f"ws{root[4:]}api/fit?token={token}")) as socket:
                socket.send(urlencode(choice | {"drop": unused} | options, doseq=True))
                while "progress" in (news := json.loads(socket.recv())):
                    pass
            results.append(news["id"])

        with httpx.Client(base_url=root, headers={"X-Token": token}, timeout=600) as client:

            def ask(path: str) -> None:
                client.post(
                    f"api/results/{results[0]}/{path}", json={"opened": [0]}
                ).raise_for_status()

            client.get("").raise_for_status()
            found = {"start": time.perf_counter() - started}
            steps = {
                "read the table": lambda: client.get("api/table?table=file:table.csv"),
                "first explain": explain,
                "the same again": explain,
                "with by": partial(explain, by=by),
                "as lists": partial(explain, shape="list"),
                "as a score": partial(explain, "chance", imitate="score"),
                "blind spots": partial(ask, "findings"),
                "download": partial(ask, "download/html"),
            }
            found |= {step: seconds(action, 1) for step, action in steps.items()}
        running.terminate()
    return found


def run(data: Path) -> None:
    results, titles = [], []
    # Each step is timed once, so lists, scores and figures must be compiled and loaded before.
    with tempfile.TemporaryDirectory() as scratch:
        library(
            *read(data, "titanic"), make_case(data, "titanic", "lda").model, "Sex", Path(scratch)
        )
    for name, n_rows, by in TABLES:
        (X, y), model = resized(*read(data, name), n_rows), make_case(data, name, "lda").model
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            own = library(X, y, model, by, folder)
            results.append([own, commands(folder, by), server(folder, by)])
        titles.append(f"{name}, {len(X):,} rows")
    kinds = ["Library: seconds", "Command, from a cold start", "Server: seconds"]
    for at, kind in enumerate(kinds):
        table([kind, *titles], ([step, *(r[at][step] for r in results)] for step in results[0][at]))
    starts = {
        "import glasstree": ["-c", "import glasstree"],
        "glasstree --help": ["-m", "glasstree", "--help"],
    }
    table(["Start", "Seconds"], ([name, process(*words)[0]] for name, words in starts.items()))
