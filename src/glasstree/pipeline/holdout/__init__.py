"""Which rows are held out. Rows that are not independent form a unit, which stays on one side."""

from glasstree.pipeline.holdout.units import (
    Holdout,
    draw_units,
    find_holdout,
    most_varied,
    require_units,
)

__all__ = ["Holdout", "draw_units", "find_holdout", "most_varied", "require_units"]
