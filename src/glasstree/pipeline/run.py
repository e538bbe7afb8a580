"""The main job, step by step."""

import sys
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from typing import Any

import numpy as np

from glasstree.arrays import Ints
from glasstree.blackbox.adapters import adapt
from glasstree.blackbox.answers import Answers, as_array, read_answers
from glasstree.blackbox.model import BlackBox
from glasstree.errors import GlasstreeError, listing
from glasstree.fit.examples import Examples
from glasstree.fit.fitting import Limits, fit_tree
from glasstree.pipeline import inputs
from glasstree.pipeline.counting import count_rows, histograms
from glasstree.pipeline.opening import cross_validate, opening_cut
from glasstree.pipeline.progress import Progress, silent
from glasstree.pipeline.settings import Settings
from glasstree.pipeline.splitting import split_rows
from glasstree.table.columns import Column
from glasstree.table.features import Feature, describe
from glasstree.table.frames import Table
from glasstree.table.hashing import hash_rows
from glasstree.tree.cut import Cut
from glasstree.tree.surrogate import Origin, Surrogate
from glasstree.workers import Workers


@dataclass(frozen=True)
class Job:
    model: Any
    table: Table
    settings: Settings
    y: Any = None
    groups: Any = None
    features: Any = None
    class_names: Any = None
    model_name: str | None = None
    data_name: str | None = None
    progress: Progress = silent


def run(job: Job) -> tuple[Surrogate, Cut]:
    with Workers(job.settings.threads) as workers:
        return _run(job, workers)


def _run(job: Job, workers: Workers) -> tuple[Surrogate, Cut]:
    table, settings = job.table, job.settings
    if not table.n_rows or not table.names:
        raise GlasstreeError(f"The table has no {'columns' if table.n_rows else 'rows'}.")
    box = adapt(job.model, settings.threshold)
    truth = None if job.y is None else inputs.per_row("y", job.y, table.n_rows)
    allowed = inputs.positions(table, table.names if job.features is None else job.features)
    if not allowed:
        raise GlasstreeError("features is empty, so the rules would have no column to use.")

    job.progress("Reading the table", 0, 0)
    columns = [table.column(at) for at in range(len(table.names))]
    hashes = hash_rows(columns, workers)
    groups = inputs.group_hashes(job.groups, table, columns)
    split = split_rows(hashes, groups, settings.holdout, settings.seed)
    fitted = np.flatnonzero(~split.heldout)
    features = tuple(
        workers.map(lambda c: describe(c, fitted, settings.min_category_rows), columns)
    )
    usable = {at: features[at].read(columns[at]) for at in allowed}
    notices = _unusable_notices([(features[at], columns[at]) for at in allowed], settings)

    answers = _ask(job, box)
    class_names = inputs.name_classes(answers.classes, job.class_names)
    n_classes = len(answers.classes)

    job.progress("Growing the tree", 0, 0)
    by_rank = _ranked_classes(answers.codes[fitted], n_classes)
    labels = np.argsort(by_rank).astype(np.int32)[answers.codes[fitted]]
    examples = Examples(
        features, usable, fitted[:, None], labels, np.ones(len(fitted), np.int32), n_classes
    )
    limits = Limits(
        settings.max_rules or sys.maxsize,
        sys.maxsize if settings.max_depth is None else settings.max_depth,
    )
    tree = fit_tree(examples, limits, workers)
    cut = Cut.whole(tree.shape)
    if settings.holdout:
        cut = opening_cut(tree, cross_validate(examples, split.draw[fitted], limits, workers))
    tree = replace(tree, prediction=by_rank[tree.prediction])

    job.progress("Counting", 0, 0)
    right = None if truth is None else inputs.model_is_right(truth, answers, class_names)
    if isinstance(right, str):
        notices.append(f"The model's accuracy is not shown: {right}.")
        right = None
    leaves = tree.route(usable, table.n_rows, tree.shape.splits, workers)
    counts = count_rows(tree, leaves, answers.codes, n_classes, split, right)
    if np.count_nonzero(counts.classes[0]) == 1:
        notices.append(f"The model always answers {class_names[answers.codes[0]]} on these rows.")
    if settings.threshold != 0.5 and answers.threshold is None:
        notices.append("threshold had no effect: the model gave no probability of one class.")
    origin = Origin(
        model=job.model_name or (box.name if box else "stored predictions"),
        data=job.data_name,
        fingerprint=f"{int(hashes.sum()):016x}",
        named_columns=table.named,
        synthetic_rows=0,
        threshold=answers.threshold,
        settings=settings.model_dump(exclude={"threads"}),
        version=version("glasstree"),
    )
    shapes = histograms(tree, usable, split.draw)
    return Surrogate(tree, counts, answers.classes, class_names, shapes, origin, (*notices,)), cut


def _ask(job: Job, box: BlackBox | None) -> Answers:
    n_rows, threshold = job.table.n_rows, job.settings.threshold
    if box is None:
        return read_answers(as_array(job.model, n_rows), threshold)
    report = partial(job.progress, "Asking the model")
    return box.ask(job.table.take, n_rows, threshold, lambda done: report(done, n_rows))


def _ranked_classes(codes: Ints, n_classes: int) -> Ints:
    """Classes by rows, then by first row, so that no tie in the tree hangs on their names."""
    first = np.full(n_classes, len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    return np.lexsort((first, -np.bincount(codes, minlength=n_classes)))


def _unusable_notices(described: list[tuple[Feature, Column]], settings: Settings) -> list[str]:
    names = [f.name for f, column in described if column.categories and not f.categories]
    if not names:
        return []
    return [
        f"Rules cannot use the values of {listing(names)}: none is in "
        f"{settings.min_category_rows} fitted rows, and rarer ones are never named "
        "(see min_category_rows)."
    ]
