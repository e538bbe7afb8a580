"""Where a column of numbers may be split: at short numbers, spread over its values."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from glasstree.arrays import Array, Floats, Ints
from glasstree.table.columns import Kind

_SECOND = 1_000_000
_TIME_STEPS = (86_400 * _SECOND, 3_600 * _SECOND, 60 * _SECOND, _SECOND, 1_000, 1)
_LARGEST = np.finfo(np.float64).max


class Edges(NamedTuple):
    """Rising thresholds. Of two, the one with the lower `length` is shorter to write."""

    values: Floats
    length: Ints


def choose_edges(values: Array, kind: Kind, most: int) -> Edges:
    """An edge between all distinct values or, if those are too many, `most` spread by rank."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if len(distinct) <= most + 1:
        return shortest_between(distinct[:-1], distinct[1:], kind)
    # A value that fills many bins' worth of rows still needs only one.
    rank = np.cumsum(np.minimum(counts, counts.sum() / most))
    even = np.linspace(0, 1, most + 1)
    # Bins narrow towards the tails, where rare classes tend to sit.
    spread = (even + (1 - np.cos(np.pi * even)) / 2) / 2
    ends = np.unique(np.searchsorted(rank, spread * rank[-1]).clip(max=len(distinct) - 1))
    edges = shortest_between(distinct[ends[:-1]], distinct[ends[1:]], kind)
    if values.dtype.kind == "f" and values.itemsize < 8:
        # No edge may be written like a value that lies just above it: see `_finite_gaps`.
        above = np.searchsorted(distinct.astype(np.float64), edges.values, side="right")
        alike = distinct[above] == edges.values.astype(values.dtype)
        edges.values[alike] = shortest_between(
            distinct[above[alike] - 1], distinct[above[alike]], kind
        ).values
    return edges


def short_quantiles(values: Floats, kind: Kind, parts: int) -> Floats:
    """Short numbers that cut finite values into about so many even parts, or fewer."""
    ordered, places = np.sort(values), np.arange(1, parts)[:, None] + [-0.15, 0.15]
    below, above = ordered[(places / parts * len(values)).astype(int)].T
    # Where one value fills the stretch, the cut comes after it.
    above = np.maximum(above, ordered[np.searchsorted(ordered, below, "right") % len(values)])
    apart = below < above
    return np.unique(shortest_between(below[apart], above[apart], kind).values)


def shortest_between(below: Array, above: Array, kind: Kind) -> Edges:
    """For each pair, the shortest `t` with `below ≤ t < above`; of those, the most central."""
    with np.errstate(all="ignore"):
        low, high = _finite_gaps(below, above)
        middle = low / 2 + high / 2
        # Where nothing shorter fits, the lower value itself always does.
        edges, length = low.copy(), np.full(len(low), np.iinfo(np.int32).max)
        waiting = np.arange(len(low))
        for rank, step, per in _steps(kind, low, high):
            offered = np.rint(middle[waiting] * per / step)
            offered -= offered * step / per >= high[waiting]
            offered = offered * step / per
            fits = (low[waiting] <= offered) & (offered < high[waiting])
            edges[waiting[fits]], length[waiting[fits]] = offered[fits] + 0.0, rank
            waiting = waiting[~fits]
            if not len(waiting):
                break
    return Edges(edges, length)


def _finite_gaps(below: Array, above: Array) -> tuple[Floats, Floats]:
    low, high = below.astype(np.float64), above.astype(np.float64)
    if above.dtype.kind == "f" and above.itemsize < 8:
        # A float32 shown as 0.2 is a little above 0.2, and must not fail a rule that says ≤ 0.2.
        high = np.where(np.isinf(high), high, high / 2 + np.nextafter(above, -np.inf) / 2)
    low = np.where(np.isinf(low), np.where(np.isinf(high), 0, high - np.abs(high) - 1), low)
    high = np.where(np.isinf(high), low + np.abs(low) + 1, high)
    return low.clip(-_LARGEST, _LARGEST), high.clip(-_LARGEST, _LARGEST)


def _steps(kind: Kind, low: Floats, high: Floats) -> Iterator[tuple[int, float, float]]:
    """Ever finer steps as fractions, because dividing by 1000 is exact and 0.001 is not."""
    if kind in ("date", "utc_date", "duration"):
        yield from ((rank, step, 1) for rank, step in enumerate(_TIME_STEPS))
    elif len(low):
        reach = max(np.abs(low).max(), np.abs(high).max(), 1e-300)
        for power in range(min(int(np.log10(reach)) + 1, 308), -308, -1):
            yield -power, 10.0 ** max(power, 0), 10.0 ** max(-power, 0)
