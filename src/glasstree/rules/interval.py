"""How sure a share is: its 95% interval, allowing for weights and for rows that belong together.

`tested` and `hits` describe the scored rows, and those of them that agree. Along their last axis
stand the weight, the sum of squared weights, and the weight in each fold of units, if any.
`web/src/model/interval.ts` is the twin of this file.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from glasstree.arrays import Array, Floats

Z_95 = 1.959963984540054


@dataclass(frozen=True)
class Dependence:
    """Where there are folds: how alike the rows of one unit are taken to be until misses show it,
    from 0 to 1; and a factor on the variance, for having only so many units to judge by.
    """

    likeness: float = 1
    caution: float = 1


def student_95(freedom: float) -> float:
    """Student's t in place of `Z_95`. SciPy's would add a fifth of a second to a first run."""
    # With t = sqrt(freedom) * sinh(u), the density of u falls off fast whatever the freedom.
    ends, step = np.linspace(0, 30 / freedom + 8 / freedom**0.5, 2**13, retstep=True)
    mass = np.append(0, np.cumsum(np.cosh(ends[:-1] + step / 2) ** -freedom))
    return float(freedom**0.5 * np.sinh(np.interp(0.95 * mass[-1], mass, ends)))


class Figure(NamedTuple):
    """Shares with their 95% intervals, and the independent rows that those rest on."""

    share: Floats
    low: Floats
    high: Floats
    rows: Floats


def ratio(part: Array | float, whole: Array | float) -> Floats:
    """NaN where there is nothing to divide by."""
    return np.asarray(part / np.where(np.greater(whole, 0), whole, np.nan))


def effective_rows(tested: Floats, hits: Floats, pairs: Array, dependence: Dependence) -> Floats:
    """How many independent rows of equal weight would tell as much.

    `pairs` is the sum of each unit's squared weight. Without folds a unit's rows are taken to
    stand or fall together, as copies do.
    """
    weight, squares = tested[..., 0], tested[..., 1]
    share = ratio(hits[..., 0], weight)
    spread = hits[..., 1] * (1 - share) ** 2 + (squares - hits[..., 1]) * share**2
    # Heavy rows that gather on the rarer side cost more than their weights alone suggest.
    least = np.fmax(ratio(spread, squares * share * (1 - share)), 1)
    together = ratio(pairs, squares)
    cost = least * together
    if tested.shape[-1] > 2:
        assumed = least * (1 + dependence.likeness * (together - 1))
        seen, folds = fold_cost(tested, hits)
        estimate = (folds * seen + assumed) / (folds + 1)
        cost = np.clip(estimate * dependence.caution, least, cost)
    return ratio(weight**2, squares * cost)


def fold_cost(tested: Floats, hits: Floats) -> tuple[Floats, Floats]:
    """The variance between folds over that of independent rows, and how many folds show it."""
    weights, agreeing = tested[..., 2:], hits[..., 2:]
    share = ratio(hits[..., 0], tested[..., 0])
    apart = ((agreeing - share[..., None] * weights) ** 2).sum(axis=-1)
    unbiased = 1 - ratio((weights**2).sum(axis=-1), tested[..., 0] ** 2)
    seen = ratio(apart, unbiased * tested[..., 1] * share * (1 - share))
    folds = np.minimum((agreeing > 0).sum(axis=-1), (agreeing < weights).sum(axis=-1))
    return np.nan_to_num(seen), np.where(np.isnan(seen), 0, folds)


def wilson(share: Floats, rows: Floats) -> tuple[Floats, Floats]:
    """The 95% Wilson interval of a share measured on so many independent rows."""
    pull = Z_95**2 / rows
    middle = (share + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return np.clip(middle - reach, 0, share), np.clip(middle + reach, share, 1)


def verdicts(low: Floats, high: Floats, level: float) -> Array:
    """Reliable or weak only when the whole interval lies on one side of the level."""
    return np.select([low >= level, high < level], ["reliable", "weak"], "uncertain")
