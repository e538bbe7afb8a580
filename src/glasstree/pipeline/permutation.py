"""How often the model's own answer changes when one column is shuffled."""

import numpy as np

from glasstree.arrays import Ints
from glasstree.blackbox.asking import Asker
from glasstree.pipeline.context import Context
from glasstree.rules.surrogate import Permutation


def measure_permutation(context: Context, asker: Asker, rows_each: int) -> Permutation:
    rng, rows = np.random.default_rng(context.request.settings.seed), context.rows
    width = len(context.features)
    # A small table's rows are used again, with other partners.
    base = rows.drawn(rows.fitted, rows_each, rng)
    donors = rng.permutation(rows.drawn(rows.fitted, rows_each, rng))

    def shuffled(block: slice) -> Ints:
        column, place = np.divmod(np.arange(block.start, block.stop), rows_each)
        sources: Ints = np.repeat(base[place, None], len(rows.table.names), axis=1)
        sources[np.arange(len(place)), column] = donors[place]
        return sources

    now = context.target.encode(
        asker.ask_mixed(rows.table, shuffled, width * rows_each, "shuffled")
    )
    now, said = now.reshape(width, rows_each), context.said[base]
    changed = context.target.differs(now, said).sum(axis=1)
    return Permutation(rows_each, tuple(changed.tolist()), context.target.mean_moves(now, said))
