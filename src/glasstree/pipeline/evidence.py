"""Real rows with the model's answers: what a tree is fitted to, and what later questions use."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from glasstree.arrays import Hashes, Ints, Label
from glasstree.blackbox.answers import Answers
from glasstree.blackbox.matching import unused_columns
from glasstree.blackbox.model import BlackBox
from glasstree.errors import GlasstreeError, listing
from glasstree.fit.binning import MAX_CATEGORIES
from glasstree.fit.examples import Examples
from glasstree.pipeline import inputs
from glasstree.pipeline.job import Job
from glasstree.pipeline.splitting import RowSplit
from glasstree.table.columns import Column
from glasstree.table.features import Feature, describe
from glasstree.table.frames import Table, as_table
from glasstree.table.hashing import hash_rows
from glasstree.workers import Workers

# Up to this many rows are put in the order of their hashes, so that their own order is no matter.
ORDERED_ROWS = 200_000


@dataclass(frozen=True, eq=False)
class Evidence:
    """`columns` are read in the terms of `features`. `truth` is numbered like the answers.

    `rows` stand for the whole table: all of them, or a fair draw from a weighted sample. A
    `streamed` table is a sample, and not in the order of its source.
    """

    table: Table
    features: tuple[Feature, ...]
    columns: Sequence[Column]
    hashes: Hashes
    split: RowSplit
    rows: Ints
    answers: Answers
    truth: Ints | None
    box: BlackBox | None
    streamed: bool = False

    @cached_property
    def fitted(self) -> Ints:
        return self.rows[~self.split.heldout[self.rows]]

    @cached_property
    def scored(self) -> Ints:
        """The held-out rows, or all rows if none are."""
        heldout = self.rows[self.split.heldout[self.rows]]
        return heldout if len(heldout) else self.rows

    @cached_property
    def usable(self) -> dict[int, Column]:
        return {at: self.columns[at] for at, feature in enumerate(self.features) if feature.usable}

    def unchanged(self) -> bool:
        """An array is not copied, so its owner may have written to it since."""
        rows = self.rows[:: len(self.rows) * len(self.features) // 50_000 + 1]
        table = as_table(self.table.rows(rows))
        now = hash_rows([table.column(at) for at in range(len(table.names))])
        return bool((now == self.hashes[rows]).all())

    def examples(self, rows: Ints, labels: Ints, n_classes: int) -> Examples:
        weights = np.ones(len(rows), np.int32)
        return Examples(self.features, self.usable, rows[:, None], labels[rows], weights, n_classes)

    def among(self, classes: Sequence[Label]) -> "Evidence":
        """The same, with further classes after those it has."""
        return replace(self, answers=self.answers.among([*self.answers.classes, *classes]))


def in_hash_order(hashes: Hashes, codes: Ints) -> Ints:
    if len(hashes) > ORDERED_ROWS:
        return np.arange(len(hashes))
    return np.lexsort((codes, hashes))


def read_for_rules(
    job: Job,
    box: BlackBox | None,
    table: Table,
    columns: Sequence[Column],
    fitted: Ints,
    groups: Hashes | None,
    workers: Workers,
) -> tuple[tuple[Feature, ...], list[Column], list[str]]:
    """The features, the columns in their terms, and a notice of any that rules cannot use."""
    allowed = set(inputs.positions(table, table.names if job.features is None else job.features))
    if not allowed:
        raise GlasstreeError("features is empty, so the rules would have no column to use.")
    notices = []
    ignored = (
        unused_columns([box], table.names) if box and table.named and job.features is None else []
    )
    if ignored:
        allowed -= set(inputs.positions(table, ignored))
        notices.append(f"No rule uses {listing(ignored)}, which the model does not take.")
    least = job.settings.min_category_rows
    described = describe(columns, fitted, least, workers, None if job.groups is None else groups)
    read = [feature.read(column) for feature, column in zip(described, columns, strict=True)]
    features = tuple(
        feature if at in allowed else replace(feature, categories=(), usable=False)
        for at, feature in enumerate(described)
    )
    for feature in features:
        if feature.other > MAX_CATEGORIES:
            raise GlasstreeError(
                f"Column {feature.name!r} has {feature.other:,} categories, and the limit is "
                f"{MAX_CATEGORIES:,}. Raise min_category_rows, or leave it out of features."
            )
    unnamed = [
        table.names[at]
        for at in sorted(allowed)
        if columns[at].categories and not features[at].categories
    ]
    notice = (
        f"Rules cannot use the values of {listing(unnamed)}: none is in {least} fitted rows"
        f"{' and two groups' * (job.groups is not None)}, "
        "and rarer ones are never named (see min_category_rows)."
    )
    return features, read, [*notices, notice] if unnamed else notices
