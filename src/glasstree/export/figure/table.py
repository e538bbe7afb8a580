"""A figure's sheet: the headline, and a line for each rule beside its diagram."""

import io
from itertools import accumulate
from typing import Any

from glasstree.errors import GlasstreeError, optional
from glasstree.export.figure.diagrams import FLOW_END, TREE_END, draw_flow, draw_tree
from glasstree.export.figure.marks import MUTED, WASH, WEAK, wrapped, write
from glasstree.export.palette import node_colors
from glasstree.export.tables import rules_table
from glasstree.export.text import (
    fidelity_title,
    figure_cells,
    figure_notes,
    match_cells,
    reading_note,
    verdict_note,
)
from glasstree.rules.headline import cautions, claim
from glasstree.rules.rules import Rules
from glasstree.rules.surrogate import Surrogate
from glasstree.rules.tree_rules import TreeRules
from glasstree.rules.wording import condition_text, printable

MOST_RULES, _MOST_NAMES = 300, 40
_WIDTH, _LINE, _TITLE_LINE = 11.0, 0.15, 0.22
# From the end of the diagram.
_NODE, _SAYS, _ROWS, _FIDELITY, _RULE = 0.25, 0.63, 1.75, 2.35, 3.6
_FIGURES_WIDTH = 1.5


def to_figure(surrogate: Surrogate, shown: Rules) -> Any:
    if len(shown) > MOST_RULES:
        raise GlasstreeError(f"A figure holds {MOST_RULES} rules at most. Prune the tree first.")
    rules = rules_table(surrogate, shown).to_dict("records")
    colors, figures = node_colors(surrogate), figure_cells(surrogate, shown)
    left = FLOW_END if shown.ordered else TREE_END
    when = left + _RULE + _FIGURES_WIDTH * bool(figures)
    texts = [_text(shown, node) for node in shown.nodes.tolist()]
    for at, rule in enumerate(rules):
        rule["when"] = wrapped(texts[at], int(16 * (_WIDTH - when)))
        rule["match"] = match_cells(surrogate, rule)
        rule["says"] = wrapped(surrogate.target.text(shown.says[rule["node"]]), 14)
        rule["figures"] = [
            f"{name} " * bool(place) + cells[at]
            for place, (name, cells) in enumerate(figures.items())
        ]
    title = wrapped(claim(surrogate, shown), 118)
    warned = wrapped(" ".join([*surrogate.origin.warnings, *cautions(surrogate, shown)]), 170)
    notes = [*reading_note(surrogate, shown), verdict_note(surrogate, len(shown))]
    if texts != [rule["rule"] for rule in rules]:
        notes.append(
            f"Lists of over {_MOST_NAMES} categories are cut short. A page has them whole."
        )
    notes = [line for note in [*notes, *figure_notes(surrogate)] for line in wrapped(note, 205)]
    below = 0.15 + _TITLE_LINE * len(title)
    top = below + _LINE * len(warned) + 0.63
    depths = (max(*(len(rule[part]) for part in ("when", "says", "figures")), 2) for rule in rules)
    lines = list(accumulate((depth * _LINE + 0.14 for depth in depths), initial=top))
    height = lines[-1] + 0.3 + _LINE * len(notes)
    figure = optional("matplotlib.figure", "A figure").Figure((_WIDTH, height))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, _WIDTH), ylim=(height, 0))
    axes.axis("off")

    write(axes, 0.2, 0.17, "\n".join(title), size=11, weight="bold", va="top")
    write(axes, 0.2, below + 0.03, "\n".join(warned), color=WEAK, va="top")
    about = " · ".join(filter(None, [surrogate.origin.model, surrogate.origin.data]))
    write(axes, 0.2, top - 0.5, printable(about), color=MUTED)
    titles = {
        _NODE: "Rule",
        _SAYS: "Says",
        _ROWS: "Rows",
        _FIDELITY: fidelity_title(surrogate).title(),
    }
    titles |= {_RULE: printable(next(iter(figures), ""))[:30], when - left: "When"}
    titles[0.2 - left] = "Rows still left" if shown.ordered else "Upper branch: yes"
    for x, head in titles.items():
        write(axes, left + x, top - 0.12, head, color=MUTED)
    for at, rule in enumerate(rules):
        if at % 2 == 0:
            band = [left + _NODE - 0.08, _WIDTH - 0.15]
            axes.fill_between(band, lines[at], lines[at + 1], color=WASH, lw=0)
        y = (lines[at] + lines[at + 1]) / 2
        _draw_rule(axes, rule, left, y, colors[rule["node"]])
        write(axes, when, y, "\n".join(rule["when"]), size=7.5, linespacing=1.3)
    if isinstance(shown, TreeRules):
        draw_tree(axes, surrogate, shown, lines)
    else:
        draw_flow(axes, surrogate, shown, lines)
    write(axes, 0.2, lines[-1] + 0.18, "\n".join(notes), color=MUTED, size=7, va="top")
    return figure


def _text(rules: Rules, node: int) -> str:
    asked = (
        condition_text(rules.features[c.feature], c, _MOST_NAMES) for c in rules.conditions(node)
    )
    return " and ".join(asked) or rules.text(node)


def rendered(figure: Any, extension: str) -> bytes:
    if extension.lower() not in (".png", ".svg", ".pdf"):
        raise GlasstreeError(f"A figure is written as .png, .svg or .pdf, not {extension!r}.")
    buffer = io.BytesIO()
    figure.savefig(buffer, format=extension[1:].lower(), dpi=160)
    return buffer.getvalue()


def _draw_rule(axes: Any, rule: dict[Any, Any], left: float, y: float, color: str) -> None:
    axes.plot(left + _SAYS + 0.04, y, "s", color=color, markersize=6)
    write(axes, left + _SAYS + 0.14, y, "\n".join(rule["says"]), weight="bold")
    write(axes, left + _NODE, y, str(rule["number"]), color=MUTED)
    write(axes, left + _ROWS, y, f"{rule['rows']:,}")
    share, aside, verdict = rule["match"]
    write(axes, left + _FIDELITY, y - _LINE / 2, f"{share} {aside}")
    judged = verdict + " match" * (verdict in ("reliable", "weak"))
    write(axes, left + _FIDELITY, y + _LINE / 2, judged, color=WEAK if verdict == "weak" else MUTED)
    write(axes, left + _RULE, y, "\n".join(rule["figures"]), size=7, linespacing=1.3)
