"""From fitted rows and their answers to a tree or lists, and to how well each size does."""

import sys
from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np

from glasstree.arrays import Array, Floats, Ints
from glasstree.errors import GlasstreeError
from glasstree.fit.binning import label_type
from glasstree.fit.fitting import Limits
from glasstree.fit.lists.goal import Goal
from glasstree.fit.search.ahead import compile_ahead
from glasstree.fit.training_set import TrainingSet
from glasstree.pipeline.context import Context
from glasstree.pipeline.learners import Learner, ListLearner, TreeLearner, share_of
from glasstree.pipeline.opening import READABLE_RULES
from glasstree.pipeline.query import Synthetic
from glasstree.pipeline.validation import cross_validate
from glasstree.rules.cut import Cut
from glasstree.rules.lists import ListCuts
from glasstree.rules.rules import Cuts
from glasstree.rules.tally import Tally
from glasstree.rules.tree_rules import TreeCuts
from glasstree.settings import Settings
from glasstree.workers import SERIAL, Workers

# Real rows carry at least this share of the weight, however many synthetic ones there are.
_REAL_SHARE = 0.12
# One synthetic row in this many is kept back to choose the opening cut, if that gives enough.
_JUDGE_EVERY, _FEWEST_JUDGES = 12, 500
# A short list cannot learn so many rows of the rarer classes by heart, so they can judge it.
_TOO_MANY_TO_LEARN, _MOST_JUDGES = 10_000, 200_000
# Weights are whole numbers. Uneven ones are scaled up by this much, within this total.
_FINER, _MOST_WEIGHT = 32, 5e8


def train(
    context: Context,
    rows: Ints,
    synthetic: Synthetic | None,
    settings: Settings,
    workers: Workers,
    upper_rows: int = 0,
) -> tuple[Cuts, Floats | None]:
    """With the merit of 1, 2, 3, ... rules on rows that did not shape them, if any are held out.

    `upper_rows` is a `min_rows` for the upper part of a tree alone.
    """
    target = context.target.including(synthetic.answers) if synthetic else context.target
    said = context.said[rows]
    labels, restored = target.for_training(said, said)
    training = real = context.training_set(rows, labels, target)
    judges = None
    if synthetic is not None:
        answers = target.for_training(target.encode(synthetic.answers), said)[0]
        synthetic = replace(synthetic, sources=context.encoding.sources(synthetic.sources))
        real, made = _with_synthetic(real, synthetic, answers)
        if settings.holdout and len(made) >= _JUDGE_EVERY * _FEWEST_JUDGES:
            kept_back = len(made) // _JUDGE_EVERY
            judges, made = made.subset(slice(kept_back)), made.subset(slice(kept_back, None))
        training = _together(real, made)
    limits = Limits(
        settings.max_rules or sys.maxsize,
        sys.maxsize if settings.max_depth is None else settings.max_depth,
        _least_support(settings.min_rows or upper_rows, real.support),
        settings.max_conditions,
        grows_on=upper_rows > 0,
    )
    learner: Learner = TreeLearner()
    if settings.shape == "list":
        focus = target.focus
        rank = None if focus is None else int(target.for_training(np.array(focus), said)[0])
        learner = ListLearner(Goal(rank, settings.miss_cost))
        if judges is None and len(real) - np.bincount(labels).max() >= _TOO_MANY_TO_LEARN:
            judges = real.subset(slice(None, None, len(real) // _MOST_JUDGES + 1))
    thorough = settings.search == "thorough"
    pilots = partial(cross_validate, learner, real, context.rows.units.draw[rows], limits)
    # Greedy pilots need nothing of the rules, so they fill the time in which their threads wait.
    wanted = settings.holdout > 0 and judges is None
    greedy = (workers if wanted else SERIAL).begin(partial(pilots, SERIAL, thorough=False))
    cuts = learner.fit(training, limits, workers, thorough=thorough)
    if not settings.holdout:
        merits = None
    elif judges is not None:
        merits = share_of(*learner.merit_by_size(cuts, judges))
    elif thorough and len(cuts.whole) <= READABLE_RULES and len(cuts.wholes) == 1:
        # They judge sizes well enough, unless the search has made the whole tree small.
        merits = pilots(workers, thorough=True)
    else:
        merits = greedy()
    return context.encoding.restored(cuts.answering(restored)), merits


def prepare_search(context: Context, workers: Workers) -> None:
    settings = context.request.settings
    if workers.count > 1 and (settings.shape, settings.search) == ("tree", "thorough"):
        compile_ahead(label_type(context.said))


def with_enough_rows(
    cuts: Cuts, tallies: list[Tally], min_rows: int | None
) -> tuple[Cuts, list[Tally]]:
    """Leave out what the full count shows to be too small, as a sample can only estimate that."""
    if min_rows is None:
        return cuts, tallies
    pairs = zip(tallies, cuts.wholes, strict=True)
    enough = [tally.fitted[whole.nodes].min() >= min_rows for tally, whole in pairs]
    if all(enough):
        return cuts, tallies
    if (fitted := tallies[0].fitted)[0] < min_rows:
        raise GlasstreeError(f"min_rows is {min_rows:,}, but only {fitted[0]:,} rows are fitted.")
    if isinstance(cuts, ListCuts):
        return ListCuts([*compress(cuts.wholes, enough)]), [*compress(tallies, enough)]
    assert isinstance(cuts, TreeCuts)
    shape = cuts.tree.shape
    kept = Cut.whole(shape).setting(shape.parent[fitted < min_rows].tolist(), opened=False)
    return TreeCuts(cuts.tree.trimmed(kept)), [tallies[0].at(kept.visible)]


def _least_support(min_rows: int, support: Ints) -> int:
    """In a sample, three standard errors more."""
    return min(round(min_rows + 3 * np.sqrt(min_rows * (support.max() - 1.0))), 2**62)


def _with_synthetic(
    real: TrainingSet, synthetic: Synthetic, labels: Array
) -> tuple[TrainingSet, TrainingSet]:
    """Both on one scale, on which a synthetic row weighs as much as a real one on average."""
    n_rows = len(labels)
    each = min(round(real.weights.mean()), 10**9 // n_rows)
    room = int(_MOST_WEIGHT / (real.weights.sum() + each * n_rows))
    finer = min(max(room, 1), _FINER) if np.ptp(synthetic.weights) else 1
    made = replace(
        real,
        sources=synthetic.sources,
        support=np.zeros(n_rows, np.int32),
        labels=labels,
        weights=np.rint(finer * each * synthetic.weights).clip(min=1).astype(np.int32),
    )
    return replace(real, weights=real.weights * finer), made


def _together(real: TrainingSet, made: TrainingSet) -> TrainingSet:
    factor = max(
        round(_REAL_SHARE / (1 - _REAL_SHARE) * made.weights.sum() / real.weights.sum()), 1
    )
    sources = np.empty((len(real) + len(made), made.sources.shape[1]), np.int32, order="F")
    sources[: len(real)], sources[len(real) :] = real.sources, made.sources
    return replace(
        real,
        sources=sources,
        labels=np.concatenate([real.labels, made.labels]),
        support=np.concatenate([real.support, made.support]),
        weights=np.concatenate([real.weights * factor, made.weights]),
    )
