"""Rows as small whole numbers: a bin for each range or category, and a last one for gaps."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from glasstree.arrays import Array, Floats, Ints, Mask
from glasstree.errors import GlasstreeError
from glasstree.fit.compiling import kernel, record
from glasstree.fit.objective import SCORE_STEPS
from glasstree.fit.thresholds import Edges, choose_edges
from glasstree.fit.training_set import TrainingSet
from glasstree.table.columns import bound
from glasstree.workers import Workers, blocks

# Their codes, and those of "other" and a gap, fit in 16 bits.
MAX_CATEGORIES = 65_000
_MOST_EDGES, _FEWEST_EDGES = 254, 15
# Edges come from about this many rows, which places each to a fraction of a bin.
_EDGE_ROWS = 40_000
# Each column is read in turn, so a block of an array's rows should stay in the cache.
_BLOCK_ROWS = 8_192
# Thousands of columns by hundreds of classes get fewer bins, to keep a histogram near this size.
_HISTOGRAM_CELLS, _MOST_HISTOGRAM_CELLS = 8_000_000, 100_000_000


@record
class Binned(NamedTuple):
    """What the kernels see. Column `c` owns the histogram bins `first_bin[c]:first_bin[c + 1]`."""

    codes: Ints  # uint16, row by column: wide enough for a column of postcodes
    labels: Array  # int32 classes, or float32 scores in whole steps
    weights: Ints  # int32, with a total that also fits, as histograms of classes are int32
    first_bin: Ints
    is_category: Mask
    n_classes: int
    support: Ints  # int32: the real rows that each row stands for
    least: int  # the support that either side of a split needs

    def subset(self, rows: Ints) -> "Binned":
        by_row = ("codes", "labels", "weights", "support")
        return self._replace(**{name: getattr(self, name)[rows] for name in by_row})

    @property
    def every_row(self) -> Ints:
        return np.arange(len(self.labels), dtype=np.uint32)

    @property
    def steps(self) -> int:
        """What a row of weight 1 adds to the totals."""
        return SCORE_STEPS if self.labels.dtype.kind == "f" else 1

    def least_loss(self, rows: Ints) -> float:
        """What is left of these rows' loss if each has a rule of its own: a score is never pure."""
        if self.steps == 1:
            return 0
        scores = self.labels[rows].astype(float)
        return float((self.weights[rows] * scores * (1 - scores / self.steps)).sum())

    @property
    def widest(self) -> int:
        return int((self.first_bin[1:] - self.first_bin[:-1]).max(initial=1))


@dataclass(frozen=True)
class Bins:
    """Binned column `c` is the feature `features[c]`. A category feature has no edges."""

    features: list[int]
    edges: dict[int, Edges]


def choose_bins(
    training: TrainingSet, workers: Workers, *, every_row: bool = False, most: int = _MOST_EDGES
) -> Bins:
    features = list(training.columns)
    cells_each = _HISTOGRAM_CELLS // max(len(features) * training.n_classes, 1)
    most = min(max(cells_each, _FEWEST_EDGES), most)
    rows: Ints | slice = slice(None)
    if len(training) > 2 * _EDGE_ROWS and not every_row:
        rows = np.sort(np.random.default_rng(0).integers(len(training), size=_EDGE_ROWS))
    numeric = [at for at in features if training.features[at].kind != "category"]
    edges = workers.for_rows(len(training)).map(
        lambda at: choose_edges(training.values(at, rows), training.features[at].kind, most),
        numeric,
    )
    return Bins(features, dict(zip(numeric, edges, strict=True)))


def bin_rows(training: TrainingSet, bins: Bins, workers: Workers, least: int = 0) -> Binned:
    widths = [
        2 + (len(bins.edges[at].values) if at in bins.edges else training.features[at].other)
        for at in bins.features
    ]
    if sum(widths) * training.n_classes > _MOST_HISTOGRAM_CELLS:
        raise GlasstreeError(
            f"The columns have {sum(widths):,} categories and ranges, and there are "
            f"{training.n_classes:,} classes. The limit for their product is "
            f"{_MOST_HISTOGRAM_CELLS:,}. Use fewer features."
        )
    codes = np.empty((len(training), len(bins.features)), np.uint16)

    edges = {
        at: _padded(bound(own.values, training.columns[at].stored_as))
        for at, own in bins.edges.items()
    }

    def bin_block(rows: slice) -> None:
        found = np.empty(256, np.uint32)
        for column, at in enumerate(bins.features):
            values = training.values(at, rows)
            if at in bins.edges:
                numbers = values.astype(np.float64, copy=False)
                _find_bins(numbers, edges[at], widths[column] - 1, found, codes[rows], column)
            else:
                codes[rows, column] = values

    workers.map(bin_block, blocks(len(training), _BLOCK_ROWS))
    return Binned(
        codes,
        _engine_labels(training.labels),
        np.array(training.weights, np.int32),
        np.cumsum([0, *widths], dtype=np.int64),
        np.array([at not in bins.edges for at in bins.features], bool),
        training.n_classes,
        np.array(training.support, np.int32),
        least,
    )


def label_type(labels: Array) -> str:
    return "float32" if labels.dtype.kind == "f" else "int32"


def _engine_labels(labels: Array) -> Array:
    if labels.dtype.kind == "f":
        above = labels - labels.min()
        labels = np.rint(above / (above.max() or 1) * SCORE_STEPS)
    return np.array(labels, label_type(labels))


def _padded(edges: Floats) -> Floats:
    """To a power of two, for the search."""
    return np.append(edges, np.full(2 ** len(edges).bit_length() - len(edges), np.inf))


@kernel
def _find_bins(
    values: Floats, edges: Floats, gap: int, found: Ints, codes: Array, column: int
) -> None:
    """A binary search without branches, taking each step for many values so that they overlap."""
    for start in range(0, len(values), len(found)):
        part = values[start : start + len(found)]
        for at in range(len(part)):
            found[at] = 0
        step = len(edges) // 2
        while step:
            probe = edges[step - 1 :]
            for at in range(len(part)):
                found[at] += step * (probe[found[at]] < part[at])
            step //= 2
        for at in range(len(part)):
            codes[start + at, column] = found[at] if part[at] == part[at] else gap
