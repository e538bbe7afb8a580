"""On a first run, a second process compiles the search while this one compiles the growing.

Numba compiles one function at a time in a process. What the other finishes is found in the cache.
"""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from threading import Thread

import numpy as np

from glasstree.fit.binning import Binned
from glasstree.fit.draft import stump
from glasstree.fit.search.lookahead import Problem
from glasstree.fit.search.refine import Prices


def compile_ahead(labels: str) -> None:
    """`labels` is the type of `Binned.labels`. Nothing waits for it, so it may fail."""
    # In an embedded or frozen program, the executable is that program.
    if not Path(sys.executable).name.startswith("python") or hasattr(sys, "frozen"):
        return
    command = [sys.executable, "-P", "-m", __name__, labels]
    paths = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    with suppress(OSError):
        quiet = subprocess.DEVNULL
        other = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, env=paths)
        Thread(target=other.wait, daemon=True).start()


def refine_one_row(labels: str) -> None:
    ones, bins = np.ones(1, np.int32), np.array([0, 2], np.int64)
    codes, is_category = np.zeros((1, 1), np.uint16), np.zeros(1, bool)
    data = Binned(codes, np.zeros(1, labels), ones, bins, is_category, 2, ones, 0)
    Problem(data, data.every_row, Prices.single(1), 1).refined(stump(data, 0, bins[:1]), 1)


if __name__ == "__main__":
    refine_one_row(sys.argv[1])
