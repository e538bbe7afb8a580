"""Errors that a user can mend, and the wording they share."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from importlib import import_module
from typing import Any

# What servers answer when a model raises on its rows. Any other failure is an outage.
REFUSALS = {400, 422, 500}


class GlasstreeError(ValueError):
    """The base of every error that a user can mend."""

    def reworded(self, change: Callable[[str], str]) -> "GlasstreeError":
        return type(self)(change(str(self)))


class ModelError(GlasstreeError):
    """The model raised, or gave something other than one answer for each row."""


class Outage(ModelError):
    """The model could not be asked, which says nothing about the rows."""


class Unclear(GlasstreeError):
    """A file that some `options` of `read_table` may settle. The `remedy` names them as flags."""

    def __init__(self, cause: str, remedy: str = "", *options: str) -> None:
        super().__init__(f"{cause} {remedy}".rstrip())
        self.cause, self.remedy, self.options = cause, remedy, options

    def reworded(self, change: Callable[[str], str]) -> "Unclear":
        return Unclear(change(self.cause), self.remedy, *self.options)


def listing(items: Iterable[object], most: int = 8) -> str:
    """Quote the first few items and count the rest."""
    quoted = [repr(item) for item in items]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def unknown_column(name: str, known: list[str]) -> GlasstreeError:
    close = get_close_matches(name, known, n=1)
    hint = f"Did you mean {close[0]!r}?" if close else f"It has {listing(known)}."
    return GlasstreeError(f"The table has no column {name!r}. {hint}")


def an_input(name: str, role: str) -> ModelError:
    return ModelError(f"{name!r} is one of the model's inputs, so it cannot be {role}.")


def require_columns(wanted: Iterable[str], known: list[str]) -> None:
    present = set(known)
    if absent := [name for name in wanted if name not in present]:
        raise unknown_column(absent[0], known)


@contextmanager
def naming(action: str) -> Iterator[None]:
    """Turn a failure of the disk into an error that says what was being done."""
    try:
        yield
    except OSError as error:
        raise GlasstreeError(f"Cannot {action}: {error.strerror or error}.") from error


def optional(module: str, purpose: str) -> Any:
    """Import a library that glasstree does not install by default."""
    try:
        return import_module(module)
    except ImportError as error:
        raise GlasstreeError(
            f"{purpose} needs {module.partition('.')[0]}, which cannot be imported ({error}). "
            "Install it in this environment."
        ) from error
