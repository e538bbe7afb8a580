"""Blind spots, where the rules miss the model; and errors, where the model misses the truth."""

from dataclasses import replace

import numpy as np

from glasstree.analysis.segments import find_segments, measure
from glasstree.arrays import Floats, Ints
from glasstree.errors import GlasstreeError
from glasstree.pipeline.count import Counter
from glasstree.pipeline.gather import Context
from glasstree.rules.findings import Findings, Segment
from glasstree.rules.rules import Rules, TreeRules
from glasstree.rules.surrogate import Surrogate
from glasstree.rules.tally import Tally
from glasstree.target.truth import UNLABELLED, mismatch, true_classes


def find_all(surrogate: Surrogate, rules: Rules, context: Context) -> Findings:
    errors = None if surrogate.tally.truth is None else model_errors(context)
    return Findings(blind_spots(surrogate, rules, context), errors)


def blind_spots(surrogate: Surrogate, rules: Rules, context: Context) -> tuple[Segment, ...]:
    rows, said = context.rows, context.said
    leaves = TreeRules.whole(surrogate.tree).stops(context.usable, len(rows))
    ruled = surrogate.says(rules.route(context.usable, len(rows)))
    wrong, spots = ruled != said, []
    for found in find_segments(context, wrong, rows.fitted):
        if spot := measure(context, found, wrong, rows.scored, ruled):
            inside = rows.scored[found.inside[rows.scored]]
            spots.append(replace(spot, cured_at=_cure(surrogate, context, rules, leaves, inside)))
    return tuple(spots)


def model_errors(context: Context) -> tuple[Segment, ...]:
    rows, truth = context.rows, true_labels(context)
    wrong = context.said != truth
    fitted, scored = (some[truth[some] != UNLABELLED] for some in (rows.fitted, rows.scored))
    found = find_segments(context, wrong, fitted)
    return tuple(filter(None, (measure(context, each, wrong, scored, truth) for each in found)))


def tally_of(rules: Rules, context: Context) -> Tally:
    """For rows or labels other than the run's."""
    true_labels(context)
    rows, counter = context.rows, Counter(rules, (), context.target, context.holdout)
    stops = rules.stops(context.usable, len(rows))
    return counter.tally(rows, rows.units, stops, context.said).tally


def true_labels(context: Context) -> Ints:
    labels = context.rows.labels
    if labels is None:
        raise GlasstreeError("model_errors needs the true labels. Pass y.")
    if cause := mismatch(context.target, labels, context.said):
        raise GlasstreeError(cause)
    return true_classes(context.target, labels)


def _cure(
    surrogate: Surrogate, context: Context, rules: Rules, leaves: Ints, inside: Ints
) -> int | None:
    shape, target, sizes = rules.shape, context.target, surrogate.best_cuts.sizes
    weight: Floats = context.rows.weight[inside]
    totals = shape.sum_up(target.totals(leaves[inside], context.said[inside], len(shape), weight))
    agreeing = target.agreeing(totals, rules.says)
    wrong = weight.sum() - surrogate.best_cuts.totals(agreeing, sizes)
    # A cure must last: one cut that is lucky on a few rows is none.
    still_wrong = np.maximum.accumulate(wrong[::-1])[::-1]
    halved = still_wrong <= (weight.sum() - agreeing[rules.nodes].sum()) / 2
    cured = sizes[halved & (sizes > len(rules))]
    return int(cured[0]) if len(cured) else None
