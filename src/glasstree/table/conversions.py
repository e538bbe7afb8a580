"""One library's frames in another's terms, without a change to any value."""

from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd
import pyarrow as pa

from glasstree.errors import GlasstreeError


def is_frame(rows: Any) -> bool:
    return hasattr(rows, "columns")


def as_pandas(rows: Any) -> pd.DataFrame:
    """For a model that takes nothing else. An array's columns are numbered."""
    if isinstance(rows, pd.DataFrame):
        return rows
    if hasattr(rows, "to_pandas"):
        return pd.DataFrame(rows.to_pandas())
    return pd.DataFrame(rows.toarray() if hasattr(rows, "toarray") else rows)


def ordered_categories(values: Any) -> Any:
    """As a Series, since an array would lose their order. Other values stay as they are."""
    if type(getattr(values, "dtype", None)).__name__ == "Enum":
        values = pd.Categorical(values.to_list(), values.dtype.categories.to_list(), ordered=True)
    return pd.Series(values) if isinstance(values, pd.Categorical) and values.ordered else values


def exact_frame(table: pa.Table) -> pd.DataFrame:
    """Whole numbers with gaps turn to floats in pandas, which would merge long IDs."""
    frame: pd.DataFrame = table.to_pandas()
    for name in frame.select_dtypes("float64").columns.intersection(table.column_names):
        if pa.types.is_integer(table[name].type) and frame[name].abs().max() >= 2**53:
            exact = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
            frame[name] = table[name].to_pandas(types_mapper=exact.get).array
    return frame


def with_nan_for_none(frame: pd.DataFrame) -> pd.DataFrame:
    """As pandas reads text. An encoder that learned NaN takes None for an unseen value."""
    for at in np.flatnonzero(frame.dtypes == np.dtype(object)).tolist():
        cells = frame.iloc[:, at]
        frame.isetitem(at, np.where(cells.isna(), np.nan, cells.to_numpy()))
    return frame


def conformed(frame: pd.DataFrame, model: "nw.DataFrame[Any]") -> "nw.DataFrame[Any]":
    """A pandas frame in another frame's library, with that frame's dtypes."""
    try:
        cells = pa.Table.from_pandas(frame, model[:0].to_arrow().schema, preserve_index=False)
    except pa.ArrowException as error:
        raise GlasstreeError(f"A value does not fit its column's type: {error}") from error
    return nw.from_arrow(cells, backend=model.implementation)
