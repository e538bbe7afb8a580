"""The rows' weights: checked, and put on a scale on which their sums are exact."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from glasstree.arrays import Floats
from glasstree.errors import GlasstreeError
from glasstree.table.columns import read_column


@dataclass(frozen=True)
class Scale:
    """The heaviest row weighs 1, which also hides the weights' own unit.

    Weights become multiples of a step so small that all rows' sum just fits a float exactly.
    """

    heaviest: float
    n_rows: int

    def __call__(self, weights: Floats | None) -> Floats | None:
        steps = 2.0 ** (53 - self.n_rows.bit_length())
        return None if weights is None else np.rint(weights / self.heaviest * steps) / steps


def read_weights(cells: "pd.Series[Any]") -> Floats:
    if cells.isna().any():
        raise GlasstreeError("sample_weight is missing for some rows. Give each one, or 0.")
    column = read_column("sample_weight", cells)
    if column.kind not in ("number", "boolean"):
        raise GlasstreeError("sample_weight must hold numbers.")
    weights = column.numbers()
    if weights.min() < 0 or weights.max() == np.inf:
        fault = "negative" if weights.min() < 0 else "infinite"
        raise GlasstreeError(f"sample_weight is {fault} for some rows.")
    return weights
