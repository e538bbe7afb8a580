"""This checkout beside the last release. They take turns, so that both meet the same noise."""

import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import joblib
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.cases import read
from benchmarks.measuring import process, table
from benchmarks.view import chromium, measure

RELEASE = "5d5caaa"
Version = dict[str, str]


def installed(folder: Path) -> Path:
    source, target = folder / "source", folder / "release"
    for words in (
        ["git", "clone", "--quiet", Path(__file__).parents[1], source],
        ["git", "-C", source, "checkout", "--quiet", RELEASE],
        [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "-t", target, source],
    ):
        subprocess.run(words, check=True, capture_output=True)
    return target


def run(data: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        versions = [os.environ | {"PYTHONPATH": str(installed(folder))}, dict(os.environ)]
        X, y = read(data, "heloc")
        network = MLPClassifier((64,), alpha=0.01, random_state=0)
        model = make_pipeline(StandardScaler(), network).fit(X[::2], y[::2])
        X.assign(said=model.predict(X)).to_csv(csv := folder / "heloc.csv", index=False)
        joblib.dump((model, X), case := folder / "heloc.joblib")

        def probe(*words: object) -> Callable[[Version], float]:
            return lambda env: float(process("-m", "benchmarks.probes", *words, env=env)[2])

        def first(env: Version) -> float:
            cold = env | {"NUMBA_CACHE_DIR": tempfile.mkdtemp(dir=folder)}
            return process("-m", "benchmarks.probes", "first", env=cold)[0]

        def command(*more: object) -> Callable[[Version], float]:
            words = "-m", "glasstree", "explain", csv, "--predictions", "said", *more
            return lambda env: process(*words, env=env)[0]

        def page(env: Version, rules: int) -> list:
            process("-m", "benchmarks.probes", "page", case, rules, folder / "a.html", env=env)
            with chromium() as browser:
                return measure(browser, folder / "a.html", 300)

        def compared(name: str, measured: Callable[[Version], float], turns: int) -> list[object]:
            each = [[measured(env) for env in versions] for _ in range(turns)]
            before, now = map(statistics.median, zip(*each, strict=True))
            return [name, before, now, f"{now / before:.0%}"]

        works = [
            ("The first `explain` after installing, as a whole process (s)", first, 3),
            ("1,000 rows by 20, with a model to ask (s)", probe("thousand"), 5),
            ("1,000,000 rows by 20, greedy (s)", probe("million", "greedy"), 3),
            ("The same, with defaults (s)", probe("million", "thorough"), 3),
            ("`glasstree explain heloc.csv --predictions said` (s)", command(), 9),
            ("The same, with a page (s)", command("-o", folder / "a.html"), 9),
            ("`plot` of 12 rules on 6,000 categories (s)", probe("plot", folder / "a.png"), 1),
            ("The slowest fold of 256 rules' root (ms)", lambda env: page(env, 256)[2].worst, 3),
            ("A page of 2,000 rules (KB)", lambda env: page(env, 2_000)[0], 1),
        ]
        table(["Work", "Release", "Now", "Share"], (compared(*work) for work in works))
