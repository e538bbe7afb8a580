"""The same passes over a Dask DataFrame. Rows and memos stay on the workers."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

import dask
import numpy as np
import pandas as pd

from glasstree.arrays import Hashes, Label
from glasstree.blackbox.model import BlackBox
from glasstree.errors import GlasstreeError
from glasstree.pipeline import inputs
from glasstree.pipeline.job import Job
from glasstree.pipeline.settings import Settings
from glasstree.pipeline.streaming.labelling import Batch, Memo, label
from glasstree.pipeline.streaming.passes import given_by_row
from glasstree.pipeline.streaming.sampling import Sample, merge_samples, sample_batch
from glasstree.pipeline.streaming.tallying import (
    Counting,
    Tally,
    count_copies,
    merge_tallies,
    tally_batch,
)
from glasstree.table.frames import Table, as_table
from glasstree.table.hashing import hash_rows

_FAN_IN = 8


class ClusterPasses:
    def __init__(self, job: Job, box: BlackBox | None) -> None:
        self._job, self._box = job, box
        self._inputs = job.input_columns([str(name) for name in job.X.columns])
        self._parts = job.X.to_delayed()
        self._memos: list[Any] = []

    def sample(self, size: int) -> Sample:
        self._job.progress("Drawing a sample on the cluster", 0, 0)
        # One task holds the model, so that it travels to each worker once.
        box = dask.delayed(self._box, traverse=False)
        given = {
            role: self._by_part(role, v) for role, v in given_by_row(self._job, self._box).items()
        }
        first = dask.delayed(partial(_first_pass, self._inputs, self._job.settings, size), nout=2)
        results = [
            first(part, box, {role: values[at] for role, values in given.items()})
            for at, part in enumerate(self._parts)
        ]
        sample = _reduced([found for _, found in results], partial(merge_samples, size=size))
        sample, *self._memos = _run(dask.persist, sample, *(memo for memo, _ in results))
        found: Sample | None = _run(dask.compute, sample)[0]
        if found is None:
            raise GlasstreeError("The table has no rows.")
        return found

    def copies(self, wanted: Hashes) -> Counter[tuple[int, Label]]:
        counts = (dask.delayed(_count_copies)(memo, wanted) for memo in self._memos)
        return sum(_run(dask.compute, *counts), Counter())

    def tally(self, counting: Counting) -> Tally:
        self._job.progress("Counting on the cluster", 0, 0)
        shared = dask.delayed(counting, traverse=False)
        second = dask.delayed(partial(_second_pass, self._inputs))
        tallies = [second(*pair, shared) for pair in zip(self._parts, self._memos, strict=True)]
        found: Tally = _run(dask.compute, _reduced(tallies, merge_tallies))[0]
        return found

    def for_model(self, rows: Any) -> Table:
        return as_table(rows)

    def _by_part(self, role: str, given: Any) -> list[Any]:
        if isinstance(given, str):
            return [given] * len(self._parts)
        if dask.is_dask_collection(given):
            if given.npartitions != len(self._parts):
                raise GlasstreeError(f"{role} must be partitioned like X.")
            return list(given.to_delayed())
        sizes = _run(dask.compute, *map(dask.delayed(len), self._parts))
        values = inputs.per_row(role, given, sum(sizes))
        return [values.iloc[start:stop] for start, stop in pairwise([0, *accumulate(sizes)])]


def _first_pass(
    names: list[str],
    settings: Settings,
    size: int,
    rows: pd.DataFrame,
    box: BlackBox | None,
    given: dict[str, Any],
) -> tuple[Memo | None, Sample | None]:
    if not len(rows):
        return None, None
    table = as_table(rows)
    beside = {
        role: table.cells(values)
        if isinstance(values, str)
        else inputs.per_row(role, values, len(rows))
        for role, values in given.items()
    }
    batch = Batch(table.select(names), beside)
    memo = label(batch, box, settings.threshold)
    return memo, sample_batch(batch, memo, size, settings.seed, {})


def _count_copies(memo: Memo | None, wanted: Hashes) -> Counter[tuple[int, Label]]:
    return Counter() if memo is None else count_copies(memo, wanted)


def _second_pass(
    names: list[str], rows: pd.DataFrame, memo: Memo | None, counting: Counting
) -> Tally | None:
    if memo is None:
        return None
    table = as_table(rows).select(names)
    # A shuffle may hand over a partition's rows in another order each time.
    hashes = hash_rows([table.column(at) for at in range(len(names))])
    order, before = np.argsort(hashes), np.argsort(memo.hashes)
    if not np.array_equal(hashes[order], memo.hashes[before]):
        raise GlasstreeError("A partition's rows changed between two reads. Persist X first.")
    return tally_batch(as_table(table.rows(order[np.argsort(before)])), memo, counting, None)


def _reduced(results: list[Any], merge: Callable[[Sequence[Any]], Any]) -> Any:
    """Merge on the workers, a few at a time. Empty partitions give None."""

    def merge_some(*some: Any) -> Any:
        present = [result for result in some if result is not None]
        return merge(present) if present else None

    while True:
        groups = (results[at : at + _FAN_IN] for at in range(0, len(results), _FAN_IN))
        results = [dask.delayed(merge_some)(*group) for group in groups]
        if len(results) == 1:
            return results[0]


def _run(action: Callable[..., Any], *tasks: Any) -> Any:
    try:
        return action(*tasks)
    except GlasstreeError:
        raise
    except Exception as error:
        raise GlasstreeError(f"Dask could not read or process a partition: {error}") from error
