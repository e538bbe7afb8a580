"""Fidelity on fresh rows, and time, beside CART, Trustee and an optimal tree of as many rules."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from pycontree import ConTree
from sklearn.tree import DecisionTreeClassifier
from trustee import ClassificationTrustee

import glasstree
from benchmarks.cases import Case, make_case
from benchmarks.measuring import Timed, table


class Recoded:
    """The black box for Trustee, which only ever asks about the encoded rows that it was given."""

    def __init__(self, rows: np.ndarray, said: np.ndarray) -> None:
        self.known = dict(zip(map(bytes, rows), said, strict=True))

    def predict(self, rows: object) -> np.ndarray:
        return np.array([self.known[bytes(row)] for row in np.ascontiguousarray(rows, float)])


def contest(name: str, case: Case) -> Iterator[list[object]]:
    classes, said = np.unique(case.model.predict(case.X), return_inverse=True)
    expected, rows, fresh = (
        case.model.predict(case.fresh),
        case.encoded(case.X),
        case.encoded(case.fresh),
    )
    rows = np.ascontiguousarray(rows)

    model, started = Timed(case.model.predict), time.perf_counter()
    ex = glasstree.explain(model, case.X)
    ours = time.perf_counter() - started - model.seconds

    def trustee() -> tuple[object, int]:
        np.random.seed(0)  # noqa: NPY002 (Trustee draws from the global generator)
        fitted = ClassificationTrustee(Recoded(rows, said))
        fitted.fit(rows, said)
        pruned = fitted.explain()[1]
        return pruned, len(np.unique(pruned.apply(rows)))

    def optimal() -> tuple[object, int]:
        fitted = ConTree(max_depth=3, time_limit=30).fit(rows, said)
        return fitted, fitted.get_num_leaf_nodes()

    def cart() -> tuple[object, int]:
        return DecisionTreeClassifier(max_leaf_nodes=32, random_state=0).fit(rows, said), 32

    for peer, fit in {"CART": cart, "Trustee": trustee, "ConTree, depth 3": optimal}.items():
        started = time.perf_counter()
        tree, size = fit()
        taken = time.perf_counter() - started
        answers = classes[tree.predict(fresh)], ex.prune(rules=size).predict(case.fresh)
        yield [
            name,
            peer,
            size,
            *(100 * np.mean(given == expected) for given in answers),
            taken,
            ours,
        ]


def run(data: Path) -> None:
    titles = ["Table", "Peer", "Rules", "Its fidelity (%)", "Ours", "Its seconds", "Ours"]
    cases = ((name, make_case(data, name, "mlp", 4_000)) for name in ("heloc", "adult", "letter"))
    table(titles, (row for name, case in cases for row in contest(name, case)))
