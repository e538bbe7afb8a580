"""Anything with scikit-learn's `predict`."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from glasstree.arrays import Label
from glasstree.blackbox.model import BlackBox
from glasstree.errors import ModelError
from glasstree.table.columns import as_label


def estimator(model: Any, threshold: float) -> BlackBox:
    last_step = model.steps[-1][1] if hasattr(model, "steps") else model
    name = type(last_step).__name__
    if _estimator_type(model) == "regressor":
        raise regressor_error(name)
    classes = _classes(model)
    # `predict` is not always the likeliest class, so only the user's own threshold overrules it.
    overruled = threshold != 0.5 and len(classes) == 2 and hasattr(model, "predict_proba")
    columns = tuple(map(str, getattr(model, "feature_names_in_", ())))
    learned = {name: values for name, values in _categories(model, columns) if name in columns}
    return BlackBox(
        name, model.predict_proba if overruled else model.predict, classes, columns, learned
    )


def regressor_error(name: str) -> ModelError:
    return ModelError(
        f"{name} is a regressor, and glasstree explains classifiers. "
        "Pass a function that cuts its output into classes."
    )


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


def _categories(step: Any, names: Sequence[str]) -> Iterator[tuple[str, list[Any]]]:
    """The values that the encoders inside have learned, by column."""
    names = getattr(step, "feature_names_in_", names)
    categories = getattr(step, "categories_", ())
    if len(categories) == len(names):
        yield from zip(names, map(list, categories), strict=True)
    inner = [
        *(part[1] for part in getattr(step, "transformers_", ())),
        *(part[1] for part in getattr(step, "transformer_list", ())),
        *(part[1] for part in getattr(step, "steps", ())),
        *(part.estimator for part in getattr(step, "calibrated_classifiers_", ())[:1]),
        *getattr(step, "named_estimators_", {}).values(),
        *(getattr(step, held, None) for held in ("best_estimator_", "estimator_", "_preprocessor")),
    ]
    for part in inner:
        if part is not None:
            yield from _categories(part, names)
