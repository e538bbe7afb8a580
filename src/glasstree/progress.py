"""How a run tells its host what it is doing."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console

# Called with a stage's name, the steps done and their total (0 if unknown). It may raise to
# stop the run, and is also called with no name just for that.
Progress = Callable[[str, int, int], None]


def silent(stage: str, done: int, total: int) -> None:
    pass


@contextmanager
def on_standard_error(quiet_seconds: float = 3) -> Iterator[Progress]:
    """A bar with the time left, or a line for each stage in a log. A quick run shows nothing."""
    console = Console(stderr=True)
    bar = bars.Progress(
        bars.TextColumn("{task.description}"),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
    )
    started, last_stage, last_line = time.monotonic(), "", 0.0

    def report(stage: str, done: int, total: int) -> None:
        nonlocal last_stage, last_line
        if not stage:
            return
        now = time.monotonic()
        if stage != last_stage:
            for task in bar.task_ids:
                bar.remove_task(task)
            bar.add_task(stage, total=total or None)
        bar.update(bar.task_ids[0], completed=done)
        if now - started >= quiet_seconds:
            if console.is_terminal:
                bar.start()
            elif stage != last_stage or not last_line or now - last_line > 10:
                left = bar.tasks[0].time_remaining
                detail = f": {done:,} of {total:,}, about {left:.0f} s left" if left else ""
                sys.stderr.write(f"{stage}{detail}\n")
                last_line = now
        last_stage = stage

    try:
        yield report
    finally:
        if bar.live.is_started:
            bar.stop()
