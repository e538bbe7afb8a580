"""A table too large for memory, as parts that are read one at a time."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import narwhals as nw
import pyarrow as pa

from glasstree.errors import GlasstreeError
from glasstree.table.frames import Table, as_pandas, as_table, check_width
from glasstree.table.reading import is_parquet

# A part, and each batch of it that is in memory at once, holds about this many cells.
_PART_CELLS = 8_000_000


def is_streamed(data: Any) -> bool:
    return (
        isinstance(data, str | PathLike)
        or nw.dependencies.is_polars_lazyframe(data)
        or nw.dependencies.is_dask_dataframe(data)
    )


@dataclass(frozen=True)
class ParquetPart:
    """Some row groups of one file, which start at row `start` of the whole table."""

    fragment: Any
    schema: pa.Schema
    start: int
    batch_rows: int

    def batches(self, names: Sequence[str]) -> Iterator[Table]:
        from pyarrow import dataset

        options = dataset.ParquetFragmentScanOptions(
            use_buffered_stream=True, buffer_size=1 << 20, pre_buffer=False
        )
        with _naming(self.fragment.path):
            for batch in self.fragment.to_batches(
                self.schema,
                list(names),
                batch_size=self.batch_rows,
                batch_readahead=0,
                fragment_scan_options=options,
                use_threads=False,
            ):
                if batch.num_rows:
                    yield as_table(pa.table(batch))


@dataclass(frozen=True)
class ParquetTable:
    """`for_model` turns rows that were read into the kind of frame that the model expects."""

    names: list[str]
    n_rows: int
    parts: list[ParquetPart]
    for_model: Callable[[Table], Table]


@contextmanager
def open_parts(data: Any) -> Iterator[ParquetTable]:
    if not nw.dependencies.is_polars_lazyframe(data):
        yield open_parquet(Path(data).expanduser())
        return
    import polars as pl

    # A query need not give its rows in one order twice, so it runs once, into a scratch file.
    with TemporaryDirectory(prefix="glasstree-") as folder:
        try:
            data.sink_parquet(Path(folder, "rows.parquet"), compression="lz4", statistics=False)
        except (pl.exceptions.PolarsError, OSError) as error:
            raise GlasstreeError(f"The LazyFrame cannot be read: {error}") from error
        schema = data.collect_schema()

        def as_polars(table: Table) -> Table:
            frame = pl.DataFrame(table.take(slice(None)))
            return as_table(frame.cast({name: schema[name] for name in frame.columns}))

        found = open_parquet(Path(folder, "rows.parquet"))
        yield ParquetTable(found.names, found.n_rows, found.parts, as_polars)


def open_parquet(path: Path) -> ParquetTable:
    from pyarrow import dataset

    if not is_parquet(path):
        raise GlasstreeError(
            f"Only Parquet is read by its path. Use glasstree.read_table({str(path)!r})."
        )
    with _naming(path):
        path.stat()
        whole = dataset.dataset(path, format="parquet", partitioning="hive")
    files = sorted(whole.get_fragments(), key=lambda file: _in_natural_order(file.path))
    schemas = [whole.schema]
    for file in files:
        with _naming(file.path):
            # A missing column would otherwise be read as gaps.
            if differing := set(_names(file.physical_schema)) ^ set(
                _names(files[0].physical_schema)
            ):
                raise GlasstreeError(
                    f"{file.path} and {files[0].path} differ in columns {differing}."
                )
            schemas = [
                pa.unify_schemas([*schemas, file.physical_schema], promote_options="permissive")
            ]
    schema = schemas[0]
    names = [name for name in _names(schema) if not name.startswith("__index_level_")]
    check_width(len(names))
    batch_rows = max(_PART_CELLS // max(len(names), 16), 1)
    parts, n_rows = [], 0
    for file in files:
        groups: list[int] = []
        start = n_rows
        for group in file.row_groups:
            groups.append(group.id)
            n_rows += group.num_rows
            last = group.id == file.num_row_groups - 1
            if n_rows - start >= batch_rows or (last and n_rows > start):
                parts.append(
                    ParquetPart(file.subset(row_group_ids=groups), schema, start, batch_rows)
                )
                groups, start = [], n_rows
    return ParquetTable(
        names, n_rows, parts, lambda table: as_table(as_pandas(table.take(slice(None))))
    )


def _names(schema: pa.Schema) -> list[str]:
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    return [name for name in schema.names if name not in index]


def _in_natural_order(path: str) -> list[int | str]:
    """Part 2 comes before part 10, as it was written."""
    return [int(piece) if at % 2 else piece for at, piece in enumerate(re.split(r"(\d+)", path))]


@contextmanager
def _naming(path: object) -> Iterator[None]:
    try:
        yield
    except (OSError, pa.ArrowException) as error:
        cause = getattr(error, "strerror", None) or error
        raise GlasstreeError(f"Cannot read {path}: {cause}") from error
