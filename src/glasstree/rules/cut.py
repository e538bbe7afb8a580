"""A cut: the tree with some nodes folded into leaves."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from glasstree.arrays import Ints, Mask
from glasstree.rules.shape import Shape


@dataclass(frozen=True, eq=False)
class Cut:
    """A node below a fold keeps its place in `opened`, so opening a fold undoes it."""

    shape: Shape
    opened: Mask

    @classmethod
    def whole(cls, shape: Shape) -> "Cut":
        return cls(shape, shape.splits)

    @classmethod
    def top(cls, shape: Shape, depth: int) -> "Cut":
        return cls(shape, shape.splits & (shape.depth < depth))

    @cached_property
    def visible(self) -> Mask:
        return np.equal(self.shape.count_above(~self.opened), 0)

    @cached_property
    def splitting(self) -> Mask:
        return self.visible & self.opened

    @cached_property
    def rules(self) -> Ints:
        """The cut's leaves, from top to bottom."""
        return np.flatnonzero(self.visible & ~self.opened)

    def setting(self, nodes: Sequence[int], *, opened: bool) -> "Cut":
        changed = self.opened.copy()
        changed[list(nodes)] = opened
        return Cut(self.shape, changed & self.shape.splits)
