"""Lists beside CART, FIGS and RIPPER; rules for a rare class; and their speed."""

import re
import time
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from imodels import FIGSClassifier
from sklearn.metrics import f1_score
from sklearn.tree import DecisionTreeClassifier
from wittgenstein import RIPPER

import glasstree
from benchmarks.cases import Case, make_case, read
from benchmarks.measuring import Timed, seconds, table
from benchmarks.probes import large_table, smooth_score
from benchmarks.rules import GROUPS, SIZES, cart_curve, our_curve, ratio

JUDGED, FLAGGING = [8, 16, 32, 64], 5
SHOWN = np.count_nonzero(SIZES <= 64)


def against_cart(data: Path) -> None:
    for title, names in GROUPS.items():
        results = []
        for case in (make_case(data, name, kind) for name in names for kind in ("mlp", "boosting")):
            said = case.model.predict(case.X)
            results.append(
                {
                    "CART": cart_curve(case, case.X, said),
                    "list from predictions": our_curve(case, said, shape="list"),
                    "list": our_curve(case, case.model, shape="list"),
                }
            )
        mean = {line: np.mean([each[line] for each in results], axis=0) for line in results[0]}
        table(
            [f"{title}: fidelity (%) at rules", *SIZES[:SHOWN], "CART needs, at 8, 16, 32, 64"],
            (
                [line, *(100 * own[:SHOWN]), ", ".join(ratio(own, mean["CART"], k) for k in JUDGED)]
                for line, own in mean.items()
                if line != "CART"
            ),
        )


def single_tests(ex: glasstree.Explanation) -> int:
    """As a tree over one-hot columns would count: each bound, and each category that is named."""
    text = " ".join(ex.rules()["rule"])
    ranges, sets = re.findall(r" < \S+ ≤ ", text), re.findall(r"\{.*?\}", text)
    return ex.rules()["conditions"].sum() + len(ranges) + sum(each.count(", ") for each in sets)


def contest(name: str, case: Case) -> Iterator[list[object]]:
    heard = []

    def listening(rows: pd.DataFrame) -> np.ndarray:
        heard.append((rows, case.model.predict(rows)))
        return heard[-1][1]

    said, expected = case.model.predict(case.X), case.model.predict(case.fresh)
    model, started = Timed(listening), time.perf_counter()
    ex = glasstree.explain(model, case.X, shape="list")
    ours = time.perf_counter() - started - model.seconds
    alone = glasstree.explain(said, case.X, shape="list")
    asked = pd.concat(rows for rows, _ in heard), np.concatenate([each for _, each in heard])

    def figs(rows: pd.DataFrame, labels: np.ndarray, splits: int) -> tuple[np.ndarray, int]:
        classes, codes = np.unique(labels, return_inverse=True)
        fitted = FIGSClassifier(max_rules=splits).fit(case.encoded(rows), codes)
        return classes[fitted.predict(case.encoded(case.fresh))], splits

    def ripper() -> tuple[np.ndarray, int]:
        """The best on the fresh rows, of either class and two numbers of bins."""
        found, classes = [], np.unique(said)
        for at, bins in product((0, 1), (10, 20)):
            fitted = RIPPER(n_discretize_bins=bins, random_state=0)
            fitted.fit(case.X, said == classes[at], pos_class=True)
            answers = np.where(fitted.predict(case.fresh), classes[at], classes[1 - at])
            found.append((answers, fitted.ruleset_.count_conds()))
        return max(found, key=lambda each: np.mean(each[0] == expected))

    def within(source: glasstree.Explanation, conditions: int) -> np.ndarray:
        cuts = (source.prune(rules=size) for size in source.curve()["rules"])
        fitting = [cut for cut in cuts if cut.rules()["conditions"].sum() <= conditions]
        return fitting[-1].predict(case.fresh)

    eight = ex.prune(rules=8)
    words = eight.rules()["conditions"].sum()
    peers = {
        "FIGS": (lambda: figs(case.X, said, words), words, 1),
        "FIGS, a split for each bound and category": (
            lambda: figs(case.X, said, single_tests(eight)),
            words,
            1,
        ),
        "FIGS on all rows that glasstree asked about": (lambda: figs(*asked, words), words, 1),
        "RIPPER": (ripper, None, 4),
    }
    for peer, (fit, allowed, fits) in peers.items():
        started = time.perf_counter()
        answers, size = fit()
        taken = (time.perf_counter() - started) / fits
        each = answers, within(ex, allowed or size), within(alone, allowed or size)
        yield [name, peer, size, *(100 * np.mean(given == expected) for given in each), taken, ours]


def rare(name: str, case: Case) -> list[object]:
    """The model flags its top 2% of rows. CART gets the best of four class weights."""
    bar = np.quantile(case.model.predict_proba(case.X)[:, -1], 0.98)

    def flags(rows: pd.DataFrame) -> np.ndarray:
        return case.model.predict_proba(rows)[:, -1] >= bar

    said, expected, rows, fresh = (
        flags(case.X),
        flags(case.fresh),
        *map(case.encoded, (case.X, case.fresh)),
    )
    carts = []
    for weight in (1, 3, 10, 50):
        for leaves in range(FLAGGING + 1, 40):
            tree = DecisionTreeClassifier(
                max_leaf_nodes=leaves, class_weight={0: 1, 1: weight}, random_state=0
            ).fit(rows, said)
            if tree.tree_.value[tree.tree_.children_left < 0, 0].argmax(axis=1).sum() > FLAGGING:
                break
            kept = tree
        carts.append(f1_score(expected, kept.predict(fresh)))
    ours = (glasstree.explain(model, case.X, focus=True) for model in (flags, said))
    answers = (pd.Series(ex.prune(rules=FLAGGING + 1).predict(case.fresh)).eq(True) for ex in ours)
    return [name, max(carts), *(f1_score(expected, each) for each in answers)]


def speed(data: Path) -> Iterator[list[object]]:
    model, X = Timed(make_case(data, "heloc", "mlp").model.predict), read(data, "heloc")[0]
    shapes = ({}, {"shape": "list"}, {"focus": "Bad"})
    yield [
        "HELOC, with the page",
        *(
            seconds(lambda o=o: glasstree.explain(model, X, **o).to_html(), 5, model)
            for o in shapes
        ),
    ]
    X, said = large_table(10**6)
    chance = 1 / (1 + np.exp(-smooth_score(X)))
    y, shapes = np.random.default_rng(1).random(len(X)) < chance, (*shapes[:2], {"focus": 1})
    for name, given, search in [
        ("1,000,000 rows by 20", (said, X), "thorough"),
        ("The same, greedy", (said, X), "greedy"),
        ("The same, with probabilities and y", (chance, X, y), "thorough"),
    ]:
        fits = (lambda o=o, g=given, s=search: glasstree.explain(*g, search=s, **o) for o in shapes)
        yield [name, *map(seconds, fits)]


def run(data: Path) -> None:
    table(["Seconds", "Tree", "List", "With focus"], speed(data))
    against_cart(data)
    titles = ["Table", "Peer", "Conditions", "Its fidelity (%)", "Ours", "Ours from predictions"]
    cases = (
        (name, make_case(data, name, "mlp", 4_000))
        for name in ("heloc", "adult", "flights", "titanic")
    )
    table([*titles, "Its seconds", "Ours"], (row for each in cases for row in contest(*each)))
    names = ("heloc", "adult", "housing", "flights", "life_quality")
    table(
        [f"F1 with {FLAGGING} flagging rules", "CART", "focus", "focus from predictions"],
        (rare(name, make_case(data, name, "mlp")) for name in names),
    )
