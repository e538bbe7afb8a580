"""The main job for a table that is never in memory whole."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import narwhals as nw
import numpy as np
import pandas as pd

from glasstree.arrays import Floats, Hashes, Ints
from glasstree.blackbox.adapters import adapt
from glasstree.blackbox.answers import Answers, label_answers
from glasstree.blackbox.model import BlackBox
from glasstree.errors import GlasstreeError
from glasstree.pipeline import inputs
from glasstree.pipeline.evidence import ORDERED_ROWS, Evidence, read_for_rules
from glasstree.pipeline.job import Job
from glasstree.pipeline.run import Fit, describe_run, fit, require_cells, run
from glasstree.pipeline.splitting import COMMON_SHARE, RowSplit, draw_units
from glasstree.pipeline.streaming.passes import LocalPasses, Passes
from glasstree.pipeline.streaming.sampling import Sample
from glasstree.pipeline.streaming.tallying import Counting, with_pairs
from glasstree.table.parts import open_parts
from glasstree.tree.counts import Counts, count_classes
from glasstree.tree.cut import Cut
from glasstree.tree.surrogate import Surrogate
from glasstree.workers import Workers

SAMPLE_ROWS, _SAMPLE_CELLS = ORDERED_ROWS, 20_000_000
_MOST_WEIGHT = 1e9


@contextmanager
def open_passes(job: Job, workers: Workers) -> Iterator[tuple[Passes, BlackBox | None, int]]:
    """Gives the passes, the model if there is one, and the size of sample that suits the table."""
    stored = isinstance(job.model, str) or (
        nw.dependencies.is_dask_dataframe(job.X) and hasattr(job.model, "dask")
    )
    box = None if stored else adapt(job.model, job.settings.threshold)

    def size(names: list[str]) -> int:
        require_cells(1, len(job.input_columns(names)))
        return min(SAMPLE_ROWS, _SAMPLE_CELLS // len(job.input_columns(names)))

    if nw.dependencies.is_dask_dataframe(job.X):
        from glasstree.pipeline.streaming.cluster import ClusterPasses

        yield ClusterPasses(job, box), box, size([str(name) for name in job.X.columns])
        return
    with open_parts(job.X) as source, TemporaryDirectory(prefix="glasstree-") as scratch:
        require_cells(source.n_rows, len(source.names))
        yield LocalPasses(source, job, box, Path(scratch), workers), box, size(source.names)


def run_streamed(job: Job, workers: Workers) -> tuple[Surrogate, Cut, Evidence]:
    with open_passes(job, workers) as (passes, box, size):
        sample = passes.sample(size)
        n_rows = sample.totals.total()
        if isinstance(job.model, str):
            job = replace(job, model_name=job.model_name or f"column “{job.model}”")
        if n_rows <= size:
            # The sample is the whole table, so nothing is left to weigh or to stream.
            every = np.repeat(np.arange(len(sample.marks)), sample.marks["copies"])
            job, answers = _on_sample(job, passes, box, sample, every)
            surrogate, cut, evidence = run(job, workers, answers)
            return surrogate, cut, replace(evidence, streamed=True)

        marks, common = _weighed(sample, passes, job)
        job, answers = _on_sample(job, passes, box, sample, marks.index.to_numpy())
        found = _fit_sample(job, box, answers, marks, n_rows, workers)
        counts, notices = _count_all(job, passes, found, marks, common)
        drawn = (
            f"The tree was grown on a sample of {len(marks):,} rows, which also gives the "
            "histograms and blind spots. Rows and fidelity count every row."
        )
        found = replace(found, notices=[*found.notices, drawn, *notices])
        return (
            describe_run(job, found, counts, sample.fingerprint),
            found.cut,
            replace(found.evidence, streamed=True),
        )


def _on_sample(
    job: Job, passes: Passes, box: BlackBox | None, sample: Sample, rows: Ints
) -> tuple[Job, Answers]:
    """The job as one for some rows of the sample, with their answers."""
    assert sample.rows is not None
    marks = sample.marks.iloc[rows]
    answers = label_answers(
        marks["label"].to_numpy(), box.classes if box else (), list(sample.totals)
    )
    job = replace(
        job,
        X=passes.for_model(sample.rows.iloc[rows].reset_index(drop=True)),
        model=box or marks["label"],
        y=None if job.y is None else marks["y"],
        groups=None if job.groups is None else inputs.Hashed(marks["group"].to_numpy()),
        drop=(),
    )
    return job, replace(answers, threshold=sample.threshold)


def _weighed(sample: Sample, passes: Passes, job: Job) -> tuple[pd.DataFrame, Hashes]:
    """The sample's marks with the `weight` of rows that each stands for, and the common blocks.

    A common block gets one mark for each answer, with its exact number of copies.
    """
    marks, n_rows = sample.marks, sample.totals.total()
    suspects = marks["hash"][marks["common"]].unique()
    copies = passes.copies(np.asarray(suspects)) if len(suspects) else {}
    sizes = pd.Series(copies, dtype=int).groupby(lambda pair: pair[0]).sum()
    common = np.array([block for block, n in sizes.items() if n > COMMON_SHARE * n_rows], np.uint64)
    in_common = marks["hash"].isin(common)
    blocks = marks[in_common].drop_duplicates(["hash", "label"])
    exact = [copies[pair] for pair in zip(blocks["hash"].tolist(), blocks["label"], strict=True)]
    blocks = blocks.assign(
        copies=np.array(exact, np.int64), weight=np.array(exact, float), common=True
    )

    others = marks[marks["lowest"] & ~in_common]
    remaining = pd.Series(sample.totals).sub(blocks.groupby("label")["copies"].sum(), fill_value=0)
    scale = (remaining / others.groupby("label")["copies"].sum()).to_dict()
    others = others.assign(weight=others["copies"] * others["label"].map(scale), common=False)
    # Groups decide the split by themselves, so a common block needs no split of its own.
    return pd.concat([others, blocks]), common[: 0 if job.groups is not None else None]


def _fit_sample(
    job: Job,
    box: BlackBox | None,
    answers: Answers,
    marks: pd.DataFrame,
    n_rows: int,
    workers: Workers,
) -> Fit:
    settings, table = job.settings, job.X
    unit, common = marks["group"].to_numpy(), marks["common"].to_numpy()
    draw = draw_units(unit, settings.seed)
    split = RowSplit(unit, draw, (draw < settings.holdout) & ~common)
    weight: Floats = marks["weight"].to_numpy(float) * np.where(common, 1 - settings.holdout, 1)
    fitted = np.flatnonzero(~split.heldout)
    if not len(fitted) or (
        settings.holdout and len(fitted) == len(marks) and job.groups is not None
    ):
        raise GlasstreeError(
            "There are too few groups to hold some out. Try another seed or holdout."
        )

    columns = workers.map(table.column, range(len(table.names)))
    seen = np.repeat(
        fitted, marks["copies"].to_numpy()[fitted].clip(max=settings.min_category_rows)
    )
    features, read, notices = read_for_rules(job, box, table, columns, seen, unit, workers)
    step = max(weight.sum() / SAMPLE_ROWS, (marks["weight"] / marks["copies"]).max())
    fair = np.repeat(
        np.arange(len(marks)), np.diff((np.cumsum(weight) / step).astype(int), prepend=0)
    )
    evidence = Evidence(
        table, features, read, marks["hash"].to_numpy(), split, fair, answers, None, box
    )

    whole = np.rint(weight[fitted] * min(1, _MOST_WEIGHT / n_rows)).clip(min=1).astype(np.int32)
    real = replace(evidence.examples(fitted, answers.codes, len(answers.classes)), weights=whole)
    return fit(job, evidence, real, int(weight[fitted].sum()), notices, workers)


def _count_all(
    job: Job, passes: Passes, found: Fit, marks: pd.DataFrame, common: Hashes
) -> tuple[Counts, list[str]]:
    settings, evidence, tree = job.settings, found.evidence, found.tree
    classes = evidence.answers.classes
    tally = passes.tally(
        Counting(tree, classes, found.class_names, settings.holdout, settings.seed, common)
    )
    features = tuple(
        replace(f, has_gaps=f.has_gaps or at in tally.gaps) for at, f in enumerate(tree.features)
    )
    counts = replace(tally.counts, tree=replace(tree, features=features))
    notices = []
    if evidence.truth is None or tally.unlabelled:
        counts = replace(counts, model_right=None)
    if evidence.truth is not None and tally.unlabelled:
        notices.append(
            f"The model's accuracy is not shown: {tally.unlabelled:,} rows have no true label."
        )
    if not settings.holdout:
        return replace(counts, scored_classes=counts.classes), notices

    # The copies in a common block are alike, so holding some out is a matter of arithmetic.
    blocks = np.flatnonzero(np.isin(evidence.hashes, common))
    leaves = tree.route(evidence.usable, len(marks), tree.shape.splits)[blocks]
    held = np.rint(marks["copies"].to_numpy()[blocks] * settings.holdout).astype(np.int64)
    more = count_classes(tree.shape, leaves, evidence.answers.codes[blocks], len(classes), held)
    counts = replace(counts, scored_classes=counts.scored_classes + more)
    if not counts.scored[0]:
        raise GlasstreeError(
            "The table has too few different rows to hold some out. Set holdout=0."
        )
    return with_pairs(tally, counts), notices
