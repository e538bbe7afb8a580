"""A decision tree in the table's own units, and the routing of rows through it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from glasstree.arrays import Ints, Mask
from glasstree.table.columns import Column
from glasstree.table.features import Feature
from glasstree.tree.cut import Cut
from glasstree.tree.shape import Shape
from glasstree.workers import BLOCK_ROWS, SERIAL, Workers, blocks


@dataclass(frozen=True)
class NumberSplit:
    """Values up to `threshold` go left. An infinite one parts the gaps from all values."""

    feature: int
    threshold: float
    gaps_left: bool

    def goes_left(self, column: Column, rows: Ints) -> Mask:
        values = column.numbers(rows)
        return ~(values > self.threshold) if self.gaps_left else values <= self.threshold


@dataclass(frozen=True)
class CategorySplit:
    """The codes in `left` go left. See `Feature` for the codes of "other" and of a gap."""

    feature: int
    left: frozenset[int]

    def goes_left(self, column: Column, rows: Ints) -> Mask:
        sides = np.zeros(len(column.categories) + 2, bool)
        sides[list(self.left)] = True
        return np.take(sides, column.values[rows])


Split = NumberSplit | CategorySplit


@dataclass(frozen=True, eq=False)
class Tree:
    """Nodes in preorder; a leaf's split is None.

    `prediction` is each node's class, and `score` the training weight that has that class there.
    """

    features: tuple[Feature, ...]
    splits: tuple[Split | None, ...]
    prediction: Ints
    score: Ints

    @cached_property
    def shape(self) -> Shape:
        return Shape(self.feature >= 0)

    @cached_property
    def feature(self) -> Ints:
        """The feature that each node splits on, or -1."""
        return np.array([-1 if split is None else split.feature for split in self.splits])

    def features_used(self, splitting: Mask) -> list[int]:
        used: list[int] = np.unique(self.feature[splitting]).tolist()
        return used

    def route(
        self,
        columns: Mapping[int, Column],
        n_rows: int,
        splitting: Mask,
        workers: Workers = SERIAL,
    ) -> Ints:
        """The node at which each row stops, when only the `splitting` nodes pass rows on."""
        stops = np.zeros(n_rows, np.int32)

        def route_block(block: slice) -> None:
            for node, rows in self._descend(columns, np.arange(block.start, block.stop), splitting):
                stops[rows] = node

        workers.map(route_block, blocks(n_rows, 8 * BLOCK_ROWS))
        return stops

    def _descend(
        self, columns: Mapping[int, Column], rows: Ints, splitting: Mask
    ) -> Iterator[tuple[int, Ints]]:
        waiting = [(0, rows)]
        while waiting:
            node, rows = waiting.pop()
            split = self.splits[node]
            if split is None or not splitting[node]:
                yield node, rows
            elif len(rows):
                left = split.goes_left(columns[split.feature], rows)
                sides = rows.compress(left), rows.compress(~left)
                waiting += zip(self.shape.children(node), sides, strict=True)

    def trimmed(self, cut: Cut) -> "Tree":
        """The cut as a tree of its own."""
        kept = np.flatnonzero(cut.visible)
        splits = tuple(self.splits[node] if cut.splitting[node] else None for node in kept)
        return Tree(self.features, splits, self.prediction[kept], self.score[kept])

    def grafted(self, branches: Mapping[int, "Tree"]) -> "Tree":
        """This tree with some of its leaves replaced by other trees."""
        parts = [
            (branches[node], slice(None)) if node in branches else (self, slice(node, node + 1))
            for node in range(len(self.splits))
        ]
        return Tree(
            self.features,
            tuple(split for tree, nodes in parts for split in tree.splits[nodes]),
            np.concatenate([tree.prediction[nodes] for tree, nodes in parts]),
            np.concatenate([tree.score[nodes] for tree, nodes in parts]),
        )
