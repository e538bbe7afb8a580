"""Real rows with the model's answers: a batch, a sample, or a whole table in memory."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from glasstree.arrays import Array, Floats, Hashes, Ints, Mask
from glasstree.blackbox.asking import Asker
from glasstree.pipeline.request import BY
from glasstree.pipeline.weights import read_weights
from glasstree.settings import Settings
from glasstree.table.columns import Column, joined_labels, read_column, read_labels
from glasstree.table.frames import Table, as_table, stacked
from glasstree.table.hashing import hash_rows, scramble
from glasstree.table.sources import Batch
from glasstree.target.answers import Answers, joined, read_answers
from glasstree.target.outputs import read_output

# Up to this many rows are put in the order of their hashes, so that their own order is no matter.
_ORDERED_ROWS = 200_000


class Units(NamedTuple):
    """Rows with one `key` stay together. `draw` is their place in a seeded order, from 0 to 1.

    Copies have one `record`. Rows that may all be one person's have one `owner`.
    """

    key: Hashes
    record: Hashes
    owner: Hashes
    draw: Floats
    heldout: Mask
    fitted: Mask


@dataclass(frozen=True, eq=False)
class Rows:
    """`positions` are in the whole table. In a sample, each row `stands_for` so many of it.

    Between two passes a batch's rows are kept without their `table`.
    """

    table: Table
    positions: Ints | range
    hashes: Hashes
    answers: Answers
    labels: Column | None = None
    groups: Hashes | None = None
    weights: Floats | None = None
    stands_for: Floats | None = None
    # The values that figures are broken down by.
    by: Table | None = None
    units: Units = None  # type: ignore[assignment]  # Set by the holdout.

    def __len__(self) -> int:
        return len(self.hashes)

    @property
    def places(self) -> Ints:
        held = self.positions
        return np.arange(held.start, held.stop) if isinstance(held, range) else held

    @cached_property
    def weight(self) -> Floats:
        """How much of the whole table each row is."""
        own = np.broadcast_to(1.0, len(self)) if self.weights is None else self.weights
        return own if self.stands_for is None else own * self.stands_for

    @cached_property
    def ordered(self) -> Ints:
        """The rows that have any weight."""
        large = len(self) > _ORDERED_ROWS and self.stands_for is None
        rows = np.arange(len(self)) if large else np.lexsort((self.answers.plain, self.hashes))
        return rows if self.weights is None else rows[self.weights[rows] > 0]

    @cached_property
    def fitted(self) -> Ints:
        return self.ordered[self.units.fitted[self.ordered]]

    @cached_property
    def scored(self) -> Ints:
        """The held-out rows, or all rows if none are."""
        heldout = self.ordered[self.units.heldout[self.ordered]]
        return heldout if len(heldout) else self.ordered

    @cached_property
    def n_owners(self) -> int:
        """Among the rows that name values."""
        return 1 + int(np.count_nonzero(np.diff(np.sort(self.units.owner[self.naming]))))

    @property
    def naming(self) -> Ints:
        """The fitted rows. Where nothing is fitted, as in `evaluate`, all of them."""
        return self.fitted if len(self.fitted) else self.ordered

    def few_of(self, rows: Ints, most: int) -> Ints:
        """A fair few that do not depend on the rows' order, and never fall in step with it."""
        if len(rows) <= most:
            return rows
        keys = scramble(self.units.record[rows], self.hashes[rows])
        return rows[np.sort(np.argpartition(keys, most)[:most])]

    def drawn(self, rows: Ints, count: int, rng: np.random.Generator) -> Ints:
        """So many of these rows, by weight. Of equal rows, none comes twice until all have come."""
        weight = self.weight[rows]
        if weight.min() == weight.max():
            return np.resize(rng.permutation(rows), count)
        return rng.choice(rows, count, p=weight / weight.sum())

    def take(self, rows: Ints, *, table: bool = True) -> "Rows":
        def some(values: Any) -> Any:
            return None if values is None else values[rows]

        return Rows(
            as_table(self.table.rows(rows)) if table else None,  # type: ignore[arg-type]
            self.places[rows],
            self.hashes[rows],
            self.answers.take(rows),
            self.labels and self.labels.take(rows),
            some(self.groups),
            some(self.weights),
            some(self.stands_for),
            self.by and as_table(self.by.rows(rows)),
        )

    def memo(self) -> "Rows":
        """All that a second pass needs, so that it neither hashes nor asks the model again."""
        return replace(self, table=None)  # type: ignore[arg-type]


def read_rows(
    batch: Batch, asker: Asker | None, for_model: Callable[[Table], Table], settings: Settings
) -> Rows:
    """Stored answers come before a model's. With neither, every row gets the same one."""
    table, given = batch.table, batch.by_row
    groups = hash_rows([read_column("groups", given["groups"])]) if "groups" in given else None
    weights = read_weights(given["sample_weight"]) if "sample_weight" in given else None
    if "model" in given:
        answers = read_answers(read_output(given["model"], table.n_rows), settings)
    else:
        blank = Answers(np.zeros(table.n_rows, np.uint16), (0,))
        answers = asker.ask(for_model(table)) if asker else blank
    answers = replace(answers, codes=answers.codes.astype(np.uint16))
    labels = _true_labels(given["y"], answers) if "y" in given else None
    positions = range(batch.start, batch.start + table.n_rows)
    return Rows(
        table, positions, batch.hashes, answers, labels, groups, weights, by=by_table(given)
    )


def by_table(by_row: Mapping[str, Any]) -> Table | None:
    own = {
        role.removeprefix(BY): cells.array for role, cells in by_row.items() if role.startswith(BY)
    }
    return as_table(pd.DataFrame(own)) if own else None


def _true_labels(cells: Any, answers: Answers) -> Column:
    if answers.is_score and (column := read_column("y", cells)).kind == "number":
        return column
    return read_labels("y", cells)


def concatenated(parts: Sequence[Rows]) -> Rows:
    def chained(name: str) -> Array | None:
        values = [getattr(part, name) for part in parts]
        return None if values[0] is None else np.concatenate(values)

    return Rows(
        stacked([part.table for part in parts]),
        np.concatenate([part.places for part in parts]),
        np.concatenate([part.hashes for part in parts]),
        joined([part.answers for part in parts]),
        parts[0].labels and joined_labels([part.labels for part in parts if part.labels]),
        chained("groups"),
        chained("weights"),
        by=parts[0].by and stacked([part.by for part in parts if part.by]),
    )
