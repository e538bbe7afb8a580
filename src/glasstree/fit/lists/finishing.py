"""From a list over bins to rules in the table's own units."""

from collections.abc import Sequence
from math import inf

import numpy as np

from glasstree.arrays import Floats, Hashes, Mask
from glasstree.fit.lists.draft import ALL_BITS
from glasstree.fit.lists.moves import Bench, Tried
from glasstree.fit.thresholds import Edges
from glasstree.rules.conditions import Choice, Condition, Range
from glasstree.rules.lists import Rule
from glasstree.table.features import Feature

_ORDERING_ROWS = 3_000


def finished(
    bench: Bench,
    tried: Tried,
    features: Sequence[Feature],
    columns: Sequence[tuple[int, Edges | None]],
) -> list[Rule]:
    """`columns` has each one's feature and edges. A rule's most telling condition comes first."""
    draft, rules = tried.draft, []
    for rule, credit in enumerate(_credit(bench, tried)):
        slots = [s for s in np.argsort(-credit, kind="stable") if draft.column[rule, s] >= 0]
        asked = [
            as_condition(features, columns[draft.column[rule, slot]], draft.allowed[rule, slot])
            for slot in slots
        ]
        rules.append(Rule(int(draft.says[rule]), tuple(asked), tuple(credit[slots].tolist())))
    return rules


def by_catch(bench: Bench, tried: Tried) -> Tried:
    """Rules that all flag one class mean the same in any order. Each next one catches the most."""
    draft, sample = tried.draft, bench.sample
    wanted = sample.members[draft.says[0]] & np.bitwise_and.reduce(draft.holds, axis=1)
    rows = np.unpackbits(wanted.view(np.uint8), 1, len(sample.labels), "little").view(bool)
    among = np.flatnonzero(rows.any(axis=0))
    among = among[:: len(among) // _ORDERING_ROWS + 1]
    rows, weights, left, order = rows[:, among], sample.weights[among], [*range(tried.size - 1)], []
    while left:
        order.append(left.pop(int((rows[left] @ weights).argmax())))
        weights[rows[order[-1]]] = 0
    ordered = bench.tried(draft.picked([*order, tried.size - 1]))
    return tried if ordered.too_small else ordered


def _credit(bench: Bench, tried: Tried) -> Floats:
    """By rule and slot: its part in narrowing the rule, going by the factor that it takes off."""
    holds = tried.draft.holds
    covered = np.bitwise_and.reduce(holds, axis=1)
    taken = np.bitwise_or.accumulate(covered, axis=0)
    reach = np.vstack([np.full_like(taken[:1], ALL_BITS), ~taken[:-1]])

    def count(bits: Hashes) -> Floats:
        return np.array([int.from_bytes(own.tobytes()).bit_count() + 1.0 for own in bits])

    own = count(reach & covered)
    credit = np.zeros(holds.shape[:2])
    for slot in range(holds.shape[1]):
        others = np.bitwise_and.reduce(np.delete(holds, slot, axis=1), axis=1)
        credit[:, slot] = np.log(count(reach & others) / own) + 1e-6
    credit *= tried.draft.column >= 0
    return np.asarray(np.round(credit / credit.sum(axis=1, keepdims=True).clip(min=1e-12), 6))


def as_condition(
    features: Sequence[Feature], column: tuple[int, Edges | None], allowed: Mask
) -> Condition:
    at, edges = column
    if edges is None:
        return Choice(at, frozenset(np.flatnonzero(allowed[: features[at].gap + 1]).tolist()))
    gap = len(edges.values) + 1
    bins, ends = np.flatnonzero(allowed[:gap]), [-inf, *edges.values.tolist(), inf]
    if not len(bins):
        return Range(at, inf)
    return Range(at, ends[bins[0]], ends[bins[-1] + 1], bool(allowed[gap]))
