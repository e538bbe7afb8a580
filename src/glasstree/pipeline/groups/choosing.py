"""The groups that a column's values make."""

from dataclasses import replace

import numpy as np
import pandas as pd

from glasstree.arrays import Label
from glasstree.errors import GlasstreeError
from glasstree.pipeline.context import Context
from glasstree.pipeline.describe import shareable_edges
from glasstree.pipeline.features import named_values
from glasstree.pipeline.groups.coding import Grouping
from glasstree.table.columns import Column, label_text
from glasstree.table.dictionary import Entry
from glasstree.table.dummies import Naming, find_dummies
from glasstree.table.features import Feature

# Numbers with more values than this are cut into bands. Past the most groups, the least are pooled.
_FEW_VALUES, _BANDS, _MOST_GROUPS = 30, 4, 250


def with_groupings(context: Context, focus: Label | None = None) -> Context:
    """`focus` is the class whose rate is wanted."""
    groupings, by = [], context.rows.by
    merged = {each.name: each for each in find_dummies(by, by.names)} if by else {}
    for column in Naming((), [*merged.values()]).view(by).columns() if by else ():
        grouping = _grouping(column, context)
        grouping = replace(
            grouping, feature=replace(grouping.feature, dummies=merged.get(column.name))
        )
        codes = grouping.codes(column)
        subject = context.target.subject_by_group(context.said, codes, context.rows.weight, focus)
        groupings.append(replace(grouping, subject=subject))
    return context.revised(groupings=tuple(groupings))


def _worded(column: Column, context: Context) -> Feature:
    """As the rules word it, if it is one of their features."""
    known = next((each for each in context.features if each.name == column.name), None)
    if known and (known.kind == column.kind or known.names):
        return replace(known, ordered=False)
    entry = context.request.dictionary.get(column.name, Entry())
    kind = "category" if entry.makes_categories else column.kind
    return entry.applied(Feature(column.name, kind, stored_as=column.stored_as))


def _grouping(column: Column, context: Context) -> Grouping:
    feature = _worded(column, context)
    few = (
        column.kind in ("number", "boolean", "date")
        and pd.Series(column.values).nunique() <= _FEW_VALUES
    )
    if feature.kind != "category" and not few:
        values = feature.quantities(column)[context.glimpse]
        edges = shareable_edges(context, column, context.glimpse[np.isfinite(values)], _BANDS)
        return Grouping(feature, edges)
    feature = replace(
        feature,
        kind="category",
        names=(*feature.names, *((label_text(v), n) for v, n in feature.special)),
    )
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
