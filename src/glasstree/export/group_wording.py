"""A breakdown by group in sentences."""

from collections.abc import Callable

import numpy as np

from glasstree.rules.groups import Breakdown
from glasstree.rules.interval import wilson
from glasstree.rules.surrogate import Surrogate
from glasstree.table.columns import label_text
from glasstree.target.rounding import percent

_NAMED_PROXIES = 3
TRUTH_TITLES = {
    "model_accuracy": "Model's accuracy",
    "observed": "Observed",
    "false_positive_rate": "False positives",
    "false_negative_rate": "False negatives",
    "residual": "Mean residual",
    "model_error": "Off by",
}


def truth_names(breakdown: Breakdown) -> list[str]:
    """The figures from true labels that any group has, or would have but for privacy."""
    known = {name for group in breakdown.groups for name in (*group.truth, *group.withheld)}
    return [name for name in TRUTH_TITLES if name in known]


def rate_writer(surrogate: Surrogate, breakdown: Breakdown) -> Callable[[float], str]:
    return surrogate.target.figure if breakdown.subject is None else percent


def gap_text(surrogate: Surrogate, breakdown: Breakdown) -> str:
    target, rate, (high, low) = (
        surrogate.target,
        rate_writer(surrogate, breakdown),
        breakdown.extremes,
    )
    rates = [
        f"{rate(g.rate.value)} {{}} {label_text(g.label)}"
        for g in ([low, high], [low])[high is low]
    ]
    if breakdown.subject is None:
        claim, word = f"the model's mean {target.score_name} is", "for"
    else:
        claim, word = f"the model says {target.text(breakdown.subject)} to", "of"
    opening = (
        f"By {breakdown.title}, {claim} {' and '.join(r.replace('{}', word, 1) for r in rates)}"
    )
    if high is low:
        return f"{opening}, the only group."
    extremes = ", the lowest and the highest" * (len(breakdown.groups) > 2)
    over = breakdown.ratios[breakdown.groups.index(low)]
    aside = (
        ""
        if not over or over.low is None
        else f" (95% interval {'–'.join(outwards(over.low, over.high or 0))})"
    )
    ratio = f" That is a ratio of {over.value:.2f}{aside}." if over else ""
    among = ": among several groups, some lie apart by luck" * (len(breakdown.groups) > 2)
    chance = f" The gap could be chance{among}." * (not breakdown.surely_differ)
    return f"{opening}{extremes}.{ratio}{chance}"


def direct_text(surrogate: Surrogate, breakdown: Breakdown) -> str:
    name, direct = breakdown.title, breakdown.direct
    if direct is None:
        return f"The model was not asked whether it uses {name} itself."
    if not direct.rows:
        return f"The model does not take {name} as a column, but may use what it is tied to."
    if not direct.changed:
        bound = percent(float(wilson(np.array(0.0), np.array(float(direct.rows)))[1]))
        return (
            f"No direct use of {name} was seen: changing it changed none of {direct.rows:,} "
            f"answers, so it may change {bound} at most."
        )
    text = (
        f"The model uses {name} directly: changing it alone changed "
        f"{percent(direct.changed / direct.rows)} of {direct.rows:,} answers."
    )
    tried = sorted(
        (g.if_all, label_text(g.label)) for g in breakdown.groups if g.if_all is not None
    )
    if len(tried) < 2:
        return text
    rate, figure = (
        rate_writer(surrogate, breakdown),
        "mean" if breakdown.subject is None else "rate",
    )
    (least, low), (most, high) = tried[0], tried[-1]
    ends = f"{rate(least)} as {low} and {rate(most)} as {high}"
    return f"{text} For the same rows, the {figure} is {ends}."


def proxy_text(surrogate: Surrogate, breakdown: Breakdown) -> str:
    titles = {feature.name: feature.title for feature in surrogate.cuts.features}
    named = [
        f"{titles.get(p.column, p.column)} ({percent(p.strength, 0)})"
        for p in breakdown.proxies[:_NAMED_PROXIES]
    ]
    if not named:
        return f"No other single column of the model's was seen to stand in for {breakdown.title}."
    return (
        f"These columns stand in for {breakdown.title}, and remove so much of the uncertainty "
        f"about a group: {', '.join(named)}."
    )


def outwards(low: float, high: float) -> list[str]:
    """The ends of a ratio's interval."""
    return [f"{end / 100:.2f}" for end in (np.floor(100 * low + 1e-9), np.ceil(100 * high - 1e-9))]
