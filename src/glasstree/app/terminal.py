"""What the commands print. Results go to standard output, and all else to standard error."""

import gc
import sys
import time
from importlib import import_module
from typing import TYPE_CHECKING, Any

import typer

import glasstree
from glasstree.app.options import Output

if TYPE_CHECKING:
    from glasstree.app.tasks import Task


def import_engine() -> None:
    """Libraries' objects live to the end, so no time goes on searching them for garbage."""
    gc.disable()
    for module in ("app.outputs", "app.tasks", "pipeline.run"):
        import_module(f"glasstree.{module}")
    gc.freeze()
    gc.enable()


def run_with_progress(task: "Task") -> "glasstree.Explanation":
    from glasstree.app.tasks import run_task
    from glasstree.progress import on_standard_error

    started = time.perf_counter()
    with on_standard_error(quiet_seconds=0 if sys.stderr.isatty() else 3) as progress:
        explanation = run_task(task, progress)
    say(f"Explained {task.data_name} in {time.perf_counter() - started:.1f} s.")
    for warning in explanation.warnings:
        say(f"{warning} The flags are --target and --drop.")
    return explanation


def deliver(ex: "glasstree.Explanation", out: Output, *, with_notices: bool = True) -> None:
    from glasstree.app import outputs

    ex = ex.prune(rules=out.rules) if out.rules else ex
    ex, paths = ex if out.level is None else ex.at_level(out.level), out.output or []
    # Files come first: a reader that closes the pipe early must not cost them.
    outputs.write_outputs(ex, paths, out.dialect)
    fields = ["fidelity", "fidelity_on", "fidelity_interval", "baseline", "n_rules"]
    fields += [] if ex.r2 is None else ["r2", "r2_interval", "tolerance"]
    fields += [] if ex.recall is None else ["precision", "recall"]
    by = [ex.by(name, private=True) for name in ex.breakdowns]
    text = "" if out.as_json else str(ex)
    if out.as_json:
        tables: dict[str, Any] = {"rules": ex.rules(private=True)}
        tables |= {"by": {each.name: outputs.groups_json(each) for each in by}} if by else {}
        typer.echo(outputs.as_json(ex, fields, tables))
    else:
        # The text has each breakdown's first paragraph already.
        typer.echo("\n\n".join([text, *(str(each).partition("\n\n")[2] for each in by)]))
    # The text has room for only a few notes.
    printed = " ".join(" ".join([text, *ex.warnings]).split())
    unsaid = [note for note in ex.notices if " ".join(note.split()) not in printed] * with_notices
    for line in [*unsaid, *(f"Wrote {path}" for path in paths)]:
        say(line)


def say(message: str) -> None:
    line = "".join(char if char.isprintable() else " " for char in message)
    typer.echo(line, err=True)
