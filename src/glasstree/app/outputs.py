"""The files that `-o` writes, chosen by their extension."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

from glasstree.errors import GlasstreeError
from glasstree.explanation import Explanation

_WRITERS: dict[str, Callable[[Explanation, Path], object]] = {
    ".html": Explanation.to_html,
    ".json": Explanation.save,
}


def check_outputs(outputs: Sequence[Path], inputs: Sequence[Path] = ()) -> None:
    """Refuse before the work what could only fail after it."""
    for path in outputs:
        if path.suffix.lower() not in _WRITERS:
            raise GlasstreeError(f"Cannot write {path}: it must end in {', '.join(_WRITERS)}.")
        if not path.parent.is_dir():
            raise GlasstreeError(f"Cannot write {path}: there is no folder {path.parent}.")
        if path.is_dir():
            raise GlasstreeError(f"Cannot write {path}: it is a folder.")
        if path.exists() and any(read.exists() and path.samefile(read) for read in inputs):
            raise GlasstreeError(f"Cannot write {path}: it is also an input.")


def write_output(explanation: Explanation, path: Path) -> None:
    _WRITERS[path.suffix.lower()](explanation, path)


def as_json(explanation: Explanation) -> str:
    rules = explanation.rules().astype(object)
    return json.dumps(
        {
            "fidelity": explanation.fidelity,
            "fidelity_on": explanation.fidelity_on,
            "fidelity_interval": explanation.fidelity_interval,
            "baseline": explanation.baseline,
            "n_rules": explanation.n_rules,
            "rules": rules.where(rules.notna(), None).to_dict("records"),
        },
        indent=2,
        allow_nan=False,
    )
