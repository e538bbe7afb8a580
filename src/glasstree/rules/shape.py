"""The nodes at which rows are counted, in preorder: a binary tree's, or a list's."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from glasstree.arrays import Array, Ints, Mask

Counted = TypeVar("Counted", bound=Array)


@dataclass(frozen=True, eq=False)
class Shape:
    """A node's left child is the next node, so which nodes split says everything."""

    splits: Mask

    def __len__(self) -> int:
        return len(self.splits)

    @cached_property
    def inner(self) -> list[int]:
        nodes: list[int] = np.flatnonzero(self.splits).tolist()
        return nodes

    @cached_property
    def end(self) -> Ints:
        """One past the last node of each node's subtree."""
        end = list(range(1, len(self) + 1))
        for node in reversed(self.inner):
            end[node] = end[end[node + 1]]
        return np.array(end)

    def children(self, node: int) -> tuple[int, int]:
        return node + 1, int(self.end[node + 1])

    @cached_property
    def parent(self) -> Ints:
        parent = np.full(len(self), -1)
        inner = np.flatnonzero(self.splits)
        parent[inner + 1] = parent[self.end[inner + 1]] = inner
        return parent

    @cached_property
    def depth(self) -> Ints:
        return self.count_above(self.splits)

    def count_above(self, marked: Mask) -> Ints:
        """How many of each node's ancestors are marked."""
        nodes = np.flatnonzero(marked)
        size = len(self) + 1
        steps = np.bincount(nodes + 1, minlength=size) - np.bincount(self.end[nodes], None, size)
        return np.cumsum(steps[:-1])

    def path(self, node: int) -> list[int]:
        """The nodes from the root down to `node`."""
        path = [node]
        while path[-1]:
            path.append(int(self.parent[path[-1]]))
        return path[::-1]

    def sum_up(self, values: Counted) -> Counted:
        """Each node's total over its subtree."""
        totals = values.copy()
        for nodes in self._inner_by_depth[::-1]:
            totals[nodes] += totals[nodes + 1] + totals[self.end[nodes + 1]]
        return totals

    @cached_property
    def _inner_by_depth(self) -> list[Ints]:
        inner = np.flatnonzero(self.splits)
        inner = inner[np.argsort(self.depth[inner])]
        return np.split(inner, np.flatnonzero(np.diff(self.depth[inner])) + 1)


@dataclass(frozen=True)
class Star:
    """Node 0, with all the others directly below it."""

    size: int

    def __len__(self) -> int:
        return self.size

    @cached_property
    def depth(self) -> Ints:
        return np.minimum(np.arange(self.size), 1)

    @property
    def splits(self) -> Mask:
        return np.equal(self.depth, 0)

    @property
    def parent(self) -> Ints:
        return self.depth - 1

    @property
    def end(self) -> Ints:
        return np.append(self.size, np.arange(1, self.size) + 1)

    def sum_up(self, values: Counted) -> Counted:
        totals = values.copy()
        totals[0] = values.sum(axis=0)
        return totals


Nodes = Shape | Star


def is_tree(splits: list[bool]) -> bool:
    unfilled = 1 + np.cumsum([1 if split else -1 for split in splits])
    return bool(splits and unfilled[:-1].all() and not unfilled[-1])


def beyond_children(nodes: Nodes, values: Array) -> Array:
    """Each node's value less its children's. Of rows, that leaves those which stop there."""
    return np.asarray(values - np.bincount(nodes.parent[1:], values[1:], len(values)))
