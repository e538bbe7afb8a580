"""All that the workbench offers, and a filled-in form as a task."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl

from glasstree.app.kinds import TITLES, ModelKind
from glasstree.app.options import Fitting, Roles
from glasstree.app.server.controls import described, filled
from glasstree.app.server.tables import MAX_UPLOAD_BYTES, UPLOAD_KINDS, Tables, distinct
from glasstree.app.tasks import Task, run_task
from glasstree.blackbox.model import BlackBox
from glasstree.errors import GlasstreeError, listing
from glasstree.explanation import Explanation
from glasstree.progress import Progress
from glasstree.table.dictionary import Entry
from glasstree.table.dummies import named_after


class Shelf:
    def __init__(
        self, tables: Tables, models: Sequence[BlackBox], dictionary: Mapping[str, Entry]
    ) -> None:
        self.tables, self._dictionary = tables, dictionary
        self._models: dict[str, BlackBox] = {}
        for model in models:
            name = distinct(model.name, self._models)
            self._models[name] = replace(model, name=name)

    def choices(self) -> dict[str, Any]:
        trained = [[f"train:{kind}", TITLES[kind]] for kind in reversed(ModelKind)]
        return {
            "tables": self.tables.offered(),
            "models": [*([f"given:{name}", name] for name in self._models), *trained],
            "controls": described(),
            "uploadKinds": UPLOAD_KINDS,
            "maxUploadBytes": MAX_UPLOAD_BYTES,
        }

    def version(self, query: str) -> object:
        return self.tables.entry(dict(parse_qsl(query)).get("table", "")).version

    def explain(self, query: str, progress: Progress) -> Explanation:
        chosen, roles = dict(parse_qsl(query)), filled(Roles, query)
        entry, options = self.tables.entry(chosen.get("table", "")), filled(Fitting, query)
        model = self._model(chosen.get("model", ""), roles)
        frame = self.tables.frame(entry, query, model.get("model"))
        words, notices = self._words(list(frame.columns), is_example=entry.path is None)
        arguments = options.arguments() | {"dictionary": words}
        name = " · ".join(filter(None, [entry.name, chosen.get("sheet")]))
        task = Task(frame, name, roles=roles, options=arguments, stoppable=True, **model)
        return run_task(task, progress).noting(notices)

    def _model(self, key: str, roles: Roles) -> dict[str, Any]:
        source, _, name = key.partition(":")
        if source == "given" and name in self._models:
            return {"model": self._models[name]}
        if source == "column":
            return {"predictions": name}
        if source != "train" or name not in list(ModelKind):
            raise GlasstreeError(f"There is no model {name!r}.")
        if roles.target is None:
            raise GlasstreeError("Choose a target for the model to learn.")
        return {"train": ModelKind(name)}

    def _words(self, names: list[str], *, is_example: bool) -> tuple[dict[str, Any], list[str]]:
        """One dictionary meets many tables. An example may share a column's name by chance."""
        own = {n: e for n, e in self._dictionary.items() if n in names or named_after(n, names)}
        unused = [name for name in self._dictionary if name not in own]
        if is_example and unused:
            return {}, []
        notices = [f"The dictionary also has {listing(unused)}, which this table lacks."]
        return {name: each.model_dump() for name, each in own.items()}, notices * bool(unused)
