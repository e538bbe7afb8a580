"""`glasstree demo`."""

from glasstree.app import options as opt
from glasstree.app.kinds import ModelKind
from glasstree.app.terminal import deliver, run_with_progress, say


def demo(output: opt.Files = None, dialect: opt.Dialect = None) -> None:
    """Train a model on census data, explain it and open the page."""
    from glasstree.app.examples import read_example
    from glasstree.app.outputs import check_outputs
    from glasstree.app.tasks import Task

    check_outputs(out := opt.Output(output, dialect=dialect))
    task = Task(
        read_example("adult"), "Adult census", ModelKind.boosting, roles=opt.Roles("income")
    )
    explanation = run_with_progress(task)
    deliver(explanation, out, with_notices=False)
    if not output:
        say(f"The page is at {explanation.show().as_uri()}")
