"""`glasstree export`."""

import glasstree
from glasstree.app import options as opt
from glasstree.app.terminal import deliver


def export(
    saved: opt.Saved,
    output: opt.Outputs = None,
    rules: opt.Rules = None,
    level: opt.Level = None,
    dialect: opt.Dialect = None,
    as_json: opt.AsJson = False,
) -> None:
    """Print a saved explanation, and write it in other formats."""
    from glasstree.app.outputs import check_outputs

    check_outputs(output or [], [saved])
    ex = glasstree.load(saved)
    deliver(ex if level is None else ex.at_level(level), output, rules, dialect, as_json=as_json)
