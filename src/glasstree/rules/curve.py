"""Fidelity against the number of rules, and the smallest size that reaches a given one."""

import warnings
from numbers import Real

import numpy as np

from glasstree.arrays import Array
from glasstree.errors import GlasstreeError
from glasstree.rules.surrogate import Surrogate

_NOT_FOR_THESE = {
    "r2": "r2 is for a score, and these rules imitate classes.",
    "recall": "recall is for rules with a class in focus.",
}


def curve(surrogate: Surrogate) -> dict[str, Array]:
    cuts, tallies = surrogate.cuts, surrogate.tallies
    fidelity, low, high, _ = surrogate.tally.of_hits(cuts.totals([each.hits for each in tallies]))
    columns = {"fidelity": fidelity, "fidelity_low": low, "fidelity_high": high}
    if surrogate.errors is not None:
        r2, low, high, _ = surrogate.r2_of(cuts.totals([surrogate.errors]))
        columns = {"r2": r2, "r2_low": low, "r2_high": high} | columns
    if caught := surrogate.catches:
        figures = [(each.precision.share, each.recall.share, each.f1) for each in caught]
        columns |= zip(("precision", "recall", "f1"), np.array(figures).T, strict=True)
    return {"rules": cuts.sizes, "nodes": np.asarray(cuts.n_nodes(cuts.sizes))} | columns


def rules_to_reach(surrogate: Surrogate, name: str, wanted: object) -> int:
    """`name` is "fidelity", "r2" or "recall"."""
    if not isinstance(wanted, Real) or not 0 <= float(wanted) <= 1:
        raise GlasstreeError(f"{name} must be a share from 0 to 1, not {wanted!r}.")
    if name not in (columns := curve(surrogate)):
        raise GlasstreeError(_NOT_FOR_THESE[name])
    # On a skewed score, one rule that explains nothing is within tolerance on most rows.
    reached = np.fmin(columns[name], columns.get("r2", np.nan)).clip(min=0)
    sizes = columns["rules"]
    if reached.max() < wanted:
        raise GlasstreeError(
            f"No cut reaches {name} {wanted}. The best within reach is "
            f"{np.floor(reached.max() * 1e4) / 1e4}, with {sizes[reached.argmax()]:,} rules."
        )
    enough = sizes[reached >= wanted] if np.any(reached >= wanted) else sizes
    if enough[0] == 1 and surrogate.lone_rule_misses_a_class:
        if len(enough) > 1:
            return int(enough[1])
        warnings.warn(
            f"Only the rule that always gives one answer reaches fidelity {wanted}, and it misses "
            "every row of the other classes. For rules that describe one of those, pass focus.",
            stacklevel=4,
        )
    return int(enough[0])
