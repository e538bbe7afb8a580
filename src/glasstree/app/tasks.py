"""From one table that holds everything to a call of `explain`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from glasstree.api import explain
from glasstree.app.kinds import ModelKind
from glasstree.app.loading import column_named, columns_of
from glasstree.blackbox.model import BlackBox
from glasstree.errors import GlasstreeError
from glasstree.explanation import Explanation
from glasstree.progress import Progress
from glasstree.settings import Settings


@dataclass(frozen=True)
class Task:
    """Give one of `train`, a column of `predictions`, and `model`. `options` go to `explain`."""

    table: Any
    data_name: str
    train: ModelKind | None = None
    predictions: str | None = None
    model: BlackBox | None = None
    target: str | None = None
    groups: str | None = None
    sample_weight: str | None = None
    drop: Sequence[str] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    by: Sequence[str] = ()


def run_task(task: Task, progress: Progress) -> tuple[Explanation, list[str]]:
    """Gives the explanation, and notices for whoever set the task."""
    names, notices = columns_of(task.table), []
    if isinstance(task.table, pd.DataFrame) and task.table.empty:
        raise GlasstreeError(f"{task.data_name} has no rows.")
    roles = {
        role: getattr(task, role) for role in ("predictions", "target", "groups", "sample_weight")
    }
    named: dict[str, Any] = {k: column_named(v, names) for k, v in roles.items() if v is not None}
    task = replace(task, drop=[column_named(name, names) for name in task.drop], **named)
    left_out = {task.predictions, task.target, task.sample_weight, *task.drop}
    inputs = [name for name in names if name not in left_out]

    model: Any = task.model or task.predictions
    table, model_name = task.table, None
    if task.train is not None:
        progress("Training the model", 0, 0)
        model, model_name, table = _train(task, task.train, inputs)
        if task.target and (gaps := task.table[task.target].isna().sum()):
            notices.append(f"{gaps:,} rows have no {task.target!r} and were left out.")

    ex = explain(
        model,
        table,
        task.target,
        groups=task.groups,
        sample_weight=task.sample_weight,
        drop=task.drop,
        by=[column_named(name, names) for name in task.by],
        model_name=model_name,
        data_name=task.data_name,
        progress=progress,
        **task.options,
    )
    if task.predictions is not None:
        notices += [
            f"Column {name!r} all but repeats the predictions. If it is the true label, name it "
            "with --target; if it is the model's score, leave it out with --drop."
            for name in ex.leaking_columns()
        ]
    return ex, notices


def _train(task: Task, kind: ModelKind, inputs: list[str]) -> tuple[Any, str, pd.DataFrame]:
    """The model, its name, and the rows that it never saw."""
    from glasstree.app.training import train_on_half

    if task.target is None:
        raise GlasstreeError("--train needs --target, the column that the model learns.")
    if not inputs:
        raise GlasstreeError(f"{task.data_name} has no columns left to learn from.")
    settings = Settings.checked(
        **{k: v for k, v in task.options.items() if k in Settings.model_fields}
    )
    # Sorted, so that the model does not depend on the order of the file's columns.
    table, inputs = task.table, sorted(inputs)
    groups = None if task.groups is None else table[task.groups]
    imitate = settings.imitate if settings.focus is None else "class"
    trained = train_on_half(kind, table[inputs], table[task.target], groups, settings.seed, imitate)
    name = f"{trained.title} for “{task.target}”, trained on {trained.training_rows:,} other rows"
    return trained.model, name, table.iloc[trained.unseen_rows]
