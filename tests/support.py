"""Tables and helpers that several test files share."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import glasstree

DATA = Path(glasstree.__file__).parent / "app" / "data"
PAPER = {"holdout": 0, "queries": 0, "search": "greedy", "max_rules": None}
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


def command(*arguments, **options):
    """Run glasstree as a user would, in a process of its own."""
    words = [sys.executable, "-m", "glasstree", *map(str, arguments)]
    return subprocess.run(words, capture_output=True, encoding="utf-8", check=False, **options)
