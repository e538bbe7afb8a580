"""True labels, in the terms of the model's classes."""

from typing import TYPE_CHECKING

import numpy as np

from glasstree.arrays import Ints
from glasstree.errors import listing
from glasstree.table.columns import Column, label_text
from glasstree.target.rounding import percent

if TYPE_CHECKING:
    from glasstree.target.classes import Classes

# Beside the classes' numbers: a label that is no class, and a row with no label.
OTHER, UNLABELLED = -1, -2
_LOPSIDED = 0.85


def true_classes(target: "Classes", labels: Column) -> Ints:
    return np.append(_numbers(target, labels), UNLABELLED)[labels.values]


def remarks_on(target: "Classes", labels: Column) -> list[str]:
    truth = true_classes(target, labels)
    others = np.count_nonzero(truth == OTHER)
    if others < max(0.02 * np.count_nonzero(truth != UNLABELLED), 10):
        return []
    return [
        "Many true labels are none of the model's classes, and count as its errors. If they mean "
        "that the label is not known, leave them empty."
    ]


def mismatch(target: "Classes", labels: Column, said: Ints) -> str | None:
    """Why the labels cannot be compared with the answers, if so. It quotes no one's label."""
    truth, known = true_classes(target, labels), _numbers(target, labels)
    labelled = truth != UNLABELLED
    if not labelled.any():
        return "No row has a true label."
    if cause := misspelling(target, labels):
        return cause
    others = known[known == OTHER]
    if truth.max() < 0:
        return f"None of the true labels is one of the model's classes, {listing(target.labels)}."
    if len(others) > max(2 * len(target), 10) and np.mean(truth[labelled] == OTHER) > 0.5:
        return f"y has {len(known):,} different values, and the model has {len(target):,} classes."
    # A table of one true class is a fair test. One that lacks what the model often says is not.
    given = np.bincount(said[labelled], minlength=len(target))
    never = np.setdiff1d(np.flatnonzero(given), known)
    often = 0.03 if len(never) >= len(known) else 0.15
    if len(known) > 1 and given[never].sum() > max(often * given.sum(), 20):
        return (
            f"No true label is {listing(target.labels[at] for at in never)}, which the model often "
            "answers, so y seems to be on another scale than its classes."
        )
    return None


def misspelling(target: "Classes", labels: Column) -> str | None:
    known = _numbers(target, labels)
    rows = np.bincount(labels.values[labels.values >= 0], minlength=len(known))
    spellings = {_plain(text): text for text in (*target.names, *map(label_text, target.labels))}
    # A slip or two only count against the model.
    for at in np.flatnonzero((known == OTHER) & (rows > 0.005 * rows[known != UNLABELLED].sum())):
        if meant := spellings.get(_plain(label_text(label := labels.categories[at]))):
            return f"The true label {label!r} is not spelt like the model's class {meant!r}."
    return None


def _numbers(target: "Classes", labels: Column) -> Ints:
    known = target.numbers(labels.categories)
    blank = np.array([not str(label).strip() for label in labels.categories], bool)
    return np.where(blank & (known == OTHER), UNLABELLED, known)


def _plain(text: str) -> str:
    return "".join(text.casefold().split())


def constant_accuracy(rate: float) -> str:
    """Beside a rare class, an accuracy alone would flatter."""
    commoner = max(rate, 1 - rate)
    return f" One answer to all would be right on {percent(commoner)}." * (commoner >= _LOPSIDED)
