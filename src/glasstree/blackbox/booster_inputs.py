"""The columns and categories that a fitted booster reads, and any frame in those terms."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd

from glasstree.blackbox.matching import as_categories, in_model_order
from glasstree.errors import ModelError
from glasstree.table.conversions import is_frame


class Inputs(NamedTuple):
    """`coded` is set if it reads categories, which `prepare` gives it by value."""

    columns: tuple[str, ...]
    text: tuple[str, ...]
    categories: dict[str, list[Any]]
    prepare: Callable[[Any, set[str]], pd.DataFrame]
    coded: bool

    def before(self, method: Callable[..., Any], notices: set[str]) -> Callable[..., Any]:
        def prepared(rows: Any, *more: Any, **options: Any) -> Any:
            return method(self.prepare(rows, notices) if is_frame(rows) else rows, *more, **options)

        # scikit-learn tells a probability from a score by the method's name.
        prepared.__name__ = method.__name__
        return prepared


def derives_from(model: Any) -> list[tuple[str, str]]:
    """The library and name of each of its classes, so that no library is imported to tell."""
    return [(base.__module__.partition(".")[0], base.__name__) for base in type(model).__mro__]


def wrapper_inputs(model: Any) -> Inputs | None:
    """None unless it is a booster's fitted scikit-learn wrapper."""
    bases = derives_from(model)
    if ("xgboost", "XGBModel") in bases and model.__sklearn_is_fitted__():
        return xgboost_inputs(model.get_booster())
    if ("lightgbm", "LGBMModel") in bases and model.__sklearn_is_fitted__():
        return lightgbm_inputs(model.booster_)
    if ("catboost", "CatBoost") in bases and model.is_fitted():
        return catboost_inputs(model)
    return None


def xgboost_inputs(booster: Any) -> Inputs:
    columns = tuple(booster.feature_names or ())
    coded = [at for at, kind in enumerate(booster.feature_types or ()) if kind == "c"]
    stored: dict[int, Any] = {}
    if coded and hasattr(booster, "get_categories"):
        found = booster.get_categories(export_to_arrow=True)
        listed = [] if found.empty() else found.to_arrow()
        stored = {at: held for at, (_, held) in enumerate(listed) if held is not None}
    # XGBoost stores text beyond ASCII garbled, so only the very categories it learned are safe.
    categories = {
        at: held.to_pylist()
        for at, held in stored.items()
        if len(held.buffers()) < 3 or held.buffers()[2].to_pybytes().isascii()
    }

    def prepare(rows: Any, notices: set[str]) -> pd.DataFrame:
        frame = in_model_order(rows, columns)
        for at in (at for at in coded if at < frame.shape[1]):
            cells = frame.iloc[:, at]
            if at in categories:
                # XGBoost itself would give an unseen category the answer of a neighbouring one.
                frame.isetitem(at, as_categories(cells, categories[at], notices))
            elif cells.dtype != "category" or (
                at in stored and len(cells.cat.categories) != len(stored[at])
            ):
                raise ModelError(_cannot_recode(cells.name, garbled=at in stored))
        return frame.set_axis(list(columns), axis=1) if columns else frame

    return Inputs(columns, (), _by_name(columns, categories), prepare, bool(coded))


def lightgbm_inputs(booster: Any) -> Inputs:
    names = booster.feature_name()
    columns = () if all(re.fullmatch(r"Column_\d+", name) for name in names) else tuple(names)
    stored = booster.pandas_categorical or []
    declared = re.search(r"\[categorical_feature: ([\d,]*)\]", booster.model_to_string(1))
    coded = [int(at) for at in re.findall(r"\d+", declared[1] if declared else "")]

    def prepare(rows: Any, notices: set[str]) -> pd.DataFrame:
        frame = in_model_order(rows, columns)
        worded = {at for at, dtype in enumerate(frame.dtypes) if dtype.kind not in "biuf"}
        places = sorted(worded if len(worded) == len(stored) else worded.union(coded))
        if len(places) == len(stored):
            for at, values in zip(places, stored, strict=True):
                frame.isetitem(at, as_categories(frame.iloc[:, at], values, notices))
        elif len(places) < len(stored):
            raise ModelError(
                f"This LightGBM model has {len(stored)} columns of categories, and does not say "
                "which of the numbers they are. Give them the category dtype, or pass --text."
            )
        return frame

    categories = dict(zip(coded, stored, strict=True)) if len(coded) == len(stored) else {}
    return Inputs(columns, (), _by_name(columns, categories), prepare, bool(stored))


def catboost_inputs(model: Any) -> Inputs:
    names = model.feature_names_
    columns = () if names == [str(at) for at in range(len(names))] else tuple(names)
    as_text = [*model.get_cat_feature_indices(), *model.get_text_feature_indices()]

    def prepare(rows: Any, notices: set[str]) -> pd.DataFrame:
        return in_model_order(rows, columns).set_axis(names, axis=1)

    return Inputs(columns, tuple(names[at] for at in as_text if columns), {}, prepare, coded=False)


def _by_name(columns: tuple[str, ...], categories: dict[int, list[Any]]) -> dict[str, list[Any]]:
    return {columns[at]: values for at, values in categories.items() if columns}


def _cannot_recode(name: object, *, garbled: bool) -> str:
    cause = (
        f"XGBoost cannot recode the non-ASCII categories of {name!r}"
        if garbled
        else f"This XGBoost model reads {name!r} by category codes, and like any from before "
        "XGBoost 3.1 it does not list its categories"
    )
    return (
        f"{cause}. Give that column the category dtype that it had in training, in a frame. "
        "Parquet keeps that dtype only for text."
    )
