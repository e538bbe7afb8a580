"""Segments as a data frame and in words, with what the search could have overlooked."""

from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from glasstree.rules.findings import Missable, Question, Segment
from glasstree.rules.surrogate import Surrogate
from glasstree.target.rounding import percent

# For each question: its rate's column, and what going wrong is called. No two share a name, so
# that a blind spot never passes for the model's own error.
_TERMS: dict[Question, tuple[str, str]] = {
    "blind_spots": ("disagreement", "the rules miss the model"),
    "model_errors": ("error_rate", "the model is wrong"),
    "changes": ("change_rate", "the two models differ"),
    "new_misses": ("disagreement", "the rules miss the model"),
}
_NEARLY_ALL = 0.8


class Segments(pd.DataFrame):
    """An empty one says what could have been overlooked, as `attrs["note"]` always does."""

    def __repr__(self) -> str:
        return super().__repr__() if len(self) else f"No segment was found. {self.attrs['note']}"

    def _repr_html_(self) -> str | None:
        return pd.DataFrame(self).to_html() if len(self) else f"<p>{escape(repr(self))}</p>"


def missable_text(question: Question, missable: Missable) -> str:
    wrong, usual = _TERMS[question][1], percent(missable.usual)
    if missable.always is None and missable.usual > _NEARLY_ALL:
        return f"Overall, {wrong} on {usual} of rows, so no part of the table can stand out."
    if missable.always is None:
        return "The rows are too few to tell: a segment of any size could have been overlooked."
    size = "any size" if missable.rows is None else f"up to about {missable.rows:,} rows"
    if missable.probability:
        return (
            f"The search could overlook a segment of {size} where the model expects a rate of "
            f"{usual} and the true one is {percent(missable.rate)}."
        )
    always = f"up to about {missable.always:,} rows"
    if not missable.usual:
        return f"No measured row shows that {wrong}. A segment of {always} could be overlooked."
    return (
        f"Overall, {wrong} on {usual} of rows. The search could overlook a segment of {size} where "
        f"that rate is {percent(missable.rate)}, or of {always} where it is 100%."
    )


def segments_table(
    surrogate: Surrogate, question: Question, segments: Sequence[Segment], missable: Missable
) -> pd.DataFrame:
    rate, target = _TERMS[question][0], surrogate.target
    heldout = surrogate.fidelity_on == "heldout"

    def each(name: str, kind: Any = float) -> Any:
        return pd.array([getattr(segment, name) for segment in segments], kind)

    def answers(name: str) -> list[Any]:
        return [target.value(getattr(segment, name)) for segment in segments]

    columns: dict[str, Any] = {"description": each("description", "string")}
    columns["rows"] = each("rows", int)
    if question in ("changes", "new_misses"):
        columns[rate] = each("rate")
    else:
        spreads = np.reshape([one.interval or (np.nan, np.nan) for one in segments], (-1, 2))
        columns["heldout_rows"] = each("scored", int) * heldout
        columns |= {rate: each("rate"), f"{rate}_low": spreads[:, 0], f"{rate}_high": spreads[:, 1]}
    columns |= {name: each(name) for name in ("elsewhere", "share", "excess")}
    if question == "changes":
        columns["change"] = answers("model_says" if target.tolerance is None else "instead_of")
    else:
        other = "truth" if question == "model_errors" else "rules_say"
        columns |= {"model_says": answers("model_says"), other: answers("instead_of")}
    if question == "blind_spots":
        columns["cured_at_rules"] = each("cured_at", "Int64")
    elif target.tolerance is not None and question == "model_errors":
        columns["residual"] = each("instead_of") - each("model_says")
        columns["error_beyond"] = each("beyond")
    if missable.probability:
        ends = {f"truth_{end}": columns[f"{rate}_{end}"] for end in ("low", "high")}
        kept = ("description", "rows", "heldout_rows", "model_says", "truth", "residual", "excess")
        columns = {name: columns[name] for name in kept} | ends
    table = Segments(columns | {"filter": each("filter", "string")})
    table.attrs = {"note": missable_text(question, missable), "missable_rows": missable.rows}
    return table
