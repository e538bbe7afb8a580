import argparse
import time
import warnings
from importlib import import_module
from pathlib import Path

NAMES = [
    "rules",
    "peers",
    "lists",
    "paper",
    "honesty",
    "dependence",
    "review",
    "release",
    "speed",
    "scores",
    "inputs",
    "view",
    "interfaces",
    "streaming",
]

parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument("names", nargs="*", help=f"some of {', '.join(NAMES)}; by default all")
parser.add_argument("--data", type=Path, required=True, help="the folder of tables")
arguments = parser.parse_args()
warnings.simplefilter("ignore")
import_module("benchmarks.measuring").warm_up()
for name in arguments.names or NAMES:
    print(f"\n## {name}", flush=True)
    started = time.monotonic()
    import_module(f"benchmarks.{name}").run(arguments.data.resolve())
    print(f"\nThat took {time.monotonic() - started:.0f} s.")
