"""What the view needs to read a pasted line as the table's own lines were read."""

from glasstree.export.summary.nodes import Json
from glasstree.rules.surrogate import Surrogate
from glasstree.table.files.spellings import CURRENCY, GAP_WORDS, NUMBER


def summarise_layout(surrogate: Surrogate) -> Json:
    layout = surrogate.origin.layout
    return {
        "orders": layout.orders,
        "separator": layout.separator,
        "spellings": [(name, vars(each)) for name, each in layout.spellings.items()],
        "gapWords": sorted(GAP_WORDS),
        "currency": CURRENCY,
        "numbers": NUMBER,
    }
