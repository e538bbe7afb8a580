"""The conditions on a one-hot feature, as SQL over its real columns."""

from glasstree.export.sql.dialects import Dialect
from glasstree.export.sql.literals import identifier, literal
from glasstree.rules.conditions import Choice, Condition, listed
from glasstree.table.dummies import Dummies
from glasstree.table.features import Feature


class DummyPredicates:
    """An earlier branch has taken the rows with a pattern that is not known."""

    def __init__(self, feature: Feature, dummies: Dummies, dialect: Dialect) -> None:
        self.feature, self.blank = feature, dummies.blank
        self.columns = [identifier(name, dialect) for name in dummies.columns]
        as_kind = bool if dummies.kind == "boolean" else int
        self.off, self.on = (literal(as_kind(value), dialect) for value in (0, 1))

    def of(self, condition: Condition) -> str:
        assert isinstance(condition, Choice)
        negated, codes = listed(self.feature, condition)
        tests = [f"{self.columns[code]} = {self.off if negated else self.on}" for code in codes]
        tests = [" AND ".join(tests) or "1 = 1"] if negated else tests
        tests += [self._is_unknown] * (self.feature.gap in condition.codes)
        return f"({' OR '.join(tests)})" if len(tests) > 1 else "".join(tests) or "1 = 0"

    @property
    def _is_unknown(self) -> str:
        marks = (
            f"CASE WHEN {column} = {self.on} THEN 1 WHEN {column} = {self.off} THEN 0 ELSE 2 END"
            for column in self.columns
        )
        return f"{' + '.join(marks)} {'>' if self.blank else '<>'} 1"
