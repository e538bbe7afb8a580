"""How a file had the cells that its reader trimmed, or read as other than text."""

from collections.abc import Mapping
from typing import Any, Self

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from glasstree.table.layout import Layout

_KEY, _GLANCE = "glasstree", 2_000
Cells = Mapping[str, pa.Array]


class AsTyped(str):
    """Travels in a frame's `attrs`, since a model may have learned the cells as they were typed.

    pandas copies `attrs` at every step and writes them to files. As a str it is shared, and is
    written without its cells.
    """

    # For each column that differs: its cells as read, and as typed.
    _columns: dict[str, tuple[pa.Array, pa.Array]]
    layout: Layout

    @classmethod
    def attached(
        cls, frame: pd.DataFrame, layout: Layout, read: Cells, typed: Cells
    ) -> pd.DataFrame:
        note = frame.attrs[_KEY] = cls("read from a file")
        note._columns, note.layout = {}, layout
        for name, cells in typed.items():
            if not pa.types.is_integer(read[name].type) and not pa.types.is_floating(
                read[name].type
            ):
                note._columns |= {} if read[name].equals(cells) else {name: (read[name], cells)}
            elif len(cells[:_GLANCE].unique()) <= _GLANCE // 4:
                # Few numbers may be a model's categories. One cell of each is enough.
                ways, rows = cells.value_counts().flatten()
                ways = ways.take(pc.array_sort_indices(rows, "descending"))
                note._columns[name] = read[name].take(pc.index_in(ways, cells)), ways
        return frame

    @classmethod
    def of(cls, frame: pd.DataFrame) -> Self | None:
        note = frame.attrs.get(_KEY)
        return note if isinstance(note, cls) else None

    @property
    def merged(self) -> list[str]:
        """The columns of text in which cells that were typed in several ways became one value."""
        return [
            name
            for name, (read, typed) in self._columns.items()
            if read.type == typed.type and len(read.unique()) < len(typed.unique())
        ]

    def spellings(self, name: str) -> dict[Any, list[str | None]]:
        """The ways that each value was typed, the commonest first. None is a gap."""
        found: dict[Any, list[str | None]] = {}
        if name in self._columns:
            pairs = pa.table(list(self._columns[name]), ["read", "typed"])
            pairs = pairs.group_by(["read", "typed"], use_threads=False).aggregate(
                [([], "count_all")]
            )
            pairs = pairs.sort_by([("count_all", "descending")]).to_pydict()
            for value, typed in zip(pairs["read"], pairs["typed"], strict=True):
                found.setdefault(value, []).append(typed)
        return found

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)


def without_spellings(data: Any) -> Any:
    if isinstance(data, pd.DataFrame):
        data = data.copy(deep=False)
        data.attrs = {key: value for key, value in data.attrs.items() if key != _KEY}
    return data
