"""How often the model's own answer changes when one column is shuffled."""

import numpy as np

from glasstree.arrays import Ints
from glasstree.pipeline.evidence import Evidence
from glasstree.pipeline.inputs import class_numbers
from glasstree.pipeline.querying import Asker
from glasstree.tree.surrogate import Reliance


def measure_reliance(evidence: Evidence, asker: Asker, rows_each: int, seed: int) -> Reliance:
    rng, table = np.random.default_rng(seed), evidence.table
    width = len(table.names)
    # A small table's rows are used again, with other partners.
    base = np.resize(rng.permutation(evidence.fitted), rows_each)
    donors = rng.choice(evidence.fitted, rows_each)

    def shuffled(block: slice) -> object:
        column, place = np.divmod(np.arange(block.start, block.stop), rows_each)
        sources: Ints = np.repeat(base[place, None], width, axis=1)
        sources[np.arange(len(place)), column] = donors[place]
        return table.mix(sources)

    stage = f"Asking the model about {width * rows_each:,} shuffled rows"
    answers = asker.ask(shuffled, width * rows_each, stage)
    now = class_numbers(answers.classes, evidence.answers.classes, ())[answers.codes]
    changed = now.reshape(width, rows_each) != evidence.answers.codes[base]
    return Reliance(rows_each, tuple(changed.sum(axis=1).tolist()))
