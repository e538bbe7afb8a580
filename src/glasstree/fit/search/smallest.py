"""The smallest tree that parts the classes with a given few splits, by exhaustive search.

The splits of each column cut it into ranges. Every box of such ranges is solved once, from the
smallest up, so the cost is the number of boxes: at worst three to the power of the splits.
"""

from math import prod
from typing import NamedTuple

import numpy as np

from glasstree.arrays import Ints
from glasstree.fit.binning import Binned
from glasstree.fit.compiling import allocating_kernel
from glasstree.fit.draft import Draft, joined, leaf, part, stump, trace
from glasstree.target.classes import Classes

_MOST_BOXES = 45_000_000
# Thresholds with less than this share of the rows between them are tried as one.
_SLIVER = 0.01
_EMPTY, _MIXED = -1, -2


class _Axis(NamedTuple):
    """Nested splits of one column. A box spans some of the `len(splits) + 1` ranges between."""

    column: int
    splits: list[Ints]

    @property
    def spans(self) -> list[tuple[int, int]]:
        """First and last range, shortest first, so that a box comes after its parts."""
        last = len(self.splits)
        return [(low, low + more) for more in range(last + 1) for low in range(last + 1 - more)]


def smallest(draft: Draft, data: Binned) -> Draft | None:
    """None if there are too many boxes, or the splits leave classes mixed."""
    axes, rows = _axes(draft, data)
    sizes = [len(axis.spans) for axis in axes]
    if not axes or prod(sizes) > _MOST_BOXES:
        return None
    strides = np.cumprod([1, *sizes[:-1]])
    cells = np.zeros(len(rows), np.int64)
    # For each span of each axis: its splits, and how far back the two parts' boxes are.
    ways: list[list[tuple[int, int, int]]] = []
    for axis, stride in zip(axes, strides.tolist(), strict=True):
        ranges = np.array(axis.splits, np.int64).sum(axis=0)
        cells += stride * ranges[data.codes[rows, axis.column]]
        place = {span: stride * at for at, span in enumerate(axis.spans)}
        ways += [
            [(at, own - place[low, at], own - place[at + 1, high]) for at in range(low, high)]
            for (low, high), own in place.items()
        ]
    label = np.full(prod(sizes), _EMPTY, np.int16)
    label[cells] = data.labels[rows]
    if (label[cells] != data.labels[rows]).any():
        return None
    first_span = np.cumsum([0, *sizes])
    steps = np.array([way[1:] for span in ways for way in span])
    leaves = _solve(label, first_span, np.cumsum([0, *map(len, ways)]), steps)

    def build(box: int, rows: Ints) -> Draft:
        if label[box] != _MIXED:
            return leaf(data)
        best = [
            (stump(data, axes[number].column, axes[number].splits[at]), box - left, box - right)
            for number, stride in enumerate(strides)
            for at, left, right in ways[first_span[number] + box // stride % sizes[number]]
            if 0
            < leaves[box - left]
            < leaves[box]
            == int(leaves[box - left]) + int(leaves[box - right])
        ]
        # Of equally small trees, the one whose first split says most has the better small cuts.
        top, left, right = min(
            best, key=lambda way: Classes.impurity(trace(way[0], data, rows).totals)[1:].sum()
        )
        return joined(top, *map(build, (left, right), part(top, data, rows)))

    return build(len(label) - 1, rows.astype(np.uint32))


def _axes(draft: Draft, data: Binned) -> tuple[list[_Axis], Ints]:
    """The draft's splits as axes, and the rows outside the slivers between merged thresholds."""
    axes: list[_Axis] = []
    kept = np.ones(len(data.labels), bool)
    for column in np.unique(draft.column[draft.column >= 0]).tolist():
        width = data.first_bin[column + 1] - data.first_bin[column]
        rows = np.bincount(data.codes[:, column], minlength=width)
        chain: list[Ints] = []
        for sides in sorted(draft.sides[draft.column == column, :width], key=lambda s: -(rows @ s)):
            if chain and rows @ (sides != chain[-1]) < _SLIVER * len(kept):
                kept &= (sides == chain[-1])[data.codes[:, column]]
            elif chain and not rows @ (sides > chain[-1]):
                chain.append(sides)
            else:
                axes.append(_Axis(column, chain := [sides]))
    return axes, np.flatnonzero(kept)


@allocating_kernel
def _solve(label: Ints, first_span: Ints, first_way: Ints, steps: Ints) -> Ints:
    """The fewest leaves for each box. `label` comes in for the smallest boxes, and is filled."""
    leaves = np.zeros(len(label), np.uint8)
    span = first_span[:-1].copy()
    for box in range(len(label)):
        fewest = 255
        for own in span:
            for way in range(first_way[own], first_way[own + 1]):
                left, right = box - steps[way, 0], box - steps[way, 1]
                fewest = min(fewest, leaves[left] + leaves[right])
                if label[left] == label[right] or label[right] == _EMPTY:
                    label[box] = label[left]
                else:
                    label[box] = label[right] if label[left] == _EMPTY else _MIXED
        leaves[box] = fewest if label[box] == _MIXED else label[box] != _EMPTY
        for axis in range(len(span)):
            span[axis] += 1
            if span[axis] < first_span[axis + 1]:
                break
            span[axis] = first_span[axis]
    return leaves
