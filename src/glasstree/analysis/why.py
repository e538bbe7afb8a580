"""Why one row gets its answer, and what would change it."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from glasstree.analysis.counterfactuals import search_changes
from glasstree.analysis.recalling import in_own_classes, settings_of
from glasstree.arrays import Floats, Label
from glasstree.blackbox.model import BlackBox
from glasstree.errors import GlasstreeError
from glasstree.pipeline import inputs
from glasstree.pipeline.evidence import Evidence
from glasstree.pipeline.progress import silent
from glasstree.pipeline.querying import Asker
from glasstree.table.features import column_order
from glasstree.table.frames import Table, as_pandas, as_table
from glasstree.tree.cut import Cut
from glasstree.tree.surrogate import Surrogate
from glasstree.tree.wording import printable

_POOL_ROWS = 3_000


@dataclass(frozen=True, eq=False)
class Why:
    """`counterfactuals` has the changed rows, and `changes` says in words what each changes.

    What needs the model is None or empty without one, and `notices` then says why.
    """

    node: int
    rule: str
    path: list[str]
    prediction: Label
    model_prediction: Label | None = None
    counterfactuals: pd.DataFrame = field(default_factory=pd.DataFrame)
    changes: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    @property
    def agrees(self) -> bool | None:
        return None if self.model_prediction is None else self.model_prediction == self.prediction

    def __repr__(self) -> str:
        lines = [f"Rule {self.node} says {self.prediction}: {self.rule}"]
        if self.agrees is not None:
            lines.append(
                "The model agrees." if self.agrees else f"The model says {self.model_prediction}."
            )
        return "\n".join(map(printable, [*lines, *self.changes, *self.notices]))


def one_row(row: Any) -> Table:
    if isinstance(row, Mapping | pd.Series):
        row = pd.DataFrame([dict(row)])
    elif isinstance(row, list | tuple | np.ndarray) and np.ndim(row) == 1:
        row = [list(row)]
    table = as_table(row)
    if table.n_rows != 1:
        raise GlasstreeError(f"why takes one row, not {table.n_rows:,}.")
    return table


def explain_row(
    surrogate: Surrogate,
    cut: Cut,
    row: Table,
    box: BlackBox | None,
    evidence: Evidence | None,
    fixed: Any,
    most: int | None,
) -> Why:
    tree, node = surrogate.tree, int(surrogate.route(row, cut)[0])
    path = [
        f"{surrogate.question(above)}: {'yes' if below == above + 1 else 'no'}"
        for above, below in pairwise(tree.shape.path(node))
    ]
    rule = surrogate.rule_text(node)
    why = Why(
        node,
        rule,
        path,
        surrogate.classes[tree.prediction[node]],
        None,
        as_pandas(row.take(slice(0))),
    )
    if box is None:
        return replace(
            why, notices=["Pass model to see whether it agrees, and what would flip it."]
        )

    settings = settings_of(surrogate)
    asker = Asker(box, settings.threshold, silent)
    pool = row if evidence is None else _pool(surrogate, row, evidence)
    said = in_own_classes(surrogate, asker.ask(pool.take, 1, "Asking the model"))
    why = replace(why, model_prediction=said.classes[said.codes[0]])
    if most is None and (settings.queries == 0 or (box.remote and not settings.queries)):
        return replace(
            why, notices=["No rows were invented for the model. Pass changes=3 to allow it."]
        )
    if evidence is None:
        return replace(
            why, notices=["Pass X, whose values the changes that flip it are taken from."]
        )
    if most == 0:
        return why

    free = np.ones(len(pool.names), bool)
    free[inputs.positions(evidence.table, fixed)] = False
    columns = [
        f.read(pool.column(at)) if f.usable else pool.column(at)
        for at, f in enumerate(tree.features)
    ]
    free &= [feature.usable or feature.kind != "category" for feature in tree.features]
    unlike = np.append(False, evidence.answers.codes[_pool_rows(evidence)] != said.codes[0])

    def answers(sources: Any) -> Any:
        return in_own_classes(surrogate, asker.ask_mixed(pool, sources)).among(said.classes)

    found = search_changes(
        columns,
        free,
        unlike,
        _emphasis(surrogate),
        lambda s: answers(s).codes != said.codes[0],
        most or 3,
    )
    if not len(found):
        return replace(why, notices=["No change that was tried flips the model's answer."])
    changed, before, after = (
        as_pandas(pool.mix(found)),
        as_pandas(pool.take(slice(1))),
        answers(found),
    )
    changes = [
        "With "
        + " and ".join(
            f"{pool.names[at]} {_spelt(changed.iat[number, at])} (not {_spelt(before.iat[0, at])})"
            for at in np.flatnonzero(sources).tolist()
        )
        + f", the model says {after.classes[after.codes[number]]}."
        for number, sources in enumerate(found)
    ]
    if not evidence.table.named:
        changed = changed.set_axis(pool.names, axis=1)
    return replace(why, counterfactuals=changed, changes=changes)


def _spelt(cell: Any) -> str:
    return (
        "missing" if cell is None or cell is pd.NA or cell != cell else str(cell).removesuffix(".0")
    )


def _pool_rows(evidence: Evidence) -> Any:
    """A spread of rows, with some of every class however rare."""
    rows = evidence.rows[:: len(evidence.rows) // _POOL_ROWS + 1]
    few = np.flatnonzero(
        np.bincount(evidence.answers.codes[rows], None, len(evidence.answers.classes)) < 5
    )
    return np.append(rows, np.flatnonzero(np.isin(evidence.answers.codes, few))[:_POOL_ROWS])


def _pool(surrogate: Surrogate, row: Table, evidence: Evidence) -> Table:
    """The row, in the table's own frame type and dtypes, above real rows."""
    features = surrogate.tree.features
    order = column_order(
        row, features, range(len(features)), by_name=surrogate.origin.named_columns
    )
    real = as_pandas(evidence.table.rows(_pool_rows(evidence)))
    own = as_pandas(row.take(slice(1))).iloc[:, order].set_axis(real.columns, axis=1)
    for at, (given, dtype) in enumerate(zip(own.dtypes, real.dtypes, strict=True)):
        cell = own.iloc[:, at]
        unseen = (
            isinstance(dtype, pd.CategoricalDtype)
            and not cell.dropna().isin(dtype.categories).all()
        )
        if given != dtype and not unseen:
            # A value that the dtype cannot hold is left as it was given.
            with suppress(ValueError, TypeError):
                cast = cell.astype(dtype)
                if dtype.kind not in "iub" or cast.astype(object).equals(cell.astype(object)):
                    own.isetitem(at, cast.array)
    return evidence.table.like(pd.concat([own, real], ignore_index=True))


def _emphasis(surrogate: Surrogate) -> Floats:
    tree = surrogate.tree
    gain = np.bincount(
        tree.feature[tree.shape.splits],
        surrogate.counts.gini_gain[tree.shape.splits],
        len(tree.features),
    )
    return np.sqrt(gain / (gain.sum() or 1)) + 0.02
