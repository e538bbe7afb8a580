"""How many real rows reach each node, and every figure that follows from that."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from glasstree.arrays import Array, Floats, Ints, Mask
from glasstree.rules.interval import Dependence, effective_rows, ratio, wilson

_BY_NODE = ("totals", "weights", "scored", "tested", "hits", "truth")


class Figure(NamedTuple):
    """Shares with their 95% intervals, and the independent rows that those rest on."""

    share: Floats
    low: Floats
    high: Floats
    rows: Floats


@dataclass(frozen=True, eq=False)
class Tally:
    """Scored rows are those that fidelity is measured on: the held-out ones, or else all."""

    # Each node's totals of the model's answers (see the target): by rows, and by weight.
    totals: Ints
    weights: Array
    # The same for the scored rows of the whole table.
    scored_totals: Ints
    scored_weights: Array
    # Each node's scored rows, and what `interval` needs of them. Without `pairs` there is none.
    scored: Ints
    tested: Floats
    hits: Floats
    # With true labels: each node's labelled rows, their weight, the weight that is right, and
    # their sum of squared weights.
    truth: Array | None = None
    pairs: Floats | None = None
    dependence: Dependence = field(default_factory=Dependence)

    @staticmethod
    def merged(parts: Sequence["Tally"]) -> "Tally":
        """See `Scale` for why sums of weights are the same in any order."""
        added = (*_BY_NODE, "scored_totals", "scored_weights")
        present = (name for name in added if getattr(parts[0], name) is not None)
        sums: dict[str, Any] = {n: sum(getattr(part, n) for part in parts) for n in present}
        return replace(parts[0], **sums)

    def at(self, nodes: Mask) -> "Tally":
        """For a tree that is trimmed to these nodes."""
        own = {name: getattr(self, name) for name in (*_BY_NODE, "pairs")}
        return replace(
            self, **{name: all_[nodes] for name, all_ in own.items() if all_ is not None}
        )

    @cached_property
    def rows(self) -> Ints:
        return np.asarray(self.totals.sum(axis=1))

    @cached_property
    def share(self) -> Floats:
        """Each node's part of the table's weight."""
        return ratio(self.weights.sum(axis=1), self.weights[0].sum())

    @property
    def heldout(self) -> Ints:
        return self.scored * (self.pairs is not None)

    @cached_property
    def fidelity(self) -> Figure:
        """Of each node, were it a rule."""
        return self._figure(slice(None), self.hits)

    def overall(self, nodes: Ints) -> Figure:
        """The fidelity of these rules together. A row that is in none of them is a miss."""
        return self.of_hits(self.hits[nodes].sum(axis=0))

    def of_hits(self, hits: Floats) -> Figure:
        return self._figure(0, hits)

    @property
    def baseline(self) -> tuple[int, float]:
        """The best single answer on the scored rows, and its fidelity."""
        answer = int(self.scored_weights.argmax())
        return answer, float(ratio(self.scored_weights[answer], self.tested[0, 0]))

    @property
    def accuracy(self) -> Floats | None:
        """The model's own, on each node's labelled rows."""
        return None if self.truth is None else ratio(self.truth[:, 2], self.truth[:, 1])

    def _figure(self, nodes: int | slice, hits: Floats) -> Figure:
        share = ratio(hits[..., 0], self.tested[nodes, 0])
        rows = np.full(share.shape, np.nan)
        if self.pairs is not None:
            rows = effective_rows(self.tested[nodes], hits, self.pairs[nodes], self.dependence)
        return Figure(share, *wilson(share, rows), rows)
