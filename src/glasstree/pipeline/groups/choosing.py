"""The groups that a column's values make."""

from dataclasses import replace

import numpy as np
import pandas as pd

from glasstree.arrays import Label
from glasstree.errors import GlasstreeError
from glasstree.pipeline.describe import named_values, shareable_edges
from glasstree.pipeline.gather import Context
from glasstree.pipeline.groups.coding import Grouping
from glasstree.table.columns import Column
from glasstree.table.features import Feature

# Numbers with more values than this are cut into bands. Past the most groups, the least are pooled.
_FEW_VALUES, _BANDS, _MOST_GROUPS = 30, 4, 250


def with_groupings(context: Context, focus: Label | None = None) -> Context:
    """`focus` is the class whose rate is wanted."""
    groupings = []
    for column in context.rows.by.columns() if context.rows.by else ():
        grouping = _grouping(column, context)
        codes = grouping.codes(column)
        subject = context.target.subject_by_group(context.said, codes, context.rows.weight, focus)
        groupings.append(replace(grouping, subject=subject))
    return context.revised(groupings=tuple(groupings))


def _grouping(column: Column, context: Context) -> Grouping:
    feature = Feature(column.name, column.kind, stored_as=column.stored_as)
    few = (
        column.kind in ("number", "boolean", "date")
        and pd.Series(column.values).nunique() <= _FEW_VALUES
    )
    if column.kind != "category" and not few:
        values = column.numbers(context.glimpse)
        edges = shareable_edges(context, column, context.glimpse[np.isfinite(values)], _BANDS)
        return Grouping(feature, edges)
    feature = replace(feature, kind="category")
    column = feature.as_categories(column)
    feature = replace(feature, categories=named_values(column, context))
    if not feature.categories:
        least = context.request.settings.min_category_rows
        raise GlasstreeError(
            f"{column.name!r} makes no groups: none of its values is in {least} fitted rows, and "
            "rarer ones are never named (see min_category_rows)."
        )
    rows = np.bincount(feature.read(column).values, minlength=feature.other)[: feature.other]
    kept = np.sort(np.argsort(-rows, kind="stable")[:_MOST_GROUPS]).tolist()
    return Grouping(replace(feature, categories=tuple(feature.categories[at] for at in kept)))
