"""What the model is asked beyond the real rows: a few again, synthetic ones and shuffled ones."""

import logging
from dataclasses import dataclass, field

import numpy as np

from glasstree.arrays import Floats, Ints
from glasstree.blackbox.asking import Asker
from glasstree.errors import GlasstreeError, ModelError, Outage
from glasstree.fit.synthetic.synthesis import synthesise
from glasstree.pipeline.context import Context
from glasstree.pipeline.permutation import measure_permutation
from glasstree.rules.surrogate import Permutation
from glasstree.target.answers import Answers
from glasstree.workers import Workers

DEFAULT_QUERIES, _FEWEST_QUERIES = 120_000, 1_000
_SHUFFLED_SHARE, _FEWEST_SHUFFLED, _MOST_SHUFFLED = 0.2, 100, 5_000
# Synthetic rows top the fitted ones up to this many, as long as their cells stay within bounds.
_PLENTY_OF_ROWS, _DEFAULT_CELLS, _MOST_CELLS = 130_000, 12_000_000, 1_000_000_000
# Only so many real rows count for each one of a class in focus.
_ROWS_FOR_EACH = 20
_ASKED_TWICE = 200
_CAPPED = "That caps the fidelity that any rules can reach."


@dataclass(frozen=True)
class Synthetic:
    """`weights` have a mean of 1. They differ if more rows were made near a class in focus."""

    sources: Ints
    weights: Floats
    answers: Answers


@dataclass
class Queried:
    synthetic: Synthetic | None = None
    permutation: Permutation | None = None
    notices: list[str] = field(default_factory=list)

    @property
    def n_rows(self) -> int:
        shaping = len(self.synthetic.sources) if self.synthetic else 0
        return shaping + (self.permutation.asked if self.permutation else 0)


def query(context: Context, workers: Workers) -> Queried:
    rows, seed = context.rows, context.request.settings.seed
    asker = context.asker(context.request.progress)
    if asker is None:
        return Queried(notices=_conflicts(context))
    shaping, shuffled_each = plan_queries(context, asker)
    queried = Queried(notices=_wavering(context, asker))
    try:
        if shaping:
            queried.synthetic = make_synthetic(context, rows.fitted, asker, shaping, seed, workers)
        # A model that wavers would seem to use every column.
        if shuffled_each and not queried.notices:
            queried.permutation = measure_permutation(context, asker, shuffled_each)
    except Outage:
        raise
    except ModelError as error:
        # It is a refusal only if the model still answers real rows.
        asker.ask(rows.table, min(len(rows), _ASKED_TWICE))
        # Its message may quote a row, so it stays out of what is saved.
        logging.getLogger("glasstree").warning("Synthetic rows were refused. %s", error)
        queried.notices.append(
            "The model refused shuffled rows, so its use of each column is not measured."
            if queried.synthetic
            else "The model refused synthetic rows, so only real ones were used."
        )
    queried.notices += sorted(asker.box.notices)
    return queried


def plan_queries(context: Context, asker: Asker) -> tuple[int, int]:
    """How many synthetic rows shape the tree, and how many are shuffled for each column.

    They depend on the table's size alone, never on the model's speed, so that runs repeat.
    """
    asked, width = context.request.settings.queries, len(context.features)
    if asked is None and asker.box.remote:
        return 0, 0
    if asked is not None and asked * width > _MOST_CELLS:
        raise GlasstreeError(
            f"queries can be at most {_MOST_CELLS // width:,} for {width:,} columns."
        )
    total = min(DEFAULT_QUERIES, _DEFAULT_CELLS // width) if asked is None else asked
    total -= queries_for_groups(context) or 0
    each = min(int(total * _SHUFFLED_SHARE) // width, _MOST_SHUFFLED)
    each = each if each >= _FEWEST_SHUFFLED else 0
    shaping = total - each * width
    if asked is None:
        fitted, focus = context.rows.fitted, context.target.focus
        in_focus = len(fitted) if focus is None else np.count_nonzero(context.said[fitted] == focus)
        shaping = min(shaping, _PLENTY_OF_ROWS - min(len(fitted), _ROWS_FOR_EACH * int(in_focus)))
        # Mixing the cells of a single column makes nothing new.
        shaping = shaping if shaping >= _FEWEST_QUERIES and width > 1 else 0
    return shaping, each


def queries_for_groups(context: Context) -> int | None:
    """The part of a stated number of queries that tests the model's use of the `by` columns."""
    asked = context.request.settings.queries
    return None if asked is None else int(asked * _SHUFFLED_SHARE) * (context.rows.by is not None)


def make_synthetic(
    context: Context, rows: Ints, asker: Asker, count: int, seed: int, workers: Workers
) -> Synthetic:
    asker.progress("Making synthetic rows", 0, 0)
    labels, weights = context.rows.answers.levels(8)[rows], context.rows.weight[rows]
    focus = context.target.focus
    wanted = None if focus is None else context.said[rows] == focus
    sources, weights = synthesise(context.read, rows, labels, weights, count, seed, workers, wanted)
    answers = asker.ask_mixed(context.rows.table, sources.__getitem__, count, "synthetic")
    return Synthetic(sources, weights, answers)


def _wavering(context: Context, asker: Asker) -> list[str]:
    """A notice if the model answers the same rows differently the second time."""
    target, n_rows = context.target, min(len(context.rows), _ASKED_TWICE)
    second = target.encode(asker.ask(context.rows.table, n_rows))
    changed = np.count_nonzero(target.differs(second, context.said[:n_rows]))
    if not changed:
        return []
    third = target.encode(asker.ask(context.rows.table, n_rows))
    cause = (
        "among other rows: its answers depend on the whole batch, or come in another order"
        if not target.differs(second, third).any()
        else "when asked twice"
    )
    return [f"The model answered {changed} of {n_rows} rows differently {cause}. {_CAPPED}"]


def _conflicts(context: Context) -> list[str]:
    """Stored predictions cannot be asked twice, but identical rows tell the same."""
    rows = context.rows
    some = np.flatnonzero(rows.hashes <= np.uint64(min(2**64 * 50_000 // len(rows), 2**64 - 1)))
    _, first, same = np.unique(rows.hashes[some], return_index=True, return_inverse=True)
    said = context.said[some]
    if not context.target.differs(said, said[first][same]).any():
        return []
    return [
        "Some identical rows have different predictions: the model is random, or saw other "
        f"columns. {_CAPPED}"
    ]
