"""All that an explanation knows, whatever its cut. It holds aggregates only, never a row."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from glasstree.arrays import Array, Floats, Ints
from glasstree.errors import require_columns
from glasstree.rules.groups import Breakdown
from glasstree.rules.histograms import Histogram
from glasstree.rules.interval import Figure, ratio, verdicts
from glasstree.rules.moments import r2_figure, variance
from glasstree.rules.origin import Origin
from glasstree.rules.per_class import Catch, catch
from glasstree.rules.profile import Profile
from glasstree.rules.rules import Cuts, Rules
from glasstree.rules.tally import Tally
from glasstree.settings import Settings
from glasstree.table.columns import Column
from glasstree.table.dummies import Naming, real_table
from glasstree.table.features import names_in
from glasstree.table.frames import Table
from glasstree.target import Target
from glasstree.target.classes import Classes
from glasstree.workers import BLOCK_ROWS, Workers


@dataclass(frozen=True)
class Permutation:
    """For each feature, in how many of `rows` rows shuffling it changed the model's answer.

    A score changes with nearly every shuffle, so it also has how far each `moved` it on average.
    """

    rows: int
    changed: tuple[int, ...]
    moved: tuple[float, ...] = ()

    @property
    def asked(self) -> int:
        return self.rows * len(self.changed)

    @property
    def change(self) -> Floats:
        return np.array(self.changed, np.float64) / self.rows

    @property
    def reaction(self) -> Floats:
        """What features are ranked by."""
        return np.array(self.moved) if self.moved else self.change

    @property
    def stand_in_above(self) -> Floats:
        """Beyond this share of importance, the rules lean on a feature far more than the model."""
        changed = np.array(self.changed, np.float64)
        # Three changes could go unseen by chance, so a small importance proves nothing.
        unseen = min(15 / (changed.sum() or 1), 0.5)
        return np.where(changed > 0, np.maximum(20 * changed / (changed.sum() or 1), 0.1), unseen)


@dataclass(frozen=True, eq=False)
class Surrogate:
    """There is a tally for each of the cuts' wholes. Figures by node are for the one at `place`."""

    cuts: Cuts
    target: Target
    tallies: tuple[Tally, ...]
    histograms: Mapping[int, Histogram]
    origin: Origin
    notices: tuple[str, ...]
    permutation: Permutation | None
    place: int = 0
    breakdowns: tuple[Breakdown, ...] = ()
    # A file of format 1 has none.
    profile: Profile | None = None

    def on(self, rules: Rules) -> "Surrogate":
        """With the figures of these rules' nodes."""
        place = self.cuts.place(rules)
        return self if place == self.place else replace(self, place=place)

    def with_tally(self, tally: Tally) -> "Surrogate":
        """With other figures for the nodes at `place`."""
        tallies = (*self.tallies[: self.place], tally, *self.tallies[self.place + 1 :])
        return replace(self, tallies=tallies)

    @property
    def tally(self) -> Tally:
        return self.tallies[self.place]

    @property
    def counted(self) -> Rules:
        """The whole that `tally` counts."""
        return self.cuts.wholes[self.place]

    @property
    def settings(self) -> Settings:
        return self.origin.settings

    @property
    def fidelity_on(self) -> Literal["heldout", "fitted"]:
        return "fitted" if self.tally.pairs is None else "heldout"

    def gains(self, rules: Rules) -> Floats:
        """What each of the rules' tests explains of the model's answers, on real rows."""
        moments = self.tally.moments
        if moments and moments.scored is not None:
            return rules.gains(moments.with_weight(self.tally.weight), variance)
        return rules.gains(self.tally.weights, Classes.impurity)

    def catch(self, rules: Rules) -> Catch | None:
        """None without a class in focus."""
        focus = self.target.focus
        return None if focus is None else catch(self.tally, rules, focus)

    @property
    def catches(self) -> list[Catch]:
        """Of each list in turn. There are none without a class in focus."""
        return [*filter(None, (self.on(rules).catch(rules) for rules in self.cuts.wholes))]

    @property
    def baseline(self) -> tuple[float, float]:
        """A single answer, and its fidelity: the best class on the scored rows, or the mean."""
        tally = self.tally
        if self.errors is not None:
            return float(self.counted.says[0]), float(tally.fidelity.share[0])
        answer = int(tally.scored_weights.argmax())
        return answer, float(ratio(tally.scored_weights[answer], tally.tested[0, 0]))

    @cached_property
    def errors(self) -> Floats | None:
        """See `Moments.errors`. None unless the rules imitate a score."""
        moments = self.tally.moments
        imitated = moments is not None and moments.scored is not None
        return moments.errors(self.counted.says) if moments and imitated else None

    def r2(self, nodes: Ints) -> Figure | None:
        """Of these rules together. A row that is in none of them is given the mean."""
        if self.errors is None or self.tally.moments is None:
            return None
        errors, tally = self.errors[nodes].sum(axis=0), self.tally
        if tally.scored[nodes].sum() < tally.scored[0]:
            null = self.tally.moments.errors()
            errors += np.maximum(null[0] - null[nodes].sum(axis=0), 0)
        return self.r2_of(errors)

    def r2_of(self, errors: Floats) -> Figure:
        tally = self.tally
        assert tally.moments is not None
        if tally.moments.is_constant and not np.any(errors[..., 0]):
            return Figure(*[np.ones(errors.shape[:-1])] * 4)
        pairs = None if tally.pairs is None else float(tally.pairs[0])
        return r2_figure(
            errors, tally.moments.errors()[0], tally.tested[0], pairs, tally.dependence
        )

    @cached_property
    def verdicts(self) -> Array:
        """Of each node, were it a rule."""
        judged = verdicts(self.tally.fidelity.low, self.tally.fidelity.high, self.settings.level)
        if self.lone_rule_is_weak:
            judged[0 if len(self.counted) > 1 else self.counted.nodes] = "weak"
        return judged

    @property
    def lone_rule_misses_a_class(self) -> bool:
        return bool(np.count_nonzero(self.tally.weights[0]) > 1)

    @property
    def lone_rule_is_weak(self) -> bool:
        """It explains nothing of a model whose answers vary, however many rows it matches."""
        moments = self.tally.moments
        varies = self.errors is not None and moments is not None and not moments.is_constant
        return (varies or self.lone_rule_misses_a_class) and self.fidelity_on == "heldout"

    @property
    def score_figures(self) -> dict[str, Floats]:
        """Each node's mean and range of the model's score or probability, if it gave one."""
        moments = self.tally.moments
        if moments is None or moments.ranges is None:
            return {}
        low, high = moments.ranges.T
        return {
            "mean_score": moments.means(self.tally.weight),
            "score_low": low,
            "score_high": high,
        }

    @cached_property
    def truth_figures(self) -> dict[str, Floats]:
        """Each node's figures from the true labels, if there were any."""
        tally = self.tally
        if tally.truth is None or tally.truth_sums is None:
            return {}
        means = ratio(tally.truth_sums, tally.truth[:, [1]])
        return dict(zip(self.target.truth_figures, means.T, strict=True))

    @property
    def columns(self) -> list[str]:
        return [*self.origin.columns] or [feature.name for feature in self.cuts.features]

    def names_in(self, names: list[str], *, named: bool) -> list[str]:
        """What a table calls each of the `columns`."""
        return names_in(names, named, self.columns, by_name=self.origin.named_columns)

    def naming(self, names: list[str], *, named: bool) -> Naming:
        """What a table calls each feature."""
        theirs, features = (
            dict(zip(self.columns, self.names_in(names, named=named), strict=True)),
            self.cuts.features,
        )
        dummies = filter(None, (feature.dummies for feature in features))
        merged = [
            replace(each, columns=tuple(map(theirs.__getitem__, each.columns))) for each in dummies
        ]
        return Naming([theirs.get(feature.name, feature.name) for feature in features], merged)

    def read(self, table: Table, wanted: list[int]) -> dict[int, Column]:
        """Some features of any later table, in the rules' terms."""
        table, features = real_table(table), self.cuts.features
        naming = self.naming(table.names, named=table.named)
        require_columns(naming.columns(wanted), table.names)
        table = naming.view(table)
        return {at: features[at].read(table.column(naming.names[at])) for at in wanted}

    def route(self, rules: Rules, table: Table) -> Ints:
        columns = self.read(table, rules.used)
        with Workers(None if table.n_rows > BLOCK_ROWS else 1) as workers:
            return rules.route(columns, table.n_rows, workers)

    def says(self, nodes: Ints) -> Array:
        """Each node's answer. -1 is no node."""
        return self.target.says_at(self.counted.says, nodes)
