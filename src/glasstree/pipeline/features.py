"""One column as a feature: its kind, its words, and the values that may be named."""

from dataclasses import replace

import numpy as np
import pandas as pd

from glasstree.arrays import Label
from glasstree.errors import GlasstreeError, listing
from glasstree.pipeline.context import Context
from glasstree.pipeline.owners import strict_owners
from glasstree.rules.histograms import owners_needed
from glasstree.table.columns import Column, as_label, label_text
from glasstree.table.dictionary import Entry
from glasstree.table.dummies import Naming, find_dummies, real_table
from glasstree.table.features import Feature
from glasstree.table.frames import Table
from glasstree.table.hashing import scramble

_DOUBTFUL = 20
# A type's order with more values than this may be a list of people, and is taken for none.
_LONGEST_ORDER = 60
# A column with more unnamed numbers than this is taken to hold quantities.
_MOST_CODES = 10


def with_dummies_merged(context: Context) -> Context:
    table, columns = context.rows.table, context.columns
    wanted = {*columns.model, *columns.usable}
    among = [name for name in columns.reading.hashed if name in wanted]
    merged = find_dummies(table, among) if context.request.merging and table.named else ()
    naming = Naming((), merged)
    return context.named(naming._replace(names=naming.view(table).names))


def feature_of(column: Column, context: Context, *, usable: bool = True) -> Feature:
    """A column that rules may not use still gets its words."""
    dictionary, table = context.request.dictionary, context.rows.table
    entry = dictionary.get(column.name, Entry())
    feature = Feature(
        column.name,
        column.kind,
        context.has_gaps.get(column.name, True),
        (),
        usable,
        column.stored_as,
    )
    if dummies := next((each for each in context.naming.merged if each.name == column.name), None):
        if entry.order:
            raise GlasstreeError(
                f"The dictionary gives {column.name!r} an order, which one-hot columns cannot have."
            )
        # `dummy_na` makes the level "nan".
        labels = (
            dictionary.get(name, Entry()).label or "missing" * (level == "nan")
            for name, level in zip(dummies.columns, dummies.levels, strict=True)
        )
        names = tuple(
            (level, own) for level, own in zip(dummies.levels, labels, strict=True) if own
        )
        feature = replace(
            feature,
            categories=dummies.levels,
            has_other=dummies.blank,
            dummies=dummies,
            names=names,
        )
        return entry.applied(feature)
    feature = entry.applied(
        replace(feature, kind="category") if entry.makes_categories else feature
    )
    if not usable:
        return feature
    if feature.kind == "number":
        return _with_its_grain(feature, column, context)
    if feature.kind != "category":
        return feature
    column = feature.as_categories(column)
    if order := _order(feature, column, entry, table):
        return replace(feature, categories=order, ordered=True, has_other=False)
    feature = replace(feature, categories=named_values(column, context))
    unnamed = (feature.read(column).values == feature.other).any()
    return replace(feature, has_other=bool(unnamed))


def is_misnamed(feature: Feature, column: Column, entry: Entry) -> bool:
    """Whether `values` fit nothing in the column, or are a few codes among its quantities."""
    if not entry.values or not feature.usable:
        return False
    present = set(map(label_text, feature.as_categories(column).categories))
    unnamed = present - set(entry.values)
    return unnamed == present or (column.kind == "number" and len(unnamed) > _MOST_CODES)


def _with_its_grain(feature: Feature, column: Column, context: Context) -> Feature:
    for some in (context.glimpse[:64], slice(None)):
        values = feature.quantities(replace(column, values=column.values[some]))
        if values.dtype.kind == "f" and (np.rint(values) != values)[values == values].any():
            return feature
    return replace(
        feature,
        whole=True,
        binary=bool(np.fmin.reduce(values) == 0 and np.fmax.reduce(values) == 1),
    )


def _order(feature: Feature, column: Column, entry: Entry, table: Table) -> tuple[Label, ...]:
    """From the dictionary, by codes or by their names; or else from the column's own type."""
    if not entry.order:
        declared = real_table(table).order_of(column.name)
        return tuple(map(as_label, declared)) if 1 < len(declared) <= _LONGEST_ORDER else ()
    present = [column.categories[at] for at in np.unique(column.values).tolist() if at >= 0]
    known = {
        text: label for label in present for text in (label_text(label), feature.name_of(label))
    }
    codes = {name: code for code, name in entry.values.items()}
    as_present = int if present and not any(isinstance(label, str) for label in present) else str
    order = tuple(
        known[text] if text in known else _absent(codes.get(text, text), as_present)
        for text in entry.order
    )
    if lacking := [label for label in present if label not in order]:
        raise GlasstreeError(
            f"The dictionary's order for {feature.name!r} lacks {listing(lacking)}."
        )
    return order


def _absent(text: str, kind: type) -> Label:
    """A value of the order that no row has, in the type of those that do."""
    return int(text) if kind is int and text.removeprefix("-").isdecimal() else text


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
