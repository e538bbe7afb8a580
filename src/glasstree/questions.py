"""From what an explanation holds to each analysis and its table.

The analyses are imported as they are needed, so that a saved file opens without the compiler.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from glasstree.arrays import Mask
from glasstree.errors import GlasstreeError
from glasstree.export import tables
from glasstree.export.evaluation import Evaluation
from glasstree.export.groups import Groups
from glasstree.export.segments import segments_table
from glasstree.progress import on_standard_error
from glasstree.rules.choosing import node_of
from glasstree.rules.findings import Findings
from glasstree.rules.groups import made_for
from glasstree.rules.privacy import private_surrogate
from glasstree.rules.rules import Rules
from glasstree.rules.surrogate import Surrogate
from glasstree.rules.tree_rules import TreeRules
from glasstree.settings import whole_number
from glasstree.table.frames import as_table

if TYPE_CHECKING:
    from glasstree.analysis.stability import Stability
    from glasstree.analysis.why import Why
    from glasstree.pipeline.context import Context

# Any of `y`, `groups` and `sample_weight`.
ByRow = Mapping[str, Any]


@dataclass(frozen=True)
class Questions:
    """`kept` has the run's rows and model. `saved` has a file's findings for these rules."""

    surrogate: Surrogate
    rules: Rules
    kept: "Context | None"
    saved: Findings | None

    def findings(self) -> Findings | None:
        if self.kept is None or not self.kept.unchanged():
            return self.saved
        from glasstree.analysis.misses import find_all

        return find_all(self.surrogate, self.rules, self.kept)

    def rows(self, node: int, X: Any) -> Any:
        if X is not None:
            whole = routed = as_table(X)
        elif self.kept and self.kept.table:
            whole, routed = self.kept.table, self.kept.rows.table
        else:
            raise GlasstreeError(
                "rows needs a table, which this explanation does not hold. Pass X."
            )
        cut, node = self.rules, node_of(self.rules, node)
        cut = cut.expanded(node).collapsed(node) if isinstance(cut, TreeRules) else cut
        return whole.rows(np.flatnonzero(self.surrogate.route(cut, routed) == node))

    def heldout(self, X: Any, groups: Any) -> Mask:
        from glasstree.analysis.context import heldout_rows

        return heldout_rows(self.surrogate, self.kept, X, groups)

    def features(self, X: Any, model: Any, shuffles: int | None) -> pd.DataFrame:
        surrogate = self.surrogate
        if X is not None or model is not None or shuffles is not None:
            from glasstree.pipeline.permutation import measure_permutation

            rows = whole_number("shuffles", 2_000 if shuffles is None else shuffles, least=1)
            context = self._context("features", X, model, split=False)
            with on_standard_error() as progress:
                if not (asker := context.asker(progress)):
                    raise GlasstreeError("Shuffling needs a model that can be asked. Pass model.")
                shuffled = measure_permutation(context, asker, rows)
            surrogate = replace(surrogate, permutation=shuffled)
        return tables.features_table(surrogate, self.rules)

    def blind_spots(self, X: Any, model: Any, by_row: ByRow) -> pd.DataFrame:
        from glasstree.analysis.misses import blind_spots

        context = self._context("blind_spots", X, model, **by_row)
        found = blind_spots(self.surrogate, self.rules, context)
        return segments_table(self.surrogate, "blind_spots", found.segments, found.missable)

    def model_errors(self, X: Any, model: Any, by_row: ByRow, by: str) -> pd.DataFrame:
        from glasstree.analysis.misses import model_errors, tally_of

        if by not in ("segment", "rule"):
            raise GlasstreeError(f"by must be 'segment' or 'rule', not {by!r}.")
        context = self._context("model_errors", X, model, **by_row)
        if by == "segment":
            found = model_errors(context)
            return segments_table(self.surrogate, "model_errors", found.segments, found.missable)
        tally = tally_of(self.surrogate, self.rules, context, own=context is self.kept)
        return tables.truth_table(self.surrogate.with_tally(tally), self.rules)

    def by(
        self,
        column: Any,
        X: Any,
        model: Any,
        by_row: ByRow,
        focus: Any,
        shuffles: int | None,
        *,
        private: bool,
    ) -> Groups:
        surrogate = private_surrogate(self.surrogate) if private else self.surrogate
        made = isinstance(column, str) and all(e is None for e in (X, model, by_row["y"], shuffles))
        if made and (found := made_for(surrogate.breakdowns, column, surrogate.target, focus)):
            return Groups(surrogate, self.rules, found)
        if private:
            raise GlasstreeError("private is for a breakdown that explain made. Pass by to that.")
        from glasstree.analysis.groups import measure_groups

        rows = None if shuffles is None else whole_number("shuffles", shuffles, least=1)
        context, labelled = self._context("by", X, model, **by_row), by_row["y"] is not None
        renewed, found = measure_groups(
            surrogate, self.rules, context, column, focus, rows, labels_given=labelled
        )
        return Groups(renewed, self.rules, found)

    def changes(self) -> pd.DataFrame:
        if not self.surrogate.target.comparison:
            raise GlasstreeError("changes is for the result of glasstree.compare.")
        if self.kept and self.kept.unchanged():
            from glasstree.analysis.misses import changes

            found = changes(self.surrogate, self.kept)
            return segments_table(self.surrogate, "changes", found.segments, found.missable)
        if not (saved := self.saved) or saved.changes is None:
            raise GlasstreeError("Only the cut that was saved has its segments. Compare again.")
        return segments_table(self.surrogate, "changes", saved.changes, saved.missable["changes"])

    def leaking_columns(self, X: Any, model: Any) -> list[str]:
        from glasstree.analysis.leakage import leaking_columns

        context = self._context("leaking_columns", X, model, split=False)
        return leaking_columns(self.surrogate, context)

    def why(self, row: Any, model: Any, X: Any, fixed: Any, changes: int | None) -> "Why":
        from glasstree.analysis.why import explain_row, one_row
        from glasstree.blackbox.adapters import adapt

        context = self.kept
        box = adapt(model) if model is not None else context.request.box if context else None
        if model is not None and box is None:
            raise GlasstreeError("why needs a model that it can ask, not stored predictions.")
        if box and X is not None:
            context = self._context("why", X, box, split=False)
            box = context.request.box
        most = None if changes is None else whole_number("changes", changes, least=0)
        return explain_row(self.surrogate, self.rules, one_row(row), box, context, fixed, most)

    def stability(self, X: Any, model: Any, by_row: ByRow, resamples: int) -> "Stability":
        from glasstree.analysis.stability import measure_stability

        context = self._context("stability", X, model, **by_row)
        resamples = whole_number("resamples", resamples, least=1)
        with on_standard_error() as progress:
            return measure_stability(self.surrogate, self.rules, context, resamples, progress)

    def evaluate(
        self,
        X: Any,
        model: Any,
        predictions: Any,
        by_row: ByRow,
        max_shift: float,
        drop: Sequence[str],
    ) -> Evaluation:
        from glasstree.analysis.context import model_or_kept
        from glasstree.analysis.evaluate import evaluate
        from glasstree.pipeline.request import Request

        if model is not None and predictions is not None:
            raise GlasstreeError("evaluate takes a model or its predictions, not both.")
        given, about = predictions if model is None else model, self.surrogate
        model = model_or_kept("evaluate", given, self.kept)
        if not isinstance(max_shift, Real) or not float(max_shift) >= 0:
            raise GlasstreeError(f"max_shift must be at least 0, or inf, not {max_shift!r}.")
        with on_standard_error() as progress:
            options = {"drop": drop, "progress": progress, "about": about, "own": given is None}
            request = Request.of(model, X, about.settings, by_row, **options)
            return Evaluation.of(evaluate(about, self.rules, request, float(max_shift)))

    def _context(self, question: str, X: Any, model: Any, **more: Any) -> "Context":
        from glasstree.analysis.context import context_for

        return context_for(question, self.surrogate, self.kept, X, model, **more)
