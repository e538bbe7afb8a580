"""Two models as one black box, whose answer is whether and how they differ."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from math import floor, log10
from typing import Any, NamedTuple

import numpy as np

from glasstree.arrays import Array
from glasstree.blackbox.asking import Asker
from glasstree.blackbox.columns import model_columns
from glasstree.blackbox.model import BlackBox
from glasstree.errors import GlasstreeError, ModelError, listing
from glasstree.pipeline.request import Request
from glasstree.pipeline.sample import survey
from glasstree.progress import silent
from glasstree.table.columns import label_text
from glasstree.table.frames import as_table
from glasstree.table.sources import MemorySource, is_streamed, open_source
from glasstree.target.answers import Answers
from glasstree.target.classes import AGREE, Classes, pair_text
from glasstree.target.outputs import Output
from glasstree.workers import SERIAL, Workers

_FEW_ROWS, _FEW_CLASSES, _EVERY_DECIMAL = 200, 30, 100


def difference(a: Request, b: Request) -> tuple[BlackBox | Array | Output, Classes | None]:
    """A black box if both have models, and else the differences for their table.

    With it come the two models' own classes, unless they give scores.
    """
    if is_streamed(a.X):
        if not a.box or not b.box:
            raise GlasstreeError("compare takes stored predictions only with a table in memory.")
    else:
        source = MemorySource(as_table(a.X, a.feature_names), SERIAL)
        a, b = (each.spelt_for(source, each.columns(source)) for each in (a, b))
    stored = not a.box or not b.box
    with _blaming("A"):
        first = _answers(a, every_row=stored)
    with _blaming("B"):
        second = _answers(b, every_row=stored)
    scores = first.is_score or second.is_score
    terms = _OnAScale.of(first, second) if scores else _AmongClasses.of(first, second)
    classes = terms.classes if isinstance(terms, _AmongClasses) else None
    if not a.box or not b.box:
        return terms.differences(first, second), classes
    boxes, settings = (a.box, b.box), a.settings
    if any(box.regressor for box in boxes):
        settings = settings.model_copy(update={"imitate": "score"})
    notices: set[str] = set()

    def predict(rows: Any) -> Array | Output:
        table, said = as_table(rows), []
        for side, box in zip("AB", boxes, strict=True):
            names = model_columns(box, table.names) if table.named else table.names
            said.append(Asker(box, names, settings).ask_at_once(table))
            notices.update(box.notices)
            if said[-1].threshold is not None:
                notices.add(f"The probabilities of {side} were cut at {settings.threshold:g}.")
        return terms.differences(said[0], said[1])

    named = all(box.columns for box in boxes)
    both = BlackBox(
        "two models",
        predict,
        () if settings.imitate == "score" else (AGREE,),
        tuple(dict.fromkeys(name for box in boxes for name in box.columns)) if named else (),
        remote=any(box.remote for box in boxes),
        batch_rows=min(box.batch_rows for box in boxes),
        notices=notices,
        from_file=all(box.from_file for box in boxes),
    )
    return both, classes


@contextmanager
def _blaming(side: str) -> Iterator[None]:
    try:
        yield
    except ModelError as error:
        raise type(error)(f"Model {side}: {error}") from error


def _answers(request: Request, *, every_row: bool) -> Answers:
    """Enough of them to show the model's classes, which one batch or one row may not."""
    with (
        Workers() as workers,
        open_source(request.X, request.feature_names, workers, silent) as source,
    ):
        table, columns = source.table, request.columns(source)
        if table and not every_row and table.n_rows > _FEW_ROWS:
            some = as_table(
                table.rows(np.arange(0, table.n_rows, table.n_rows // _FEW_ROWS)),
                table.names if table.named else None,
            )
            assert request.box is not None
            answers = Asker(request.box, columns.model, request.settings).ask(some)
            # Many classes may be the whole numbers of a score, which only all rows can tell.
            if (
                answers.is_score
                or answers.n_declared > 1
                or 1 < len(answers.classes) <= _FEW_CLASSES
            ):
                return answers
        plain = replace(request, by_row={k: v for k, v in request.by_row.items() if k == "model"})
        return survey(source, plain, columns, _FEW_ROWS).sample.answers


class _AmongClasses(NamedTuple):
    """The classes of both. A side that gives a `bare` probability gives that of the second."""

    classes: Classes
    bare: tuple[bool, bool] = (False, False)

    @classmethod
    def of(cls, a: Answers, b: Answers) -> "_AmongClasses":
        for own, other, bare in ((a, b, (False, True)), (b, a, (True, False))):
            if other.threshold is not None and other.classes == (0, 1) and len(own.classes) == 2:
                return cls(Classes.of(own), bare)
        if Classes.of(a).numbers(b.classes).max() < 0 and max(len(a.classes), len(b.classes)) > 1:
            raise GlasstreeError(
                f"The models have no class in common: {listing(a.classes, 3)} "
                f"against {listing(b.classes, 3)}."
            )
        return cls(Classes.of(a).including(b) if len(a.classes) > 1 else Classes.of(b))

    def differences(self, a: Answers, b: Answers) -> Array:
        a, b = map(self._translated, (a, b), self.bare)
        cells = a.codes.astype(np.intp) * len(b.classes) + b.codes
        pairs, pair = np.unique(cells, return_inverse=True)
        same = Classes.of(a).numbers(b.classes)
        texts = [
            AGREE
            if same[second] == first
            else pair_text(label_text(a.classes[first]), label_text(b.classes[second]))
            for first, second in (divmod(code, len(b.classes)) for code in pairs.tolist())
        ]
        return np.array(texts, object)[pair]

    def _translated(self, answers: Answers, bare: bool) -> Answers:
        """A batch's probabilities may all be 0 or 1, and have passed for labels."""
        labels = (self.classes.labels[int(label)] for label in answers.classes)
        return replace(answers, classes=tuple(labels)) if bare else answers


class _OnAScale(NamedTuple):
    """Two scores. Past so many `decimals` they differ only by their arithmetic."""

    decimals: int

    @classmethod
    def of(cls, a: Answers, b: Answers) -> "_OnAScale":
        subjects = {label_text(each.subject) for each in (a, b) if each.subject is not None}
        if len(subjects) > 1:
            raise GlasstreeError(
                f"The scores are of two classes, {a.subject!r} and {b.subject!r}. Pass focus."
            )
        labels = (each for each in (a, b) if not each.is_score and each.threshold is None)
        classes = any(each.n_declared or bool in map(type, each.classes) for each in labels)
        if classes or np.isnan(scores := np.append(a.numbers(), b.numbers())).any():
            raise GlasstreeError(
                'One model gives a score and the other classes. Pass imitate="score".'
            )
        # A float32 has seven digits. Quantiles, so that one wild score drowns no others.
        low, high = np.quantile(scores, [0.01, 0.99])
        grain = min(1e-5 * max(-low, high), 1e-3 * (high - low))
        return cls(min(-floor(log10(grain)), _EVERY_DECIMAL) if grain else _EVERY_DECIMAL)

    def differences(self, a: Answers, b: Answers) -> Output:
        apart = b.numbers() - a.numbers()
        exact = self.decimals == _EVERY_DECIMAL
        return Output(apart if exact else apart.round(self.decimals) + 0.0, is_score=True)
