"""Saved rules against new rows, or against a retrained model."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from glasstree.analysis.context import is_its_table, with_features
from glasstree.analysis.drift import column_shifts
from glasstree.analysis.misses import missed_by
from glasstree.analysis.rule_shifts import (
    accuracy_fell,
    earlier_fidelity,
    independent_by_node,
    rule_shifts,
)
from glasstree.analysis.segments import Found, Searched, find_segments
from glasstree.analysis.shifts import Period, Share, doubts, judge, period
from glasstree.arrays import Array, Ints
from glasstree.errors import GlasstreeError, listing
from glasstree.pipeline.context import Context
from glasstree.pipeline.gather import gathering
from glasstree.pipeline.profiling import independent_answers
from glasstree.pipeline.request import Request
from glasstree.pipeline.sample import GLIMPSE_ROWS
from glasstree.rules.headline import cautions
from glasstree.rules.interval import ratio
from glasstree.rules.privacy import private_surrogate, private_tally
from glasstree.rules.rules import NO_RULE, Rules
from glasstree.rules.surrogate import Surrogate
from glasstree.workers import Workers

# Segments are sought among the other rows, and must hold on this share too.
_CONFIRMING = 0.2
# The rules around a segment must have lost this many standard errors of fidelity.
_SLIPPED, _SUSPECT = 3, 2.5
# Where rules miss nearly everywhere, only a rate this many times the rest's is news.
_WORSE = 1.5


@dataclass(frozen=True, eq=False)
class Measured:
    """`renewed` is the surrogate with the new rows' tally.

    The `private` ones of the rules and segments are those that a page or a command may show.
    """

    surrogate: Surrogate
    renewed: Surrogate
    cut: Rules
    title: str
    now: Period
    before: Period
    catches: dict[str, Any]
    rules: pd.DataFrame
    private_rules: pd.DataFrame
    classes: pd.DataFrame
    columns: pd.DataFrame
    segments: Searched
    private_segments: Searched
    max_shift: float
    reasons: list[str]
    doubts: list[str]
    notices: list[str]
    private_truth: dict[str, tuple[float, float]]
    accuracy_fell: bool
    # A sentence for each floor that was set and not reached.
    shortfalls: tuple[str, ...] = ()


def evaluate(surrogate: Surrogate, rules: Rules, request: Request, max_shift: float) -> Measured:
    with Workers() as workers, gathering(request, workers, 1, GLIMPSE_ROWS) as (source, context):
        context = context.named(surrogate.naming(context.columns.kept, named=source.named))
        if lost := [n for n in context.naming.columns(rules.used) if n not in context.columns.kept]:
            raise GlasstreeError(
                f"The table has no column {listing(lost)}, which the rules test. Keep it in the "
                "table, even if the model no longer takes it."
            )
        if (labels := context.rows.labels) and (
            cause := context.target.mismatch(labels, context.said)
        ):
            raise GlasstreeError(cause)
        now = context.counter([rules]).count(source).tallies[0]
    own = is_its_table(surrogate, context)
    if context.rows.answers.scores is None and surrogate.errors is None:
        now = replace(now, moments=None)
    renewed = replace(surrogate.with_tally(now), target=context.target)
    was = earlier_fidelity(surrogate, rules, own=own)

    rows = (
        surrogate.profile.rows if surrogate.profile else float(independent_by_node(surrogate.tally))
    )
    worth = independent_answers(context)
    if not np.ptp(context.said):
        # One answer to all shows nothing of how answers gather, so they are taken to as they did.
        worth = max(worth, context.survey.n_rows * rows / surrogate.tally.rows[0])
    later = period(renewed, rules, worth, len(context.target), every_row=False)
    earlier = period(surrogate, rules, rows, len(context.target), every_row=own)
    classes, reasons = judge(renewed, later, earlier, max_shift)
    columns = column_shifts(surrogate, context, rules.used)
    segments, private_segments = _new_misses(renewed, rules, context, columns, was)
    shown = private_surrogate(surrogate)
    shown_now = _private(renewed, shown, own=own)
    return Measured(
        surrogate,
        renewed,
        rules,
        request.model_title,
        later,
        earlier,
        _catches(renewed, surrogate, rules, own=own),
        rule_shifts(renewed, surrogate, rules, was),
        rule_shifts(shown_now, shown, rules, was),
        classes,
        columns,
        segments,
        private_segments,
        max_shift,
        reasons,
        [] if reasons else doubts(renewed, later, earlier, max_shift),
        [
            *(text.replace("But the", "The") for text in cautions(renewed, rules)),
            *_notices(surrogate, context, own=own),
        ],
        {
            name: (float(values[0]), float(shown.truth_figures.get(name, [np.nan])[0]))
            for name, values in shown_now.truth_figures.items()
        },
        accuracy_fell(shown_now, shown),
    )


def _private(renewed: Surrogate, earlier: Surrogate, *, own: bool) -> Surrogate:
    """On its `own` table, no node gains a figure that the run's exports leave out."""
    tally, truth = renewed.tally, earlier.tally.truth
    if own and truth is not None:
        tally = replace(tally, withheld=truth[:, 0] == 0)
    shape, size = renewed.counted.shape, renewed.target.size
    weighted = not np.array_equal(tally.weights, tally.totals)
    return renewed.with_tally(private_tally(tally, shape, size, weighted=weighted))


