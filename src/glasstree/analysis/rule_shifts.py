"""Each rule's figures on a later table, beside its earlier ones."""

from itertools import compress

import numpy as np
import pandas as pd

from glasstree.analysis.shifts import Share, differ, exceeds
from glasstree.arrays import Array, Mask
from glasstree.rules.interval import ratio
from glasstree.rules.moments import variance
from glasstree.rules.rules import NO_RULE, Rules
from glasstree.rules.shape import beyond_children
from glasstree.rules.surrogate import Surrogate
from glasstree.rules.tally import Tally
from glasstree.rules.wording import no_rule_text
from glasstree.target.classes import Classes

# Rules are compared many at a time, so a change must be this many standard errors to be named.
_SURE = 3.5


def earlier_fidelity(surrogate: Surrogate, rules: Rules, *, own: bool) -> Share:
    """By node. Only for classes does a tally tell how rules fared on all of their `own` rows."""
    tally = surrogate.tally
    if own and surrogate.errors is None:
        return Share(ratio(Classes.agreeing(tally.weights, rules.says), tally.weight), tally.rows)
    fitted = surrogate.fidelity_on == "fitted"
    return Share(tally.fidelity.share, tally.scored if fitted else tally.fidelity.rows)


def rule_shifts(renewed: Surrogate, surrogate: Surrogate, rules: Rules, was: Share) -> pd.DataFrame:
    """`renewed` has the later table's tally, and `was` is each node's earlier fidelity."""
    now, before, nodes = renewed.tally, surrogate.tally, rules.nodes
    fidelity = now.fidelity
    shares = [Share(each.share, independent_by_node(each)) for each in (now, before)]
    changed: dict[str, Mask] = {
        "rows": differ(shares[0], shares[1], _SURE),
        "fidelity": differ(Share(fidelity.share, fidelity.rows), was, _SURE),
    }
    if surrogate.errors is not None:
        changed["score"] = _means_differ(now, before)
    figures = {
        "rows": now.rows,
        "share": now.share,
        "share_before": before.share,
        "share_shift": now.share - before.share,
        "fidelity": fidelity.share,
        "fidelity_low": fidelity.low,
        "fidelity_high": fidelity.high,
        "fidelity_before": was.share,
        "fidelity_shift": fidelity.share - was.share,
    }
    more = {}
    if now.moments and before.moments:
        more["mean_score"] = now.moments.means(now.weight)
        more["mean_score_before"] = before.moments.means(before.weight)
    for name, values in renewed.truth_figures.items():
        more[name] = values
        more[f"{name}_before"] = surrogate.truth_figures.get(name, np.full(len(values), np.nan))
    if "model_accuracy" in more and surrogate.truth_figures:
        changed["accuracy"] = differ(_accuracy(renewed), _accuracy(surrogate), _SURE)
    by_rule = np.column_stack([*changed.values()])[nodes].tolist()
    table = pd.DataFrame(
        {"number": rules.numbers(nodes), "node": nodes, "rule": rules.texts()}
        | {"prediction": surrogate.target.values(rules.says[nodes])}
        | {name: values[nodes] for name, values in figures.items()}
        | {"changed": [" and ".join(compress(changed, own)) for own in by_rule]}
        | {name: values[nodes] for name, values in more.items()}
    )
    if lacking := _without_a_rule(rules, now):
        table = pd.concat([table.astype({"prediction": object}), pd.DataFrame(lacking)])
    return table.reset_index(drop=True)


def accuracy_fell(renewed: Surrogate, surrogate: Surrogate) -> bool:
    known = all("model_accuracy" in each.truth_figures for each in (renewed, surrogate))
    return known and bool(exceeds(_accuracy(surrogate), _accuracy(renewed), _SURE)[0])


def _accuracy(surrogate: Surrogate) -> Share:
    tally = surrogate.tally
    assert tally.truth is not None
    rows = tally.truth[:, 0] * independent_by_node(tally) / tally.rows[0]
    return Share(surrogate.truth_figures["model_accuracy"].clip(0, 1), rows)


def _without_a_rule(rules: Rules, now: Tally) -> list[dict[str, object]]:
    """A line for each column whose gaps left rows without a rule. All of those are misses."""
    stopped = (beyond_children(rules.shape, each) for each in (now.rows, now.share))
    rows, shares = (np.bincount(rules.lacks + 1, each)[1:] for each in stopped)
    return [
        {"number": NO_RULE, "node": NO_RULE}
        | {"rule": no_rule_text(rules.features[at]), "rows": int(rows[at])}
        | {"share": shares[at], "share_before": 0, "share_shift": shares[at]}
        | {"fidelity": 0, "changed": "rows"}
        for at in np.flatnonzero(rows).tolist()
    ]


def _means_differ(now: Tally, before: Tally) -> Mask:
    """Each node's mean score, by more than its standard error and its last digits allow."""
    means, variances = [], []
    for tally in (now, before):
        assert tally.moments is not None
        rows = independent_by_node(tally) * tally.share
        sums = tally.moments.with_weight(tally.weight)
        spread = ratio(variance(sums), tally.weight) * tally.moments.unit**2
        means.append(tally.moments.means(tally.weight))
        # A few rows may happen to lie close together, so they count as two fewer.
        variances.append(ratio(spread, rows - 2) + 1e-6 * spread[0])
    return np.asarray(np.abs(means[0] - means[1]) > _SURE * np.sqrt(variances[0] + variances[1]))


def independent_by_node(tally: Tally) -> Array:
    """Of the whole table, taking a unit's rows to fall in one rule."""
    pairs = tally.tested[0, 1] if tally.pairs is None else tally.pairs[0]
    return ratio(tally.tested[0, 0] ** 2 * tally.rows[0], pairs * tally.scored[0])
