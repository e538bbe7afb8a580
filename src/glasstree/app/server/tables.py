"""The tables on offer. The browser names them by key, and never by path."""

import hashlib
from collections import Counter, OrderedDict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from pathlib import Path
from threading import Lock
from typing import Any

import pandas as pd

from glasstree.app.examples import EXAMPLES, read_example
from glasstree.app.loading import read_for
from glasstree.app.options import Reading
from glasstree.app.server.controls import CONTROLS, as_query, filled
from glasstree.app.server.wording import problem
from glasstree.blackbox.model import BlackBox
from glasstree.errors import GlasstreeError, Unclear, listing
from glasstree.table.files.json_lines import JSON_LINES
from glasstree.table.files.workbooks import WORKBOOKS, sheet_names
from glasstree.table.parquet_files import is_parquet

MAX_UPLOAD_BYTES, KEPT_UPLOADS, _KEPT_FRAMES = 100_000_000, 8, 4
UPLOAD_KINDS = (".csv", ".tsv", ".txt", *WORKBOOKS, ".parquet", *JSON_LINES)


@dataclass(frozen=True)
class Entry:
    """An example has no `path`. `reading` is how it is read until the page says otherwise."""

    name: str
    path: Path | None = None
    reading: str = ""

    @property
    def version(self) -> tuple[int, ...]:
        """Changes when a file does, so that no result outlives its table."""
        files = [self.path, *self.path.rglob("*")] if self.path and self.path.exists() else []
        return tuple(n for s in map(Path.stat, files) for n in (s.st_mtime_ns, s.st_size))

    @property
    def options(self) -> list[str]:
        """The controls for reading that its kind of file has any use for."""
        if self.path is None or is_parquet(self.path):
            return []
        if (kind := self.path.suffix.lower()) in JSON_LINES:
            return ["encoding", "missing", "text"]
        useless = ("encoding", "separator") if kind in WORKBOOKS else ("sheet",)
        return [control.name for control in CONTROLS["reading"] if control.name not in useless]


class Tables:
    """`reading` is for the `paths` alone. Uploads wait in `scratch`."""

    def __init__(self, paths: Sequence[Path], reading: Reading, scratch: Path) -> None:
        uses = Counter(path.name for path in dict.fromkeys(paths))
        names = {str(path) if uses[path.name] > 1 else path.name: path for path in paths}
        self._given = {f"file:{n}": Entry(n, path, as_query(reading)) for n, path in names.items()}
        self._given |= {name: Entry(name) for name in EXAMPLES}
        self._uploads: OrderedDict[str, Entry] = OrderedDict()
        self.scratch, self._lock = scratch, Lock()
        self._frames = lru_cache(_KEPT_FRAMES)(self._read)

    def offered(self) -> list[dict[str, str]]:
        with self._lock:
            return [_offer(*each) for each in (self._given | self._uploads).items()]

    def entry(self, key: str) -> Entry:
        with self._lock:
            if key in self._uploads:
                self._uploads.move_to_end(key)
            if entry := self._given.get(key) or self._uploads.get(key):
                return entry
        raise GlasstreeError("The server no longer has that table. Upload it, or choose another.")

    def frame(self, entry: Entry, query: str, model: BlackBox | None = None) -> pd.DataFrame:
        reading = as_query(filled(Reading, query))
        return self._frames(entry, reading, model, entry.version)

    def describe(self, key: str, query: str) -> dict[str, Any]:
        """Its columns, or the problem in reading it."""
        entry = self.entry(key)
        sheets = sheet_names(entry.path) if entry.path else []
        known = {"target": EXAMPLES.get(key), "options": entry.options, "sheets": sheets}
        try:
            return known | {"columns": list(self.frame(entry, query).columns)}
        except GlasstreeError as error:
            return known | {"problem": problem(error)}

    def adopt(self, name: str, received: Path) -> dict[str, str]:
        """Keep an upload, unless no way of reading could make a table of it."""
        with received.open("rb") as file:
            digest = hashlib.file_digest(file, lambda: hashlib.sha256(name.encode())).hexdigest()
        key, given = f"upload-{digest[:16]}", Path(Path(name).name)
        with self._lock:
            if key in self._uploads:
                return _offer(key, self._uploads[key])
            taken = {each.name for each in (self._given | self._uploads).values()}
            path = received.replace(self.scratch / f"{key}{given.suffix.lower()}")
            entry = self._uploads[key] = Entry(distinct(given.stem, taken, given.suffix), path)
        try:
            self.frame(entry, "")
        except Unclear:
            pass
        except BaseException:
            self._forget(key)
            raise
        for oldest in [*self._uploads][:-KEPT_UPLOADS]:
            self._forget(oldest)
        return _offer(key, entry)

    def _forget(self, key: str) -> None:
        with self._lock:
            if (entry := self._uploads.pop(key, None)) and entry.path:
                entry.path.unlink()

    def _read(self, entry: Entry, query: str, model: BlackBox | None, _: object) -> pd.DataFrame:
        if entry.path is None:
            return read_example(entry.name)
        try:
            frame = read_for([model] if model else [], entry.path, filled(Reading, query))
        except GlasstreeError as error:
            # The user knows an upload by its name, and not by where it is kept.
            raise error.reworded(lambda text: text.replace(str(entry.path), entry.name)) from error
        if frame.empty:
            raise GlasstreeError(f"{entry.name} has no rows.")
        return frame.rename(columns=str)


def check_upload(name: str, size: int) -> None:
    if Path(name).suffix.lower() not in UPLOAD_KINDS:
        raise GlasstreeError(f"Only tables can be uploaded: {listing(UPLOAD_KINDS, 20)}.")
    if size > MAX_UPLOAD_BYTES:
        raise GlasstreeError(f"An upload can be {MAX_UPLOAD_BYTES / 1e6:g} MB at most.")


def distinct(stem: str, taken: Collection[str], suffix: str = "") -> str:
    names = (f"{stem} ({n}){suffix}" if n > 1 else stem + suffix for n in count(1))
    return next(name for name in names if name not in taken)


def _offer(key: str, entry: Entry) -> dict[str, str]:
    return {"key": key, "name": entry.name, "reading": entry.reading}
