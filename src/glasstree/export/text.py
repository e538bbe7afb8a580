"""An explanation as plain text, for `print` and the command line."""

import shutil
import textwrap
from collections.abc import Mapping
from math import isnan
from typing import Any

import numpy as np
from rich.cells import cell_len

from glasstree.export.group_wording import gap_text
from glasstree.export.outline import Line, outline
from glasstree.export.segments import missable_text
from glasstree.export.tables import rules_table
from glasstree.rules.findings import Findings
from glasstree.rules.headline import cautions, claim, within
from glasstree.rules.per_class import catch_by_rule
from glasstree.rules.rules import Rules
from glasstree.rules.surrogate import Surrogate
from glasstree.rules.wording import for_the_terminal, interval, printable
from glasstree.target.rounding import percent

_RIGHT_ALIGNED = (0, 2, 3)
_NOTE_LINES, _OUTLINE_WIDTH = 3, 36


def figure_cells(surrogate: Surrogate, rules: Rules) -> dict[str, list[str]]:
    """The columns that a table of rules gains from a focus, a score or a probability, in words."""
    target, columns = surrogate.target, {}
    figures = surrogate.score_figures | surrogate.truth_figures
    texts = {name: [*map(target.figure, values[rules.nodes])] for name, values in figures.items()}
    if target.focus is not None:
        caught = catch_by_rule(surrogate.tally, rules, target.focus)
        pairs = zip(caught["recall"][:-1], caught["recall_total"][:-1], strict=True)
        missed = round(1 - float(np.sum(caught["recall"][:-1])), 12)
        columns["recall (so far)"] = [
            *(f"{percent(own, 0)} ({percent(total, 0)})" for own, total in pairs),
            f"misses {percent(missed, 0)}",
        ]
    if "mean_score" in texts:
        spans = zip(texts["mean_score"], texts["score_low"], texts["score_high"], strict=True)
        columns[target.score_name] = [f"{mean} ({low} to {high})" for mean, low, high in spans]
    if "observed" in texts:
        columns["observed"] = [observed_text(surrogate, node) for node in rules.nodes.tolist()]
    return columns


def observed_text(surrogate: Surrogate, node: int) -> str:
    """If many of a rule's rows have no label, those that do may be unlike the rest."""
    tally, observed = surrogate.tally, surrogate.truth_figures["observed"][node]
    labelled = 0 if tally.truth is None else int(tally.truth[node, 0])
    some = f" (of {labelled:,})" if 0 < labelled < 0.95 * tally.rows[node] else ""
    return surrogate.target.figure(observed) + some


def figure_notes(surrogate: Surrogate) -> list[str]:
    target, notes = surrogate.target, []
    if surrogate.score_figures:
        notes.append(
            f"The {target.score_name} is the model's mean in each rule, with its 10th to 90th "
            "percentile."
        )
    if "observed" in surrogate.truth_figures:
        mean = "mean of" if target.focus is None else f"rate of {target.text(target.focus)} among"
        notes.append(f"Observed is the {mean} the true labels, on the rows that have one.")
        if surrogate.tally.withheld is not None and surrogate.tally.withheld.any():
            notes.append("It is n/a where, beside other figures, it could give some away.")
    return [" ".join(notes)] if notes else []


def reading_note(surrogate: Surrogate, rules: Rules) -> list[str]:
    if not rules.ordered or len(rules) == 1:
        return []
    if surrogate.target.focus is None:
        return ["Read from the top: a rule applies only to the rows that earlier ones left."]
    return [
        "Each rule can be read alone. A row that meets several counts under the first. Precision "
        "is how often the model agrees with a flag, and recall is how many of the model's flags "
        "are caught."
    ]


def fidelity_title(surrogate: Surrogate) -> str:
    """A flagging rule's fidelity is its precision."""
    return "fidelity" if surrogate.target.focus is None else "precision"


