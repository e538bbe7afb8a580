"""A seeded sample that is the same however the rows are ordered or partitioned.

Every row has a key made from its values. The sample holds the rows with the lowest keys, overall
and within each class, and any that may be very common. Copies of a row are kept as a count.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from glasstree.arrays import Hashes, Ints, Label, Mask
from glasstree.pipeline.splitting import common_rows
from glasstree.pipeline.streaming.labelling import Batch, Memo
from glasstree.table.columns import as_label, label_text
from glasstree.table.frames import as_pandas
from glasstree.table.hashing import hash_texts, scramble

_HIGHEST = np.iinfo(np.uint64).max
# Beside the lowest keys overall, the classes share out this fraction of as many again.
_FOR_CLASSES, _FEWEST_EACH = 0.25, 100


@dataclass(frozen=True)
class Sample:
    """`marks` has a row for each of `rows`: key, hash, group, label, y, copies and common.

    `totals` counts all the rows seen, by answer. `limits` has, for each answer, the highest key
    that could still get in.
    """

    rows: pd.DataFrame | None = None
    marks: pd.DataFrame = field(default_factory=pd.DataFrame)
    totals: Counter[Label] = field(default_factory=Counter)
    limits: dict[Label, int] = field(default_factory=dict)
    fingerprint: int = 0
    threshold: float | None = None


def sample_batch(
    batch: Batch, memo: Memo, size: int, seed: int, limits: dict[Label, int]
) -> Sample:
    """`limits` from a sample of other rows only saves work: it never changes the result."""
    answers = memo.answers
    keys = memo.hashes ^ hash_texts([label_text(c) for c in answers.classes])[answers.codes]
    if memo.groups is not None:
        keys = scramble(keys, memo.groups)
    if memo.truth is not None:
        texts = [label_text(as_label(label)) for label in memo.truth[1]]
        keys = scramble(keys, hash_texts([*texts, ""])[memo.truth[0]])
    keys = scramble(keys, seed + 1)

    bounds = np.array([limits.get(label, _HIGHEST) for label in answers.classes], np.uint64)
    common = np.isin(memo.hashes, common_rows(memo.hashes))
    near = np.flatnonzero((keys <= bounds[answers.codes]) | common)
    _, first, copies = np.unique(keys[near], return_index=True, return_counts=True)
    near = near[first]
    chosen = _lowest(keys[near], answers.codes[near], size)[0] | common[near]
    near = near[chosen]
    marks = pd.DataFrame(
        {
            "key": keys[near],
            "hash": memo.hashes[near],
            "group": memo.unit[near],
            "label": np.array(answers.classes, object)[answers.codes[near]],
            "y": None
            if memo.truth is None
            else np.array([*memo.truth[1], None], object)[memo.truth[0][near]],
            "copies": copies[chosen],
            "common": common[near],
        }
    )
    counts = np.bincount(answers.codes, minlength=len(answers.classes)).tolist()
    return Sample(
        as_pandas(batch.table.rows(near)) if len(near) else None,
        marks,
        Counter(dict(zip(answers.classes, counts, strict=True))),
        {},
        int(memo.hashes.sum()),
        answers.threshold,
    )


def merge_samples(samples: Sequence[Sample], size: int) -> Sample:
    totals: Counter[Label] = Counter()
    for sample in samples:
        totals.update(sample.totals)
    fingerprint = sum(sample.fingerprint for sample in samples)
    threshold = next((s.threshold for s in samples if s.threshold is not None), None)
    frames = [sample.rows for sample in samples if sample.rows is not None]
    if not frames:
        return Sample(totals=totals, fingerprint=fingerprint, threshold=threshold)
    marks = pd.concat([s.marks for s in samples if s.rows is not None], ignore_index=True)
    _, first, same = np.unique(marks["key"].to_numpy(), return_index=True, return_inverse=True)
    marks = marks.iloc[first].assign(
        copies=np.bincount(same, marks["copies"]).astype(np.int64),
        common=np.bincount(same, marks["common"]) > 0,
    )
    codes, labels = pd.factorize(marks["label"])
    lowest, bounds = _lowest(marks["key"].to_numpy(), codes, size)
    chosen = lowest | marks["common"].to_numpy()
    return Sample(
        _stacked(frames).iloc[first[chosen]].reset_index(drop=True),
        marks.assign(lowest=lowest)[chosen].reset_index(drop=True),
        totals,
        dict(zip(labels, bounds, strict=True)),
        fingerprint,
        threshold,
    )


def _lowest(keys: Hashes, codes: Ints, size: int) -> tuple[Mask, list[int]]:
    """Which of the rising, distinct keys get in, and the highest that could for each class."""
    rows = np.bincount(codes)
    each = max(int(size * _FOR_CLASSES) // max(int(np.count_nonzero(rows)), 1), _FEWEST_EACH)
    overall = keys[size - 1] if len(keys) >= size else _HIGHEST
    bounds = np.full(len(rows), _HIGHEST, np.uint64)
    by_class, starts = (
        keys[np.argsort(codes.astype(np.uint16), kind="stable")],
        np.cumsum(rows) - rows,
    )
    bounds[rows >= each] = np.maximum(by_class[starts[rows >= each] + each - 1], overall)
    return keys <= bounds[codes], bounds.tolist()


def _stacked(frames: list[pd.DataFrame]) -> pd.DataFrame:
    """Parts may each know only their own categories, which a plain concat would turn to text."""
    stacked = pd.concat(frames, ignore_index=True)
    for at, (before, after) in enumerate(zip(frames[0].dtypes, stacked.dtypes, strict=True)):
        if isinstance(before, pd.CategoricalDtype) and before != after:
            parts: list[Any] = [frame.iloc[:, at].astype("category") for frame in frames]
            known = [part for part in parts if len(part.cat.categories)]
            categories = union_categoricals(
                known, sort_categories=True, ignore_order=True
            ).categories
            stacked.isetitem(at, pd.Categorical(stacked.iloc[:, at], categories))
    return stacked
