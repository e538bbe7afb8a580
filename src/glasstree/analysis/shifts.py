"""Whether a figure has surely moved, and the verdict of `check`."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from glasstree.arrays import Array, Floats, Mask
from glasstree.rules.interval import Z_95, Figure, ratio, wilson
from glasstree.rules.moments import variance
from glasstree.rules.rules import Rules
from glasstree.rules.surrogate import Surrogate
from glasstree.target.rounding import percent

_HALF_A_POINT = 0.005
# In standard errors: to be beyond the limit; and, for one figure, to have moved at all.
_BEYOND, _MOVED = 1.645, 2.6
_SHARE = "The share of rows where the model says"


class Share(NamedTuple):
    """Shares, and the independent rows that each rests on."""

    share: Array
    rows: Array


class Period(NamedTuple):
    """One table's answers: each class's share and fidelity, and the fidelity of all."""

    shares: Share
    fidelities: Share
    overall: Share
    # Only for a score.
    mean: float | None = None
    deviation: float = 0
    r2: Figure | None = None


def exceeds(first: Share, second: Share, errors: float, factor: float = 1) -> Mask:
    """Whether `first` is above `factor` times `second`, by so many standard errors."""

    def ends(figure: Share) -> tuple[Floats, Floats]:
        rows = np.where(figure.rows > 0, figure.rows, np.nan)
        return wilson(figure.share, rows * (Z_95 / errors) ** 2)

    reach = np.hypot(first.share - ends(first)[0], factor * (ends(second)[1] - second.share))
    return np.asarray(first.share - factor * second.share > reach)


def differ(now: Share, before: Share, errors: float) -> Mask:
    return exceeds(now, before, errors) | exceeds(before, now, errors)


def period(
    surrogate: Surrogate, rules: Rules, rows: float, n_classes: int, *, every_row: bool
) -> Period:
    """Its answers are worth so many independent `rows`. Fidelity may be that of `every_row`."""
    tally, nodes, target = surrogate.tally, rules.nodes, surrogate.target
    says, overall = target.classes_of(rules.says[nodes]), tally.overall(nodes)
    hits, tested, counted = tally.hits[nodes, 0], tally.scored_weights, tally.scored_totals
    # With no rows held out, an earlier fidelity says nothing sure of later rows.
    each = np.nan_to_num(overall.rows) / tally.scored[0]
    if every_row and surrogate.errors is None:
        hits, tested, counted = tally.weights[nodes, says], tally.weights[0], tally.totals[0]
        each = each or 1

    def padded(by_class: Array) -> Floats:
        return np.pad(by_class.astype(float), (0, n_classes - len(by_class)))

    found = Period(
        Share(padded(tally.weights[0]) / tally.weight[0], np.full(n_classes, rows)),
        Share(
            ratio(np.bincount(says, hits, n_classes), padded(tested)).clip(max=1),
            padded(counted) * each,
        ),
        Share(
            np.atleast_1d(min(hits.sum() / tested.sum(), 1)), np.atleast_1d(counted.sum() * each)
        ),
    )
    if surrogate.errors is None or (moments := tally.moments) is None:
        return found
    spread = variance(moments.with_weight(tally.weight))[0] / tally.weight[0]
    mean = float(moments.means(tally.weight)[0])
    return found._replace(
        mean=mean, deviation=float(moments.unit * spread**0.5), r2=surrogate.r2(nodes)
    )


def judge(
    renewed: Surrogate, now: Period, before: Period, max_shift: float
) -> tuple[pd.DataFrame, list[str]]:
    """A line for each class, and a sentence for each figure that moved too far."""
    target, n_classes = renewed.target, len(now.shares.share)
    # The more figures there are, the further one of them moves by chance.
    errors = np.sqrt(_MOVED**2 + 2 * np.log(2 * n_classes + 1))
    shares, fidelities, overall = (
        _moved(*pair, max_shift, errors) for pair in zip(now[:3], before[:3], strict=True)
    )
    reasons = [_told("Fidelity", now.overall, before.overall, 0)] if overall[0] else []
    table = pd.DataFrame(
        {
            "class_name": [target.text(at) for at in range(n_classes)],
            "rows": renewed.tally.totals[0],
            "share": now.shares.share,
            "share_before": before.shares.share,
            "fidelity": now.fidelities.share,
            "fidelity_before": before.fidelities.share,
            "shifted": shares | fidelities,
        }
    )
    if now.mean is not None and before.mean is not None:
        table.insert(0, "label", None)
        return table[:0], [
            *_mean_moved(renewed, now, before, max_shift),
            *reasons,
            *_r2_fell(now.r2, before.r2, max_shift),
        ]
    table.insert(0, "label", target.class_labels())
    told = [
        _told(f"{subject} {target.text(at)}", *figures, at)
        for subject, figures, moved in (
            (_SHARE, (now.shares, before.shares), shares),
            ("Fidelity where the model says", (now.fidelities, before.fidelities), fidelities),
        )
        for at in np.flatnonzero(moved).tolist()
    ]
    return table, told + reasons


def doubts(renewed: Surrogate, now: Period, before: Period, max_shift: float) -> list[str]:
    """Shares that seem to have moved beyond the limit, though too few rows show it to be sure."""
    if max_shift == np.inf:
        return []
    moved = np.abs(now.shares.share - before.shares.share)
    beyond = moved > np.maximum(max_shift * before.shares.share, _HALF_A_POINT)
    likely = np.flatnonzero(beyond & differ(now.shares, before.shares, _BEYOND))
    return [
        _told(f"{_SHARE} {renewed.target.text(at)}", now.shares, before.shares, at)
        + " These rows cannot make that sure."
        for at in likely[np.argsort(-moved[likely])][:3].tolist()
    ]


def _moved(now: Share, before: Share, limit: float, errors: float) -> Mask:
    if limit == np.inf:
        return np.zeros(len(now.share), bool)
    beyond = exceeds(now, before, _BEYOND, 1 + limit)
    if limit < 1:
        beyond |= exceeds(before, now, _BEYOND, 1 / (1 - limit))
    large = np.abs(now.share - before.share) >= _HALF_A_POINT - 1e-12
    return np.asarray(beyond & large & differ(now, before, errors))


def _mean_moved(renewed: Surrogate, now: Period, before: Period, limit: float) -> list[str]:
    assert now.mean is not None
    assert before.mean is not None
    apart, target = abs(now.mean - before.mean), renewed.target
    error = sum(each.deviation**2 / each.shares.rows[0] for each in (now, before)) ** 0.5
    sure = apart > max((_MOVED + 0.4) * error, 1e-9 * abs(before.mean))
    if limit == np.inf or not (sure and apart - _BEYOND * error > limit * before.deviation):
        return []
    size = (
        f", which is {apart / before.deviation:.2f} standard deviations" if before.deviation else ""
    )
    return [
        f"The model's mean {target.score_name} {'rose' if now.mean > before.mean else 'fell'} from "
        f"{target.figure(before.mean)} to {target.figure(now.mean)}{size}."
    ]


def _r2_fell(now: Figure | None, before: Figure | None, limit: float) -> list[str]:
    """It is a score's fidelity too, and shows a changed spread that the tolerance may cover."""
    if not (now and before and before.low > 0 and now.high < (1 - limit) * before.low):
        return []
    if before.share - now.share < _HALF_A_POINT:
        return []
    return [f"R² fell from {percent(float(before.share))} to {percent(float(now.share))}."]


def _told(subject: str, now: Share, before: Share, at: int) -> str:
    verb = "rose" if now.share[at] > before.share[at] else "fell"
    return f"{subject} {verb} from {percent(before.share[at])} to {percent(now.share[at])}."
