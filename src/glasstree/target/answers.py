"""Whatever a model returns, read as one class for each row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from glasstree.arrays import Array, Ints, Label
from glasstree.errors import ModelError
from glasstree.table.columns import as_label

MAX_CLASSES = 1_000
_CLASSIFIERS_ONLY = "glasstree explains classifiers; to explain a regressor, cut it into classes."


@dataclass(frozen=True)
class Answers:
    """Row `i` has the class `classes[codes[i]]`. `threshold` is set if probabilities were cut.

    The first `n_declared` classes are in the model's own order.
    """

    codes: Ints
    classes: tuple[Label, ...]
    threshold: float | None = None
    n_declared: int = 0

    def take(self, rows: Ints | slice) -> "Answers":
        return replace(self, codes=self.codes[rows])

    def among(self, classes: Sequence[Label]) -> "Answers":
        """The same answers, numbered by the given classes and then by any others."""
        merged = tuple(dict.fromkeys([*classes, *self.classes]))
        position = {label: at for at, label in enumerate(merged)}
        recode = np.array([position[label] for label in self.classes], np.int32)
        return Answers(recode[self.codes], merged, self.threshold)


def joined(parts: Sequence[Answers]) -> Answers:
    """Batches of answers as one, in the order of classes that one batch would have had."""
    declared = max((part.classes[: part.n_declared] for part in parts), key=len)
    classes = _in_order(declared, [label for part in parts for label in part.classes])
    threshold = next((part.threshold for part in parts if part.threshold is not None), None)
    codes = np.concatenate([part.among(classes).codes for part in parts]).astype(np.uint16)
    return Answers(codes, classes, threshold, len(declared))


def as_array(raw: Any, n_rows: int) -> Array:
    """One batch of answers as an array with a row for each row asked."""
    try:
        # Copied, because a model may write its next answers over these.
        answers = np.asarray(raw, dtype=object if isinstance(raw, list | tuple) else None).copy()
    except (TypeError, ValueError, RuntimeError) as error:
        raise ModelError(f"The model's answers are not an array: {error}") from error
    if answers.ndim == 0:
        raise ModelError(f"The model gave one {type(raw).__name__}, not an answer for each row.")
    if answers.ndim > 2:
        raise ModelError(f"The model gave several outputs (shape {answers.shape}); pick one.")
    if len(answers) != n_rows:
        raise ModelError(f"There are {len(answers):,} predictions for {n_rows:,} rows.")
    return answers


def named_classes(raw: Any) -> list[Label]:
    """A frame of class probabilities names its classes."""
    names = list(getattr(raw, "columns", ())) if isinstance(raw, pd.DataFrame) else []
    return [as_label(name) for name in names] if len(names) > 1 else []


def read_answers(answers: Array, threshold: float, declared: Sequence[Label] = ()) -> Answers:
    """`declared` are the classes that the model says it has, in its own order."""
    if gaps := int(pd.isna(answers).reshape(len(answers), -1).any(axis=1).sum()):
        raise ModelError(f"The model's answer is missing (NaN) for {gaps:,} rows.")
    if answers.dtype == object:
        answers = _narrow(answers)
    if answers.ndim == 2 and answers.shape[1] == 1:
        answers = answers[:, 0]
    if answers.ndim == 2 or (answers.dtype.kind == "f" and not _all_whole(answers)):
        return _cut_probabilities(answers, threshold, declared)
    if answers.dtype.kind not in "biufUSOT":
        raise ModelError(f"The model's answers are of type {answers.dtype}, not class labels.")
    codes, values = pd.factorize(answers)
    _check_count(len(values))
    seen = Answers(codes, tuple(as_label(value) for value in values))
    return replace(seen.among(_in_order(declared, seen.classes)), n_declared=len(declared))


def _in_order(declared: Sequence[Label], seen: Sequence[Label]) -> tuple[Label, ...]:
    """The declared classes come first, then the rest in order."""
    _check_count(len(set(seen)))
    rest = sorted(set(seen), key=lambda label: (isinstance(label, str), label))
    return tuple(dict.fromkeys([*declared, *rest]))


def _check_count(n_classes: int) -> None:
    if n_classes > MAX_CLASSES:
        raise ModelError(
            f"The model gave {n_classes:,} different answers, and the limit is "
            f"{MAX_CLASSES:,} classes. {_CLASSIFIERS_ONLY}"
        )


def _narrow(answers: Array) -> Array:
    held = pd.api.types.infer_dtype(answers.ravel())
    dtypes = {"boolean": bool, "integer": np.int64, "floating": float, "mixed-integer-float": float}
    if held in dtypes:
        return answers.astype(dtypes[held])
    if isinstance(first := answers.flat[0], list | tuple | dict | set | np.ndarray):
        raise ModelError(f"The model gave a {type(first).__name__} for each row, not one class.")
    return answers


def _all_whole(numbers: Array) -> bool:
    return bool(np.isfinite(numbers).all() and (numbers == np.rint(numbers)).all())


def _cut_probabilities(scores: Array, threshold: float, declared: Sequence[Label]) -> Answers:
    width = 2 if scores.ndim == 1 else scores.shape[1]
    if scores.ndim == 2 and (
        scores.dtype.kind != "f" or (_all_whole(scores) and (scores.sum(axis=1) != 1).any())
    ):
        raise ModelError(f"The model gave several outputs ({width} for each row); pick one.")
    low, high = scores.min(), scores.max()
    if low < -1e-6 or high > 1 + 1e-6:
        raise ModelError(
            f"The model's answers run from {low:.4g} to {high:.4g}, so they are neither labels "
            f"nor probabilities. {_CLASSIFIERS_ONLY}"
        )
    if width > MAX_CLASSES:
        raise ModelError(f"The model has {width:,} classes, and the limit is {MAX_CLASSES:,}.")
    classes = tuple(declared if len(declared) == width else range(width))
    if scores.ndim == 2 and (width > 2 or not np.allclose(scores.sum(axis=1), 1, atol=1e-3)):
        return Answers(scores.argmax(axis=1), classes, None, width)
    positive = scores if scores.ndim == 1 else scores[:, 1]
    return Answers((positive > threshold).astype(np.int32), classes, threshold, width)
