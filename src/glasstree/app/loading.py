"""A model and a table that came from separate files, made to fit each other."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from glasstree.app.options import Access, Reading, Roles
from glasstree.blackbox.adapters import adapt
from glasstree.blackbox.loading import load_model
from glasstree.blackbox.model import BlackBox
from glasstree.errors import GlasstreeError, optional, require_columns, unknown_column
from glasstree.table.as_typed import AsTyped
from glasstree.table.files.reading import read_table
from glasstree.table.parquet_files import column_names, is_parquet


def open_model(source: str, access: Access) -> BlackBox:
    """A model that takes a file's spelling of its columns."""
    model = load_model(source, **access.arguments())
    box = adapt(model)
    if box is None:
        raise GlasstreeError(f"{source} holds a {type(model).__name__}, not a model.")
    fitted_on_array = hasattr(model, "n_features_in_") and not box.columns

    def prepare(rows: pd.DataFrame) -> Any:
        rows = rows.set_axis(list(box.columns), axis=1) if box.columns else rows
        return rows.to_numpy() if fitted_on_array else rows

    name = box.name if box.remote else f"{Path(source).name} ({box.name})"
    return replace(box.after(prepare), name=name, from_file=True)


def read_for(models: Sequence[BlackBox], path: Path, reading: Reading) -> pd.DataFrame:
    """A model's columns of text stay text, and no values that it might tell apart become one."""
    text = [*(reading.text or ()), *(name for model in models for name in model.text_columns)]
    table = read_table(path, **replace(reading, text=text).arguments())
    require_columns(reading.text or (), list(table.columns))
    if models and (typed := AsTyped.of(table)) and (merged := typed.merged):
        table = read_table(path, **replace(reading, text=[*text, *merged]).arguments())
    for name in set(text).intersection(table).difference(reading.text or ()):
        lists = [[str(value) for value in model.categories.get(name, ())] for model in models]
        # Stray spaces mean nothing to a model that lists its values without any.
        if all(known and known == [*map(str.strip, known)] for known in lists):
            table[name] = table[name].str.strip()
    return table


@contextmanager
def open_table(
    models: Sequence[BlackBox], path: Path, scheduler: str | None, reading: Reading
) -> Iterator[Any]:
    """Parquet is streamed, here or on a Dask cluster. Other files are read whole."""
    if not is_parquet(path):
        if scheduler is not None:
            raise GlasstreeError("--scheduler needs a Parquet file or folder.")
        yield read_for(models, path, reading)
    elif scheduler is None:
        yield path
    else:
        column_names(path)  # Names any part that cannot be read.
        distributed = optional("distributed", "--scheduler")
        try:
            client = distributed.Client(scheduler, timeout=15)
        except (OSError, ValueError) as error:
            raise GlasstreeError(f"Cannot reach the Dask scheduler {scheduler}: {error}") from error
        with (
            client,
            optional("dask", "--scheduler").config.set({"dataframe.convert-string": False}),
        ):
            yield optional("dask.dataframe", "--scheduler").read_parquet(path.resolve())


def columns_of(table: Any) -> list[str]:
    return column_names(table) if isinstance(table, Path) else list(map(str, table.columns))


def spelt_as_in(known: list[str], roles: Roles) -> Roles:
    def spelt(given: Any) -> Any:
        return column_named(given, known) if isinstance(given, str) else [*map(spelt, given)]

    return Roles(**{role: spelt(each) for role, each in vars(roles).items() if each is not None})


def column_named(name: str, known: list[str]) -> str:
    """The column that a user means, who may have typed its name in another case."""
    alike = [column for column in known if column.casefold() == name.strip().casefold()]
    if name in known or len(alike) == 1:
        return name if name in known else alike[0]
    raise unknown_column(name, known)
