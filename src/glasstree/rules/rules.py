"""The rules that a reader sees, whatever their shape; and the sizes that they can be cut to."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from glasstree.arrays import Array, Floats, Ints
from glasstree.rules.conditions import Condition
from glasstree.rules.shape import Nodes
from glasstree.rules.wording import condition_text
from glasstree.table.columns import Column
from glasstree.table.features import Feature
from glasstree.workers import SERIAL, Workers

NO_RULE = -1
Columns = Mapping[int, Column]


class Branch(NamedTuple):
    """Its rows meet the conditions, and have a gap in one of the `lacking` features, if any."""

    conditions: Sequence[Condition]
    node: int
    lacking: Sequence[int] = ()


class Rules(ABC):
    """Rows are counted at the nodes of `shape`, where node 0 has them all. Some nodes are rules."""

    features: tuple[Feature, ...]
    shape: Nodes
    # The node of each rule, from top to bottom.
    nodes: Ints
    # What each node answers, and the feature whose gaps stop a row there: -1 for a rule.
    says: Array
    lacks: Ints
    # The feature of each condition, counting each split of a tree once.
    tests: Ints
    # Whether a rule applies only to the rows that earlier ones left.
    ordered: bool

    def __len__(self) -> int:
        return len(self.nodes)

    @property
    @abstractmethod
    def opened(self) -> list[int]:
        """The nodes that pass rows on, which tell this cut from any other."""

    @abstractmethod
    def conditions(self, node: int) -> list[Condition]: ...

    @classmethod
    @abstractmethod
    def all_stops(
        cls, several: Sequence[Self], columns: Columns, n_rows: int, workers: Workers = SERIAL
    ) -> list[Ints]:
        """The `stops` of each, with any work shared that can be."""

    @abstractmethod
    def steps(self, row: Columns) -> list[str]:
        """Each question that one row is asked, with its answer."""

    @abstractmethod
    def branches(self) -> Iterator[Branch]:
        """For code: a row gets the node, or `NO_RULE`, of the first that takes it."""

    @abstractmethod
    def gains(self, sums: Array, impurity: Callable[[Array], Floats]) -> Floats:
        """What each of the `tests` takes off the impurity that follows from each node's `sums`."""

    @cached_property
    def used(self) -> list[int]:
        used: list[int] = np.unique(self.tests).tolist()
        return used

    def stops(self, columns: Columns, n_rows: int, workers: Workers = SERIAL) -> Ints:
        """The node at which each row ends: its rule, or one that `lacks` a value of it."""
        return self.all_stops([self], columns, n_rows, workers)[0].astype(np.int32, copy=False)

    def route(self, columns: Columns, n_rows: int, workers: Workers = SERIAL) -> Ints:
        stops = self.stops(columns, n_rows, workers)
        stops[(self.lacks >= 0)[stops]] = NO_RULE
        return stops

    def clauses(self, node: int) -> list[str]:
        asked = [condition_text(self.features[c.feature], c) for c in self.conditions(node)]
        return asked or ["otherwise" if self.ordered and len(self) > 1 else "always"]

    def text(self, node: int) -> str:
        return " and ".join(self.clauses(node))

    def numbers(self, nodes: Ints) -> Ints:
        """What readers call these rules: 1 to n, from the top. `NO_RULE` stays as it is."""
        return np.where(nodes == NO_RULE, NO_RULE, np.searchsorted(self.nodes, nodes) + 1)

    def texts(self) -> list[str]:
        return [self.text(node) for node in self.nodes.tolist()]

    def by_feature(self, values: Array | None = None) -> Floats:
        """The sum of the tests' values, or their number."""
        return np.bincount(self.tests, values, len(self.features)).astype(float)


class Cuts(ABC):
    """The best rules of each size. Every cut has the nodes of one of the `wholes`.

    A tree is one whole, and lists are one each. The last is the largest.
    """

    wholes: Sequence[Rules]

    @property
    @abstractmethod
    def sizes(self) -> Ints:
        """Along the curve of fidelity, from one rule to the most."""

    @abstractmethod
    def at_most(self, rules: int) -> Rules: ...

    @abstractmethod
    def opening(self, nodes: Sequence[int]) -> Rules:
        """The cut with these nodes `opened`."""

    @abstractmethod
    def totals(self, values: Sequence[Array]) -> Array:
        """For each size, the sum over its rules of `values`, which are by whole and node."""

    @abstractmethod
    def answering(self, translated: Callable[[Array], Array]) -> "Cuts":
        """The same, with each answer put in other terms."""

    @abstractmethod
    def place(self, rules: Rules) -> int:
        """Which of the `wholes` these rules are a cut of."""

    @abstractmethod
    def n_nodes(self, sizes: Ints | int) -> Ints | int:
        """How many nodes a reader sees in cuts of these sizes."""

    @property
    def whole(self) -> Rules:
        return self.wholes[-1]

    @property
    def features(self) -> tuple[Feature, ...]:
        return self.whole.features

    @cached_property
    def used(self) -> list[int]:
        return features_used(self.wholes)


def features_used(several: Sequence[Rules]) -> list[int]:
    return sorted({at for rules in several for at in rules.used})
