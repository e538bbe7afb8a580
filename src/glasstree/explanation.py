"""The result that users hold: a whole tree, and one cut of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from importlib import import_module
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
import pandas as pd

from glasstree.arrays import Array, Ints
from glasstree.blackbox.adapters import adapt
from glasstree.errors import GlasstreeError, optional
from glasstree.export import documents, figure, page, python, saved, tables, text
from glasstree.export.files import FilePath, write_file
from glasstree.export.summary import Json, summarise, summarise_changes, summarise_findings
from glasstree.pipeline.progress import on_standard_error
from glasstree.pipeline.settings import Settings
from glasstree.table.frames import as_table
from glasstree.tree.cut import Cut
from glasstree.tree.findings import Findings, is_comparison
from glasstree.tree.surrogate import Surrogate
from glasstree.workers import BLOCK_ROWS, Workers

# Methods import the analyses as they need them, so that a saved file opens without the compiler.
if TYPE_CHECKING:
    from glasstree.analysis.evaluation import Evaluation
    from glasstree.analysis.stability import Stability
    from glasstree.analysis.why import Why
    from glasstree.pipeline.evidence import Evidence


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """Rules that imitate a model. It is immutable: every other cut is a new `Explanation`."""

    _surrogate: Surrogate
    _cut: Cut
    # The run's rows and model, which later questions use. They are never saved or pickled.
    _evidence: "Evidence | None" = None
    # A saved file's findings, which hold only for the cut that it was saved with.
    _saved_findings: Findings | None = None

    @property
    def fidelity(self) -> float:
        """The share of rows on which the rules and the model agree. See `fidelity_on`."""
        return self._surrogate.counts.fidelity_of(self._cut)

    @property
    def fidelity_on(self) -> Literal["heldout", "fitted"]:
        return self._surrogate.fidelity_on

    @property
    def fidelity_interval(self) -> tuple[float, float] | None:
        """The 95% Wilson interval of `fidelity`, or None if no rows were held out."""
        if self.fidelity_on == "fitted":
            return None
        return self._surrogate.counts.interval_of(self._cut)

    @property
    def baseline(self) -> float:
        """The fidelity of always giving the model's commonest answer."""
        return self._surrogate.counts.baseline[1]

    @property
    def n_rules(self) -> int:
        return len(self._cut.rules)

    @property
    def n_nodes(self) -> int:
        return 2 * self.n_rules - 1

    @property
    def notices(self) -> list[str]:
        """What a reader should know about the run, such as columns that rules could not use."""
        return [*text.shortfall(self._surrogate, self._cut), *text.remarks(self._surrogate)]

    def prune(
        self, rules: int | None = None, *, fidelity: float | None = None, depth: int | None = None
    ) -> Self:
        """Another cut of the whole tree. Give one of the three.

        It is the best with at most `rules`, the smallest of the best that reaches `fidelity`, or
        the top `depth` levels of splits.
        """
        if [rules, fidelity, depth].count(None) != 2:
            raise GlasstreeError("prune takes exactly one of rules, fidelity and depth.")
        if depth is not None:
            return self._with(Cut.top(self._cut.shape, _whole_number("depth", depth, least=0)))
        most = self._rules_to_reach(fidelity) if rules is None else rules
        return self._with(self._surrogate.best_cuts.at_most(_whole_number("rules", most, least=1)))

    def whole(self) -> Self:
        return self._with(Cut.whole(self._cut.shape))

    def collapse(self, node: int) -> Self:
        """Fold a node into one rule."""
        return self._with(self._cut.setting([self._node(node)], opened=False))

    def expand(self, node: int) -> Self:
        """Open a node, and any fold above it. What was open below it comes back."""
        return self._with(self._cut.setting(self._cut.shape.path(self._node(node)), opened=True))

    def at_level(self, level: float) -> Self:
        """The same cut, with another fidelity that a rule must reach to be called reliable."""
        origin = self._surrogate.origin
        settings = origin.settings | {"level": Settings.checked(level=level).level}
        return replace(
            self, _surrogate=replace(self._surrogate, origin=replace(origin, settings=settings))
        )

    def apply(self, X: Any) -> Ints:
        """The node of the rule that each row falls in."""
        table = as_table(X)
        with Workers(None if table.n_rows > BLOCK_ROWS else 1) as workers:
            return self._surrogate.route(table, self._cut, workers)

    def predict(self, X: Any) -> Array:
        """The rules' answer for each row, in the model's own values. The model is not called."""
        return self._surrogate.labels_of(self.apply(X))

    def rows(self, node: int, X: Any = None) -> Any:
        """The rows of `X` that reach a node. By default `X` is the table that was explained."""
        if X is None and (self._evidence is None or self._evidence.streamed):
            raise GlasstreeError(
                "rows needs a table, which this explanation does not hold. Pass X."
            )
        table = self._evidence.table if X is None and self._evidence else as_table(X)
        return table.rows(np.flatnonzero(self.expand(node).collapse(node).apply(table) == node))

    def rules(self, level: float | None = None) -> pd.DataFrame:
        """A row for each rule, in the tree's order. Verdicts are against `level`."""
        judged = self if level is None else self.at_level(level)
        return tables.rules_table(judged._surrogate, self._cut)

    def features(
        self, X: Any = None, model: Any = None, *, shuffles: int | None = None
    ) -> pd.DataFrame:
        """A row for each column of the table, the most important first.

        `model_change` is how often shuffling the column changes the model's own answer. Pass a
        model, or the number of rows to shuffle for each column, to measure it afresh.
        """
        surrogate = self._surrogate
        if X is not None or model is not None or shuffles is not None:
            from glasstree.analysis.recalling import shuffled

            rows = _whole_number("shuffles", 2_000 if shuffles is None else shuffles, least=1)
            reliance = shuffled(surrogate, self._recall("features", X, model), rows)
            surrogate = replace(surrogate, reliance=reliance)
        return tables.features_table(surrogate, self._cut)

    def classes(self) -> pd.DataFrame:
        """A row for each class, with the fidelity among the rows that the model gives it."""
        return tables.classes_table(self._surrogate, self._cut)

    def curve(self) -> pd.DataFrame:
        """Fidelity against the number of rules, for the best cut of each size."""
        return tables.curve_table(self._surrogate)

    def blind_spots(self, X: Any = None, model: Any = None, *, groups: Any = None) -> pd.DataFrame:
        """Where these rules miss the model far more often than elsewhere, the clearest first."""
        from glasstree.analysis import misses

        evidence = self._recall("blind_spots", X, model, groups=groups)
        found = misses.blind_spots(self._surrogate, self._cut, evidence)
        return tables.segments_table(self._surrogate, found, blind=True)

    def model_errors(
        self,
        X: Any = None,
        y: Any = None,
        model: Any = None,
        *,
        by: Literal["segment", "rule"] = "segment",
        groups: Any = None,
    ) -> pd.DataFrame:
        """Where the model misses the truth most often, or its accuracy within each rule."""
        from glasstree.analysis import misses

        if by not in ("segment", "rule"):
            raise GlasstreeError(f"by must be 'segment' or 'rule', not {by!r}.")
        evidence = self._recall("model_errors", X, model, y, groups)
        if by == "segment":
            return tables.segments_table(
                self._surrogate, misses.model_errors(evidence), blind=False
            )
        rows, accuracy = misses.accuracy_by_rule(self._surrogate, self._cut, evidence)
        return self.rules()[["node", "rule", "prediction"]].assign(
            rows=rows, model_accuracy=accuracy
        )

    def why(
        self,
        row: Any,
        model: Any = None,
        X: Any = None,
        *,
        fixed: Any = (),
        changes: int | None = None,
    ) -> "Why":
        """One row's rule, whether the model agrees, and the smallest changes that flip the model.

        `fixed` columns are never changed. `changes` is how many to give at most: 3 by default,
        but none where the model was not to be asked about invented rows.
        """
        from glasstree.analysis import why

        kept = self._evidence
        box = adapt(model, self._threshold) if model is not None else kept.box if kept else None
        if model is not None and box is None:
            raise GlasstreeError("why needs a model that it can ask, not stored predictions.")
        evidence = self._recall("why", X, box) if box and X is not None else kept
        most = None if changes is None else _whole_number("changes", changes, least=0)
        return why.explain_row(
            self._surrogate,
            self._cut,
            why.one_row(row),
            box,
            evidence,
            () if fixed is None else fixed,
            most,
        )

    def stability(
        self, X: Any = None, model: Any = None, *, resamples: int = 10, groups: Any = None
    ) -> "Stability":
        """Refit on resamples, and see how often each feature and each rule comes back."""
        from glasstree.analysis.stability import measure_stability

        evidence = self._recall("stability", X, model, groups=groups)
        resamples = _whole_number("resamples", resamples, least=1)
        with on_standard_error() as progress:
            return measure_stability(self._surrogate, self._cut, evidence, resamples, progress)

    def evaluate(
        self,
        X: Any,
        model: Any = None,
        *,
        predictions: Any = None,
        groups: Any = None,
        drop: Sequence[str] = (),
    ) -> "Evaluation":
        """These rules on new rows, or against another model or its `predictions`."""
        from glasstree.analysis import evaluation, recalling
        from glasstree.pipeline.job import Job

        if model is not None and predictions is not None:
            raise GlasstreeError("evaluate takes a model or its predictions, not both.")
        model = recalling.model_or_kept(
            "evaluate", predictions if model is None else model, self._evidence
        )
        settings = recalling.settings_of(self._surrogate)
        with on_standard_error() as progress:
            job = Job(model, X, settings, groups=groups, drop=drop, progress=progress)
            own = self._evidence is not None and model is self._evidence.box
            return evaluation.evaluate(self._surrogate, self._cut, job, own_model=own)

    def to_html(self, path: FilePath | None = None, *, changes: "Explanation | None" = None) -> str:
        """The view as one offline page. Like the other exports, also written to `path` if given.

        `changes`, a result of `glasstree.compare`, gets a tab of its own.
        """
        summary = self._summary()
        if changes is not None:
            if not isinstance(changes, Explanation) or not is_comparison(
                changes._surrogate.classes
            ):
                raise GlasstreeError("changes must be the result of glasstree.compare.")
            summary["changes"] = summarise_changes(changes._surrogate, changes._cut)
        return _written(page.to_page(summary), path)

    def to_sql(self, dialect: str | None = None, *, nodes: bool = False) -> str:
        """One CASE expression for the answer, or for the rule's node. A gap is NULL."""
        from glasstree.export.sql import to_sql

        return to_sql(self._surrogate, self._cut, dialect, nodes=nodes)

    def to_python(self, path: FilePath | None = None) -> str:
        """Source that defines `predict(row)` and `rule(row)` with only the standard library."""
        return _written(python.to_python(self._surrogate, self._cut), path)

    def to_csv(self, path: FilePath | None = None) -> str:
        """The rule table. Text that a spreadsheet would run as a formula starts with a quote."""
        content = documents.to_csv(self._surrogate, self._cut)
        # Without the mark, Excel garbles the signs in the rules.
        _written("\ufeff" + content, path)
        return content

    def to_markdown(self, path: FilePath | None = None) -> str:
        return _written(documents.to_markdown(self._surrogate, self._cut), path)

    def plot(self, path: FilePath | None = None) -> Any:
        """A Matplotlib figure of the tree and its rules. `path` may be PNG, SVG or PDF."""
        drawn = figure.to_figure(self._surrogate, self._cut)
        if path is not None:
            write_file(path, figure.rendered(drawn, Path(path).suffix))
        return drawn

    def show(self) -> Path:
        """Open the page in a browser, and give the temporary file that holds it."""
        return page.open_in_browser(self.to_html())

    def widget(self) -> Any:
        """A live notebook view. Its `explanation`, `selected` and `rows` follow the reader."""
        optional("anywidget", "The widget")
        return import_module("glasstree.widget").Widget(self)

    def save(self, path: FilePath) -> None:
        """Write JSON that `glasstree.load` reads. It holds no rows and no code."""
        write_file(path, self._json())

    def __str__(self) -> str:
        return text.to_text(self._surrogate, self._cut)

    def __repr__(self) -> str:
        return f"<Explanation: {text.headline(self._surrogate, self._cut).removesuffix('.')}>"

    def _repr_html_(self) -> str:
        return page.framed(self.to_html())

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._surrogate, self._cut, None, self._findings)

    @cached_property
    def _findings(self) -> Findings | None:
        if self._evidence is None or not self._evidence.unchanged():
            return self._saved_findings
        from glasstree.analysis.misses import find_all

        return find_all(self._surrogate, self._cut, self._evidence)

    @property
    def _threshold(self) -> float:
        return float(self._surrogate.origin.settings["threshold"] or 0)

    def _recall(
        self, question: str, X: Any, model: Any, y: Any = None, groups: Any = None
    ) -> "Evidence":
        from glasstree.analysis.recalling import recall

        return recall(question, self._surrogate, self._evidence, X, model, y, groups)

    # The hosts of the view speak to an explanation through the next five.

    def _summary(self) -> Json:
        return summarise(self._surrogate, self._cut, self._findings)

    def _findings_summary(self) -> Json | None:
        return summarise_findings(self._surrogate, self._cut, self._findings)

    def _json(self) -> str:
        return saved.to_json(self._surrogate, self._cut, self._findings)

    def _opened(self) -> list[int]:
        return [int(node) for node in np.flatnonzero(self._cut.opened)]

    def _opening(self, nodes: Sequence[int]) -> Self:
        closed = Cut.top(self._cut.shape, 0)
        return self._with(closed.setting([self._node(node) for node in nodes], opened=True))

    def _with(self, cut: Cut) -> Self:
        same = np.array_equal(cut.rules, self._cut.rules)
        return replace(self, _cut=cut, _saved_findings=self._saved_findings if same else None)

    def _node(self, node: int) -> int:
        if _whole_number("node", node, least=0) >= len(self._cut.shape):
            raise GlasstreeError(
                f"There is no node {node}: the last is {len(self._cut.shape) - 1}."
            )
        return int(node)

    def _rules_to_reach(self, fidelity: object) -> int:
        if not isinstance(fidelity, Real) or not 0 <= float(fidelity) <= 1:
            raise GlasstreeError(f"fidelity must be a share from 0 to 1, not {fidelity!r}.")
        curve = self.curve()
        sizes, reached = curve["rules"].to_numpy(), curve["fidelity"].to_numpy()
        if reached.max() < fidelity:
            raise GlasstreeError(
                f"No cut reaches fidelity {fidelity}. The best within reach is "
                f"{np.floor(reached.max() * 1e4) / 1e4}, with {sizes[reached.argmax()]:,} rules."
            )
        return int(sizes[np.argmax(reached >= fidelity)])


def _written(content: str, path: FilePath | None) -> str:
    if path is not None:
        write_file(path, content)
    return content


def _whole_number(name: str, value: object, *, least: int) -> int:
    if not isinstance(value, Integral) or int(value) < least:
        raise GlasstreeError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return int(value)
