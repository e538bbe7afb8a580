"""The reader's words for a table's columns."""

import tomllib
from collections.abc import Mapping
from dataclasses import replace
from math import isfinite
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import Field

from glasstree.errors import GlasstreeError, listing, naming
from glasstree.settings import Checked
from glasstree.table.columns import as_label, label_text
from glasstree.table.features import Feature


class Entry(Checked):
    """`special` names codes among quantities, and `values` codes that are categories."""

    label: str | None = None
    unit: str | None = None
    special: dict[str, str] = Field(default_factory=dict)
    values: dict[str, str] = Field(default_factory=dict)
    order: list[str] = Field(default_factory=list)

    @property
    def makes_categories(self) -> bool:
        return bool(self.values or self.order)

    def applied(self, feature: Feature) -> Feature:
        """The feature with these words. Its order is set with its categories."""
        if self.special and feature.kind != "number":
            raise GlasstreeError(
                f"The dictionary gives {feature.name!r} special values, which are for a column of "
                "quantities. Name a category's codes with values."
            )
        return replace(
            feature,
            label=self.label or feature.label,
            unit=self.unit or "",
            names=(*feature.names, *self.values.items()),
            special=tuple(sorted((float(code), name) for code, name in self.special.items())),
        )


def read_dictionary(given: Any) -> dict[str, Entry]:
    """From a mapping, or from the path of a TOML file."""
    if isinstance(given, str | PathLike):
        try:
            with naming(f"read {given}"):
                given = tomllib.loads(Path(given).expanduser().read_text(encoding="utf-8-sig"))
        except (tomllib.TOMLDecodeError, UnicodeError) as error:
            raise GlasstreeError(f"{given} is not TOML in UTF-8: {error}.") from None
    if not isinstance(given, Mapping | None):
        raise GlasstreeError(f"dictionary must be a mapping or a path, not {type(given).__name__}.")
    return {str(name): _entry(str(name), keys) for name, keys in (given or {}).items()}


def _entry(column: str, keys: Any) -> Entry:
    try:
        if not isinstance(keys, Mapping):
            raise GlasstreeError(f"it must be a table of keys, such as label, not {keys!r}.")
        if unknown := [key for key in keys if key not in Entry.model_fields]:
            raise GlasstreeError(
                f"there is no key {listing(unknown)}, only {listing(Entry.model_fields)}."
            )
        entry = Entry.checked(**{key: _as_text(value) for key, value in keys.items()})
        if odd := [code for code in entry.special if not _is_number(code)]:
            raise GlasstreeError(f"a special value must be a number, not {listing(odd)}.")
        if len(set(entry.order)) < len(entry.order):
            raise GlasstreeError("order lists a value twice.")
    except GlasstreeError as error:
        raise GlasstreeError(f"In the dictionary, under {column!r}: {error}") from None
    return entry


def _as_text(value: Any) -> Any:
    """Codes may be given as numbers, and are matched by their text."""
    if isinstance(value, Mapping):
        return {label_text(as_label(code)): name for code, name in value.items()}
    if isinstance(value, list | tuple):
        return [label_text(as_label(each)) for each in value]
    return value


def _is_number(text: str) -> bool:
    try:
        return isfinite(float(text))
    except ValueError:
        return False
