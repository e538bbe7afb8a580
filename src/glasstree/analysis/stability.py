"""How often each feature and each rule recurs when the rules are fitted to other rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from glasstree.errors import GlasstreeError
from glasstree.pipeline.context import Context
from glasstree.pipeline.holdout import draw_units
from glasstree.pipeline.query import make_synthetic, plan_queries
from glasstree.pipeline.train import train
from glasstree.progress import Progress
from glasstree.rules.rules import Rules
from glasstree.rules.surrogate import Surrogate
from glasstree.rules.wording import for_the_terminal, printable
from glasstree.table.hashing import scramble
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
        features = self.features.assign(feature=self.features["feature"].map(printable))
        return for_the_terminal(f"Over {self.resamples} resamples:\n\n{features}\n\n{self.rules}")


def measure_stability(
    surrogate: Surrogate, rules: Rules, context: Context, resamples: int, progress: Progress
) -> Stability:
    nodes, weight = rules.nodes, context.rows.weight
    own = rules.stops(context.usable, len(weight)).astype(np.int64)
    used, overlaps = np.zeros(len(rules.features)), np.zeros((resamples, len(rules.shape)))
    with Workers() as workers:
        for resample in range(resamples):
            progress("Refitting", resample, resamples)
            other = _refit(surrogate, context, resample, len(rules), workers)
            used[other.used] += 1
            theirs = other.stops(context.usable, len(weight))
            pairs, pair = np.unique(own * len(other.shape) + theirs, return_inverse=True)
            (first, second), both = np.divmod(pairs, len(other.shape)), np.bincount(pair, weight)
            either = np.bincount(own, weight)[first] + np.bincount(theirs, weight)[second] - both
            alike = context.target.agrees(rules.says[first], other.says[second]) & (both > 0)
            np.maximum.at(overlaps[resample], first[alike], both[alike] / either[alike])
    features = pd.DataFrame(
        {
            "feature": [feature.name for feature in rules.features],
            "recurrence": used / resamples,
            "in_cut": np.isin(np.arange(len(used)), rules.used),
        }
    )
    recurring = pd.DataFrame(
        {
            "number": rules.numbers(nodes),
            "node": nodes,
            "rule": rules.texts(),
            "rows": surrogate.tally.rows[nodes],
            "recurrence": np.mean(overlaps[:, nodes] >= SAME_RULE, axis=0),
            "overlap": np.mean(overlaps[:, nodes], axis=0),
        }
    )
    ranked = features.sort_values("recurrence", ascending=False, kind="stable", ignore_index=True)
    return Stability(resamples, ranked, recurring)


def _refit(
    surrogate: Surrogate, context: Context, resample: int, size: int, workers: Workers
) -> Rules:
    """Half the rows, drawn by unit, vary about as much as a bootstrap does, and hold no copies."""
    min_rows, every = surrogate.settings.min_rows, context.rows.ordered
    halved = min_rows and round(min_rows * len(every) / len(context.rows.fitted) / 2)
    settings = surrogate.settings.model_copy(update={"holdout": 0, "min_rows": halved})
    draw = draw_units(scramble(context.rows.units.key[every], resample), settings.seed)
    rows = every[draw <= min(np.median(draw), draw[draw < draw.max()].max(initial=-1))]
    if not len(rows):
        raise GlasstreeError("stability needs more different rows, or more groups, to draw from.")
    synthetic, asker = None, context.asker()
    if asker and surrogate.origin.synthetic_rows and (count := plan_queries(context, asker)[0]):
        synthetic = make_synthetic(context, rows, asker, count, resample, workers)
    return train(context, rows, synthetic, settings, workers)[0].at_most(size)
