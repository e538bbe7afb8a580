"""The rule table for a spreadsheet, and for a Markdown report."""

import csv
import re

from glasstree.export.tables import rules_table
from glasstree.export.text import (
    fidelity_title,
    figure_cells,
    figure_notes,
    group_notes,
    match_cells,
    reading_note,
    remarks,
    verdict_note,
)
from glasstree.rules.headline import headline
from glasstree.rules.rules import Rules
from glasstree.rules.surrogate import Surrogate
from glasstree.rules.wording import UNSEEN_GAPS, printable

# Where a spreadsheet may take a cell to start: some part the line at semicolons, quotes or not.
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@＝＋－＠])")


def to_csv(surrogate: Surrogate, rules: Rules) -> str:
    table = rules_table(surrogate, rules)
    table["takes_missing"] = table["takes_missing"].map(", ".join)
    if warnings := surrogate.origin.warnings:
        table["warning"] = " ".join(warnings)
    safe = table.map(lambda cell: _FORMULA.sub(r"\1'", cell) if isinstance(cell, str) else cell)
    return safe.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")


def to_markdown(surrogate: Surrogate, rules: Rules) -> str:
    scores = figure_cells(surrogate, rules)
    titles = [
        "No.",
        "Rule",
        "Says",
        "Rows",
        fidelity_title(surrogate).title(),
        "Match to the model",
    ]
    titles += [_escaped(title[0].upper() + title[1:]) for title in scores]
    lines = [f"| {' | '.join(titles)} |", "|--:|---|---|--:|---|---|" + "---|" * len(scores)]
    for at, rule in enumerate(rules_table(surrogate, rules).to_dict("records")):
        *figures, verdict = match_cells(surrogate, rule)
        words = map(_escaped, [rule["rule"], surrogate.target.text(rules.says[rule["node"]])])
        cells = [rule["number"], *words, f"{rule['rows']:,}", " ".join(figures).strip(), verdict]
        cells += [column[at] for column in scores.values()]
        lines.append(f"| {' | '.join(map(str, cells))} |")
    notes = [
        *group_notes(surrogate),
        *remarks(surrogate),
        *figure_notes(surrogate),
        verdict_note(surrogate, len(rules)),
    ]
    notes = [*map(_escaped, [*notes, UNSEEN_GAPS])]
    opening = map(_escaped, [headline(surrogate, rules), *reading_note(surrogate, rules)])
    return "\n\n".join([*opening, "\n".join(lines), *notes]) + "\n"


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", printable(text))
