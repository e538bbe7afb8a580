"""A breakdown by group that is asked for after the run."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from glasstree.analysis.misses import true_labels
from glasstree.errors import GlasstreeError
from glasstree.pipeline.context import Context
from glasstree.pipeline.groups.breakdown import break_down, examined
from glasstree.pipeline.groups.choosing import with_groupings
from glasstree.pipeline.groups.swapping import swap_budget
from glasstree.pipeline.request import BY, by_roles, chosen_columns
from glasstree.pipeline.rows import by_table
from glasstree.rules.groups import Breakdown
from glasstree.rules.rules import Rules
from glasstree.rules.surrogate import Surrogate
from glasstree.table.sources import per_row


def measure_groups(
    surrogate: Surrogate,
    rules: Rules,
    context: Context,
    by: Any,
    focus: Any,
    shuffles: int | None,
    *,
    labels_given: bool,
) -> tuple[Surrogate, Breakdown]:
    """`by` is a column, or values. The surrogate gets a tally with the groups."""
    roles = by_roles({"group": by} if isinstance(by, list | tuple) else by)
    if len(roles) != 1:
        raise GlasstreeError("by takes one column, or one value for each row.")
    table, ((role, given),) = context.table, roles.items()
    if table is None:
        raise GlasstreeError(
            "Only a sample of a streamed table is held. Name the column when you explain it, with "
            f"by={role.removeprefix(BY)!r}."
        )
    if isinstance(given, str):
        names = chosen_columns(table.names, by if isinstance(by, int) else given)
        cells = {
            role if isinstance(by, Mapping) and not names[1:] else BY + n: table.cells(n)
            for n in names
        }
    else:
        cells = {role: per_row(role, given, table.n_rows, table.index)}
    labelled = labels_given or bool(context.rows.labels and surrogate.truth_figures)
    if labelled:
        true_labels(context)
    rows = replace(context.rows, by=by_table(cells))
    context = with_groupings(context.revised(rows=rows), focus)
    if len(context.groupings) > 1:
        raise GlasstreeError(
            f"The columns named after {given!r} are not one-hot. Name one of them."
        )
    counter, stops = context.counter([rules]), rules.stops(context.usable, len(rows))
    counted = counter.counted(rows, rows.units, [stops], context.said)
    renewed = replace(
        surrogate.with_tally(replace(surrogate.tally, groups=counter.summed(counted)[0].groups)),
        target=context.target,
    )
    (found,) = break_down(context, renewed, counted.by_group, labelled=labelled)
    queries = swap_budget(context, surrogate.settings.queries)
    # The run's shuffles tell nothing of another model.
    known = renewed if context.request.about is None else replace(renewed, permutation=None)
    return known, examined(context, found, queries, shuffles)
