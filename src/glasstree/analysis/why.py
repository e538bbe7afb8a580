"""Why one row gets its answer, and what would change it."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from glasstree.analysis.counterfactuals import largest_moves, search_changes
from glasstree.arrays import Floats, Ints, Label, Mask
from glasstree.blackbox.asking import Asker
from glasstree.blackbox.columns import model_columns
from glasstree.blackbox.model import BlackBox
from glasstree.blackbox.spelling import for_file
from glasstree.errors import GlasstreeError, require_columns
from glasstree.pipeline.context import Context
from glasstree.pipeline.request import chosen_columns
from glasstree.rules.rules import NO_RULE, Rules
from glasstree.rules.surrogate import Surrogate
from glasstree.rules.wording import for_the_terminal, no_rule_text, printable
from glasstree.table.columns import Column, as_label, label_text
from glasstree.table.conversions import as_pandas
from glasstree.table.dummies import BLANK, real_table
from glasstree.table.features import Feature
from glasstree.table.frames import Table, as_table
from glasstree.target import Target
from glasstree.target.answers import Answers

_POOL_ROWS, _POOL_BYTES, _LONGEST_VALUE = 3_000, 32_000_000, 60


@dataclass(frozen=True, eq=False)
class Why:
    """`counterfactuals` has the changed rows, and `changes` says in words what each changes.

    What needs the model is None or empty without one, and `notices` then says why. Of two classes,
    the model's `probability` is that of the one that it answers above the `cutoff`.
    """

    node: int
    rule: str
    path: list[str]
    prediction: Label | None
    model_prediction: Label | None = None
    counterfactuals: pd.DataFrame = field(default_factory=pd.DataFrame)
    changes: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    agrees: bool | None = None
    probability: float | None = None
    cutoff: float | None = None
    passed_text: str = ""
    model_text: str = ""
    answer_text: str = ""
    # The rule's place, as readers see it.
    number: int = NO_RULE

    def __repr__(self) -> str:
        ruled = f"Rule {self.number} says {self.answer_text}: {self.rule}"
        lines = [f"This row gets {self.rule}." if self.node == NO_RULE else ruled]
        lines += filter(None, [self.passed_text, self.model_text])
        return for_the_terminal("\n".join(map(printable, [*lines, *self.changes, *self.notices])))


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
    rules: Rules,
    row: Table,
    box: BlackBox | None,
    context: Context | None,
    fixed: Any,
    most: int | None,
) -> Why:
    why, settings = _path_of(surrogate, rules, row), surrogate.settings
    if box is None:
        return replace(
            why, notices=["Pass model to see whether it agrees, and what would flip it."]
        )

    donors = _donors(context) if context else np.zeros(0, int)
    pool = _pool(surrogate, row, context, donors) if context else row
    real = real_table(pool)
    usual = surrogate.names_in(real.names, named=real.named)
    names = model_columns(box, real.names, usual, own=True) if real.named else real.names
    if context is None or box is not context.request.box:
        whole = context.table if context and context.table else row
        box = for_file(box, names, whole if set(names) <= set(whole.names) else real, settings)
    asker = Asker(box, names, settings)
    first = replace(asker, with_chances=True).ask(pool, 1)
    target = (context or surrogate).target.including(first)
    said = target.encode(first)[0]
    why = _with_the_model(why, target, first, box, settings.threshold)
    if most is None and (settings.queries == 0 or (box.remote and not settings.queries)):
        return replace(
            why, notices=["No rows were invented for the model. Pass changes=3 to allow it."]
        )
    if context is None:
        return replace(
            why, notices=["Pass X, whose values the changes that flip it are taken from."]
        )
    if most == 0:
        return why

    kept = context.as_features(chosen_columns(real_table(context.rows.table).names, fixed))
    raw, changeable = pool.columns(), ~np.isin(context.rows.table.names, kept)
    columns, free = [*raw], np.zeros(len(raw), bool)
    for at, feature in enumerate(context.features):
        free[at] = changeable[at] and (feature.usable or feature.kind != "category")
        if feature.special:
            # A special value is a state of the record, and no change that anyone could make.
            raw[at] = replace(
                raw[at], values=feature.quantities(feature.read(raw[at])), kind="number"
            )
        columns[at] = feature.read(raw[at]) if feature.usable and not feature.dummies else raw[at]

    def answers(sources: Ints) -> Answers:
        return asker.ask_mixed(pool, sources.__getitem__, len(sources), "changed")

    def moves(sources: Ints) -> Floats:
        now = target.encode(answers(sources))
        return np.asarray(np.abs(now - float(said)) * target.differs(now, said))

    emphasis = _emphasis(surrogate, len(columns))

    def search(columns: list[Column], free: Mask) -> Ints:
        if target.tolerance is not None:
            return largest_moves(columns, free, emphasis, moves, most or 3)
        unlike = np.append(False, context.said[donors] != said)
        return search_changes(columns, free, unlike, emphasis, lambda s: moves(s) > 0, most or 3)

    # Free text and other rare values come second: they are another row's, and hard to read.
    if not len(found := search(columns, free)) and any(c.kind == "category" for c in raw):
        found = search(
            raw, changeable & np.isin(pool.names, [pool.names[pool.position[n]] for n in names])
        )
    if not len(found):
        held = ", with the fixed columns as they are" * (not changeable.all())
        return replace(
            why, notices=[f"No change that was tried {target.changing} the model's answer{held}."]
        )
    changed, after = as_pandas(pool.mix(found)), answers(found)

    def told(at: int, source: int) -> str:
        feature = (
            context.features[at]
            if at < len(context.features)
            else Feature(pool.names[at], "number")
        )
        now, was = (_spelt(feature, pool.cells(pool.names[at]).iloc[row]) for row in (source, 0))
        return f"{feature.title} {now}" + f" (not {was})" * (was != BLANK)

    changes = [
        f"With {' and '.join(told(at, sources[at]) for at in np.flatnonzero(sources).tolist())}, "
        f"the model says {target.change_text(said, after, number)}."
        for number, sources in enumerate(found)
    ]
    if not context.rows.table.named:
        changed = changed.set_axis(pool.names, axis=1)
    return replace(why, counterfactuals=changed, changes=changes)


def _with_the_model(
    why: Why, target: Target, answer: Answers, box: BlackBox, threshold: float
) -> Why:
    said, scores = target.encode(answer)[0], target.scores(answer)
    value = target.value(said)
    if target.tolerance is not None:
        agrees = why.node != NO_RULE and bool(target.agrees(said, np.array(why.prediction)))
        within = f"{'within' if agrees else 'not within'} ±{target.text(target.tolerance)} of that"
        text = (
            f"The model says {target.figure(said)}{'' if why.node == NO_RULE else f', {within}'}."
        )
        return replace(why, model_prediction=value, agrees=agrees, model_text=text)
    agrees = value == why.prediction
    value = answer.classes[answer.codes[0]] if target.others else value
    why = replace(why, model_prediction=value, agrees=agrees)
    text = (
        "The model agrees." if agrees else f"The model says {target.change_text(said, answer, 0)}."
    )
    if scores is None or answer.scores is None:
        return replace(why, model_text=text)
    chance = float(scores[0])
    cutoff = round(target.of_subject(box.cutoff if answer.threshold is None else threshold), 15)
    text += f" Its {target.score_name} is {target.figure(chance)}"
    # A label that comes beside a probability may have been cut anywhere, or not from it at all.
    if not answer.n_declared or (
        chance != cutoff and (chance > cutoff) != (said == target.subject)
    ):
        return replace(why, probability=chance, model_text=f"{text}.")
    text += f", and the cut-off is {cutoff:g}."
    return replace(why, probability=chance, cutoff=cutoff, model_text=text)


def _spelt(feature: Feature, cell: Any) -> str:
    if cell is None or cell is pd.NA or cell != cell:
        return "missing"
    if (name := feature.name_of(label := as_label(cell))) != label_text(label):
        return f'"{name}"' if feature.special else name
    text = f"{str(cell).removesuffix('.0')} {feature.unit}".rstrip()
    return text if len(text) <= _LONGEST_VALUE else f"“{text[:_LONGEST_VALUE]}…”"


def _path_of(surrogate: Surrogate, rules: Rules, row: Table) -> Why:
    values = surrogate.read(row, rules.used)
    node, path = int(rules.stops(values, 1)[0]), rules.steps(values)
    no_rows, lacking = as_pandas(row.take(slice(0))), rules.lacks[node]
    if lacking >= 0:
        return Why(NO_RULE, no_rule_text(rules.features[lacking]), path, None, None, no_rows)
    says = surrogate.target.value(rules.says[node])
    passed = "No earlier rule holds." * (rules.ordered and node > 1)
    why = Why(node, rules.text(node), path, says, None, no_rows, passed_text=passed)
    return replace(
        why,
        number=int(rules.numbers(np.array(node))),
        answer_text=surrogate.target.text(rules.says[node]),
    )


def _donors(context: Context) -> Ints:
    """A spread of rows, with some of every class however rare."""
    every, said = context.rows.ordered, context.target.classes_of(context.said)
    most = min(_POOL_ROWS, int(_POOL_BYTES / context.rows.table.row_bytes) + 1)
    rows = context.rows.few_of(every, most)
    few = np.flatnonzero(np.bincount(said[rows], None, len(context.target)) < 5)
    return np.append(rows, np.flatnonzero(np.isin(said, few))[:most])


def _pool(surrogate: Surrogate, row: Table, context: Context, donors: Ints) -> Table:
    """The row, in the table's own frame type and dtypes, above real rows."""
    table = context.rows.table
    names = surrogate.names_in(row.names, named=row.named)
    names += real_table(table).names[len(names) :]
    require_columns(names, row.names)
    real = as_pandas(table.rows(donors))
    own = as_pandas(row.select(names).take(slice(1))).set_axis(real.columns, axis=1)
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
    return table.like(pd.concat([own, real], ignore_index=True))


def _emphasis(surrogate: Surrogate, width: int) -> Floats:
    whole = surrogate.cuts.whole
    gain = whole.by_feature(surrogate.on(whole).gains(whole))
    return np.sqrt(np.pad(gain, (0, width - len(gain))) / (gain.sum() or 1)) + 0.02
