"""How many independent rows some rows are worth, going by how their values gather in units."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from glasstree.arrays import Array, Floats, Ints
from glasstree.pipeline.holdout import Holdout
from glasstree.pipeline.rows import Rows
from glasstree.rules.interval import Z_95, Figure, ratio, student_95, wilson


def unit_numbers(rows: Rows, some: Ints, holdout: Holdout) -> Ints | None:
    """From 0 on. None if each row is a unit of its own."""
    return None if holdout.single_rows else pd.factorize(rows.units.key[some])[0]


def independent_rows(values: Iterable[Array], weight: Floats, unit: Ints | None) -> float:
    """For the mean of each of the `values`, pooled.

    It lies between Kish's number for the units and that for the rows.
    """
    if not (total := weight.sum()):
        return 0
    of_units = weight if unit is None else np.bincount(unit, weight)
    most, fewest = total**2 / (weight @ weight), total**2 / (of_units @ of_units)
    if unit is None and weight.min() == weight.max():
        return float(len(weight))
    spread = variance = 0.0
    for each in values:
        apart = each - (weight @ each) / total
        sums = weight * apart if unit is None else np.bincount(unit, weight * apart)
        spread, variance = spread + weight @ apart**2 / total, variance + sums @ sums / total**2
    if not spread > 1e-300 or fewest < 2:
        return float(fewest)
    seen = float(np.nan_to_num(ratio(spread, variance), nan=most))
    if unit is None:
        return float(min(seen, most))
    # The spread of a few units is itself unsure.
    caution = (student_95(fewest - 1) / Z_95) ** 2 * fewest / (fewest - 1)
    return float(min(max(seen / caution, fewest), most))


def share_among(hit: Array, weight: Floats, unit: Ints | None) -> Figure:
    rows = independent_rows([hit], weight, unit) or np.nan
    share = ratio(weight @ hit, weight.sum()).clip(0, 1)
    return Figure(share, *wilson(share, np.array(rows)), np.array(rows))
