"""The saved file: versioned JSON that holds no rows and no code. See docs/format.md."""

import re
from math import inf
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from glasstree.arrays import Label
from glasstree.errors import GlasstreeError
from glasstree.export.files import FilePath
from glasstree.rules.cut import Cut
from glasstree.rules.findings import Findings
from glasstree.rules.histograms import Histogram
from glasstree.rules.rules import TreeRules
from glasstree.rules.shape import is_tree
from glasstree.rules.surrogate import Origin, Permutation, Surrogate
from glasstree.rules.tally import Tally
from glasstree.rules.tree import CategorySplit, NumberSplit, Split, Tree
from glasstree.table.features import Feature
from glasstree.target import Target

FORMAT_VERSION = 1

Count = Annotated[int, Field(ge=0, lt=2**62)]


class _Part(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)


class _Header(BaseModel):
    format: Literal["glasstree"]
    version: Annotated[int, Field(ge=1, strict=True)]


class _NumberSplit(_Part):
    feature: Count
    at_most: float | None
    gaps_left: bool


class _CategorySplit(_Part):
    feature: Count
    left: list[Count]


class _Node(_Part):
    split: _NumberSplit | _CategorySplit | None = None
    opened: bool = False
    prediction: Count
    score: Count
    pairs: Count | None = None
    # Leaves only: class, rows and scored rows; and the rows on which the model is right.
    counts: list[tuple[Count, Count, Count]] = []
    model_right: Count | None = None


class _File(_Part, _Header):
    origin: Origin
    notices: tuple[str, ...]
    classes: tuple[Label, ...]
    class_names: tuple[str, ...]
    features: tuple[Feature, ...]
    histograms: dict[int, Histogram]
    nodes: list[_Node]
    reliance: Permutation | None = None
    findings: Findings | None = None


def to_json(surrogate: Surrogate, rules: TreeRules, findings: Findings | None) -> str:
    tree, counts = surrogate.tree, surrogate.tally
    nodes = []
    for at, split in enumerate(tree.splits):
        node = _Node(
            split=_write_split(split),
            opened=bool(rules.cut.opened[at]),
            prediction=int(tree.says[at]),
            score=int(tree.score[at]),
            pairs=None if counts.pairs is None else int(counts.pairs[at]),
        )
        if split is None:
            rows, scored = counts.totals[at].tolist(), counts.scored_totals[at].tolist()
            node.counts = [(label, n, scored[label]) for label, n in enumerate(rows) if n]
            node.model_right = None if counts.truth is None else int(counts.truth[at, 2])
        nodes.append(node)
    return _File(
        format="glasstree",
        version=FORMAT_VERSION,
        origin=surrogate.origin,
        notices=surrogate.notices,
        classes=surrogate.target.labels,
        class_names=surrogate.target.names,
        features=tree.features,
        histograms=dict(surrogate.histograms),
        nodes=nodes,
        reliance=surrogate.permutation,
        findings=findings,
    ).model_dump_json(exclude_defaults=True)


def read_saved(path: FilePath) -> tuple[Surrogate, TreeRules, Findings | None]:
    try:
        content = Path(path).expanduser().read_bytes()
    except OSError as error:
        raise GlasstreeError(f"Cannot read {path}: {error.strerror}.") from error
    try:
        version = _Header.model_validate_json(content).version
        if version <= FORMAT_VERSION:
            return _restore(_File.model_validate_json(content))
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


def _restore(file: _File) -> tuple[Surrogate, TreeRules, Findings | None]:
    nodes, n_classes = file.nodes, len(file.classes)
    _require(is_tree([node.split is not None for node in nodes]), "the nodes form no tree")
    _require(len(file.class_names) == n_classes, "the classes and their names differ in number")
    _require(file.origin.threshold is None or n_classes > 1, "it has a threshold for one class")
    _require(re.fullmatch("[0-9a-f]{16}", file.origin.fingerprint), "its fingerprint is malformed")
    if shuffled := file.reliance:
        possible = all(0 <= changed <= shuffled.rows > 0 for changed in shuffled.changed)
        _require(
            possible and len(shuffled.changed) == len(file.features), "a shuffle count is wrong"
        )
    if found := file.findings:
        for segment in (*found.blind_spots, *(found.model_errors or ())):
            known = min(segment.model_says, segment.instead_of) >= -1
            _require(known and 0 < segment.wrong <= segment.scored, "a segment's count is wrong")
    tree = Tree(
        file.features,
        tuple(_read_split(node.split, file) for node in nodes),
        np.array([node.prediction for node in nodes]),
        np.array([node.score for node in nodes]),
    )
    in_leaves = np.zeros((len(nodes), n_classes, 2), np.int64)
    _require(tree.says.max() < n_classes, "a node names an unknown class")
    for at, node in enumerate(nodes):
        for label, rows, scored in node.counts:
            _require(label < n_classes and scored <= rows and not node.split, "a count is wrong")
            in_leaves[at, label] = rows, scored
    totals = tree.shape.sum_up(in_leaves)
    _require(totals[0, :, 1].any(), "it counts no rows")
    pairs = None
    if nodes[0].pairs is not None:
        pairs = np.array([node.pairs or 0 for node in nodes], float)
        _require((pairs >= totals[..., 1].sum(axis=1)).all(), "a count of pairs is wrong")
    every, held = totals[..., 0], totals[..., 1]
    tested, hits = (np.c_[n, n] + 0.0 for n in (held.sum(1), Target.agreeing(held, tree.says)))
    right = tree.shape.sum_up(np.array([node.model_right or 0 for node in nodes]))
    truth = None if nodes[-1].model_right is None else np.c_[every.sum(1), every.sum(1), right]
    tally = Tally(every, every, held, held[0], held.sum(1), tested, hits, truth, pairs)
    target = Target(file.classes, file.class_names, file.origin.threshold)
    surrogate = Surrogate(
        tree, target, tally, file.histograms, file.origin, file.notices, file.reliance
    )
    cut = Cut(tree.shape, tree.shape.splits & [node.opened for node in nodes])
    return surrogate, TreeRules(tree, cut), file.findings


def _write_split(split: Split | None) -> _NumberSplit | _CategorySplit | None:
    if isinstance(split, NumberSplit):
        at_most = None if split.threshold == inf else split.threshold
        return _NumberSplit(feature=split.feature, at_most=at_most, gaps_left=split.gaps_left)
    return None if split is None else _CategorySplit(feature=split.feature, left=sorted(split.left))


def _read_split(split: _NumberSplit | _CategorySplit | None, file: _File) -> Split | None:
    if split is None:
        return None
    known = split.feature < len(file.features) and split.feature in file.histograms
    _require(known, "a split names an unknown feature")
    feature = file.features[split.feature]
    _require(isinstance(split, _CategorySplit) == (feature.kind == "category"), "a split misfits")
    if isinstance(split, _NumberSplit):
        threshold = inf if split.at_most is None else split.at_most
        return NumberSplit(split.feature, threshold, split.gaps_left)
    _require(max(split.left, default=0) <= feature.gap, "a split names an unknown category")
    return CategorySplit(split.feature, frozenset(split.left))


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise GlasstreeError(otherwise)
