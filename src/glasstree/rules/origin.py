"""Where an explanation came from, and what it takes to repeat it."""

from dataclasses import dataclass, field

from glasstree.settings import Settings
from glasstree.table.layout import Layout


@dataclass(frozen=True)
class Kinship:
    """What was found of the rows' dependence, which is needed to hold the same rows out again.

    Copies are alike on `record_columns`, or without them identical. `run_rows` is 0 without runs.
    """

    # Columns that neither the model nor the rules get.
    ignored: tuple[str, ...] = ()
    record_columns: tuple[str, ...] = ()
    run_rows: int = 0
    # How many times longer the runs would have to be to be independent.
    shortfall: float = 1
    # Units with a lower draw are held out. Each `salt` gives other draws.
    cutoff: float = 0
    salt: int = 0


@dataclass(frozen=True)
class Origin:
    """Where an explanation came from, for the reader who must file it.

    `groups` and `weights` are a column's name, or else say whether values were given.
    """

    model: str
    data: str | None
    fingerprint: str
    named_columns: bool
    synthetic_rows: int
    settings: Settings
    version: str
    groups: str | bool = False
    weights: str | bool = False
    kinship: Kinship = Kinship()
    heldout_fingerprint: str | None = None
    # The table's real columns, if some features are made of several.
    columns: tuple[str, ...] = ()
    layout: Layout = field(default_factory=Layout)
    # What puts the whole result in doubt.
    warnings: tuple[str, ...] = ()
