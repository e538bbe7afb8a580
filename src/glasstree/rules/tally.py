"""How many real rows reach each node, and every figure that follows from that."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from glasstree.arrays import Array, Floats, Ints, Mask
from glasstree.rules.interval import Dependence, Figure, effective_rows, ratio, wilson
from glasstree.rules.moments import Moments

_BY_NODE = ("totals", "weights", "scored", "tested", "hits", "truth", "truth_sums", "groups")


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
    # With true labels: each node's labelled rows, their weight and their sum of squared weights;
    # and the weighted sum behind each of the target's `truth_figures`.
    truth: Array | None = None
    truth_sums: Floats | None = None
    # The nodes whose figures from labels would give some away, beside those of the other lists.
    withheld: Mask | None = None
    # With a score or a probability.
    moments: Moments | None = None
    # If asked for: node by group by sum. See `groups.py`.
    groups: Floats | None = None
    pairs: Floats | None = None
    dependence: Dependence = field(default_factory=Dependence)

    @staticmethod
    def merged(parts: Sequence["Tally"]) -> "Tally":
        """See `Scale` for why sums of weights are the same in any order."""
        added = (*_BY_NODE, "scored_totals", "scored_weights")
        present = (name for name in added if getattr(parts[0], name) is not None)
        sums: dict[str, Any] = {n: sum(getattr(part, n) for part in parts) for n in present}
        if moments := [part.moments for part in parts if part.moments]:
            present = (
                name for name in ("every", "scored") if getattr(moments[0], name) is not None
            )
            added_up: dict[str, Any] = {n: sum(getattr(m, n) for m in moments) for n in present}
            sums["moments"] = replace(moments[0], **added_up)
        return replace(parts[0], **sums)

    def at(self, nodes: Mask) -> "Tally":
        """For a tree that is trimmed to these nodes."""
        own = {name: getattr(self, name) for name in (*_BY_NODE, "pairs")}
        kept: dict[str, Any] = {name: all_[nodes] for name, all_ in own.items() if all_ is not None}
        return replace(self, moments=self.moments and self.moments.at(nodes), **kept)

    @cached_property
    def weight(self) -> Floats:
        return np.asarray(self.weights.sum(axis=1))

    @cached_property
    def rows(self) -> Ints:
        return np.asarray(self.totals.sum(axis=1))

    @cached_property
    def share(self) -> Floats:
        """Each node's part of the table's weight."""
        return ratio(self.weight, self.weight[0])

    @property
    def heldout(self) -> Ints:
        return self.scored * (self.pairs is not None)

    @property
    def fitted(self) -> Ints:
        return self.rows - self.heldout

    @cached_property
    def fidelity(self) -> Figure:
        """Of each node, were it a rule."""
        return self._figure(slice(None), self.hits)

    def overall(self, nodes: Ints) -> Figure:
        """The fidelity of these rules together. A row that is in none of them is a miss."""
        return self.of_hits(self.hits[nodes].sum(axis=0))

    def of_hits(self, hits: Floats) -> Figure:
        return self._figure(0, hits)

    def _figure(self, nodes: int | slice, hits: Floats) -> Figure:
        share = ratio(hits[..., 0], self.tested[nodes, 0])
        rows = np.full(share.shape, np.nan)
        if self.pairs is not None:
            rows = effective_rows(self.tested[nodes], hits, self.pairs[nodes], self.dependence)
        return Figure(share, *wilson(share, rows), rows)