def _notices(surrogate: Surrogate, context: Context, *, own: bool) -> list[str]:
    notices, labels = [], context.rows.labels
    if own:
        both = " Both figures are for all of those rows." * (surrogate.errors is None)
        notices.append(
            f"These are the rows that the rules were made from, which flatters them.{both}"
        )
    elif surrogate.fidelity_on == "fitted":
        notices.append("The earlier fidelity is on fitted rows, so a fall in it is not judged.")
    if surrogate.origin.weights and context.rows.weights is None:
        notices.append("The earlier figures are weighted, and these are not. Pass sample_weight.")
    if labels and not surrogate.truth_figures:
        notices.append(
            "The rules were made without y, so the model's earlier errors are not known."
        )
    if surrogate.profile is None:
        notices.append("This file has no record of its columns, so only new gaps are looked for.")
    notices += context.target.remarks_on(labels) if labels else []
    return notices + context.holdout.notices(context.columns.reading.columns, "Counted as one")


def _new_misses(
    renewed: Surrogate,
    rules: Rules,
    context: Context,
    columns: pd.DataFrame,
    was: Share,
) -> tuple[Searched, Searched]:
    """Where the rules now miss the model, unless they did so before. The second is private."""
    rows, features = context.rows, renewed.cuts.features
    read = {at: features[at].read(rows.table.column(context.naming.names[at])) for at in rules.used}
    nodes = rules.route(read, len(rows))
    unreadable = set(columns["feature"][columns["change"].str.contains("type")])
    context = with_features(renewed, context, unreadable)
    # Rows without a rule are told of by their column.
    ruled = rows.ordered[nodes[rows.ordered] != NO_RULE]
    held = rows.units.draw[ruled] < _CONFIRMING
    fault = missed_by(renewed.says(nodes), context)
    # The search is spared unless the whole, or some rule, has lost nearly enough.
    around = [np.ones(len(was.share)), *(np.arange(len(was.share)) == node for node in rules.nodes)]
    losses = [_loss(renewed, was, rules.nodes, part * renewed.tally.share) for part in around]
    sought = None if any(lost > _SUSPECT * error for lost, error in losses) else set[int]()
    searched = find_segments(
        context, [fault], ruled[~held], ruled[held], columns=sought, every_row=True
    )

    def is_new(found: Found) -> bool:
        """The earlier rows are gone, so each rule's loss counts by its rows in the segment."""
        inside = ruled[found.inside[ruled]]
        part = np.bincount(nodes[inside], rows.weight[inside], len(was.share))
        lost, error = _loss(renewed, was, rules.nodes, part)
        worse = found.segment.rate > _WORSE * (found.segment.elsewhere or 0)
        return worse and lost > _SLIPPED * error

    unnoticed = _SLIPPED * losses[0][1] * context.survey.n_rows
    searched = Searched([*filter(is_new, searched.found)], searched.missable.below(unnoticed))
    used = {features[at].name for at in renewed.cuts.used}
    named = {at for at, feature in enumerate(context.features) if feature.name in used}
    return searched, searched.private(context, named)


def _loss(renewed: Surrogate, was: Share, nodes: Ints, part: Array) -> tuple[float, float]:
    """The fidelity that some rules have lost, each counted by its `part`, and its error."""
    now = renewed.tally.fidelity
    known = nodes[(was.rows[nodes] > 0) & (now.rows[nodes] > 0)]
    shares = np.array([now.share[known], was.share[known]])
    rows = np.array([now.rows[known], was.rows[known]])
    pooled = ((shares * rows).sum(axis=0) + 0.5) / (rows.sum(axis=0) + 1)
    variance = part[known] ** 2 @ (pooled * (1 - pooled) * (1 / rows).sum(axis=0))
    return float(part[known] @ (shares[1] - shares[0])), float(variance**0.5)


def _catches(now: Surrogate, before: Surrogate, rules: Rules, *, own: bool) -> dict[str, Any]:
    """On its `own` table, the earlier figures are for all rows too."""
    caught, was, focus = now.catch(rules), before.catch(rules), before.target.focus
    if caught is None or was is None:
        return {}
    earlier = [figure.share for figure in was]
    if own:
        weights = before.tally.weights
        flagged = weights[rules.nodes[rules.says[rules.nodes] == focus]].sum(axis=0)
        earlier = [ratio(flagged[focus], whole) for whole in (flagged.sum(), weights[0, focus])]
    figures: dict[str, Any] = {}
    for name, (share, low, high, _), share_before in zip(
        caught._fields, caught, earlier, strict=True
    ):
        spread = None if np.isnan(low) else (float(low), float(high))
        figures |= {
            name: float(share),
            f"{name}_before": float(share_before),
            f"{name}_interval": spread,
        }
    return figures
