"""The best cut of every size, by exact dynamic programming over the tree."""

from collections.abc import Iterator

import numpy as np

from glasstree.arrays import Array, Ints
from glasstree.rules.cut import Cut
from glasstree.rules.shape import Shape

# Past this many rules, a curve steps by 1% and no longer by single rules.
_EVERY_SIZE_UP_TO = 4_096
_AT_ONCE = 128


class BestCuts:
    """The cuts of up to `most` rules whose leaves have the highest total `score`."""

    def __init__(self, shape: Shape, score: Ints, most: int | None = None) -> None:
        self._shape = shape
        # _to_left[node][k - 1] is how many of the node's k rules its left child gets.
        self._to_left: dict[int, Ints] = {}
        best: dict[int, Ints] = {}
        for node in reversed(shape.inner):
            left, right = (best.pop(at, score[at : at + 1]) for at in shape.children(node))
            best[node], self._to_left[node] = _merge(left, right, most)
            best[node][0] = score[node]
        totals = np.maximum.accumulate(best.get(0, score[:1]))
        # Only sizes that beat every smaller one are worth offering.
        self._useful = 1 + np.flatnonzero(np.diff(totals, prepend=-1) > 0)

    def at_most(self, rules: int) -> Cut:
        opened = np.zeros(len(self._shape), bool)
        size = self._useful[self._useful <= rules][-1:]
        opened[[node for node, _ in self.openings(size)]] = True
        return Cut(self._shape, opened)

    @property
    def sizes(self) -> Ints:
        """The sizes along the curve of fidelity, from one rule to the most."""
        large = self._useful[self._useful > _EVERY_SIZE_UP_TO][::-1]
        _, stepped = np.unique((np.log(large) * 100).astype(int), return_index=True)
        return np.concatenate([self._useful[self._useful <= _EVERY_SIZE_UP_TO], large[stepped]])

    def totals(self, values: Array, sizes: Ints) -> Array:
        """The sum of `values` over the rules of the best cut of each size."""
        totals = np.repeat(values[:1], len(sizes), axis=0)
        for node, cuts in self.openings(sizes):
            left, right = self._shape.children(node)
            totals[cuts] += values[left] + values[right] - values[node]
        return totals

    def openings(self, sizes: Ints) -> Iterator[tuple[int, Ints]]:
        """Each node that some cut opens, with those cuts' positions in `sizes`."""
        waiting = [(0, np.arange(len(sizes)), sizes)]
        while waiting:
            node, cuts, rules = waiting.pop()
            cuts, rules = cuts[rules > 1], rules[rules > 1]
            if len(cuts):
                yield node, cuts
                left, right = self._shape.children(node)
                share = self._to_left[node][rules - 1]
                waiting += [(left, cuts, share), (right, cuts, rules - share)]


def _merge(left: Array, right: Array, most: int | None) -> tuple[Array, Array]:
    """Share out each number of rules between two children. Index `k - 1` scores `k` rules."""
    swapped = len(left) > len(right)
    short, long = (right, left) if swapped else (left, right)
    size = len(short) + len(long)
    best, to_short = np.full(size, -1, np.int64), np.ones(size, np.int32)
    best[1 : 1 + len(long)] = long + short[0]
    for first in range(1, len(short), _AT_ONCE):
        # Read back with shorter lines, each line moves one place on, and a column is one size.
        some = short[first : first + _AT_ONCE]
        width = len(some) + len(long)
        sums = np.full((len(some), width), -1, np.int64)
        np.add(some[:, None], long, out=sums[:, : len(long)])
        sums = sums.ravel()[: -len(some)].reshape(len(some), width - 1)
        sizes, offered = slice(first + 1, first + width), sums.max(axis=0)
        np.copyto(to_short[sizes], sums.argmax(axis=0) + first + 1, "unsafe", offered > best[sizes])
        np.maximum(best[sizes], offered, out=best[sizes])
    return best[:most], np.arange(1, size + 1) - to_short if swapped else to_short


def without_idle_splits(shape: Shape, score: Ints) -> Cut:
    """Fold every subtree that scores no more than its root would alone."""
    return Cut(shape, shape.sum_up(np.where(shape.splits, 0, score)) > score)
