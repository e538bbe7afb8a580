"""Columns of a scoring log that give the predictions away: the true label, or the model's score."""

import numpy as np
import pandas as pd

from glasstree.pipeline.context import Context
from glasstree.rules.feature_flags import deciding_feature
from glasstree.rules.surrogate import Surrogate
from glasstree.target.classes import Classes


def _moving_with_the_score(context: Context) -> list[str]:
    rows = context.glimpse
    ranks = pd.Series(context.said[rows]).rank()
    numbers = (column for column in context.usable.values() if column.kind == "number")
    with np.errstate(invalid="ignore", divide="ignore"):
        return [
            c.name for c in numbers if abs(ranks.corr(pd.Series(c.numbers(rows)).rank())) > 0.995
        ]


def leaking_columns(surrogate: Surrogate, context: Context) -> list[str]:
    """Those that tell the predictions by themselves, or that mostly equal them."""
    cuts, target, missed = surrogate.cuts, surrogate.target, 1 - surrogate.baseline[1]
    if not isinstance(target, Classes):
        return _moving_with_the_score(context)
    found = [at for at in [deciding_feature(surrogate)] if at is not None]
    for at, column in context.usable.items():
        codes, values = pd.factorize(column.values[context.glimpse])
        if len(values) > 2 * len(target):
            continue
        if column.kind == "category":
            values = np.array([*column.categories, "", ""], object)[values]
        same = np.append(target.numbers(values), -1)[codes] == context.said[context.glimpse]
        if 1 - same.mean() < 0.7 * missed and at not in found:
            found.append(at)
    return [cuts.features[at].name for at in found]
