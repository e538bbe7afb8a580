"""XGBoost, LightGBM and CatBoost, as scikit-learn wrappers and as native boosters."""

import json
import re
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from glasstree.blackbox.estimators import estimator, regressor_error
from glasstree.blackbox.matching import as_categories, in_model_order
from glasstree.blackbox.model import BlackBox
from glasstree.errors import ModelError
from glasstree.table.frames import is_frame


def xgboost_booster(booster: Any, threshold: float) -> BlackBox:
    learner = json.loads(booster.save_config())["learner"]
    objective = learner["objective"]["name"]
    if not objective.startswith(("binary:", "multi:", "reg:logistic")):
        raise regressor_error(f"This XGBoost model ({objective})")
    if int(learner["learner_model_param"]["num_target"]) > 1:
        raise ModelError("The model has several outputs; explain one at a time.")
    n_classes = max(int(learner["learner_model_param"]["num_class"]), 2)

    def predict(rows: Any) -> Any:
        if learner["gradient_booster"]["name"] == "gblinear":
            answers = booster.predict(sys.modules["xgboost"].DMatrix(rows))
        else:
            answers = booster.inplace_predict(rows)
        return (1 + np.tanh(answers / 2)) / 2 if objective == "binary:logitraw" else answers

    box = _xgboost_inputs(BlackBox("XGBoost", predict, tuple(range(n_classes))), booster)
    best = booster.attr("best_iteration")
    if best is not None and int(best) + 1 < booster.num_boosted_rounds():
        box.notices.add(
            f"The booster stopped early, and is explained with all its rounds, as its predict "
            f"uses them. To explain the best round, pass booster[:{int(best) + 1}]."
        )
    return box


def xgboost_estimator(model: Any, threshold: float) -> BlackBox:
    box = estimator(model, threshold)
    return _xgboost_inputs(box, model.get_booster()) if model.__sklearn_is_fitted__() else box


def lightgbm_booster(booster: Any, threshold: float) -> BlackBox:
    head = booster.dump_model(num_iteration=1)
    objective = head.get("objective", "custom").split()[0]
    if objective == "custom":
        raise ModelError("This LightGBM model gives raw scores. Pass a function that cuts them.")
    if not objective.startswith(("binary", "multiclass", "cross_entropy")):
        raise regressor_error(f"This LightGBM model ({objective})")
    classes = tuple(range(max(head["num_class"], 2)))
    return _lightgbm_inputs(BlackBox("LightGBM", booster.predict, classes), booster)


def lightgbm_estimator(model: Any, threshold: float) -> BlackBox:
    box = estimator(model, threshold)
    return _lightgbm_inputs(box, model.booster_) if model.__sklearn_is_fitted__() else box


def catboost_model(model: Any, threshold: float) -> BlackBox:
    box = estimator(model, threshold)
    if not model.is_fitted():
        return box
    loss = model.get_all_params().get("loss_function", "Logloss")
    if not loss.startswith(("Logloss", "CrossEntropy", "MultiClass", "Focal")):
        raise regressor_error(f"This CatBoost model ({loss})")
    names = model.feature_names_
    columns = () if names == [str(at) for at in range(len(names))] else tuple(names)
    # The base class gives raw scores unless it is asked for something else.
    kind = "Probability" if threshold != 0.5 and len(box.classes) == 2 else "Class"
    as_text = [*model.get_cat_feature_indices(), *model.get_text_feature_indices()]

    def predict(rows: Any) -> Any:
        rows = in_model_order(rows, columns) if is_frame(rows) else rows
        answers = np.asarray(model.predict(rows, prediction_type=kind))
        # Boolean classes come back as the words "True" and "False".
        by_text = {str(label): label for label in box.classes}
        return (
            np.vectorize(by_text.get)(answers, answers) if answers.dtype.kind in "OU" else answers
        )

    text = {names[at]: () for at in as_text} if columns else {}
    return replace(box, predict=predict, columns=columns, categories=text)


def _xgboost_inputs(box: BlackBox, booster: Any) -> BlackBox:
    columns = tuple(booster.feature_names or ())
    stored: dict[int, Any] = {}
    if "c" in (booster.feature_types or ()):
        found = booster.get_categories(export_to_arrow=True)
        listed = [] if found.empty() else found.to_arrow()
        stored = {at: held for at, (_, held) in enumerate(listed) if held is not None}
    # XGBoost stores text beyond ASCII garbled, so only the very categories it learned are safe.
    garbled = [
        at
        for at, held in stored.items()
        if len(held.buffers()) > 2 and not held.buffers()[2].to_pybytes().isascii()
    ]
    categories = {at: held.to_pylist() for at, held in stored.items() if at not in garbled}

    def prepare(rows: Any) -> pd.DataFrame:
        frame = in_model_order(rows, columns)
        for at in garbled:
            cells = frame.iloc[:, at]
            if cells.dtype != "category" or len(cells.cat.categories) != len(stored[at]):
                raise ModelError(
                    f"XGBoost cannot recode the non-ASCII categories of {cells.name!r}. "
                    "Give that column the category dtype that it had in training."
                )
        # XGBoost itself would give an unseen category the answer of a neighbouring one.
        for at, values in categories.items():
            frame.isetitem(at, as_categories(frame.iloc[:, at], values, box.notices))
        return frame.set_axis(list(columns), axis=1) if columns else frame

    return _preparing(box, prepare, columns, categories)


def _lightgbm_inputs(box: BlackBox, booster: Any) -> BlackBox:
    names = booster.feature_name()
    columns = () if all(re.fullmatch(r"Column_\d+", name) for name in names) else tuple(names)
    stored = booster.pandas_categorical or []
    declared = re.search(r"\[categorical_feature: ([\d,]*)\]", booster.model_to_string(1))
    coded = [int(at) for at in re.findall(r"\d+", declared[1] if declared else "")]

    def prepare(rows: Any) -> pd.DataFrame:
        frame = in_model_order(rows, columns)
        worded = {at for at, dtype in enumerate(frame.dtypes) if dtype.kind not in "biuf"}
        places = sorted(worded if len(worded) == len(stored) else worded.union(coded))
        if len(places) == len(stored):
            for at, values in zip(places, stored, strict=True):
                frame.isetitem(at, as_categories(frame.iloc[:, at], values, box.notices))
        return frame

    categories = dict(zip(coded, stored, strict=True)) if len(coded) == len(stored) else {}
    return _preparing(box, prepare, columns, categories)


def _preparing(
    box: BlackBox,
    prepare: Callable[[Any], pd.DataFrame],
    columns: tuple[str, ...],
    categories: dict[int, list[Any]],
) -> BlackBox:
    return replace(
        box,
        predict=lambda rows: box.predict(prepare(rows) if is_frame(rows) else rows),
        columns=columns,
        categories={columns[at]: values for at, values in categories.items()} if columns else {},
    )
