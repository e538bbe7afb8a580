"""Fifty million rows from Parquet, beside the time of reading them. It needs 9 GB of scratch."""

import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.measuring import process, table
from benchmarks.probes import large_table

MILLIONS = 50
TIMED = """
import sys, time, pandas, pyarrow.parquet as pq, glasstree
from benchmarks.measuring import warm_up
warm_up()
path, started = sys.argv[1], time.perf_counter()
{}
print(time.perf_counter() - started)
"""
WAYS = {
    "Reading it whole with pandas": "pandas.read_parquet(path)",
    "Reading and discarding batches": (
        "for _ in pq.ParquetFile(path, pre_buffer=False).iter_batches(): pass"
    ),
    "explain": "glasstree.explain('said', path)",
}


def run(data: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        path, names = Path(scratch, "log.parquet"), [*(f"x{at}" for at in range(20)), "said"]
        parts = (
            pa.table([*X.T.copy(), y], names)
            for X, y in (large_table(10**6, seed=s) for s in range(MILLIONS))
        )
        first = next(parts)
        with pq.ParquetWriter(path, first.schema, use_dictionary=False) as writer:
            writer.write_table(first)
            for part in parts:
                writer.write_table(part)
        runs = ((name, process("-c", TIMED.format(code), path)) for name, code in WAYS.items())
        title = f"{MILLIONS},000,000 rows by 20, {path.stat().st_size / 1e9:.1f} GB"
        table(
            [title, "Seconds", "Peak MB"],
            ([name, float(taken), round(peak)] for name, (_, peak, taken) in runs),
        )
