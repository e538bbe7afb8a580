"""XGBoost, LightGBM and CatBoost in their native forms."""

import json
import sys
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from glasstree.blackbox import booster_inputs
from glasstree.blackbox.estimators import estimator
from glasstree.blackbox.loading import FROM_WRAPPER
from glasstree.blackbox.model import BlackBox
from glasstree.errors import ModelError
from glasstree.table.conversions import is_frame


def xgboost_booster(booster: Any) -> BlackBox:
    learner = json.loads(booster.save_config())["learner"]
    objective = learner["objective"]["name"]
    regressor = not objective.startswith(("binary:", "multi:", "reg:logistic")) or (
        "regressor" in (booster.attr("scikit_learn") or "")
    )
    if int(learner["learner_model_param"]["num_target"]) > 1:
        raise ModelError("The model has several outputs; explain one at a time.")
    n_classes = max(int(learner["learner_model_param"]["num_class"]), 2)
    best = int(booster.attr("best_iteration") or -1) + 1
    rounds = best if booster.attr(FROM_WRAPPER) else 0

    def predict(rows: Any) -> Any:
        if learner["gradient_booster"]["name"] == "gblinear":
            answers = booster.predict(sys.modules["xgboost"].DMatrix(rows))
        else:
            answers = booster.inplace_predict(rows, iteration_range=(0, rounds))
        return (1 + np.tanh(answers / 2)) / 2 if objective == "binary:logitraw" else answers

    box = BlackBox(
        "XGBoost", predict, () if regressor else tuple(range(n_classes)), regressor=regressor
    )
    if not rounds and 0 < best < booster.num_boosted_rounds():
        box.notices.add(
            "The booster stopped early, and is explained with all its rounds, as its predict uses "
            f"them. To explain the best, pass a function with iteration_range=(0, {best})."
        )
    return _reading(box, booster_inputs.xgboost_inputs(booster))


def lightgbm_booster(booster: Any) -> BlackBox:
    head = booster.dump_model(num_iteration=1)
    objective = head.get("objective", "custom").split()[0]
    # An objective of the user's own gives raw scores.
    regressor = not objective.startswith(("binary", "multiclass", "cross_entropy"))
    classes = () if regressor else tuple(range(max(head["num_class"], 2)))
    box = BlackBox("LightGBM", booster.predict, classes, regressor=regressor)
    return _reading(box, booster_inputs.lightgbm_inputs(booster))


def catboost_model(model: Any) -> BlackBox:
    box = estimator(model)
    if not model.is_fitted():
        return box
    loss = model.get_all_params().get("loss_function", "Logloss")
    inputs = booster_inputs.catboost_inputs(model)
    # Its classes give other things by default, and a file is loaded as any of them.
    asked = partial(sys.modules["catboost"].CatBoost.predict, model)
    if not loss.startswith(("Logloss", "CrossEntropy", "MultiClass", "Focal")):
        kind = "Exponent" if loss.startswith(("Poisson", "Tweedie")) else "RawFormulaVal"
        return _reading(
            BlackBox("CatBoost", partial(asked, prediction_type=kind), regressor=True), inputs
        )

    def predict(rows: Any) -> Any:
        answers = np.asarray(asked(rows, prediction_type="Class"))
        # Boolean classes come back as the words "True" and "False".
        by_text = {str(label): label for label in box.classes}
        return (
            np.vectorize(by_text.get)(answers, answers) if answers.dtype.kind in "OU" else answers
        )

    chances = partial(asked, prediction_type="Probability")
    return _reading(replace(box, predict=predict, chances=chances), inputs)


def _reading(box: BlackBox, inputs: booster_inputs.Inputs) -> BlackBox:
    return replace(
        box.after(lambda rows: inputs.prepare(rows, box.notices) if is_frame(rows) else rows),
        columns=inputs.columns,
        text=inputs.text,
        categories=inputs.categories,
    )
