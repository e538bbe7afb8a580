"""The first thing done to every batch of rows: hash it, and get the model's answers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from threading import Lock
from typing import Any

import numpy as np
import pandas as pd

from glasstree.arrays import Hashes, Ints
from glasstree.blackbox.answers import Answers, as_array, read_answers
from glasstree.blackbox.model import BlackBox
from glasstree.pipeline.inputs import group_hashes
from glasstree.table.frames import Table
from glasstree.table.hashing import hash_rows

# A model need not be safe to call from two threads.
_ASKING = Lock()


@dataclass(frozen=True)
class Batch:
    """`beside` has the values of each of "model", "y" and "groups" that is given by row."""

    table: Table
    beside: Mapping[str, Any]
    for_model: Callable[[Table], Table] | None = None


@dataclass(frozen=True)
class Memo:
    """What the second pass needs of a batch, so that it neither hashes nor asks the model again."""

    hashes: Hashes
    groups: Hashes | None
    answers: Answers
    truth: tuple[Ints, list[Any]] | None

    @property
    def unit(self) -> Hashes:
        return self.hashes if self.groups is None else self.groups


def label(batch: Batch, box: BlackBox | None, threshold: float) -> Memo:
    table, beside = batch.table, batch.beside
    if box is None:
        answers = read_answers(as_array(beside["model"], table.n_rows), threshold)
    else:
        rows = batch.for_model(table) if batch.for_model else table
        with _ASKING:
            answers = box.ask(rows.take, table.n_rows, threshold, lambda done: None)
    truth = None
    if "y" in beside:
        codes, labels = pd.factorize(beside["y"])
        truth = codes.astype(np.min_scalar_type(-1 - len(labels))), labels.tolist()
    return Memo(
        hash_rows([table.column(at) for at in range(len(table.names))]),
        group_hashes(beside.get("groups"), table.n_rows),
        Answers(answers.codes.astype(np.uint16), answers.classes, answers.threshold),
        truth,
    )
