"""The main job, step by step, for a table in memory."""

import logging
from dataclasses import dataclass, replace

import numpy as np

from glasstree.arrays import Hashes, Ints
from glasstree.blackbox.adapters import adapt
from glasstree.blackbox.answers import Answers, as_array, named_classes, read_answers
from glasstree.blackbox.model import BlackBox
from glasstree.errors import GlasstreeError, ModelError
from glasstree.fit.examples import Examples
from glasstree.pipeline import inputs
from glasstree.pipeline.counting import count_rows, histograms
from glasstree.pipeline.evidence import Evidence, in_hash_order, read_for_rules
from glasstree.pipeline.job import Job
from glasstree.pipeline.learning import learn, make_synthetic
from glasstree.pipeline.querying import Asker, plan_queries
from glasstree.pipeline.reliance import measure_reliance
from glasstree.pipeline.splitting import split_rows
from glasstree.table.frames import Table
from glasstree.table.hashing import hash_rows
from glasstree.tree.counts import Counts
from glasstree.tree.cut import Cut
from glasstree.tree.findings import AGREE, is_comparison
from glasstree.tree.surrogate import Origin, Reliance, Surrogate
from glasstree.tree.tree import Tree
from glasstree.version import VERSION
from glasstree.workers import Workers


@dataclass(frozen=True)
class Fit:
    """A tree before its rows are counted."""

    evidence: Evidence
    tree: Tree
    cut: Cut
    class_names: tuple[str, ...]
    synthetic_rows: int
    reliance: Reliance | None
    notices: list[str]


def run(
    job: Job, workers: Workers, answers: Answers | None = None
) -> tuple[Surrogate, Cut, Evidence]:
    """`answers` are the model's for the table, if it has given them already."""
    job, table = job.in_memory()
    evidence, notices = _gather(job, table, answers, workers)
    real = evidence.examples(evidence.fitted, evidence.answers.codes, len(evidence.answers.classes))
    found = fit(job, evidence, real, len(real), notices, workers)

    job.progress("Counting", 0, 0)
    evidence = found.evidence
    leaves = found.tree.route(evidence.usable, table.n_rows, found.tree.shape.splits, workers)
    counts = count_rows(found.tree, leaves, evidence.answers, evidence.split, evidence.truth)
    return describe_run(job, found, counts, int(evidence.hashes.sum())), found.cut, evidence


def answers_for(job: Job, table: Table, box: BlackBox | None) -> Answers:
    if box is None:
        return read_answers(
            as_array(job.model, table.n_rows), job.settings.threshold, named_classes(job.model)
        )
    return Asker(box, job.settings.threshold, job.progress).ask_table(table)


def require_cells(n_rows: int, n_columns: int) -> None:
    if not n_rows or not n_columns:
        raise GlasstreeError(f"The table has no {'columns' if n_rows else 'rows'}.")


def _gather(
    job: Job, table: Table, answers: Answers | None, workers: Workers
) -> tuple[Evidence, list[str]]:
    settings = job.settings
    require_cells(table.n_rows, len(table.names))
    box = adapt(job.model, settings.threshold)
    if job.y is not None:
        inputs.per_row("y", job.y, table.n_rows)

    job.progress("Reading the table", 0, 0)
    columns = workers.map(table.column, range(len(table.names)))
    hashes = hash_rows(columns, workers)
    groups = inputs.group_hashes(job.groups, table.n_rows)
    split = split_rows(hashes, groups, settings.holdout, settings.seed)
    fitted = np.flatnonzero(~split.heldout)
    features, read, notices = read_for_rules(job, box, table, columns, fitted, groups, workers)

    answers = answers or answers_for(job, table, box)
    if box is None:
        notices += _conflict_notices(hashes, answers.codes)
    rows = in_hash_order(split.unit if groups is None else hashes, answers.codes)
    return Evidence(table, features, read, hashes, split, rows, answers, None, box), notices


def fit(
    job: Job,
    evidence: Evidence,
    real: Examples,
    n_fitted: int,
    notices: list[str],
    workers: Workers,
) -> Fit:
    """Ask the model what else is needed, and grow the tree. `real` stands for `n_fitted` rows."""
    settings, box, notices = job.settings, evidence.box, notices.copy()
    synthetic = reliance = None
    if box is not None:
        asker = Asker(box, settings.threshold, job.progress)
        n_synthetic, shuffled_each = plan_queries(
            settings.queries, box, n_fitted, len(real.features)
        )
        notices += (wavering := asker.wavering(evidence.table, evidence.answers))
        try:
            if n_synthetic:
                synthetic = make_synthetic(
                    evidence, evidence.fitted, asker, n_synthetic, settings.seed, workers
                )
                evidence = evidence.among(synthetic.answers.classes)
            # A model that wavers would seem to use every column.
            if shuffled_each and not wavering:
                reliance = measure_reliance(evidence, asker, shuffled_each, settings.seed)
        except ModelError as error:
            # Its message may quote a row, so it stays out of what is saved.
            logging.getLogger("glasstree").warning("Synthetic rows were refused. %s", error)
            notices.append(
                "The model refused shuffled rows, so its use of each column is not measured."
                if synthetic
                else "The model refused synthetic rows, so only real ones were used."
            )
        notices += sorted(box.notices)
    class_names = inputs.name_classes(evidence.answers.classes, job.class_names)
    if job.y is not None:
        try:
            truth = inputs.true_classes(job.y, evidence.answers, class_names)
            evidence = replace(evidence, truth=truth)
        except inputs.UnusableLabels as error:
            notices.append(f"The model's accuracy is not shown. {error}")

    job.progress("Growing the tree", 0, 0)
    real = replace(real, n_classes=len(class_names))
    tree, cut = learn(real, synthetic, evidence.split.draw, settings, workers)
    asked = (len(synthetic.sources) if synthetic else 0) + (reliance.asked if reliance else 0)
    return Fit(evidence, tree, cut, class_names, asked, reliance, notices)


def describe_run(job: Job, found: Fit, counts: Counts, fingerprint: int) -> Surrogate:
    evidence, settings, notices = found.evidence, job.settings, found.notices.copy()
    answers = evidence.answers
    if is_comparison(answers.classes):
        differing = counts.rows[0] - counts.classes[0] @ np.equal(answers.classes, AGREE)
        notices.append(f"The two models disagree on {differing:,} of {counts.rows[0]:,} rows.")
    elif np.count_nonzero(counts.classes[0]) == 1:
        always = found.class_names[answers.codes[0]]
        notices.append(f"The model always answers {always} on these rows.")
    if settings.threshold != 0.5 and answers.threshold is None:
        notices.append("threshold had no effect: the model gave no probability of one class.")
    origin = Origin(
        model=job.model_name or (evidence.box.name if evidence.box else "stored predictions"),
        data=job.data_name,
        fingerprint=f"{fingerprint % 2**64:016x}",
        named_columns=evidence.table.named,
        grouped=job.groups is not None,
        synthetic_rows=found.synthetic_rows,
        threshold=answers.threshold,
        settings=settings.model_dump(exclude={"threads"}),
        version=VERSION,
    )
    shapes = histograms(counts.tree, evidence.usable, evidence.rows)
    return Surrogate(
        counts.tree,
        counts,
        answers.classes,
        found.class_names,
        shapes,
        origin,
        (*notices,),
        found.reliance,
    )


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
