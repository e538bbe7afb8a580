"""The rows and the model that a later question needs: those of the run, or those given now."""

from dataclasses import replace
from typing import Any

from glasstree.blackbox.adapters import adapt
from glasstree.blackbox.answers import Answers
from glasstree.blackbox.model import BlackBox
from glasstree.errors import GlasstreeError, listing
from glasstree.pipeline import inputs
from glasstree.pipeline.evidence import Evidence, in_hash_order
from glasstree.pipeline.job import Job
from glasstree.pipeline.progress import on_standard_error
from glasstree.pipeline.querying import Asker
from glasstree.pipeline.reliance import measure_reliance
from glasstree.pipeline.run import answers_for, require_cells
from glasstree.pipeline.settings import Settings
from glasstree.pipeline.splitting import split_rows
from glasstree.table.features import column_order
from glasstree.table.frames import Table
from glasstree.table.hashing import hash_rows
from glasstree.table.parts import is_streamed
from glasstree.tree.surrogate import Reliance, Surrogate


def settings_of(surrogate: Surrogate) -> Settings:
    return Settings.checked(**surrogate.origin.settings)


def recall(
    question: str,
    surrogate: Surrogate,
    kept: Evidence | None,
    X: Any = None,
    model: Any = None,
    y: Any = None,
    groups: Any = None,
) -> Evidence:
    """Given rows are split as the run split its own, so the run's table gives the run's result."""
    if X is None and kept is None:
        raise GlasstreeError(
            f"{question} needs rows, which this explanation does not hold. Pass X."
        )
    if is_streamed(X):
        raise GlasstreeError(f"{question} takes a table in memory, such as a sample of this one.")
    if X is None and kept is not None:
        if not kept.unchanged():
            raise GlasstreeError("X has changed since it was explained. Pass it again.")
        if kept.streamed and (y is not None or (model is not None and adapt(model) is None)):
            raise GlasstreeError("Only a sample of a streamed table is held. Pass X with them too.")
        evidence = kept
        if model is not None:
            box = adapt(model, settings_of(surrogate).threshold)
            evidence = replace(kept, box=box, answers=_answers(surrogate, model, kept.table, box))
    else:
        job = Job(model_or_kept(question, model, kept), X, settings_of(surrogate), y, groups)
        job, table = job.in_memory()
        evidence, y = _gather(surrogate, job, table), job.y
    if y is None:
        return evidence
    return replace(evidence, truth=inputs.true_classes(y, evidence.answers, surrogate.class_names))


def model_or_kept(question: str, model: Any, kept: Evidence | None) -> Any:
    if model is None and (kept is None or kept.box is None):
        raise GlasstreeError(
            f"{question} needs the model or its predictions, which this explanation does not "
            "hold. Pass model."
        )
    return kept.box if model is None and kept else model


def shuffled(surrogate: Surrogate, evidence: Evidence, rows_each: int) -> Reliance:
    if evidence.box is None:
        raise GlasstreeError("Shuffling needs a model that can be asked. Pass model.")
    settings = settings_of(surrogate)
    with on_standard_error() as progress:
        asker = Asker(evidence.box, settings.threshold, progress)
        return measure_reliance(evidence, asker, rows_each, settings.seed)


def in_own_classes(surrogate: Surrogate, answers: Answers) -> Answers:
    """Numbered like the explanation's classes, and then by any that are new."""
    found = inputs.class_numbers(answers.classes, surrogate.classes, surrogate.class_names)
    if found.max() < 0 and len(surrogate.classes) > 1:
        raise GlasstreeError(
            f"The model answers {listing(answers.classes, 3)}, but the rules' classes are "
            f"{listing(surrogate.classes, 3)}."
        )
    own = (
        surrogate.classes[at] if at >= 0 else new
        for at, new in zip(found, answers.classes, strict=True)
    )
    return replace(answers, classes=tuple(own)).among(surrogate.classes)


def _answers(surrogate: Surrogate, model: Any, table: Table, box: BlackBox | None) -> Answers:
    return in_own_classes(
        surrogate, answers_for(Job(model, table, settings_of(surrogate)), table, box)
    )


def _gather(surrogate: Surrogate, job: Job, table: Table) -> Evidence:
    require_cells(table.n_rows, len(table.names))
    features, origin, settings = surrogate.tree.features, surrogate.origin, job.settings
    order = column_order(table, features, range(len(features)), by_name=origin.named_columns)
    if order != list(range(len(table.names))):
        table = table.select([table.names[at] for at in order])
    columns = [table.column(at) for at in range(len(features))]
    hashes = hash_rows(columns)
    if origin.grouped and job.groups is None and origin.is_table(int(hashes.sum())):
        raise GlasstreeError(
            "These rows were held out by group. Pass groups, to hold out the same."
        )
    groups = inputs.group_hashes(job.groups, table.n_rows)
    split = split_rows(hashes, groups, settings.holdout, settings.seed)
    box = adapt(job.model, settings.threshold)
    answers = _answers(surrogate, job.model, table, box)
    read = [feature.read(column) for feature, column in zip(features, columns, strict=True)]
    rows = in_hash_order(split.unit if groups is None else hashes, answers.codes)
    return Evidence(table, features, read, hashes, split, rows, answers, None, box)
