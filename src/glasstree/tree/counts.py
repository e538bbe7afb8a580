"""How many real rows reach each node, and every figure that follows from that."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from glasstree.arrays import Array, Floats, Ints
from glasstree.tree.cut import Cut
from glasstree.tree.shape import Shape
from glasstree.tree.tree import Tree

_Z_95 = 1.959963984540054


@dataclass(frozen=True, eq=False)
class Counts:
    """`classes` and `scored_classes` are node by class, in the model's answers.

    Scored rows are those that fidelity is measured on: the held-out rows, or all rows if none
    were held out. `pairs` counts the ordered pairs of them that share a group, each row with
    itself included; it is None where there is no interval. `model_right` needs true labels.
    """

    tree: Tree
    classes: Ints
    scored_classes: Ints
    pairs: Ints | None
    model_right: Ints | None

    @cached_property
    def rows(self) -> Ints:
        return np.asarray(self.classes.sum(axis=1))

    @cached_property
    def scored(self) -> Ints:
        return np.asarray(self.scored_classes.sum(axis=1))

    @cached_property
    def agreeing(self) -> Ints:
        return np.asarray(self.scored_classes[np.arange(len(self.rows)), self.tree.prediction])

    @cached_property
    def fidelity(self) -> Floats:
        return ratio(self.agreeing, self.scored)

    @cached_property
    def independent(self) -> Floats:
        """Kish's effective number of rows, as if each group's rows stood or fell together."""
        if self.pairs is None:
            return np.full(len(self.rows), np.nan)
        return ratio(self.scored.astype(float) ** 2, self.pairs)

    @cached_property
    def gini_gain(self) -> Floats:
        """The decrease in Gini impurity at each split, weighted by rows."""
        purity = (self.classes.astype(float) ** 2).sum(axis=1) / np.maximum(self.rows, 1)
        below = np.bincount(self.tree.shape.parent[1:], purity[1:], len(purity))
        gain = below - purity
        return np.where(self.tree.shape.splits & (gain > 1e-12 * purity), gain, 0.0)

    @property
    def baseline(self) -> tuple[int, float]:
        """The best single answer on the scored rows, and its fidelity."""
        rows = self.scored_classes[0] if self.scored[0] else self.classes[0]
        answer = int(rows.argmax())
        return answer, float(ratio(self.scored_classes[0, answer], self.scored[0]))

    def present(self, node: int) -> list[tuple[int, int, int]]:
        """The class, rows and scored rows of each class that reaches the node."""
        rows, scored = self.classes[node].tolist(), self.scored_classes[node].tolist()
        return [(at, rows[at], scored[at]) for at in np.flatnonzero(self.classes[node]).tolist()]

    def fidelity_of(self, cut: Cut) -> float:
        return float(ratio(self.agreeing[cut.rules].sum(), self.scored[0]))

    def interval_of(self, cut: Cut) -> tuple[float, float]:
        low, high = wilson(np.array(self.fidelity_of(cut)), self.independent[0])
        return float(low), float(high)


def ratio(part: Array, whole: Array) -> Floats:
    """NaN where there is nothing to divide by."""
    return np.asarray(part / np.where(whole > 0, whole, np.nan))


def wilson(share: Floats, rows: Floats) -> tuple[Floats, Floats]:
    """The 95% Wilson interval of a share measured on so many independent rows."""
    pull = _Z_95**2 / rows
    middle = (share + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return np.clip(middle - reach, 0, share), np.clip(middle + reach, share, 1)


def count_classes(
    shape: Shape, leaves: Ints, labels: Ints, n_classes: int, weights: Ints | None = None
) -> Ints:
    cells = leaves.astype(np.intp) * n_classes + labels
    in_leaves = np.bincount(cells, weights, len(shape) * n_classes).astype(np.int64, copy=False)
    return shape.sum_up(in_leaves.reshape(-1, n_classes))


def count_pairs(shape: Shape, leaves: Ints, groups: Ints, rows: Ints | None = None) -> Ints:
    """The sum of each group's squared size, within every node. An entry may be several `rows`."""
    rows = np.ones(len(leaves), np.int64) if rows is None else rows
    alone = np.bincount(groups)[groups] == 1
    pairs = shape.sum_up(np.bincount(leaves[alone], rows[alone] ** 2, len(shape)).astype(np.int64))
    nodes, groups, rows = leaves[~alone].astype(np.int64), groups[~alone], rows[~alone]
    span = int(groups.max(initial=0)) + 1
    for depth in range(shape.depth[nodes].max(initial=-1), -1, -1):
        here = shape.depth[nodes] == depth
        cells, cell = np.unique(nodes[here] * span + groups[here], return_inverse=True)
        np.add.at(pairs, cells // span, np.bincount(cell, rows[here]).astype(np.int64) ** 2)
        nodes[here] = shape.parent[nodes[here]]
    return pairs


def verdicts(low: Floats, high: Floats, level: float) -> Array:
    """Reliable or weak only when the whole interval lies on one side of the level."""
    return np.select([low >= level, high < level], ["reliable", "weak"], "uncertain")
