"""Scores: rules for a given R², speed beside LightGBM and beside classes, and honest intervals."""

from pathlib import Path

import lightgbm
import numpy as np
from joblib import Parallel, delayed
from sklearn.metrics import r2_score
from sklearn.tree import DecisionTreeRegressor

import glasstree
from benchmarks.cases import make_case
from benchmarks.measuring import process, seconds, table
from benchmarks.probes import large_table, smooth_score

SIZES, SEEDS = [2, 4, 8, 16, 32, 64, 128, 256], 1_000
TABLES = ["flights", "titanic", "breast_cancer", "credit", "heloc"]
SLOPES = np.linspace(1, -1.2, 6)
SCORES = {
    "normal": lambda X: X @ SLOPES,
    "probability": lambda X: 1 / (1 + np.exp(-1.5 * X @ SLOPES)),
    "rare probability": lambda X: 1 / (1 + np.exp(4 - X @ SLOPES)),
    "nearly steps": lambda X: 1.5 * (X[:, 0] > 0) + (X[:, 1] > 0.5) + 0.1 * X[:, 2],
}
SETTINGS = [
    *((score, n_rows, "independent") for score in SCORES for n_rows in (200, 3_000)),
    *(("normal", 1_500, rows) for rows in ("60 groups", "weighted", "5 copies each")),
]
MILLION = """
import glasstree
from benchmarks.probes import large_table, smooth_score
X, said = large_table(10**6)
score = smooth_score(X)
for answers in said, score:
    glasstree.explain(answers[:500], X[:500], search="greedy")
"""


def curves(data: Path, name: str, kind: str) -> list[list[float]]:
    """R² against a classifier's probability on fresh rows: CART's, and ours."""
    case = make_case(data, name, kind)
    said, expected = (case.model.predict_proba(rows)[:, 1] for rows in (case.X, case.fresh))
    fitted, fresh = case.encoded(case.X), case.encoded(case.fresh)
    carts = (DecisionTreeRegressor(max_leaf_nodes=size, random_state=0) for size in SIZES)
    ex = glasstree.explain(case.model, case.X, imitate="score", focus=case.model.classes_[1])
    ours = (np.nan_to_num(ex.prune(rules=k).predict(case.fresh), nan=said.mean()) for k in SIZES)
    return [
        [cart.fit(fitted, said).score(fresh, expected) for cart in carts],
        [r2_score(expected, guess) for guess in ours],
    ]


def trial(name: str, n_rows: int, rows: str, seed: int) -> tuple[bool, bool, float]:
    rng, score = np.random.default_rng(seed), SCORES[name]
    X, fresh, options = rng.normal(size=(n_rows, 6)), rng.normal(size=(20_000, 6)), {}
    weights = np.exp(fresh[:, 0]) if rows == "weighted" else None
    if rows == "60 groups":
        options["groups"] = np.arange(n_rows) % 60
        X = (X + rng.normal(size=(60, 6))[options["groups"]]) / np.sqrt(2)
    elif rows == "weighted":
        options["sample_weight"] = np.exp(X[:, 0])
    elif rows == "5 copies each":
        X = np.tile(X[: n_rows // 5], (5, 1))
    options |= {"search": "greedy", "max_rules": 32, "seed": seed, "threads": 1}
    ex = glasstree.explain(score(X), X, imitate="score", **options)
    expected, guess = score(fresh), ex.predict(fresh)
    r2 = r2_score(expected, guess, sample_weight=weights)
    fidelity = np.average(np.abs(expected - guess) <= ex.tolerance, weights=weights)
    (low, high), (least, most) = ex.r2_interval, ex.fidelity_interval
    return low <= r2 <= high, least <= fidelity <= most, high - low


def coverage(name: str, n_rows: int, rows: str) -> list[object]:
    trials = (delayed(trial)(name, n_rows, rows, seed) for seed in range(SEEDS))
    r2, fidelity, widths = np.transpose(Parallel(-1, batch_size=25)(trials))
    held = (f"{each.mean():.1%}" for each in (r2, fidelity))
    return [name, f"{n_rows:,}, {rows}", *held, f"{100 * np.median(widths):.0f}"]


def speed() -> None:
    X, said = large_table(10**6)
    score, settings = smooth_score(X), {"objective": "l2", "num_leaves": 256, "verbose": -1}
    glasstree.explain(score[:500], X[:500])
    fits = {
        "glasstree, a score, greedy": 'score, X, search="greedy"',
        "glasstree, two classes, greedy": 'said, X, search="greedy"',
        "glasstree, a score, defaults": "score, X",
        "glasstree, two classes, defaults": "said, X",
    }
    loaded, names = process("-c", MILLION)[1], {"X": X, "said": said, "score": score}
    lines = []
    for name, arguments in fits.items():
        call = f"glasstree.explain({arguments})"
        taken = seconds(lambda: eval(call, globals(), names), 7)  # noqa: B023
        lines.append([name, taken, f"{process('-c', MILLION + call)[1] - loaded:.0f}"])
    peer = seconds(lambda: lightgbm.train(settings, lightgbm.Dataset(X, score), 1), 7)
    lines.append(["One LightGBM regression tree, with binning", peer, ""])
    table(["1,000,000 rows by 20, to 256 rules", "Seconds", "Added MB"], lines)


def run(data: Path) -> None:
    found = 100 * np.array([curves(data, n, kind) for n in TABLES for kind in ("mlp", "boosting")])
    means = zip(["CART", "glasstree"], found.mean(axis=0).tolist(), strict=True)
    table(["R² (%) at rules", *SIZES], ([name, *each] for name, each in means))
    speed()
    titles = ["Score", "Rows", "R² held", "Fidelity held", "Median width for R² (points)"]
    table(titles, (coverage(*setting) for setting in SETTINGS))
