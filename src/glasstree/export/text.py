"""An explanation as plain text, for `print` and the command line."""

import shutil
import textwrap
from math import isnan

from rich.cells import cell_len

from glasstree.export.tables import rules_table
from glasstree.tree.cut import Cut
from glasstree.tree.surrogate import Surrogate
from glasstree.tree.wording import UNSEEN_GAPS, interval, percent, printable


def headline(surrogate: Surrogate, cut: Cut) -> str:
    counts, n_rules = surrogate.counts, len(cut.rules)
    subject = "1 rule matches" if n_rules == 1 else f"{n_rules:,} rules match"
    claim = f"{subject} the model on {percent(counts.fidelity_of(cut))} of"
    if surrogate.fidelity_on == "fitted":
        return f"{claim} the {counts.scored[0]:,} fitted rows (none were held out)."
    spread = interval(*counts.interval_of(cut))
    rows = "row" if counts.scored[0] == 1 else "rows"
    return f"{claim} {counts.scored[0]:,} held-out {rows} (95% interval {spread})."


def shortfall(surrogate: Surrogate, cut: Cut) -> list[str]:
    answer, baseline = surrogate.counts.baseline
    if len(cut.rules) == 1 or surrogate.counts.fidelity_of(cut) > baseline:
        return []
    return [f"These rules do no better than always answering {surrogate.class_names[answer]}."]


def remarks(surrogate: Surrogate) -> list[str]:
    """What a reader should know about the run, whatever the cut."""
    counts, origin = surrogate.counts, surrogate.origin
    lines = list(surrogate.notices)
    if counts.model_right is not None:
        accuracy = percent(counts.model_right[0] / counts.rows[0])
        lines.append(f"The model's own accuracy is {accuracy} on the rows given.")
    if origin.threshold is not None:
        positive = surrogate.class_names[1]
        lines.append(
            f"A probability above the threshold {origin.threshold:g} counts as {positive}."
        )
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
        f"A rule is reliable if its whole interval reaches {100 * surrogate.level:g}%, "
        "and weak if all of it falls short."
    )


def to_text(surrogate: Surrogate, cut: Cut) -> str:
    counts, shape = surrogate.counts, surrogate.tree.shape
    width = min(max(shutil.get_terminal_size((110, 24)).columns, 72), 160)
    (answer, baseline), whole = counts.baseline, Cut.whole(shape)
    context = (
        f"Always answering {surrogate.class_names[answer]} would match {percent(baseline)}. "
        f"The whole tree has {len(whole.rules):,} {'rules' if len(shape) > 1 else 'rule'} "
        f"and matches {percent(counts.fidelity_of(whole))}."
    )
    notes = [
        *remarks(surrogate),
        *([verdict_note(surrogate), UNSEEN_GAPS] if len(cut.rules) > 1 else []),
    ]
    blocks = [
        [
            line
            for text in (headline(surrogate, cut), *shortfall(surrogate, cut), context)
            for line in _wrap(text, width)
        ],
        _rule_lines(surrogate, cut, width),
        [line for note in notes for line in _wrap(note, width)],
    ]
    return "\n\n".join("\n".join(lines) for lines in blocks if lines)


def _wrap(text: str, width: int) -> list[str]:
    return textwrap.wrap(printable(text), width, break_on_hyphens=False)


def _rule_lines(surrogate: Surrogate, cut: Cut, width: int) -> list[str]:
    rules = rules_table(surrogate, cut).sort_values("rows", ascending=False, kind="stable")
    table = [(["node", "says", "rows", "fidelity", "", "verdict"], ["when"])]
    for rule in rules.to_dict("records"):
        spread = rule["fidelity_low"], rule["fidelity_high"]
        cells = [
            str(rule["node"]),
            printable(rule["class_name"]),
            f"{rule['rows']:,}",
            percent(rule["fidelity"], 0),
            "" if isnan(spread[0]) else f"({interval(*spread, 0)})",
            rule["verdict"],
        ]
        table.append((cells, surrogate.rule_clauses(rule["node"])))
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
