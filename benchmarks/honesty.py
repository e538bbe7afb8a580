"""How often the 95% intervals hold the fidelity that a large fresh sample shows."""

from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import glasstree
from benchmarks.cases import Case, make_case
from benchmarks.measuring import table

SEEDS = 200
# Table, rows, copies of each row, synthetic rows (0: predictions, and greedy), and seeds in all.
SETTINGS = [
    ("adult", 150, 1, 8_000, SEEDS),
    ("adult", 400, 5, 0, SEEDS),
    ("flights", 300, 1, 0, SEEDS),
    ("letter", 1_000, 1, 0, 2_000),
    ("adult", 3_000, 1, 0, 600),
]


def trial(case: Case, said: np.ndarray, n_rows: int, copies: int, queries: int, seed: int) -> tuple:
    """The opening cut's excess and whether it is covered, and the same for each larger rule."""
    drawn = np.random.default_rng(seed).choice(len(said), n_rows, replace=False)
    rows = np.tile(drawn, copies)
    model = case.model if queries else said[rows]
    search = "thorough" if queries else "greedy"
    ex = glasstree.explain(
        model, case.fresh.iloc[rows], queries=queries, search=search, seed=seed, threads=1
    )
    others = np.setdiff1d(np.arange(len(said)), drawn)
    nodes, rules = ex.apply(case.fresh)[others], ex.rules().set_index("node")
    agrees = pd.Series(ex.predict(case.fresh)[others] == said[others])
    low, high = ex.fidelity_interval
    rules = rules.assign(true=agrees.groupby(nodes).mean()).query("heldout_rows >= 30")
    held = rules["true"].between(rules["fidelity_low"], rules["fidelity_high"])
    return ex.fidelity - agrees.mean(), low <= agrees.mean() <= high, held.tolist()


def measure(
    data: Path, name: str, n_rows: int, copies: int, queries: int, seeds: int
) -> list[object]:
    case = make_case(data, name, "lda", 2_000, fresh=45_000)
    said = case.model.predict(case.fresh)
    trials = (delayed(trial)(case, said, n_rows, copies, queries, seed) for seed in range(seeds))
    results = Parallel(-1, batch_size=20)(trials)
    excess, covered, by_rule = zip(*results[:SEEDS], strict=True)
    pooled = np.concatenate(by_rule)
    return [
        f"{name}, {n_rows:,} rows" + f" in {copies} copies" * (copies > 1),
        f"{queries:,}",
        f"{np.mean(covered):.1%}",
        f"{np.mean([held for _, held, _ in results]):.1%} of {seeds:,}" if seeds > SEEDS else "",
        f"{pooled.mean():.1%} of {len(pooled):,}" if len(pooled) else "none so large",
        f"{100 * np.mean(excess):+.2f} ± {100 * np.std(excess) / SEEDS**0.5:.2f}",
    ]


def run(data: Path) -> None:
    titles = [
        "Table",
        "Queries",
        "Opening cut held",
        "With more seeds",
        "Rules held",
        "Headline minus truth (points)",
    ]
    table(titles, (measure(data, *setting) for setting in SETTINGS))
