"""Fitting, side by side with supertree, CART and LightGBM."""

import tempfile
from pathlib import Path

import lightgbm
import pandas as pd
from sklearn.tree import DecisionTreeClassifier
from supertree import SuperTree

import glasstree
from benchmarks.cases import make_case, read
from benchmarks.measuring import Timed, process, seconds, table
from benchmarks.probes import large_table

FIRST_RUN = "from benchmarks.measuring import warm_up; warm_up()"
MILLION = f"{FIRST_RUN}; from benchmarks.probes import *; X, y = large_table(10**6)"


def supertree_page(X: pd.DataFrame, said: object, path: Path) -> None:
    classes, labels = pd.factorize(said)[::-1]
    tree = DecisionTreeClassifier(max_leaf_nodes=256, random_state=0).fit(X, labels)
    SuperTree(tree, X, labels, list(X), list(classes)).save_html(str(path))


def run(data: Path) -> None:
    model, X = Timed(make_case(data, "heloc", "mlp").model.predict), read(data, "heloc")[0]
    said = model(X)
    with tempfile.TemporaryDirectory() as scratch:
        page = Path(scratch, "page.html")
        table(
            ["HELOC, 10,459 rows, with the page", "Seconds"],
            [
                ["glasstree", seconds(lambda: glasstree.explain(model, X).to_html(page), 5, model)],
                [
                    "glasstree from predictions",
                    seconds(lambda: glasstree.explain(said, X).to_html(page)),
                ],
                ["CART and supertree", seconds(lambda: supertree_page(X, said, page), 1)],
            ],
        )

    X, y = large_table(10**6)
    frame, settings = pd.DataFrame(X), {"objective": "binary", "num_leaves": 256, "verbose": -1}
    fits = {
        "glasstree, greedy, NumPy": (lambda: glasstree.explain(y, X, search="greedy"), 5),
        "glasstree, greedy, pandas": (lambda: glasstree.explain(y, frame, search="greedy"), 5),
        "glasstree, defaults": (lambda: glasstree.explain(y, X), 5),
        "One LightGBM tree, with binning": (
            lambda: lightgbm.train(settings, lightgbm.Dataset(X, y), 1),
            5,
        ),
        "CART": (lambda: DecisionTreeClassifier(max_leaf_nodes=256).fit(X, y), 1),
    }
    table(
        ["1,000,000 rows by 20, to 256 rules", "Seconds"],
        ([k, seconds(*v)] for k, v in fits.items()),
    )
    loaded, fitted = (
        process("-c", MILLION + more)[1] for more in ("", "; glasstree.explain(y, X)")
    )
    print(f"\nFitting adds {fitted - loaded:.0f} MB to a table of {X.nbytes / 1e6:.0f} MB.")
