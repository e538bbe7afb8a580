"""`glasstree export`."""

import glasstree
from glasstree.app import options as opt
from glasstree.app.terminal import deliver


def export(saved: opt.Saved, out: opt.Output) -> None:
    """Print a saved explanation, and write it in other formats."""
    from glasstree.app.outputs import check_outputs

    check_outputs(out, [saved])
    deliver(glasstree.load(saved), out)
