"""Tables 1 and 2 of Di Castro and Bertini (2019), with held-out fidelity beside theirs."""

from pathlib import Path

import numpy as np

import glasstree
from benchmarks.cases import Case, make_case
from benchmarks.measuring import seconds, table

METHOD = {"queries": 0, "search": "greedy", "max_rules": None}
MODELS = ["knn", "lda", "mlp", "adaboost", "svm"]
# The paper's mean seconds and mean nodes to reach fidelity 1.
TABLE_1 = {
    "iris": (0.131, 13),
    "heloc": (22.841, 190),
    "housing": (13.818, 200),
    "life_quality": (25.262, 319),
    "car": (19.141, 238),
    "breast_cancer": (1.128, 32),
}
# The paper's fidelity and nodes on HELOC, by model and depth.
TABLE_2 = {
    "knn": {6: (94.0, 111), 8: (97.6, 235), 10: (99.6, 337), 12: (100.0, 353)},
    "lda": {6: (95.4, 113), 8: (98.8, 221), 10: (99.8, 259), 13: (100.0, 271)},
    "mlp": {6: (94.2, 101), 8: (97.7, 203), 10: (99.3, 291), 12: (99.9, 319), 14: (100.0, 325)},
}


def measure(case: Case, depth: int | None = None) -> list[float]:
    """Seconds with the page, nodes, fidelity on the fitted rows, and on held-out rows."""
    said = case.model.predict(case.X)

    def explain(holdout: float) -> glasstree.Explanation:
        return glasstree.explain(said, case.X, holdout=holdout, max_depth=depth, **METHOD).whole()

    ex = explain(0)
    return [
        seconds(lambda: explain(0).to_html()),
        ex.n_nodes,
        100 * ex.fidelity,
        100 * explain(0.2).fidelity,
    ]


def run(data: Path) -> None:
    cases = {
        name: {kind: make_case(data, name, kind, 2_000) for kind in MODELS} for name in TABLE_1
    }
    ours = ["Our seconds", "Nodes", "Fitted fidelity (%)", "Held-out"]
    table(
        ["Table", "Paper's seconds", "Paper's nodes", *ours],
        (
            [name, *TABLE_1[name], *np.mean([measure(c) for c in cases[name].values()], axis=0)]
            for name in cases
        ),
    )
    table(
        ["HELOC model", "Depth", "Paper's fidelity (%)", "Paper's nodes", *ours],
        (
            [kind, depth, *theirs, *measure(cases["heloc"][kind], depth)]
            for kind, depths in TABLE_2.items()
            for depth, theirs in depths.items()
        ),
    )
