"""What the rules may know of each column."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from glasstree.arrays import Ints
from glasstree.errors import GlasstreeError, listing
from glasstree.fit.binning import MAX_CATEGORIES
from glasstree.fit.thresholds import short_quantiles
from glasstree.pipeline.context import Context
from glasstree.pipeline.features import feature_of, is_misnamed, with_dummies_merged
from glasstree.pipeline.special_values import suggestion
from glasstree.rules.headline import beats_the_baseline
from glasstree.rules.histograms import Histogram, histogram, is_rare, shared_range
from glasstree.rules.rules import Rules
from glasstree.rules.surrogate import Surrogate
from glasstree.table.columns import Column
from glasstree.table.features import Feature
from glasstree.workers import Workers


def describe(context: Context, workers: Workers) -> tuple[Context, list[str]]:
    """Gives the context with its features, and notices of any that rules cannot use."""
    context = with_dummies_merged(context)
    rows, usable = context.rows, set(context.as_features(context.columns.usable))
    least, table = context.request.settings.min_category_rows, rows.table
    table.read_ahead(workers)
    columns = [table.column(name) for name in context.has_gaps]
    features = tuple(
        workers.for_rows(len(rows)).map(
            lambda c: feature_of(c, context, usable=c.name in usable), columns
        )
    )
    for feature in features:
        if feature.other > MAX_CATEGORIES:
            raise GlasstreeError(
                f"Column {feature.name!r} has {feature.other:,} categories, and the limit is "
                f"{MAX_CATEGORIES:,}. Raise min_category_rows, or leave it out of features."
            )
    titles = Counter(feature.title for feature in features)
    if alike := [feature.name for feature in features if titles[feature.title] > 1]:
        raise GlasstreeError(
            f"In the dictionary's words, {listing(alike)} could not be told apart."
        )
    notices, words = [], context.request.dictionary
    if misnamed := [
        f.name
        for f, column in zip(features, columns, strict=True)
        if f.name in words and is_misnamed(f, column, words[f.name])
    ]:
        notices.append(
            f"The dictionary's values name little or nothing in {listing(misnamed)}. Check the "
            "codes; those among quantities are named with special."
        )
    if foreign := _not_taken(context):
        notices.append(
            f"The model does not take {listing(foreign)}, which features names. A rule on such a "
            "column only stands in for others. To see how answers differ along it, use by."
        )
    if (ignored := context.columns.ignored) and context.request.features is None:
        notices.append(f"No rule uses {listing(ignored)}, which the model does not take.")
    pairs = zip(features, columns, strict=True)
    if unnamed := [
        f.name for f, column in pairs if f.usable and _mostly_unnamed(f, column, context)
    ]:
        holders = (
            "groups" if rows.groups is not None else "runs" if context.holdout.run_rows else "rows"
        )
        notices.append(
            f"Rules cannot use the values of {listing(unnamed)}: few are in {least} fitted "
            f"{holders}, and rarer ones are never named (see min_category_rows)."
        )
    context = replace(context, features=features)
    return context, [*notices, *suggestion(context)]


def require_something_to_say(context: Context, surrogate: Surrogate, rules: Rules) -> None:
    """Rules on columns that the model never sees may find nothing, which says nothing of it."""
    unused, shuffled = set(_not_taken(context)), surrogate.permutation
    if shuffled and any(shuffled.changed) and context.request.features is not None:
        unused |= {f.name for f, n in zip(context.features, shuffled.changed, strict=True) if not n}
    usable = context.as_features(context.columns.usable)
    if unused >= set(usable) and np.ptp(context.said) and not beats_the_baseline(surrogate, rules):
        verb = "take," if _not_taken(context) == usable else "take, or never reacts to,"
        raise GlasstreeError(
            f"features names only columns that the model does not {verb} and no rule on them "
            f"imitates it: {listing(usable)}. To see how its answers differ along such a column, "
            f"pass by={usable[0]!r}."
        )


def _not_taken(context: Context) -> list[str]:
    taken = set(context.as_features(context.columns.model))
    return [name for name in context.as_features(context.columns.usable) if name not in taken]


def histograms(context: Context, wanted: list[int]) -> dict[int, Histogram]:
    least, glimpse = context.request.settings.min_category_rows, context.glimpse
    owners = context.owners[glimpse]

    def of(feature: Feature, column: Column) -> Histogram:
        if not feature.special:
            return histogram(column, glimpse, owners, least)
        counts = np.bincount(feature.special_codes(column)[glimpse], None, len(feature.special) + 1)
        own = histogram(replace(column, values=feature.quantities(column)), glimpse, owners, least)
        return replace(own, special=tuple(counts[1:].tolist()))

    return {at: of(context.features[at], context.usable[at]) for at in wanted}


def shareable_edges(context: Context, column: Column, rows: Ints, parts: int) -> tuple[float, ...]:
    """Quantiles of some finite rows of the glimpse. None lies among a few owners' values."""
    least = context.request.settings.min_category_rows
    values, owners = column.numbers(rows), context.owners[rows]
    if len(pd.unique(owners)) < least:
        return ()
    edges = short_quantiles(values, column.kind, parts).tolist()
    low, high = shared_range(values, owners, least)
    inner = (edge for edge in edges if low <= edge <= high)
    return tuple(
        e for e in inner if e == float(f"{e:.3g}") or not is_rare(e, values, owners, least)
    )


def _mostly_unnamed(feature: Feature, column: Column, context: Context) -> bool:
    if not column.categories or not feature.categories:
        return bool(column.categories)
    grouped = len(context.holdout.folds) > 0
    return grouped and np.mean(feature.read(column).values[context.glimpse] == feature.other) > 0.5
