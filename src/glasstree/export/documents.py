"""The rule table for a spreadsheet, and for a Markdown report."""

import csv
import re
from math import isnan

from glasstree.export.tables import rules_table
from glasstree.export.text import headline, remarks, verdict_note
from glasstree.rules.rules import Rules
from glasstree.rules.surrogate import Surrogate
from glasstree.rules.wording import UNSEEN_GAPS, interval, percent, printable

# Where a spreadsheet may take a cell to start: some part the line at semicolons, quotes or not.
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@＝＋－＠])")


def to_csv(surrogate: Surrogate, rules: Rules) -> str:
    table = rules_table(surrogate, rules)
    table["takes_missing"] = table["takes_missing"].map(", ".join)
    safe = table.map(lambda cell: _FORMULA.sub(r"\1'", cell) if isinstance(cell, str) else cell)
    return safe.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")


def to_markdown(surrogate: Surrogate, rules: Rules) -> str:
    lines = ["| Node | Rule | Says | Rows | Fidelity | Verdict |", "|--:|---|---|--:|---|---|"]
    for rule in rules_table(surrogate, rules).to_dict("records"):
        spread = rule["fidelity_low"], rule["fidelity_high"]
        fidelity = percent(rule["fidelity"], 0) + (
            "" if isnan(spread[0]) else f" ({interval(*spread, 0)})"
        )
        words = (_escaped(rule[name]) for name in ("rule", "class_name"))
        cells = [rule["node"], *words, f"{rule['rows']:,}", fidelity, rule["verdict"]]
        lines.append(f"| {' | '.join(map(str, cells))} |")
    notes = [_escaped(note) for note in [*remarks(surrogate), verdict_note(surrogate), UNSEEN_GAPS]]
    return "\n\n".join([headline(surrogate, rules), "\n".join(lines), *notes]) + "\n"


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", printable(text))
