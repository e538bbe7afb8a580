"""From fitted rows and their answers to a tree and its opening cut."""

import sys
from dataclasses import dataclass, replace

import numpy as np

from glasstree.arrays import Floats, Ints
from glasstree.blackbox.answers import Answers
from glasstree.fit.examples import Examples
from glasstree.fit.fitting import Limits, fit_tree
from glasstree.fit.synthesis import synthesise
from glasstree.pipeline.evidence import Evidence
from glasstree.pipeline.opening import (
    READABLE_RULES,
    agreement_by_size,
    cross_validate,
    opening_cut,
)
from glasstree.pipeline.querying import Asker
from glasstree.pipeline.settings import Settings
from glasstree.tree.cut import Cut
from glasstree.tree.tree import Tree
from glasstree.workers import Workers

# Real rows carry at least this share of the weight, however many synthetic ones there are.
_REAL_SHARE = 0.12
# One synthetic row in this many is kept back to choose the opening cut, if that gives enough.
_JUDGE_EVERY, _FEWEST_JUDGES = 12, 500


@dataclass(frozen=True)
class Synthetic:
    sources: Ints
    answers: Answers


def make_synthetic(
    evidence: Evidence, rows: Ints, asker: Asker, count: int, seed: int, workers: Workers
) -> Synthetic:
    asker.progress("Making synthetic rows", 0, 0)
    sources = synthesise(evidence.columns, rows, evidence.answers.codes[rows], count, seed, workers)
    answers = asker.ask_mixed(
        evidence.table, sources, f"Asking the model about {count:,} synthetic rows"
    )
    return Synthetic(sources, answers.among(evidence.answers.classes))


def learn(
    real: Examples, synthetic: Synthetic | None, draw: Floats, settings: Settings, workers: Workers
) -> tuple[Tree, Cut]:
    """`draw` is the split's draw for each row of the table."""
    by_rank = _ranked_classes(real.labels, real.n_classes)
    rank = np.argsort(by_rank).astype(np.int32)
    examples = real = replace(real, labels=rank[real.labels])
    judges = None
    if synthetic is not None:
        n_rows = len(synthetic.answers.codes)
        made = replace(
            real,
            sources=synthetic.sources,
            labels=rank[synthetic.answers.codes],
            weights=np.ones(n_rows, np.int32),
        )
        if settings.holdout and n_rows >= _JUDGE_EVERY * _FEWEST_JUDGES:
            kept_back = n_rows // _JUDGE_EVERY
            judges, made = made.subset(slice(kept_back)), made.subset(slice(kept_back, None))
        examples = _together(real, made)
    limits = Limits(
        settings.max_rules or sys.maxsize,
        sys.maxsize if settings.max_depth is None else settings.max_depth,
    )
    thorough = settings.search == "thorough"
    tree = fit_tree(examples, limits, workers, thorough=thorough)
    if not settings.holdout:
        return replace(tree, prediction=by_rank[tree.prediction]), Cut.whole(tree.shape)
    if judges is not None:
        fidelity = agreement_by_size(tree, judges) / len(judges)
    else:
        # Greedy pilots judge sizes well enough, unless the search has made the whole tree small.
        thorough &= len(tree.shape) < 2 * READABLE_RULES
        fidelity = cross_validate(
            real, draw[real.sources[:, 0]], limits, workers, thorough=thorough
        )
    cut = opening_cut(tree, fidelity, len(real))
    return replace(tree, prediction=by_rank[tree.prediction]), cut


def _together(real: Examples, made: Examples) -> Examples:
    factor = max(round(_REAL_SHARE / (1 - _REAL_SHARE) * len(made) / real.weights.sum()), 1)
    sources = np.empty((len(real) + len(made), made.sources.shape[1]), np.int32, order="F")
    sources[: len(real)], sources[len(real) :] = real.sources, made.sources
    return replace(
        real,
        sources=sources,
        labels=np.concatenate([real.labels, made.labels]),
        weights=np.concatenate([real.weights * factor, made.weights]),
    )


def _ranked_classes(codes: Ints, n_classes: int) -> Ints:
    """Classes by rows, then by first row, so that no tie in the tree hangs on their names."""
    first = np.full(n_classes, len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    return np.lexsort((first, -np.bincount(codes, minlength=n_classes)))
