"""The outline of a table's columns and of the model's answers."""

from dataclasses import replace
from math import floor, log10

import numpy as np
import pandas as pd

from glasstree.arrays import Ints
from glasstree.pipeline.context import Context
from glasstree.pipeline.describe import shareable_edges
from glasstree.pipeline.independence import independent_rows, unit_numbers
from glasstree.rules.histograms import shared_range
from glasstree.rules.interval import ratio
from glasstree.rules.privacy import FEWEST_ROWS
from glasstree.rules.profile import ColumnProfile, Profile, bins_of, share_outside, size_of
from glasstree.rules.surrogate import Surrogate
from glasstree.table.columns import Column

_ROWS, _ANSWERS, _MOST_COLUMNS, _PARTS = 5_000, 100_000, 100, 10
# Dependence is judged on the largest few classes or bins.
_JUDGED = 6


def profile(context: Context, surrogate: Surrogate) -> Profile:
    """Of a wide table, the columns that rules use come first, then those that the model does."""
    features, used, some = context.features, set(surrogate.cuts.used), profiled_rows(context)
    changed = surrogate.permutation.changed if surrogate.permutation else [0] * len(features)
    ranked = sorted(range(len(features)), key=lambda at: (at not in used, -changed[at]))
    taken, columns = {*context.as_features([*context.columns.model, *context.columns.usable])}, {}
    for at in [at for at in ranked if features[at].name in taken][:_MOST_COLUMNS]:
        feature = features[at]
        whole = context.rows.table.column(feature.name)
        column = whole.take(some)
        whole = replace(whole, values=feature.quantities(whole))
        edges, size = ((), None) if feature.kind == "category" else _scale(context, whole, some)
        own = outline(
            context,
            some,
            *bins_of(
                feature, column, edges, named=(named := feature.names_its_values(used=at in used))
            ),
        )
        # A bucket of a few rows could be one person's value.
        fewest = FEWEST_ROWS / len(some) * (feature.kind == "category" and not named)
        shares = tuple(round(share, 5) * (share >= fewest) for share in own.shares)
        columns[at] = replace(own, shares=shares, edges=edges, size=size)
        if feature.kind == "number" and (usual := _usual_range(context, whole, some)):
            outside = share_outside(whole.numbers(some), context.rows.weight[some], usual)
            columns[at] = replace(columns[at], usual=usual, outside=outside)
    return Profile(independent_answers(context), dict(sorted(columns.items())))


def profiled_rows(context: Context) -> Ints:
    rows = context.rows
    return rows.few_of(context.glimpse[rows.weight[context.glimpse] > 0], _ROWS)


def outline(context: Context, some: Ints, bins: Ints, n_bins: int) -> ColumnProfile:
    """`bins` are those of `some` rows of the glimpse."""
    rows = context.rows
    weight = np.ones(len(some)) if rows.weights is None else rows.weights[some]
    sums = np.bincount(bins + 1, weight, n_bins + 1)
    largest = (bins + 1 == at for at in np.argsort(-sums, kind="stable")[:_JUDGED])
    independent = independent_rows(largest, weight, unit_numbers(rows, some, context.holdout))
    gaps, shares = (
        np.nan_to_num(ratio(*each)) for each in ((sums[0], sums.sum()), (sums[1:], sums[1:].sum()))
    )
    return ColumnProfile(round(float(gaps), 5), tuple(shares.tolist()), round(independent, 1))


def independent_answers(context: Context) -> float:
    rows = context.rows
    if context.holdout.single_rows and rows.weights is None:
        return float(context.survey.n_rows)
    some = rows.few_of(rows.ordered, _ANSWERS)
    values = context.target.indicators(context.said[some], _JUDGED)
    found = independent_rows(values, rows.weight[some], unit_numbers(rows, some, context.holdout))
    return round(found, 1)


def _usual_range(context: Context, column: Column, some: Ints) -> tuple[float, float] | None:
    """Well beyond the values that several owners reach, and rounded outwards."""
    some = some[np.isfinite(column.numbers(some))]
    values, owners = column.numbers(some).clip(-1e300, 1e300), context.owners[some]
    least = max(context.request.settings.min_category_rows, len(some) // 200)
    if len(pd.unique(owners)) < 2 * least:
        return None
    low, high = shared_range(values, owners, least)
    if not (margin := (high - low) / 5) > 0:
        return None
    digits = -floor(log10(margin / 2))
    return round(low - margin, digits), round(high + margin, digits)


def _scale(context: Context, column: Column, some: Ints) -> tuple[tuple[float, ...], float | None]:
    """A change of unit leaves 0 as it is, so the other values set the edges."""
    values = column.numbers(some)
    others = some[np.isfinite(values) & (values != 0)]
    edges = shareable_edges(context, column, others, _PARTS)
    sized = edges and column.kind == "number"
    size = size_of(values, context.rows.weight[some]) if sized else None
    return tuple(sorted({*edges, *[0.0] * bool((values == 0).any())})), size
