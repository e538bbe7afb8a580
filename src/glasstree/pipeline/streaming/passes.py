"""The passes over a Parquet table, on this machine's threads."""

import pickle
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from threading import Lock
from typing import Any, Protocol

from glasstree.arrays import Hashes, Label
from glasstree.blackbox.model import BlackBox
from glasstree.pipeline import inputs
from glasstree.pipeline.job import Job
from glasstree.pipeline.streaming.labelling import Batch, Memo, label
from glasstree.pipeline.streaming.sampling import Sample, merge_samples, sample_batch
from glasstree.pipeline.streaming.tallying import (
    Counting,
    Tally,
    count_copies,
    highest_unit,
    merge_tallies,
    tally_batch,
)
from glasstree.table.frames import Table, as_table
from glasstree.table.parts import ParquetPart, ParquetTable
from glasstree.workers import Workers


class Passes(Protocol):
    """`sample` comes first: it asks the model, and keeps what the other two need."""

    def sample(self, size: int) -> Sample: ...

    def copies(self, wanted: Hashes) -> Counter[tuple[int, Label]]: ...

    def tally(self, counting: Counting) -> Tally: ...

    def for_model(self, rows: Any) -> Table: ...


def given_by_row(job: Job, box: BlackBox | None) -> dict[str, Any]:
    given = {"model": None if box else job.model, "y": job.y, "groups": job.groups}
    return {role: values for role, values in given.items() if values is not None}


class LocalPasses:
    """Memos wait in the `scratch` folder, so that memory does not grow with the rows."""

    # Parts' results are merged this many at a time.
    _WAITING = 6

    def __init__(
        self, source: ParquetTable, job: Job, box: BlackBox | None, scratch: Path, workers: Workers
    ) -> None:
        self._source, self._job, self._box = source, job, box
        self._scratch, self._workers = scratch, workers
        self._inputs = job.input_columns(source.names)
        self._given = {
            role: values if isinstance(values, str) else inputs.per_row(role, values, source.n_rows)
            for role, values in given_by_row(job, box).items()
        }
        self._lock = Lock()

    def sample(self, size: int) -> Sample:
        settings, waiting, done = self._job.settings, [Sample()], 0

        def sample_part(part: ParquetPart) -> None:
            nonlocal done
            with self._memos_of(part).open("wb") as memos:
                for batch in self._batches(part):
                    self._job.progress("Drawing a sample", done, self._source.n_rows)
                    memo = label(batch, self._box, settings.threshold)
                    pickle.dump(memo, memos, protocol=5)
                    found = sample_batch(batch, memo, size, settings.seed, waiting[0].limits)
                    with self._lock:
                        waiting.append(found)
                        done += batch.table.n_rows
                        if sum(len(sample.marks) for sample in waiting[1:]) >= size // 2:
                            waiting[:] = [merge_samples(waiting, size)]

        self._workers.map(sample_part, self._source.parts)
        return merge_samples(waiting, size)

    def copies(self, wanted: Hashes) -> Counter[tuple[int, Label]]:
        memos = (memo for part in self._source.parts for memo in self._memos(part))
        return sum((count_copies(memo, wanted) for memo in memos), Counter())

    def tally(self, counting: Counting) -> Tally:
        names = [counting.tree.features[at].name for at in counting.used] or self._inputs[:1]
        waiting: list[Tally] = []
        highest, done = None, 0

        def tally_part(part: ParquetPart) -> None:
            nonlocal highest, done
            for table, memo in zip(part.batches(names), self._memos(part), strict=True):
                self._job.progress("Counting", done, self._source.n_rows)
                found = tally_batch(table, memo, counting, highest)
                with self._lock:
                    waiting.append(found)
                    done += table.n_rows
                    if len(waiting) > self._WAITING:
                        waiting[:] = [merge_tallies(waiting)]
                        highest = highest_unit(waiting[0])

        self._workers.map(tally_part, self._source.parts)
        return merge_tallies(waiting)

    def for_model(self, rows: Any) -> Table:
        return self._source.for_model(as_table(rows))

    def _batches(self, part: ParquetPart) -> Iterator[Batch]:
        named = [name for name in self._given.values() if isinstance(name, str)]
        start = part.start
        for table in part.batches(list(dict.fromkeys([*self._inputs, *named]))):
            rows = slice(start, start := start + table.n_rows)
            beside = {
                role: table.cells(given) if isinstance(given, str) else given.iloc[rows]
                for role, given in self._given.items()
            }
            yield Batch(table.select(self._inputs), beside, self._source.for_model)

    def _memos_of(self, part: ParquetPart) -> Path:
        return self._scratch / str(part.start)

    def _memos(self, part: ParquetPart) -> Iterator[Memo]:
        with self._memos_of(part).open("rb") as memos:
            while memos.peek(1):
                yield pickle.load(memos)
