"""The files that `-o` writes, chosen by their extension."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from glasstree.app.options import Output
from glasstree.errors import GlasstreeError
from glasstree.explanation import Explanation
from glasstree.export.files import require_writable, write_files
from glasstree.export.formats import FORMATS
from glasstree.export.groups import Groups
from glasstree.export.sql.dialects import dialect_named
from glasstree.settings import Settings


def check_outputs(out: Output, inputs: Sequence[Path] = ()) -> None:
    """Refuse before the work what could only fail after it."""
    if out.level is not None:
        Settings.checked(level=out.level)
    if out.dialect or "sql" in map(_kind, out.output or []):
        dialect_named(out.dialect)
    for path in out.output or []:
        if _kind(path) not in FORMATS:
            raise GlasstreeError(f"Cannot write {path}: it must end in .{', .'.join(FORMATS)}.")
        require_writable(path, target := path.expanduser().resolve())
        for read in filter(Path.exists, inputs):
            if target.exists() and target.samefile(read):
                raise GlasstreeError(f"Cannot write {path}: it is also an input.")
            if target.is_relative_to(read.resolve()):
                raise GlasstreeError(f"Cannot write {path}: it would become part of {read}.")


def write_outputs(explanation: Explanation, paths: Sequence[Path], dialect: str | None) -> None:
    write_files({path: explanation.export(_kind(path), dialect=dialect) for path in paths})


def _kind(path: Path) -> str:
    return path.suffix.lower().removeprefix(".")


def as_json(result: Any, fields: Sequence[str], tables: Mapping[str, Any]) -> str:
    """Some of a result's attributes, and then frames as lists of records."""
    figures = {name: getattr(result, name) for name in fields}
    figures |= {name: None for name, value in figures.items() if np.any(pd.isna(value))}
    return json.dumps(figures | dict(tables), indent=2, allow_nan=False, default=_records)


def groups_json(groups: Groups) -> dict[str, Any]:
    names = ("label", "gap", "highest", "lowest", "uses_column", "model_change")
    return {name: getattr(groups, name) for name in (*names, "groups", "rules", "proxies")}


def _records(table: pd.DataFrame) -> Any:
    return table.astype(object).where(table.notna(), None).to_dict("records")
