"""One way for rows to go wrong."""

from dataclasses import dataclass

from glasstree.arrays import Array, Mask


@dataclass(frozen=True)
class Fault:
    """On the `wrong` rows, what was `said` differs from what stands `instead`.

    `degree`, from 0 to 1, tells more where a row can be nearly wrong. A score is wrong if the
    residual is `beyond` this, on its side of 0. A search may follow a `hint` in place of `wrong`.

    A probability is never wrong on one row. Its `wrong` rows are those with one of the outcomes,
    and the fault is to have more of them than it `expected`.
    """

    wrong: Mask
    degree: Array
    said: Array
    instead: Array
    beyond: float | None = None
    hint: Mask | None = None
    expected: Array | None = None
