"""How often each feature and each rule recurs when the tree is fitted to other rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from glasstree.analysis.recalling import settings_of
from glasstree.errors import GlasstreeError
from glasstree.pipeline.evidence import Evidence
from glasstree.pipeline.learning import learn, make_synthetic
from glasstree.pipeline.progress import Progress, silent
from glasstree.pipeline.querying import Asker, plan_queries
from glasstree.pipeline.splitting import draw_units
from glasstree.table.hashing import scramble
from glasstree.tree.cut import Cut
from glasstree.tree.pruning import BestCuts
from glasstree.tree.surrogate import Surrogate
from glasstree.tree.tree import Tree
from glasstree.workers import Workers

# Two rules are one if they give the same answer and share this much of the rows that either has.
SAME_RULE = 0.8


@dataclass(frozen=True, eq=False)
class Stability:
    """`recurrence` is the share of resamples whose cut of the same size has the feature or rule."""

    resamples: int
    features: pd.DataFrame
    rules: pd.DataFrame

    def __repr__(self) -> str:
        return f"Over {self.resamples} resamples:\n\n{self.features}\n\n{self.rules}"


def measure_stability(
    surrogate: Surrogate, cut: Cut, evidence: Evidence, resamples: int, progress: Progress
) -> Stability:
    tree, rows, nodes = surrogate.tree, evidence.rows, cut.rules
    own = np.searchsorted(
        nodes, tree.route(evidence.usable, evidence.table.n_rows, cut.splitting)[rows]
    )
    used, overlaps = np.zeros(len(tree.features)), []
    with Workers() as workers:
        for resample in range(resamples):
            progress("Refitting", resample, resamples)
            other = _refit(surrogate, evidence, resample, workers)
            other = other.trimmed(
                BestCuts(other.shape, other.score, len(nodes)).at_most(len(nodes))
            )
            used[other.features_used(other.shape.splits)] += 1
            theirs = other.route(evidence.usable, evidence.table.n_rows, other.shape.splits)[rows]
            pairs, both = np.unique([own, theirs], axis=1, return_counts=True)
            either = np.bincount(own)[pairs[0]] + np.bincount(theirs)[pairs[1]] - both
            alike = tree.prediction[nodes[pairs[0]]] == other.prediction[pairs[1]]
            overlaps.append(np.zeros(len(nodes)))
            np.maximum.at(overlaps[-1], pairs[0], alike * both / either)
    features = pd.DataFrame(
        {
            "feature": [feature.name for feature in tree.features],
            "recurrence": used / resamples,
            "in_cut": np.isin(np.arange(len(used)), tree.features_used(cut.splitting)),
        }
    )
    rules = pd.DataFrame(
        {
            "node": nodes,
            "rule": [surrogate.rule_text(node) for node in nodes.tolist()],
            "rows": surrogate.counts.rows[nodes],
            "recurrence": np.mean(np.array(overlaps) >= SAME_RULE, axis=0),
            "overlap": np.mean(overlaps, axis=0),
        }
    )
    ranked = features.sort_values("recurrence", ascending=False, kind="stable", ignore_index=True)
    return Stability(resamples, ranked, rules)


def _refit(surrogate: Surrogate, evidence: Evidence, resample: int, workers: Workers) -> Tree:
    """Half the rows, drawn by unit, vary about as much as a bootstrap does, and hold no copies."""
    settings = settings_of(surrogate).model_copy(update={"holdout": 0})
    draw = draw_units(scramble(evidence.split.unit[evidence.rows], resample), settings.seed)
    rows = evidence.rows[draw <= np.median(draw)]
    if len(rows) == len(draw):
        raise GlasstreeError("stability needs more different rows, or more groups, to draw from.")
    synthetic = None
    if evidence.box is not None and surrogate.origin.synthetic_rows:
        count, _ = plan_queries(
            settings.queries, evidence.box, len(evidence.fitted), len(evidence.features)
        )
        if count:
            asker = Asker(evidence.box, settings.threshold, silent)
            synthetic = make_synthetic(evidence, rows, asker, count, resample, workers)
    n_classes = len((synthetic or evidence).answers.classes)
    real = evidence.examples(rows, evidence.answers.codes, n_classes)
    return learn(real, synthetic, evidence.split.draw, settings, workers)[0]
