"""Work that any release can do, by its public names alone. Each probe runs in its own process."""

import statistics
import sys
import time
from collections.abc import Callable

import joblib
import numpy as np
import pandas as pd

import glasstree

_WEIGHTS = np.random.default_rng(99).normal(size=20)


def large_table(n_rows: int, width: int = 20, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    X = np.random.default_rng(seed).normal(size=(n_rows, width))
    return X, smooth_model(X)


def smooth_model(X: np.ndarray) -> np.ndarray:
    return (smooth_score(X) > 0).astype(np.int8)


def smooth_score(X: np.ndarray) -> np.ndarray:
    return X[:, :20] @ _WEIGHTS + 2 * X[:, 0] * X[:, 1]


def first() -> None:
    glasstree.explain(smooth_model, large_table(10_000)[0])


def thousand() -> float:
    X = large_table(1_000)[0]
    return _warm(lambda: glasstree.explain(smooth_model, X))


def million(search: str) -> float:
    X, y = large_table(10**6)
    return _warm(lambda: glasstree.explain(y, X, search=search))


def plot(path: str) -> float:
    random = np.random.default_rng(0)
    codes, x = random.integers(6_000, size=150_000), random.normal(size=150_000)
    X = pd.DataFrame({"postcode": [f"p{code:05}" for code in codes], "x": x})
    ex = glasstree.explain(random.normal(size=6_000)[codes] + x > 0, X).prune(rules=12)
    started = time.perf_counter()
    ex.plot(path)
    return time.perf_counter() - started


def page(case: str, rules: str, path: str) -> None:
    glasstree.explain(*joblib.load(case), max_rules=int(rules)).whole().to_html(path)


def _warm(action: Callable[[], object]) -> float:
    times = []
    for _ in range(4):
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    return statistics.median(times[1:])


if __name__ == "__main__":
    print(globals()[sys.argv[1]](*sys.argv[2:]))
