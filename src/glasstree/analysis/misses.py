"""What the search for segments is asked.

Blind spots are where the rules miss the model, errors where the model misses the truth, and changes
where two models differ.
"""

from dataclasses import replace

import numpy as np

from glasstree.analysis.segments import Searched, find_segments
from glasstree.arrays import Array, Floats, Ints, Mask
from glasstree.errors import GlasstreeError
from glasstree.pipeline.context import Context
from glasstree.rules.findings import Findings, Missable, Question
from glasstree.rules.privacy import FEWEST_ROWS, shareable_sets
from glasstree.rules.rules import Rules
from glasstree.rules.surrogate import Surrogate
from glasstree.rules.tally import Tally
from glasstree.target.faults import Fault

# Rules have learnt their fitted rows by heart if they miss those under this often, beside others.
_BY_HEART = 0.6
# With so many changes among the shuffled rows, a column that made none is used by neither model.
_ENOUGH_CHANGES = 20


def find_all(surrogate: Surrogate, rules: Rules, context: Context) -> Findings:
    """For a page or a file, and so within the rules of privacy."""
    named = set(surrogate.cuts.used)
    spots = blind_spots(surrogate, rules, context).private(context, named)
    missable: dict[Question, Missable] = {"blind_spots": spots.missable}
    findings = Findings(spots.segments, None, missable=missable)
    if surrogate.target.comparison:
        changed = changes(surrogate, context).private(context, named)
        missable["changes"] = changed.missable
        findings = replace(findings, changes=changed.segments, placed=_placed(context, changed))
    if not surrogate.truth_figures.keys() - {"observed"}:
        return findings
    errors, (fitted, scored) = model_errors(context).private(context, named), _labelled(context)
    labelled = np.union1d(fitted, scored) if context.groupings else scored
    safe = shareable_sets(
        [each.inside[scored] for each in errors.found],
        context.rows.weight[scored],
        surrogate.cuts,
        surrogate.tallies,
        [stops[scored] for stops in context.stops(surrogate.cuts)],
        [(own[scored], np.bincount(own[labelled])) for own in context.group_codes],
    )
    if safe[0] and len(scored) >= FEWEST_ROWS:
        missable["model_errors"] = errors.missable
    shown = tuple(each for each, kept in zip(errors.segments, safe[1:], strict=True) if kept)
    return replace(findings, model_errors=shown, withheld=len(errors.found) - len(shown))


def blind_spots(surrogate: Surrogate, rules: Rules, context: Context) -> Searched:
    rows, fault = context.rows, misses_of(surrogate, rules, context)
    fault = replace(fault, hint=_hint(surrogate, rules, context, fault.wrong))
    searched = find_segments(context, [fault], rows.fitted, rows.scored)
    for at, each in enumerate(searched.found):
        cure = _cure(surrogate, context, rules, rows.scored[each.inside[rows.scored]])
        searched.found[at] = replace(each, segment=replace(each.segment, cured_at=cure))
    return searched


def misses_of(surrogate: Surrogate, rules: Rules, context: Context) -> Fault:
    return missed_by(
        surrogate.on(rules).says(rules.route(context.usable, len(context.rows))), context
    )


def missed_by(ruled: Array, context: Context) -> Fault:
    wrong = ~context.target.agrees(context.said, ruled)
    return Fault(wrong, wrong, context.said, ruled)


def model_errors(context: Context) -> Searched:
    fitted, scored = _labelled(context)
    faults = context.target.errors(context.said, true_labels(context), fitted)
    return find_segments(context, faults, fitted, scored)


def changes(surrogate: Surrogate, context: Context) -> Searched:
    """For a comparison. A column that neither model reacts to would only stand in for another."""
    rows, faults, columns = context.rows, context.target.changes(context.said), None
    changed = sum(float(np.mean(fault.wrong)) for fault in faults)
    if (shuffled := surrogate.permutation) and changed * shuffled.rows >= _ENOUGH_CHANGES:
        columns = set(np.flatnonzero(shuffled.change).tolist())
    return find_segments(context, faults, rows.fitted, rows.scored, columns=columns, every_row=True)


def _placed(context: Context, searched: Searched) -> float:
    faults, weight = context.target.changes(context.said), context.rows.weight
    changed = weight * np.any([fault.wrong for fault in faults], axis=0)
    inside = np.any([changed < 0, *(each.inside for each in searched.found)], axis=0)
    return min(float(changed @ inside / (changed.sum() or 1)), 1)


def _labelled(context: Context) -> tuple[Ints, Ints]:
    """Among the fitted rows, and among the scored ones."""
    known, rows = context.target.labelled(true_labels(context)), context.rows
    return rows.fitted[known[rows.fitted]], rows.scored[known[rows.scored]]


def _hint(surrogate: Surrogate, rules: Rules, context: Context, wrong: Mask) -> Mask | None:
    """Rules that know their fitted rows by heart hide where those are hard. Fewer rules show it."""
    fitted, scored = context.rows.fitted, context.rows.scored
    enough = _BY_HEART * wrong[scored].mean()
    if wrong[fitted].mean() >= enough:
        return None
    size, hint = len(rules), None
    while size > 1 and (hint is None or hint[fitted].mean() < enough):
        size = size * 2 // 3
        hint = misses_of(surrogate, surrogate.cuts.at_most(size), context).wrong
    return hint


def tally_of(surrogate: Surrogate, rules: Rules, context: Context, *, own: bool) -> Tally:
    """With true labels. The run's `own` rows were all counted, even if only a sample is held."""
    true_labels(context)
    if own:
        return surrogate.tally
    rows = context.rows
    stops = rules.stops(context.usable, len(rows))
    counter = context.counter([rules])
    return counter.summed(counter.counted(rows, rows.units, [stops], context.said))[0]


def true_labels(context: Context) -> Array:
    labels = context.rows.labels
    if labels is None:
        raise GlasstreeError("model_errors needs the true labels. Pass y.")
    if cause := context.target.mismatch(labels, context.said):
        raise GlasstreeError(cause)
    return context.target.truth(labels)


def _cure(surrogate: Surrogate, context: Context, rules: Rules, inside: Ints) -> int | None:
    cuts, said = surrogate.cuts, context.said[inside]
    weight: Floats = context.rows.weight[inside]
    by_whole = [
        context.target.hits(whole.shape, whole.says, stops[inside], said, weight)
        for whole, stops in zip(cuts.wholes, context.stops(cuts), strict=True)
    ]
    agreeing, sizes = by_whole[surrogate.place], cuts.sizes
    wrong = weight.sum() - cuts.totals(by_whole)
    # A cure must last: one cut that is lucky on a few rows is none.
    still_wrong = np.maximum.accumulate(wrong[::-1])[::-1]
    halved = still_wrong <= (weight.sum() - agreeing[rules.nodes].sum()) / 2
    cured = sizes[halved & (sizes > len(rules))]
    return int(cured[0]) if len(cured) else None
