"""What a saved file has beside its rules: shuffles, segments, groups and the table's outline."""

import numpy as np

from glasstree.arrays import Floats
from glasstree.export.saved.schema import File, Node, require
from glasstree.rules.groups import HITS, TESTED, WEIGHT, Breakdown
from glasstree.rules.profile import BUCKETS, Profile

# A breakdown has at most 252 places, with its pooled values and its gaps.
_PLACES_EACH = 256


def check_reviews(file: File) -> None:
    if shuffled := file.permutation:
        possible = all(0 <= changed <= shuffled.rows > 0 for changed in shuffled.changed)
        whole = len(shuffled.changed) == len(file.features)
        require(
            possible and whole and len(shuffled.moved) in (0, len(file.features)),
            "a shuffle count is wrong",
        )
    if found := file.findings:
        for segment in (*found.blind_spots, *(found.model_errors or ()), *(found.changes or ())):
            shares = (
                segment.rate,
                segment.share,
                segment.elsewhere or 0,
                *(segment.interval or ()),
            )
            known = segment.scored > 0
            require(known and 0 <= min(shares) <= max(shares) <= 1, "a segment's count is wrong")
        require(found.changes is None or "changes" in found.missable, "its changes are incomplete")
    for breakdown in file.breakdowns:
        require(_is_possible(breakdown, file), "a group's figure is wrong")
    require(not file.profile or _fits(file.profile, file), "the outline of a column is wrong")


def group_sums(file: File, nodes: list[Node]) -> Floats | None:
    places = [group.place for each in file.breakdowns for group in each.groups]
    if not places:
        return None
    sums = np.zeros((len(nodes), max(places) + 1, 4))
    for at, node in enumerate(nodes):
        for place, *own in node.groups:
            require(place < sums.shape[1], "a count names an unknown group")
            sums[at, place] = own
    ordered = (sums[..., HITS] <= sums[..., TESTED] * (1 + 1e-9)).all()
    require(ordered and sums[0, places, WEIGHT].all(), "a group's count is wrong")
    return sums


def _is_possible(breakdown: Breakdown, file: File) -> bool:
    groups, direct, shares = breakdown.groups, breakdown.direct, file.target.tolerance is None
    estimates = [each for group in groups for each in (group.rate, *group.truth.values())]
    return (
        bool(groups)
        and breakdown.subject in (range(len(file.target)) if shares else [None])
        and all(0 <= g.place < _PLACES_EACH * len(file.breakdowns) for g in groups)
        and all(0 <= g.scored <= g.rows and g.independent > 0 for g in groups)
        and all(
            not shares or 0 <= end <= 1 for each in estimates for end in each if end is not None
        )
        and all(0 <= proxy.group < len(groups) for proxy in breakdown.proxies)
        and (not direct or 0 <= direct.changed <= direct.rows)
    )


def _fits(profile: Profile, file: File) -> bool:
    for at, column in profile.columns.items():
        if not 0 <= at < len(file.features):
            return False
        feature, shares = file.features[at], (column.gaps, *column.shares)
        named = feature.gap if feature.names_its_values(used=at in file.histograms) else BUCKETS
        ranges = len(column.edges) + 1 + len(feature.special)
        n_bins = named if feature.kind == "category" else ranges
        if len(column.shares) != n_bins or not 0 <= min(shares) <= max(shares) <= 1:
            return False
    return profile.rows > 0
