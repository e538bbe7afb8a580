"""The CASE expression: one line for each branch of the rules."""

import re
from functools import cache
from typing import cast

import numpy as np

from glasstree.arrays import Label
from glasstree.export.sql.dialects import dialect_named
from glasstree.export.sql.dummies import DummyPredicates
from glasstree.export.sql.literals import alike, literal
from glasstree.export.sql.predicates import Predicates
from glasstree.rules.conditions import Condition, no_value
from glasstree.rules.rules import NO_RULE, Rules
from glasstree.rules.surrogate import Surrogate


def to_sql(surrogate: Surrogate, rules: Rules, dialect_name: str | None, *, nodes: bool) -> str:
    dialect = dialect_named(dialect_name)
    target = surrogate.target
    said = np.unique(rules.says).tolist() if target.tolerance is not None else range(len(target))
    values = dict(
        zip(said, alike(tuple(cast("Label", target.value(says)) for says in said)), strict=True)
    )

    @cache
    def predicates(feature: int) -> Predicates | DummyPredicates:
        own = rules.features[feature]
        return (
            DummyPredicates(own, own.dummies, dialect) if own.dummies else Predicates(own, dialect)
        )

    @cache
    def predicate(condition: Condition) -> str:
        return predicates(condition.feature).of(condition)

    @cache
    def answer(says: float) -> str:
        return literal(values[says], dialect)

    # Tools that split or fill in SQL heed quotes and other signs even inside a comment.
    lines = [f"/* {re.sub(r'[^A-Za-z0-9_,. ]', '', each)} */" for each in surrogate.origin.warnings]
    lines.append("CASE")
    for conditions, node, lacking in rules.branches():
        tests = [*map(predicate, conditions)]
        if gaps := " OR ".join(predicate(no_value(at, rules.features[at])) for at in lacking):
            tests.append(f"({gaps})" if len(lacking) > 1 else gaps)
        value = "NULL" if node == NO_RULE else node if nodes else answer(rules.says[node])
        lines.append(f"  WHEN {' AND '.join(tests) or '1 = 1'} THEN {value}")
    return "\n".join([*lines, "END"])
