"""What a run knows of its rows, which it keeps for later questions."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from glasstree.arrays import Array, Ints
from glasstree.blackbox.asking import Asker
from glasstree.fit.encoding import Encoding
from glasstree.fit.training_set import TrainingSet
from glasstree.pipeline.count import Counter
from glasstree.pipeline.groups.coding import Grouping
from glasstree.pipeline.groups.counting import GroupCounter, group_codes
from glasstree.pipeline.holdout import Holdout
from glasstree.pipeline.owners import fine_columns, strict_owners
from glasstree.pipeline.request import ColumnUse, Request
from glasstree.pipeline.rows import Rows
from glasstree.pipeline.sample import Survey
from glasstree.pipeline.score_sums import ScoreSums
from glasstree.progress import Progress, silent
from glasstree.rules.origin import Kinship
from glasstree.rules.rules import Cuts, Rules
from glasstree.table.columns import Column
from glasstree.table.dummies import Naming
from glasstree.table.features import Feature
from glasstree.table.frames import Table, as_table
from glasstree.table.hashing import hash_rows
from glasstree.target import Target
from glasstree.workers import SERIAL, Workers

# Weights are whole numbers in training, with a mean in this range if they differ, and this total.
_MEAN_WEIGHTS, _MOST = (32, 1_024), 2e8


@dataclass(frozen=True, eq=False)
class Context:
    """Rows in the terms of `features` and `target`, and the model that can be asked about more.

    `table` is the user's whole table, unless it was streamed. `glimpse` is a few of the rows that
    stand for all as they are.
    """

    request: Request
    columns: ColumnUse
    survey: Survey
    rows: Rows
    glimpse: Ints
    holdout: Holdout
    table: Table | None
    target: Target
    features: tuple[Feature, ...] = ()
    groupings: tuple[Grouping, ...] = ()
    naming: Naming = field(default_factory=Naming)

    def named(self, naming: Naming) -> "Context":
        """With the rows' one-hot columns as one."""
        rows = self.rows
        return replace(
            self,
            naming=naming,
            rows=replace(rows, table=naming.view(rows.table)) if naming.merged else rows,
        )

    def as_features(self, columns: Sequence[str]) -> list[str]:
        """What the rows' table calls these real columns."""
        names, position = self.rows.table.names, self.rows.table.position
        return [*dict.fromkeys(names[position[name]] for name in columns if name in position)]

    @cached_property
    def has_gaps(self) -> dict[str, bool]:
        """For each column that is a feature. An unknown pattern of dummies counts as a gap."""
        real, table = (
            dict(zip(self.columns.reading.hashed, self.survey.gaps.tolist(), strict=True)),
            self.rows.table,
        )
        return {
            name: real[name] if name in real else bool(table.column(name).values.min() < 0)
            for name in self.as_features([*real])
        }

    @cached_property
    def encoding(self) -> Encoding:
        return Encoding(self.features, self.usable)

    @cached_property
    def said(self) -> Array:
        return self.target.encode(self.rows.answers)

    @cached_property
    def read(self) -> Sequence[Column]:
        """Each of the rows' columns: in its feature's terms, where the rules may use it."""
        columns = self.rows.table.columns()
        own = zip(self.features, columns, strict=False)
        return [f.read(c) if f.usable else c for f, c in own] + columns[len(self.features) :]

    @cached_property
    def usable(self) -> dict[int, Column]:
        return {at: self.read[at] for at, feature in enumerate(self.features) if feature.usable}

    @cached_property
    def fine(self) -> list[Column]:
        return fine_columns(self.rows.table.columns(), self.glimpse)

    @cached_property
    def owners(self) -> Ints:
        """Strictly judged, counting from 0, and known only for the rows of the glimpse."""
        owners = np.zeros(len(self.rows), np.int32)
        strict = strict_owners(self.rows.units.owner, self.fine, self.glimpse)
        owners[self.glimpse] = pd.factorize(strict)[0]
        return owners

    @cached_property
    def group_codes(self) -> list[Ints]:
        return group_codes(self.groupings, self.rows)

    def unchanged(self) -> bool:
        """An array is not copied, so its owner may have written to it since. A sample is ours."""
        table, hashes = self.rows.table, self.rows.hashes
        if self.table is None:
            return True
        some = np.arange(0, len(hashes), len(hashes) * len(table.names) // 50_000 + 1)
        return bool((hash_rows(as_table(table.rows(some)).columns()) == hashes[some]).all())

    def revised(self, **fields: Any) -> "Context":
        """With the same rows and features, so that no column need be read again."""
        other = replace(self, **fields)
        other.__dict__["read"] = self.read
        return other

    @property
    def kinship(self) -> Kinship:
        holdout, hashed = self.holdout, self.columns.reading.hashed
        ignored = tuple(name for name in self.columns.ignored if name in hashed)
        return Kinship(
            ignored,
            tuple(holdout.copies.steps),
            holdout.run_rows,
            holdout.shortfall,
            holdout.cutoff,
            holdout.salt,
        )

    def stops(self, cuts: Cuts, workers: Workers = SERIAL) -> list[Ints]:
        """Where each row ends in each of the wholes, which every cut's questions ask again."""
        if cuts not in self._stops:
            n_rows = len(self.rows)
            self._stops[cuts] = cuts.whole.all_stops(cuts.wholes, self.usable, n_rows, workers)
        return self._stops[cuts]

    @cached_property
    def _stops(self) -> dict[Cuts, list[Ints]]:
        return {}

    def counter(self, wholes: Sequence[Rules]) -> Counter:
        sums = ScoreSums.of(self.rows, self.target, self.survey.n_rows)
        groups = GroupCounter(self.groupings, sums) if self.groupings else None
        return Counter(
            wholes, self.naming, self.target, self.holdout, self.survey.scale, sums, groups
        )

    def asker(self, progress: Progress = silent) -> Asker | None:
        box = self.request.box
        return Asker(box, self.columns.model, self.request.settings, progress) if box else None

    def training_set(self, rows: Ints, labels: Array, target: Target) -> TrainingSet:
        """`labels` are those of these `rows`."""
        weight = self.rows.weight[rows]
        whole = np.ones(len(rows), np.int32)
        if weight.min() < weight.max():
            mean = min(np.clip(weight.mean() / weight.min(), *_MEAN_WEIGHTS), _MOST / len(rows))
            whole = np.rint(weight * mean / weight.mean()).clip(min=1).astype(np.int32)
        stands_for = self.rows.stands_for
        support = np.ones(len(rows)) if stands_for is None else stands_for[rows]
        return TrainingSet(
            self.encoding.features,
            self.encoding.columns,
            rows[:, None],
            labels,
            whole,
            target,
            support.astype(np.int32),
        )
