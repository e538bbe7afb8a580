"""Read, ask and hold out: the steps that a run and every later question start with."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from glasstree.errors import GlasstreeError
from glasstree.pipeline.context import Context
from glasstree.pipeline.holdout import find_holdout, most_varied, require_units
from glasstree.pipeline.request import Request
from glasstree.pipeline.rows import Rows
from glasstree.pipeline.sample import survey
from glasstree.table.sources import Source, open_source
from glasstree.target import Target, target_of
from glasstree.target.classes import Classes
from glasstree.workers import Workers

_MANY_IN_FOCUS = 20_000


@contextmanager
def gathering(
    request: Request, workers: Workers, share: float, size: int | None = None
) -> Iterator[tuple[Source, Context]]:
    """Holds out this `share` of the rows. The source stays open for a second pass."""
    seed, box, about = request.settings.seed, request.box, request.about
    request.progress("Reading the table", 0, 0)
    with open_source(request.X, request.feature_names, workers, request.progress) as source:
        columns = request.columns(source)
        request = request.spelt_for(source, columns)
        found = survey(source, request, columns, size)
        glimpse = found.glimpse(seed)
        # Its own table is split as it was, whatever the model and its answers are now.
        own = about and about.origin.fingerprint == fingerprint(found.hash_total)
        known = about.origin.kinship if about and own else None
        ignored = set(known.ignored if known else columns.ignored)
        names = [name for name in columns.reading.hashed if name not in ignored]
        varied = most_varied(
            [found.sample.table.column(name) for name in names], glimpse, columns.usable
        )
        some = found.sample.take(glimpse, table=False)
        rare = None if about else _rows_in_focus(found.sample, request)
        holdout = find_holdout(some, varied, found.n_rows, share, seed, known, rare)
        if share and not about:
            require_units(some)
        rows = found.sample
        rows = replace(rows, units=holdout.purged(rows), weights=found.scale(rows.weights))
        if about is None:
            target = _target(rows, request)
            # Whatever the model is asked from now on is read in the same way.
            request = replace(request, settings=request.settings.settled(target.kind))
        elif box or "model" in request.by_row:
            target = about.target.including(rows.answers)
        else:
            target = Classes.numbered(1)
        yield source, Context(request, columns, found, rows, glimpse, holdout, source.table, target)


def _target(rows: Rows, request: Request) -> Target:
    settings, answers = request.settings, rows.answers
    of_a_class = not answers.is_score or answers.subject is not None or request.comparison
    if settings.focus is not None and not of_a_class:
        raise GlasstreeError("focus names a class, and the model is a regressor.")
    if not len(rows.fitted):
        raise GlasstreeError("No fitted row has any weight. Lower holdout, or try another seed.")
    weights, comparison = rows.weight[rows.fitted], request.comparison
    target = target_of(
        answers, rows.fitted, weights, tolerance=settings.tolerance, comparison=comparison
    )
    if settings.focus is not None and isinstance(target, Classes):
        target = _focused(target, request)
        if np.ptp(said := target.encode(answers)[rows.fitted]) == 0:
            raise GlasstreeError(
                f"The model {'always' if said[0] == target.focus else 'never'} answers "
                f"{target.text(target.subject)} on the fitted rows, so no rule can tell that "
                "class from the rest. Give more rows, or set threshold."
            )
    return target.beside(rows.labels, answers) if rows.labels else target


def _focused(classes: Classes, request: Request) -> Classes:
    named = classes.named(request.class_names)
    assert request.settings.focus is not None
    return named.focused(named.number_of(request.settings.focus))


def _rows_in_focus(rows: Rows, request: Request) -> Rows | None:
    """Unless they are so many that chance splits them evenly."""
    if request.settings.focus is None or rows.answers.is_score:
        return None
    target = _focused(Classes.of(rows.answers), request)
    wanted = np.flatnonzero(target.encode(rows.answers) == target.focus)
    return rows.take(wanted) if 0 < len(wanted) < _MANY_IN_FOCUS else None


def fingerprint(hash_total: int) -> str:
    return f"{hash_total % 2**64:016x}"