def match_cells(surrogate: Surrogate, rule: Mapping[Any, Any]) -> tuple[str, str, str]:
    """A rule's fidelity, interval and verdict, from its line of the table.

    Beside a class in focus, "otherwise" matches nearly always, which would only flatter.
    """
    if surrogate.target.focus is not None and not rule["conditions"]:
        return "", "", "weak" * (rule["verdict"] == "weak")
    spread = rule["fidelity_low"], rule["fidelity_high"]
    aside = "" if isnan(spread[0]) else f"({interval(*spread, 0)})"
    return percent(rule["fidelity"], 0), aside, rule["verdict"]


def remarks(surrogate: Surrogate) -> list[str]:
    """What a reader should know about the run, whatever the cut."""
    tally, origin = surrogate.tally, surrogate.origin
    lines = [*origin.warnings, *surrogate.notices]
    if tally.truth is not None and tally.truth[0, 0]:
        labelled = int(tally.truth[0, 0])
        some = f"{labelled:,} rows with a true label{' and a weight' * bool(origin.weights)}"
        rows = "rows given" if labelled == tally.rows[0] else some
        figures = {name: float(values[0]) for name, values in surrogate.truth_figures.items()}
        lines.append(surrogate.target.truth_remark(figures, rows))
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


def verdict_note(surrogate: Surrogate, n_rules: int) -> str:
    if surrogate.fidelity_on == "fitted":
        return "With no rows held out, every rule is uncertain."
    fault = (
        "misses a whole class"
        if surrogate.errors is None
        else "explains none of a score's variation"
    )
    lone = f" A lone rule {fault}, and is weak." * surrogate.lone_rule_is_weak
    return (
        "A rule is reliable if it surely matches the model: its whole interval reaches "
        f"{100 * surrogate.settings.level:g}%. It is weak if all of it falls short. Neither says "
        f"that the model's answer is a good one.{lone * (n_rules == 1)}"
    )


def group_notes(surrogate: Surrogate) -> list[str]:
    return [gap_text(surrogate, breakdown) for breakdown in surrogate.breakdowns]


def _change_lines(surrogate: Surrogate, findings: Findings | None) -> list[str]:
    """A comparison leads with where its changes are."""
    if not findings or findings.changes is None or not findings.missable["changes"].usual:
        return []
    if not findings.changes:
        return [f"No segment stands out. {missable_text('changes', findings.missable['changes'])}"]
    target, lines = surrogate.target, []
    for each in findings.changes:
        way = (
            f"mostly {target.text(each.model_says)}"
            if each.beyond is None
            else f"by {target.figure(each.instead_of)} on average"
        )
        side = " that way" * (each.beyond is not None)
        lines.append(
            f"Where {each.description}, the models differ on {percent(each.rate, 0)} of "
            f"{each.rows:,} rows, against {percent(each.elsewhere or 0, 0)} elsewhere; {way}. "
            f"That is {percent(each.share, 0)} of the changes{side}."
        )
    together = f"Together these hold {percent(findings.placed, 0)} of the changes."
    return lines + [together] * (len(lines) > 1)


def to_text(surrogate: Surrogate, rules: Rules, findings: Findings | None = None) -> str:
    width = min(max(shutil.get_terminal_size((120, 24)).columns, 72), 160)
    opening = [claim(surrogate, rules), *cautions(surrogate, rules), _context(surrogate, rules)]
    blocks = [
        [line for text in _change_lines(surrogate, findings) for line in _wrap(text, width)],
        [
            line
            for text in [*opening, *reading_note(surrogate, rules)]
            for line in _wrap(text, width)
        ],
        _rule_lines(surrogate, rules, width),
        [line for note in group_notes(surrogate) for line in _wrap(note, width)],
        _note_lines(surrogate, rules, width),
    ]
    return for_the_terminal("\n\n".join("\n".join(lines) for lines in blocks if lines), plain=True)


