"""The spread of a column, for the view to draw a condition over. Its ends name no rare value."""

from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Context

import numpy as np
import pandas as pd

from glasstree.arrays import Floats, Ints
from glasstree.table.columns import Column, Kind

_BARS = 24
_DAY = 86_400_000_000


@dataclass(frozen=True)
class Histogram:
    """Rows in equal bins from `low` to `high`, whose end bins take in the tails.

    A category feature has a bin for each of its codes instead.
    """

    low: float
    high: float
    rows: tuple[int, ...]
    # The rows of each special value, which are in no bin.
    special: tuple[int, ...] = ()


BLANK = Histogram(0, 1, (0,))


def histogram(column: Column, rows: Ints, owners: Ints, least: int) -> Histogram:
    """Of some rows, whose `owners` count from 0. `least` of those reach each end."""
    if column.kind == "category":
        counts = np.bincount(column.values[rows], minlength=len(column.categories) + 2)
        return Histogram(0, len(counts), tuple(counts.tolist()))
    values = column.numbers(rows)
    needed, finite = owners_needed(least, owners.max() + 1), np.isfinite(values)
    values, owners = values[finite].clip(-1e300, 1e300), owners[finite]
    if len(values) < least or np.count_nonzero(np.bincount(owners)) < needed:
        return BLANK
    ordered, tail = np.sort(values), len(values) // 100
    safe = shared_range(values, owners, needed)
    inner = ordered[[tail, -1 - tail]].clip(min(safe), max(safe))
    start, stop = inner if inner[0] < inner[1] else sorted(safe)

    low, high, step = _grid(values, start, stop, column.kind)
    if any(
        is_rare(end, values, owners, needed) for end in [low, high, *[start] * int(start == stop)]
    ):
        low, high = _rounded_outwards(low, high, column.kind)
    n_bars = int(np.clip(np.rint((high - low) / step), 1, 2 * _BARS))
    # Bars are closed above, as rules are.
    bars = np.ceil((values.clip(low, high) - low) / (high - low) * n_bars - 1e-9).astype(int) - 1
    return Histogram(low, high, tuple(np.bincount(bars.clip(0, n_bars - 1), None, n_bars).tolist()))


def without_thin_ends(whole: Histogram, kind: Kind, fewest: int) -> Histogram:
    """For one that was made without regard to how few rows its end bins hold."""
    rows = np.array(whole.rows)
    first = int(np.searchsorted(np.cumsum(rows), fewest))
    last = len(rows) - 1 - int(np.searchsorted(np.cumsum(rows[::-1]), fewest))
    if first > last:
        return BLANK
    low, high = np.linspace(whole.low, whole.high, len(rows) + 1)[[first, last + 1]].tolist()
    if len(rows) == 1:
        # One value, which may be one record's however many rows have it.
        low, high = _rounded_outwards(low, high, kind)
    kept = np.bincount(np.arange(len(rows)).clip(first, last) - first, rows)
    return Histogram(low, high, tuple(kept.astype(int).tolist()))


def owners_needed(least: int, n_owners: int) -> int:
    """To name a value. Among fewer units than that, one that all of them have singles out none."""
    return min(least, max(n_owners, 2))


def is_rare(value: float, values: Floats, owners: Ints, needed: int) -> bool:
    return 0 < len(pd.unique(owners[values == value])) < needed


def shared_range(values: Floats, owners: Ints, needed: int) -> tuple[float, float]:
    """The lowest and the highest value that so many owners reach."""
    return _lowest_shared(values, owners, needed), -_lowest_shared(-values, owners, needed)


def _lowest_shared(values: Floats, owners: Ints, needed: int) -> float:
    """The lowest value that so many owners reach."""
    lowest = np.full(owners.max() + 1, np.inf)
    np.minimum.at(lowest, owners, values)
    return float(np.partition(lowest, needed - 1)[needed - 1])


def _grid(values: Floats, low: float, high: float, kind: Kind) -> tuple[float, float, float]:
    """A round step, and multiples of it below `low` and from `high` on."""
    unit = _DAY if kind in ("date", "utc_date") and high - low > _DAY else 1
    whole = bool((np.rint(values / unit) * unit == values).all())
    wanted = max((high - low) / unit / _BARS, abs(high) / unit * 1e-9, 1 if whole else 1e-300)
    power = 10.0 ** np.floor(np.log10(wanted))
    step = unit * next(power * size for size in (1, 2, 5, 10) if power * size >= wanted)
    return float((np.ceil(low / step) - 1) * step), float(np.ceil(high / step) * step), float(step)


def _rounded_outwards(low: float, high: float, kind: Kind) -> tuple[float, float]:
    """To three digits, or to the start of a month."""
    if kind in ("date", "utc_date"):
        months = np.array([low, high]).astype("M8[us]").astype("M8[M]") + np.array([0, 1])
        low, high = months.astype("M8[us]").astype(float).tolist()
        return low, high
    down, up = Context(3, ROUND_FLOOR), Context(3, ROUND_CEILING)
    return float(down.create_decimal(repr(low))), float(up.create_decimal(repr(high)))
