"""What a page, a saved file or an export may say about the people in the table.

It depends on the whole tree, or on all the lists, and never on the cut, so two exports give away
no more than one.
"""

from collections.abc import Sequence, Set
from dataclasses import replace

import numpy as np

from glasstree.arrays import Array, Floats, Ints, Mask
from glasstree.rules.conditions import Choice, Condition, listed
from glasstree.rules.groups import Breakdown, Estimate, Group
from glasstree.rules.interval import ratio
from glasstree.rules.leverage import admitted
from glasstree.rules.rules import Cuts
from glasstree.rules.shape import Nodes
from glasstree.rules.surrogate import Surrogate
from glasstree.rules.tally import Tally
from glasstree.rules.wording import condition_text, name_text
from glasstree.table.features import Feature

# A figure from the true labels covers this many rows, and so does the difference of any two.
FEWEST_ROWS, _FEWEST_BY_WEIGHT = 10, 4
_JUDGED_ROWS = 40_000
WITHHELD = "(values that no rule names)"


def private_surrogate(own: Surrogate) -> Surrogate:
    size, weighted = own.target.size, bool(own.origin.weights)
    pairs = zip(own.tallies, own.cuts.wholes, strict=True)
    tallies = (private_tally(tally, whole.shape, size, weighted=weighted) for tally, whole in pairs)
    breakdowns = (private_breakdown(each, size, weighted=weighted) for each in own.breakdowns)
    return replace(own, tallies=tuple(tallies), breakdowns=tuple(breakdowns))


def private_tally(tally: Tally, shape: Nodes, size: float, *, weighted: bool) -> Tally:
    """`size` is about how far the figures from the labels vary."""
    if tally.truth is None or tally.truth_sums is None:
        return tally
    shown = _shareable(tally, shape)[:, None]
    labelled, weight, _ = (tally.truth * shown).T
    means = np.nan_to_num(ratio(tally.truth_sums * shown, weight[:, None]))
    if weighted:
        means = _coarse(means, labelled[:, None], size)
    truth = np.column_stack([labelled, weight > 0, 0 * labelled])
    return replace(tally, truth=truth, truth_sums=means)


def private_breakdown(breakdown: Breakdown, size: float, *, weighted: bool) -> Breakdown:
    def shown(group: Group) -> Group:
        truth = {name: each for name, each in group.truth.items() if name not in group.withheld}
        for name, each in truth.items() if weighted else ():
            ends = [end for end in each if end is not None]
            truth[name] = Estimate(*_coarse(np.array(ends), np.array(group.rows), size).tolist())
        return replace(group, truth=truth)

    return replace(breakdown, groups=tuple(map(shown, breakdown.groups)))


def _coarse(means: Floats, rows: Array, size: float) -> Floats:
    """About as coarse as a count, or their digits would tell which weights are in the sum."""
    step = 10 ** (np.floor(np.log10(size or 1)) - np.ceil(np.log10(rows + 1)))
    return np.asarray(np.rint(means / step) * step)


