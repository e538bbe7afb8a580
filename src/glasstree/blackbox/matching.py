"""Give a model that reads columns by position, or categories by code, the ones that it means."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from glasstree.blackbox.model import BlackBox
from glasstree.errors import ModelError, listing
from glasstree.table.cells import GAP_WORDS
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


def unused_columns(models: Sequence[BlackBox], names: Sequence[str]) -> list[str]:
    """Those that no model takes, if every model names its own."""
    if not models or not all(model.columns for model in models):
        return []
    taken = {name for model in models for name in find_columns(model.columns, names)}
    return [name for name in names if name not in taken]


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


def in_model_spelling(cells: "pd.Series[Any]", known: Sequence[Any]) -> "pd.Series[Any]":
    """A file's cells as the values that a model learned: " a" for "a", 1234 for "01234".

    An encoder would otherwise take them for unseen values, and say nothing.
    """
    present = [value for value in known if not pd.isna(value)]
    words = [value for value in present if str(value).strip().lower() in GAP_WORDS]
    # A model that never saw a gap may have learned the word that the file writes for one.
    gap = next(
        (value for value in known if pd.isna(value)), words[0] if len(words) == 1 else np.nan
    )
    spelling = {_loosely(value): value for value in present} | {value: value for value in present}
    codes, values = pd.factorize(cells)

    def respelt(value: Any) -> Any:
        otherwise = gap if str(value).lower() in GAP_WORDS else value
        return spelling.get(value, spelling.get(_loosely(value), otherwise))

    column = pd.Series(np.array([*map(respelt, values), gap], object)[codes], cells.index, object)
    if any(isinstance(value, str | bool | np.bool_) for value in present):
        return column
    return pd.Series(pd.to_numeric(column, errors="coerce"))


def _loosely(value: object) -> object:
    text = unicodedata.normalize("NFKC", str(value)).strip()
    try:
        return float(text) if abs(float(text)) < 2**53 else text
    except ValueError:
        return text.title() if text.lower() in ("true", "false") else text


def _plain(name: object) -> str:
    return re.sub(
        r"\W+", "_", " ".join(map(str, name)) if isinstance(name, tuple) else str(name)
    ).strip("_")
