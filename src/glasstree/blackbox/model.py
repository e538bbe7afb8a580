"""The one shape that every model takes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from glasstree.arrays import Label


@dataclass(frozen=True, eq=False)
class BlackBox:
    """`predict` takes rows in the user's own frame type and gives labels or numbers.

    A classifier may have `chances`, which gives its probabilities, and a `cutoff` that it is known
    to apply to them. A `regressor` gives a score, even in whole numbers.

    `columns` are those that the model asks for by name, and `text` those of them that it takes as
    text. `categories` has the values that it learned for some; `hints` has those that it learned
    after a step that may have changed them. A threshold is for the class at `positive`.

    `remote` calls may cost money. `notices` may grow as the model is asked. One `from_file` meets
    tables that were not made for it, with columns that it never had.
    """

    name: str
    predict: Callable[[Any], Any]
    classes: tuple[Label, ...] = ()
    columns: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    categories: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    hints: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    positive: int = 1
    remote: bool = False
    batch_rows: int = 65_536
    notices: set[str] = field(default_factory=set)
    from_file: bool = False
    chances: Callable[[Any], Any] | None = None
    cutoff: float = 0.5
    regressor: bool = False

    def after(self, prepare: Callable[[Any], Any]) -> "BlackBox":
        """The same model, whose rows go through `prepare` first."""
        predict, chances = self.predict, self.chances
        return replace(
            self,
            predict=lambda rows: predict(prepare(rows)),
            chances=chances and (lambda rows: chances(prepare(rows))),
        )

    @property
    def text_columns(self) -> list[str]:
        worded = (
            n for n, known in self.categories.items() if any(isinstance(v, str) for v in known)
        )
        return list(dict.fromkeys([*self.text, *worded]))