def with_overlaps_withheld(
    cuts: Cuts, tallies: Sequence[Tally], stops: Sequence[Ints], first: int, *, roomy: bool
) -> list[Tally]:
    """`stops` are those of the labelled rows, or of a sample. The list at `first` loses nothing.

    If `roomy`, figures cover twice the rows that they must, so that groups can have some too.
    """
    fewest = FEWEST_ROWS * (1 + roomy)
    order = sorted(range(len(tallies)), key=lambda place: place != first)
    offered = [_shareable(tallies[place], cuts.wholes[place].shape, fewest) for place in order]
    labelled = [np.zeros(0) if tally.truth is None else tally.truth[:, 0] for tally in tallies]
    # What is safe on some of the rows is safe on all.
    some = [stops[place][:: len(stops[0]) // _JUDGED_ROWS + 1] for place in order]
    whole = len(some[0]) == labelled[0][0]
    kept = admitted(offered, some, fewest, every_row=whole) if len(tallies) > 1 else offered
    marked = list(tallies)
    for place, own in zip(order, kept, strict=True):
        # One missing figure would follow from the others anyway.
        withheld = ~own & (labelled[place] > 0)
        withheld[0] = False
        marked[place] = replace(tallies[place], withheld=withheld * (withheld.sum() > 1))
    return marked


def shareable_groups(
    cuts: Cuts,
    tallies: Sequence[Tally],
    stops: Sequence[Ints],
    partitions: Sequence[tuple[Ints, int]],
    weight: Floats,
) -> list[Mask]:
    """Which groups may have figures beside the rules'. A partition is codes, and their number."""
    offered = []
    cells: list[Ints] = []
    for tally, whole, own in zip(tallies, cuts.wholes, stops, strict=True):
        offered.append(shown := _shareable(tally, whole.shape))
        # A tree's figures tell of the rows that each shown node has beyond those below it.
        holder = np.arange(len(shown))
        for node in np.flatnonzero(~shown)[int(not shown[0]) :].tolist():
            holder[node] = holder[whole.shape.parent[node]]
        cells.append(holder[own])
    ranks = []
    for codes, size in partitions:
        # The largest groups are admitted first.
        ranks.append(np.argsort(np.argsort(-np.bincount(codes, minlength=size), kind="stable")) + 1)
        cells.append(ranks[-1][codes])
        sums = (np.bincount(cells[-1], w, size + 1).tolist() for w in (None, weight, weight**2))
        offered.append(np.array([*map(_is_enough, *sums)]))
    some = [own[:: len(weight) // _JUDGED_ROWS + 1] for own in cells]
    every_row = tallies[0].truth is not None and len(some[0]) == tallies[0].truth[0, 0]
    kept = admitted(offered, some, FEWEST_ROWS, every_row=every_row)
    return [own[rank] for own, rank in zip(kept[len(tallies) :], ranks, strict=True)]


def shareable_sets(
    sets: Sequence[Mask],
    weight: Floats,
    cuts: Cuts,
    tallies: Sequence[Tally],
    stops: list[Ints],
    groups: Sequence[tuple[Ints, Ints]] = (),
) -> list[bool]:
    """Whether rows with these `stops` may have a figure too: all of them, and then each set.

    For each breakdown, `groups` has these rows' codes and each group's labelled rows.
    """
    shown = [_shareable(t, whole.shape) for t, whole in zip(tallies, cuts.wholes, strict=True)]

    def apart_from_nodes(rows: Mask, place: int) -> Array:
        shape, truth = cuts.wholes[place].shape, tallies[place].truth
        assert truth is not None
        within = shape.sum_up(np.bincount(stops[place][rows], minlength=len(shape)))
        return np.asarray((truth[:, 0] + rows.sum() - 2 * within)[shown[place]])

    earlier, verdicts = [np.zeros(len(weight), bool)], []
    # A set's share of all errors gives away the figure for all of these rows.
    for rows in [np.ones(len(weight), bool), *sets]:
        from_nodes = (apart_from_nodes(rows, place) for place in range(len(tallies)))
        from_groups = (
            sizes + rows.sum() - 2 * np.bincount(codes[rows], None, len(sizes))
            for codes, sizes in groups
        )
        apart = np.concatenate(
            [*from_nodes, *from_groups, [(rows ^ each).sum() for each in earlier]]
        )
        spread = _is_enough(rows.sum(), weight[rows].sum(), weight[rows] @ weight[rows])
        verdicts.append(spread and bool(((apart == 0) | (apart >= FEWEST_ROWS)).all()))
        earlier += [rows] * verdicts[-1]
    return [verdicts[0] and verdict for verdict in verdicts]


def private_features(cuts: Cuts) -> tuple[Feature, ...]:
    used = set(cuts.used)
    return tuple(
        f if f.names_its_values(used=at in used) else replace(f, categories=(), names=())
        for at, f in enumerate(cuts.features)
    )


def is_secret(features: Sequence[Feature], asked: Condition, named: Set[int]) -> bool:
    """Whether it lists categories of a feature that is not `named`."""
    own = features[asked.feature]
    hidden = not own.names_its_values(used=asked.feature in named)
    return hidden and isinstance(asked, Choice) and bool(listed(own, asked)[1])


def private_text(
    features: Sequence[Feature], conditions: Sequence[Condition], named: Set[int]
) -> str:
    return " and ".join(
        f"{name_text(features[asked.feature])} in {WITHHELD}"
        if is_secret(features, asked, named)
        else condition_text(features[asked.feature], asked)
        for asked in conditions
    )


def _shareable(tally: Tally, shape: Nodes, fewest: int = FEWEST_ROWS) -> Mask:
    """Largest first, each node that leaves none or enough of the rows of the shown one above it."""
    assert tally.truth is not None
    truth = tally.truth if tally.withheld is None else tally.truth * ~tally.withheld[:, None]
    own, parent = truth.tolist(), shape.parent.tolist()
    shown, left = np.zeros(len(own), bool), list(own)
    shown[0] = _is_enough(*own[0])
    for node in np.argsort(-truth[:, 0], kind="stable")[1:].tolist() if shown[0] else ():
        if own[node][0] >= fewest and _is_enough(*own[node]):
            holder = parent[node]
            while not shown[holder]:
                holder = parent[holder]
            rest = [whole - part for whole, part in zip(left[holder], own[node], strict=True)]
            if not rest[0] or (rest[0] >= fewest and _is_enough(*rest)):
                shown[node], left[holder] = True, rest
    return shown


def _is_enough(rows: float, weight: float, squares: float) -> bool:
    """One row that outweighs the others would show through, however many they are."""
    return bool(rows >= FEWEST_ROWS and weight**2 >= _FEWEST_BY_WEIGHT * squares)
