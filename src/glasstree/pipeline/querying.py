"""Put rows to the model: the user's own, a few of them again, and synthetic ones."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from glasstree.arrays import Ints
from glasstree.blackbox.answers import Answers
from glasstree.blackbox.model import BlackBox
from glasstree.errors import GlasstreeError
from glasstree.pipeline.progress import Progress
from glasstree.table.frames import Table

DEFAULT_QUERIES, _FEWEST_QUERIES = 120_000, 1_000
_SHUFFLED_SHARE, _FEWEST_SHUFFLED, _MOST_SHUFFLED = 0.2, 100, 5_000
# Synthetic rows top the fitted ones up to this many, as long as their cells stay within bounds.
_PLENTY_OF_ROWS, _DEFAULT_CELLS, _MOST_CELLS = 130_000, 12_000_000, 1_000_000_000
_ASKED_TWICE = 200


@dataclass(frozen=True)
class Asker:
    box: BlackBox
    threshold: float
    progress: Progress

    def ask(self, rows: Callable[[slice], Any], n_rows: int, stage: str) -> Answers:
        return self.box.ask(
            rows, n_rows, self.threshold, lambda done: self.progress(stage, done, n_rows)
        )

    def ask_table(self, table: Table) -> Answers:
        return self.ask(table.take, table.n_rows, "Asking the model")

    def ask_mixed(self, table: Table, sources: Ints, stage: str = "Asking the model") -> Answers:
        return self.ask(lambda rows: table.mix(sources[rows]), len(sources), stage)

    def wavering(self, table: Table, first: Answers) -> list[str]:
        """A notice if the model answers the same rows differently the second time."""
        n_rows = min(table.n_rows, _ASKED_TWICE)
        second = self.ask(table.take, n_rows, "Asking the model").among(first.classes)
        changed = np.count_nonzero(second.codes != first.codes[:n_rows])
        if not changed:
            return []
        return [
            f"The model answered {changed} of {n_rows} rows differently when asked twice. "
            "That caps the fidelity that any rules can reach."
        ]


def plan_queries(asked: int | None, box: BlackBox, n_fitted: int, width: int) -> tuple[int, int]:
    """How many synthetic rows shape the tree, and how many are shuffled for each column.

    They depend on the table's size alone, never on the model's speed, so that runs repeat.
    """
    if asked is None and box.remote:
        return 0, 0
    if asked is not None and asked * width > _MOST_CELLS:
        raise GlasstreeError(
            f"queries can be at most {_MOST_CELLS // width:,} for {width:,} columns."
        )
    total = min(DEFAULT_QUERIES, _DEFAULT_CELLS // width) if asked is None else asked
    each = min(int(total * _SHUFFLED_SHARE) // width, _MOST_SHUFFLED)
    each = each if each >= _FEWEST_SHUFFLED else 0
    shaping = total - each * width
    if asked is None:
        shaping = min(shaping, _PLENTY_OF_ROWS - n_fitted)
        # Mixing the cells of a single column makes nothing new.
        shaping = shaping if shaping >= _FEWEST_QUERIES and width > 1 else 0
    return shaping, each
