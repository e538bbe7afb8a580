"""Breakdowns by group, as the view shows them. It sums what depends on the cut from the nodes."""

from math import floor, log10

import numpy as np

from glasstree.export.group_wording import (
    TRUTH_TITLES,
    direct_text,
    gap_text,
    outwards,
    proxy_text,
    rate_writer,
    truth_names,
)
from glasstree.export.summary.nodes import Json
from glasstree.rules.groups import Breakdown, Estimate
from glasstree.rules.surrogate import Surrogate
from glasstree.table.columns import label_text


def summarise_groups(surrogate: Surrogate, breakdown: Breakdown) -> Json:
    """Of two classes either may be the good one, so the reader gets both."""
    two = breakdown.subject is not None and len(surrogate.target) == 2
    outcomes = [breakdown, *([breakdown.for_the_other_class()] if two else [])]
    spread = max(np.ptp([group.rate.value for group in breakdown.groups]), 1e-9)
    titles = {feature.name: feature.title for feature in surrogate.cuts.features}
    change = (
        dict(zip(titles, surrogate.permutation.change, strict=True))
        if surrogate.permutation
        else {}
    )
    return {
        "name": breakdown.title,
        "groups": [
            {"name": label_text(g.label), "place": g.place, "rows": g.rows, "scored": g.scored}
            | {"independent": g.independent}
            for g in breakdown.groups
        ],
        "outcomes": [_outcome(surrogate, each) for each in outcomes],
        "digits": min(2 - floor(log10(spread)), 12),
        "proxyText": proxy_text(surrogate, breakdown),
        "proxies": [
            vars(each)
            | {"column": titles.get(each.column, each.column), "changed": change.get(each.column)}
            for each in breakdown.proxies
        ],
    }


def _outcome(surrogate: Surrogate, breakdown: Breakdown) -> Json:
    groups, rate, subject = breakdown.groups, rate_writer(surrogate, breakdown), breakdown.subject
    figures = truth_names(breakdown)
    ends = [end for group in groups for end in group.rate if end is not None]
    start = min(0, *ends)
    reach = (max(ends) - start) or 1

    def texts(estimate: Estimate | None) -> list[str]:
        return [rate(end) for end in estimate or () if end is not None]

    return {
        "name": None if subject is None else surrogate.target.text(subject),
        "flipped": breakdown.flipped,
        "headline": gap_text(surrogate, breakdown),
        "direct": direct_text(surrogate, breakdown),
        "isDirect": bool(breakdown.direct and breakdown.direct.changed),
        "extremes": [groups.index(group) for group in breakdown.extremes],
        "titles": [TRUTH_TITLES[name] for name in figures],
        "groups": [
            {
                "rate": texts(group.rate),
                "places": [
                    round((end - start) / reach, 4) for end in group.rate if end is not None
                ],
                "ratio": _ratio_texts(over),
                "ifAll": None if group.if_all is None else rate(group.if_all),
                "truth": [texts(group.truth.get(name)) for name in figures],
            }
            for group, over in zip(groups, breakdown.ratios, strict=True)
        ],
    }


def _ratio_texts(ratio: Estimate | None) -> list[str]:
    if ratio is None:
        return []
    return [
        f"{ratio.value:.2f}",
        *([] if ratio.low is None else outwards(ratio.low, ratio.high or 0)),
    ]
