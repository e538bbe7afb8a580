"""The result that users hold: rules of every size, and the cut that is shown."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
import pandas as pd

from glasstree.arrays import Array, Ints, Mask
from glasstree.errors import GlasstreeError, optional
from glasstree.export import figure, page, tables, text
from glasstree.export.evaluation import Evaluation
from glasstree.export.files import FilePath, write_files, written
from glasstree.export.formats import Report, render
from glasstree.export.groups import Groups
from glasstree.export.sql.writer import to_sql
from glasstree.export.summary import Json, summarise_changes, summarise_findings
from glasstree.questions import Questions
from glasstree.rules import headline
from glasstree.rules.choosing import Bounds, as_tree, node_of, pruned
from glasstree.rules.curve import curve
from glasstree.rules.findings import Findings
from glasstree.rules.privacy import private_surrogate
from glasstree.rules.rules import Rules
from glasstree.rules.surrogate import Surrogate
from glasstree.rules.wording import for_the_terminal
from glasstree.settings import Settings
from glasstree.table.frames import as_table

if TYPE_CHECKING:
    from glasstree.analysis.stability import Stability
    from glasstree.analysis.why import Why
    from glasstree.pipeline.context import Context

_NO_BOUNDS = Bounds()


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """Rules that imitate a model. It is immutable: every other cut is a new `Explanation`.

    A loaded or streamed one needs `X` for what depends on rows, and a loaded one `model` too. With
    an `X` go its `groups` and `sample_weight`; a column that the run named for either is found by
    itself. `print`, `save` and the exports never call the model. With `queries=0` no rows are
    invented for it until `shuffles` or `changes` is passed, except to find a file's spelling.
    """

    _surrogate: Surrogate
    _rules: Rules
    # The run's rows and model, which later questions use. They are never saved or pickled.
    _kept: "Context | None" = None
    # A saved file's findings, which hold only for the cut that it was saved with.
    _saved_findings: Findings | None = None
    # The `rules` and `depth` that `prune` made this cut for.
    _bounds: Bounds = _NO_BOUNDS

    @property
    def fidelity(self) -> float:
        """The share of rows on which the rules and the model agree. See `fidelity_on`.

        For a score, that on which they are within `tolerance` of each other.
        """
        return float(self._surrogate.tally.overall(self._rules.nodes).share)

    @property
    def fidelity_on(self) -> Literal["heldout", "fitted"]:
        """The rows that every fidelity is measured on: "fitted" only with `holdout=0`."""
        return self._surrogate.fidelity_on

    @property
    def fidelity_interval(self) -> tuple[float, float] | None:
        """The 95% interval of `fidelity`, or None if no rows were held out."""
        _, low, high, _ = self._surrogate.tally.overall(self._rules.nodes)
        return None if self.fidelity_on == "fitted" else (float(low), float(high))

    @property
    def r2(self) -> float | None:
        """The share of the score's variation that the rules explain; None for classes."""
        figure = self._surrogate.r2(self._rules.nodes)
        return figure and float(figure.share)

    @property
    def r2_interval(self) -> tuple[float, float] | None:
        """The 95% interval of `r2`, or None for classes or if no rows were held out."""
        figure = self._surrogate.r2(self._rules.nodes) if self.fidelity_on == "heldout" else None
        return figure and (float(figure.low), float(figure.high))

    @property
    def precision(self) -> float | None:
        """Of the rows that the rules flag, the share that the model does. None without `focus`."""
        caught = self._surrogate.catch(self._rules)
        return caught and float(caught.precision.share)

    @property
    def recall(self) -> float | None:
        """Of the rows that the model flags, the share that the rules do. None without `focus`."""
        caught = self._surrogate.catch(self._rules)
        return caught and float(caught.recall.share)

    @property
    def tolerance(self) -> float | None:
        """How near a rule's value a score must be to match it; None for classes."""
        return self._surrogate.target.tolerance

    @property
    def baseline(self) -> float:
        """The fidelity of always giving the model's commonest answer, or its mean score."""
        return self._surrogate.baseline[1]

    @property
    def n_rules(self) -> int:
        """In this cut."""
        return len(self._rules)

    @property
    def n_nodes(self) -> int:
        """That a reader sees: a tree's rules and splits, or a list's rules."""
        return int(self._surrogate.cuts.n_nodes(self.n_rules))

    @property
    def notices(self) -> list[str]:
        """What a reader should know about the run, such as columns that rules could not use."""
        return [*text.remarks(self._private), *headline.cautions(self._surrogate, self._rules)]

    @property
    def warnings(self) -> list[str]:
        """Those of the `notices` that put the whole result in doubt."""
        return [*self._surrogate.origin.warnings]

    def noting(self, notices: Sequence[str] = (), warnings: Sequence[str] = ()) -> Self:
        """With more for its reader to know. Every export carries the warnings."""
        own = self._surrogate
        origin = replace(own.origin, warnings=(*own.origin.warnings, *warnings))
        return replace(
            self, _surrogate=replace(own, origin=origin, notices=(*notices, *own.notices))
        )

    @property
    def settings(self) -> dict[str, Any]:
        """The options of `explain` that shaped the result, such as `seed` and `threshold`."""
        return self._surrogate.settings.model_dump()

    @property
    def breakdowns(self) -> list[str]:
        """The names that were passed as `by`, for which `by` needs no rows."""
        return [each.name for each in self._surrogate.breakdowns]

    @property
    def opened(self) -> list[int]:
        """The nodes that are open. Those below a fold open again with it."""
        return self._rules.opened

    def opening(self, nodes: Sequence[int]) -> Self:
        """The cut in which just these nodes are open."""
        cuts = self._surrogate.cuts
        return self._with(cuts.opening([node_of(cuts.whole, node) for node in nodes]))

    def has_tree_of(self, other: "Explanation") -> bool:
        """Whether the two are cuts of the same rules."""
        return self._surrogate.cuts is other._surrogate.cuts

    def prune(
        self,
        rules: int | None = None,
        *,
        fidelity: float | None = None,
        r2: float | None = None,
        recall: float | None = None,
        depth: int | None = None,
    ) -> Self:
        """Another cut of the whole tree, or a list of another size.

        It is the best with at most `rules` and `depth` levels of splits, of which either or both
        may be given; a later call that breaks one of them warns. Or it is the smallest of the best
        that reaches `fidelity`, `r2` or `recall`. For a score, `fidelity` asks as much of R² too.
        It passes over a lone rule that misses a whole class, and warns if nothing else will do.
        """
        bounds, shares = Bounds(rules, depth), {"fidelity": fidelity, "r2": r2, "recall": recall}
        cut = pruned(self._surrogate, bounds, shares, self._bounds)
        return replace(self._with(cut), _bounds=bounds)

    def whole(self) -> Self:
        """The whole tree, or the longest list."""
        return self._with(self._surrogate.cuts.whole)

    def collapse(self, node: int) -> Self:
        """Fold a node into one rule."""
        return self._with(as_tree(self._rules, "collapse").collapsed(node_of(self._rules, node)))

    def expand(self, node: int) -> Self:
        """Open a node, and any fold above it. What was open below it comes back."""
        return self._with(as_tree(self._rules, "expand").expanded(node_of(self._rules, node)))

    def at_level(self, level: float) -> Self:
        """The same cut, with another fidelity that a rule must reach to be called reliable."""
        settings = Settings.checked(**self.settings | {"level": level})
        origin = replace(self._surrogate.origin, settings=settings)
        return replace(self, _surrogate=replace(self._surrogate, origin=origin))

    def apply(self, X: Any) -> Ints:
        """The node of each row's rule; -1 if it needs a value that the row lacks."""
        return self._surrogate.route(self._rules, as_table(X))

    def predict(self, X: Any) -> Array:
        """The rules' answer for each row, in the model's own values; missing without a rule."""
        return self._surrogate.target.values(self._surrogate.says(self.apply(X)))

    def rows(self, node: int, X: Any = None) -> Any:
        """The rows of `X` that reach a node. By default `X` is the table that was explained."""
        return self._ask.rows(node, X)

    def heldout(self, X: Any = None, *, groups: Any = None) -> Mask:
        """Which rows were held out. A loaded one needs its table as `X`, in the same order."""
        return self._ask.heldout(X, groups)

    def rules(self, level: float | None = None, *, private: bool = False) -> pd.DataFrame:
        """A row for each rule, from top to bottom. Verdicts are against `level`.

        It has `number`, `node`, `rule`, `prediction`, `class_name`, `rows`, `share`,
        `heldout_rows`, `fidelity`, `fidelity_low`, `fidelity_high`, `verdict`, `depth`,
        `conditions` and `takes_missing`. True labels add `model_accuracy` and `observed`; a focus,
        `precision`, `recall` and `recall_total`; a score or a probability, `mean_score`,
        `score_low` and `score_high`. With `private` it lacks the figures that exports leave out.
        """
        judged = self if level is None else self.at_level(level)
        return tables.rules_table(judged._private if private else judged._surrogate, self._rules)

    def features(
        self, X: Any = None, model: Any = None, *, shuffles: int | None = None
    ) -> pd.DataFrame:
        """A row for each column of the table, the one that the model uses most first.

        `model_change` is how often shuffling the column changes the model's own answer, and
        `importance` describes only the rules. Pass a model, or the number of rows to shuffle for
        each column, to measure it afresh. It also has `feature`, `model_change_high`, `presence`
        (out of 1), `splits`, `kind`, `flag`, any `label`, and for a score `model_move`.
        """
        return self._ask.features(X, model, shuffles)

    def classes(self) -> pd.DataFrame:
        """A row for each class, with the fidelity among the rows that the model gives it."""
        return tables.classes_table(self._surrogate, self._rules)

    def curve(self) -> pd.DataFrame:
        """Fidelity against the number of rules, for the best cut of each size.

        A score adds R², and a focus `precision`, `recall` and `f1`. Past 4,096 it steps by 1%.
        """
        return pd.DataFrame(curve(self._surrogate))

    def blind_spots(
        self, X: Any = None, model: Any = None, *, groups: Any = None, sample_weight: Any = None
    ) -> pd.DataFrame:
        """Where these rules miss the model far more often than elsewhere, the weightiest first."""
        return self._ask.blind_spots(X, model, {"groups": groups, "sample_weight": sample_weight})

    def model_errors(
        self,
        X: Any = None,
        y: Any = None,
        model: Any = None,
        *,
        by: Literal["segment", "rule"] = "segment",
        groups: Any = None,
        sample_weight: Any = None,
    ) -> pd.DataFrame:
        """Where the model misses the truth most often, or its accuracy within each rule."""
        by_row = {"y": y, "groups": groups, "sample_weight": sample_weight}
        return self._ask.model_errors(X, model, by_row, by)

    def by(
        self,
        column: Any,
        X: Any = None,
        model: Any = None,
        y: Any = None,
        *,
        focus: Any = None,
        shuffles: int | None = None,
        private: bool = False,
        groups: Any = None,
        sample_weight: Any = None,
    ) -> Groups:
        """The model's answers by group, the rules that carry the gap, and the columns behind it.

        `column` is a name, or a value for each row. `focus` is the class whose rate is given.
        `shuffles` rows are put to the model with each group's value. With `private`, a breakdown
        that `explain` made lacks the figures that every export leaves out.
        """
        by_row = {"y": y, "groups": groups, "sample_weight": sample_weight}
        return self._ask.by(column, X, model, by_row, focus, shuffles, private=private)

    def changes(self) -> pd.DataFrame:
        """For a result of `compare`: the few segments that hold most of the changes."""
        return self._ask.changes()

    def leaking_columns(self, X: Any = None, model: Any = None) -> list[str]:
        """Columns that all but repeat the model's answers, such as its score or the true label."""
        return self._ask.leaking_columns(X, model)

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

        For a score, they are the changes to one column that move it most.

        `fixed` columns are never changed. `changes` is how many to give at most: 3 by default,
        but none where the model was not to be asked about invented rows.
        """
        return self._ask.why(row, model, X, fixed, changes)

    def stability(
        self,
        X: Any = None,
        model: Any = None,
        *,
        resamples: int = 10,
        groups: Any = None,
        sample_weight: Any = None,
    ) -> "Stability":
        """Refit on resamples, and see how often each feature and each rule comes back."""
        by_row = {"groups": groups, "sample_weight": sample_weight}
        return self._ask.stability(X, model, by_row, resamples)

    def evaluate(
        self,
        X: Any,
        model: Any = None,
        *,
        predictions: Any = None,
        y: Any = None,
        max_shift: float = 0.25,
        groups: Any = None,
        sample_weight: Any = None,
        drop: Sequence[str] = (),
    ) -> Evaluation:
        """These rules on new rows, or against another model or its `predictions`.

        It has `shifted` if a class's share or a fidelity surely moved by the fraction `max_shift`,
        or a score's mean by so many standard deviations. `y` adds the model's own accuracy.
        """
        by_row = {"y": y, "groups": groups, "sample_weight": sample_weight}
        return self._ask.evaluate(X, model, predictions, by_row, max_shift, drop)

    def export(self, kind: str, *, dialect: str | None = None) -> bytes:
        """The content of a file with this extension, such as "html", "json", "sql" or "png"."""
        return render(replace(self._report, dialect=dialect), kind)

    def view_data(self) -> Json:
        """All that the view draws, for a host that mounts it. The layout is not stable."""
        return self._report.summary()

    def view_findings(self) -> Json | None:
        """The part of `view_data` that the view cannot work out for another cut."""
        return summarise_findings(self._surrogate, self._rules, self._findings)

    def to_html(self, path: FilePath | None = None, *, changes: "Explanation | None" = None) -> str:
        """The view as one offline page. Like the other exports, also written to `path` if given.

        `changes`, a result of `glasstree.compare`, gets a tab of its own.
        """
        summary = self.view_data()
        if changes is not None:
            if not isinstance(changes, Explanation) or not changes._surrogate.target.comparison:
                raise GlasstreeError("changes must be the result of glasstree.compare.")
            summary["changes"] = summarise_changes(
                changes._private, changes._rules, changes._findings, self._surrogate.target
            )
        return written(page.to_page(summary), path)

    def to_sql(self, dialect: str | None = None, *, nodes: bool = False) -> str:
        """One CASE expression for the answer, or for the rule's node. No rule is NULL.

        The `dialect` must be named, such as "postgres", "mysql" or "spark".
        """
        return to_sql(self._surrogate, self._rules, dialect, nodes=nodes)

    def to_python(self, path: FilePath | None = None) -> str:
        """Source that defines `predict(row)` and `rule(row)` with only the standard library."""
        return written(self.export("py").decode(), path)

    def to_csv(self, path: FilePath | None = None) -> str:
        """The rule table. Text that a spreadsheet would run as a formula starts with a quote."""
        return written(self.export("csv").decode(), path).removeprefix("\ufeff")

    def to_markdown(self, path: FilePath | None = None) -> str:
        """The rule table with the headline and every note."""
        return written(self.export("md").decode(), path)

    def plot(self, path: FilePath | None = None) -> Any:
        """A Matplotlib figure of the rules. `path` may be PNG, SVG or PDF."""
        drawn = figure.to_figure(self._private, self._rules)
        if path is not None:
            write_files({path: figure.rendered(drawn, Path(path).suffix)})
        return drawn

    def show(self) -> Path:
        """Open the page in a browser, and give the temporary file that holds it."""
        return page.open_in_browser(self.to_html())

    def widget(self) -> Any:
        """A live notebook view. Its `explanation`, `selected` and `rows` follow the reader."""
        optional("anywidget", "The widget")
        return import_module("glasstree.app.widget").Widget(self)

    def save(self, path: FilePath) -> None:
        """Write JSON that `glasstree.load` reads. It holds no rows and no code."""
        write_files({path: self.export("json")})

    def __str__(self) -> str:
        findings = self._findings if self._surrogate.target.comparison else None
        return text.to_text(self._private, self._rules, findings)

    def __repr__(self) -> str:
        claim = headline.headline(self._surrogate, self._rules).removesuffix(".")
        return for_the_terminal(f"<Explanation: {claim}>")

    def _repr_html_(self) -> str:
        return page.framed(self.to_html())

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._surrogate, self._rules, None, self._findings)

    @cached_property
    def _findings(self) -> Findings | None:
        return self._ask.findings()

    @cached_property
    def _private(self) -> Surrogate:
        return private_surrogate(self._surrogate)

    @property
    def _report(self) -> Report:
        return Report(self._private, self._rules, lambda: self._findings)

    @property
    def _ask(self) -> Questions:
        return Questions(self._surrogate, self._rules, self._kept, self._saved_findings)

    def _with(self, rules: Rules) -> Self:
        findings = self._saved_findings if np.array_equal(rules.nodes, self._rules.nodes) else None
        surrogate = self._surrogate.on(rules)
        return replace(
            self, _surrogate=surrogate, _rules=rules, _saved_findings=findings, _bounds=_NO_BOUNDS
        )
