"""The workbench's form: its controls, and a filled-in one as options. It travels as a query."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal, TypeVar, get_type_hints
from urllib.parse import parse_qs, urlencode

from pydantic import TypeAdapter, ValidationError

from glasstree.app.options import Fitting, Reading, Roles
from glasstree.errors import GlasstreeError

Group = TypeVar("Group", Fitting, Reading, Roles)


@dataclass(frozen=True)
class Control:
    """`name` is that of an option. `unset` says what it does when it is left empty."""

    name: str
    label: str
    kind: Literal["column", "columns", "choice", "number", "text", "words"]
    unset: str = "automatic"
    choices: Sequence[tuple[str, str]] = ()


def _choice(name: str, label: str, unset: str, choices: Mapping[str, str]) -> Control:
    return Control(name, label, "choice", unset, [*choices.items()])


_ENCODINGS = {
    "cp1252": "Western (Windows)",
    "utf-16": "UTF-16",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "gb18030": "Chinese, simplified",
    "big5": "Chinese, traditional",
    "cp932": "Japanese",
    "cp949": "Korean",
    "mac_roman": "Western (old Mac)",
}
_SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Spaces"}
_HEADERS = {"0": "No header"} | {str(line): f"Line {line}" for line in range(1, 51)}

# The form shows the first of these groups always, and the last only for a file.
CONTROLS = {
    "main": [
        Control("target", "Target", "column", "none"),
        Control("max_depth", "Max depth", "number", "none"),
    ],
    "Columns": [
        Control("drop", "Leave out", "columns", "none"),
        Control("by", "Break down by", "columns", "none"),
        Control("groups", "Groups", "column", "none"),
        Control("sample_weight", "Weights", "column", "none"),
        Control("features", "Only in rules", "columns", "all"),
    ],
    "The model's answers": [
        _choice("imitate", "Imitate", "automatic", {"class": "Class", "score": "Score"}),
        Control("focus", "Focus", "text", "no class"),
        Control("threshold", "Threshold", "number", str(Fitting.threshold)),
        Control("miss_cost", "Miss cost", "number"),
        Control("tolerance", "Tolerance", "number"),
    ],
    "Rules": [
        _choice("shape", "Shape", "automatic", {"tree": "Tree", "list": "List"}),
        Control("max_rules", "Max rules", "number", str(Fitting.max_rules)),
        Control("max_conditions", "Max conditions", "number", str(Fitting.max_conditions)),
        Control("min_rows", "Min rows", "number", "none"),
        Control("min_category_rows", "Rows to name", "number", str(Fitting.min_category_rows)),
    ],
    "Method": [
        Control("holdout", "Holdout", "number", str(Fitting.holdout)),
        Control("queries", "Queries", "number"),
        _choice("search", "Effort", "Thorough", {"greedy": "Greedy"}),
        Control("seed", "Seed", "number", str(Fitting.seed)),
    ],
    "reading": [
        Control("sheet", "Sheet", "choice"),
        _choice("encoding", "Encoding", "UTF-8", _ENCODINGS),
        _choice("header", "Header", "automatic", _HEADERS),
        _choice("separator", "Separator", "automatic", _SEPARATORS),
        _choice("decimal", "Decimal mark", "automatic", {".": "Point: 0.5", ",": "Comma: 0,5"}),
        _choice(
            "day_first", "Date order", "automatic", {"True": "Day first", "False": "Month first"}
        ),
        Control("first_year", "Earliest year", "number", "such as 1950"),
        Control("missing", "Gap words", "words", "the usual ones"),
        Control("text", "Keep as text", "words", "no column"),
    ],
}
BY_NAME = {control.name: control for group in CONTROLS.values() for control in group}


def described() -> dict[str, list[dict[str, Any]]]:
    """Each control has its flag's help as a hint."""
    types = [get_type_hints(group, include_extras=True) for group in (Fitting, Reading, Roles)]
    hints = {name: hint.__metadata__[0].help for own in types for name, hint in own.items()}
    return {
        title: [vars(c) | {"hint": hints[c.name].removesuffix(" Repeatable.")} for c in controls]
        for title, controls in CONTROLS.items()
    }


def filled(group: type[Group], query: str) -> Group:
    """Only options that have a control are read, so that no query can name a file."""
    known = BY_NAME.keys() & {field.name for field in fields(group)}
    given: dict[str, Any] = {
        name: values if BY_NAME[name].kind in ("columns", "words") else values[-1]
        for name, values in parse_qs(query).items()
        if name in known
    }
    if given.get("header") == "0":
        given |= {"header": None, "no_header": True}
    try:
        return TypeAdapter(group).validate_python(given)
    except ValidationError as error:
        first = error.errors()[0]
        wanted = "be a whole number" if first["type"].startswith("int") else "be something else"
        label = BY_NAME[str(first["loc"][0])].label
        raise GlasstreeError(f"{label} must {wanted}, not {first['input']!r}.") from None


def as_query(reading: Reading) -> str:
    own = {name: value for name, value in vars(reading).items() if value != getattr(Reading, name)}
    return urlencode({"header": 0} | own if own.pop("no_header", False) else own, doseq=True)