def _note_lines(surrogate: Surrogate, rules: Rules, width: int) -> list[str]:
    """As many whole notes as fit, those on this run first. A page has them all."""
    own, level = remarks(surrogate), f"{100 * surrogate.settings.level:g}%"
    judged = surrogate.fidelity_on == "heldout" and len(rules) > 1
    verdicts = [
        f"Reliable: it surely matches the model {level} of the time, right or wrong."
    ] * judged

    def with_the_rest(shown: list[str]) -> list[str]:
        left = sum(note not in shown for note in own)
        more = [f"({left} more in notices.)"] * bool(left)
        return _wrap(" ".join([*shown, *more]), width)

    shown: list[str] = []
    for note in [*own, *verdicts]:
        if len(with_the_rest([*shown, note])) <= _NOTE_LINES:
            shown.append(note)
    return with_the_rest(shown)


def _context(surrogate: Surrogate, rules: Rules) -> str:
    """What one rule would achieve, and what the most do."""
    (answer, baseline), whole = surrogate.baseline, surrogate.cuts.whole
    largest = surrogate.on(whole)
    r2, fidelity = largest.r2(whole.nodes), largest.tally.overall(whole.nodes)
    name = "longest list" if rules.ordered else "whole tree"
    size = f"{name} has {len(whole):,} rule{'s' * (len(whole) > 1)}"
    if caught := largest.catch(whole):
        precision, recall = (percent(float(figure.share), 0) for figure in caught)
        return f"The {size}, a recall of {recall} and a precision of {precision}."
    return (
        f"Always answering {surrogate.target.text(answer)} would "
        f"{f'come {within(surrogate)} on' if r2 else 'match'} {percent(baseline)}. The {size} "
        f"and {'explains' if r2 else 'matches'} {percent(float((r2 or fidelity).share))}."
    )


def _wrap(text: str, width: int) -> list[str]:
    return textwrap.wrap(printable(text), width, break_on_hyphens=False)


def _rule_lines(surrogate: Surrogate, rules: Rules, width: int) -> list[str]:
    scores = figure_cells(surrogate, rules)
    table = [
        ["no.", "says", "rows", fidelity_title(surrogate), "", "match", *map(printable, scores)]
    ]
    for at, rule in enumerate(rules_table(surrogate, rules).to_dict("records")):
        says = printable(surrogate.target.text(rules.says[rule["node"]]))
        table.append(
            [
                str(rule["number"]),
                says,
                f"{rule['rows']:,}",
                *match_cells(surrogate, rule),
                *(column[at] for column in scores.values()),
            ]
        )
    widths = [max(map(cell_len, column)) for column in zip(*table, strict=True)]

    def lead(cells: list[str]) -> str:
        text = ""
        for at, (cell, room) in enumerate(zip(cells, widths, strict=True)):
            pad = " " * (room - cell_len(cell))
            text += (pad + cell if at in _RIGHT_ALIGNED else cell + pad) + " " * (2 - (at == 3))
        return text

    def plain(line: Line) -> Line:
        return line._replace(clauses=[for_the_terminal(text, plain=True) for text in line.clauses])

    blank, steps = lead([""] * len(widths)), [*map(plain, outline(rules))]
    room = max(width - len(blank), _OUTLINE_WIDTH)
    # A line of a tree that ends no rule has no figures beside it, and may run the whole width.
    parts = [(line.place, line.wrapped(width if line.place is None else room)) for line in steps]
    room = max(cell_len(texts[-1]) for place, texts in [*parts, (0, ["when"])] if place is not None)
    lines = []
    for place, texts in [(-1, ["when"]), *parts]:
        figures = "" if place is None else lead(table[place + 1])
        if rules.ordered:
            lines += [figures + texts[0], *(blank + text for text in texts[1:])]
        else:
            lines += [*texts[:-1], f"{texts[-1]}{' ' * (room - cell_len(texts[-1]))}  {figures}"]
    return [line.rstrip() for line in lines]
