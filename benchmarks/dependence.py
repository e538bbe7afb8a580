"""Whether intervals hold on tables whose rows are not independent, or differ in weight."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.signal import lfilter

import glasstree
from benchmarks.cases import make_case
from benchmarks.measuring import table

SEEDS, FRESH = 100, 30_000


class Trial(NamedTuple):
    model: Callable
    X: pd.DataFrame
    fresh: pd.DataFrame
    options: dict = {}  # noqa: RUF012
    fresh_weights: np.ndarray | None = None


def normal(rng: np.random.Generator, n_rows: int, width: int = 12) -> pd.DataFrame:
    return pd.DataFrame(rng.normal(size=(n_rows, width))).add_prefix("x")


def linear(rng: np.random.Generator, width: int = 12, centre: float = 0) -> Callable:
    slopes, names = rng.normal(size=width), [f"x{at}" for at in range(width)]
    return lambda rows: (rows[names].to_numpy() - centre) @ slopes > 0


def independent(rng: np.random.Generator, sort: bool = False) -> Trial:
    X, fresh = (normal(rng, n) + rng.normal(size=(n, 1)) for n in (5_000, FRESH))
    return Trial(linear(rng), X.sort_values("x0") if sort else X, fresh)


def copies(rng: np.random.Generator, records: int, with_id: bool = False) -> Trial:
    X, fresh = normal(rng, records), normal(rng, FRESH)
    X = pd.concat([X] * 10).sample(frac=1, random_state=rng)
    if with_id:
        X, fresh = (t.assign(request_id=rng.permutation(10**5)[: len(t)]) for t in (X, fresh))
    return Trial(linear(rng), X, fresh)


def jittered(rng: np.random.Generator, case: object) -> Trial:
    rows = case.fresh.sample(frac=1, random_state=rng).astype(float)
    X = pd.concat([rows[:300]] * 10).sample(frac=1, random_state=rng)
    X.iloc[:, 0] += rng.normal(size=len(X)) * 1e-9
    return Trial(case.model.predict, X, rows[300:])


def series(rng: np.random.Generator, memory: float) -> Trial:
    shocks = normal(rng, 7_000) * np.sqrt(1 - memory**2)
    X = pd.DataFrame(lfilter([1], [1, -memory], shocks, axis=0)[2_000:], columns=shocks.columns)
    return Trial(linear(rng), X, normal(rng, FRESH))


def in_turn(rng: np.random.Generator) -> Trial:
    first, *others = (series(rng, 0.98) for _ in range(3))
    sites = pd.concat([each.X[:1_700] for each in (first, *others)])
    return first._replace(X=sites.sort_index(kind="stable"))


def panel(rng: np.random.Generator) -> Trial:
    X, fresh = normal(rng, 300), normal(rng, FRESH)
    X = X.loc[X.index.repeat(rng.integers(6, 19, len(X)))]
    for rows in (X, fresh):
        rows.iloc[:, :2] += 0.3 * rng.normal(size=(len(rows), 2))
    return Trial(linear(rng), X, fresh)


def coins(rng: np.random.Generator) -> Trial:
    X, fresh = ((normal(rng, n, 9) > 0).astype(int) for n in (20_000, FRESH))
    return Trial(linear(rng, 9, 0.5), X, fresh)


def grouped(rng: np.random.Generator, n_groups: int, shared: float) -> Trial:
    groups = np.arange(5_000) % n_groups
    own = normal(rng, n_groups).to_numpy()[groups]
    X = normal(rng, 5_000) * np.sqrt(1 - shared) + own * np.sqrt(shared)
    return Trial(linear(rng), X, normal(rng, FRESH), {"groups": groups})


def weighted(rng: np.random.Generator, weigh: Callable) -> Trial:
    model, X, fresh = linear(rng), normal(rng, 5_000), normal(rng, 4 * FRESH)
    return Trial(model, X, fresh, {"sample_weight": weigh(X, rng)}, weigh(fresh, rng))


def trial(make: Callable, arguments: tuple, seed: int, options: dict) -> tuple:
    """The headline's excess, its interval's width and whether that holds; and so for the rules."""
    model, X, fresh, own, weights = make(np.random.default_rng(seed), *arguments)
    ex = glasstree.explain(model, X, seed=seed, threads=1, **own, **options)
    weights = np.ones(len(fresh)) if weights is None else np.asarray(weights)
    agrees, nodes = weights * (ex.predict(fresh) == model(fresh)), ex.apply(fresh)
    rules = ex.rules().query("heldout_rows >= 30")
    by_rule = [agrees[nodes == n].sum() / weights[nodes == n].sum() for n in rules["node"]]
    held = pd.Series(by_rule, rules.index).between(rules["fidelity_low"], rules["fidelity_high"])
    true, (low, high) = agrees.sum() / weights.sum(), ex.fidelity_interval
    return ex.fidelity - true, high - low, low <= true <= high, held.tolist()


def measure(name: str, make: Callable, *arguments: object, **options: object) -> list[object]:
    trials = (delayed(trial)(make, arguments, seed, options) for seed in range(SEEDS))
    excess, widths, held, by_rule = zip(*Parallel(-1, batch_size=10)(trials), strict=True)
    pooled = np.concatenate(by_rule)
    return [
        name,
        f"{np.mean(held):.0%}",
        f"{100 * np.mean(excess):+.1f} ± {100 * np.std(excess) / SEEDS**0.5:.1f}",
        f"{100 * np.mean(widths):.1f}",
        f"{pooled.mean():.0%} of {len(pooled):,}" if len(pooled) else "none so large",
    ]


def settings(data: Path) -> list[tuple]:
    return [
        ("5,000 independent rows", independent),
        ("The same, sorted by a column", independent, True),
        ("300 records in 10 copies, each with an ID", copies, 300, True),
        ("90 records in 10 copies", copies, 90),
        ("300 HELOC rows in 10 copies, jittered", jittered, make_case(data, "heloc", "lda", 2_000)),
        ("20,000 rows of nine 0/1 columns", coins),
        ("A series, AR(1) at 0.9", series, 0.9),
        ("A series, AR(1) at 0.98", series, 0.98),
        ("A series, AR(1) at 0.995", series, 0.995),
        ("Three series at 0.98, in turn", in_turn),
        ("300 customers' months, with two columns that change", panel),
        ("100 groups of 50 unrelated rows", grouped, 100, 0),
        ("10 groups of 500 unrelated rows", grouped, 10, 0),
        ("100 groups of 50 that share 80% of their variance", grouped, 100, 0.8),
        ("10 groups of 500 that share 50%", grouped, 10, 0.5),
        ("Log-normal weights", weighted, lambda X, rng: rng.lognormal(0, 1.5, len(X))),
        ("Weights of 50 on 5% of rows", weighted, lambda X, _: np.where(X["x0"] > 1.645, 50, 1)),
    ]


def run(data: Path) -> None:
    titles = ["Table", "Interval held", "Headline minus truth", "Width", "Rules held"]
    table(titles, (measure(*setting) for setting in settings(data)))
