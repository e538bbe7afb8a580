"""A file of format 1, rewritten as one of format 2."""

import json
import re
from typing import Any

import numpy as np

from glasstree.errors import GlasstreeError
from glasstree.export.saved.schema import File, require
from glasstree.rules.histograms import Histogram, without_thin_ends
from glasstree.rules.privacy import FEWEST_ROWS, WITHHELD
from glasstree.rules.shape import Shape, is_tree
from glasstree.rules.wording import printable
from glasstree.target.classes import AGREE

Json = dict[str, Any]


def migrate(content: bytes) -> File:
    try:
        migrated = json.dumps(_migrated(json.loads(content)))
    except GlasstreeError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        raise GlasstreeError(f"it is not laid out as format 1 ({error!r})") from None
    return File.model_validate_json(migrated)


def _migrated(old: Json) -> Json:
    origin, labels = old["origin"], old.pop("classes")
    origin["settings"] |= {"imitate": "class", "shape": "tree"}
    origin["groups"] = origin.pop("grouped")
    origin["kinship"] = {"cutoff": origin["settings"]["holdout"]}
    form = re.compile(f"{AGREE}|A: .*, B: .*", re.DOTALL)
    old["target"] = {
        "labels": labels,
        "names": old.pop("class_names"),
        "threshold": origin.pop("threshold"),
        # Format 1 did not say, so only the labels can.
        "comparison": all(form.fullmatch(str(label)) for label in labels),
    }
    old["permutation"] = old.pop("reliance", None)
    found = old.get("findings") or {}
    for segment in [*found.get("blind_spots", ()), *(found.get("model_errors") or ())]:
        segment["rate"] = segment.pop("wrong") / segment["scored"]
    _keep_private(old)
    return old | _counts(old["nodes"], len(labels))


def _keep_private(old: Json) -> None:
    """Histograms and findings are only ever seen in what is written, so they are mended here."""
    features, found = old["features"], old.get("findings")
    for at, bars in old["histograms"].items():
        if features[int(at)]["kind"] not in ("category", "boolean"):
            bars |= vars(
                without_thin_ends(Histogram(**bars), features[int(at)]["kind"], FEWEST_ROWS)
            )
    if not found:
        return
    unused = (feature for at, feature in enumerate(features) if str(at) not in old["histograms"])
    secret = [f"{printable(f['name'])} " for f in unused if f["kind"] == "category"]
    for segment in [*found["blind_spots"], *(found["model_errors"] or ())]:
        if any(name in segment["description"] for name in secret):
            segment["description"] = WITHHELD
    if errors := found["model_errors"]:
        # Their rows are not known, so any two figures that are close in size may be nested.
        scored = sum(n for node in old["nodes"] for *_, n in node.get("counts", ()))
        rows = sum(n for node in old["nodes"] for _, n, _ in node.get("counts", ()))
        kept: list[Json] = []
        for segment in errors if rows - scored >= FEWEST_ROWS else ():
            sizes = [0, scored, *(other["scored"] for other in kept)]
            if min(abs(segment["scored"] - size) for size in sizes) >= FEWEST_ROWS:
                kept.append(segment)
        found |= {"model_errors": kept, "withheld": len(errors) - len(kept)}


def _counts(nodes: list[Json], n_classes: int) -> Json:
    """Format 1 had no weights and no folds, and counted by class in the leaves alone."""
    splits = [node.get("split") is not None for node in nodes]
    require(is_tree(splits), "the nodes form no tree")
    shape, labelled = Shape(np.array(splits)), nodes[-1].get("model_right") is not None
    in_leaves = np.zeros((len(nodes), n_classes, 2), np.int64)
    for at, node in enumerate(nodes):
        counts = node.pop("counts", [])
        for label, rows, scored in counts:
            require(0 <= scored <= rows and label >= 0 and not splits[at], "a count is wrong")
            in_leaves[at, label] = rows, scored
        if not splits[at]:
            scored = sum(scored for *_, scored in counts)
            totals = [[label, rows, rows] for label, rows, _ in counts]
            node |= {"totals": totals, "scored": scored, "tested": [scored, scored]}
    sums = shape.sum_up(in_leaves)
    right = shape.sum_up(np.array([node.pop("model_right", 0) for node in nodes], np.int64))
    for at, node in enumerate(nodes):
        node["says"], rows = node.pop("prediction"), int(sums[at, :, 0].sum())
        node["hits"] = [int(sums[at, node["says"], 1])] * 2
        require(0 <= right[at] <= rows, "the model is right on more rows than there are")
        if labelled and rows:
            node["truth"] = [rows, [right[at] / rows]]
    return {"scored": [[n, n] for n in sums[0, :, 1].tolist()], "labelled": labelled}
