"""The main job, step by step."""

import logging
from dataclasses import dataclass
from typing import Any

import numpy as np

from glasstree.arrays import Hashes, Ints
from glasstree.blackbox.adapters import adapt
from glasstree.blackbox.answers import as_array, read_answers
from glasstree.errors import GlasstreeError, ModelError, listing
from glasstree.fit.binning import MAX_CATEGORIES
from glasstree.fit.examples import Examples
from glasstree.fit.synthesis import synthesise
from glasstree.pipeline import inputs
from glasstree.pipeline.counting import count_rows, histograms
from glasstree.pipeline.learning import Synthetic, learn
from glasstree.pipeline.progress import Progress, silent
from glasstree.pipeline.querying import Asker, count_queries
from glasstree.pipeline.settings import Settings
from glasstree.pipeline.splitting import split_rows
from glasstree.table.columns import Column
from glasstree.table.features import Feature, describe
from glasstree.table.frames import Table
from glasstree.table.hashing import hash_rows
from glasstree.tree.cut import Cut
from glasstree.tree.surrogate import Origin, Surrogate
from glasstree.version import VERSION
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
    read = [feature.read(column) for feature, column in zip(features, columns, strict=True)]
    usable = {at: read[at] for at in allowed}
    for at in allowed:
        if features[at].other > MAX_CATEGORIES:
            raise GlasstreeError(
                f"Column {table.names[at]!r} has {features[at].other:,} categories, and the limit "
                f"is {MAX_CATEGORIES:,}. Raise min_category_rows, or leave it out of features."
            )
    notices = _unusable_notices([(features[at], columns[at]) for at in allowed], settings)
    n_queries = count_queries(settings.queries, box, len(fitted), table.names)

    synthetic = None
    if box is None:
        answers = read_answers(as_array(job.model, table.n_rows), settings.threshold)
        notices += _conflict_notices(hashes, answers.codes)
    else:
        asker = Asker(box, settings.threshold, job.progress)
        answers = asker.ask_table(table)
        notices += asker.wavering(table, answers)
        if n_queries:
            job.progress("Making synthetic rows", 0, 0)
            sources = synthesise(
                read, fitted, answers.codes[fitted], n_queries, settings.seed, workers
            )
            try:
                stage = f"Asking the model about {n_queries:,} synthetic rows"
                more = asker.ask_mixed(table, sources, stage).among(answers.classes)
                answers, synthetic = answers.among(more.classes), Synthetic(sources, more.codes)
            except ModelError as error:
                # Its message may quote a row, so it stays out of what is saved.
                logging.getLogger("glasstree").warning("Synthetic rows were refused. %s", error)
                notices.append("The model refused synthetic rows, so only real ones were used.")
        notices += sorted(box.notices)
    class_names = inputs.name_classes(answers.classes, job.class_names)
    n_classes = len(answers.classes)

    job.progress("Growing the tree", 0, 0)
    weights = np.ones(len(fitted), np.int32)
    real = Examples(features, usable, fitted[:, None], answers.codes[fitted], weights, n_classes)
    tree, cut = learn(real, synthetic, split.draw[fitted], settings, workers)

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
        synthetic_rows=len(synthetic.labels) if synthetic else 0,
        threshold=answers.threshold,
        settings=settings.model_dump(exclude={"threads"}),
        version=VERSION,
    )
    shapes = histograms(tree, usable, split.draw)
    return Surrogate(tree, counts, answers.classes, class_names, shapes, origin, (*notices,)), cut


def _conflict_notices(hashes: Hashes, codes: Ints) -> list[str]:
    """Stored predictions cannot be asked twice, but identical rows tell the same."""
    some = np.flatnonzero(hashes <= np.uint64(min(2**64 * 50_000 // len(hashes), 2**64 - 1)))
    _, first, same = np.unique(hashes[some], return_index=True, return_inverse=True)
    if (codes[some] == codes[some[first]][same]).all():
        return []
    return [
        "Some identical rows have different predictions: the model is random, or saw other "
        "columns. That caps the fidelity that any rules can reach."
    ]


def _unusable_notices(described: list[tuple[Feature, Column]], settings: Settings) -> list[str]:
    names = [f.name for f, column in described if column.categories and not f.categories]
    if not names:
        return []
    return [
        f"Rules cannot use the values of {listing(names)}: none is in "
        f"{settings.min_category_rows} fitted rows, and rarer ones are never named "
        "(see min_category_rows)."
    ]
