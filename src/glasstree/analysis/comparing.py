"""Two models as one black box, whose answer is whether and how they differ."""

from dataclasses import replace
from typing import Any

import numpy as np

from glasstree.arrays import Array
from glasstree.blackbox.adapters import adapt
from glasstree.blackbox.answers import Answers
from glasstree.blackbox.model import BlackBox
from glasstree.errors import GlasstreeError, listing
from glasstree.pipeline.inputs import class_numbers
from glasstree.pipeline.job import Job
from glasstree.pipeline.run import answers_for
from glasstree.table.columns import label_text
from glasstree.table.frames import as_table
from glasstree.table.parts import is_streamed
from glasstree.tree.findings import AGREE


def difference(model_a: Any, model_b: Any, job: Job) -> tuple[BlackBox | Array, str]:
    """A black box if both are models, and else the differences for the job's table; and a name."""
    settings, models = job.settings, (model_a, model_b)
    boxes = [adapt(model, settings.threshold) for model in models]
    names = [box.name if box else "stored predictions" for box in boxes]
    name = f"A ({names[0]}) against B ({names[1]})"
    notices: set[str] = set()

    def predict(rows: Any) -> Array:
        table, both = as_table(rows), []
        for side, model, box in zip("AB", models, boxes, strict=True):
            both.append(answers_for(Job(model, table, settings), table, box))
            notices.update(box.notices if box else ())
            if both[-1].threshold is not None:
                notices.add(f"The probabilities of {side} were cut at {settings.threshold:g}.")
        return _differences(*_in_common_terms(*both))

    first, second = boxes
    if first and second:
        return BlackBox(
            name, predict, (AGREE,), remote=first.remote or second.remote, notices=notices
        ), name
    if is_streamed(job.X):
        raise GlasstreeError("compare takes stored predictions only with a table in memory.")
    return predict(job.in_memory()[1]), name


def _in_common_terms(a: Answers, b: Answers) -> tuple[Answers, Answers]:
    """A bare probability is that of the other model's second class."""
    if len(a.classes) == len(b.classes) == 2:
        if b.threshold is not None and b.classes == (0, 1):
            return a, replace(b, classes=a.classes)
        if a.threshold is not None and a.classes == (0, 1):
            return replace(a, classes=b.classes), b
    # One batch may hold a single answer from each, which can then rightly differ.
    comparable = len(a.classes) == len(b.classes) == 1 and type(a.classes[0]) is type(b.classes[0])
    if not comparable and class_numbers(b.classes, a.classes, ()).max() < 0:
        raise GlasstreeError(
            f"The models have no class in common: {listing(a.classes, 3)} "
            f"against {listing(b.classes, 3)}."
        )
    return a, b


def _differences(a: Answers, b: Answers) -> Array:
    pairs, pair = np.unique(a.codes.astype(np.intp) * len(b.classes) + b.codes, return_inverse=True)
    same = class_numbers(b.classes, a.classes, ())
    texts = [
        AGREE
        if same[second] == first
        else f"A: {label_text(a.classes[first])}, B: {label_text(b.classes[second])}"
        for first, second in (divmod(code, len(b.classes)) for code in pairs.tolist())
    ]
    return np.array(texts, object)[pair]
