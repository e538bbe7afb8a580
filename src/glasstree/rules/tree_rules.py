"""A tree as rules: the leaves of a cut."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from glasstree.arrays import Array, Floats, Ints
from glasstree.rules.conditions import Condition
from glasstree.rules.cut import Cut
from glasstree.rules.pruning import BestCuts
from glasstree.rules.rules import NO_RULE, Branch, Columns, Cuts, Rules
from glasstree.rules.shape import beyond_children
from glasstree.rules.tree import Tree
from glasstree.workers import SERIAL, Workers


@dataclass(eq=False)
class TreeRules(Rules):
    tree: Tree
    cut: Cut

    ordered = False

    def __post_init__(self) -> None:
        tree, splitting = self.tree, self.cut.splitting
        self.features, self.shape, self.says = tree.features, tree.shape, tree.says
        self.nodes, self.tests = self.cut.rules, tree.feature[splitting]
        self.lacks = np.where(splitting, tree.feature, -1)

    @classmethod
    def whole(cls, tree: Tree) -> "TreeRules":
        return cls(tree, Cut.whole(tree.shape))

    @property
    def opened(self) -> list[int]:
        """Those below a fold open again with it."""
        return [int(node) for node in np.flatnonzero(self.cut.opened)]

    def top(self, depth: int) -> "TreeRules":
        return TreeRules(self.tree, Cut.top(self.tree.shape, depth))

    def best_within(self, rules: int) -> "TreeRules":
        """The best cut of at most so many rules that opens nothing beyond this one."""
        part, nodes = self.tree.trimmed(self.cut), np.flatnonzero(self.cut.visible)
        opened = nodes[BestCuts(part.shape, part.score, rules).at_most(rules).splitting].tolist()
        return TreeRules(self.tree, Cut.top(self.tree.shape, 0).setting(opened, opened=True))

    def collapsed(self, node: int) -> "TreeRules":
        return TreeRules(self.tree, self.cut.setting([node], opened=False))

    def expanded(self, node: int) -> "TreeRules":
        return TreeRules(self.tree, self.cut.setting(self.tree.shape.path(node), opened=True))

    def conditions(self, node: int) -> list[Condition]:
        return [self.tree.conditions[at] for at in self.tree.deciding(node)]

    def clauses(self, node: int) -> list[str]:
        return [self.tree.clauses[at] for at in self.tree.deciding(node)] or super().clauses(node)

    @classmethod
    def all_stops(
        cls, several: Sequence[Self], columns: Columns, n_rows: int, workers: Workers = SERIAL
    ) -> list[Ints]:
        return [each.tree.route(columns, n_rows, each.cut.splitting, workers) for each in several]

    def steps(self, row: Columns) -> list[str]:
        return [
            f"{self.tree.question(above)}: {'yes' if below == above + 1 else 'no'}"
            for above, below in pairwise(self.tree.shape.path(int(self.stops(row, 1)[0])))
        ]

    def branches(self) -> Iterator[Branch]:
        for node in np.flatnonzero(self.cut.visible).tolist():
            asked, at = self.conditions(node), int(self.lacks[node])
            if at < 0:
                yield Branch(asked, node)
            elif self.features[at].may_lack and all(c.feature != at for c in asked):
                yield Branch(asked, NO_RULE, [at])

    def gains(self, sums: Array, impurity: Callable[[Array], Floats]) -> Floats:
        own = impurity(sums)
        gain = beyond_children(self.shape, own)
        return np.where(gain > 1e-9 * own, gain, 0.0)[self.cut.splitting]


@dataclass(eq=False)
class TreeCuts(Cuts):
    tree: Tree

    def __post_init__(self) -> None:
        self.wholes = [TreeRules.whole(self.tree)]

    @property
    def sizes(self) -> Ints:
        return self.tree.best_cuts.sizes

    def at_most(self, rules: int) -> TreeRules:
        return TreeRules(self.tree, self.tree.best_cuts.at_most(rules))

    def opening(self, nodes: Sequence[int]) -> TreeRules:
        return TreeRules(self.tree, Cut.top(self.tree.shape, 0).setting(nodes, opened=True))

    def totals(self, values: Sequence[Array]) -> Array:
        return self.tree.best_cuts.totals(values[0], self.sizes)

    def answering(self, translated: Callable[[Array], Array]) -> "TreeCuts":
        return TreeCuts(replace(self.tree, says=translated(self.tree.says)))

    def place(self, rules: Rules) -> int:
        return 0

    def n_nodes(self, sizes: Ints | int) -> Ints | int:
        return 2 * sizes - 1
