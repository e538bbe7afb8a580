"""Where one cut misses the model, where the model misses the truth, and where two models differ.

They are aggregates only.
"""

from dataclasses import dataclass, field, replace
from typing import Literal


@dataclass(frozen=True)
class Segment:
    """Its `scored` rows go wrong at this `rate`, which is this `share` of all that do.

    The other rows do so at the rate `elsewhere`. Most often the model then says `model_says` and
    the rules, or the truth, `instead_of`; -1 is a class that the explanation does not have. For a
    score both are means, and an error is a residual `beyond` this on its side of 0.
    `cured_at` is the smallest best cut that halves it.

    Where a probability is off, `rate` is the observed one, and `share` has the outcomes that the
    model does not account for, over all outcomes of that kind.
    """

    description: str
    rows: int
    scored: int
    rate: float
    interval: tuple[float, float] | None
    share: float
    model_says: float
    instead_of: float
    cured_at: int | None = None
    beyond: float | None = None
    elsewhere: float | None = None
    filter: str | None = None

    @property
    def excess(self) -> float:
        """The share of all misses that would go if it were like the rest."""
        return self.share * (1 - (self.elsewhere or 0) / (self.rate or 1))


@dataclass(frozen=True)
class Missable:
    """The most rows that a segment could have and still be overlooked; None for any number.

    One is for a segment with the `rate`, against the `usual` one. The other is for a segment that
    `always` goes wrong. For a `probability`, the rates are those of its outcome.
    """

    usual: float
    rate: float
    rows: int | None
    always: int | None
    probability: bool = False

    def below(self, misses: float) -> "Missable":
        """Where a segment is also overlooked unless it adds so many misses."""

        def largest(rows: int | None, rate: float) -> int | None:
            return rows and max(rows, round(float(f"{misses / (rate - self.usual):.2g}")))

        return replace(self, rows=largest(self.rows, self.rate), always=largest(self.always, 1))


Question = Literal["blind_spots", "model_errors", "changes", "new_misses"]


@dataclass(frozen=True)
class Findings:
    """`model_errors` is None without true labels. So many more are `withheld`, for privacy.

    Only a comparison has `changes`, which together hold the share `placed` of all.
    """

    blind_spots: tuple[Segment, ...]
    model_errors: tuple[Segment, ...] | None
    withheld: int = 0
    changes: tuple[Segment, ...] | None = None
    placed: float = 0
    missable: dict[Question, Missable] = field(default_factory=dict)
