"""The search for a segment: a few conditions under which rows go wrong more than expected.

A segment's evidence is the log likelihood that it gains by having a rate of its own, beside the
rest. Its price is about what the best of all such descriptions would gain by chance.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from glasstree.arrays import Array, Floats, Ints, Mask
from glasstree.fit.binning import bin_rows, choose_bins
from glasstree.fit.compiling import kernel
from glasstree.fit.lists.finishing import as_condition
from glasstree.fit.lists.samples import merged_bins
from glasstree.fit.training_set import TrainingSet
from glasstree.rules.conditions import Condition
from glasstree.workers import SERIAL

_COARSE_BINS, _MOST_COLUMNS = 16, 48
# How many segments of one, two and three conditions are narrowed further, and then refined.
_BEAM, _REFINED = (10, 4, 2), 2
# However many rows there are, words must earn their place: each keeps this much of the evidence.
_CONDITION, _BOUND, _DIGIT, _NAME = 0.88, 0.98, 0.999, 0.995
# A segment loses merit if it leaves less than this share of the rows outside.
_NARROW = 0.75
# Bounds that are close together are much the same try, so they count as this many at most.
_ONE_BOUND, _TWO_BOUNDS = 24, 600


class Stakes(NamedTuple):
    """Of each row or set of rows, counted in independent rows: it, its misses, those expected."""

    weight: Floats
    wrong: Floats
    expected: Floats


class Described(NamedTuple):
    conditions: tuple[Condition, ...]
    price: float


class _Asked(NamedTuple):
    """A condition over a column's bins, and the rows that meet it."""

    column: int
    allowed: Mask
    holds: Mask
    kept: float
    price: float


class _Segment(NamedTuple):
    worth: float
    asked: tuple[_Asked, ...]


class _Runs(NamedTuple):
    """The runs of bins that a condition may take, column after column. Some add the gaps."""

    start: Ints
    stop: Ints
    gaps: Mask
    kept: Floats
    price: Floats


def evidence(inside: Array, whole: Array) -> Floats:
    """From the `Stakes` of some segments and of all rows. 0 unless a segment is the worse side."""
    gained = np.zeros(inside.shape[1:])
    for weight, wrong, expected in (inside, (whole.T - inside.T).T):
        for seen, due in ((wrong, expected), (weight - wrong, weight - expected)):
            gained += seen * np.log(np.maximum(seen, 1e-9) / np.maximum(due, 1e-9))
    return np.where(inside[1] > inside[2] + 1e-9, gained, 0)


def usual_price(n_columns: int, n_conditions: int) -> float:
    return n_conditions * float(np.log(n_columns * _ONE_BOUND))


