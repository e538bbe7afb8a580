"""Columns that cannot play the part that they were given, and would make nonsense of the rules."""

import re
from itertools import combinations
from typing import Any

import pandas as pd

from glasstree.app.options import Roles
from glasstree.blackbox.model import BlackBox
from glasstree.errors import GlasstreeError

_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|key|index)$|^id[\W_]|^unnamed: 0$)|[a-z](Id|ID)$")
# With fewer values it may hold classes, whatever it is called.
_FEWEST_IDS = 30
# Quantities this close together would be equal in so many pairs of rows by chance.
_CHANCE_PAIRS = 10


def check_roles(table: Any, roles: Roles, predictions: str | None, *, is_score: bool) -> None:
    """With `is_score`, the user has said that the answers are quantities."""
    answers = {"the target": roles.target, "the predictions": predictions}
    for (one, name), (other, same) in combinations(
        [*answers.items(), ("the groups", roles.groups)], 2
    ):
        if name is not None and name == same:
            raise GlasstreeError(f"{name!r} cannot be both {one} and {other}.")
    for role, name in answers.items() if isinstance(table, pd.DataFrame) else ():
        if name is not None and _is_id(name, cells := table[name].dropna(), is_score):
            raise GlasstreeError(
                f"{name!r} looks like an ID, with {cells.nunique():,} different values in "
                f"{len(cells):,} rows, so it cannot be {role}."
                + ' If it is a quantity, pass imitate="score".'
                * (cells.dtype.kind in "iuf")
            )


def _is_id(name: str, cells: "pd.Series[Any]", is_score: bool) -> bool:
    distinct = cells.nunique()
    if distinct <= _FEWEST_IDS:
        return False
    if cells.dtype.kind not in "iuf":
        return distinct > len(cells) / 2
    if is_score or (cells % 1 != 0).any():
        return False
    pairs = distinct**2 / 2 / (float(cells.max()) - float(cells.min()) or 1)
    named = bool(_ID_NAME.search(name)) and distinct > len(cells) / 20
    return named or (distinct == len(cells) and pairs > _CHANCE_PAIRS)


def takes(model: BlackBox, rows: pd.DataFrame) -> bool:
    """The only way to know, for a model that does not name its columns."""
    try:
        model.predict(rows)
    except Exception:
        return False
    return True
