"""Features as the engine takes them, and its rules back in the features' own terms.

It knows only numbers and sets. An ordered category is a number to it. A number with special values
is two features: the number, in which those are gaps, and a category that tells them apart.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from math import inf

import numpy as np

from glasstree.arrays import Ints
from glasstree.rules.conditions import Choice, Condition, Range
from glasstree.rules.lists import ListCuts, ListRules, Rule
from glasstree.rules.rules import Cuts
from glasstree.rules.tree import CategorySplit, NumberSplit, Split
from glasstree.rules.tree_rules import TreeCuts
from glasstree.table.columns import Column
from glasstree.table.features import Feature


class Encoding:
    """The engine's feature `at` comes from the real one `parent[at]`."""

    def __init__(self, real: tuple[Feature, ...], usable: Mapping[int, Column]) -> None:
        self._real, self.parent = real, [*range(len(real))]
        features, self.columns = [*real], dict(usable)
        for at, column in usable.items():
            own = real[at]
            if own.ordered:
                features[at] = Feature(own.name, "number", own.has_gaps)
                ranks = np.where(column.values < own.other, column.values, np.nan)
                self.columns[at] = Column(own.name, "number", ranks)
            elif own.special:
                codes = own.special_codes(column)
                cases = Feature(own.name, "category", own.has_gaps, (*range(len(own.special) + 1),))
                features[at] = Feature(own.name, "number", True, stored_as=own.stored_as)
                self.columns[at] = replace(column, values=own.quantities(column))
                codes[np.isnan(column.numbers())] = cases.gap
                self.columns[len(features)] = Column(own.name, "category", codes, cases.categories)
                features.append(cases)
                self.parent.append(at)
        self.features = tuple(features)

    def sources(self, sources: Ints) -> Ints:
        return sources if len(self.features) == len(self._real) else sources[:, self.parent]

    def restored(self, cuts: Cuts) -> Cuts:
        if self.features == self._real:
            return cuts
        if isinstance(cuts, TreeCuts):
            splits = tuple(split and self._split(split) for split in cuts.tree.splits)
            return TreeCuts(replace(cuts.tree, features=self._real, splits=splits))
        assert isinstance(cuts, ListCuts)
        return ListCuts(
            [
                ListRules(self._real, [*map(self._rule, each.rules)], each.usual)
                for each in cuts.wholes
            ]
        )

    def conditions(self, asked: Iterable[Condition]) -> tuple[Condition, ...]:
        """Those on the two halves of one feature become one."""
        joined: dict[int, Condition] = {}
        for each in map(self._condition, asked):
            earlier = joined.get(each.feature)
            both = isinstance(earlier, Range) and isinstance(each, Range)
            joined[each.feature] = earlier.within(each) if both else each  # type: ignore[union-attr, arg-type]
        return tuple(joined.values())

    def _rule(self, rule: Rule) -> Rule:
        asked, owners = (
            self.conditions(rule.conditions),
            [self.parent[c.feature] for c in rule.conditions],
        )
        credit = (
            sum(part for part, at in zip(rule.credit, owners, strict=True) if at == c.feature)
            for c in asked
        )
        return Rule(rule.says, asked, tuple(min(part, 1.0) for part in credit))

    def _condition(self, asked: Condition) -> Condition:
        at = self.parent[asked.feature]
        own = self._real[at]
        if own.ordered and isinstance(asked, Range):
            codes = (code for code in range(own.other) if asked.low < code <= asked.high)
            return Choice(at, frozenset([*codes, *[own.gap] * (asked.gaps and own.has_gaps)]))
        if not own.special:
            return asked
        every = frozenset(value for value, _ in own.special)
        if isinstance(asked, Range):
            taken = every if asked.gaps else frozenset()
            return replace(
                asked, gaps=asked.gaps and own.has_gaps, special=taken, barred=every - taken
            )
        taken = frozenset(
            value for code, (value, _) in enumerate(own.special, 1) if code in asked.codes
        )
        gaps = own.has_gaps and self.features[asked.feature].gap in asked.codes
        return Range(at, -inf if 0 in asked.codes else inf, inf, gaps, taken, every - taken)

    def _split(self, split: Split) -> Split:
        if not (own := self._real[self.parent[split.feature]]).ordered and not own.special:
            return split
        left = self._condition(
            Choice(split.feature, split.left)
            if isinstance(split, CategorySplit)
            else Range(split.feature, high=split.threshold, gaps=split.gaps_left)
        )
        if isinstance(left, Choice):
            return CategorySplit(left.feature, left.codes)
        threshold = -inf if left.no_quantity else left.high
        return NumberSplit(left.feature, threshold, left.gaps, left.special, left.barred)
