"""What the rules may know of each column."""

from dataclasses import replace

import numpy as np
import pandas as pd

from glasstree.arrays import Ints, Label
from glasstree.errors import GlasstreeError, listing
from glasstree.fit.binning import MAX_CATEGORIES
from glasstree.fit.thresholds import short_quantiles
from glasstree.pipeline.gather import Context
from glasstree.pipeline.owners import strict_owners
from glasstree.rules.headline import beats_the_baseline
from glasstree.rules.histograms import Histogram, histogram, is_rare, owners_needed, shared_range
from glasstree.rules.rules import Rules
from glasstree.rules.surrogate import Surrogate
from glasstree.table.columns import Column, label_text
from glasstree.table.features import Feature
from glasstree.table.hashing import scramble
from glasstree.workers import Workers

_DOUBTFUL = 20


def describe(context: Context, workers: Workers) -> tuple[Context, list[str]]:
    """Gives the context with its features, and notices of any that rules cannot use."""
    rows, usable = context.rows, set(context.columns.usable)
    least, columns = context.request.settings.min_category_rows, rows.table.columns(workers)
    text = [column for column in columns if column.categories and column.name in usable]
    named = dict(workers.map(lambda column: (column.name, named_values(column, context)), text))
    features = tuple(
        Feature(
            column.name,
            column.kind,
            gaps,
            named.get(column.name, ()),
            column.name in usable,
            column.stored_as,
        )
        for column, gaps in zip(columns, context.survey.gaps.tolist(), strict=True)
    )
    for feature in features:
        if feature.other > MAX_CATEGORIES:
            raise GlasstreeError(
                f"Column {feature.name!r} has {feature.other:,} categories, and the limit is "
                f"{MAX_CATEGORIES:,}. Raise min_category_rows, or leave it out of features."
            )
    notices = []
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
    return replace(context, features=features), notices


def require_something_to_say(context: Context, surrogate: Surrogate, rules: Rules) -> None:
    """Rules on columns that the model never sees may find nothing, which says nothing of it."""
    unused, shuffled = set(_not_taken(context)), surrogate.permutation
    if shuffled and any(shuffled.changed) and context.request.features is not None:
        unused |= {f.name for f, n in zip(context.features, shuffled.changed, strict=True) if not n}
    usable = context.columns.usable
    if unused >= set(usable) and np.ptp(context.said) and not beats_the_baseline(surrogate, rules):
        verb = "take," if _not_taken(context) == usable else "take, or never reacts to,"
        raise GlasstreeError(
            f"features names only columns that the model does not {verb} and no rule on them "
            f"imitates it: {listing(usable)}. To see how its answers differ along such a column, "
            f"pass by={usable[0]!r}."
        )


def _not_taken(context: Context) -> list[str]:
    taken = set(context.columns.model)
    return [name for name in context.columns.usable if name not in taken]


def named_values(column: Column, context: Context) -> tuple[Label, ...]:
    """A value that few units have could be a person's name, however many rows they have."""
    rows, least = context.rows, context.request.settings.min_category_rows
    codes = column.values[rows.naming] + np.intp(1)
    counts, owners = np.bincount(codes), rows.units.owner[rows.naming]
    # Where a value has many rows, the holdout has seen any copies among them.
    doubtful = ((least <= counts) & (counts < _DOUBTFUL * least))[codes]
    if doubtful.any():
        owners[doubtful] = strict_owners(rows.units.owner, context.fine, rows.naming[doubtful])
    enough = counts >= least
    # Among values that are nearly all one of a kind, such as names, one that recurs is a regular.
    if least > 1 and np.count_nonzero(counts[1:] == 1) > len(codes) / 2:
        enough &= counts >= min(_DOUBTFUL * least, len(codes) / 4)
    if doubtful.any() or rows.n_owners < len(codes):
        first = ~pd.Index(scramble(owners, codes.astype(np.uint64))).duplicated()
        enough &= np.bincount(codes[first]) >= owners_needed(least, rows.n_owners)
    named = {label_text(column.categories[at]): at for at in np.flatnonzero(enough[1:]).tolist()}
    labels = (column.categories[at] for at in named.values())
    return tuple(sorted(labels, key=lambda label: (isinstance(label, str), label)))


def histograms(context: Context, wanted: list[int]) -> dict[int, Histogram]:
    least, glimpse = context.request.settings.min_category_rows, context.glimpse
    owners = context.owners[glimpse]
    return {at: histogram(context.usable[at], glimpse, owners, least) for at in wanted}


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
