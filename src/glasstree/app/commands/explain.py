"""`glasstree explain`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from glasstree.app import options as opt
from glasstree.app.kinds import ModelKind
from glasstree.app.terminal import deliver, import_engine, run_with_progress
from glasstree.errors import GlasstreeError


def explain(
    data: opt.Data,
    roles: opt.Roles,
    fitting: opt.Fitting,
    out: opt.Output,
    reading: opt.Reading,
    access: opt.Access,
    model: opt.Model = None,
    predictions: opt.Predictions = None,
    train: Annotated[ModelKind | None, opt.option("Model", "Train one on half the rows.")] = None,
    scheduler: opt.Scheduler = None,
) -> None:
    """Explain a model on a table, and print its rules."""
    if [model, predictions, train].count(None) != 2:
        raise GlasstreeError("Name the model with one of --model, --predictions and --train.")
    if train and scheduler:
        raise GlasstreeError("--train works in memory, so it cannot be used with --scheduler.")
    import_engine()
    from glasstree.app.loading import open_model, open_table, read_for
    from glasstree.app.outputs import check_outputs
    from glasstree.app.tasks import Task

    check_outputs(out, [data, Path(model or data)])
    box = None if model is None else open_model(model, access)
    with (
        nullcontext(read_for([], data, reading))
        if train
        else open_table([box] if box else [], data, scheduler, reading)
    ) as table:
        task = Task(table, data.name, train, predictions, box, roles, fitting.arguments())
        ex = run_with_progress(task)
    deliver(ex, out)
