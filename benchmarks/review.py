"""Planted segments beside Sliceline, clean and broken months, and the intervals of groups."""

import time
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import fisher_exact
from sliceline import Slicefinder

import glasstree
from benchmarks.measuring import table

_ROWS, _PLANTINGS, _CLEAN = 10_000, 15, 100
_TABLES = {"adult": "income", "heloc": "RiskPerformance", "housing": "median_house_value"}
_SIZES, _USUAL = (0.01, 0.03, 0.1), 0.1


def run(data: Path) -> None:
    tables = [
        glasstree.read_table(data / f"{name}.csv")
        .drop(columns=target)
        .sample(_ROWS, random_state=0)
        for name, target in _TABLES.items()
    ]
    tables = [each.reset_index(drop=True) for each in tables]
    titles = ["Size", "Error rate", "glasstree", "Sliceline", "Sliceline, confirmed", "Seconds"]
    table(titles, _classes(tables))
    table(["Size", "Bias", "Found"], _scores(tables))
    table(["Rows explained", "New rows", "Model", "Clean passes", "Shifted fails"], _months())
    table(["Rows", "Rate", "Ratio", "Fidelity"], _groups())


def _planted(X: pd.DataFrame, size: float, rng: np.random.Generator) -> np.ndarray:
    """Two random conditions that take about this share of the rows."""
    while True:
        inside = np.ones(len(X), bool)
        for name in rng.choice(X.columns, 2, replace=False):
            column, part = X[name], size**0.5 * rng.uniform(0.5, 2)
            if column.dtype.kind in "if":
                start = rng.choice([0, 1 - part, rng.uniform(0, 1 - part)])
                inside &= column.between(*column.quantile([start, start + part])).to_numpy()
            else:
                inside &= (column == rng.choice(column.dropna().unique())).to_numpy()
        if abs(inside.mean() / size - 1) < 0.15:
            return inside


def _matches(found: list[np.ndarray], planted: np.ndarray) -> bool:
    """With nothing planted, any segment counts."""
    return any(2 * (f & planted).sum() >= (f | planted).sum() or not planted.any() for f in found)


def _ours(ex: glasstree.Explanation, X: pd.DataFrame, y: np.ndarray) -> list[np.ndarray]:
    return [X.eval(text).to_numpy() for text in ex.model_errors(y=y)["filter"]]


def _sliceline(bins: np.ndarray, wrong: np.ndarray, among: np.ndarray) -> list[np.ndarray]:
    finder = Slicefinder(alpha=0.95, k=5, max_l=2, min_sup=20, verbose=False)
    finder.fit(bins[among], wrong[among].astype(float))
    return [*finder.transform(bins).astype(bool).T] if len(finder.top_slices_) else []


def _binned(X: pd.DataFrame) -> np.ndarray:
    """Sliceline takes categories, so numbers are cut into fifths."""
    cut = (
        pd.qcut(c, 5, duplicates="drop") if c.nunique() > 10 and c.dtype.kind in "if" else c
        for _, c in X.items()
    )
    return np.column_stack([pd.factorize(each)[0] + 1 for each in cut])


def _classes(tables: list[pd.DataFrame]) -> Iterator[list[object]]:
    rng, said = np.random.default_rng(0), np.arange(_ROWS) % 2
    runs = [(X, _binned(X), glasstree.explain(said, X, max_rules=1)) for X in tables]
    # The last size is the one that glasstree says it could overlook.
    even = rng.random(_ROWS) < _USUAL
    stated = runs[0][2].model_errors(y=said ^ even).attrs["missable_rows"] / _ROWS
    for size, rate in [(0, _USUAL), *product(_SIZES, (0.2, 0.3, 0.6)), (stated, 0.2)]:
        results, taken = [], np.zeros(2)
        for (X, bins, ex), _ in product(runs, range(_PLANTINGS if size else _CLEAN)):
            planted = _planted(X, size, rng) if size else np.zeros(_ROWS, bool)
            wrong, out = rng.random(_ROWS) < np.where(planted, rate, _USUAL), ex.heldout()
            started = time.perf_counter()
            ours = _ours(ex, X, said ^ wrong)
            between = time.perf_counter()
            theirs = _sliceline(bins, wrong, np.ones(_ROWS, bool))
            taken += between - started, time.perf_counter() - between
            # Sliceline has no test of its own, so it is also given one on the held-out rows.
            confirmed = [
                each
                for each in _sliceline(bins, wrong, ~out)
                if _p_value(each[out], wrong[out]) < 0.05 / 5
            ]
            results.append([_matches(each, planted) for each in (ours, theirs, confirmed)])
        shares = [f"{share:.1%}" for share in np.mean(results, axis=0)]
        yield [
            f"{size:.0%}",
            f"{rate:.0%}",
            *shares,
            "{:.3f} and {:.3f}".format(*taken / len(results)),
        ]


