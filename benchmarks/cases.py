"""The tables, and black boxes trained on them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.preprocessing import OneHotEncoder

import glasstree
from glasstree.app.kinds import ModelKind
from glasstree.app.training import train_on_half

_TARGETS = {
    "adult": "income",
    "car": "class",
    "credit": "class",
    "flights": "arrival",
    "heloc": "RiskPerformance",
    "housing": "median_house_value",
    "letter": "letter",
    "life_quality": "Life expectancy",
    "penguins": "species",
    "spambase": "spam",
    "titanic": "Survived",
}
_IDENTIFIERS = ["Country", "PassengerId", "Name", "Ticket", "Cabin"]


def read(data: Path, name: str) -> tuple[pd.DataFrame, pd.Series]:
    if name not in _TARGETS:
        return getattr(datasets, f"load_{name}")(return_X_y=True, as_frame=True)
    X = glasstree.read_table(data / f"{name}.csv").dropna(subset=_TARGETS[name])
    y = X.pop(_TARGETS[name])
    if name in ("housing", "life_quality"):
        y = pd.qcut(y, 3, labels=["low", "middle", "high"]).astype(str)
    return X.drop(columns=_IDENTIFIERS, errors="ignore"), y


@dataclass
class Case:
    """The model saw neither `X`, which is explained, nor `fresh`, which only measures."""

    model: Any
    X: pd.DataFrame
    y: pd.Series
    fresh: pd.DataFrame

    def encoded(self, rows: pd.DataFrame) -> np.ndarray:
        """As numbers alone, for the peers. A gap is lower than any value."""
        words = self.X.select_dtypes(exclude="number").columns
        numbers = rows.drop(columns=words).to_numpy(float, na_value=-1e9)
        if words.empty:
            return numbers
        one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False).fit(self.X[words])
        return np.hstack([numbers, one_hot.transform(rows[words])])


def make_case(data: Path, name: str, kind: str, most: int = 6_000, fresh: int = 10_000) -> Case:
    X, y = read(data, name)
    order = np.random.default_rng(0).permutation(len(X))
    kept = min(2 * most, len(X) * 3 // 4)
    some, rest = order[:kept], order[kept : kept + fresh]
    trained = train_on_half(ModelKind(kind), X.iloc[some], y.iloc[some], None, 0)
    unseen = some[trained.unseen_rows]
    return Case(trained.model, X.iloc[unseen], y.iloc[unseen], X.iloc[rest])
