"""Clocks, memory and Markdown tables."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from functools import update_wrapper

import numpy as np

import glasstree

# Runs a command in a child of a small process, whose peak memory is then the command's own.
_WATCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
output = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, text=True, check=True).stdout
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(time.perf_counter() - started, peak / 1e3, output.strip().rpartition("\\n")[2])
"""


def warm_up() -> None:
    X = np.random.default_rng(0).integers(9, size=(500, 3))
    glasstree.explain(lambda rows: (rows[:, :2] > 3).all(axis=1), X, queries=1000)


def seconds(action: Callable[[], object], repeats: int = 3, model: "Timed | None" = None) -> float:
    """The median time of an action, less the time spent inside `model`."""
    times = []
    for _ in range(repeats):
        started, inside = time.perf_counter(), model.seconds if model else 0
        action()
        times.append(time.perf_counter() - started - (model.seconds - inside if model else 0))
    return statistics.median(times)


def process(*words: object, **options: object) -> tuple[float, float, str]:
    """A new Python process: its seconds, its peak megabytes and the last line that it printed."""
    command = [sys.executable, "-c", _WATCHER, sys.executable, *map(str, words)]
    result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    if result.returncode:
        raise RuntimeError(result.stderr)
    taken, peak, *last = result.stdout.split(maxsplit=2)
    return float(taken), float(peak), "".join(last).strip()


class Timed:
    """A function that adds up the time spent inside it."""

    def __init__(self, function: Callable) -> None:
        update_wrapper(self, function, updated=())
        self.function, self.seconds = function, 0.0

    def __call__(self, *arguments: object, **options: object) -> object:
        started = time.perf_counter()
        try:
            return self.function(*arguments, **options)
        finally:
            self.seconds += time.perf_counter() - started


def table(titles: Iterable[object], rows: Iterable[Iterable[object]]) -> None:
    """Prints each row as soon as it is measured."""
    titles = list(titles)
    print(f"\n| {' | '.join(map(str, titles))} |\n|{'---|' * len(titles)}", flush=True)
    for row in rows:
        cells = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
