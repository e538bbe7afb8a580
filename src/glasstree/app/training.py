"""Example black boxes, for users who have a table and no model yet."""

import operator
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import (
    AdaBoostClassifier,
    AdaBoostRegressor,
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
)
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC, SVR

from glasstree.app.kinds import ModelKind, title_of
from glasstree.arrays import Floats, Ints
from glasstree.errors import GlasstreeError
from glasstree.pipeline.gather import gathering
from glasstree.pipeline.holdout import draw_units
from glasstree.pipeline.request import Request
from glasstree.settings import Settings
from glasstree.table.columns import read_column
from glasstree.table.hashing import scramble
from glasstree.target.answers import MAX_CLASSES
from glasstree.workers import SERIAL

_CLASSIFIERS: dict[ModelKind, Callable[[int], Any]] = {
    ModelKind.knn: lambda seed: KNeighborsClassifier(),
    ModelKind.lda: lambda seed: LinearDiscriminantAnalysis(),
    ModelKind.mlp: lambda seed: MLPClassifier((64,), alpha=0.01, random_state=seed),
    ModelKind.adaboost: lambda seed: AdaBoostClassifier(random_state=seed),
    ModelKind.svm: lambda seed: SVC(),
    ModelKind.boosting: lambda seed: HistGradientBoostingClassifier(random_state=seed),
}
_REGRESSORS: dict[ModelKind, Callable[[int], Any]] = {
    ModelKind.knn: lambda seed: KNeighborsRegressor(),
    ModelKind.lda: lambda seed: Ridge(),
    ModelKind.mlp: lambda seed: MLPRegressor(
        hidden_layer_sizes=(64,), alpha=0.01, random_state=seed
    ),
    ModelKind.adaboost: lambda seed: AdaBoostRegressor(random_state=seed),
    ModelKind.svm: lambda seed: SVR(),
    ModelKind.boosting: lambda seed: HistGradientBoostingRegressor(random_state=seed),
}
# A target with more distinct numbers than this is a quantity.
_MOST_NUMBERED_CLASSES = 30
# These models slow down with every row they learn from, so a large table is sampled for them.
_MOST_ROWS = {ModelKind.svm: 5_000, ModelKind.knn: 20_000, ModelKind.mlp: 50_000}


@dataclass(frozen=True)
class Trained:
    model: Any
    unseen_rows: Ints
    training_rows: int
    title: str


def train_on_half(
    kind: ModelKind,
    X: pd.DataFrame,
    y: "pd.Series[Any]",
    groups: "pd.Series[Any] | None",
    seed: int,
    imitate: str | None = None,
    run: Callable[[Callable[[], Any]], Any] = operator.call,
) -> Trained:
    """Rows that a model was trained on flatter it, so the other half is left to be explained.

    The training itself is handed to `run`.
    """
    regressor = _is_quantity(y, imitate)
    answers = (y > y.median()).fillna(False).to_numpy(bool) if regressor else pd.factorize(y)[0]
    request = Request.of(answers, X, Settings(seed=seed), {"groups": groups})
    with gathering(request, SERIAL, 0) as (_, context):
        columns = context.rows.table.columns()
    # Scrambled, so that this split has nothing in common with the one that holds rows out later.
    draw = draw_units(scramble(context.rows.units.key, 0), seed)
    units = np.unique(draw)
    unseen = draw < units[len(units) // 2]
    labelled = y.notna().to_numpy()
    training = np.flatnonzero(~unseen & labelled)
    training = np.sort(training[np.argsort(draw[training])[: _MOST_ROWS.get(kind)]])

    text = [column.name for column in columns if column.kind == "category"]
    numbers = make_pipeline(
        FunctionTransformer(_finite_numbers),
        SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True),
        StandardScaler(),
    )
    categories = OneHotEncoder(
        handle_unknown="infrequent_if_exist",
        min_frequency=5,
        max_categories=64,
        sparse_output=False,
    )
    model = make_pipeline(
        make_column_transformer((categories, text), remainder=numbers),
        # Some regressors can only learn a target of about unit size.
        TransformedTargetRegressor(_REGRESSORS[kind](seed % 2**32), transformer=StandardScaler())
        if regressor
        else _CLASSIFIERS[kind](seed % 2**32),
    )
    labels = y.iloc[training].infer_objects().to_numpy(float if regressor else None)
    title = title_of(kind, regressor=regressor)
    try:
        model = run(partial(_fitted, model, X.iloc[training], labels))
    except (ValueError, IndexError) as error:
        raise GlasstreeError(f"{title} cannot be trained on this table: {error}") from error
    return Trained(model, np.flatnonzero(unseen & labelled), len(training), title)


def _fitted(model: Any, X: pd.DataFrame, y: Any) -> Any:
    with warnings.catch_warnings():
        # A model that is still learning is as good a black box as any.
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.simplefilter("ignore", FutureWarning)
        return model.fit(X, y)


def _is_quantity(y: "pd.Series[Any]", imitate: str | None) -> bool:
    """Otherwise it holds classes, or is refused."""
    values = y.dropna().unique()
    if len(values) < 2:
        raise GlasstreeError(f"The target {y.name!r} needs two values, and has {len(values)}.")
    fractions = y.dtype.kind == "f" and bool((np.asarray(values, float) % 1 != 0).any())
    most = 2 if imitate == "score" else _MOST_NUMBERED_CLASSES
    many = y.dtype.kind in "iuf" and len(values) > most
    if (fractions or many) and imitate != "class":
        return True
    if fractions or len(values) > min(MAX_CLASSES, max(len(y) // 2, 2)):
        raise GlasstreeError(
            f"The target {y.name!r} has {len(values):,} different values, which are not classes."
        )
    return False


def _finite_numbers(frame: pd.DataFrame) -> Floats:
    numbers = np.column_stack([read_column(name, frame[name]).numbers() for name in frame.columns])
    return np.where(np.isinf(numbers), np.nan, numbers)
