"""Classes as the target: their statistics, gain, leaf value, agreement and wording.

A row's answer is the number of its class, and a node's totals are the weight of each class.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd

from glasstree.arrays import Array, Floats, Ints, Label, Mask
from glasstree.errors import GlasstreeError, listing
from glasstree.table.columns import Column, as_label, label_text
from glasstree.target import truth
from glasstree.target.answers import Answers
from glasstree.target.faults import Fault
from glasstree.target.nodes import Nodes
from glasstree.target.rounding import figure_text, percent

# The class of a comparison for rows on which both models give one answer.
AGREE = "agree"
_PAIR = re.compile("A: (.*?), B: (.*)", re.DOTALL)
_NUMBERS = re.compile(r"A: -?\d+, B: -?\d+")
_MANY_NUMBERS = 30


@dataclass(frozen=True)
class Classes:
    """`threshold` is set if the probability of the class `positive` was cut.

    With `probabilities`, the model gave that one for each real row. `ordered` classes rise from
    first to last. A `comparison` is of two models. With a class in `focus` there are two, and of
    several the first stands for all the `others`.
    """

    labels: tuple[Label, ...]
    names: tuple[str, ...]
    threshold: float | None = None
    comparison: bool = False
    positive: int = 1
    probabilities: bool = False
    ordered: bool = False
    focus: int | None = None
    others: tuple[Label, ...] = ()

    kind: ClassVar[Literal["class"]] = "class"
    tolerance: ClassVar[None] = None
    changing: ClassVar[str] = "flips"
    size: ClassVar[float] = 1

    @classmethod
    def of(cls, answers: Answers, *, comparison: bool = False) -> "Classes":
        named, positive = _named(answers.classes, None), _class_of_probabilities(answers)
        return cls(
            answers.classes,
            named,
            answers.threshold,
            comparison,
            answers.positive if positive is None else positive,
            positive is not None,
            answers.ordered,
        )

    @classmethod
    def numbered(cls, count: int) -> "Classes":
        return cls(tuple(range(count)), tuple(map(str, range(count))))

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def n_totals(self) -> int:
        return len(self)

    @property
    def subject(self) -> int:
        """The class whose probability and observed rate are shown."""
        return self.positive if self.focus is None else self.focus

    @property
    def score_name(self) -> str:
        return f"probability of {self.names[self.subject]}"

    @property
    def truth_figures(self) -> tuple[str, ...]:
        rated = self.probabilities or self.focus is not None
        return ("model_accuracy", "observed") if rated else ("model_accuracy",)

    def numbers(self, labels: Iterable[Any]) -> Ints:
        """The class that each label stands for, by value, by text or by name; -1 for none."""
        known: dict[Label, int] = {name: at for at, name in enumerate(self.names)}
        for at, label in [*((0, label) for label in self.others), *enumerate(self.labels)]:
            known[label] = known[label_text(label)] = at
        plain = map(as_label, labels)
        return np.array([known.get(each, known.get(label_text(each), -1)) for each in plain], int)

    def named(self, names: Any) -> "Classes":
        if isinstance(names, Classes):
            return self.in_names_of(names)
        return replace(self, names=_named(self.labels, names))

    def in_names_of(self, models: "Classes") -> "Classes":
        """Of a comparison: with the names that the two `models` have for their own classes."""

        def name(text: str) -> str:
            return models.name_of({"True": True, "False": False}.get(text, text))

        def renamed(label: Label, own: str) -> str:
            pair = _PAIR.fullmatch(own) if own == label else None
            return pair_text(*map(name, pair.groups())) if pair else own

        return replace(self, names=tuple(map(renamed, self.labels, self.names)))

    def number_of(self, focus: Label) -> int:
        # A command line knows no booleans, and people type them in any case.
        spellings = [focus, str(focus).capitalize()] if bool in map(type, self.labels) else [focus]
        if (found := int(self.numbers(spellings).max())) < 0:
            raise GlasstreeError(f"focus is {focus!r}, but the classes are {listing(self.labels)}.")
        return found

    def focused(self, at: int) -> "Classes":
        if len(self) == 2:
            return replace(self, focus=at)
        label, name = self.labels[at], self.names[at]
        spellings = (*self.labels, *self.names)
        return Classes(
            (f"not {label_text(label)}", label),
            (f"not {name}", name),
            comparison=self.comparison,
            focus=1,
            others=tuple(dict.fromkeys(s for s in spellings if self.numbers([s])[0] != at)),
        )

    def beside(self, labels: Column, answers: Answers) -> "Classes":
        return self

    def including(self, answers: Answers) -> "Classes":
        """With any classes of later answers that are new."""
        found = self.numbers(answers.classes)
        if found.max() < 0 and len(self) > 1 and answers.threshold is not None:
            raise GlasstreeError(
                "The model gives probabilities, and does not say of which of the rules' classes, "
                f"{listing(self.labels, 3)}. Cut them into those labels first."
            )
        if found.max() < 0 and len(self) > 1:
            raise GlasstreeError(
                f"The model answers {listing(answers.classes, 3)}, but the rules' classes are "
                f"{listing(self.labels, 3)}."
            )
        new = [label for label, at in zip(answers.classes, found, strict=True) if at < 0]
        if self.others:
            return replace(self, others=(*self.others, *new))
        return replace(
            self, labels=(*self.labels, *new), names=(*self.names, *map(label_text, new))
        )

    def encode(self, answers: Answers) -> Ints:
        same = answers.classes == self.labels
        return answers.codes if same else self.numbers(answers.classes)[answers.codes]

    def scores(self, answers: Answers) -> Floats | None:
        """Later answers may come without their probabilities."""
        own = self.probabilities and (answers.scores is not None or set(answers.classes) <= {0, 1})
        return self.of_subject(np.nan_to_num(answers.numbers())) if own else None

    def of_subject(self, chance: Any) -> Any:
        """From the probability of the class `positive`."""
        return chance if self.subject == self.positive else 1 - chance

    def classes_of(self, said: Array) -> Ints:
        return said

    def says_at(self, says: Array, nodes: Ints) -> Array:
        """-1 for no node."""
        return np.append(says, -1)[nodes]

    def values(self, says: Array) -> Array:
        """In the model's own values. -1 is no answer."""
        labels = pd.Series(self.labels).to_numpy()
        return np.asarray(
            (np.append(labels.astype(object), [None]) if -1 in says else labels)[says]
        )

    def value(self, says: float) -> Label | None:
        """None for a class that the explanation does not have."""
        return self.labels[int(says)] if 0 <= says < len(self) else None

    def text(self, says: float) -> str:
        return self.names[int(says)] if 0 <= says < len(self) else "another class"

    def name_of(self, label: Label) -> str:
        """One of the `others` keeps its own."""
        at = int(self.numbers([label])[0])
        return label_text(label) if at < 0 or (self.others and not at) else self.names[at]

    def change_text(self, said: float, answers: Answers, row: int) -> str:
        return self.name_of(answers.classes[answers.codes[row]])

    def figure(self, value: float) -> str:
        """A probability in words. Near 0 and 1 it takes more digits."""
        return figure_text(value, min(0.01, max(1 - value, 1e-3) / 2))

    def agrees(self, said: Array, says: Array) -> Mask:
        return np.asarray(said == says)

    def differs(self, said: Array, again: Array) -> Mask:
        return np.asarray(said != again)

    def mean_moves(self, said: Array, again: Array) -> tuple[float, ...]:
        """Classes lie no distance apart."""
        return ()

    def mostly(self, said: Array, instead: Array, weights: Floats) -> tuple[float, float]:
        """Where the two differ, the commonest way in which they do."""
        pairs, pair = np.unique([said, instead], axis=1, return_inverse=True)
        first, second = pairs[:, np.bincount(pair.ravel(), weights).argmax()].tolist()
        return first, second

    def errors(self, said: Array, classes: Array, fitted: Ints) -> list[Fault]:
        """Each way for the model to be wrong."""
        return [Fault(wrong := np.asarray(said != classes), wrong, said, classes)]

    def changes(self, said: Array) -> list[Fault]:
        """Of a comparison: each way for the two models to differ."""
        return self.errors(said, np.full(len(said), self.numbers([AGREE])[0]), np.zeros(0, int))

    def hits(
        self, nodes: Nodes, says: Array, stops: Ints, said: Array, weights: Array | None
    ) -> Array:
        """The weight that each node would have right, were it a rule."""
        return self.agreeing(totals_by_node(nodes, stops, said, len(self), weights), says)

    merits, loss = hits, differs

    def full_merit(self, said: Array, weights: Array) -> float:
        return float(weights.sum())

    def leaves(self, nodes: Nodes, stops: Ints, said: Array, weights: Array) -> tuple[Array, Ints]:
        """Each node's commonest class, and its worth: the weight that has that class."""
        totals = totals_by_node(nodes, stops, said, len(self), weights)
        return totals.argmax(axis=1), totals.max(axis=1).astype(np.int64)

    @staticmethod
    def agreeing(totals: Array, says: Ints) -> Array:
        return np.asarray(totals[np.arange(len(says)), says])

    @staticmethod
    def impurity(totals: Array) -> Floats:
        """Each node's Gini impurity, times its weight. A split gains what it takes off that."""
        weight = totals.sum(axis=1)
        squares = (totals.astype(float) ** 2).sum(axis=1)
        return np.asarray(weight - squares / np.where(weight > 0, weight, 1))

    def for_training(self, said: Array, real: Array) -> tuple[Array, Any]:
        """Answers for the engine, and what turns its answers back.

        Classes go by `real` rows, then by first row, so that no tie hangs on their names.
        """
        first = np.full(len(self), len(real))
        np.minimum.at(first, real, np.arange(len(real)))
        by_rank = np.lexsort((first, -np.bincount(real, minlength=len(self))))
        return np.argsort(by_rank).astype(np.int32)[said], by_rank.__getitem__

    def truth(self, labels: Column) -> Ints:
        return truth.true_classes(self, labels)

    def labelled(self, classes: Array) -> Mask:
        return np.asarray(classes != truth.UNLABELLED)

    def truth_terms(self, classes: Array, said: Array) -> list[Array]:
        """For each of `truth_figures`, what it is the mean of."""
        return [classes == said, classes == self.subject][: len(self.truth_figures)]

    def outcome(self, said: Array, subject: int | None) -> Array:
        """What a group's rate is the mean of."""
        return np.asarray(said == subject)

    def indicators(self, said: Array, most: int) -> list[Array]:
        """Numbers that vary as the answers do: one for each of the commonest classes."""
        return [said == at for at in np.argsort(-np.bincount(said), kind="stable")[:most]]

    def subject_by_group(
        self, said: Array, groups: Ints, weights: Floats, focus: Label | None
    ) -> int | None:
        """Of several classes, the one whose rate differs most between the groups."""
        if focus is not None:
            return self.number_of(focus)
        if len(self) <= 2:
            return min(self.subject, len(self) - 1)
        cells = np.bincount(groups * len(self) + said, weights, (groups.max() + 1) * len(self))
        cells = cells.reshape(-1, len(self))
        sizes = cells.sum(axis=1, keepdims=True)
        apart = (cells - sizes * cells.sum(axis=0) / cells.sum()) ** 2 / np.where(sizes, sizes, 1)
        return int(apart.sum(axis=0).argmax())

    def error_terms(
        self, classes: Array, said: Array, subject: int | None
    ) -> dict[str, tuple[Array, Mask]]:
        """A group's figures from the true labels: what each is the mean of, and over which rows."""
        known, flagged, true = self.labelled(classes), said == subject, classes == subject
        return {
            "model_accuracy": (classes == said, known),
            "observed": (true, known),
            "false_positive_rate": (flagged, known & ~true),
            "false_negative_rate": (~flagged, true),
        }

    def mismatch(self, labels: Column, said: Array) -> str | None:
        return truth.mismatch(self, labels, said)

    def remarks_on(self, labels: Column) -> list[str]:
        return truth.remarks_on(self, labels)

    def truth_remark(self, figures: Mapping[str, float], rows: str) -> str:
        task = f", in telling {self.names[1]} from the rest" if self.others else ""
        accuracy = percent(figures["model_accuracy"])
        blind = truth.constant_accuracy(figures.get("observed", np.nan))
        return f"The model's own accuracy is {accuracy} on the {rows}{task}.{blind}"

    def class_labels(self) -> tuple[Label, ...]:
        return self.labels

    def notices(self, rows: Ints) -> list[str]:
        """What stands out in the rows of each class."""
        if self.comparison and AGREE not in self.others:
            differing = rows.sum() - rows @ np.equal(self.labels, AGREE)
            numbers = all(_NUMBERS.fullmatch(str(label)) for label in self.labels if label != AGREE)
            points = ' Each number is a class. For points, pass imitate="score".'
            advice = points * (numbers and len(self) > _MANY_NUMBERS)
            return [f"The two models disagree on {differing:,} of {rows.sum():,} rows.{advice}"]
        always = f"The model always answers {self.names[rows.argmax()]} on these rows."
        if self.probabilities:
            always += ' To explain its probability instead, pass imitate="score".'
        if len(self) > _MANY_NUMBERS and not any(isinstance(label, str) for label in self.labels):
            return [f'Each of {len(self):,} numbers is a class. For points, pass imitate="score".']
        return [always] if np.count_nonzero(rows) == 1 else []

    def remarks(self) -> list[str]:
        if self.threshold is None:
            return []
        name = self.names[self.positive]
        return [f"A probability above the threshold {self.threshold:g} counts as {name}."]


