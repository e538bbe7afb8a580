"""Two models as one black box, whose answer is whether and how they differ."""

from typing import Any

import numpy as np

from glasstree.arrays import Array
from glasstree.blackbox.adapters import adapt
from glasstree.blackbox.answers import Answers
from glasstree.blackbox.model import BlackBox
from glasstree.errors import GlasstreeError
from glasstree.pipeline.inputs import class_numbers
from glasstree.pipeline.job import Job
from glasstree.pipeline.run import answers_for
from glasstree.pipeline.settings import Settings
from glasstree.table.columns import label_text
from glasstree.table.frames import Table, as_table
from glasstree.table.parts import is_streamed
from glasstree.tree.findings import AGREE


def difference(
    model_a: Any, model_b: Any, X: Any, threshold: float
) -> tuple[BlackBox | Array, str]:
    """A black box if both are models, and else the differences for `X`; and a name for it."""
    settings = Settings.checked(threshold=threshold)
    models = model_a, model_b
    boxes = [adapt(model, threshold) for model in models]
    names = [box.name if box else "stored predictions" for box in boxes]
    name = f"A ({names[0]}) against B ({names[1]})"

    def predict(rows: Any) -> Array:
        table: Table = as_table(rows)
        a, b = (
            answers_for(Job(model, table, settings), table, box)
            for model, box in zip(models, boxes, strict=True)
        )
        return _differences(a, b)

    first, second = boxes
    if first and second:
        if (
            first.classes
            and second.classes
            and class_numbers(second.classes, first.classes, ()).max() < 0
        ):
            raise GlasstreeError("The two models have no class in common.")
        return BlackBox(name, predict, (AGREE,), remote=first.remote or second.remote), name
    if is_streamed(X):
        raise GlasstreeError("compare takes stored predictions only with a table in memory.")
    return predict(X), name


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
