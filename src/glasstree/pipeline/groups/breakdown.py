"""From the sums by group to figures with intervals, and what tells the groups apart."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from glasstree.arrays import Array, Floats, Ints, Mask
from glasstree.errors import ModelError, Outage
from glasstree.pipeline.context import Context
from glasstree.pipeline.groups.coding import Grouping
from glasstree.pipeline.groups.counting import ROWS, WEIGHTS, GroupCounter, members
from glasstree.pipeline.groups.proxies import find_proxies
from glasstree.pipeline.groups.swapping import own_column, rows_to_swap, swap_groups
from glasstree.pipeline.independence import independent_rows, unit_numbers
from glasstree.rules.groups import Breakdown, DirectUse, Estimate, Group
from glasstree.rules.interval import student_95, wilson
from glasstree.rules.privacy import FEWEST_ROWS, shareable_groups
from glasstree.rules.surrogate import Surrogate


class Coded(NamedTuple):
    """The held rows' `codes` count from the place at which the grouping's groups `start`."""

    breakdown: Breakdown
    grouping: Grouping
    codes: Ints
    start: int


def break_down(
    context: Context, surrogate: Surrogate, sums: Floats, *, labelled: bool
) -> Iterator[Coded]:
    """From the sums `by_group`."""
    rows, target, counter = context.rows, context.target, context.counter([]).groups
    assert counter is not None
    truth = target.truth(rows.labels) if labelled and rows.labels else None
    # How misses gather in units is judged on the largest cut, and holds for every other.
    whole = surrogate.cuts.whole
    ruled = surrogate.on(whole).says(whole.route(context.usable, len(rows)))
    agrees = target.agrees(context.said, ruled)
    parts = zip(context.groupings, context.group_codes, counter.starts.tolist(), strict=False)
    for grouping, codes, start in parts:
        measures = counter.measures(grouping, context.said, truth, rows.scored)
        measures["scored"] = agrees, measures["scored"][1]
        groups = (
            _group(context, counter, measures, some, sums[start + at])
            for at, some in enumerate(members(codes, rows.ordered, len(grouping)))
        )
        least, pooled = context.request.settings.min_category_rows, len(grouping) - 2
        named = tuple(
            replace(g, label=label, place=start + at, comparable=at != pooled and g.rows >= least)
            for at, (g, label) in enumerate(zip(groups, grouping.labels, strict=True))
            if g
        )
        yield Coded(
            Breakdown(grouping.feature.name, named, grouping.subject, label=grouping.feature.label),
            grouping,
            codes,
            start,
        )


def _group(
    context: Context,
    counter: GroupCounter,
    measures: dict[str, tuple[Array, Mask]],
    some: Ints,
    sums: Floats,
) -> Group | None:
    """`some` are its rows among those held. None if it has no weight."""
    rows, figures, independent = context.rows, {}, {}
    for (name, (values, among)), own in zip(measures.items(), sums, strict=False):
        held = some[among[some]]
        weight = np.ones(len(held)) if rows.weights is None else rows.weights[held]
        unit = unit_numbers(rows, held, context.holdout)
        independent[name] = max(independent_rows([values[held]], weight, unit), 1)
        if unit is None and rows.stands_for is not None:
            independent[name] *= own[ROWS] / max(len(held), 1)
        if own[WEIGHTS]:
            figures[name] = _estimate(own, counter.scale(name, values), independent[name], values)
    if "rate" not in figures:
        return None
    figures.pop("scored", None)
    counts = int(sums[0, ROWS]), int(sums[1, ROWS])
    return Group("", 0, *counts, float(independent["scored"]), figures.pop("rate"), truth=figures)


def _estimate(sums: Floats, scale: tuple[float, float], rows: float, values: Array) -> Estimate:
    (centre, unit), (mean, squares) = scale, (sums[2:] / sums[WEIGHTS]).tolist()
    if values.dtype == bool:
        return Estimate(mean, *map(float, wilson(np.array(mean), np.array(rows))))
    if rows < 2:
        return Estimate(centre + unit * mean)
    reach = student_95(rows - 1) * (max(squares - mean**2, 0) / (rows - 1)) ** 0.5
    return Estimate(*(centre + unit * (mean + side * reach) for side in (0, -1, 1)))


def examined(context: Context, found: Coded, queries: int, rows: int | None = None) -> Breakdown:
    """With its proxies and the model's direct use. That takes so many `queries`, or `rows`."""
    (breakdown, grouping, codes, start), taken = found, context.as_features(context.columns.model)
    column = own_column(context, grouping, codes)
    others = [name for name in context.rows.table.names if name in taken and name != column]
    number = {group.place - start: at for at, group in enumerate(breakdown.groups)}
    proxies = (replace(p, group=number[p.group]) for p in find_proxies(context, codes, others))
    breakdown = replace(breakdown, proxies=tuple(proxies))
    if not (asker := context.asker(context.request.progress)):
        return breakdown
    if column is None or column not in taken:
        return replace(breakdown, direct=DirectUse(0, 0))
    if not (rows := rows or rows_to_swap(queries, len(breakdown.groups))):
        return breakdown
    try:
        use, rates = swap_groups(context, asker, column, grouping, codes, rows)
    except Outage:
        raise
    except ModelError as error:
        logging.getLogger("glasstree").warning("Changed rows were refused. %s", error)
        return breakdown
    groups = (replace(group, if_all=rates.get(group.place - start)) for group in breakdown.groups)
    return replace(breakdown, groups=tuple(groups), direct=use)


def with_small_groups_withheld(
    context: Context, surrogate: Surrogate, found: Sequence[Coded]
) -> tuple[Breakdown, ...]:
    """An error rate is a figure for a part of its group, so each such part must be large too."""
    rows, target = context.rows, context.target
    if rows.labels is None or not surrogate.truth_figures:
        return tuple(each.breakdown for each in found)
    truth = target.truth(rows.labels)
    known = target.labelled(truth) & (rows.weight > 0)
    stops, said = [own[known] for own in context.stops(surrogate.cuts)], context.said[known]
    partitions = [(each.codes[known], len(each.grouping)) for each in found]
    safe = shareable_groups(
        surrogate.cuts, surrogate.tallies, stops, partitions, rows.weight[known]
    )
    marked = []
    for (breakdown, _, _, start), (codes, size), shown in zip(found, partitions, safe, strict=True):
        terms = target.error_terms(truth[known], said, breakdown.subject)
        sides = [among for _, among in terms.values()]
        if breakdown.subject is not None:
            sides += [outcome := target.outcome(said, breakdown.subject), ~outcome]
        counts = np.array([np.bincount(codes[side], minlength=size) for side in sides])
        # The first figure is over the whole group, and the others tell of its parts.
        kept = np.where(_with_large_parts(counts, shown), len(terms), shown)
        groups = (replace(g, withheld=(*terms,)[kept[g.place - start] :]) for g in breakdown.groups)
        marked.append(replace(breakdown, groups=tuple(groups)))
    return tuple(marked)


def _with_large_parts(counts: Ints, shown: Mask) -> Mask:
    """`counts` are by part and group. Those left out follow from the total, so count as one."""

    def thin(parts: Ints) -> Mask:
        return np.asarray(((parts > 0) & (parts < FEWEST_ROWS)).any(axis=0))

    kept = shown & ~thin(counts)
    for group in np.argsort(counts[0], kind="stable"):
        kept[group] &= not thin(counts[:, ~kept].sum(axis=1))
    return kept
