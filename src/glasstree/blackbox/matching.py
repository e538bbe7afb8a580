"""Give a model that reads columns by position, or categories by code, the ones that it means."""

import re
from collections.abc import Sequence
from typing import Any

import pandas as pd

from glasstree.errors import ModelError, listing
from glasstree.table.columns import as_label, label_text
from glasstree.table.frames import as_pandas


def is_frame(rows: Any) -> bool:
    return hasattr(rows, "columns")


def find_columns(wanted: Sequence[str], present: Sequence[Any]) -> list[Any]:
    """The table's column for each of the model's, which may have `my_age` for `my age`."""
    known = {_plain(name): name for name in present} | {str(name): name for name in present}
    found = [known.get(name, known.get(_plain(name))) for name in wanted]
    if lacking := [name for name, column in zip(wanted, found, strict=True) if column is None]:
        raise ModelError(f"The model needs {listing(lacking)}; the table has {listing(present)}.")
    return found


def in_model_order(rows: Any, wanted: Sequence[str]) -> pd.DataFrame:
    frame = as_pandas(rows)
    if not wanted:
        return frame.copy(deep=False)
    if not is_frame(rows) and frame.shape[1] == len(wanted):
        return frame.infer_objects()
    return frame[find_columns(wanted, frame.columns.tolist())].copy(deep=False)


def as_categories(cells: "pd.Series[Any]", categories: Sequence[Any]) -> "pd.Categorical[Any]":
    """The cells as the model's own categories. One that it never saw becomes a gap."""
    codes, values = pd.factorize(cells)
    known = {label_text(as_label(value)): at for at, value in enumerate(categories)}
    recode = pd.Index([*(known.get(label_text(as_label(value)), -1) for value in values), -1])
    return pd.Categorical.from_codes(recode[codes], pd.Index(categories))


def _plain(name: object) -> str:
    return re.sub(r"\W+", "_", str(name)).lstrip("_")
