"""Short descriptions of where something goes wrong far more often than elsewhere.

Blind spots, the model's errors, changes between two models and `evaluate` all find theirs here.
"""

from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from glasstree.arrays import Array, Floats, Ints, Mask
from glasstree.fit.segments import Described, Search, Stakes, evidence, usual_price
from glasstree.pipeline.context import Context
from glasstree.pipeline.independence import independent_rows, share_among, unit_numbers
from glasstree.rules.conditions import Condition
from glasstree.rules.filters import filter_text
from glasstree.rules.findings import Missable, Segment
from glasstree.rules.interval import ratio
from glasstree.rules.privacy import is_secret, private_text
from glasstree.table.columns import Column
from glasstree.target.classes import Classes
from glasstree.target.faults import Fault

_ROUNDS, _SEARCHED_ROWS, _SEARCHED_CELLS = 7, 50_000, 2_000_000
# How often the odds of a probability are scaled, to bring their sum near the observed one.
_SCALINGS = 6
# A segment has this many times the odds of going wrong that the rest has.
_LIFT = 1.5
# The evidence that it needs: from all rows, beyond its price; or from held-out rows alone.
_BEYOND_PRICE, _CONFIRMED = 1.8, 2.9
# After the first, a segment must hold this share of all misses. This share of its own must be new,
# or else its odds so many times those of the segments around it.
_SLIVER, _NEW, _SHARPER = 0.01, 0.35, 2.5
# In standard errors of evidence: an allowance for bad luck, and for an imperfect search.
_BAD_LUCK = 2.4


@dataclass(frozen=True, eq=False)
class Found:
    """`inside` marks the rows that meet the conditions."""

    segment: Segment
    conditions: tuple[Condition, ...]
    inside: Mask


class Searched(NamedTuple):
    """What matters most comes first."""

    found: list[Found]
    missable: Missable

    @property
    def segments(self) -> tuple[Segment, ...]:
        return tuple(each.segment for each in self.found)

    def private(self, context: Context, named: Set[int]) -> "Searched":
        """Without the categories of any feature that is not `named`."""
        features = context.features

        def hidden(found: Found) -> Found:
            if not any(is_secret(features, asked, named) for asked in found.conditions):
                return found
            text = private_text(features, found.conditions, named)
            return replace(found, segment=replace(found.segment, description=text, filter=None))

        return self._replace(found=[*map(hidden, self.found)])


class _Trial(NamedTuple):
    """Rows that stand for the fitted ones, then for the held-out ones. Weights are rescaled."""

    rows: Ints
    n_searched: int
    weight: Floats
    unit: Ints | None


def find_segments(
    context: Context,
    faults: Sequence[Fault],
    fitted: Ints,
    scored: Ints,
    *,
    columns: Set[int] | None = None,
    every_row: bool = False,
) -> Searched:
    """They are sought among the `fitted` rows, and measured on the `scored` ones.

    With `every_row`, they are counted on both, and have no interval.
    """
    usable = {at: c for at, c in context.usable.items() if columns is None or at in columns}
    heldout = scored[context.rows.units.heldout[scored]]
    measured = np.append(fitted, heldout) if every_row else scored
    found, trials = [], [_trial(context, each, fitted, heldout, len(usable)) for each in faults]
    for fault, trial in zip(faults, trials, strict=True):
        for described, inside in _confirmed(context, fault, trial, usable, len(faults)):
            if segment := _measured(context, fault, described, inside, measured):
                exact = every_row or not len(heldout)
                segment = replace(segment, interval=None) if exact else segment
                found.append((Found(segment, described.conditions, inside), fault))
    weight = np.zeros(len(context.rows))
    weight[fitted], weight[scored] = context.rows.weight[fitted], context.rows.weight[scored]
    kept = sorted(_once_each(found, weight), key=lambda each: -each.segment.excess)
    return Searched(kept, _missable(context, faults, trials[0], measured, len(context.usable)))


def _once_each(found: list[tuple[Found, Fault]], weight: Floats) -> list[Found]:
    """Residuals that are merely wide give a segment for both signs, and so does the rest beside a
    biased one. So each must still stand out without the rows of smaller ones of the other sign.
    """

    def doubt(each: tuple[Found, Fault]) -> tuple[bool, int]:
        own = each[0].segment
        return (own.instead_of - own.model_says) * (own.beyond or 0) < 0, own.rows

    kept: list[tuple[Found, Fault]] = []
    for each, fault in sorted(found, key=doubt):
        others = [one.inside for one, its in kept if its is not fault]
        left = weight * ~np.any([weight < 0, *others], axis=0)
        distinct = left @ each.inside > _NEW * (weight @ each.inside) and left @ ~each.inside > 0
        if not others or (
            distinct and _matters(left, fault.wrong, fault.expected, each.inside, [])
        ):
            kept.append((each, fault))
    return [each for each, _ in kept]


