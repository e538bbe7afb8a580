"""How a table's rows are written, so that a line of it can be read alone. It holds no cell."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from glasstree.table.columns import Column


@dataclass(frozen=True)
class Spelling:
    """Of one column in a file. None is what the file did not show.

    `gaps` are the words that stood for one, and `sign` the currency or percent sign of its numbers.
    """

    gaps: tuple[str, ...] = ()
    decimal: Literal[".", ","] | None = None
    sign: str | None = None
    day_first: bool | None = None
    first_year: int | None = None
    # Whether spaces around its text count.
    padded: bool = False


@dataclass(frozen=True)
class Layout:
    """Each of the `orders` is one in which a line may give the columns."""

    orders: tuple[tuple[str, ...], ...] = ()
    separator: str = ""
    spellings: Mapping[str, Spelling] = field(default_factory=dict)

    def of_rules(self, orders: Sequence[Sequence[str]], used: Sequence[Column]) -> "Layout":
        """With some more orders, and with no word of any column but those `used`."""
        names = {column.name for column in used}
        blanked = (tuple(n if n in names else "" for n in each) for each in (*self.orders, *orders))
        spellings = {
            column.name: replace(own, padded=any(_is_padded(each) for each in column.categories))
            for column in used
            if (own := self.spellings.get(column.name))
        }
        whole = (order for order in dict.fromkeys(blanked) if names <= set(order))
        return Layout(tuple(whole), self.separator, spellings)


def _is_padded(value: object) -> bool:
    return isinstance(value, str) and value != value.strip()
