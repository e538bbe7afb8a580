"""The rows and the model that a later question needs: those of the run, or those given now."""

from collections.abc import Sequence, Set
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np

from glasstree.arrays import Mask
from glasstree.errors import GlasstreeError, require_columns
from glasstree.pipeline.context import Context
from glasstree.pipeline.features import named_values
from glasstree.pipeline.gather import fingerprint, gathering
from glasstree.pipeline.holdout import Holdout
from glasstree.pipeline.request import Request
from glasstree.pipeline.rows import Rows
from glasstree.pipeline.sample import survey
from glasstree.rules.surrogate import Surrogate
from glasstree.table.dummies import real_table
from glasstree.table.frames import Table
from glasstree.table.sources import MemorySource, is_streamed
from glasstree.workers import SERIAL, Workers


def context_for(
    question: str,
    surrogate: Surrogate,
    kept: Context | None,
    X: Any = None,
    model: Any = None,
    *,
    split: bool = True,
    **by_row: Any,
) -> Context:
    """Given rows are split as the run split its own, if the question needs a `split`."""
    if is_streamed(X):
        raise GlasstreeError(f"{question} takes a table in memory, such as a sample of this one.")
    if X is None and by_row.get("sample_weight") is not None:
        raise GlasstreeError(f"{question} takes sample_weight only together with X.")
    if X is None:
        return _revised(require_rows(question, kept), surrogate, model, by_row.get("y"))
    model, settings = model_or_kept(question, model, kept), surrogate.settings
    request = Request.of(model, X, settings, _with_kept(by_row, X, kept), about=surrogate, own=True)
    with (
        Workers() as workers,
        gathering(request, workers, settings.holdout if split else 0) as (source, context),
    ):
        naming = surrogate.naming(context.columns.kept, named=source.named)
    rows = context.rows
    require_columns(naming.columns(range(len(naming.names))), context.columns.kept)
    if split and is_its_table(surrogate, context):
        scored = rows.units.heldout | (not settings.holdout)
        _require_same_split(surrogate, context, int(rows.hashes[scored].sum()))
    if split and surrogate.origin.weights and rows.weights is None:
        raise GlasstreeError(f"The rules were weighted, so {question} needs sample_weight too.")
    return with_features(surrogate, context.named(naming))


def with_features(
    surrogate: Surrogate, context: Context, unreadable: Set[str] = frozenset()
) -> Context:
    """With those of the rules' features that the rows have."""
    used, table, features = set(surrogate.cuts.used), context.rows.table, []
    has_gaps, names = context.has_gaps, context.naming.names
    for at, (feature, name) in enumerate(zip(surrogate.cuts.features, names, strict=True)):
        if name not in has_gaps:
            continue
        gaps = feature.has_gaps or (has_gaps[name] and not feature.dummies)
        own = replace(feature, has_gaps=gaps)
        own = replace(own, usable=False) if own.name in unreadable else own
        # A saved file does not hold the values of a column that no rule uses.
        if own.usable and own.kind == "category" and not own.names_its_values(used=at in used):
            values = named_values(own.as_categories(table.column(name)), context)
            own = replace(own, categories=values, has_other=True)
        features.append(own)
    return replace(context, features=tuple(features))


def heldout_rows(surrogate: Surrogate, kept: Context | None, X: Any, groups: Any) -> Mask:
    if X is None and (kept is None or kept.table):
        return require_rows("heldout", kept).rows.units.heldout.copy()
    X, settings = kept.request.X if X is None and kept else X, surrogate.settings
    by_row = _with_kept({"groups": groups}, X, kept)
    request = Request.of(None, X, settings, by_row, about=surrogate)
    with Workers() as workers, gathering(request, workers, settings.holdout) as (source, context):
        if not is_its_table(surrogate, context):
            raise GlasstreeError(
                "heldout takes the table that was explained, and these rows differ."
            )
        marking = partial(_marked, context.holdout)
        parts = source.second_pass(list(context.holdout.copies.steps), marking, _chained)
    heldout = np.concatenate([marks for _, marks, _ in sorted(parts, key=itemgetter(0))])
    if settings.holdout:
        _require_same_split(surrogate, context, sum(hash_total for *_, hash_total in parts))
    # A file of format 1 has no fingerprint of its held-out rows, only their number.
    if heldout.sum() != surrogate.tally.heldout[0]:
        raise GlasstreeError(
            "An earlier glasstree held these rows out, in a way that is not known."
        )
    return heldout


def _marked(
    holdout: Holdout, table: Table, memo: Rows, workers: Workers
) -> list[tuple[int, Mask, int]]:
    heldout = holdout.units(replace(memo, table=table)).heldout
    return [(memo.positions[0], heldout, int(memo.hashes[heldout].sum()))]


def _chained(lists: Sequence[list[Any]]) -> list[Any]:
    return [item for items in lists for item in items]


def _with_kept(by_row: dict[str, Any], X: Any, kept: Context | None) -> dict[str, Any]:
    """The very table that was explained still has the groups and weights that came with it."""
    earlier = kept.request.by_row if kept and X is kept.request.X else {}
    given = {role: values for role, values in by_row.items() if values is not None}
    return {role: earlier.get(role) for role in ("groups", "sample_weight")} | given


def require_rows(question: str, kept: Context | None) -> Context:
    if kept is None:
        raise GlasstreeError(
            f"{question} needs rows, which this explanation does not hold. Pass X."
        )
    if not kept.unchanged():
        raise GlasstreeError("X has changed since it was explained. Pass it again.")
    return kept


def model_or_kept(question: str, model: Any, kept: Context | None) -> Any:
    if model is None and (kept is None or kept.request.box is None):
        raise GlasstreeError(
            f"{question} needs the model or its predictions, which this explanation does not "
            "hold. Pass model."
        )
    return kept.request.box if model is None and kept else model


def is_its_table(surrogate: Surrogate, context: Context) -> bool:
    return fingerprint(context.survey.hash_total) == surrogate.origin.fingerprint


def _require_same_split(surrogate: Surrogate, context: Context, heldout_hash_total: int) -> None:
    origin = surrogate.origin
    if origin.groups and context.rows.groups is None and surrogate.settings.holdout:
        raise GlasstreeError(
            "These rows were held out by group. Pass groups, to hold out the same."
        )
    if origin.heldout_fingerprint not in (None, fingerprint(heldout_hash_total)):
        raise GlasstreeError(
            "These are the rows that were explained, but in another order or with other groups, "
            "so the same ones cannot be held out. Pass them as they were."
        )


def _revised(kept: Context, surrogate: Surrogate, model: Any, y: Any) -> Context:
    """The run's rows, with another model's answers or other labels."""
    if model is None and y is None:
        return kept
    table = kept.table or real_table(kept.rows.table)
    request = Request.of(model, table, surrogate.settings, {"y": y}, about=surrogate, own=True)
    if kept.table is None and request.by_row:
        raise GlasstreeError("Only a sample of a streamed table is held. Pass X with them too.")
    source = MemorySource(table, SERIAL)
    columns = request.columns(source)
    request = request.spelt_for(source, columns)
    fresh = survey(source, request, columns).sample
    rows = replace(kept.rows, labels=fresh.labels or kept.rows.labels)
    if model is None:
        return kept.revised(rows=rows)
    return replace(
        kept,
        request=request,
        columns=columns,
        rows=replace(rows, table=kept.naming.view(fresh.table), answers=fresh.answers),
        target=surrogate.target.including(fresh.answers),
    )
