"""A model and a table that came from separate files, made to fit each other."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from glasstree.blackbox.adapters import adapt
from glasstree.blackbox.loading import load_model
from glasstree.blackbox.matching import find_columns
from glasstree.blackbox.model import BlackBox
from glasstree.errors import GlasstreeError, unknown_column
from glasstree.table.reading import read_table


def open_model(source: str, trust: bool, threshold: float = 0.5) -> BlackBox:
    """A model that takes a data frame with any columns beside its own, in any order."""
    model = load_model(source, trust)
    box = adapt(model, threshold)
    if box is None:
        raise GlasstreeError(f"{source} holds a {type(model).__name__}, not a model.")
    fitted_on_array = hasattr(model, "n_features_in_") and not box.columns

    def predict(rows: pd.DataFrame) -> Any:
        if box.columns:
            rows = rows[find_columns(box.columns, list(rows))].set_axis(list(box.columns), axis=1)
        return box.predict(rows.to_numpy() if fitted_on_array else rows)

    name = box.name if box.remote else f"{box.name} in {Path(source).name}"
    return replace(box, name=name, predict=predict)


def read_for(
    models: Iterable[BlackBox], path: Path, text: Sequence[str] | None, **how: Any
) -> pd.DataFrame:
    """Columns that a model knows as text stay text, even where they look like numbers."""
    wanted = [name for model in models for name in model.text_columns]
    table = read_table(path, text=[*(text or ()), *wanted], **how)
    if absent := [name for name in text or () if name not in table.columns]:
        raise unknown_column(absent[0], list(table.columns))
    return table


def column_named(name: str, table: pd.DataFrame) -> str:
    """The column that a user means, who may have typed its name in another case."""
    known = list(table.columns)
    alike = [column for column in known if column.casefold() == name.strip().casefold()]
    if name in known or len(alike) == 1:
        return name if name in known else str(alike[0])
    raise unknown_column(name, known)