class Search:
    """A beam search in coarse bins. The best are then refined, and polished in fine bins."""

    def __init__(self, training: TrainingSet) -> None:
        self._features, self._bins = training.features, choose_bins(training, SERIAL)
        self._data = bin_rows(training, self._bins, SERIAL)
        self._column_price = np.log(len(self._bins.features))
        self._menus: dict[tuple[bytes, bool], tuple[_Runs, Ints]] = {}

    def best(self, stakes: Stakes) -> Described | None:
        self._stakes = np.column_stack(stakes)
        self._whole = self._stakes.sum(axis=0)
        level = self._narrowed((), most=_MOST_COLUMNS)
        if level and len(self._bins.features) > _MOST_COLUMNS:
            self._keep(sorted(each.asked[0].column for each in level))
            return self.best(stakes)
        found = level[:_REFINED]
        for width in _BEAM:
            narrower = (n for each in level[:width] for n in self._narrowed(each.asked, most=2))
            level = _best_first(narrower)
            found += level[:_REFINED]
        if not found:
            return None
        best = _best_first(map(self._refined, _best_first(found)[:_REFINED]))[0]
        for column in [each.column for each in best.asked]:
            others = tuple(each for each in best.asked if each.column != column)
            best = _best_first([best, *self._narrowed(others, np.array([column]), fine=True)])[0]
        # The condition that tells most by itself comes first.
        asked = sorted(best.asked, key=lambda each: -self._scored((each,)).worth)
        return Described(tuple(map(self._condition, asked)), sum(each.price for each in asked))

    def _keep(self, columns: list[int]) -> None:
        data, features = self._data, [self._bins.features[column] for column in columns]
        self._bins, self._menus = replace(self._bins, features=features), {}
        self._data = data._replace(
            codes=np.ascontiguousarray(data.codes[:, columns]),
            first_bin=np.cumsum([0, *np.diff(data.first_bin)[columns]]),
            is_category=data.is_category[columns],
        )

    def _refined(self, segment: _Segment) -> _Segment:
        """Each condition in turn is chosen again or dropped, while that gains anything."""
        for _ in range(3):
            before = segment.worth
            for old in segment.asked:
                others = tuple(each for each in segment.asked if each is not old)
                dropped = [self._scored(others)] if others else []
                segment = _best_first([segment, *dropped, *self._narrowed(others)])[0]
            if segment.worth <= before + 1e-6:
                break
        return segment

    def _scored(self, asked: tuple[_Asked, ...]) -> _Segment:
        inside = self._stakes.take(self._rows(asked), axis=0).sum(axis=0)
        kept, price = np.prod([each.kept for each in asked]), sum(each.price for each in asked)
        return _Segment(float(self._merit(inside) * kept - price), asked)

    def _merit(self, inside: Floats) -> Floats:
        """Most of the table is no segment, however safe the rest of it is."""
        outside = np.clip(1 - inside[0] / self._whole[0], 0, _NARROW)
        return np.asarray(evidence(inside, self._whole) * outside / _NARROW)

    def _rows(self, asked: Sequence[_Asked]) -> Ints:
        every = np.ones(len(self._stakes), bool)
        return np.flatnonzero(reduce(np.logical_and, (each.holds for each in asked), every))

    def _narrowed(
        self,
        asked: tuple[_Asked, ...],
        columns: Ints | None = None,
        most: int = 1,
        *,
        fine: bool = False,
    ) -> list[_Segment]:
        """With one more condition: the best on each of the `most` best columns."""
        data = self._data
        columns = np.arange(len(data.is_category)) if columns is None else columns
        runs, ends = self._menu(columns, fine=fine)
        sums = np.zeros((data.first_bin[-1], 3))
        _add_up(
            data.codes,
            data.first_bin,
            self._rows(asked).view(np.uint64),
            columns.astype(np.uint32),
            self._stakes,
            sums,
        )
        order = self._worst_categories_first(sums)
        running = np.zeros((3, len(sums) + 1))
        np.cumsum(sums.take(order, axis=0).T, axis=1, out=running[:, 1:])
        inside = running.take(runs.stop, axis=1) - running.take(runs.start, axis=1)
        with_gaps = np.flatnonzero(runs.gaps)
        gaps = data.first_bin[columns + 1][np.searchsorted(ends, with_gaps, "right") - 1] - 1
        inside[:, with_gaps] += sums[gaps].T
        worse = np.flatnonzero(inside[1] > inside[2] + 1e-9)
        kept, price = np.prod([each.kept for each in asked]), sum(each.price for each in asked)
        worth = np.full(len(runs.price), -np.inf)
        gained = self._merit(inside.take(worse, axis=1)) * runs.kept[worse] * kept
        worth[worse] = gained - runs.price[worse] - price
        by_column = np.maximum.reduceat(worth, ends[:-1])
        for each in asked:
            by_column[columns == each.column] = -np.inf
        found = []
        for at in np.argsort(-by_column, kind="stable")[:most].tolist():
            if by_column[at] > -np.inf:
                run = ends[at] + worth[ends[at] : ends[at + 1]].argmax()
                new = self._asked(int(columns[at]), _Runs(*(a[run] for a in runs)), order, sums)
                found.append(_Segment(float(by_column[at]), (*asked, new)))
        return found

    def _worst_categories_first(self, sums: Floats) -> Ints:
        """An order of all bins in which the best set of a column's categories is a run."""
        order, data = np.arange(len(sums)), self._data
        bins = np.flatnonzero(np.repeat(data.is_category, np.diff(data.first_bin)))
        if not len(bins):
            return order
        weight, wrong, expected = sums[bins].T
        # A category of a few rows is not trusted to be as bad as it looks.
        excess = (wrong - expected) / (expected + 2 * self._whole[1] / self._whole[0] + 1)
        column = np.searchsorted(self._data.first_bin, bins, "right")
        order[bins] = bins[np.lexsort((np.where(weight > 0, -excess, np.inf), column))]
        return order

    def _asked(self, column: int, run: _Runs, order: Ints, sums: Floats) -> _Asked:
        first, stop = self._data.first_bin[column : column + 2]
        allowed = np.zeros(stop - first, bool)
        allowed[order[int(run.start) : int(run.stop)] - first] = True
        allowed[-1] |= run.gaps
        if self._data.is_category[column]:
            present = sums[first:stop, 0] > 0
            allowed &= present
            # Those that no row here has go to the side that needs fewer words.
            if allowed[-2] or 2 * allowed.sum() > present.sum() + 1:
                allowed[:-1] |= ~present[:-1]
        holds = allowed.take(self._data.codes[:, column])
        return _Asked(column, allowed, holds, float(run.kept), float(run.price))

    def _condition(self, asked: _Asked) -> Condition:
        at = self._bins.features[asked.column]
        return as_condition(self._features, (at, self._bins.edges.get(at)), asked.allowed)

    def _menu(self, columns: Ints, *, fine: bool) -> tuple[_Runs, Ints]:
        """The runs of these columns, and where each column's start."""
        if (key := (columns.tobytes(), fine)) not in self._menus:
            parts = [self._column_runs(column, fine=fine) for column in columns.tolist()]
            runs = _Runs(*map(np.concatenate, zip(*parts, strict=True)))
            self._menus[key] = runs, np.cumsum([0, *(len(part.start) for part in parts)])
        return self._menus[key]

    def _column_runs(self, column: int, *, fine: bool) -> _Runs:
        first, stop = self._data.first_bin[column : column + 2]
        rows = np.bincount(self._data.codes[:, column], minlength=stop - first)
        edges = self._bins.edges.get(self._bins.features[column])
        runs = _sets(rows) if edges is None else _ranges(rows, edges.length, fine=fine)
        price = runs.price + self._column_price
        return _Runs(
            runs.start + first, runs.stop + first, runs.gaps, runs.kept * _CONDITION, price
        )


