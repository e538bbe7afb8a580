"""Ordered lists of rules, and the routing of rows down them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from glasstree.arrays import Array, Floats, Ints
from glasstree.rules.conditions import Condition
from glasstree.rules.rules import NO_RULE, Branch, Columns, Cuts, Rules
from glasstree.rules.shape import Star
from glasstree.table.features import Feature
from glasstree.workers import BLOCK_ROWS, SERIAL, Workers, blocks

LONGEST_LIST = 64


class Rule(NamedTuple):
    """Each condition has its `credit`: its part, out of 1, in what the rule explains."""

    says: int
    conditions: tuple[Condition, ...] = ()
    credit: tuple[float, ...] = ()


@dataclass(eq=False)
class ListRules(Rules):
    """The last of the `rules` has no conditions. `usual` is the best single answer.

    The rules are the nodes from 1 on. After them comes a node for each used feature that had no
    gaps, where a row stops if the first rule that its other values leave open finds a gap there.
    """

    features: tuple[Feature, ...]
    rules: Sequence[Rule]
    usual: int

    ordered = True

    def __post_init__(self) -> None:
        self.nodes = np.arange(1, len(self.rules) + 1)
        self.tests = np.array([c.feature for rule in self.rules for c in rule.conditions], int)
        gapless = [at for at in self.used if self.features[at].may_lack]
        self.lacks = np.array([-1] * (1 + len(self.rules)) + gapless)
        self.says = np.full(len(self.lacks), self.usual)
        self.says[self.nodes] = [rule.says for rule in self.rules]
        self.shape = Star(len(self.lacks))

    @property
    def opened(self) -> list[int]:
        return [*range(1, len(self))]

    def conditions(self, node: int) -> list[Condition]:
        return [*self.rules[node - 1].conditions]

    @classmethod
    def all_stops(
        cls, several: Sequence[Self], columns: Columns, n_rows: int, workers: Workers = SERIAL
    ) -> list[Ints]:
        stops = np.empty((len(several), n_rows), np.int16)

        def route_block(block: slice) -> None:
            bits = _RowBits(several[0].features, columns, block)
            for own, rules in zip(stops, several, strict=True):
                own[block] = bits.numbered(rules._ends(bits), len(rules.shape))

        workers.map(route_block, blocks(n_rows, 4 * BLOCK_ROWS))
        return [*stops]

    def _ends(self, bits: "_RowBits") -> Iterator[tuple[int, Array]]:
        """Each node in turn, with the rows that stop there."""
        waiting = bits.every_row
        for node, rule in enumerate(self.rules, 1):
            taken = waiting
            for condition in rule.conditions:
                taken = taken & bits.left_open(condition)
            waiting = waiting & ~taken
            for condition in rule.conditions:
                if (gaps := bits.new_gaps.get(condition.feature)) is not None:
                    yield int(np.argmax(self.lacks == condition.feature)), taken & gaps
                    taken = taken & ~gaps
            yield node, taken

    def steps(self, row: Columns) -> list[str]:
        steps = []
        for node, taken in self._ends(_RowBits(self.features, row, slice(0, 1))):
            if node < len(self):
                steps.append(f"{self.text(node)}: {'yes' if taken[0] else 'no'}")
            if taken[0]:
                break
        return steps

    def branches(self) -> Iterator[Branch]:
        # Past a rule that tests only one column, no row has a gap there.
        cleared: set[int] = set()
        for node, (_, asked, _) in enumerate(self.rules, 1):
            gapless = [c.feature for c in asked if self.features[c.feature].may_lack]
            if lacking := [at for at in gapless if at not in cleared]:
                others = [
                    c.or_lacking(self.features[c.feature]) if c.feature in lacking else c
                    for c in asked
                    if [c.feature] != lacking
                ]
                yield Branch(others, NO_RULE, lacking)
            yield Branch(asked, node)
            cleared.update(gapless if len(asked) == 1 else ())

    def gains(self, sums: Array, impurity: Callable[[Array], Floats]) -> Floats:
        own = sums[self.nodes]
        reaching = impurity(np.cumsum(own[::-1], axis=0)[::-1])
        gain = reaching - impurity(own) - np.append(reaching[1:], 0)
        gain[gain <= 1e-9 * reaching] = 0
        pairs = zip(gain.tolist(), self.rules, strict=True)
        return np.array([whole * part for whole, rule in pairs for part in rule.credit], float)


class _RowBits:
    """Sets of a block's rows, eight to a byte. Lists share conditions, so each is tested once."""

    def __init__(self, features: Sequence[Feature], columns: Columns, block: slice) -> None:
        self._features, self._columns, self._block = features, columns, block
        self._values: dict[int, Array] = {}
        self._open: dict[Condition, Array] = {}
        self._n_rows = block.stop - block.start
        self.every_row = np.packbits(np.ones(self._n_rows, bool))
        # Of the features that were tested and had no gaps before, those that have some now.
        self.new_gaps: dict[int, Array] = {}

    def left_open(self, condition: Condition) -> Array:
        """The rows that meet it, or that have a new gap there."""
        if condition not in self._open:
            at = condition.feature
            holds = np.packbits(condition.holds(self._columns[at], self._read(at)))
            self._open[condition] = holds | self.new_gaps.get(at, holds)
        return self._open[condition]

    def _read(self, at: int) -> Array:
        if at not in self._values:
            feature, own = self._features[at], self._columns[at].values[self._block]
            values = np.ascontiguousarray(own, np.intp if feature.kind == "category" else float)
            if feature.may_lack and (gaps := feature.lacking(values)).any():
                self.new_gaps[at] = np.packbits(gaps)
            self._values[at] = values
        return self._values[at]

    def numbered(self, sets: Iterator[tuple[int, Array]], count: int) -> Array:
        """Each row's number, from sets that share no row. It is put together digit by digit."""
        digits = np.zeros((count.bit_length(), len(self.every_row)), np.uint8)
        for number, rows in sets:
            for digit in range(number.bit_length()):
                if number >> digit & 1:
                    digits[digit] |= rows
        numbers = np.zeros(self._n_rows, np.min_scalar_type(count))
        for rows in digits[::-1]:
            numbers += numbers
            numbers += np.unpackbits(rows, count=self._n_rows)
        return numbers


@dataclass(eq=False)
class ListCuts(Cuts):
    """Ever longer lists, the first with one rule."""

    wholes: Sequence[ListRules]

    @property
    def sizes(self) -> Ints:
        return np.array([len(each) for each in self.wholes])

    def at_most(self, rules: int) -> ListRules:
        return self.wholes[sum(len(each) <= rules for each in self.wholes) - 1]

    def opening(self, nodes: Sequence[int]) -> ListRules:
        return self.at_most(len(set(nodes)) + 1)

    def totals(self, values: Sequence[Array]) -> Array:
        pairs = zip(values, self.wholes, strict=True)
        return np.array([own[each.nodes].sum(axis=0) for own, each in pairs])

    def answering(self, translated: Callable[[Array], Array]) -> "ListCuts":
        lists = []
        for each in self.wholes:
            says = translated(each.says).tolist()
            rules = [rule._replace(says=says[node]) for node, rule in enumerate(each.rules, 1)]
            lists.append(ListRules(each.features, rules, says[0]))
        return ListCuts(lists)

    def place(self, rules: Rules) -> int:
        return int(np.searchsorted(self.sizes, len(rules)))

    def n_nodes(self, sizes: Ints | int) -> Ints | int:
        return sizes
