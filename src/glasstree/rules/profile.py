"""What the table looked like, in outline, so that a later one can be set beside it."""

import zlib
from dataclasses import dataclass

import numpy as np

from glasstree.arrays import Floats, Ints
from glasstree.table.columns import Column, bound, label_text
from glasstree.table.features import Feature

# The values of a column that no rule uses are not kept. They are counted in so many buckets.
BUCKETS = 32


@dataclass(frozen=True)
class ColumnProfile:
    """The share of its `gaps`, and the `shares` of its other rows in each bin.

    They are as sure as those of so many independent `rows`. A number's bins end at `edges`, and
    `size` is the geometric mean of its values other than 0, whatever their sign. This share of
    all rows lies `outside` its `usual` range.
    """

    gaps: float
    shares: tuple[float, ...]
    rows: float
    edges: tuple[float, ...] = ()
    size: float | None = None
    usual: tuple[float, float] | None = None
    outside: float = 0


@dataclass(frozen=True)
class Profile:
    """`columns` are by feature. The model's answers tell as much as so many independent `rows`."""

    rows: float
    columns: dict[int, ColumnProfile]


def bins_of(
    feature: Feature, column: Column, edges: tuple[float, ...], *, named: bool
) -> tuple[Ints, int]:
    """Each row's bin, with -1 for a gap, and the number of bins.

    The last category is "other". Special values have a bin each, after the quantities.
    """
    if feature.kind != "category":
        read = feature.read(column)
        values = read.numbers()
        bins = np.searchsorted(bound(np.array(edges), read.stored_as), values)
        if feature.special:
            codes = feature.special_codes(read)
            bins = np.where(codes, len(edges) + codes, bins)
        return np.where(np.isnan(values), -1, bins), len(edges) + 1 + len(feature.special)
    if named:
        codes = feature.read(column).values.astype(np.intp)
        return np.where(codes == feature.gap, -1, codes), feature.gap
    column = feature.as_categories(column)
    texts = (label_text(label).encode(errors="replace") for label in column.categories)
    buckets = [zlib.crc32(text) % BUCKETS for text in texts]
    return np.array([*buckets, -1])[column.values], BUCKETS


def share_outside(values: Floats, weight: Floats, usual: tuple[float, float]) -> float:
    return round(float(weight @ ((values < usual[0]) | (values > usual[1])) / weight.sum()), 5)


def size_of(values: Floats, weight: Floats) -> float | None:
    some = np.isfinite(values) & (values != 0)
    logs = np.log(np.abs(values[some]))
    return float(f"{np.exp(np.average(logs, weights=weight[some])):.3g}") if len(logs) else None
