"""All that an explanation knows, whatever its cut. It holds aggregates only, never a row."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from glasstree.arrays import Label
from glasstree.tree.conditions import Condition, deciding_nodes, node_conditions
from glasstree.tree.counts import Counts
from glasstree.tree.pruning import BestCuts
from glasstree.tree.tree import Tree
from glasstree.tree.wording import condition_text


@dataclass(frozen=True)
class Histogram:
    """Rows in equal bins from `low` to `high`, whose end bins take in the tails.

    A category feature has a bin for each of its codes instead.
    """

    low: float
    high: float
    rows: tuple[int, ...]


@dataclass(frozen=True)
class Origin:
    """Where an explanation came from, for the reader who must file it."""

    model: str
    data: str | None
    fingerprint: str
    named_columns: bool
    synthetic_rows: int
    threshold: float | None
    settings: dict[str, Label | None]
    version: str


@dataclass(frozen=True, eq=False)
class Surrogate:
    tree: Tree
    counts: Counts
    classes: tuple[Label, ...]
    class_names: tuple[str, ...]
    histograms: Mapping[int, Histogram]
    origin: Origin
    notices: tuple[str, ...]

    @property
    def fidelity_on(self) -> Literal["heldout", "fitted"]:
        return "fitted" if self.counts.pairs is None else "heldout"

    @cached_property
    def best_cuts(self) -> BestCuts:
        return BestCuts(self.tree.shape, self.tree.score)

    @cached_property
    def conditions(self) -> dict[int, Condition]:
        return node_conditions(self.tree)

    @cached_property
    def clauses(self) -> dict[int, str]:
        features = self.tree.features
        return {node: condition_text(features[c.feature], c) for node, c in self.conditions.items()}

    def rule_clauses(self, node: int) -> list[str]:
        return [self.clauses[at] for at in deciding_nodes(self.tree, node)] or ["always"]
