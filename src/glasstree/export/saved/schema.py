"""The keys of the current format, and their types."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from glasstree.errors import GlasstreeError
from glasstree.rules.findings import Findings
from glasstree.rules.groups import Breakdown
from glasstree.rules.histograms import Histogram
from glasstree.rules.interval import Dependence
from glasstree.rules.origin import Origin
from glasstree.rules.profile import Profile
from glasstree.rules.surrogate import Permutation
from glasstree.table.features import Feature
from glasstree.target import Target

FORMAT_VERSION = 2

Count = Annotated[int, Field(ge=0, lt=2**48)]
Weight = Annotated[float, Field(ge=0, lt=2**96)]
Share = Annotated[float, Field(ge=0, le=1)]


class Part(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Header(BaseModel):
    format: Literal["glasstree"]
    version: Annotated[int, Field(ge=1, strict=True)]


class SavedNumberSplit(Part):
    feature: Count
    at_most: float | None
    gaps_left: bool
    # Without `values`, no quantity goes left.
    values: bool = True
    special_left: list[float] = []


class SavedCategorySplit(Part):
    feature: Count
    left: list[Count]


class SavedRange(Part):
    """Null is no bound. Without `values` it takes no quantity."""

    feature: Count
    credit: Share
    above: float | None = None
    at_most: float | None = None
    gaps: bool = False
    values: bool = True
    special: list[float] = []


class SavedChoice(Part):
    feature: Count
    credit: Share
    codes: list[Count]


class Node(Part):
    split: SavedNumberSplit | SavedCategorySplit | None = None
    # Only for a rule of a list.
    conditions: tuple[SavedRange | SavedChoice, ...] = ()
    # Of a tree's node; or of a list's first, if that list is the one shown.
    opened: bool = False
    # A class's number, or a score.
    says: Count | float
    score: Annotated[int, Field(gt=-(2**62), lt=2**62)] = 0
    hits: list[Weight]
    pairs: Weight | None = None
    # The labelled rows, and the target's figures from their labels.
    truth: tuple[Count, tuple[float, ...]] | None = None
    # The 10th and 90th percentile of the model's score or probability.
    score_range: tuple[float, float] | None = None
    # Leaves only: each class that is here, with its rows and weight; and the scored rows.
    totals: tuple[tuple[Count, Count, Weight], ...] = ()
    scored: Count = 0
    tested: tuple[Weight, ...] = ()
    # Leaves only: see `Moments`. The sums over all rows, then those over the scored ones.
    moments: tuple[float, ...] = ()
    # Each group that is here: its place, weight and total, and its scored weight and hits.
    groups: tuple[tuple[Count, Weight, float, Weight, Weight], ...] = ()


class File(Part, Header):
    origin: Origin
    notices: tuple[str, ...]
    target: Target
    features: tuple[Feature, ...]
    histograms: dict[int, Histogram]
    # A tree's nodes in preorder; or for each list, a node for all rows and then its rules.
    nodes: list[Node] = []
    lists: list[list[Node]] = []
    # The scored rows and weight of each class.
    scored: list[tuple[Count, Weight]]
    labelled: bool = False
    # The centre and unit of the moments.
    score_scale: tuple[float, Annotated[float, Field(gt=0)]] | None = None
    dependence: Dependence = Dependence()
    permutation: Permutation | None = None
    findings: Findings | None = None
    breakdowns: tuple[Breakdown, ...] = ()
    profile: Profile | None = None


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise GlasstreeError(otherwise)
