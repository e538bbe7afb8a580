"""An explanation as plain text, for `print` and the command line."""

import shutil
import textwrap
from math import isnan

from rich.cells import cell_len

from glasstree.export.tables import rules_table
from glasstree.rules.rules import Rules, TreeRules
from glasstree.rules.surrogate import Surrogate
from glasstree.rules.wording import UNSEEN_GAPS, interval, percent, printable


def headline(surrogate: Surrogate, rules: Rules) -> str:
    scored, fidelity = surrogate.tally.scored[0], surrogate.tally.overall(rules.nodes)
    subject = "1 rule matches" if len(rules) == 1 else f"{len(rules):,} rules match"
    claim = f"{subject} the model on {percent(float(fidelity.share))} of"
    if surrogate.fidelity_on == "fitted":
        return f"{claim} the {scored:,} fitted rows (none were held out)."
    spread = interval(float(fidelity.low), float(fidelity.high))
    return (
        f"{claim} {scored:,} held-out {'row' if scored == 1 else 'rows'} (95% interval {spread})."
    )


def shortfall(surrogate: Surrogate, rules: Rules) -> list[str]:
    answer, baseline = surrogate.tally.baseline
    if len(rules) == 1 or surrogate.tally.overall(rules.nodes).share > baseline:
        return []
    return [f"These rules do no better than always answering {surrogate.target.names[answer]}."]


def remarks(surrogate: Surrogate) -> list[str]:
    """What a reader should know about the run, whatever the cut."""
    tally, origin = surrogate.tally, surrogate.origin
    lines = list(surrogate.notices)
    if tally.truth is not None and tally.accuracy is not None and tally.truth[0, 0]:
        labelled = int(tally.truth[0, 0])
        some = f"{labelled:,} rows with a true label{' and a weight' * bool(origin.weights)}"
        rows = "rows given" if labelled == tally.rows[0] else some
        lines.append(f"The model's own accuracy is {percent(tally.accuracy[0])} on the {rows}.")
    lines += surrogate.target.remarks()
    if origin.weights:
        by = f" by {origin.weights!r}" if isinstance(origin.weights, str) else ""
        lines.append(f"Every share and fidelity is weighted{by}. Counts are of rows.")
    if origin.synthetic_rows:
        lines.append(
            f"The model also answered {origin.synthetic_rows:,} synthetic rows, which are in no "
            "count and no fidelity."
        )
    return lines


def verdict_note(surrogate: Surrogate) -> str:
    if surrogate.fidelity_on == "fitted":
        return "With no rows held out, every rule is uncertain."
    return (
        f"A rule is reliable if its whole interval reaches {100 * surrogate.settings.level:g}%, "
        "and weak if all of it falls short."
    )


def to_text(surrogate: Surrogate, rules: Rules) -> str:
    width = min(max(shutil.get_terminal_size((110, 24)).columns, 72), 160)
    (answer, baseline), whole = surrogate.tally.baseline, TreeRules.whole(surrogate.tree)
    context = (
        f"Always answering {surrogate.target.names[answer]} would match {percent(baseline)}. "
        f"The whole tree has {len(whole):,} {'rules' if len(whole) > 1 else 'rule'} "
        f"and matches {percent(float(surrogate.tally.overall(whole.nodes).share))}."
    )
    notes = [
        *remarks(surrogate),
        *([verdict_note(surrogate), UNSEEN_GAPS] if len(rules) > 1 else []),
    ]
    blocks = [
        [
            line
            for text in (headline(surrogate, rules), *shortfall(surrogate, rules), context)
            for line in _wrap(text, width)
        ],
        _rule_lines(surrogate, rules, width),
        [line for note in notes for line in _wrap(note, width)],
    ]
    return "\n\n".join("\n".join(lines) for lines in blocks if lines)


def _wrap(text: str, width: int) -> list[str]:
    return textwrap.wrap(printable(text), width, break_on_hyphens=False)


def _rule_lines(surrogate: Surrogate, rules: Rules, width: int) -> list[str]:
    by_size = rules_table(surrogate, rules).sort_values("rows", ascending=False, kind="stable")
    table = [(["node", "says", "rows", "fidelity", "", "verdict"], ["when"])]
    for rule in by_size.to_dict("records"):
        spread = rule["fidelity_low"], rule["fidelity_high"]
        cells = [
            str(rule["node"]),
            printable(rule["class_name"]),
            f"{rule['rows']:,}",
            percent(rule["fidelity"], 0),
            "" if isnan(spread[0]) else f"({interval(*spread, 0)})",
            rule["verdict"],
        ]
        table.append((cells, rules.clauses(rule["node"])))
    widths = [max(cell_len(cells[at]) for cells, _ in table) for at in range(6)]
    lines = []
    for cells, clauses in table:
        pads = [" " * (room - cell_len(cell)) for cell, room in zip(cells, widths, strict=True)]
        lead = "{6}{0}  {1}{7}  {8}{2}  {9}{3} {4}{10}  {5}{11}  ".format(*cells, *pads)
        lines.append(lead + clauses[0])
        # Lines break between clauses, never inside one.
        for clause in clauses[1:]:
            if cell_len(f"{lines[-1]} and {clause}") > width:
                lines.append(" " * (cell_len(lead) - 1))
            lines[-1] += f" and {clause}"
    return lines
