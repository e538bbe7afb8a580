"""The cut that a user asks for."""

import warnings
from collections.abc import Mapping
from typing import NamedTuple

from glasstree.errors import GlasstreeError
from glasstree.rules.curve import rules_to_reach
from glasstree.rules.rules import Rules
from glasstree.rules.surrogate import Surrogate
from glasstree.rules.tree_rules import TreeRules
from glasstree.settings import whole_number


class Bounds(NamedTuple):
    rules: int | None = None
    depth: int | None = None


def pruned(
    surrogate: Surrogate, bounds: Bounds, shares: Mapping[str, float | None], earlier: Bounds
) -> Rules:
    """The best within `bounds`, or the smallest that reaches one of the `shares`."""
    cuts, wanted = surrogate.cuts, [each for each in shares.items() if each[1] is not None]
    if len(wanted) + (bounds != Bounds()) != 1:
        raise GlasstreeError(
            "prune takes exactly one of fidelity, r2 and recall, or else rules, depth or both."
        )
    if wanted:
        return cuts.at_most(rules_to_reach(surrogate, *wanted[0]))
    rules = None if bounds.rules is None else whole_number("rules", bounds.rules, least=1)
    if bounds.depth is None:
        cut = cuts.at_most(rules or 1)
    else:
        depth = whole_number("depth", bounds.depth, least=0)
        top = as_tree(cuts.whole, "prune(depth=)").top(depth)
        cut = top if rules is None else top.best_within(rules)
    sizes = len(cut), cut.shape.depth[cut.nodes].max()
    for name, now, before, size in zip(Bounds._fields, bounds, earlier, sizes, strict=True):
        if now is None and before is not None and size > before:
            advice = "Each prune starts from the whole tree: give both limits in one call."
            warnings.warn(f"The earlier {name}={before} no longer holds. {advice}", stacklevel=3)
    return cut


def as_tree(rules: Rules, action: str) -> TreeRules:
    if not isinstance(rules, TreeRules):
        raise GlasstreeError(f"{action} is for a tree. Resize a list with prune(rules=).")
    return rules


def node_of(rules: Rules, node: int) -> int:
    first, last = (1, len(rules)) if rules.ordered else (0, len(rules.shape) - 1)
    if whole_number("node", node, least=first) > last:
        raise GlasstreeError(f"There is no node {node}: the last is {last}.")
    return int(node)
