"""How each column of a later table differs from the one that was explained."""

from dataclasses import replace
from math import log10
from typing import Any

import numpy as np
import pandas as pd

from glasstree.analysis.shifts import Share, differ, exceeds
from glasstree.arrays import Array, Floats, Ints
from glasstree.errors import GlasstreeError, listing
from glasstree.pipeline.context import Context
from glasstree.pipeline.features import named_values
from glasstree.pipeline.profiling import outline, profiled_rows
from glasstree.rules.profile import ColumnProfile, bins_of, share_outside, size_of
from glasstree.rules.surrogate import Surrogate
from glasstree.rules.wording import value_text
from glasstree.table.columns import Column, label_text
from glasstree.table.dummies import BLANK
from glasstree.table.features import Feature
from glasstree.target.rounding import percent, round_number_near

# Many columns and bins are compared, so a shift must be this many standard errors.
_SURE = 4.0
# The share of rows that is worth a word: in gaps or unseen values, and among the usual ones.
_FEW, _MANY = 0.005, 0.1
# A unit differs by this factor at least, and undoing it leaves under this much of the shift.
_FACTOR, _LEFT = 1.5, 0.35
_COLUMNS = ["feature", "shifted", "change", "detail", "distance", "gaps", "gaps_before", "in_rules"]

Change = tuple[str, str]


def column_shifts(surrogate: Surrogate, context: Context, used: list[int]) -> pd.DataFrame:
    """The rules shown have the `used` features."""
    table, some, lines = context.rows.table, profiled_rows(context), []
    has_gaps, names = context.has_gaps, context.naming.names
    profiles = surrogate.profile.columns if surrogate.profile else {}
    for at, (feature, name) in enumerate(zip(surrogate.cuts.features, names, strict=True)):
        line: dict[str, Any] = {"feature": feature.name, "in_rules": at in used}
        before, changes = profiles.get(at), []
        if name not in has_gaps:
            changes = [("absent", "is not in the new table")] if before else []
        elif before:
            named = feature.names_its_values(used=at in surrogate.cuts.used)
            changes, figures = _compared(
                context, feature, table.column(name), some, before, named=named
            )
            line |= figures
        if has_gaps.get(name) and not feature.has_gaps and "gaps" not in dict(changes):
            changes = [("gaps", "has gaps, and had none"), *changes]
        kinds, details = ([change[part] for change in changes] for part in (0, 1))
        lines.append(
            line
            | {
                "shifted": bool(changes),
                "change": " and ".join(kinds),
                "detail": "; ".join(details),
            }
        )
    found = pd.DataFrame(lines, columns=_COLUMNS)
    return found.sort_values(
        ["shifted", "in_rules", "distance"], ascending=False, ignore_index=True
    )


def _compared(
    context: Context,
    feature: Feature,
    column: Column,
    some: Ints,
    before: ColumnProfile,
    *,
    named: bool,
) -> tuple[list[Change], dict[str, float]]:
    try:
        now = outline(
            context, some, *bins_of(feature, column.take(some), before.edges, named=named)
        )
    except GlasstreeError:
        return [("type", f"holds another kind of value than it did ({feature.kind})")], {}
    changes, ordered = [], feature.kind != "category"
    gaps = [Share(np.array(each.gaps), np.array(each.rows)) for each in (now, before)]
    if abs(now.gaps - before.gaps) >= _FEW and (
        not feature.has_gaps or differ(gaps[0], gaps[1], _SURE)
    ):
        had = percent(before.gaps) if feature.has_gaps else "none"
        state = "has a new pattern of its columns" if feature.dummies else "is missing"
        changes.append(("gaps", f"{state} in {percent(now.gaps)} of rows, against {had} before"))
    figures = {
        "gaps": now.gaps,
        "gaps_before": before.gaps,
        "distance": abs(now.gaps - before.gaps),
    }
    if max(now.gaps, before.gaps) == 1:
        return changes, figures
    shares = [
        _shares(each, _above_each(before.edges, each.shares) if ordered else each.shares)
        for each in (now, before)
    ]
    apart = shares[0].share - shares[1].share
    sure = apart * differ(shares[0], shares[1], _SURE)
    distance = np.abs(apart).max() if ordered else np.abs(apart).sum() / 2
    if ordered:
        read = feature.read(column).take(some)
        found = _unit(context, feature, read, some, before, distance) if sure.any() else None
        found = found or _far_outside(context, feature, read, some, before, now, distance)
        found = found or _moved_numbers(feature, before, shares, sure)
    else:
        found = _unseen(context, feature, column, now, before, named=named)
        found = found or _moved_categories(feature, shares, sure, named=named)
    figures["distance"] = max(float(distance), figures["distance"])
    return [*changes, *filter(None, [found])], figures


def _shares(profile: ColumnProfile, shares: Any) -> Share:
    return Share(np.clip(shares, 0, 1), np.array(profile.rows * (1 - profile.gaps)))


