"""Columns of quantities that look as if they also hold codes, such as -9 for "no record"."""

import json
import re

import numpy as np

from glasstree.arrays import Floats
from glasstree.errors import listing
from glasstree.pipeline.context import Context
from glasstree.table.columns import number_text

_ROWS, _MOST_COLUMNS = 2_000, 200
# A code is in this share of the rows, and the column has so many quantities beside its codes.
_COMMON, _QUANTITIES, _MOST_CODES = 0.01, 10, 4


def suggestion(context: Context) -> list[str]:
    rows = context.rows.few_of(context.glimpse, _ROWS)
    least = max(_COMMON * len(rows), context.request.settings.min_category_rows)
    plain = (
        at
        for at, f in enumerate(context.features)
        if f.usable and f.kind == "number" and not f.special
    )
    found = {
        context.features[at].name: codes
        for at in [*plain][:_MOST_COLUMNS]
        if (codes := _codes(context.usable[at].numbers(rows), least))
    }
    if not found:
        return []
    name, codes = max(found.items(), key=lambda each: len(each[1]))
    key = name if re.fullmatch(r"[\w-]+", name, re.ASCII) else json.dumps(name, ensure_ascii=False)
    entries = ", ".join(f'"{code}" = "..."' for code in codes)
    named, whose = listing(dict.fromkeys([name, *found]), 1), "its" if len(found) == 1 else "their"
    return [
        f"{named} may have codes among {whose} quantities. If so, name them in a dictionary: "
        f"[{key}] special = {{ {entries} }}."
    ]


def _codes(values: Floats, least: float) -> list[str]:
    """A few whole numbers below 0, or a row of nines on top, that stand apart from the others."""
    distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    below = distinct < 0
    if len(distinct) - below.sum() < _QUANTITIES:
        return []
    odd = np.zeros(len(distinct), bool)
    if 0 < below.sum() <= _MOST_CODES and not (distinct[below] % 1).any():
        first = below.sum()
        apart = distinct[first] - distinct[first - 1] > 1 or counts[first - 1] > 3 * counts[first]
        odd |= below & apart
    nines = re.fullmatch(r"9+[789]", number_text(float(distinct[-1])))
    odd[-1] = bool(nines) and distinct[-2] < 0.7 * distinct[-1]
    return [number_text(code) for code in distinct[odd & (counts >= least)].tolist()]
