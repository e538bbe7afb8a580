"""`glasstree compare`."""

from pathlib import Path
from typing import Annotated

import glasstree
from glasstree.app import options as opt
from glasstree.app.terminal import deliver, import_engine
from glasstree.errors import GlasstreeError


def compare(
    data: opt.Data,
    fitting: opt.Fitting,
    out: opt.Output,
    reading: opt.Reading,
    access: opt.Access,
    model: opt.Models = None,
    predictions: Annotated[list[str] | None, opt.column("Model", "Answers. Repeatable.")] = None,
    by: opt.By = None,
    groups: opt.Groups = None,
    sample_weight: opt.Weights = None,
    drop: opt.Drop = None,
) -> None:
    """Find rules for where two models disagree. A is the first given, and models come first."""
    if len(model or []) + len(predictions or []) != 2:
        raise GlasstreeError("Name two models, with --model or --predictions.")
    import_engine()
    from glasstree.app.loading import column_named, open_model, read_for, spelt_as_in
    from glasstree.app.outputs import check_outputs

    check_outputs(out, [data, *map(Path, model or [])])
    boxes = [open_model(source, access) for source in model or []]
    table = read_for(boxes, data, reading)
    names, options = list(table.columns), fitting.arguments() | {"data_name": data.name}
    both: list[object] = [*boxes, *(column_named(name, names) for name in predictions or [])]
    roles = spelt_as_in(names, opt.Roles(None, by or [], groups, sample_weight, drop or []))
    options |= {role: given for role, given in vars(roles).items() if role != "target"}
    deliver(glasstree.compare(both[0], both[1], table, **options), out)