def _p_value(inside: np.ndarray, wrong: np.ndarray) -> float:
    counts = np.bincount(2 * inside + wrong, minlength=4).reshape(2, 2)
    return fisher_exact(counts, alternative="greater").pvalue


def _scores(tables: list[pd.DataFrame]) -> Iterator[list[object]]:
    rng = np.random.default_rng(1)
    said, chance = rng.normal(size=_ROWS), rng.beta(2, 8, _ROWS)
    for kind, answers, biases in (("SD", said, (0.25, 0.5, 1)), ("times the odds", chance, (2, 4))):
        runs = [(X, glasstree.explain(answers, X, max_rules=1, imitate="score")) for X in tables]
        for size, bias in [(0, 0), *product(_SIZES, biases)]:
            results = []
            for (X, ex), _ in product(runs, range(_PLANTINGS if size else _CLEAN)):
                planted = _planted(X, size, rng) if size else np.zeros(_ROWS, bool)
                odds = chance / (1 - chance) * np.where(planted, bias, 1)
                y = said + rng.normal(size=_ROWS) + bias * planted * rng.choice([-1, 1])
                y = y if kind == "SD" else rng.random(_ROWS) < odds / (1 + odds)
                results.append(_matches(_ours(ex, X, y), planted))
            yield [f"{size:.0%}", f"{bias} {kind}", f"{np.mean(results):.1%}"]


def _months() -> Iterator[list[object]]:
    rng = np.random.default_rng(2)
    models = {
        "two classes": lambda X, by: 0.8 + 0.75 * by < X @ [1, 1, 0.5],
        "a class of 2%": lambda X, by: 3.08 + 0.42 * by < X @ [1, 1, 0.5],
        "20 classes": lambda X, by: (X @ [2, 2, 1] + 10 + 3 * by).clip(0, 19).astype(int),
        "a score": lambda X, by: X @ [1, 1, 0.5] + 0.75 * by,
    }
    for (before, now, seeds), name in product(
        [(500, 500, 100), (20_000, 10_000, 60), (20_000, 1_000_000, 20)], models
    ):
        model, verdicts = models[name], []
        for _ in range(seeds):
            old, new = rng.normal(size=(before, 3)), rng.normal(size=(now, 3))
            ex = glasstree.explain(model(old, 0), old, search="greedy", max_rules=64)
            verdicts.append([ex.evaluate(new, model(new, by)).shifted == by for by in (0, 1)])
        yield [
            f"{before:,}",
            f"{now:,}",
            name,
            *(f"{sum(v)} of {seeds}" for v in zip(*verdicts, strict=True)),
        ]


def _groups() -> Iterator[list[object]]:
    """How often each 95% interval holds the figure on fresh rows."""
    rng = np.random.default_rng(3)

    def draw(n_rows: int, each: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        unit = np.arange(n_rows) // each
        group = (rng.random(unit[-1] + 1) < 0.3)[unit]
        X = 0.8 * rng.normal(size=(unit[-1] + 1, 3))[unit] + 0.6 * rng.normal(size=(n_rows, 3))
        X[:, 0] -= 0.7 * group
        return X, X @ [1, 1, 0.5] > 0.5, group, unit

    fresh, said, group, _ = draw(400_000, 1)
    rates = said[group].mean(), said[~group].mean()
    for title, each in (("Independent", 1), ("Units of 20", 20)):
        held = []
        for _ in range(400):
            X, answers, own, unit = draw(3_000, each)
            ex = glasstree.explain(
                answers, X, groups=unit if each > 1 else None, search="greedy", max_rules=8
            )
            line = ex.by(own).groups.iloc[1]
            true = rates[0], rates[0] / rates[1], (ex.predict(fresh) == said)[group].mean()
            pairs = zip(("rate", "ratio", "fidelity"), true, strict=True)
            held.append(
                [line[f"{name}_low"] <= value <= line[f"{name}_high"] for name, value in pairs]
            )
        yield [title, *(f"{share:.1%}" for share in np.mean(held, axis=0))]