def _above_each(edges: tuple[float, ...], shares: tuple[float, ...]) -> Floats:
    """The share of quantities above each edge, and then that of each special value."""
    quantities, special = np.split(np.array(shares), [len(edges) + 1])
    return np.concatenate([quantities.sum() - np.cumsum(quantities), special])


def _quantities(feature: Feature, read: Column) -> Floats:
    return replace(read, values=feature.quantities(read)).numbers()


def _unit(
    context: Context,
    feature: Feature,
    read: Column,
    some: Ints,
    before: ColumnProfile,
    distance: float,
) -> Change | None:
    """The values are the earlier ones again, once they are divided by one factor."""
    values, given = _quantities(feature, read), read.numbers()
    size = size_of(values, context.rows.weight[some])
    if not size or not before.size or 1 / _FACTOR < (factor := size / before.size) < _FACTOR:
        return None

    def left(slack: float) -> float:
        edges = np.array(before.edges)
        undone = Column(feature.name, "number", np.where(np.isnan(values), given, values / factor))
        bins = bins_of(
            replace(feature, stored_as=""), undone, (*(edges + slack * np.abs(edges)),), named=False
        )
        return float(
            np.abs(
                np.cumsum(np.subtract(outline(context, some, *bins).shares, before.shares))
            ).max()
        )

    # Whole numbers sit on the edges, and the factor is not known to the last digit.
    if min(left(0), left(0.05)) > _LEFT * distance:
        return None
    times = max(factor, 1 / factor)
    # The factor is known only roughly, so the roundest number near it is named.
    rounder = [(10.0 ** round(log10(times)), 0.15), (round_number_near(times), 0.06)]
    near = next((n for n, slack in rounder if abs(times / n - 1) < slack), float(f"{times:.2g}"))
    text = f"{near:,.10g}"
    how = f"{text} times" if factor > 1 else f"1/{text} of"
    return "unit", f"is about {how} what it was, as after a change of unit"


def _far_outside(
    context: Context,
    feature: Feature,
    read: Column,
    some: Ints,
    before: ColumnProfile,
    now: ColumnProfile,
    distance: float,
) -> Change | None:
    """Such as a new code for "unknown". It is no news if the whole column has moved further."""
    if before.usual is None:
        return None
    values = _quantities(feature, read)
    share = share_outside(values, context.rows.weight[some], before.usual)
    sure = exceeds(_shares(now, share), _shares(before, before.outside), _SURE)
    if not sure or share - before.outside < max(_FEW, distance / 4):
        return None
    low, high = (value_text(feature.kind, end) for end in before.usual)
    rows = f"{percent(share)} of rows, against {percent(before.outside)} before"
    return "range", f"is outside {low} to {high} in {rows}"


def _moved_numbers(
    feature: Feature, before: ColumnProfile, shares: list[Share], sure: Floats
) -> Change | None:
    if abs(sure[at := int(np.abs(sure).argmax())]) < _MANY:
        return None
    now, was = (percent(each.share[at], 0) for each in shares)
    if at > len(before.edges):
        state = repr(feature.name_of(feature.special[at - len(before.edges) - 1][0]))
    elif feature.kind == "boolean":
        state = "true"
    else:
        state = f"above {value_text(feature.kind, before.edges[at])} {feature.unit}".rstrip()
    return "distribution", f"is {state} in {now} of rows, against {was} before"


def _unseen(
    context: Context,
    feature: Feature,
    column: Column,
    now: ColumnProfile,
    before: ColumnProfile,
    *,
    named: bool,
) -> Change | None:
    """Values are named only for a column that rules use."""
    if feature.dummies:
        return None
    bins = np.arange(len(now.shares))
    unknown: Array = bins == feature.other if named else np.equal(before.shares, 0)
    new, was = (_shares(each, np.array(each.shares) @ unknown) for each in (now, before))
    # Buckets of a few rows were emptied, and those rows were there all the same.
    was = was._replace(share=np.clip(was.share + 1 - sum(before.shares), 0, 1))
    if new.share - was.share < _FEW or not exceeds(new, was, _SURE):
        return None
    known = set(map(label_text, feature.categories))
    common = named_values(feature.as_categories(column), context) if named else ()
    examples = listing((label for label in common if label_text(label) not in known), 3)
    such = f", such as {examples}" if examples else ""
    return (
        "unseen",
        f"has values that were rare or unseen before in {percent(float(new.share))} of rows{such}",
    )


def _moved_categories(
    feature: Feature, shares: list[Share], sure: Floats, *, named: bool
) -> Change | None:
    if (moved := max(sure[sure > 0].sum(), -sure[sure < 0].sum())) < _MANY:
        return None
    at = int(np.abs(sure).argmax())
    if not named or (at == feature.other and not feature.dummies):
        return "distribution", f"has other values than before in {percent(moved, 0)} of rows"
    now, was = (percent(each.share[at], 0) for each in shares)
    value = BLANK if at == feature.other else repr(feature.name_of(feature.categories[at]))
    return "distribution", f"is {value} in {now} of rows, against {was} before"
