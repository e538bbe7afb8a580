"""What the path to a node asks of each feature, with bounds on one feature merged."""

from dataclasses import dataclass, replace
from math import inf

from glasstree.table.features import Feature
from glasstree.tree.tree import CategorySplit, NumberSplit, Tree


@dataclass(frozen=True)
class Range:
    """Values above `low` and up to `high`, and gaps if `gaps`. An infinite end is no bound."""

    feature: int
    low: float = -inf
    high: float = inf
    gaps: bool = True

    @property
    def only_gaps(self) -> bool:
        return self.low >= self.high

    def parted(self, split: NumberSplit) -> tuple["Range", "Range"]:
        return (
            replace(self, high=min(self.high, split.threshold), gaps=self.gaps and split.gaps_left),
            replace(
                self, low=max(self.low, split.threshold), gaps=self.gaps and not split.gaps_left
            ),
        )


@dataclass(frozen=True)
class Choice:
    """The categories with these codes."""

    feature: int
    codes: frozenset[int]

    def parted(self, split: CategorySplit) -> tuple["Choice", "Choice"]:
        return (
            replace(self, codes=self.codes & split.left),
            replace(self, codes=self.codes - split.left),
        )


Condition = Range | Choice


def node_conditions(tree: Tree) -> dict[int, Condition]:
    """For each node but the root, all that its path asks of the feature its parent split on."""
    conditions: dict[int, Condition] = {}
    asked: dict[int, dict[int, Condition]] = {0: {}}
    for node, split in enumerate(tree.splits):
        above = asked.pop(node)
        if split is None:
            continue
        so_far = above.get(split.feature)
        sides: tuple[Condition, Condition]
        if isinstance(split, NumberSplit):
            sides = (so_far if isinstance(so_far, Range) else Range(split.feature)).parted(split)
        else:
            every = Choice(split.feature, frozenset(range(tree.features[split.feature].gap + 1)))
            sides = (so_far if isinstance(so_far, Choice) else every).parted(split)
        for side, child in enumerate(tree.shape.children(node)):
            conditions[child] = sides[side]
            asked[child] = {**above, split.feature: sides[side]}
    return conditions


def deciding_nodes(tree: Tree, node: int) -> list[int]:
    """The nodes whose conditions make up a node's rule: the lowest one for each feature."""
    path = tree.shape.path(node)
    return list(dict(zip(tree.feature[path[:-1]].tolist(), path[1:], strict=True)).values())


def listed(feature: Feature, choice: Choice) -> tuple[bool, list[int]]:
    """Whether the choice takes "other". If so, the named codes it lacks; else those it has."""
    negated = feature.other in choice.codes
    return negated, [code for code in range(feature.other) if (code in choice.codes) != negated]
