"""Recognise a user's model and give it the shape of a `BlackBox`."""

from typing import Any

import numpy as np

from glasstree.arrays import Label
from glasstree.blackbox.model import BlackBox
from glasstree.errors import GlasstreeError, ModelError
from glasstree.table.columns import as_label


def adapt(model: Any, threshold: float) -> BlackBox | None:
    """None means that `model` is not a model but its predictions."""
    if isinstance(model, BlackBox):
        return model
    if isinstance(model, type):
        raise GlasstreeError(f"{model.__name__} is a class: pass a fitted instance of it.")
    if hasattr(model, "predict"):
        return _estimator(model, threshold)
    if callable(model):
        name = getattr(model, "__name__", type(model).__name__)
        return BlackBox("a function" if name == "<lambda>" else name, model)
    if isinstance(model, list | tuple) or hasattr(model, "__array__"):
        return None
    raise GlasstreeError(
        "model must be a fitted classifier, a function of rows or an array of predictions, "
        f"not {type(model).__name__}."
    )


def _estimator(model: Any, threshold: float) -> BlackBox:
    last_step = model.steps[-1][1] if hasattr(model, "steps") else model
    name = type(last_step).__name__
    if _estimator_type(model) == "regressor":
        raise ModelError(
            f"{name} is a regressor, and glasstree explains classifiers. "
            "Pass a function that cuts its output into classes."
        )
    classes = _classes(model)
    # `predict` is not always the likeliest class, so only the user's own threshold overrules it.
    overruled = threshold != 0.5 and len(classes) == 2 and hasattr(model, "predict_proba")
    return BlackBox(name, model.predict_proba if overruled else model.predict, classes)


def _estimator_type(model: Any) -> object:
    try:
        return model.__sklearn_tags__().estimator_type
    except AttributeError:
        return getattr(model, "_estimator_type", None)


def _classes(model: Any) -> tuple[Label, ...]:
    classes = getattr(model, "classes_", None)
    if classes is None:
        return ()
    if any(np.ndim(label) for label in classes):
        raise ModelError(f"The model has several outputs ({len(classes)}); explain one at a time.")
    return tuple(as_label(label) for label in classes)