def _best_first(segments: Iterable[_Segment]) -> list[_Segment]:
    """One for each set of columns."""
    best: dict[frozenset[int], _Segment] = {}
    for each in sorted(segments, key=lambda each: -each.worth):
        best.setdefault(frozenset(asked.column for asked in each.asked), each)
    return [*best.values()]


def _sets(rows: Ints) -> _Runs:
    """The worst so many categories. The price is for all the sets of that size."""
    count = max(int(np.count_nonzero(rows)), 2)
    sizes = np.arange(1, count)
    choices = np.cumsum(np.log((count - sizes + 1) / sizes))
    named = np.minimum(sizes, count - sizes)
    return _Runs(0 * sizes, sizes, sizes < 0, _NAME ** np.minimum(named, 20), choices)


def _ranges(rows: Ints, lengths: Ints, *, fine: bool) -> _Runs:
    gap = len(rows) - 1
    digits = np.concatenate([[0], np.unique(lengths, return_inverse=True)[1], [0]])
    cuts = np.arange(gap + 1)
    if not fine and gap > _COARSE_BINS:
        merged = merged_bins(rows, np.append(digits[1:], 0.0), [], _COARSE_BINS)
        cuts = np.flatnonzero(np.diff(merged, prepend=-1))
    start, stop = (cuts[each] for each in np.triu_indices(len(cuts), 1))
    gaps = np.zeros(len(start), bool)
    if rows[gap]:
        # Each range with the gaps too, and the gaps alone.
        start, stop = np.r_[start, start, 0], np.r_[stop, stop, 0]
        gaps = np.arange(len(start)) >= len(gaps)
    bounds = (start > 0).astype(int) + (stop % gap > 0)
    tries = np.array([1, min(2 * gap - 2, _ONE_BOUND), min(gap**2 / 2, _TWO_BOUNDS)]).clip(min=1)
    kept = _BOUND ** (bounds + gaps) * _DIGIT ** (digits[start] + digits[stop])
    return _Runs(start, stop, gaps, kept, np.log(tries[bounds] * (1 + (rows[gap] > 0))))


@kernel
def _add_up(
    codes: Ints, first_bin: Ints, rows: Ints, columns: Ints, stakes: Floats, sums: Floats
) -> None:
    for row in rows:
        weight, wrong, expected = stakes[row, 0], stakes[row, 1], stakes[row, 2]
        for column in columns:
            at = np.uint64(first_bin[column]) + codes[row, column]
            sums[at, 0] += weight
            sums[at, 1] += wrong
            sums[at, 2] += expected
