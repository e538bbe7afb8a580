"""From one table that holds everything to a call of `explain`."""

import operator
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import pandas as pd

from glasstree.api import explain
from glasstree.app.kinds import ModelKind
from glasstree.app.loading import column_named, columns_of, spelt_as_in
from glasstree.app.options import Roles
from glasstree.app.roles import check_roles, takes
from glasstree.blackbox.model import BlackBox
from glasstree.errors import GlasstreeError, ModelError, Outage, an_input
from glasstree.explanation import Explanation
from glasstree.progress import Progress
from glasstree.settings import Settings


@dataclass(frozen=True)
class Task:
    """Give one of `train`, a column of `predictions`, and `model`. `options` go to `explain`.

    If it is `stoppable`, its progress can also end the training.
    """

    table: Any
    data_name: str
    train: ModelKind | None = None
    predictions: str | None = None
    model: BlackBox | None = None
    roles: Roles = field(default_factory=Roles)
    options: Mapping[str, Any] = field(default_factory=dict)
    stoppable: bool = False


def run_task(task: Task, progress: Progress) -> Explanation:
    names = columns_of(task.table)
    if isinstance(task.table, pd.DataFrame) and task.table.empty:
        raise GlasstreeError(f"{task.data_name} has no rows.")
    roles = spelt_as_in(names, task.roles)
    stored = None if task.predictions is None else column_named(task.predictions, names)
    check_roles(task.table, roles, stored, is_score=task.options.get("imitate") == "score")
    left_out = {stored, roles.target, roles.sample_weight, *(roles.drop or ())}
    inputs = [name for name in names if name not in left_out]

    model: Any = task.model or stored
    table, model_name, notices = task.table, None, []
    if task.train is not None:
        progress("Training the model", 0, 0)
        model, model_name, table = _train(replace(task, roles=roles), task.train, inputs, progress)
        if gaps := task.table[roles.target].isna().sum():
            notices.append(f"{gaps:,} rows have no {roles.target!r} and were left out.")

    given = {name: value for name, value in vars(roles).items() if value is not None}
    given |= {"model_name": model_name, "data_name": task.data_name, "progress": progress}
    try:
        ex = explain(model, table, given.pop("target", None), **given, **task.options)
    except ModelError as error:
        if task.model and roles.target and not isinstance(error, Outage):
            _refuse_an_input_as_target(task.model, table, roles.target, inputs)
        raise
    warnings = [
        f"Column {name!r} all but repeats the predictions. If it is the true label, make it the "
        "target; if it is the model's score, leave it out."
        for name in ([] if stored is None else ex.leaking_columns())
    ]
    return ex.noting(notices, warnings)


def _refuse_an_input_as_target(model: BlackBox, table: Any, target: str, inputs: list[str]) -> None:
    if isinstance(table, pd.DataFrame) and not model.columns:
        rows = table.loc[:, table.columns.isin([*inputs, target])].head()
        if takes(model, rows) and not takes(model, rows[inputs]):
            raise an_input(target, "the target")


def _train(
    task: Task, kind: ModelKind, inputs: list[str], progress: Progress
) -> tuple[Any, str, pd.DataFrame]:
    """The model, its name, and the rows that it never saw."""
    from glasstree.app.apart import apart
    from glasstree.app.training import train_on_half

    table, target = task.table, task.roles.target
    if target is None:
        raise GlasstreeError("--train needs --target, the column that the model learns.")
    if not inputs:
        raise GlasstreeError(f"{task.data_name} has no columns left to learn from.")
    settings = Settings.checked(
        **{k: v for k, v in task.options.items() if k in Settings.model_fields}
    )
    trained = train_on_half(
        kind,
        # Sorted, so that the model does not depend on the order of the file's columns.
        table[sorted(inputs)],
        table[target],
        None if task.roles.groups is None else table[task.roles.groups],
        settings.seed,
        settings.imitate if settings.focus is None else "class",
        partial(apart, progress=progress) if task.stoppable else operator.call,
    )
    name = f"{trained.title} for “{target}”, trained on {trained.training_rows:,} other rows"
    return trained.model, name, table.iloc[trained.unseen_rows]
