"""True labels, in the terms of the model's classes."""

import numpy as np

from glasstree.arrays import Ints
from glasstree.table.columns import Column
from glasstree.target.classes import Classes

# Beside the classes' numbers: a label that is no class, and a row with no label.
OTHER, UNLABELLED = -1, -2


def true_classes(target: Classes, labels: Column) -> Ints:
    return np.append(target.numbers(labels.categories), UNLABELLED)[labels.values]


def mismatch(target: Classes, labels: Column, said: Ints) -> str | None:
    """Why the labels cannot be compared with the answers, if they cannot."""
    if true_classes(target, labels).max() < 0:
        return "None of the true labels is one of the model's classes."
    return None
