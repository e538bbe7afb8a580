"""The rules that a reader sees, whatever their shape."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from glasstree.arrays import Array, Floats, Ints
from glasstree.rules.conditions import Condition
from glasstree.rules.cut import Cut
from glasstree.rules.shape import Shape
from glasstree.rules.tree import Tree
from glasstree.rules.wording import condition_text
from glasstree.table.columns import Column
from glasstree.table.features import Feature
from glasstree.workers import SERIAL, Workers


class Rules(ABC):
    """Rows are counted at the nodes of `shape`, where node 0 has them all. Some nodes are rules."""

    features: tuple[Feature, ...]
    shape: Shape
    # The node of each rule, from top to bottom.
    nodes: Ints
    # What each node answers, and which feature it tests: -1 unless it passes rows on.
    says: Ints
    tests: Ints

    def __len__(self) -> int:
        return len(self.nodes)

    @abstractmethod
    def conditions(self, node: int) -> list[Condition]: ...

    @abstractmethod
    def route(self, columns: Mapping[int, Column], n_rows: int, workers: Workers = SERIAL) -> Ints:
        """The node at which each row ends."""

    @abstractmethod
    def gains(self, impurity: Floats) -> Floats:
        """What each node's test takes off the impurity."""

    @cached_property
    def used(self) -> list[int]:
        return [at for at in np.unique(self.tests).tolist() if at >= 0]

    def clauses(self, node: int) -> list[str]:
        asked = self.conditions(node)
        return [condition_text(self.features[c.feature], c) for c in asked] or ["always"]

    def text(self, node: int) -> str:
        return " and ".join(self.clauses(node))

    def texts(self) -> list[str]:
        return [self.text(node) for node in self.nodes.tolist()]

    def by_feature(self, values: Array | None = None) -> Floats:
        """The sum of the tests' values, or their number."""
        return np.bincount(self.tests + 1, values, len(self.features) + 1)[1:].astype(float)


@dataclass(eq=False)
class TreeRules(Rules):
    """The leaves of one cut of a tree."""

    tree: Tree
    cut: Cut

    def __post_init__(self) -> None:
        self.features, self.shape, self.says = self.tree.features, self.tree.shape, self.tree.says
        self.nodes, self.tests = self.cut.rules, np.where(self.cut.splitting, self.tree.feature, -1)

    @classmethod
    def whole(cls, tree: Tree) -> "TreeRules":
        return cls(tree, Cut.whole(tree.shape))

    def conditions(self, node: int) -> list[Condition]:
        return [self.tree.conditions[at] for at in self.tree.deciding(node)]

    def clauses(self, node: int) -> list[str]:
        return [self.tree.clauses[at] for at in self.tree.deciding(node)] or ["always"]

    def route(self, columns: Mapping[int, Column], n_rows: int, workers: Workers = SERIAL) -> Ints:
        return self.tree.route(columns, n_rows, self.cut.splitting, workers)

    def gains(self, impurity: Floats) -> Floats:
        gain = impurity - np.bincount(self.shape.parent[1:], impurity[1:], len(impurity))
        return np.where(self.cut.splitting & (gain > 1e-9 * impurity), gain, 0.0)
