"""The files that `-o` writes, chosen by their extension."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from glasstree.errors import GlasstreeError
from glasstree.explanation import Explanation
from glasstree.export.files import write_file

_WRITERS: dict[str, Callable[[Explanation, Path], object]] = {
    ".html": Explanation.to_html,
    ".json": Explanation.save,
    ".csv": Explanation.to_csv,
    ".md": Explanation.to_markdown,
    ".py": Explanation.to_python,
    ".png": Explanation.plot,
    ".svg": Explanation.plot,
    ".pdf": Explanation.plot,
}
_KINDS = [*_WRITERS, ".sql"]


def check_outputs(outputs: Sequence[Path], inputs: Sequence[Path] = ()) -> None:
    """Refuse before the work what could only fail after it."""
    for path in outputs:
        if path.suffix.lower() not in _KINDS:
            raise GlasstreeError(f"Cannot write {path}: it must end in {', '.join(_KINDS)}.")
        if not path.parent.is_dir():
            raise GlasstreeError(f"Cannot write {path}: there is no folder {path.parent}.")
        if path.is_dir():
            raise GlasstreeError(f"Cannot write {path}: it is a folder.")
        if path.exists() and any(read.exists() and path.samefile(read) for read in inputs):
            raise GlasstreeError(f"Cannot write {path}: it is also an input.")


def write_outputs(explanation: Explanation, paths: Sequence[Path], dialect: str | None) -> None:
    """All are made before any is put in place, so that a failure leaves every old file."""
    contents = []
    with TemporaryDirectory(prefix="glasstree-") as scratch:
        for path in paths:
            kind = path.suffix.lower()
            if kind == ".sql":
                contents.append(f"{explanation.to_sql(dialect)}\n".encode())
            else:
                _WRITERS[kind](explanation, draft := Path(scratch, f"draft{kind}"))
                contents.append(draft.read_bytes())
    for path, content in zip(paths, contents, strict=True):
        write_file(path, content)


def as_json(result: Any, fields: Sequence[str], rules: pd.DataFrame) -> str:
    records = rules.astype(object).where(rules.notna(), None).to_dict("records")
    figures = {name: getattr(result, name) for name in fields}
    return json.dumps(figures | {"rules": records}, indent=2, allow_nan=False)
