"""What the rules may know of each column."""

from dataclasses import replace

import numpy as np
import pandas as pd

from glasstree.arrays import Label
from glasstree.errors import GlasstreeError, listing
from glasstree.fit.binning import MAX_CATEGORIES
from glasstree.pipeline.gather import Context
from glasstree.pipeline.rows import Rows
from glasstree.table.columns import Column, label_text
from glasstree.table.features import Feature
from glasstree.workers import Workers


def describe(context: Context, workers: Workers) -> tuple[Context, list[str]]:
    """Gives the context with its features, and notices of any that rules cannot use."""
    rows, usable = context.rows, set(context.columns.usable)
    least, columns = context.request.settings.min_category_rows, rows.table.columns(workers)
    named = workers.map(lambda c: named_values(c, rows, least) if c.name in usable else (), columns)
    features = tuple(
        Feature(column.name, column.kind, gaps, values, column.name in usable)
        for column, gaps, values in zip(columns, context.survey.gaps.tolist(), named, strict=True)
    )
    for feature in features:
        if feature.other > MAX_CATEGORIES:
            raise GlasstreeError(
                f"Column {feature.name!r} has {feature.other:,} categories, and the limit is "
                f"{MAX_CATEGORIES:,}. Raise min_category_rows, or leave it out of features."
            )
    notices = []
    ignored = [name for name in context.columns.kept if name not in usable]
    if ignored and context.request.features is None:
        notices.append(f"No rule uses {listing(ignored)}, which the model does not take.")
    pairs = zip(features, columns, strict=True)
    if unnamed := [f.name for f, c in pairs if f.usable and c.categories and not f.categories]:
        notices.append(
            f"Rules cannot use the values of {listing(unnamed)}: none is in {least} fitted rows"
            f"{' and two groups' * (rows.groups is not None)}, "
            "and rarer ones are never named (see min_category_rows)."
        )
    return replace(context, features=features), notices


def named_values(column: Column, rows: Rows, least: int) -> tuple[Label, ...]:
    """A value that one group alone has could be a person's name, however many rows they have."""
    if column.kind != "category":
        return ()
    codes = column.values[rows.fitted]
    counts = np.bincount(codes + np.intp(1))[1:]
    if rows.groups is not None:
        spread = pd.Series(rows.groups[rows.fitted]).groupby(codes).nunique()
        counts[spread.index[(spread < 2) & (spread.index >= 0)]] = 0
    common = (column.categories[at] for at in np.flatnonzero(counts >= least))
    named = {label_text(label): label for label in common}
    return tuple(sorted(named.values(), key=lambda label: (isinstance(label, str), label)))
