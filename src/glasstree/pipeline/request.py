"""All that a user hands to one run, normalised once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from glasstree.blackbox.adapters import adapt
from glasstree.blackbox.columns import model_columns
from glasstree.blackbox.model import BlackBox
from glasstree.blackbox.spelling import for_file
from glasstree.errors import GlasstreeError, an_input, unknown_column
from glasstree.progress import Progress, silent
from glasstree.rules.surrogate import Surrogate
from glasstree.settings import Settings
from glasstree.table.columns import as_label
from glasstree.table.dictionary import Entry, read_dictionary
from glasstree.table.dummies import named_after
from glasstree.table.sources import Reading, Source

# What a user can give for each row, beside the model's stored answers.
ROLES = ("y", "groups", "sample_weight")
# This and a name are the role of values that figures are broken down by.
BY = "by "


class ColumnUse(NamedTuple):
    """Of those `kept`: what a first pass reads, what the model gets, and what rules may use."""

    kept: list[str]
    reading: Reading
    model: list[str]
    usable: list[str]

    @property
    def ignored(self) -> list[str]:
        used = {*self.model, *self.usable}
        return [name for name in self.kept if name not in used]


@dataclass(frozen=True)
class Request:
    """`by_row` has "model" (its stored answers) and the other `ROLES`, as far as they were given.

    Each is the name of one of `X`'s columns, or a value for each row. A later question is asked
    `about` a surrogate, and may use its run's `own` model.
    """

    X: Any
    settings: Settings
    box: BlackBox | None = None
    by_row: Mapping[str, Any] = field(default_factory=dict)
    drop: Sequence[str] = ()
    features: Any = None
    class_names: Any = None
    feature_names: Sequence[str] | None = None
    model_name: str | None = None
    data_name: str | None = None
    progress: Progress = silent
    about: Surrogate | None = None
    own: bool = False
    comparison: bool = False
    dictionary: Mapping[str, Entry] = field(default_factory=dict)
    # Whether one-hot columns become one feature.
    merging: bool = True

    @classmethod
    def of(
        cls, model: Any, X: Any, settings: Settings, by_row: Mapping[str, Any], **options: Any
    ) -> "Request":
        box = None if model is None else adapt(model)
        given = {"model": None if box else model, **by_row}
        drop = [str(name) for name in as_list(options.pop("drop", None))]
        options["dictionary"] = read_dictionary(options.get("dictionary"))
        if options.get("features") is not None:
            options["features"] = as_list(options["features"])
        by_row = {role: values for role, values in given.items() if values is not None}
        return cls(X, settings, box, by_row, drop, **options)

    def named(self, role: str) -> str | bool:
        """The column that has a role, or else whether values were given for it."""
        given = self.by_row.get(role)
        return given if isinstance(given, str) else given is not None

    @property
    def model_title(self) -> str:
        column = self.named("model")
        stored = f"column “{column}”" if isinstance(column, str) else "stored predictions"
        return self.model_name or (self.box.name if self.box else stored)

    def spelt_for(self, source: Source, columns: ColumnUse) -> "Request":
        """With a model that gets the cells of a file in the spelling that it knows."""
        return replace(
            self, box=self.box and for_file(self.box, columns.model, source.table, self.settings)
        )

    def columns(self, source: Source) -> ColumnUse:
        """The groups' column stays one of the table's; the weights', only if it is asked for."""
        names, by_row = source.names, dict(self.by_row)
        wanted = {*(self.box.columns if self.box else ()), *map(str, as_list(self.features))}
        if self.about:
            wanted |= set(self.about.columns)
            earlier = {
                "groups": self.about.origin.groups,
                "sample_weight": self.about.origin.weights,
            }
            by_row = {role: name for role, name in earlier.items() if name in names} | by_row
        by_row, drop = (
            _by_real_columns(by_row, names),
            [c for n in self.drop for c in _real(n, names)],
        )
        if unknown := [n for n in self.dictionary if not {*_real(n, names)} <= {*names}]:
            raise GlasstreeError(f"In the dictionary: {unknown_column(unknown[0], names)}")
        roles = {role: name for role, name in by_row.items() if isinstance(name, str)}
        for name in [*roles.values(), *drop]:
            if name not in names and name == roles.get("model") and {"/", "."} & set(name):
                raise GlasstreeError(
                    "To use a model's file or address, pass glasstree.load_model(...)."
                )
            if name not in names:
                raise unknown_column(name, names)
        staying = {"groups", *(role for role in roles if role.startswith(BY))}
        staying |= {"sample_weight"} if roles.get("sample_weight") in wanted else set()
        left_out = {*drop, *(name for role, name in roles.items() if role not in staying)}
        kept = [name for name in names if name not in left_out]
        if not kept:
            raise GlasstreeError("The table has no columns.")

        if self.box and self.box.columns and source.named:
            needed = model_columns(self.box, names)
            for name in (name for name in needed if name in left_out):
                raise an_input(name, "the target" if name == roles.get("y") else "left out")
        usual = self.about.names_in(kept, named=source.named) if self.about else []
        taken = model_columns(self.box, kept, usual, own=self.own) if source.named else kept
        usable = kept if self.features is None else chosen_columns(kept, self.features)
        if not usable:
            raise GlasstreeError("features is empty, so the rules would have no column to use.")
        present, wanted = set(kept), {*taken, *(() if self.features is None else usable)}
        own = [name for name in usual if name in present] or [
            name for name in kept if name in wanted or not (self.box and self.box.from_file)
        ]
        reading = Reading(list(dict.fromkeys([*own, *taken])), own, by_row)
        return ColumnUse(kept, reading, taken, taken if self.features is None else usable)


def _real(name: str, names: Sequence[str]) -> list[str]:
    """The column with this name, or else the dummies that were made of it."""
    return [name] if name in names else named_after(name, names) or [name]


def _by_real_columns(by_row: Mapping[str, Any], names: Sequence[str]) -> dict[str, Any]:
    real: dict[str, Any] = {}
    for role, given in by_row.items():
        own = isinstance(given, str) and role == BY + given
        real |= {BY + name: name for name in _real(given, names)} if own else {role: given}
    return real


def by_roles(by: Any) -> dict[str, Any]:
    """From columns' names, from values for each row, or from a mapping of names to values."""
    if isinstance(by, pd.DataFrame):
        by = dict(by.items())
    elif hasattr(by, "__array__") and np.ndim(by) and not isinstance(by, pd.Index):
        by = {getattr(by, "name", None) or "group": by}
    named = by if isinstance(by, Mapping) else {name: str(name) for name in as_list(by)}
    return {f"{BY}{name}": values for name, values in named.items()}


def as_list(given: Any) -> list[Any]:
    """One name may be given bare."""
    return (
        [given]
        if isinstance(given, str | int | np.integer)
        else [*(() if given is None else given)]
    )


def chosen_columns(names: Sequence[str], given: Any) -> list[str]:
    """Columns by name, or by position if the name is a whole number that no column has."""
    known, found = set(names), set()
    for name in as_list(given):
        if str(name) in known or named_after(str(name), names):
            found.update(_real(str(name), names))
        elif type(as_label(name)) is int and 0 <= int(name) < len(names):
            found.add(names[int(name)])
        else:
            raise unknown_column(str(name), list(names))
    return [name for name in names if name in found]
