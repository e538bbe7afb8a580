"""Columns of a scoring log that give the predictions away: the true label, or the model's score."""

import numpy as np
import pandas as pd

from glasstree.pipeline.evidence import Evidence
from glasstree.pipeline.inputs import class_numbers
from glasstree.tree.surrogate import Surrogate


def repeating_columns(surrogate: Surrogate, evidence: Evidence) -> list[str]:
    """Those that tell the predictions by themselves, or that mostly equal them."""
    tree, missed = surrogate.tree, 1 - surrogate.counts.baseline[1]
    simplest = surrogate.best_cuts.at_most(len(surrogate.classes))
    used = tree.features_used(simplest.splitting)
    alone = len(used) == 1 and 1 - surrogate.counts.fidelity_of(simplest) < 0.1 * missed
    found = used if alone else []
    rows = evidence.rows[:: len(evidence.rows) // 5_000 + 1]
    for at, column in evidence.usable.items():
        codes, values = pd.factorize(column.values[rows])
        if len(values) > 2 * len(surrogate.classes):
            continue
        if column.kind == "category":
            values = np.array([*column.categories, "", ""], object)[values]
        same = (
            np.append(class_numbers(values, surrogate.classes, ()), -1)[codes]
            == evidence.answers.codes[rows]
        )
        if 1 - same.mean() < 0.7 * missed and at not in found:
            found.append(at)
    return [tree.features[at].name for at in found]
