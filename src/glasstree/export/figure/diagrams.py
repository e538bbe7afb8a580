"""How rows come to their rules: a tree's branches, or the flow down a list.

`lines` are the heights at which the table's rules begin and end.
"""

from typing import Any

import numpy as np

from glasstree.arrays import Floats
from glasstree.export.figure.marks import MUTED, wrapped, write
from glasstree.export.palette import class_colors, node_colors
from glasstree.rules.rules import Rules
from glasstree.rules.surrogate import Surrogate
from glasstree.rules.tree_rules import TreeRules
from glasstree.target.rounding import percent

# Where the rules' circles stand.
TREE_END, FLOW_END = 3.15, 1.75
_STREAM = 0.9


def draw_tree(axes: Any, surrogate: Surrogate, rules: TreeRules, lines: list[float]) -> None:
    """Each split sits on the line between its two branches' rules, where no other label can be."""
    shape, cut, colors = rules.tree.shape, rules.cut, node_colors(surrogate)
    step = min(1.3 / max(shape.depth[cut.rules].max(), 1), 0.35)
    places: dict[int, tuple[float, float]] = {}
    for node in np.flatnonzero(cut.visible).tolist():
        share = surrogate.tally.share[node]
        if cut.splitting[node]:
            x = 0.35 + step * shape.depth[node]
            y, start = (
                lines[np.searchsorted(cut.rules, shape.children(node)[1])],
                x + _radius(share),
            )
            question = wrapped(rules.tree.question(node)[:200], int((TREE_END - start - 0.2) * 17))
            write(
                axes, start + 0.05, y, "\n".join(question[:2]) + "…" * (len(question) > 2), size=7
            )
        else:
            at = np.searchsorted(cut.rules, node)
            x, y = TREE_END, (lines[at] + lines[at + 1]) / 2
        places[node] = x, y
        if node:
            from_x, from_y = places[int(shape.parent[node])]
            style = {"color": colors[node], "alpha": 0.45, "lw": max(8 * share, 0.6)}
            axes.plot([from_x, from_x, x], [from_y, y, y], solid_capstyle="butt", **style)
        _pie(axes, surrogate, (x, y), node, colors[node])


def draw_flow(axes: Any, surrogate: Surrogate, rules: Rules, lines: list[float]) -> None:
    """The rows run down as one stream, and each rule draws off its own."""
    shares: Floats = surrogate.tally.share[rules.nodes]
    colors, left = node_colors(surrogate), np.cumsum(shares[::-1])[::-1]
    for at, node in enumerate(rules.nodes.tolist()):
        y, width = (lines[at] + lines[at + 1]) / 2, _STREAM * shares[at]
        inner, half = 0.55 + _STREAM * left[at], max(0.08 * shares[at], 0.005)
        outer = inner - max(width, 0.01)
        xs = [outer, outer, FLOW_END, FLOW_END, inner, inner]
        ys = [lines[0], y + half, y + half, y - half, y - half, lines[0]]
        axes.fill(xs, ys, color=colors[node], alpha=0.45, lw=0)
        _pie(axes, surrogate, (FLOW_END, y), node, colors[node])
        write(axes, 0.5, lines[at] + 0.08, percent(left[at], 0), size=6.5, color=MUTED, ha="right")


def _radius(share: float) -> float:
    return float(max(0.16 * np.sqrt(share), 0.025))


def _pie(axes: Any, surrogate: Surrogate, at: tuple[float, float], node: int, own: str) -> None:
    from matplotlib.patches import Wedge

    slices, mix, angle = class_colors(surrogate.target), surrogate.tally.weights[node], -90.0
    for label in np.flatnonzero(mix).tolist():
        start, angle = angle, angle + 360 * mix[label] / mix.sum()
        color, radius = (
            slices[label] if len(slices) > 1 else own,
            _radius(surrogate.tally.share[node]),
        )
        axes.add_artist(Wedge(at, radius, start, angle, color=color, lw=0, zorder=3))
