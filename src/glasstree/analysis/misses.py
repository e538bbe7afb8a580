"""Blind spots, where the rules miss the model; and errors, where the model misses the truth."""

from dataclasses import replace

import numpy as np

from glasstree.analysis.segments import find_segments, measure
from glasstree.arrays import Floats, Ints
from glasstree.errors import GlasstreeError
from glasstree.pipeline.evidence import Evidence
from glasstree.tree.counts import count_classes, ratio
from glasstree.tree.cut import Cut
from glasstree.tree.findings import Findings, Segment
from glasstree.tree.surrogate import Surrogate


def find_all(surrogate: Surrogate, cut: Cut, evidence: Evidence) -> Findings:
    errors = None if evidence.truth is None else model_errors(evidence)
    return Findings(blind_spots(surrogate, cut, evidence), errors)


def blind_spots(surrogate: Surrogate, cut: Cut, evidence: Evidence) -> tuple[Segment, ...]:
    tree, said = surrogate.tree, evidence.answers.codes
    leaves = tree.route(evidence.usable, evidence.table.n_rows, tree.shape.splits)
    ruled = tree.prediction[cut.rule_of[leaves]]
    wrong, spots = ruled != said, []
    for found in find_segments(evidence, wrong):
        if spot := measure(evidence, found, wrong, said, ruled):
            rows = evidence.scored[found.inside[evidence.scored]]
            cured_at = _cure(surrogate, len(cut.rules), leaves[rows], said[rows], spot.wrong)
            spots.append(replace(spot, cured_at=cured_at))
    return tuple(spots)


def model_errors(evidence: Evidence) -> tuple[Segment, ...]:
    said, truth = evidence.answers.codes, true_labels(evidence)
    wrong = said != truth
    measured = (
        measure(evidence, found, wrong, said, truth) for found in find_segments(evidence, wrong)
    )
    return tuple(segment for segment in measured if segment)


def accuracy_by_rule(surrogate: Surrogate, cut: Cut, evidence: Evidence) -> tuple[Ints, Floats]:
    """Each rule's rows, and the share of them on which the model is right."""
    right = true_labels(evidence) == evidence.answers.codes
    nodes = surrogate.tree.route(evidence.usable, evidence.table.n_rows, cut.splitting)
    counts = count_classes(cut.shape, nodes[evidence.rows], right[evidence.rows].astype(int), 2)[
        cut.rules
    ]
    return counts.sum(axis=1), ratio(counts[:, 1], counts.sum(axis=1))


def true_labels(evidence: Evidence) -> Ints:
    if evidence.truth is None:
        raise GlasstreeError("model_errors needs the true labels. Pass y.")
    return evidence.truth


def _cure(surrogate: Surrogate, n_rules: int, leaves: Ints, said: Ints, wrong: int) -> int | None:
    tree, sizes = surrogate.tree, surrogate.best_cuts.sizes
    classes = count_classes(tree.shape, leaves, said, max(len(surrogate.classes), said.max() + 1))
    agreeing = surrogate.best_cuts.totals(classes[np.arange(len(classes)), tree.prediction], sizes)
    # A cure must last: one cut that is lucky on a few rows is none.
    still_wrong = np.maximum.accumulate((len(leaves) - agreeing)[::-1])[::-1]
    cured = sizes[(still_wrong <= wrong / 2) & (sizes > n_rules)]
    return int(cured[0]) if len(cured) else None
