"""All that an explanation knows, whatever its cut. It holds aggregates only, never a row."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from glasstree.arrays import Floats, Ints
from glasstree.errors import require_columns
from glasstree.rules.histograms import Histogram
from glasstree.rules.rules import Rules
from glasstree.rules.tally import Tally
from glasstree.rules.tree import Tree
from glasstree.settings import Settings
from glasstree.table.columns import Column
from glasstree.table.features import names_in
from glasstree.table.frames import Table
from glasstree.target import Target


@dataclass(frozen=True)
class Kinship:
    """What was found of the rows' dependence, which is needed to hold the same rows out again.

    Copies are alike on `record_columns`, or without them identical. `run_rows` is 0 without runs.
    """

    # Columns that neither the model nor the rules get.
    ignored: tuple[str, ...] = ()
    record_columns: tuple[str, ...] = ()
    run_rows: int = 0
    # How many times longer the runs would have to be to be independent.
    shortfall: float = 1
    # Units with a lower draw are held out.
    cutoff: float = 0


@dataclass(frozen=True)
class Origin:
    """Where an explanation came from, for the reader who must file it.

    `groups` and `weights` are a column's name, or else say whether values were given.
    """

    model: str
    data: str | None
    fingerprint: str
    named_columns: bool
    synthetic_rows: int
    settings: Settings
    version: str
    groups: str | bool = False
    weights: str | bool = False
    kinship: Kinship = Kinship()
    heldout_fingerprint: str | None = None


@dataclass(frozen=True)
class Permutation:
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
    target: Target
    tally: Tally
    histograms: Mapping[int, Histogram]
    origin: Origin
    notices: tuple[str, ...]
    permutation: Permutation | None

    @property
    def settings(self) -> Settings:
        return self.origin.settings

    @property
    def fidelity_on(self) -> Literal["heldout", "fitted"]:
        return "fitted" if self.tally.pairs is None else "heldout"

    def gains(self, rules: Rules) -> Floats:
        """What each of the rules' tests explains of the model's answers, on real rows."""
        return rules.gains(self.target.impurity(self.tally.weights))

    def names_in(self, names: list[str], *, named: bool) -> list[str]:
        return names_in(names, named, self.tree.features, by_name=self.origin.named_columns)

    def read(self, table: Table, wanted: list[int]) -> dict[int, Column]:
        """Some features of any later table, in the rules' terms."""
        names, features = self.names_in(table.names, named=table.named), self.tree.features
        require_columns((names[at] for at in wanted), table.names)
        return {at: features[at].read(table.column(names[at])) for at in wanted}

    def says(self, nodes: Ints) -> Ints:
        """Each node's answer, and -1 for no node."""
        return np.append(self.tree.says, -1)[nodes]
