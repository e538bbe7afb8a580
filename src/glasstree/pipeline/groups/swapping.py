"""Whether the model uses a column itself: rows are given each group's value, and it is asked."""

import numpy as np

from glasstree.arrays import Ints
from glasstree.blackbox.asking import Asker
from glasstree.pipeline.context import Context
from glasstree.pipeline.groups.coding import Grouping
from glasstree.pipeline.groups.counting import members
from glasstree.rules.groups import DirectUse

_QUERIES, _FEWEST_ROWS, _MOST_ROWS = 40_000, 50, 2_000


def swap_budget(context: Context, stated: int | None) -> int:
    """For one breakdown. An endpoint is asked about invented rows only if a number is `stated`."""
    box = context.request.box
    return stated if stated is not None else 0 if box and box.remote else _QUERIES


def rows_to_swap(queries: int, n_groups: int) -> int:
    """0 if they would be too few to tell anything."""
    rows = min(queries // n_groups, _MOST_ROWS)
    return rows * (rows >= _FEWEST_ROWS)


def own_column(context: Context, grouping: Grouping, codes: Ints) -> str | None:
    """The table's column that makes these very groups, if any. Values may come under any name."""
    assert context.rows.by is not None
    table, given = context.rows.table, grouping.column(context.rows.by)
    if given.name in table.position and given.name not in table.names:
        return context.as_features([given.name])[0]
    for name in sorted(table.names, key=lambda name: name != given.name):
        column = table.column(name)
        if column.kind == given.kind and all(
            np.array_equal(grouping.codes(column.take(some)), codes[some])
            for some in (context.glimpse[:200], context.glimpse)
        ):
            return name
    return None


def swap_groups(
    context: Context, asker: Asker, column: str, grouping: Grouping, codes: Ints, rows: int
) -> tuple[DirectUse | None, dict[int, float]]:
    """Gives each group's rate too, were every row in it. Neither, if the model wavers."""
    own, target = context.rows, context.target
    rng = np.random.default_rng(context.request.settings.seed)
    groups = {
        at: some for at, some in enumerate(members(codes, own.ordered, len(grouping))) if len(some)
    }
    base = own.drawn(own.ordered, rows, rng)
    # In its own group a row stays as it is, which shows whether the model answers it the same.
    donors = np.concatenate(
        [
            np.where(codes[base] == at, base, own.drawn(some, rows, rng))
            for at, some in groups.items()
        ]
    )
    bases = np.tile(base, len(groups))

    def swapped(block: slice) -> Ints:
        sources: Ints = np.repeat(bases[block, None], len(own.table.names), axis=1)
        sources[:, own.table.position[column]] = donors[block]
        return sources

    now = target.encode(asker.ask_mixed(own.table, swapped, len(donors), "changed"))
    changed = target.differs(now, context.said[bases])
    if changed[donors == bases].any():
        return None, {}
    rates = target.outcome(now, grouping.subject).reshape(-1, rows).mean(axis=1).tolist()
    use = DirectUse(rows, int(changed.reshape(-1, rows).any(axis=0).sum()))
    return use, dict(zip(groups, rates, strict=True))
