"""A decision tree in the table's own units, and the routing of rows through it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf

import numpy as np

from glasstree.arrays import Array, Ints, Mask
from glasstree.rules.conditions import Choice, Condition, Range, any_value
from glasstree.rules.cut import Cut
from glasstree.rules.pruning import BestCuts
from glasstree.rules.shape import Shape
from glasstree.rules.wording import condition_text, question_text
from glasstree.table.columns import Column
from glasstree.table.features import Feature
from glasstree.workers import BLOCK_ROWS, SERIAL, Workers, blocks


@dataclass(frozen=True)
class NumberSplit:
    """Values up to `threshold` go left. An infinite one parts the gaps from all values.

    Of the special values, those in `special_left` go left and those in `special_right` right.
    """

    feature: int
    threshold: float
    gaps_left: bool
    special_left: frozenset[float] = frozenset()
    special_right: frozenset[float] = frozenset()

    @cached_property
    def sides(self) -> tuple[Range, Range]:
        at, left, right = self.threshold, self.special_left, self.special_right
        return (
            Range(self.feature, -inf, at, self.gaps_left, left, right),
            Range(self.feature, at, inf, not self.gaps_left, right, left),
        )

    def goes_left(self, column: Column, values: Array) -> Mask:
        return self.sides[0].holds(column, values.astype(float, copy=False))

    def parted(self, above: Condition) -> tuple[Condition, Condition]:
        assert isinstance(above, Range)
        return above.within(self.sides[0]), above.within(self.sides[1])


@dataclass(frozen=True)
class CategorySplit:
    """The codes in `left` go left. See `Feature` for the codes of "other" and of a gap."""

    feature: int
    left: frozenset[int]

    def goes_left(self, column: Column, values: Array) -> Mask:
        return Choice(self.feature, self.left).holds(column, values)

    def parted(self, above: Condition) -> tuple[Condition, Condition]:
        assert isinstance(above, Choice)
        left, right = above.codes & self.left, above.codes - self.left
        return Choice(self.feature, left), Choice(self.feature, right)


Split = NumberSplit | CategorySplit


@dataclass(frozen=True, eq=False)
class Tree:
    """Nodes in preorder; a leaf's split is None.

    `says` is each node's answer, and `score` its worth on the training rows: see the target.
    """

    features: tuple[Feature, ...]
    splits: tuple[Split | None, ...]
    says: Array
    score: Ints

    @cached_property
    def shape(self) -> Shape:
        return Shape(self.feature >= 0)

    @cached_property
    def feature(self) -> Ints:
        """The feature that each node splits on, or -1."""
        return np.array([-1 if split is None else split.feature for split in self.splits])

    @cached_property
    def best_cuts(self) -> BestCuts:
        return BestCuts(self.shape, self.score)

    @cached_property
    def used(self) -> list[int]:
        """The features that the whole tree splits on."""
        return self.features_used(self.shape.splits)

    def features_used(self, splitting: Mask) -> list[int]:
        used: list[int] = np.unique(self.feature[splitting]).tolist()
        return used

    @cached_property
    def conditions(self) -> dict[int, Condition]:
        """For each node but the root, all that its path asks of the feature split on above it."""
        conditions: dict[int, Condition] = {}
        asked: dict[int, dict[int, Condition]] = {0: {}}
        for node, split in enumerate(self.splits):
            above = asked.pop(node)
            if split is not None:
                at = split.feature
                sides = split.parted(above.get(at) or any_value(at, self.features[at]))
                for child, side in zip(self.shape.children(node), sides, strict=True):
                    conditions[child], asked[child] = side, {**above, at: side}
        return conditions

    @cached_property
    def clauses(self) -> dict[int, str]:
        asked = self.conditions.items()
        return {node: condition_text(self.features[c.feature], c) for node, c in asked}

    def deciding(self, node: int) -> list[int]:
        """The nodes whose conditions make up a node's rule: the lowest one for each feature."""
        path = self.shape.path(node)
        return list(dict(zip(self.feature[path[:-1]].tolist(), path[1:], strict=True)).values())

    def step(self, node: int) -> Condition:
        """What the last split above a node asks for, without the bound that earlier ones set."""
        above, asked = int(self.shape.parent[node]), self.conditions[node]
        split = self.splits[above]
        if isinstance(split, NumberSplit) and isinstance(asked, Range) and not asked.no_quantity:
            side = split.sides[node != above + 1]
            single = self.features[asked.feature].whole and asked.high - asked.low == 1
            return asked if single else replace(asked, low=side.low, high=side.high)
        return asked

    def question(self, node: int) -> str:
        """What a node that splits asks. Rows for which it holds go left."""
        left = self.step(node + 1)
        return question_text(self.features[left.feature], left)

    def route(
        self,
        columns: Mapping[int, Column],
        n_rows: int,
        splitting: Mask,
        workers: Workers = SERIAL,
    ) -> Ints:
        """The node at which each row stops, when only the `splitting` nodes pass rows on.

        A split does not pass on a value that its feature is `lacking`.
        """
        stops = np.zeros(n_rows, np.int32)

        def route_block(block: slice) -> None:
            for node, rows in self._descend(columns, block, splitting):
                stops[rows] = node

        workers.map(route_block, blocks(n_rows, 8 * BLOCK_ROWS))
        return stops

    def _descend(
        self, columns: Mapping[int, Column], block: slice, splitting: Mask
    ) -> Iterator[tuple[int, Ints]]:
        waiting = [(0, np.arange(block.start, block.stop))]
        while waiting:
            node, rows = waiting.pop()
            split = self.splits[node]
            if split is None or not splitting[node]:
                yield node, rows
            elif len(rows):
                column, feature = columns[split.feature], self.features[split.feature]
                values = column.values[rows]
                if feature.may_lack and (gaps := feature.lacking(values)).any():
                    yield node, rows[gaps]
                    rows, values = rows[~gaps], values[~gaps]
                left = split.goes_left(column, values)
                sides = rows.compress(left), rows.compress(~left)
                waiting += zip(self.shape.children(node), sides, strict=True)

    def trimmed(self, cut: Cut) -> "Tree":
        """The cut as a tree of its own."""
        kept = np.flatnonzero(cut.visible)
        splits = tuple(self.splits[node] if cut.splitting[node] else None for node in kept)
        return Tree(self.features, splits, self.says[kept], self.score[kept])

    def grafted(self, branches: Mapping[int, "Tree"]) -> "Tree":
        """This tree with some of its leaves replaced by other trees."""
        parts = [
            (branches[node], slice(None)) if node in branches else (self, slice(node, node + 1))
            for node in range(len(self.splits))
        ]
        return Tree(
            self.features,
            tuple(split for tree, nodes in parts for split in tree.splits[nodes]),
            np.concatenate([tree.says[nodes] for tree, nodes in parts]),
            np.concatenate([tree.score[nodes] for tree, nodes in parts]),
        )
