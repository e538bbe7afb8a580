"""The engine as scikit-learn meta-estimators."""

from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn import utils
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, RegressorMixin, clone
from sklearn.utils import validation
from sklearn.utils.multiclass import check_classification_targets

from glasstree.api import explain
from glasstree.arrays import Array
from glasstree.errors import GlasstreeError
from glasstree.table.conversions import is_frame


class _SurrogateTree(MetaEstimatorMixin, BaseEstimator):  # type: ignore[misc]
    _imitate: Literal["class", "score"]

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_rules: int | None = None,
        max_rules: int | None = 256,
        max_depth: int | None = None,
        min_rows: int | None = None,
        holdout: float = 0.2,
        queries: int | None = None,
        search: Literal["thorough", "greedy"] = "thorough",
        min_category_rows: int = 10,
        seed: int = 0,
    ) -> None:
        self.estimator = estimator
        self.n_rules = n_rules
        self.max_rules = max_rules
        self.max_depth = max_depth
        self.min_rows = min_rows
        self.holdout = holdout
        self.queries = queries
        self.search = search
        self.min_category_rows = min_category_rows
        self.seed = seed

    def fit(self, X: Any, y: Any) -> Self:
        if not hasattr(validation, "validate_data"):
            raise GlasstreeError(
                f"{type(self).__name__} needs scikit-learn 1.6. glasstree.explain does not."
            )
        X = self._checked(X, reset=True)
        validation.validate_data(self, X, y, skip_check_array=True)
        y = utils.column_or_1d(y, warn=True)
        utils.assert_all_finite(y, input_name="y")
        y = self._checked_target(y)
        self.estimator_ = None if self.estimator is None else clone(self.estimator).fit(X, y)
        options = self.get_params(deep=False)
        del options["estimator"], options["n_rules"]
        model, truth = (y, None) if self.estimator_ is None else (self.estimator_, y)
        opening = explain(model, X, truth, imitate=self._imitate, **options)
        self.explanation_ = opening if self.n_rules is None else opening.prune(rules=self.n_rules)
        return self

    def predict(self, X: Any) -> Array:
        validation.check_is_fitted(self)
        answers = self.explanation_.predict(self._checked(X, reset=False))
        if lacking := int(pd.isna(answers).sum()):
            raise GlasstreeError(
                f"{lacking:,} rows get no rule: they have a gap (NaN) in a column that had none "
                "in fit. Fill the gaps, or use explanation_.predict, which gives them no answer."
            )
        return answers

    def _checked_target(self, y: Array) -> Array:
        raise NotImplementedError

    def _checked(self, X: Any, *, reset: bool) -> Any:
        """A frame keeps its text and dates; anything else becomes an array of numbers."""
        if is_frame(X):
            return validation.validate_data(self, X, reset=reset, skip_check_array=True)
        takes = utils.get_tags(self).input_tags
        return validation.validate_data(
            self,
            X,
            reset=reset,
            accept_sparse=takes.sparse and ["csr", "csc"],
            ensure_all_finite=not takes.allow_nan,
            ensure_min_samples=2 if reset and self.holdout else 1,
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        inner = None if self.estimator is None else utils.get_tags(self.estimator)
        tags.input_tags.allow_nan = inner is None or inner.input_tags.allow_nan
        tags.input_tags.sparse = inner is None or inner.input_tags.sparse
        return tags


class SurrogateTreeClassifier(ClassifierMixin, _SurrogateTree):  # type: ignore[misc]
    """Fits a copy of `estimator`, then predicts with a few rules that imitate it.

    Wrap a model that is fitted already in `sklearn.frozen.FrozenEstimator`. Without an estimator,
    `y` is taken to be a model's answers. `n_rules=None` keeps the opening cut. The other
    parameters are those of `glasstree.explain`. It needs scikit-learn 1.6.

    Attributes:
        estimator_: The fitted black box, or None.
        explanation_: The `Explanation`. Unless the model was frozen, its figures are for rows
            that the model was trained on.
    """

    _imitate = "class"

    def fit(self, X: Any, y: Any) -> Self:
        super().fit(X, y)
        self.classes_ = np.asarray(getattr(self.estimator_, "classes_", np.unique(np.asarray(y))))
        return self

    def predict(self, X: Any) -> Array:
        return super().predict(X).astype(self.classes_.dtype)

    def _checked_target(self, y: Array) -> Array:
        check_classification_targets(y)
        return y


class SurrogateTreeRegressor(RegressorMixin, _SurrogateTree):  # type: ignore[misc]
    """The same as `SurrogateTreeClassifier`, for a regressor. Each rule gives a short number."""

    _imitate = "score"

    def _checked_target(self, y: Array) -> Array:
        return np.asarray(y, float)