def pair_text(first: str, second: str) -> str:
    """The class of a comparison for rows on which the two models give these answers."""
    return f"A: {first}, B: {second}"


def totals_by_node(
    nodes: Nodes, stops: Ints, classes: Ints, n_classes: int, weights: Array | None = None
) -> Array:
    cells = stops.astype(np.intp) * n_classes + classes
    return nodes.sum_up(np.bincount(cells, weights, len(nodes) * n_classes).reshape(-1, n_classes))


def _class_of_probabilities(answers: Answers) -> int | None:
    """One that merely stood beside the labels must show whose it is, by parting them."""
    chances = answers.scores
    if chances is None or len(answers.classes) != 2 or np.isnan(chances).any():
        return None
    if answers.n_declared:
        return answers.positive
    sides = [chances[answers.codes == code] for code in (0, 1)]
    if not all(map(len, sides)):
        return None
    return next((at for at in (1, 0) if sides[at].min() >= sides[1 - at].max()), None)


def _named(
    classes: tuple[Label, ...], names: Mapping[Any, Any] | Iterable[Any] | None
) -> tuple[str, ...]:
    if names is None or isinstance(names, Mapping):
        given = {as_label(label): str(name) for label, name in (names or {}).items()}
        if given and not any(label in given for label in classes):
            raise GlasstreeError(f"class_names names none of the classes, {listing(classes)}.")
        return tuple(given.get(label, label_text(label)) for label in classes)
    listed = tuple(str(name) for name in names)
    texts = tuple(map(label_text, classes))
    if listed != texts and sorted(listed) == sorted(texts):
        raise GlasstreeError(
            f"class_names would swap the classes, whose order is {listing(texts)}."
        )
    if len(listed) == len(classes):
        return listed
    # A function does not declare its classes, and may never have given some of them.
    if all(not isinstance(label, str) and label in range(len(listed)) for label in classes):
        return tuple(listed[int(label)] for label in classes)
    raise GlasstreeError(
        f"class_names has {len(listed)} names for {len(classes)} classes: {listing(classes)}."
    )
