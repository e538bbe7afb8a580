"""Saved rules against new rows, or against a retrained model."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from glasstree.analysis.recalling import in_own_classes
from glasstree.arrays import Array, Floats, Mask
from glasstree.blackbox.adapters import adapt
from glasstree.blackbox.answers import Answers
from glasstree.blackbox.matching import is_frame
from glasstree.pipeline.counting import count_rows
from glasstree.pipeline.inputs import group_hashes
from glasstree.pipeline.job import Job
from glasstree.pipeline.run import answers_for, require_cells
from glasstree.pipeline.splitting import split_rows
from glasstree.pipeline.streaming.run import open_passes
from glasstree.pipeline.streaming.tallying import Counting, with_pairs
from glasstree.table.hashing import hash_rows
from glasstree.table.parts import is_streamed
from glasstree.tree.counts import Counts, wilson
from glasstree.tree.cut import Cut
from glasstree.tree.surrogate import Surrogate
from glasstree.tree.wording import interval, percent
from glasstree.workers import Workers

# Rules are compared many at a time, so a change must be this many standard errors to be named.
_SURE = 3.5
_NO_SHIFT = (
    "No single rule shifted by more than chance allows with so many rows. "
    "To see every answer that changed, compare the two models."
)


@dataclass(frozen=True, eq=False)
class Evaluation:
    """`rules` has each rule's share of the rows and its fidelity: now, before, and the shift."""

    fidelity: float
    fidelity_interval: tuple[float, float]
    fidelity_before: float
    n_rows: int
    rules: pd.DataFrame
    notices: list[str]

    def __repr__(self) -> str:
        lines = [
            f"The rules match the model on {percent(self.fidelity)} of {self.n_rows:,} rows (95% "
            f"interval {interval(*self.fidelity_interval)}), "
            f"against {percent(self.fidelity_before)} before."
        ]
        for rule in self.rules[self.rules["changed"] != ""].to_dict("records"):
            moves = [
                f"{name} {percent(rule[f'{column}_before'])} → {percent(rule[column])}"
                for name, column in (("rows", "share"), ("fidelity", "fidelity"))
                if name in rule["changed"]
            ]
            lines.append(f"Rule {rule['node']}, {', '.join(moves)}: {rule['rule']}")
        unchanged = [] if len(lines) > 1 else [_NO_SHIFT]
        return "\n".join([*lines, *unchanged, *self.notices])


def evaluate(surrogate: Surrogate, cut: Cut, job: Job, *, own_model: bool) -> Evaluation:
    """The run's own model gets the run's columns. Another gets those it names, or else all."""
    names = [feature.name for feature in surrogate.tree.features]
    box = None if isinstance(job.model, str) else adapt(job.model)
    in_memory = is_frame(job.X) and not is_streamed(job.X)
    same_width = in_memory and len(job.X.columns) == len(names)
    if own_model or same_width or box is None or set(box.columns) == set(names):
        job = replace(job, preferred=names)
    with Workers() as workers:
        count = _count_streamed if is_streamed(job.X) else _count_in_memory
        now, fingerprint = count(surrogate, cut, job, workers)
    before, nodes, notices = surrogate.counts, cut.rules, []
    if surrogate.origin.is_table(fingerprint):
        before = replace(before, scored_classes=before.classes, pairs=None)
        notices.append(
            "These are the rows that the rules were made from, which flatters them. "
            "Both figures are for all of those rows."
        )
    whole = Cut.whole(now.tree.shape)
    own = whole.rules
    fidelities = [now.fidelity[own], before.fidelity[nodes]]
    shares = [now.rows[own] / now.rows[0], before.rows[nodes] / before.rows[0]]
    tested = before.scored if before.pairs is None else before.independent
    moved = _differs(shares, [now.independent[0], before.rows[0] * tested[0] / before.scored[0]])
    slipped = _differs(fidelities, [now.independent[own], tested[nodes]])
    low, high = wilson(fidelities[0], now.independent[own])
    rules = pd.DataFrame(
        {
            "node": nodes,
            "rule": [surrogate.rule_text(node) for node in nodes.tolist()],
            "prediction": surrogate.labels_of(nodes),
            "rows": now.rows[own],
            "share": shares[0],
            "share_before": shares[1],
            "share_shift": shares[0] - shares[1],
            "fidelity": fidelities[0],
            "fidelity_low": low,
            "fidelity_high": high,
            "fidelity_before": fidelities[1],
            "fidelity_shift": fidelities[0] - fidelities[1],
            "changed": np.array(["", "rows", "fidelity", "rows and fidelity"])[moved + 2 * slipped],
        }
    )
    return Evaluation(
        now.fidelity_of(whole),
        now.interval_of(whole),
        before.fidelity_of(cut),
        int(now.rows[0]),
        rules,
        notices,
    )


def _differs(shares: list[Floats], rows: list[Array]) -> Mask:
    """Compared as angles, whose spread does not vanish at 0% and 100%."""
    apart = 2 * np.abs(np.arcsin(np.sqrt(shares[0])) - np.arcsin(np.sqrt(shares[1])))
    with np.errstate(divide="ignore"):
        return np.asarray(apart > _SURE * np.sqrt(1 / rows[0] + 1 / rows[1]))


def _count_in_memory(
    surrogate: Surrogate, cut: Cut, job: Job, workers: Workers
) -> tuple[Counts, int]:
    job, table = job.in_memory()
    require_cells(table.n_rows, len(table.names))
    leaves = np.cumsum(cut.visible)[surrogate.route(table, cut, workers)] - 1
    answers = in_own_classes(
        surrogate, answers_for(job, table, adapt(job.model, job.settings.threshold))
    )
    hashes = hash_rows([table.column(at) for at in range(len(table.names))], workers)
    split = split_rows(hashes, group_hashes(job.groups, table.n_rows), 0, 0)
    every = replace(split, heldout=np.ones(table.n_rows, bool))
    return count_rows(surrogate.tree.trimmed(cut), leaves, answers, every, None), int(hashes.sum())


def _count_streamed(
    surrogate: Surrogate, cut: Cut, job: Job, workers: Workers
) -> tuple[Counts, int]:
    with open_passes(job, workers) as (passes, _, _):
        sample = passes.sample(1)
        seen = in_own_classes(surrogate, Answers(np.zeros(0, int), tuple(sample.totals)))
        counting = Counting(
            surrogate.tree.trimmed(cut),
            seen.classes,
            surrogate.class_names,
            1,
            0,
            np.zeros(0, np.uint64),
        )
        tally = passes.tally(counting)
        return with_pairs(tally, tally.counts), sample.fingerprint
