"""An explanation as a file of the current format."""

from typing import Any

import numpy as np

from glasstree.export.saved.schema import FORMAT_VERSION, File, Node
from glasstree.export.saved.shapes import own_keys
from glasstree.rules.findings import Findings
from glasstree.rules.groups import WEIGHT
from glasstree.rules.privacy import private_features
from glasstree.rules.rules import Rules
from glasstree.rules.surrogate import Surrogate


def to_json(surrogate: Surrogate, rules: Rules, findings: Findings | None) -> str:
    tally, moments = surrogate.tally, surrogate.tally.moments
    wholes = [_nodes(surrogate.on(whole), rules) for whole in surrogate.cuts.wholes]
    scored = zip(tally.scored_totals.tolist(), tally.scored_weights.tolist(), strict=True)
    return File(
        format="glasstree",
        version=FORMAT_VERSION,
        origin=surrogate.origin,
        notices=surrogate.notices,
        target=surrogate.target,
        features=private_features(surrogate.cuts),
        histograms=dict(surrogate.histograms),
        nodes=[] if rules.ordered else wholes[0],
        lists=wholes if rules.ordered else [],
        scored=list(scored),
        labelled=tally.truth is not None,
        score_scale=(moments.centre, moments.unit) if moments else None,
        dependence=tally.dependence,
        permutation=surrogate.permutation,
        findings=findings,
        breakdowns=surrogate.breakdowns,
        profile=surrogate.profile,
    ).model_dump_json(exclude_defaults=True)


def _nodes(surrogate: Surrogate, shown: Rules) -> list[Node]:
    whole, tally = surrogate.counted, surrogate.tally
    arrays = {"says": whole.says, "hits": tally.hits, "pairs": tally.pairs}
    by_node = {name: values.tolist() for name, values in arrays.items() if values is not None}
    labelled = np.zeros(len(whole.shape)) if tally.truth is None else tally.truth[:, 0]
    figures, moments = [*surrogate.truth_figures.values()], tally.moments
    nodes = []
    for at, keys in enumerate(own_keys(whole, shown)):
        node: dict[str, Any] = keys | {name: values[at] for name, values in by_node.items()}
        is_rule = not whole.shape.splits[at]
        if labelled[at]:
            node["truth"] = int(labelled[at]), tuple(float(each[at]) for each in figures)
        if moments and moments.ranges is not None and np.isfinite(moments.ranges[at]).all():
            node["score_range"] = tuple(moments.ranges[at].tolist())
        if is_rule:
            present = np.flatnonzero(tally.totals[at])
            own = present, tally.totals[at, present], tally.weights[at, present]
            node["totals"] = tuple(zip(*(values.tolist() for values in own), strict=True))
            node |= {"scored": int(tally.scored[at]), "tested": tuple(tally.tested[at].tolist())}
        if moments and is_rule:
            scored_sums = () if moments.scored is None else moments.scored[at].tolist()
            node["moments"] = (*moments.every[at].tolist(), *scored_sums)
        if tally.groups is not None:
            places = np.flatnonzero(tally.groups[at, :, WEIGHT]).tolist()
            node["groups"] = tuple((place, *tally.groups[at, place].tolist()) for place in places)
        nodes.append(Node(**node))
    return nodes
