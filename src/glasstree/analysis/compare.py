"""Two models as one black box, whose answer is whether and how they differ."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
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

_FEW_ROWS = 200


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
    terms = None if first.is_score or second.is_score else _Terms.of(first, second)
    classes = terms and terms.classes
    if not a.box or not b.box:
        return _differences(first, second, terms), classes
    boxes, settings = (a.box, b.box), a.settings
    if any(box.regressor for box in boxes):
        settings = settings.model_copy(update={"imitate": "score"})
    notices: set[str] = set()

    def predict(rows: Any) -> Array | Output:
        table, both = as_table(rows), []
        for side, box in zip("AB", boxes, strict=True):
            names = model_columns(box, table.names) if table.named else table.names
            both.append(Asker(box, names, settings).ask_at_once(table))
            notices.update(box.notices)
            if both[-1].threshold is not None:
                notices.add(f"The probabilities of {side} were cut at {settings.threshold:g}.")
        return _differences(both[0], both[1], terms)

    named = all(box.columns for box in boxes)
    return BlackBox(
        "two models",
        predict,
        () if settings.imitate == "score" else (AGREE,),
        tuple(dict.fromkeys(name for box in boxes for name in box.columns)) if named else (),
        remote=any(box.remote for box in boxes),
        batch_rows=min(box.batch_rows for box in boxes),
        notices=notices,
        from_file=all(box.from_file for box in boxes),
    ), classes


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
            if answers.is_score or len(answers.classes) > 1:
                return answers
        plain = replace(request, by_row={k: v for k, v in request.by_row.items() if k == "model"})
        return survey(source, plain, columns, _FEW_ROWS).sample.answers


class _Terms(NamedTuple):
    """The classes of both. A side that gives a `bare` probability gives that of the second."""

    classes: Classes
    bare: tuple[bool, bool]

    @classmethod
    def of(cls, a: Answers, b: Answers) -> "_Terms":
        for own, other, bare in ((a, b, (False, True)), (b, a, (True, False))):
            if other.threshold is not None and other.classes == (0, 1) and len(own.classes) == 2:
                return cls(Classes.of(own), bare)
        if Classes.of(a).numbers(b.classes).max() < 0 and max(len(a.classes), len(b.classes)) > 1:
            raise GlasstreeError(
                f"The models have no class in common: {listing(a.classes, 3)} "
                f"against {listing(b.classes, 3)}."
            )
        return cls(
            Classes.of(a).including(b) if len(a.classes) > 1 else Classes.of(b), (False, False)
        )

    def translated(self, answers: Answers, side: int) -> Answers:
        """A batch's probabilities may all be 0 or 1, and have passed for labels."""
        if not self.bare[side]:
            return answers
        return replace(answers, classes=tuple(self.classes.labels[int(c)] for c in answers.classes))


def _differences(a: Answers, b: Answers, terms: _Terms | None) -> Array | Output:
    if terms is None or a.is_score or b.is_score:
        if None not in (a.subject, b.subject) and label_text(a.subject or 0) != label_text(
            b.subject or 0
        ):
            raise GlasstreeError(
                f"The scores are of two classes, {a.subject!r} and {b.subject!r}. Pass focus."
            )
        labels = (each for each in (a, b) if not each.is_score and each.threshold is None)
        classes = any(each.n_declared or bool in map(type, each.classes) for each in labels)
        if np.isnan(difference := b.numbers() - a.numbers()).any() or classes:
            raise GlasstreeError(
                'One model gives a score and the other classes. Pass imitate="score".'
            )
        return Output(difference, is_score=True)
    a, b = terms.translated(a, 0), terms.translated(b, 1)
    pairs, pair = np.unique(a.codes.astype(np.intp) * len(b.classes) + b.codes, return_inverse=True)
    same = Classes.of(a).numbers(b.classes)
    texts = [
        AGREE
        if same[second] == first
        else pair_text(label_text(a.classes[first]), label_text(b.classes[second]))
        for first, second in (divmod(code, len(b.classes)) for code in pairs.tolist())
    ]
    return np.array(texts, object)[pair]
