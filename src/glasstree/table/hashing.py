"""Hashes of rows that depend on their values alone: not on dtype, frame library or row order."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from glasstree.arrays import Hashes, Label, Mask
from glasstree.table.columns import Column, label_text
from glasstree.workers import SERIAL, Workers, blocks

_ODD = np.uint64(0x9E3779B97F4A7C15)


def hash_rows(columns: Sequence[Column], workers: Workers = SERIAL) -> Hashes:
    return hashes_and_gaps(columns, workers)[0]


def hashes_and_gaps(columns: Sequence[Column], workers: Workers) -> tuple[Hashes, Mask]:
    """Also which columns have any gap, as each cell is in hand already."""
    texts = [_text_bits(column) if column.kind == "category" else None for column in columns]
    hashes = np.zeros(len(columns[0].values), np.uint64)
    gaps = np.array([c.kind == "category" and c.values.min(initial=0) < 0 for c in columns])

    def hash_block(rows: slice) -> None:
        running = hashes[rows]
        for at, (column, text) in enumerate(zip(columns, texts, strict=True)):
            if text is None:
                # Zero and NaN each have several bit patterns.
                numbers = column.numbers(rows) + 0.0
                if np.isnan(numbers.min()):
                    numbers[np.isnan(numbers)], gaps[at] = np.nan, True
            running ^= numbers.view(np.uint64) if text is None else text[column.values[rows]]
            running ^= running >> np.uint64(32)
            running *= _ODD

    workers.map(hash_block, blocks(len(hashes)))
    return hashes, gaps


def scramble(hashes: Hashes, salt: int | Hashes) -> Hashes:
    """New, evenly spread hashes for each salt (the finaliser of SplitMix64)."""
    mixed: Hashes = hashes + (np.atleast_1d(np.asarray(salt, np.uint64)) + np.uint64(1)) * _ODD
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed ^= mixed >> np.uint64(shift)
        mixed *= np.uint64(factor)
    return mixed ^ (mixed >> np.uint64(31))


def hash_categories(categories: Sequence[Label]) -> Hashes:
    texts = np.array([label_text(label) for label in categories], dtype=object)
    return pd.util.hash_array(texts, categorize=False)


def _text_bits(column: Column) -> Hashes:
    return np.append(hash_categories(column.categories), np.array([np.nan]).view(np.uint64))
