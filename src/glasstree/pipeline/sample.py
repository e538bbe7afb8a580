"""The first pass: read every row, ask the model about it, and keep a seeded sample.

Each row has a key made from its position. The sample is the rows with the lowest keys, overall and
within each class, so it is the same however the table is partitioned. In memory it is all rows.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from glasstree.arrays import Floats, Hashes, Ints, Label, Mask
from glasstree.blackbox.asking import Asker
from glasstree.errors import GlasstreeError
from glasstree.pipeline.request import ColumnUse, Request
from glasstree.pipeline.rows import Rows, concatenated, read_rows
from glasstree.pipeline.weights import Scale
from glasstree.progress import silent
from glasstree.table.hashing import scramble
from glasstree.table.sources import Batch, Source

# A sample has this many rows. One that is larger than this counts as several.
SAMPLE_ROWS, _ROW_BYTES = 200_000, 1_024
# Beside the lowest keys overall, the classes share out this fraction of as many again.
_FOR_CLASSES, _FEWEST_EACH = 0.25, 100
# Dependence between rows is judged on this many, and histograms are drawn from them.
GLIMPSE_ROWS, _GLIMPSE_CELLS = 30_000, 20_000_000
_HIGHEST = 2**64 - 1


@dataclass(frozen=True)
class Survey:
    """A sample, and what is known of all rows: their `totals` by answer, and each column's `gaps`.

    `limits` has, for each answer, the highest key that could still get in.
    """

    sample: Rows
    totals: Counter[Label]
    hash_total: int
    gaps: Mask
    heaviest: float
    limits: dict[Label, int]

    def __len__(self) -> int:
        return len(self.sample)

    @property
    def n_rows(self) -> int:
        return self.totals.total()

    @property
    def scale(self) -> Scale:
        return Scale(self.heaviest, self.n_rows)

    def glimpse(self, seed: int) -> Ints:
        """Some of the sample's rows, in order, that stand for the table as they are."""
        size = min(GLIMPSE_ROWS, _GLIMPSE_CELLS // len(self.gaps))
        limit = min(_HIGHEST * size // self.n_rows, *self.limits.values(), _HIGHEST)
        return np.flatnonzero(_keys(self.sample, seed) <= np.uint64(limit))


def survey(source: Source, request: Request, columns: ColumnUse, size: int | None = None) -> Survey:
    settings, box, streamed = request.settings, request.box, source.table is None
    progress = silent if streamed else request.progress
    asker = Asker(box, columns.model, settings, progress, with_chances=True) if box else None
    for_model = source.for_model(asked=box is not None)
    sampler = _Sampler((size or SAMPLE_ROWS) if streamed else None, settings.seed)
    read = partial(read_rows, asker=asker, for_model=for_model, settings=settings)
    found = source.first_pass(columns.reading, partial(sampler.visit, read), sampler.merge)
    if not found.heaviest:
        raise GlasstreeError("sample_weight is 0 for every row.")
    rows = found.sample
    if len(rows) < found.n_rows:
        codes, classes = rows.answers.codes, rows.answers.classes
        totals = np.array([found.totals[label] for label in classes])
        rows = replace(rows, stands_for=totals[codes] / np.bincount(codes)[codes])
    if streamed:
        rows = replace(rows, table=for_model(rows.table))
    return replace(found, sample=rows)


@dataclass(frozen=True)
class _Sampler:
    """Without a `size`, every row is kept."""

    size: int | None
    seed: int

    def visit(
        self, read: Callable[[Batch], Rows], batch: Batch, so_far: Survey | None
    ) -> tuple[Rows, Survey]:
        rows = read(batch)
        classes, codes = rows.answers.classes, rows.answers.codes
        totals = Counter(
            dict(zip(classes, np.bincount(codes, None, len(classes)).tolist(), strict=True))
        )
        sample, limits = self._lowest(rows, so_far.limits if so_far else {})
        heaviest = 1.0 if rows.weights is None else float(rows.weights.max())
        found = Survey(sample, totals, int(rows.hashes.sum()), batch.gaps, heaviest, limits)
        return rows.memo(), found

    def merge(self, parts: Sequence[Survey]) -> Survey:
        if len(parts) == 1:
            return parts[0]
        totals: Counter[Label] = Counter()
        for part in parts:
            totals.update(part.totals)
        sample, limits = self._lowest(concatenated([part.sample for part in parts]), {})
        if sample.answers.is_score:
            totals = Counter({0: totals.total()})
        gaps = np.any([part.gaps for part in parts], axis=0)
        hash_total, heaviest = sum(p.hash_total for p in parts), max(p.heaviest for p in parts)
        return Survey(sample, totals, hash_total, gaps, heaviest, limits)

    def _lowest(self, rows: Rows, limits: dict[Label, int]) -> tuple[Rows, dict[Label, int]]:
        """The rows that get in, in the table's order, and the highest key that could."""
        if self.size is None:
            return rows, {}
        keys, classes = _keys(rows, self.seed), rows.answers.classes
        bounds = np.array([limits.get(label, _HIGHEST) for label in classes], np.uint64)
        near = np.flatnonzero(keys <= bounds[rows.answers.codes])
        near = near[np.argsort(keys[near])]
        keys, codes = keys[near], rows.answers.codes[near]
        room = np.maximum(rows.table.bytes_of(near) / _ROW_BYTES, np.ones(len(near)))
        overall = _last_key(keys, room, self.size)
        each = max(self.size * _FOR_CLASSES / len(classes), _FEWEST_EACH)
        by_class = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
        for code, own in enumerate(by_class):
            bounds[code] = min(max(_last_key(keys[own], room[own], each), overall), bounds[code])
        chosen = near[keys <= bounds[codes]]
        limits = dict(zip(classes, bounds.tolist(), strict=True))
        return rows.take(chosen[np.argsort(rows.places[chosen])]), limits


def _keys(rows: Rows, seed: int) -> Hashes:
    return scramble(rows.places.view(np.uint64), seed + 1)


def _last_key(keys: Hashes, room: Floats, size: float) -> int:
    """Among rising keys, that of the row with which the sample is full."""
    full = np.searchsorted(np.cumsum(room), size)
    return int(keys[full]) if full < len(keys) else _HIGHEST
