"""From one table that holds everything to a call of `explain`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from glasstree.api import explain
from glasstree.app.inputs import column_named
from glasstree.app.kinds import TITLES, ModelKind
from glasstree.blackbox.matching import find_columns
from glasstree.blackbox.model import BlackBox
from glasstree.errors import GlasstreeError, listing
from glasstree.explanation import Explanation
from glasstree.pipeline.progress import Progress
from glasstree.pipeline.settings import Settings


@dataclass(frozen=True)
class Task:
    """Give one of `train`, a column of `predictions`, and `model`. `options` go to `explain`."""

    table: pd.DataFrame
    data_name: str
    train: ModelKind | None = None
    predictions: str | None = None
    model: BlackBox | None = None
    target: str | None = None
    groups: str | None = None
    drop: Sequence[str] = ()
    options: Mapping[str, Any] = field(default_factory=dict)


def run_task(task: Task, progress: Progress) -> tuple[Explanation, list[str]]:
    """Gives the explanation, and notices for whoever set the task."""
    table, notices = task.table, []
    roles = {"predictions": task.predictions, "target": task.target, "groups": task.groups}
    named: dict[str, Any] = {k: column_named(v, table) for k, v in roles.items() if v is not None}
    task = replace(task, drop=[column_named(name, table) for name in task.drop], **named)
    left_out = {task.predictions, task.target, *task.drop}
    columns = [name for name in table.columns if name not in left_out]
    if task.model and task.model.columns:
        taken = find_columns(task.model.columns, columns)
        if others := [name for name in columns if name not in taken and name != task.groups]:
            notices.append(f"The model does not take {listing(others)}, so no rule uses them.")
        columns = taken
    if table.empty or not columns:
        raise GlasstreeError(f"{task.data_name} has no {'columns left' if len(table) else 'rows'}.")
    settings = Settings.checked(
        **{k: v for k, v in task.options.items() if k in Settings.model_fields}
    )

    def column(name: str | None) -> "pd.Series[Any] | None":
        return None if name is None else table[name]

    model: Any
    if task.model:
        model, model_name = task.model, task.model.name
    elif task.train is None:
        model, model_name = column(task.predictions), f"column “{task.predictions}”"
    elif task.target is None:
        raise GlasstreeError("--train needs --target, the column that the model learns.")
    else:
        from glasstree.app.training import train_on_half

        progress("Training the model", 0, 0)
        # Sorted, so that the model does not depend on the order of the file's columns.
        y, columns = table[task.target], sorted(columns)
        trained = train_on_half(task.train, table[columns], y, column(task.groups), settings.seed)
        if y.hasnans:
            notices.append(f"{y.isna().sum():,} rows have no {task.target!r} and were left out.")
        model, table = trained.model, table.iloc[trained.unseen_rows]
        model_name = (
            f"{TITLES[task.train]} for “{task.target}”, "
            f"trained on {trained.training_rows:,} other rows"
        )

    explanation = explain(
        model,
        table[columns],
        column(task.target),
        groups=column(task.groups),
        model_name=model_name,
        data_name=task.data_name,
        progress=progress,
        **task.options,
    )
    if task.predictions is not None:
        notices += [
            f"Column {name!r} all but repeats the predictions. If it is the true label, name it "
            "with --target; if it is the model's score, leave it out with --drop."
            for name in _repeats(explanation, table[columns], table[task.predictions])
        ]
    return explanation, notices


def _repeats(ex: Explanation, X: pd.DataFrame, predictions: "pd.Series[Any]") -> list[str]:
    """Columns that mostly equal the predictions, or that tell them by themselves."""
    missed = 1 - ex.baseline
    simplest = ex.prune(rules=len(ex.classes()))
    used = simplest.features().query("splits > 0")["feature"].tolist()
    names = used if len(used) == 1 and 1 - simplest.fidelity < 0.1 * missed else []
    sample = slice(None, None, len(X) // 5_000 + 1)
    said = (
        ex.whole().predict(X.iloc[sample])
        if predictions.dtype.kind == "f"
        else predictions.iloc[sample]
    )
    for name in X.columns:
        same = np.mean(
            X[name].iloc[sample].astype(object).fillna(np.nan).to_numpy()
            == np.asarray(said, object)
        )
        if 1 - same < 0.7 * missed and name not in names:
            names.append(name)
    return names
