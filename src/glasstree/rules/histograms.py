"""The spread of a column, for the view to draw a condition over."""

from dataclasses import dataclass

import numpy as np

from glasstree.table.columns import Column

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


def histogram(column: Column) -> Histogram:
    if column.kind == "category":
        counts = np.bincount(column.values, minlength=len(column.categories) + 2)
        return Histogram(0, len(counts), tuple(counts.tolist()))
    values = column.numbers()
    values = np.sort(values[np.isfinite(values)]).clip(-1e300, 1e300)
    if not len(values):
        return Histogram(0, 1, (0,))
    # The ends are rounded percentiles, so they give away no one's extreme value.
    tail = len(values) // 100
    low, high = values[tail], values[-1 - tail]
    if low == high:
        low, high = values[0], values[-1]
    unit = _DAY if column.kind in ("date", "utc_date") and high - low > _DAY else 1
    whole = bool((values % unit == 0).all())
    wanted = max((high - low) / unit / _BARS, 1 if whole else abs(high) / unit * 1e-9, 1e-300)
    power = 10.0 ** np.floor(np.log10(wanted))
    step = unit * next(power * size for size in (1, 2, 5, 10) if power * size >= wanted)
    # Bars are closed above, as rules are.
    first, last = np.ceil(low / step) - 1, np.ceil(high / step)
    bars = (np.ceil(values.clip(low, high) / step) - 1 - first).astype(np.intp)
    return Histogram(float(first * step), float(last * step), tuple(np.bincount(bars).tolist()))
