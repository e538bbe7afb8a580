"""A score as the target: its statistics, gain, leaf value, agreement and wording.

A row's answer is a number, and so is a rule's. Rows are all counted as one class.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd

from glasstree.arrays import Array, Floats, Ints, Label, Mask
from glasstree.errors import GlasstreeError, listing
from glasstree.table.columns import Column, label_text, number_text, read_labels
from glasstree.target.answers import Answers
from glasstree.target.classes import Classes
from glasstree.target.faults import Fault
from glasstree.target.nodes import Nodes
from glasstree.target.rounding import figure_text, percent, round_number_near, shortened
from glasstree.target.truth import misspelling

# A rule's worth is a whole number. One row that is a standard deviation off costs this much.
_WORTH = 2**20
# A residual counts as an error if it is larger than this share of them.
_USUAL_RESIDUALS = 0.7


@dataclass(frozen=True)
class Scores:
    """`mean` and `deviation` are those of the model's answers on the fitted rows.

    If the score is a probability, `label` is its class, among `classes` if those are known. A
    `comparison` is of two models. There are no `residuals` if the true values are on another scale.
    """

    mean: float
    deviation: float
    tolerance: float
    name: str = "score"
    label: Label | None = None
    comparison: bool = False
    classes: tuple[Label, ...] = ()
    residuals: bool = True

    kind: ClassVar[Literal["score"]] = "score"
    # The engine splits a row's weight in two by its score, so that Gini impurity is variance.
    n_totals: ClassVar[int] = 2
    changing: ClassVar[str] = "moves"
    threshold: ClassVar[None] = None
    focus: ClassVar[None] = None

    @classmethod
    def of(
        cls,
        answers: Answers,
        fitted: Ints,
        weights: Floats,
        tolerance: float | None,
        *,
        comparison: bool,
    ) -> "Scores":
        scores, label = answers.numbers()[fitted], answers.subject
        apart = scores - scores[0]
        reach = float(max(apart.max(), -apart.min())) or 1.0
        apart /= reach
        middle = (apart * weights).sum() / (total := weights.sum())
        deviation = reach * float(((apart - middle) ** 2 * weights).sum() / total) ** 0.5
        name = "difference" if comparison else "score"
        name = name if label is None else f"probability of {label_text(label)}"
        tolerance = round_number_near(deviation / 2) if tolerance is None else tolerance
        return cls(
            float(scores[0] + reach * middle),
            deviation,
            tolerance,
            name,
            label,
            comparison,
            answers.subjects,
        )

    def __len__(self) -> int:
        return 1

    @property
    def score_name(self) -> str:
        return self.name

    @property
    def truth_figures(self) -> tuple[str, ...]:
        return ("observed", "residual", "model_error") if self.residuals else ("observed",)

    @property
    def size(self) -> float:
        """About how far answers vary."""
        return self.deviation if self.residuals else 1

    @property
    def grain(self) -> float:
        """Differences below this are not worth a digit."""
        return min(self.deviation / 20, self.tolerance / 5 or np.inf)

    def named(self, names: Any) -> "Scores":
        if names is None or self.label not in self.classes:
            return self
        classes = Classes(self.classes, ()).named(names)
        return replace(self, name=f"probability of {classes.names[self.classes.index(self.label)]}")

    def beside(self, labels: Column, answers: Answers) -> "Scores":
        """Points or a rank may stand beside an outcome of 0 or 1, whose rate is still of use."""
        truth, scores = self.truth(labels), answers.numbers()
        outcome = np.isin(truth[self.labelled(truth)], (0, 1)).all()
        return replace(self, residuals=not (outcome and np.mean(np.abs(scores - 0.5) > 1) > 0.1))

    def including(self, answers: Answers) -> "Scores":
        return self

    def encode(self, answers: Answers) -> Floats:
        return answers.numbers()

    def scores(self, answers: Answers) -> Floats:
        return answers.numbers()

    def classes_of(self, said: Array) -> Ints:
        return np.zeros(len(said), np.uint8)

    def says_at(self, says: Array, nodes: Ints) -> Array:
        """NaN for no node."""
        return np.append(says, np.nan)[nodes]

    def values(self, says: Array) -> Array:
        return says

    def value(self, says: float) -> Label:
        return float(says)

    def text(self, says: float) -> str:
        return number_text(float(says))

    def figure(self, value: float) -> str:
        """A mean or a quantile of the score, in words."""
        return figure_text(value, self.grain or abs(value) / 100)

    def change_text(self, said: float, answers: Answers, row: int) -> str:
        now = answers.numbers()[row]
        return (
            f"{self.figure(now)} ({'up' if now > said else 'down'} {self.figure(abs(now - said))})"
        )

    def agrees(self, said: Array, says: Array) -> Mask:
        return np.asarray(np.abs(said - says) <= self.tolerance)

    def differs(self, said: Array, again: Array) -> Mask:
        """Whether the model's answer moved by more than its arithmetic could account for."""
        return np.asarray(np.abs(said - again) > self.tolerance / 100)

    def mean_moves(self, said: Array, again: Array) -> tuple[float, ...]:
        """For each line of answers."""
        return tuple(float(f"{move:.6g}") for move in np.abs(said - again).mean(axis=1))

    def mostly(self, said: Array, instead: Array, weights: Floats) -> tuple[float, float]:
        """Where the two differ, the mean of each on the side that more of the rows are on."""
        above = said > instead
        side = above if 2 * weights[above].sum() >= weights.sum() else ~above
        first, second = (np.average(each[side], weights=weights[side]) for each in (said, instead))
        return float(first), float(second)

    def errors(self, said: Array, truth: Array, fitted: Ints) -> list[Fault]:
        """Each way for the model to be wrong."""
        if not self.residuals:
            raise GlasstreeError("The score is on another scale than y, so it has no residuals.")
        if np.isin(truth[fitted], (0, 1)).all() and 0 <= said.min() <= said.max() <= 1:
            sides = ((truth == 1, said), (truth == 0, 1 - said))
            return [Fault(own, own, said, truth, expected=chance) for own, chance in sides]
        sizes = np.abs(truth - said)[fitted]
        usual = float(np.quantile(sizes, _USUAL_RESIDUALS)) if len(fitted) else 0
        return _on_either_side(said, truth, round_number_near(max(usual, self.grain)))

    def changes(self, said: Array) -> list[Fault]:
        """Of a comparison: each way for the two models to differ."""
        return _on_either_side(np.zeros(len(said)), said, self.tolerance)

    def hits(
        self, nodes: Nodes, says: Array, stops: Ints, said: Array, weights: Array | None
    ) -> Array:
        """The weight that each node would have right, were it a rule."""
        hits = np.zeros(len(nodes))
        weights = np.ones(len(stops)) if weights is None else weights
        while len(stops):
            hits += np.bincount(stops, weights * self.agrees(said, says[stops]), len(nodes))
            if not stops.all():
                below = stops > 0
                stops, said, weights = stops[below], said[below], weights[below]
            stops = nodes.parent[stops]
        return hits

    def loss(self, said: Array, says: Array) -> Floats:
        """None where a rule of the row's own would say the same."""
        missed = np.abs(said - says)
        return np.where(missed > self.grain / 2, (missed / (self.deviation or 1)) ** 2, 0)

    def merits(self, nodes: Nodes, says: Array, stops: Ints, said: Array, weights: Array) -> Floats:
        """The squared error that each node's value saves beside the mean."""
        return self._saving(self._standard(says), *self._sums(nodes, stops, said, weights)[:2])

    def full_merit(self, said: Array, weights: Array) -> float:
        return float(weights @ self._standard(said) ** 2)

    def leaves(self, nodes: Nodes, stops: Ints, said: Array, weights: Array) -> tuple[Array, Ints]:
        """Each node's value, and its worth: a whole number that adds up over a cut's rules."""
        weight, total, squares = self._sums(nodes, stops, said, weights)
        middle = total / np.maximum(weight, 1e-300)
        spread = np.sqrt(np.maximum(squares / np.maximum(weight, 1e-300) - middle**2, 0))
        pairs = zip((self.mean + self.deviation * middle).tolist(), spread.tolist(), strict=True)
        says = np.array([self._leaf_value(mean, spread) for mean, spread in pairs])
        standard, parent = self._standard(says), nodes.parent
        own, above = (self._saving(v, weight, total) for v in (standard, standard[parent]))
        # Built from the gains, so that a split whose sides say the same gains exactly nothing.
        gains = np.bincount(parent[1:], np.rint(_WORTH * (own - above))[1:], len(nodes))
        is_leaf = np.bincount(parent[1:], minlength=len(nodes)) == 0
        parts = np.where(is_leaf, np.rint(_WORTH * (own + weight)), -gains)
        return says, nodes.sum_up(parts.astype(np.int64))

    def for_training(self, said: Array, real: Array) -> tuple[Array, Any]:
        """Answers for the engine, and what turns its answers back.

        A synthetic row may get a wild score, which must not outweigh the `real` ones.
        """
        return said.clip(real.min(), real.max()), lambda says: says

    def truth(self, labels: Column) -> Floats:
        """NaN for a row with no label, or with one that says nothing of this score."""
        if self.label is None and labels.kind != "category":
            return np.where(np.isfinite(numbers := labels.numbers()), numbers, np.nan)
        if labels.kind != "category":
            labels = read_labels(labels.name, pd.Series(labels.numbers()))
        values = np.array(
            pd.to_numeric(pd.Series(labels.categories, dtype=object), "coerce"), float
        )
        if self.label is not None:
            known = (self.label, *(other for other in self.classes if other != self.label))
            found = Classes(known, ()).numbers(labels.categories)
            # Without the model's classes, any other label is taken for one of them.
            other = 0 if not self.classes and found.max(initial=-1) == 0 else np.nan
            values = np.where(found < 0, other, found == 0)
        blank = np.array([not str(label).strip() for label in labels.categories], bool)
        return np.append(np.where(blank, np.nan, values), np.nan)[labels.values]

    def labelled(self, truth: Array) -> Mask:
        return ~np.isnan(truth)

    def truth_terms(self, truth: Array, said: Array) -> list[Array]:
        """For each of `truth_figures`, what it is the mean of."""
        return [truth, truth - said, np.abs(truth - said)][: len(self.truth_figures)]

    def outcome(self, said: Array, subject: int | None) -> Array:
        """What a group's rate is the mean of."""
        return said

    def indicators(self, said: Array, most: int) -> list[Array]:
        """Numbers that vary as the answers do."""
        return [said]

    def subject_by_group(
        self, said: Array, groups: Ints, weights: Floats, focus: Label | None
    ) -> int | None:
        if focus is not None:
            raise GlasstreeError("focus names a class, and these rules imitate a score.")
        return None

    def error_terms(
        self, truth: Array, said: Array, subject: int | None
    ) -> dict[str, tuple[Array, Mask]]:
        """A group's figures from the true labels: what each is the mean of, and over which rows."""
        pairs = zip(self.truth_figures, self.truth_terms(truth, said), strict=True)
        return {name: (values, self.labelled(truth)) for name, values in pairs}

    def mismatch(self, labels: Column, said: Array) -> str | None:
        """Why the labels cannot be compared with the answers, if so."""
        given, usable = _given(labels), self.labelled(self.truth(labels)).sum()
        if not given:
            return "No row has a true label."
        if self.label is None:
            numbers = labels.kind in ("category", "number", "boolean") and usable >= 0.9 * given
            advice = "If the score is one class's probability, name that with focus."
            return None if numbers else f"The true labels are not numbers. {advice}"
        known = self.classes or (self.label,)
        if not usable:
            return f"None of the true labels is one of the model's classes, {listing(known)}."
        return misspelling(Classes(known, ()), labels) if labels.kind == "category" else None

    def remarks_on(self, labels: Column) -> list[str]:
        if left_out := _given(labels) - self.labelled(self.truth(labels)).sum():
            kind = "finite numbers" if self.label is None else "classes of the model"
            return [f"{left_out:,} true labels are not {kind}, and were left out."]
        if self.label is not None and not self.classes and len(labels.categories) > 2:
            return [f"Every true label but {self.label!r} counts against it, whatever it means."]
        return []

    def truth_remark(self, figures: Mapping[str, float], rows: str) -> str:
        if not self.residuals:
            return f"The observed rate is {percent(figures['observed'])} on the {rows}."
        side = "below" if figures["residual"] > 0 else "above"
        return (
            f"On the {rows}, the model is off by {self.figure(figures['model_error'])} on average, "
            f"and its mean is {self.figure(abs(figures['residual']))} {side} the observed one."
        )

    def notices(self, rows: Ints) -> list[str]:
        lines = ["The score is model B's less model A's."] if self.comparison else []
        always = f"The model's {self.name} is always {self.text(self.mean)} on the fitted rows."
        return lines if self.deviation else [*lines, always]

    def remarks(self) -> list[str]:
        return [] if self.label is None else [f"The score is the model's {self.name}."]

    def class_labels(self) -> tuple[Label, ...]:
        raise GlasstreeError("These rules imitate a score, which has no classes. See rules().")

    def _leaf_value(self, mean: float, spread: float) -> float:
        """One that the model gives all of a node's rows is kept, if it is short already."""
        exact = shortened(mean, self.grain / 1_000)
        same = spread < 1e-6 and abs(exact - mean) <= 1e-9 * self.deviation + 1e-15 * abs(mean)
        return exact if same else shortened(mean, self.grain, spread * self.deviation)

    def _standard(self, values: Array) -> Floats:
        return np.asarray((values - self.mean) / (self.deviation or 1))

    def _sums(self, nodes: Nodes, stops: Ints, said: Array, weights: Array) -> list[Array]:
        weighted = weights * (standard := self._standard(said))
        terms = (weights, weighted, weighted * standard)
        return [nodes.sum_up(np.bincount(stops, each, len(nodes))) for each in terms]

    @staticmethod
    def _saving(value: Floats, weight: Floats, total: Floats) -> Floats:
        return np.asarray(value * (2 * total - value * weight))


def _on_either_side(said: Array, truth: Array, beyond: float) -> list[Fault]:
    residuals, reach = np.nan_to_num(truth - said), 2 * beyond or 1
    return [
        Fault(own > beyond, (own / reach).clip(0, 1), said, truth, sign * beyond)
        for sign, own in ((1, residuals), (-1, -residuals))
    ]


def _given(labels: Column) -> int:
    """How many rows have a label of any kind."""
    if labels.kind != "category":
        return int(np.count_nonzero(~np.isnan(labels.numbers())))
    filled = np.array([*(bool(str(label).strip()) for label in labels.categories), False])
    return int(filled[labels.values].sum())
