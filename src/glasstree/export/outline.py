"""The rules as lines of text: a tree as an outline, in which no condition repeats, or a list."""

import textwrap
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from glasstree.rules.conditions import Choice
from glasstree.rules.rules import Rules
from glasstree.rules.tree_rules import TreeRules
from glasstree.rules.wording import condition_text, name_text, question_text, values_named

# A set with more values than this is named only once: in a list, and at a split.
_LONG_SET, _LONG_AT_A_SPLIT = 4, 2
_INDENT, _NARROWEST = "  ", 24


class Line(NamedTuple):
    """The line that ends a rule has its `place` among the rules."""

    place: int | None
    depth: int
    clauses: list[str]

    def wrapped(self, width: int) -> list[str]:
        """Lines break between clauses, and inside one only where it is too long alone."""
        indent, lines = _INDENT * self.depth, [self.clauses[0]]
        room = max(width - len(indent), _NARROWEST)
        for clause in self.clauses[1:]:
            joined = f"{lines[-1]} and {clause}"
            lines[-1:] = [joined] if len(joined) <= room else [lines[-1], f"and {clause}"]
        options = {"break_on_hyphens": False, "break_long_words": False}
        parts = (textwrap.wrap(line, room, subsequent_indent=" " * 4, **options) for line in lines)  # type: ignore[arg-type]
        return [indent + part for each in parts for part in each]


def outline(rules: Rules) -> Iterator[Line]:
    if isinstance(rules, TreeRules) and len(rules) > 1:
        return _of_tree(rules)
    return _of_list(rules)


def _of_tree(rules: TreeRules) -> Iterator[Line]:
    tree, places = rules.tree, {node: at for at, node in enumerate(rules.nodes.tolist())}
    for node in np.flatnonzero(rules.cut.visible)[1:].tolist():
        asked = tree.step(node)
        feature = rules.features[asked.feature]
        text = question_text(feature, asked)
        # The second branch takes what the first left, so it need not list that again.
        if node != tree.shape.parent[node] + 1 and values_named(feature, asked) > _LONG_AT_A_SPLIT:
            gaps = isinstance(asked, Choice) and feature.gap in asked.codes
            text = f"any other {name_text(feature)}{', or missing' * gaps}"
        yield Line(places.get(node), int(tree.shape.depth[node]) - 1, [text])


def _of_list(rules: Rules) -> Iterator[Line]:
    first: dict[str, int] = {}
    for at, node in enumerate(rules.nodes.tolist()):
        clauses = []
        for asked in rules.conditions(node):
            feature = rules.features[asked.feature]
            clauses.append(text := condition_text(feature, asked))
            if values_named(feature, asked) > _LONG_SET and first.setdefault(text, at) != at:
                clauses[-1] = f"{name_text(feature)} as in rule {first[text] + 1}"
        yield Line(at, 0, clauses or rules.clauses(node))
