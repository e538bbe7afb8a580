"""XGBoost, LightGBM and CatBoost, as scikit-learn wrappers and as native boosters."""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from glasstree.blackbox.estimators import estimator, regressor_error
from glasstree.blackbox.matching import as_categories, in_model_order, is_frame
from glasstree.blackbox.model import BlackBox
from glasstree.errors import ModelError


def xgboost_booster(booster: Any, threshold: float) -> BlackBox:
    learner = json.loads(booster.save_config())["learner"]
    objective = learner["objective"]["name"]
    if not objective.startswith(("binary:", "multi:", "reg:logistic")):
        raise regressor_error(f"This XGBoost model ({objective})")
    if int(learner["learner_model_param"]["num_target"]) > 1:
        raise ModelError("The model has several outputs; explain one at a time.")
    n_classes = max(int(learner["learner_model_param"]["num_class"]), 2)

    def predict(rows: Any) -> Any:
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

    text = tuple(names[at] for at in as_text) if columns else ()
    return replace(box, predict=predict, columns=columns, text_columns=text)


def _xgboost_inputs(box: BlackBox, booster: Any) -> BlackBox:
    columns = tuple(booster.feature_names or ())
    categories: dict[int, list[Any]] = {}
    if "c" in (booster.feature_types or ()) and hasattr(booster, "get_categories"):
        stored = booster.get_categories(export_to_arrow=True)
        listed = [] if stored.empty() else stored.to_arrow()
        categories = {
            at: held.to_pylist() for at, (_, held) in enumerate(listed) if held is not None
        }

    def prepare(rows: Any) -> pd.DataFrame:
        frame = in_model_order(rows, columns)
        for at, values in categories.items():
            cells = frame.iloc[:, at]
            known = as_categories(cells, values)
            # XGBoost itself would give such a row the answer of a neighbouring category.
            if known.isna().sum() > cells.isna().sum():
                box.notices.add(f"Values of {cells.name!r} that the model never saw count as gaps.")
            frame.isetitem(at, known)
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
                frame.isetitem(at, as_categories(frame.iloc[:, at], values))
        return frame

    categories = dict(zip(coded, stored, strict=True)) if len(coded) == len(stored) else {}
    return _preparing(box, prepare, columns, categories)


def _preparing(
    box: BlackBox,
    prepare: Callable[[Any], pd.DataFrame],
    columns: tuple[str, ...],
    categories: dict[int, list[Any]],
) -> BlackBox:
    worded = [at for at, values in categories.items() if any(type(v) is str for v in values)]
    return replace(
        box,
        predict=lambda rows: box.predict(prepare(rows) if is_frame(rows) else rows),
        columns=columns,
        text_columns=tuple(columns[at] for at in worded) if columns else (),
    )