def _trial(context: Context, fault: Fault, fitted: Ints, heldout: Ints, width: int) -> _Trial:
    """Of a large table, as many rows that went wrong as others: they tell the most."""
    rows, most = context.rows, min(_SEARCHED_ROWS, max(_SEARCHED_CELLS // max(width, 1), 2_000))
    parts, weights, sought = [], [], fault.wrong if fault.hint is None else fault.hint
    for some, wrong in ((fitted, sought), (heldout, fault.wrong)):
        sides = sorted([some[wrong[some]], some[~wrong[some]]], key=len)
        for side, room in zip(
            sides, (most // 2, most - min(len(sides[0]), most // 2)), strict=True
        ):
            parts.append(rows.few_of(side, room))
            weights.append(rows.weight[parts[-1]] * len(side) / max(len(parts[-1]), 1))
    chosen = np.concatenate(parts)
    unit = unit_numbers(rows, chosen, context.holdout)
    return _Trial(chosen, len(parts[0]) + len(parts[1]), np.concatenate(weights), unit)


def _in_independent_rows(degree: Floats, weight: Floats, unit: Ints | None) -> Floats:
    """The weights, scaled so that their sums vary as counts of rows that are right or wrong do."""
    mean = float(np.average(degree, weights=weight)) if len(weight) else 0
    if not (spread := np.average((degree - mean) ** 2, weights=weight) if len(weight) else 0):
        return weight / (weight.mean() if len(weight) else 1)
    rows = independent_rows([degree], weight, unit) * mean * (1 - mean) / spread
    return np.asarray(weight * rows / weight.sum())


def _stakes(degree: Floats, weight: Floats, cell: Ints, chance: Floats | None) -> Stakes:
    """A row is expected to go wrong as often as those of its `cell` do.

    If it has a `chance` of its own, the odds of that are scaled to match the cell.
    """
    wrong = weight * degree
    seen, rows = (np.bincount(cell, each) for each in (wrong, weight))
    expected = ratio(seen, rows)[cell] if chance is None else chance
    for _ in range(0 if chance is None else _SCALINGS):
        due = np.bincount(cell, weight * expected)
        odds = (_odds(seen, rows) / _odds(due, rows))[cell] * _odds(expected, 1)
        expected = odds / (1 + odds)
    return Stakes(weight, wrong, weight * expected)


def _odds(part: Array, whole: Array | float) -> Floats:
    return np.asarray((part + 1e-9) / (np.maximum(whole - part, 0) + 1e-9))


def _confirmed(
    context: Context, fault: Fault, trial: _Trial, usable: dict[int, Column], n_faults: int
) -> list[tuple[Described, Mask]]:
    """Each is the best for the misses that the earlier ones leave unexplained."""
    rows, first = trial.rows, slice(trial.n_searched)
    degree = fault.degree[rows].astype(float)
    sought = degree[first] if fault.hint is None else fault.hint[rows[first]].astype(float)
    if not usable or not len(sought) or not np.ptp(sought):
        return []
    weight = _in_independent_rows(degree, trial.weight, trial.unit)
    units = None if trial.unit is None else trial.unit[first]
    searched = _in_independent_rows(sought, trial.weight[first], units)
    training = context.training_set(
        rows[first], np.zeros(len(sought), np.int32), Classes.numbered(1)
    )
    encoding = context.encoding
    columns = {at: c for at, c in training.columns.items() if encoding.parent[at] in usable}
    search = Search(replace(training, columns=columns))
    held = np.arange(len(rows)) >= trial.n_searched
    cell, wrong = held.astype(np.intp), fault.wrong[rows]
    chance = None if fault.expected is None else fault.expected[rows]
    chance_sought = None if chance is None else chance[first]
    found: list[tuple[Described, Mask]] = []
    for _ in range(_ROUNDS):
        if not (described := search.best(_stakes(sought, searched, cell[first], chance_sought))):
            break
        described = described._replace(conditions=encoding.conditions(described.conditions))
        inside = meeting(context, described.conditions)
        stakes, own = np.array(_stakes(degree, weight, cell, chance)), inside[rows]
        # Rows that were not searched temper a lucky find. Without any, it takes more.
        luck = np.log(n_faults * (2 - held.any())) + np.array(
            [described.price + _BEYOND_PRICE, _CONFIRMED]
        )
        if not (_evidence(stakes, own, held, trial) > luck).any():
            break
        if _matters(weight, wrong, chance, own, [each[rows] for _, each in found]):
            # An earlier segment may have been a looser account of this one.
            found = [e for e in found if _matters(weight * ~own, wrong, chance, e[1][rows], [])]
            found.append((described, inside))
        cell = np.unique(2 * cell + own, return_inverse=True)[1]
    return found


def meeting(context: Context, conditions: Sequence[Condition]) -> Mask:
    inside = np.ones(len(context.rows), bool)
    for condition in conditions:
        column = context.usable[condition.feature]
        values = column.values if column.kind == "category" else column.numbers()
        inside &= condition.holds(column, values)
    return inside


def _evidence(stakes: Floats, inside: Mask, held: Mask, trial: _Trial) -> Floats:
    """Of all rows, and of the held-out ones. It is less where the heavy units gather inside."""

    def heaviness(some: Mask) -> Floats:
        own: Array = trial.weight * some
        own = own if trial.unit is None else np.bincount(trial.unit, own)
        return ratio(own @ own, own.sum())

    # A sample of a large table has light misses, which says nothing of the segment.
    doubt = np.fmax(heaviness(inside) / heaviness(np.ones(len(inside), bool)), 1)
    gained = [evidence(stakes @ (inside & some), stakes @ some) for some in (held | ~held, held)]
    return np.asarray(np.array(gained) / doubt)


def _matters(
    weight: Floats, wrong: Mask, chance: Floats | None, inside: Mask, earlier: list[Mask]
) -> bool:
    """Beside `earlier` segments, it must bring misses of its own or be far worse than they are."""
    misses = weight * wrong

    def odds(some: Mask) -> float:
        due = 1 if chance is None else _odds((weight * chance) @ some, weight @ some)
        return float(_odds(misses @ some, weight @ some) / due)

    if not misses @ inside or odds(inside) < _LIFT * odds(~inside):
        return False
    known = np.any([np.zeros_like(inside), *earlier], axis=0)
    new = misses @ (inside & ~known) >= _NEW * (misses @ inside)
    new &= odds(inside & ~known) >= _LIFT * odds(~inside & ~known)
    around = (each for each in earlier if misses @ (inside & each) >= _NEW * (misses @ inside))
    sharper = odds(inside) >= _SHARPER * max(map(odds, around), default=odds(known))
    return not earlier or bool(misses @ inside >= _SLIVER * misses.sum() and (new or sharper))


def _measured(
    context: Context, fault: Fault, described: Described, inside: Mask, scored: Ints
) -> Segment | None:
    """None if the scored rows do not bear the segment out."""
    rows, weight, wrong = context.rows, context.rows.weight, fault.wrong
    own, rest = scored[inside[scored]], scored[~inside[scored]]
    misses, others = own[wrong[own]], weight[rest] @ wrong[rest]
    unit = unit_numbers(rows, own, context.holdout)
    rate, elsewhere = share_among(wrong[own], weight[own], unit), ratio(others, weight[rest].sum())
    due = (
        elsewhere
        if fault.expected is None
        else ratio(weight[own] @ fault.expected[own], weight[own].sum())
    )
    if not rate.share > due:
        return None
    share = weight[misses].sum() / (weight[misses].sum() + others)
    if fault.beyond is None and fault.expected is None:
        both = context.target.mostly(fault.said[misses], fault.instead[misses], weight[misses])
    else:
        # The means of the large residuals alone would overstate the segment's.
        both = _means(fault.said[own], fault.instead[own], weight[own])
    if fault.expected is not None:
        share *= 1 - due / rate.share
        rate = share_among(fault.instead[own], weight[own], unit)
    features, conditions = context.features, described.conditions
    return Segment(
        description=private_text(features, conditions, context.usable.keys()),
        rows=round((inside * (1 if rows.stands_for is None else rows.stands_for)).sum()),
        scored=len(own),
        rate=float(rate.share),
        interval=(float(rate.low), float(rate.high)),
        share=float(share),
        model_says=both[0],
        instead_of=both[1],
        beyond=fault.beyond,
        elsewhere=float(elsewhere) if fault.expected is None else None,
        filter=filter_text(features, conditions, rows.table),
    )


def _means(first: Array, second: Array, weight: Floats) -> tuple[float, float]:
    return float(np.average(first, weights=weight)), float(np.average(second, weights=weight))


def _missable(
    context: Context, faults: Sequence[Fault], trial: _Trial, scored: Ints, width: int
) -> Missable:
    """For a segment of two conditions, which is found nine times in ten if it is any larger."""
    weight, n_rows = context.rows.weight[scored], context.survey.n_rows
    # A score's two signs count together, and a probability's two outcomes are one.
    fault = faults[0]
    wrong = np.any(
        [each.wrong[scored] for each in faults[: 2 - (fault.expected is not None)]], axis=0
    )
    usual = float(np.nan_to_num(ratio(weight @ wrong, weight.sum())))
    first = slice(trial.n_searched)
    units = None if trial.unit is None else trial.unit[first]
    rows = independent_rows([fault.wrong[trial.rows[first]]], trial.weight[first], units)
    needed = (np.sqrt(2 * (usual_price(max(width, 1), 2) + _BEYOND_PRICE)) + _BAD_LUCK) ** 2 / 2
    # Even rows that show no miss allow for a few.
    base, shares = max(usual, 1 / (len(scored) + 2)), np.geomspace(1e-7, 0.5, 400)

    def largest(rate: float) -> int | None:
        mean = base + shares * (rate - base)
        whole = rows * np.array([np.ones(len(shares)), mean, mean])
        inside = shares * np.array([whole[0], whole[0] * rate, whole[2]])
        enough = shares[evidence(inside, whole) >= needed]
        return round(float(f"{enough[0] * n_rows:.2g}")) if len(enough) else None

    rate = min(2 * base, (1 + base) / 2)
    return Missable(usual, rate, largest(rate), largest(1), fault.expected is not None)
