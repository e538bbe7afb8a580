"""A saved file of any version, checked so that no figure in it is impossible."""

import re
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from glasstree.errors import GlasstreeError, naming
from glasstree.export.files import FilePath
from glasstree.export.saved.format_1 import migrate
from glasstree.export.saved.reviews import check_reviews, group_sums
from glasstree.export.saved.schema import FORMAT_VERSION, File, Header, Node, require
from glasstree.export.saved.shapes import restored_cuts
from glasstree.rules.findings import Findings
from glasstree.rules.moments import POWERS, Moments
from glasstree.rules.rules import Rules
from glasstree.rules.surrogate import Surrogate
from glasstree.rules.tally import Tally
from glasstree.target.classes import Classes


def read_saved(path: FilePath) -> tuple[Surrogate, Rules, Findings | None]:
    with naming(f"read {path}"):
        content = Path(path).expanduser().read_bytes()
    try:
        version = Header.model_validate_json(content).version
        if version <= FORMAT_VERSION:
            return _restore(migrate(content) if version == 1 else File.model_validate_json(content))
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]]))
        raise GlasstreeError(f"{path} is damaged, or not a glasstree file ({cause}).") from None
    except GlasstreeError as error:
        raise GlasstreeError(f"{path} is damaged: {error}.") from None
    raise GlasstreeError(
        f"{path} has format version {version}, which is newer than this glasstree reads "
        f"({FORMAT_VERSION}). Upgrade glasstree."
    )


def _restore(file: File) -> tuple[Surrogate, Rules, Findings | None]:
    target, wholes = file.target, file.lists or [file.nodes]
    require(len(target) == len(file.scored), "the classes differ in number")
    require(file.origin.settings.imitate == target.kind, "its settings are for another target")
    if isinstance(target, Classes):
        _check_classes([node for nodes in wholes for node in nodes], target)
    else:
        require(min(target.deviation, target.tolerance) >= 0, "its tolerance is negative")
    require(re.fullmatch("[0-9a-f]{16}", file.origin.fingerprint), "its fingerprint is malformed")
    check_reviews(file)
    cuts, rules = restored_cuts(file)
    tallies = [_tally(file, *each) for each in zip(wholes, cuts.wholes, strict=True)]
    for tally in tallies:
        require(np.array_equal(tally.totals[0], tallies[0].totals[0]), "its lists differ in rows")
    surrogate = Surrogate(
        cuts,
        target,
        (*tallies,),
        file.histograms,
        file.origin,
        file.notices,
        file.permutation,
        breakdowns=file.breakdowns,
        profile=file.profile,
    )
    return surrogate.on(rules), rules, file.findings


def _check_classes(nodes: list[Node], target: Classes) -> None:
    require(len(target.names) == len(target), "the classes differ in number")
    cut = target.threshold is not None or target.probabilities
    require(not cut or len(target) > 1, "it has a threshold for one class")
    require(target.positive in (0, 1), "its threshold is for no class")
    require(all(n.says in range(len(target)) for n in nodes), "a node names an unknown class")
    require(all(node.score >= 0 for node in nodes), "a node's score is negative")
    require(
        target.focus in (None, *range(len(target) * (len(target) == 2))), "its focus is no class"
    )


def _moments(file: File, nodes: list[Node], whole: Rules) -> Moments | None:
    imitated, n_folds = file.target.tolerance is not None, len(nodes[0].hits) - 2
    require(file.score_scale or not imitated, "it lacks its scores")
    if file.score_scale is None:
        return None
    width = 2 + imitated * (len(POWERS) + 3 * n_folds)
    pairs = zip(nodes, whole.shape.splits, whole.lacks, strict=True)
    require(
        all(len(n.moments) == (0 if inner or at >= 0 else width) for n, inner, at in pairs),
        "a node lacks a sum",
    )
    sums = whole.shape.sum_up(np.array([node.moments or [0] * width for node in nodes], float))
    ranges = np.array([node.score_range or (np.nan, np.nan) for node in nodes])
    possible = sums[:, 1].min() >= 0 and np.abs(sums).max() < 1e100 and ranges[0, 0] <= ranges[0, 1]
    require(possible and (not imitated or sums[0, 2] > 0), "a sum of scores is wrong")
    return Moments(*file.score_scale, sums[:, :2], sums[:, 2:] if imitated else None, ranges)


def _tally(file: File, nodes: list[Node], whole: Rules) -> Tally:
    sum_up, width = whole.shape.sum_up, len((file.nodes or file.lists[0])[0].hits)
    # No row stopped at a list's nodes for gaps, so they are not saved.
    unreached = Node(says=0, hits=[0.0] * width, tested=(0.0,) * width)
    nodes = nodes + [unreached] * (len(whole.shape) - len(nodes))
    in_leaves = np.zeros((len(nodes), len(file.target), 2))
    for at, node in enumerate(nodes):
        require(_is_complete(node, width, inner=whole.shape.splits[at]), "a node lacks a count")
        for label, rows, weight in node.totals:
            require(label < len(file.target), "a count names an unknown class")
            in_leaves[at, label] = rows, weight
    totals = sum_up(in_leaves)
    blank = (0,) * len(file.target.truth_figures)
    counts, figures = zip(*(node.truth or (0, blank) for node in nodes), strict=True)
    require(all(len(each) == len(blank) for each in figures), "a node lacks a figure")
    labelled, means = np.array(counts, float), np.array(figures, float)
    shares = file.target.tolerance is None
    require(not shares or 0 <= means.min() <= means.max() <= 1, "an accuracy is impossible")
    tally = Tally(
        totals=totals[..., 0].astype(np.int64),
        weights=totals[..., 1],
        scored_totals=np.array([rows for rows, _ in file.scored]),
        scored_weights=np.array([weight for _, weight in file.scored], float),
        scored=sum_up(np.array([node.scored for node in nodes])),
        tested=sum_up(np.array([node.tested or [0] * width for node in nodes], float)),
        hits=np.array([node.hits for node in nodes], float),
        truth=np.column_stack([labelled, labelled > 0, 0 * labelled]) if file.labelled else None,
        truth_sums=means if file.labelled else None,
        moments=_moments(file, nodes, whole),
        groups=group_sums(file, nodes),
        pairs=None if nodes[0].pairs is None else np.array([n.pairs or 0 for n in nodes], float),
        dependence=file.dependence,
    )
    slack = 1e-9 * tally.tested[0]
    require(tally.tested[0, 0] > 0, "it counts no rows")
    require((tally.scored <= tally.rows).all(), "it scores more rows than it has")
    require((labelled <= tally.rows).all(), "it has more labels than rows")
    require((tally.hits <= tally.tested + slack).all(), "more rows agree than were scored")
    require(tally.scored_totals.sum() == tally.scored[0], "its scored rows do not add up")
    by_class = tally.scored_weights
    adds_up = abs(by_class.sum() - tally.tested[0, 0]) <= slack[0]
    require(
        adds_up
        and (tally.hits[:, 0] <= by_class[file.target.classes_of(whole.says)] + slack[0]).all(),
        "a weight is wrong",
    )
    paired = tally.pairs is None or (tally.pairs >= tally.tested[:, 1] - slack[1]).all()
    require(paired, "a count of pairs is wrong")
    require(
        0 <= file.dependence.likeness <= 1 <= file.dependence.caution, "its dependence is wrong"
    )
    return tally


def _is_complete(node: Node, width: int, *, inner: bool) -> bool:
    counted = not (node.totals or node.scored or node.tested)
    return len(node.hits) == width > 1 and (counted if inner else len(node.tested) == width)
