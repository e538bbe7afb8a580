"""Binned rows as lists are searched on them: in coarse bins at first, and in fine ones last."""

from typing import NamedTuple

import numpy as np

from glasstree.arrays import Array, Floats, Ints
from glasstree.fit.binning import Binned
from glasstree.fit.lists.draft import ListDraft, Sample, as_bits
from glasstree.fit.thresholds import Edges

_COARSE_BINS, _FEW_CATEGORIES = 32, 12
# A name must gain this many real rows, times the logarithm of how far categories are more than few.
_LUCK = 0.7
# As shares of a condition's price: a bound, each further digit of it, and a name or "or missing".
_BOUND, _DIGIT, _NAME = 0.2, 0.02, 0.1


class Grid(NamedTuple):
    """For each column: which bin each of the binned rows' own falls in, and each one's prices."""

    bins: list[Ints]
    wording: list[Floats]
    luck: list[Floats]

    def sample(self, data: Binned, fewest: int = 0) -> Sample:
        n_rows = len(data.labels)
        by_column = np.zeros((len(self.bins), -(-n_rows // 64) * 64), np.uint16)
        for own, bins, codes in zip(by_column, self.bins, data.codes.T, strict=True):
            own[:n_rows] = bins.astype(np.uint16)[codes]
        return Sample(
            np.ascontiguousarray(by_column[:, :n_rows].T),
            by_column,
            data.labels,
            data.weights.astype(float),
            np.array([as_bits(data.labels == label) for label in range(data.n_classes)]),
            np.cumsum([0, *map(len, self.wording)]),
            data.is_category,
            np.concatenate(self.wording),
            np.concatenate(self.luck),
            data.support,
            data.least,
            fewest,
        )

    def refined(self, draft: ListDraft) -> ListDraft:
        """The same conditions over the rows' own bins. Their rows are still to be marked."""
        allowed = np.zeros((*draft.column.shape, max(map(len, self.bins))), bool)
        for rule, slot in np.argwhere(draft.column >= 0).tolist():
            bins = self.bins[draft.column[rule, slot]]
            allowed[rule, slot, : len(bins)] = draft.allowed[rule, slot, bins]
        return draft._replace(allowed=allowed)


def fine_grid(data: Binned, edges: list[Edges | None], real_row: float = 0) -> Grid:
    """`real_row` is what one real row makes of the error."""
    wording, luck = [], []
    for own, width in zip(edges, np.diff(data.first_bin).tolist(), strict=True):
        luck.append(np.zeros(width))
        if own is None:
            # Among many categories some look special by chance, and synthetic rows inherit that.
            luck[-1][:-2] = _LUCK * real_row * np.log(max((width - 2) / _FEW_CATEGORIES, 1))
            wording.append(np.array([*[_NAME] * (width - 2), _NAME / 2, _NAME]))
        else:
            digits = np.unique(own.length, return_inverse=True)[1]
            wording.append(np.array([*(_BOUND + _DIGIT * digits), 0, _NAME]))
    return Grid([np.arange(len(own)) for own in wording], wording, luck)


def coarse_grid(data: Binned, fine: Grid, bounds: list[list[int]]) -> Grid:
    """Each column keeps its `bounds`. A bin is worded as its last bound, or all its categories."""
    grid = Grid([], [], [])
    rarer = data.labels != np.bincount(data.labels, data.weights).argmax()
    columns = zip(data.codes.T, fine.wording, fine.luck, data.is_category, bounds, strict=True)
    for codes, wording, luck, is_category, kept in columns:
        bins: Ints = np.arange(len(wording))
        if len(wording) > _COARSE_BINS * (1 + is_category) + 2:
            rows = np.bincount(codes, minlength=len(wording))
            if is_category:
                bins = _grouped(rows, np.bincount(codes, rarer, len(wording)))
            else:
                bins = merged_bins(rows, wording, kept, _COARSE_BINS)
        last = np.flatnonzero(np.diff(bins, append=-1))
        grid.bins.append(bins)
        grid.luck.append(np.bincount(bins, luck).astype(float))
        summed: Array = np.bincount(bins, wording)
        grid.wording.append(summed if is_category else wording[last])
    return grid


def merged_bins(rows: Ints, wording: Floats, kept: list[int], count: int) -> Ints:
    """Runs of a number's bins, which narrow towards the tails and end at the shortest bounds."""
    rank = np.cumsum(np.minimum(rows[:-1], rows.sum() / count) + 1e-9)
    even = rank[:-1] / rank[-1]
    along = count * (even + np.arccos(1 - 2 * even.clip(max=1)) / np.pi) / 2
    # The bound after a value that many rows share comes first, as nothing can stand in for it.
    crowded = np.maximum(rows[:-2], rows[1:-1]) > rows.sum() / count
    order = np.lexsort((np.abs(along % 1 - 0.5), wording[:-2], along.astype(int)))
    ends = np.array(crowded)
    ends[kept] = True
    ends[order[np.unique(along.astype(int)[order], return_index=True)[1]]] = True
    return np.cumsum([0, *ends, 1])


def _grouped(rows: Ints, rarer: Array) -> Ints:
    """Thousands of categories, in groups with about the same share of the rarer classes."""
    named = slice(len(rows) - 2)
    rising = np.argsort(
        (rarer[named] + rarer.sum() / rows.sum()) / (rows[named] + 1), kind="stable"
    )
    reached = np.cumsum(rows[rising] / rows.sum() + rarer[rising] / (rarer.sum() or 1) + 1e-9)
    groups = np.empty(len(rising), int)
    groups[rising] = np.unique((reached * _COARSE_BINS).astype(int), return_inverse=True)[1]
    return np.append(groups, groups.max() + np.array([1, 2]))
