"""The conditions on one column, as SQL that holds for exactly the rows that meet them."""

from math import inf

from glasstree.errors import GlasstreeError
from glasstree.export.sql.dialects import Dialect, Sides
from glasstree.export.sql.literals import alike, identifier, literal, time_parts
from glasstree.rules.conditions import Choice, Condition, Range, listed, takes_gaps
from glasstree.table.columns import Kind, as_stored, bound
from glasstree.table.features import Feature

_TIMES: dict[Kind, str] = {
    "date": "dates",
    "utc_date": "dates with a time zone",
    "duration": "durations",
}


class Predicates:
    """Refuses a column that the dialect is not known to compare as `predict` does."""

    def __init__(self, feature: Feature, dialect: Dialect) -> None:
        self.feature, self.dialect = feature, dialect
        self.categories = alike(feature.categories)
        types = set(map(type, self.categories))
        self.sides = _sides(feature, dialect, is_text=str in types)
        column = identifier(feature.name, dialect)
        self.compared = self.sides.column.format(column)
        holds_numbers = feature.kind == "number" or bool(types & {int, float})
        nan_as_null = dialect.nan_as_null if holds_numbers else None
        self.may_be_nan = nan_as_null is not None
        null_if_gap = nan_as_null.format(column) if nan_as_null else column
        self.is_gap, self.is_value = f"{null_if_gap} IS NULL", f"{null_if_gap} IS NOT NULL"

    def of(self, condition: Condition) -> str:
        """Every test of a NULL is unknown, so a gap passes only where it is asked for."""
        cases = []
        if isinstance(condition, Choice):
            tests, nan_passes = self._among(condition), self.feature.other in condition.codes
        else:
            tests, nan_passes = self._within(condition), condition.high == inf
            tests += self._special("NOT IN", condition.in_the_way)
            cases = self._special("IN", sorted(condition.special))
        if takes_gaps(self.feature, condition) or not (tests or cases):
            cases.append(self.is_gap)
        # NaN may rank highest. In a column that had no gaps, an earlier branch has taken it.
        elif tests and nan_passes and self.may_be_nan and self.feature.has_gaps:
            tests += [self.is_value] * (self.is_value not in tests)
        either = [*filter(None, [" AND ".join(tests)]), *cases]
        return f"({' OR '.join(either)})" if len(either) > 1 else either[0]

    def _special(self, operator: str, values: list[float]) -> list[str]:
        stored = (
            literal(as_stored(value, self.feature.stored_as), self.dialect) for value in values
        )
        return [f"{self.compared} {operator} ({', '.join(stored)})"] * bool(values)

    def _among(self, choice: Choice) -> list[str]:
        negated, codes = listed(self.feature, choice)
        if not codes:
            return [self.is_value] if negated else []
        values = (literal(self.categories[code], self.dialect) for code in codes)
        listing = ", ".join(map(self.sides.value.format, values))
        return [f"{self.compared} {'NOT IN' if negated else 'IN'} ({listing})"]

    def _within(self, bounds: Range) -> list[str]:
        if bounds.no_quantity:
            return []
        both = ((">", bounds.low), ("<=", bounds.high))
        ends = [(sign, end) for sign, end in both if abs(end) < inf]
        if not ends:
            return [self.is_value]
        if self.feature.kind == "boolean":
            return [f"{self.compared} = {literal(bool(bounds.high == inf), self.dialect)}"]
        return [f"{self.compared} {sign} {self._threshold(end)}" for sign, end in ends]

    def _threshold(self, end: float) -> str:
        if self.feature.kind in _TIMES:
            return self.sides.value.format_map(time_parts(int(end)))
        return literal(float(bound(end, self.feature.stored_as)), self.dialect)


def _sides(feature: Feature, dialect: Dialect, *, is_text: bool) -> Sides:
    def refusal(holds: str, remedy: str) -> GlasstreeError:
        return GlasstreeError(
            f"Column {feature.name!r} holds {holds}, which {dialect.name} is not known to compare "
            f"as the rules do. {remedy} before explaining, or drop the column."
        )

    if feature.stored_as in ("bytes", "times of day", "booleans among numbers"):
        raise refusal(feature.stored_as, "Turn it into text")
    if "" in feature.categories and dialect.empty_text_is_null:
        raise refusal("empty text", "Turn that into gaps")
    if feature.kind in _TIMES:
        if feature.kind not in dialect.times:
            raise refusal(_TIMES[feature.kind], "Turn them into numbers, such as days,")
        return dialect.times[feature.kind]
    if not is_text:
        return Sides()
    if dialect.text is None:
        raise refusal("text", "Turn it into numeric codes")
    return dialect.text
