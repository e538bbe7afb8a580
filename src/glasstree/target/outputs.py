"""Whatever a model returns, as one array with a row for each row: which output is the answer."""

import re
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from glasstree.arrays import Array, Label
from glasstree.errors import ModelError, listing
from glasstree.table.columns import as_label
from glasstree.table.conversions import as_pandas, is_frame, ordered_categories

# Servers round their probabilities.
ROUNDING = 0.02
_LABEL = re.compile(
    r"(output|model|final|y)?_?(pred(ict(ed|ions?)?)?_?)?"
    r"(pred(ict(ed|ions?)?)?|labels?|class(es)?|decision|answer|hat)"
)


class Output(NamedTuple):
    """Probabilities that come as named columns name their `classes`, as `ordered` labels do.

    Labels may have `chances` beside them. Numbers that are known to be a score say so.
    """

    values: Array
    classes: tuple[Label, ...] = ()
    chances: Array | None = None
    ordered: bool = False
    is_score: bool = False


def read_output(raw: Any, n_rows: int, inputs: Collection[str] = ()) -> Output:
    """A model may hand back its `inputs`, with its answer beside them."""
    if isinstance(raw, Output):
        return raw
    if isinstance(raw, list | tuple | pd.Series) and isinstance(next(iter(raw), None), Mapping):
        raw = pd.DataFrame(list(raw))
    if isinstance(raw, tuple) and len(raw) != n_rows and all(np.ndim(part) for part in raw):
        raise ModelError(f"The model gave several outputs (a tuple of {len(raw)}); pick one.")
    if is_frame(raw):
        frame = as_pandas(raw)
        raw = dict(frame.items()) if frame.columns.is_unique else frame.to_numpy()
    if not isinstance(raw, Mapping):
        return _single(raw, n_rows)
    handed_back = inputs if set(inputs) < set(raw) else ()
    names = [name for name in raw if name not in handed_back]
    if len(names) == 1:
        return _single(raw[names[0]], n_rows)
    return _chosen({as_label(name): _as_array(raw[name], n_rows) for name in names})


def sum_to_one(scores: Array) -> bool:
    return bool(np.allclose(scores.sum(axis=1), 1, atol=ROUNDING))


def _single(raw: Any, n_rows: int) -> Output:
    raw = ordered_categories(raw)
    ordered = isinstance(getattr(raw, "dtype", None), pd.CategoricalDtype) and raw.dtype.ordered
    if not ordered:
        return Output(_as_array(raw, n_rows))
    # Bands from pd.cut are intervals, which would be sorted by their text.
    bands = pd.Categorical(raw)
    labels = tuple(map(as_label, bands.categories))
    return Output(_as_array(bands.rename_categories(as_label), n_rows), labels, ordered=True)


def _beside(outputs: dict[Label, Array], label: Label) -> Output:
    """With the other outputs, if they may be the label's probabilities."""
    rest = [
        values for name, values in outputs.items() if name != label and values.dtype.kind == "f"
    ]
    chances = np.column_stack(rest) if len(rest) > 1 else rest[0] if rest else None
    return Output(outputs[label], chances=chances)


def _chosen(outputs: dict[Label, Array]) -> Output:
    """A label wins over probabilities, since it need not be the likeliest class."""
    single = {name: values for name, values in outputs.items() if values.ndim == 1}
    named = [name for name in single if _LABEL.fullmatch(_snake_case(str(name)))]
    whole = [name for name, values in single.items() if values.dtype.kind != "f"]
    for labels in (named, [name for name in named if name in whole]):
        if len(labels) == 1:
            return _beside(outputs, labels[0])
    numbers = [values for values in outputs.values() if values.dtype.kind in "biuf"]
    if len(numbers) == len(single) == len(outputs) > 0:
        scores = np.column_stack(numbers).astype(float)
        if sum_to_one(scores[~np.isnan(scores).any(axis=1)]):
            return Output(scores, tuple(outputs))
    if len(whole) == 1:
        rest = [values for name, values in outputs.items() if name != whole[0]]
        if all(values.dtype.kind == "f" for values in rest) and _follows(single[whole[0]], rest):
            return _beside(outputs, whole[0])
    raise ModelError(
        f"The model gave several outputs, {listing(outputs)}, and none is plainly its answer. "
        "Pass a function that returns one, or name an endpoint's with output= or --model-output."
    )


def _follows(labels: Array, scores: list[Array]) -> bool:
    """Whether the scores explain these labels, as they would not an ID or a copied column."""
    codes, distinct = pd.factorize(labels)
    table = np.column_stack(scores)
    # Numbers beyond one for each class are a rank or a decile.
    bands = len(labels) // 4 if labels.dtype.kind in "OU" else 0
    if len(distinct) > max(bands, table.shape[1], 2):
        return False
    orders = (np.lexsort((codes, key)) for key in (table[:, -1], table.argmax(axis=1)))
    return any(np.count_nonzero(np.diff(codes[order])) < len(distinct) for order in orders)


def _snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|\W+", "_", name).lower().strip("_")


def _as_array(raw: Any, n_rows: int) -> Array:
    """One number or label for each row, or several numbers."""
    try:
        # Copied, because a model may write its next answers over these.
        values = np.asarray(raw, dtype=object if isinstance(raw, list | tuple) else None).copy()
        if values.ndim == 1 and isinstance(next(iter(values), None), list | np.ndarray):
            values = np.array([list(row) for row in values], object)
    except (TypeError, ValueError, RuntimeError) as error:
        raise ModelError(f"The model's answers are not an array: {error}") from error
    if values.ndim == 0:
        raise ModelError(f"The model gave one {type(raw).__name__}, not an answer for each row.")
    if values.ndim > 2:
        raise ModelError(f"The model gave several outputs (shape {values.shape}); pick one.")
    if len(values) != n_rows:
        raise ModelError(f"There are {len(values):,} predictions for {n_rows:,} rows.")
    values = values[:, 0] if values.shape[1:] == (1,) else values
    return _narrowed(values) if values.dtype == object else values


def _narrowed(values: Array) -> Array:
    held = pd.api.types.infer_dtype(values.ravel(), skipna=False)
    dtypes = {"boolean": bool, "integer": np.int64, "floating": float, "mixed-integer-float": float}
    return values.astype(dtypes[held]) if held in dtypes else values
