"""An explanation as a file of the current format."""

from math import inf

import numpy as np

from glasstree.arrays import short_numbers
from glasstree.export.saved.schema import (
    FORMAT_VERSION,
    File,
    Node,
    SavedCategorySplit,
    SavedNumberSplit,
)
from glasstree.rules.findings import Findings
from glasstree.rules.privacy import private_features
from glasstree.rules.rules import TreeRules
from glasstree.rules.surrogate import Surrogate
from glasstree.rules.tree import NumberSplit, Split


def to_json(surrogate: Surrogate, rules: TreeRules, findings: Findings | None) -> str:
    tree, tally, accuracy = surrogate.tree, surrogate.tally, surrogate.tally.accuracy
    nodes = []
    for at, split in enumerate(tree.splits):
        node = Node(
            split=_saved(split) if split else None,
            opened=bool(rules.cut.opened[at]),
            says=int(tree.says[at]),
            score=int(tree.score[at]),
            hits=short_numbers(tally.hits[at]),
            pairs=None if tally.pairs is None else float(tally.pairs[at]),
        )
        if tally.truth is not None and accuracy is not None and np.isfinite(accuracy[at]):
            node.truth = int(tally.truth[at, 0]), float(accuracy[at])
        if split is None:
            present = np.flatnonzero(tally.totals[at])
            rows, weights = tally.totals[at, present], short_numbers(tally.weights[at, present])
            node.totals = list(zip(present.tolist(), rows.tolist(), weights, strict=True))
            node.scored, node.tested = int(tally.scored[at]), short_numbers(tally.tested[at])
        nodes.append(node)
    scored = zip(tally.scored_totals.tolist(), short_numbers(tally.scored_weights), strict=True)
    return File(
        format="glasstree",
        version=FORMAT_VERSION,
        origin=surrogate.origin,
        notices=surrogate.notices,
        target=surrogate.target,
        features=private_features(tree),
        histograms=dict(surrogate.histograms),
        nodes=nodes,
        scored=list(scored),
        labelled=tally.truth is not None,
        dependence=tally.dependence,
        permutation=surrogate.permutation,
        findings=findings,
    ).model_dump_json(exclude_defaults=True)


def _saved(split: Split) -> SavedNumberSplit | SavedCategorySplit:
    if isinstance(split, NumberSplit):
        at_most = None if split.threshold == inf else split.threshold
        return SavedNumberSplit(feature=split.feature, at_most=at_most, gaps_left=split.gaps_left)
    return SavedCategorySplit(feature=split.feature, left=sorted(split.left))
