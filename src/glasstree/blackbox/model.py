"""The one shape that every model takes, and how it is asked."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from glasstree.arrays import Array, Label
from glasstree.blackbox.answers import Answers, as_array, named_classes, read_answers
from glasstree.errors import GlasstreeError, ModelError

_FIRST_BATCH_ROWS = 256
_QUICK_BATCH_SECONDS = 0.25


@dataclass(frozen=True)
class BlackBox:
    """`predict` takes rows in the user's own frame type and gives labels or probabilities.

    `columns` are those that the model asks for by name. `categories` has the values that it learned
    for some of them, or none where it only says that they are text. `remote` calls may cost money.
    `notices` may grow as the model is asked.
    """

    name: str
    predict: Callable[[Any], Any]
    classes: tuple[Label, ...] = ()
    columns: tuple[str, ...] = ()
    categories: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    remote: bool = False
    batch_rows: int = 65_536
    notices: set[str] = field(default_factory=set)

    @property
    def text_columns(self) -> list[str]:
        known = self.categories.items()
        return [
            name for name, values in known if not values or any(isinstance(v, str) for v in values)
        ]

    def ask(
        self,
        rows: Callable[[slice], Any],
        n_rows: int,
        threshold: float,
        on_progress: Callable[[int], None],
    ) -> Answers:
        """Ask in batches, which grow while the model is quick so that progress keeps moving."""
        batches: list[Array] = []
        done, size = 0, min(_FIRST_BATCH_ROWS, self.batch_rows)
        while done < n_rows:
            on_progress(done)
            stop = min(done + size, n_rows)
            started = time.perf_counter()
            raw = self._call(rows(slice(done, stop)))
            batches.append(as_array(raw, stop - done))
            if time.perf_counter() - started < _QUICK_BATCH_SECONDS:
                size = min(8 * size, self.batch_rows)
            done = stop
        if len({batch.shape[1:] for batch in batches}) > 1:
            raise ModelError("The model's answers changed shape from one batch to the next.")
        return read_answers(np.concatenate(batches), threshold, self.classes or named_classes(raw))

    def _call(self, rows: Any) -> Any:
        try:
            return self.predict(rows)
        except GlasstreeError:
            raise
        except Exception as error:
            raise ModelError(f"The model raised {type(error).__name__}: {error}") from error
