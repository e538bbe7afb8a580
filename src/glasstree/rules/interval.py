"""How sure a share is: its 95% interval."""

import numpy as np

from glasstree.arrays import Array, Floats

Z_95 = 1.959963984540054


def ratio(part: Array | float, whole: Array | float) -> Floats:
    """NaN where there is nothing to divide by."""
    return np.asarray(part / np.where(np.greater(whole, 0), whole, np.nan))


def wilson(share: Floats, rows: Floats) -> tuple[Floats, Floats]:
    """The 95% Wilson interval of a share measured on so many independent rows."""
    pull = Z_95**2 / rows
    middle = (share + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return np.clip(middle - reach, 0, share), np.clip(middle + reach, share, 1)


def verdicts(low: Floats, high: Floats, level: float) -> Array:
    """Reliable or weak only when the whole interval lies on one side of the level."""
    return np.select([low >= level, high < level], ["reliable", "weak"], "uncertain")
