"""Rows as the typed inputs that a model's signature declares."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from glasstree.arrays import Array
from glasstree.blackbox.matching import in_model_order
from glasstree.errors import ModelError
from glasstree.table.columns import as_label, label_text
from glasstree.table.conversions import as_pandas


class Input(NamedTuple):
    """A `dtype` of object means text. A size that is not a positive number is left open."""

    name: str
    dtype: np.dtype[Any]
    shape: Sequence[object]


def named_columns(inputs: Sequence[Input]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """All the columns that the inputs name, and those of text. One wide input names none."""
    named = inputs if len(inputs) > 1 else ()
    return tuple(i.name for i in named), tuple(i.name for i in named if i.dtype == object)


def as_tensors(rows: Any, inputs: Sequence[Input], gap: str | None = None) -> dict[str, Array]:
    """`gap` stands for a gap in text."""
    if len(inputs) > 1:
        frame = in_model_order(rows, [spec.name for spec in inputs])
        cells = [cast(frame.iloc[:, [at]], spec.dtype, gap) for at, spec in enumerate(inputs)]
    else:
        frame, width = as_pandas(rows), inputs[0].shape[-1] if len(inputs[0].shape) > 1 else 1
        if isinstance(width, int) and 0 < width != frame.shape[1]:
            raise ModelError(
                f"The model takes {width} columns, and the table has {frame.shape[1]}."
            )
        cells = [cast(frame, inputs[0].dtype, gap)]
    return {
        spec.name: tensor[:, 0] if len(spec.shape) == 1 else tensor
        for spec, tensor in zip(inputs, cells, strict=True)
    }


def cast(frame: pd.DataFrame, dtype: np.dtype[Any], gap: str | None = None) -> Array:
    """Refuses what a cast would silently change."""
    if dtype.kind == "O":
        return np.column_stack([_as_text(cells, gap) for _, cells in frame.items()])
    for name, cells in frame.infer_objects().items():
        if (
            cells.dtype.kind not in "biuf"
            and not pd.to_numeric(cells, "coerce").count() == cells.count()
        ):
            raise ModelError(f"The model takes numbers, and column {name!r} holds text.")
        if dtype.kind != "f" and (cells.hasnans or (cells.astype(float) % 1 != 0).any()):
            raise ModelError(f"The model takes {dtype} in {name!r}, which has gaps or fractions.")
        if (
            dtype.kind in "iu"
            and not cells.astype(float).between(np.iinfo(dtype).min, np.iinfo(dtype).max).all()
        ):
            raise ModelError(f"The model takes {dtype} in {name!r}, which has values beyond that.")
    return np.ascontiguousarray(frame.astype(dtype).to_numpy())


def _as_text(cells: "pd.Series[Any]", gap: str | None) -> Array:
    codes, values = pd.factorize(cells)
    return np.array([*(label_text(as_label(value)) for value in values), gap], object)[codes]
