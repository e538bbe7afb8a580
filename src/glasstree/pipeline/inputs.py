"""Check what the user gave beside the table: labels, groups, features and class names."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from glasstree.arrays import Hashes, Ints, Label
from glasstree.blackbox.answers import Answers
from glasstree.errors import GlasstreeError, listing, unknown_column
from glasstree.table.columns import as_label, label_text, read_column
from glasstree.table.frames import Table
from glasstree.table.hashing import hash_rows


class UnusableLabels(GlasstreeError):
    """The true labels cannot be compared with the answers."""


@dataclass(frozen=True)
class Hashed:
    """Groups that were hashed already."""

    hashes: Hashes


def per_row(name: str, values: Any, n_rows: int) -> "pd.Series[Any]":
    """One value for each row, taken by position."""
    if isinstance(values, pd.Series) and len(values) == n_rows:
        return values
    array = np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
    if array.ndim == 0 or array.size != len(array):
        raise GlasstreeError(f"{name} must hold one value for each row, not shape {array.shape}.")
    if len(array) != n_rows:
        raise GlasstreeError(f"{name} has {len(array):,} values, and X has {n_rows:,} rows.")
    return pd.Series(array.ravel())


def positions(table: Table, names: Any) -> list[int]:
    """Columns by name, or by position if the name is a whole number that no column has."""
    position = {name: at for at, name in enumerate(table.names)}
    found = set()
    for name in [names] if isinstance(names, str | int | np.integer) else names:
        if str(name) in position:
            found.add(position[str(name)])
        elif type(as_label(name)) is int and 0 <= int(name) < len(position):
            found.add(int(name))
        else:
            raise unknown_column(str(name), table.names)
    return sorted(found)


def group_hashes(groups: Any, n_rows: int) -> Hashes | None:
    if groups is None:
        return None
    if isinstance(groups, Hashed):
        return groups.hashes
    return hash_rows([read_column("groups", per_row("groups", groups, n_rows))])


def name_classes(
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


def class_numbers(labels: Iterable[Any], classes: Sequence[Label], names: Sequence[str]) -> Ints:
    """The class that each label stands for, by value, by text or by name; -1 for none."""
    known: dict[Label, int] = {name: at for at, name in enumerate(names)}
    for at, label in enumerate(classes):
        known[label] = known[label_text(label)] = at
    plain = map(as_label, labels)
    return np.array([known.get(label, known.get(label_text(label), -1)) for label in plain], int)


def true_classes(y: Any, answers: Answers, names: Sequence[str]) -> Ints:
    codes, labels = pd.factorize(per_row("y", y, len(answers.codes)))
    if gaps := int((codes < 0).sum()):
        raise UnusableLabels(f"The true label is missing for {gaps:,} rows.")
    found = class_numbers(labels, answers.classes, names)
    if found.max() < 0:
        raise UnusableLabels("None of the true labels is one of the model's classes.")
    return found[codes]
