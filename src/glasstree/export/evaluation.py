"""What `evaluate` gives: tables, a verdict, a text and a page."""

from dataclasses import dataclass, field, replace
from math import isnan, nan
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from glasstree.export import page
from glasstree.export.files import FilePath, written
from glasstree.export.segments import segments_table
from glasstree.export.summary.evaluation import evaluation_lines, summarise_evaluation
from glasstree.rules.wording import for_the_terminal

if TYPE_CHECKING:
    from glasstree.analysis.evaluate import Measured


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """Rules on new rows. It has `shifted` if there are `reasons`, and `check` then fails.

    `r2` and `mean_score` are only there for a score, and `precision` and `recall` for a class in
    focus. `model_accuracy`, or for a score `model_error`, needs true labels.
    """

    _measured: "Measured"
    fidelity: float
    fidelity_interval: tuple[float, float]
    fidelity_before: float
    n_rows: int
    rules: pd.DataFrame
    classes: pd.DataFrame
    columns: pd.DataFrame
    segments: pd.DataFrame
    shifted: bool
    reasons: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    r2: float | None = None
    r2_before: float | None = None
    mean_score: float | None = None
    mean_score_before: float | None = None
    precision: float | None = None
    precision_before: float | None = None
    precision_interval: tuple[float, float] | None = None
    recall: float | None = None
    recall_before: float | None = None
    recall_interval: tuple[float, float] | None = None
    model_accuracy: float | None = None
    model_accuracy_before: float | None = None
    model_error: float | None = None
    model_error_before: float | None = None

    @classmethod
    def of(cls, measured: "Measured", *, private: bool = False) -> "Evaluation":
        renewed, surrogate, nodes = measured.renewed, measured.surrogate, measured.cut.nodes
        whole, figures = renewed.tally.overall(nodes), dict(measured.catches)
        for suffix, own, period in (
            ("", renewed, measured.now),
            ("_before", surrogate, measured.before),
        ):
            r2 = own.r2(nodes)
            figures |= {f"r2{suffix}": r2 and float(r2.share), f"mean_score{suffix}": period.mean}
            for name in renewed.truth_figures.keys() & {"model_accuracy", "model_error"}:
                value = own.truth_figures.get(name, [nan])[0]
                value = measured.private_truth[name][bool(suffix)] if private else value
                figures[f"{name}{suffix}"] = None if isnan(value) else float(value)
        found = measured.private_segments if private else measured.segments
        return cls(
            measured,
            float(whole.share),
            (float(whole.low), float(whole.high)),
            float(measured.before.overall.share[0]),
            int(renewed.tally.rows[0]),
            measured.private_rules if private else measured.rules,
            measured.classes,
            measured.columns,
            segments_table(renewed, "new_misses", found.segments, found.missable),
            bool(measured.reasons),
            measured.reasons,
            measured.notices,
            **figures,
        )

    @property
    def shortfalls(self) -> list[str]:
        return [*self._measured.shortfalls]

    def held_to(self, **floors: float) -> "Evaluation":
        """With the figures that miss their floors as `shortfalls`, which then lead its verdict.

        A figure that is n/a reaches no floor.
        """
        values = {name: getattr(self, name) for name in floors if floors[name]}
        values = {name: nan if value is None else value for name, value in values.items()}
        shortfalls = tuple(
            name.replace("_", " ").capitalize()
            + (" has no rows to rest on, so it" if isnan(value) else f" {value:.4f}")
            + f" is below {floors[name]}."
            for name, value in values.items()
            if not value >= floors[name]
        )
        return replace(self, _measured=replace(self._measured, shortfalls=shortfalls))

    def private(self) -> "Evaluation":
        """Without the figures that every export leaves out."""
        return self.of(self._measured, private=True)

    def to_html(self, path: FilePath | None = None) -> str:
        """One offline page, also written to `path` if given."""
        return written(page.evaluation_page(summarise_evaluation(self._measured)), path)

    def show(self) -> Path:
        """Open the page in a browser, and give the temporary file that holds it."""
        return page.open_in_browser(self.to_html())

    def __repr__(self) -> str:
        return for_the_terminal("\n".join(evaluation_lines(self._measured)))

    def _repr_html_(self) -> Any:
        return page.framed(self.to_html())
