"""The rule by which any batch of rows falls into units, and the units that are held out."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from glasstree.arrays import Floats, Hashes, Ints
from glasstree.errors import GlasstreeError, listing
from glasstree.pipeline.holdout.copies import Copies, find_copies, record_hashes
from glasstree.pipeline.holdout.groups import are_unrelated, chains
from glasstree.pipeline.holdout.serial import memory_of
from glasstree.pipeline.rows import Rows, Units
from glasstree.rules.origin import Kinship
from glasstree.table.columns import Column
from glasstree.table.hashing import scramble

# Held-out groups and runs are counted in this many folds, whose spread shows their dependence.
_FOLDS = 32
# Among fewer units than this, chance would often hold out far too many or too few.
_FEW_UNITS, _FEWEST_GROUPS = 400, 4
# A run is so many times the lag that rows remember, as far as that leaves so many runs.
_SHORT, _LONG = (3, 25), (8, 80)
# The rules are not fitted to rows within this share of a run from a held-out one.
_EMBARGO = 0.2
# Dependence is judged on this many columns at most.
_COLUMNS = 64
# So many splits are drawn, to find one that gives a rare class its share.
_SALTS = 256


@dataclass(frozen=True)
class Holdout:
    """A unit is a group, a run of `run_rows` or a record. It is held out if its draw is below
    `cutoff`.

    Each of the `chained` groups or runs joins its leader. `folds` has the lowest draw of each
    fold, if units are more than copies.
    """

    seed: int
    cutoff: float = 0
    copies: Copies = field(default_factory=Copies)
    run_rows: int = 0
    shortfall: float = 1
    chained: "pd.Series[int] | None" = None
    folds: Floats = field(default_factory=lambda: np.zeros(0))
    single_rows: bool = False
    # Whether the groups are as alike as if rows had been dealt out to them.
    unrelated: bool = False
    salt: int = 0

    def units(self, rows: Rows, columns: Sequence[Column] | None = None) -> Units:
        """`columns` stand in for the rows' table."""
        steps, common = self.copies.steps, self.copies.common
        own = [c for c in columns if c.name in steps] if columns else map(rows.table.column, steps)
        owner = record_hashes(list(own), steps) if steps else rows.hashes
        key = record = owner
        if len(common):
            alone = scramble(owner, rows.places.view(np.uint64))
            key = record = np.where(pd.Index(owner).isin(common), alone, owner)
            owner = np.where(np.isin(owner, self.copies.giants), owner, record)
        if rows.groups is not None or self.run_rows:
            runs = (rows.places // max(self.run_rows, 1)).view(np.uint64)
            key = runs if rows.groups is None else rows.groups
            if self.chained is not None:
                at = self.chained.index.get_indexer(pd.Index(key))
                key = np.where(at < 0, key, self.chained.to_numpy()[at])
            owner = key
        draw = draw_units(key, self.seed, self.salt)
        return Units(key, record, owner, draw, draw < self.cutoff, draw >= self.cutoff)

    def purged(self, rows: Rows) -> Units:
        """With no fitted row that gives a held-out one away, by being its copy or its neighbour."""
        units = self.units(rows)
        fitted, heldout = units.fitted, units.heldout
        if heldout.all():
            return units
        if len(self.folds) and self.copies.repeats:
            fitted = fitted & ~pd.Index(units.record).isin(units.record[heldout])
        if self.run_rows:
            reach, places = _EMBARGO * self.run_rows, rows.places
            ends = np.searchsorted(places[heldout], [places - reach, places + reach + 1])
            fitted = fitted & (ends[0] == ends[1])
        return units._replace(fitted=fitted) if fitted.any() else units

    def notices(self, columns: Sequence[str], treatment: str) -> list[str]:
        """What was kept together without being asked for, and why."""
        found = []
        if self.copies.repeats >= 10:
            steps = self.copies.steps
            others = [name for name in columns if name not in steps] if steps else []
            apart = f" (all but {listing(others, 3)})" if 0 < len(others) < _COLUMNS else ""
            found.append(f"copies of a row{apart}, which recur far more often than by chance")
        if self.run_rows:
            found.append(f"runs of {self.run_rows:,} rows, because neighbours resemble each other")
        widened = " There are too few independent runs, so the intervals were widened."
        line = f"{treatment}: {'; and '.join(found)}."
        lines = [line + widened * (self.shortfall > 1)] if found and self.cutoff else []
        if 0 < len(self.folds) < 8 and not (self.run_rows or self.unrelated):
            lines.append(f"Only {len(self.folds)} groups measure fidelity, so intervals are wide.")
        return lines


def find_holdout(
    rows: Rows,
    columns: list[Column],
    n_rows: int,
    share: float,
    seed: int,
    known: Kinship | None,
    rare: Rows | None = None,
) -> Holdout:
    """`rows` are a fair sample of `n_rows`, in order, and `columns` are theirs.

    The `rare` rows get their `share` on both sides, as far as their units allow.
    """
    said, before = rows.answers.levels(2), known.record_columns if known else None
    copies = find_copies(columns, rows.hashes, said, len(rows) / n_rows, before)
    holdout = Holdout(seed, share, copies)
    if known:
        holdout = replace(
            holdout, run_rows=known.run_rows, shortfall=known.shortfall, salt=known.salt
        )
    elif rows.groups is None:
        holdout = _with_runs(holdout, rows, columns, n_rows)
    grouped = rows.groups is not None or holdout.run_rows > 0
    units = holdout.units(rows, columns)
    if grouped and copies.repeats:
        holdout = replace(holdout, chained=chains(units.record, units.key))
        units = holdout.units(rows, columns)
    if rare and share:
        salt = _fairest_salt(units.key, holdout.units(rare).key, share, seed, grouped=grouped)
        holdout = replace(holdout, salt=salt)
        units = holdout.units(rows, columns)

    draws = np.unique(units.draw)
    if 0 < share < 1:
        cutoff = known.cutoff if known else _cutoff(draws, share, grouped=grouped)
        holdout = replace(holdout, cutoff=cutoff)
    if share and grouped:
        folds = np.array_split(draws[draws < holdout.cutoff], _FOLDS)
        holdout = replace(holdout, folds=np.array([0, *(f[0] for f in folds[1:] if len(f))], float))
    if share and rows.groups is not None:
        holdout = replace(holdout, unrelated=are_unrelated(columns, said, rows.groups))
    return replace(holdout, single_rows=not grouped and not copies.repeats)


def _with_runs(holdout: Holdout, rows: Rows, columns: list[Column], n_rows: int) -> Holdout:
    # Copies, or rows of one common case, that follow each other are no series.
    first = np.flatnonzero(~pd.Index(holdout.units(rows, columns).owner).duplicated())
    answers = [rows.answers.levels(16), *([rows.answers.numbers()] * rows.answers.is_score)]
    others = [*answers, *([rows.labels.values] if rows.labels else [])]
    own = [column.take(first) for column in columns] if len(first) < len(rows) else columns
    memory = memory_of(own, [codes[first] for codes in others], rows.places[first])
    run_rows = round(max(min(lags * memory, n_rows / runs) for lags, runs in (_SHORT, _LONG)))
    shortfall = max(_SHORT[0] * memory * _SHORT[1] / n_rows, 1)
    return replace(holdout, run_rows=run_rows, shortfall=shortfall)


def _fairest_salt(keys: Hashes, rare: Hashes, share: float, seed: int, *, grouped: bool) -> int:
    distinct = np.unique(keys)
    # Even of a handful, one is held out and one is fitted.
    wanted = min(max(round(share * len(rare)), 1), len(rare) - 1)

    def unfairness(salt: int) -> float:
        cutoff = share
        if len(distinct) < _FEW_UNITS:
            cutoff = _cutoff(np.sort(draw_units(distinct, seed, salt)), share, grouped=grouped)
        held = int(np.count_nonzero(draw_units(rare, seed, salt) < cutoff))
        return abs(held - wanted) + len(rare) * (held == len(rare) or held == 0 < wanted)

    return min(range(_SALTS), key=unfairness)


def _cutoff(draws: Floats, share: float, *, grouped: bool) -> float:
    """Some units fall on either side. It takes a few held-out groups to show their spread."""
    held = int(np.searchsorted(draws, share))
    wanted = round(share * len(draws)) if len(draws) < _FEW_UNITS else held
    fewest = min(max(len(draws) // 3, 2), 4) if grouped else 1
    wanted = min(max(wanted, fewest), len(draws) - 1)
    return share if wanted == held else float(draws[wanted])


def require_units(rows: Rows) -> None:
    n_groups = _FEWEST_GROUPS if rows.groups is None else len(pd.unique(rows.groups))
    if n_groups < _FEWEST_GROUPS:
        only = ("one group", "two groups", "three groups")[n_groups - 1]
        raise GlasstreeError(
            f"The table has only {only}, and it takes {_FEWEST_GROUPS} to tell how rules fare on a "
            "new one. Leave groups out. To set these side by side, use by instead."
        )
    if len(rows) < 2:
        raise GlasstreeError("The table has only one row, so none can be held out. Set holdout=0.")


def most_varied(columns: list[Column], rows: Ints, first: Sequence[str]) -> list[Column]:
    """Some rows of the columns that dependence is judged on, with those named `first` preferred.

    Half the places go to columns that repeat a value, as those of copies must.
    """
    if len(columns) > _COLUMNS:
        few, preferred = rows[:: len(rows) // 1_000 + 1], set(first)
        commonest = np.array(
            [np.unique(c.values[few], return_counts=True)[1].max() for c in columns]
        )
        order = np.lexsort((commonest, np.array([c.name not in preferred for c in columns])))
        repeating = order[commonest[order] > 1][: _COLUMNS // 2]
        columns = [columns[at] for at in np.sort(pd.unique(np.append(repeating, order))[:_COLUMNS])]
    return [column.take(rows) for column in columns]


def draw_units(key: Hashes, seed: int, salt: int = 0) -> Floats:
    key = scramble(key, salt) if salt else key
    return (scramble(key, seed) >> np.uint64(11)) / 2.0**53
