"""Writes api.md from the signatures and docstrings, which are its one source."""

import dataclasses
import inspect
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import glasstree
from glasstree.analysis.stability import Stability
from glasstree.analysis.why import Why
from glasstree.export.evaluation import Evaluation
from glasstree.export.groups import Groups

PAGE = Path(__file__).with_name("api.md")
_TOP = """# API

<!-- Written by make_api.py. Change the docstrings, and run it. -->

`help()` gives the same text. Tables are pandas frames. Every error that a user can mend is a
`glasstree.GlasstreeError`, and `ModelError` is the kind for a model that raises or gives
no answers.
"""


def call(name: str, function: object) -> str:
    own = inspect.signature(function).parameters.values()
    plain = [each.replace(annotation=each.empty) for each in own if each.name != "self"]
    return f"{name}{inspect.Signature(plain)}".replace("'", '"')


def line(text: str) -> str:
    return " ".join(text.split())


def section(name: str, thing: object) -> Iterator[str]:
    text, *listed = re.split(r"\n(?:Args|Attributes):\n", inspect.getdoc(thing))
    yield f"## `{name}`"
    if inspect.isfunction(thing) or hasattr(thing, "fit"):
        yield f"`{call(name, thing)}`"
    yield text.strip()
    if listed:
        entries = re.findall(r"^    (\w+): (.*(?:\n        .*)*)", listed[0], re.MULTILINE)
        yield table((key, line(meaning)) for key, meaning in entries)


def members(kind: type) -> Iterator[str]:
    """Those without a docstring are only named."""
    bare, described = [field.name for field in dataclasses.fields(kind)], []
    for name, member in vars(kind).items():
        if isinstance(member, property | cached_property) or inspect.isfunction(member):
            shown = call(name, member) if inspect.isfunction(member) else name
            described += [(shown, line(member.__doc__))] if member.__doc__ else []
            bare += [] if member.__doc__ else [shown]
    if public := [f"`{name}`" for name in bare if not name.startswith("_")]:
        yield f"It has {', '.join(public)}."
    if described := [each for each in described if not each[0].startswith("_")]:
        yield table(described)


def table(rows: object) -> str:
    return "\n".join(["| Name | Meaning |\n|---|---|", *(f"| `{a}` | {b} |" for a, b in rows)])


def page() -> str:
    parts = [_TOP.strip()]
    for name in ("explain", "compare", "load", "load_model", "read_table"):
        parts += section(name, getattr(glasstree, name))
    for kind in (glasstree.Explanation, Evaluation, Groups, Why, Stability):
        parts += [*section(kind.__name__, kind), *members(kind)]
    for kind in (glasstree.SurrogateTreeClassifier, glasstree.SurrogateTreeRegressor):
        parts += section(kind.__name__, kind)
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
