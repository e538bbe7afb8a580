"""The few features that a reviewer should look at. `web/src/review/features.ts` has its twin."""

import numpy as np

from glasstree.arrays import Array, Floats
from glasstree.rules.rules import Rules
from glasstree.rules.surrogate import Surrogate

# Of the columns outside the rules, so many are flagged, if the model reacts on this share of rows.
_MOST_HIDDEN, _NOTICEABLE = 3, 0.002
# Up to this many rules on one column, or one for each class, must leave so little unexplained.
_FEW_RULES, _UNEXPLAINED = 8, 0.15


def feature_flags(surrogate: Surrogate, rules: Rules, importance: Floats) -> Array:
    """`importance` is out of 1."""
    flags, in_rules = np.full(len(importance), "", object), rules.by_feature() > 0
    if (deciding := deciding_feature(surrogate)) is not None:
        flags[deciding] = "possible leak"
    if shuffled := surrogate.permutation:
        hidden = (flags == "") & ~in_rules & (shuffled.change >= _NOTICEABLE)
        ranked = np.argsort(-shuffled.reaction, kind="stable")
        flags[ranked[hidden[ranked]][:_MOST_HIDDEN]] = "model only"
        flags[in_rules & (importance > shuffled.stand_in_above)] = "stand-in"
    return flags


def deciding_feature(surrogate: Surrogate) -> int | None:
    """One that all but gives the model's answers by itself, though there are others."""
    cuts, most = surrogate.cuts, max(_FEW_RULES, len(surrogate.target))
    if len(cuts.features) < 2:
        return None
    for size in cuts.sizes[(cuts.sizes > 1) & (cuts.sizes <= most)][::-1].tolist():
        if len((rules := cuts.at_most(size)).used) == 1:
            own = surrogate.on(rules)
            r2, fidelity = own.r2(rules.nodes), own.tally.overall(rules.nodes)
            left, whole = 1 - (r2 or fidelity).share, 1 if r2 else 1 - own.baseline[1]
            return rules.used[0] if left < _UNEXPLAINED * whole else None
    return None
