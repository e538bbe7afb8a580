"""Give a model that reads columns by position, or categories by code, the ones that it means."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from glasstree.blackbox.columns import find_columns
from glasstree.table.columns import as_label, label_text
from glasstree.table.conversions import as_pandas, is_frame


def in_model_order(rows: Any, wanted: Sequence[str]) -> pd.DataFrame:
    frame = as_pandas(rows)
    if not wanted:
        return frame.copy(deep=False)
    if not is_frame(rows) and frame.shape[1] == len(wanted):
        return frame.infer_objects()
    return frame[find_columns(wanted, frame.columns.tolist())].copy(deep=False)


def as_categories(
    cells: "pd.Series[Any]", categories: Sequence[Any], notices: set[str]
) -> "pd.Categorical[Any]":
    """The cells as the model's own categories. One that it never saw becomes a gap."""
    codes, values = pd.factorize(cells)
    known = {label_text(as_label(value)): at for at, value in enumerate(categories)}
    recode = pd.Index([*(known.get(label_text(as_label(value)), -1) for value in values), -1])
    if (recode[:-1] < 0).any():
        notices.add(f"Values of {cells.name!r} that the model never saw count as gaps.")
    return pd.Categorical.from_codes(recode[codes], pd.Index(categories))
