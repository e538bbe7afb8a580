"""All that an explanation knows, whatever its cut. It holds aggregates only, never a row."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from glasstree.arrays import Array, Floats, Ints, Label
from glasstree.table.features import read_features
from glasstree.table.frames import Table
from glasstree.tree.conditions import Condition, deciding_nodes, node_conditions
from glasstree.tree.counts import Counts
from glasstree.tree.cut import Cut
from glasstree.tree.pruning import BestCuts
from glasstree.tree.tree import Tree
from glasstree.tree.wording import condition_text, question_text
from glasstree.workers import SERIAL, Workers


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
    grouped: bool
    synthetic_rows: int
    threshold: float | None
    settings: dict[str, Label | None]
    version: str

    def is_table(self, hash_total: int) -> bool:
        """Whether rows whose hashes add up to this are the ones that were explained."""
        return hash_total % 2**64 == int(self.fingerprint, 16)


@dataclass(frozen=True)
class Reliance:
    """For each feature, in how many of `rows` rows shuffling it changed the model's answer."""

    rows: int
    changed: tuple[int, ...]

    @property
    def asked(self) -> int:
        return self.rows * len(self.changed)

    @property
    def change(self) -> Floats:
        return np.array(self.changed, np.float64) / self.rows

    @property
    def stand_in_above(self) -> Floats:
        """Beyond this share of importance, the rules lean on a feature far more than the model."""
        changed = np.array(self.changed, np.float64)
        # Three changes could go unseen by chance, so a small importance proves nothing.
        unseen = min(15 / (changed.sum() or 1), 0.5)
        return np.where(changed > 0, np.maximum(20 * changed / (changed.sum() or 1), 0.1), unseen)


@dataclass(frozen=True, eq=False)
class Surrogate:
    tree: Tree
    counts: Counts
    classes: tuple[Label, ...]
    class_names: tuple[str, ...]
    histograms: Mapping[int, Histogram]
    origin: Origin
    notices: tuple[str, ...]
    reliance: Reliance | None

    @property
    def level(self) -> float:
        """The fidelity that a rule must surely reach to be called reliable."""
        return float(self.origin.settings["level"] or 0)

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

    def rule_text(self, node: int) -> str:
        return " and ".join(self.rule_clauses(node))

    def rule_conditions(self, node: int) -> list[Condition]:
        return [self.conditions[at] for at in deciding_nodes(self.tree, node)]

    def labels_of(self, nodes: Ints) -> Array:
        """Each node's answer, in the model's own values."""
        return np.asarray(pd.Series(self.classes).to_numpy()[self.tree.prediction[nodes]])

    def route(self, table: Table, cut: Cut, workers: Workers = SERIAL) -> Ints:
        """The rule of each of a table's rows."""
        used = self.tree.features_used(cut.splitting)
        columns = read_features(table, self.tree.features, used, by_name=self.origin.named_columns)
        return self.tree.route(columns, table.n_rows, cut.splitting, workers)

    def question(self, node: int) -> str:
        """What a node that splits asks. Rows for which it holds go left."""
        split = self.tree.splits[node]
        assert split is not None
        return question_text(self.tree.features[split.feature], split, self.conditions[node + 1])
