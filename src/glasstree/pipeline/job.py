"""All that a user hands to one run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from glasstree.errors import GlasstreeError, unknown_column
from glasstree.pipeline.progress import Progress, silent
from glasstree.pipeline.settings import Settings
from glasstree.table.frames import Table, as_table


@dataclass(frozen=True)
class Job:
    """Each of `model`, `y` and `groups` may be the name of one of `X`'s columns."""

    model: Any
    X: Any
    settings: Settings
    y: Any = None
    groups: Any = None
    drop: Sequence[str] = ()
    # If the table has all these, they are the model's columns, in this order.
    preferred: Sequence[str] = ()
    features: Any = None
    class_names: Any = None
    feature_names: Sequence[str] | None = None
    model_name: str | None = None
    data_name: str | None = None
    progress: Progress = silent

    def input_columns(self, names: Sequence[str]) -> list[str]:
        """The columns that the model gets. That of the groups is one, unless it is dropped."""
        named = [given for given in (self.model, self.y, self.groups) if isinstance(given, str)]
        if isinstance(self.model, str) and self.model not in names and {"/", "."} & set(self.model):
            raise GlasstreeError(
                "To use a model's file or address, pass glasstree.load_model(...)."
            )
        for name in [*named, *self.drop]:
            if name not in names:
                raise unknown_column(name, list(names))
        left_out = {*self.drop, *(name for name in (self.model, self.y) if isinstance(name, str))}
        kept = [name for name in names if name not in left_out]
        return list(self.preferred) if self.preferred and set(self.preferred) <= set(kept) else kept

    def in_memory(self) -> tuple["Job", Table]:
        """The job with named columns replaced by their values, and the model's table."""
        table = as_table(self.X, self.feature_names)
        kept = self.input_columns(table.names)
        given = {"model": self.model, "y": self.y, "groups": self.groups}
        for role, by_row in given.items():
            _require_same_order(role, by_row, self.X)
        values: dict[str, Any] = {
            role: table.cells(name) for role, name in given.items() if isinstance(name, str)
        }
        name = f"column “{self.model}”" if "model" in values else None
        job = replace(self, **values, drop=(), model_name=self.model_name or name)
        return job, table if kept == table.names else table.select(kept)


def _require_same_order(role: str, values: Any, X: Any) -> None:
    """Values are taken by position, which is surely wrong if they are X's rows in another order."""
    if not isinstance(values, pd.Series) or not isinstance(X, pd.DataFrame):
        return
    index = values.index
    numbered_afresh = index.equals(pd.RangeIndex(len(index)))
    if numbered_afresh or len(index) != len(X) or index.equals(X.index) or not index.is_unique:
        return
    if index.isin(X.index).all():
        raise GlasstreeError(
            f"{role} has X's index in another order. Align it with .loc[X.index], or pass "
            ".to_numpy() to take it by position."
        )
