"""Every feature, through each interface, on a small, a middling and a large table."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from urllib.parse import urlencode

import httpx
import joblib
from websocket import create_connection

import glasstree
from benchmarks.cases import make_case, read
from benchmarks.measuring import Timed, process, seconds, table

TABLES = {"titanic": "891 rows", "heloc": "10,459", "flights": "327,346"}


def library(data: Path, name: str, folder: Path) -> dict[str, float]:
    (X, y), fitted = read(data, name), make_case(data, name, "lda").model
    model = Timed(fitted.predict)
    ex = glasstree.explain(model, X, y)
    ex.save(folder / "ex.json")
    joblib.dump(fitted, folder / "model.joblib")
    X.assign(truth=y, said=fitted.predict(X)).to_csv(folder / "table.csv", index=False)
    widget, other = ex.widget(), model(X[::-1])
    steps: dict[str, Callable[[], object]] = {
        "explain": lambda: glasstree.explain(model, X, y),
        "read_table": lambda: glasstree.read_table(folder / "table.csv"),
        "prune, rules and print": lambda: str(ex.prune(rules=20)),
        "predict": lambda: ex.predict(X),
        "blind_spots": ex.blind_spots,
        "model_errors": ex.model_errors,
        "features, shuffled afresh": lambda: ex.features(shuffles=2_000),
        "why": lambda: ex.why(X[:1]),
        "stability, each resample": lambda: ex.stability(resamples=1),
        "evaluate": lambda: ex.evaluate(X),
        "compare": lambda: glasstree.compare(model, other, X),
        "to_html": lambda: ex.prune(rules=20).to_html(),
        "SQL, Python, CSV and Markdown": lambda: (
            ex.to_sql("postgres"),
            ex.to_python(),
            ex.to_csv(),
            ex.to_markdown(),
        ),
        "plot, to PNG": lambda: ex.plot(folder / "figure.png"),
        "save and load": lambda: (ex.save(folder / "ex.json"), glasstree.load(folder / "ex.json")),
        "widget": lambda: ex.prune(rules=20).widget(),
        "widget, a new cut": lambda: setattr(widget, "explanation", ex.prune(rules=9)),
    }
    return {step: seconds(action, 2, model) for step, action in steps.items()}


def commands(folder: Path) -> dict[str, str]:
    model = "--model model.joblib --trust"
    lines = {
        "explain --predictions": "explain table.csv --predictions said --target truth -o a.html",
        "explain --model": f"explain table.csv {model} --target truth -o a.html",
        "explain --train boosting": "explain table.csv --train boosting --target truth --drop said",
        "check": f"check ex.json table.csv {model}",
        "compare": "compare table.csv --predictions said --predictions truth",
        "export": "export ex.json -o a.html -o a.sql --dialect postgres",
    }
    runs = {
        name: process("-m", "glasstree", *line.split(), cwd=folder) for name, line in lines.items()
    }
    return {name: f"{taken:.1f} s, {peak:.0f} MB" for name, (taken, peak, _) in runs.items()}


def server(folder: Path) -> dict[str, float]:
    words, started = (
        [sys.executable, "-m", "glasstree", "serve", "--no-browser"],
        time.perf_counter(),
    )
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as running:
        root, token = running.stdout.readline().strip().split("?token=")
        with httpx.Client(base_url=root, headers={"X-Token": token}, timeout=60) as client:
            client.get("").raise_for_status()
            found, state = {"start": time.perf_counter() - started}, {}

            def upload() -> None:
                content = (folder / "table.csv").read_bytes()
                state["table"] = client.post("api/tables?name=t.csv", content=content).json()["key"]

            def explain() -> None:
                choice = {"table": state["table"], "model": "column:said", "target": "truth"}
                with closing(create_connection(f"ws{root[4:]}api/fit?token={token}")) as socket:
                    socket.send(urlencode(choice))
                    while "progress" in (news := json.loads(socket.recv())):
                        pass
                state["job"] = f"api/results/{news['id']}"

            def ask(path: str) -> Callable[[], object]:
                return lambda: client.post(
                    f"{state['job']}/{path}", json={"opened": [0]}
                ).raise_for_status()

            steps = {"upload": upload, "first explain": explain, "the same again": explain}
            steps |= {"blind spots": ask("findings"), "download": ask("download/html")}
            found |= {step: seconds(action, 1) for step, action in steps.items()}
        running.terminate()
    return found


def run(data: Path) -> None:
    results = []
    for name in TABLES:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            results.append([library(data, name, folder), commands(folder), server(folder)])
    titles = [f"{name} ({size})" for name, size in TABLES.items()]
    for at, title in enumerate(
        ["Library: seconds", "Command, from a cold start", "Server: seconds"]
    ):
        table(
            [title, *titles], ([step, *(r[at][step] for r in results)] for step in results[0][at])
        )
    starts = {
        "import glasstree": ["-c", "import glasstree"],
        "glasstree --help": ["-m", "glasstree", "--help"],
    }
    table(["Start", "Seconds"], ([name, process(*words)[0]] for name, words in starts.items()))
