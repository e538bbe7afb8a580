"""The result that users hold: a whole tree, and one cut of it."""

from dataclasses import dataclass, replace
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from glasstree.arrays import Array, Ints
from glasstree.errors import GlasstreeError
from glasstree.export import page, saved, tables, text
from glasstree.export.files import FilePath, write_file
from glasstree.export.summary import summarise
from glasstree.table.features import read_features
from glasstree.table.frames import as_table
from glasstree.tree.cut import Cut
from glasstree.tree.surrogate import Surrogate


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """Rules that imitate a model. It is immutable: every other cut is a new `Explanation`."""

    _surrogate: Surrogate
    _cut: Cut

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
        return text.remarks(self._surrogate)

    def prune(
        self, *, rules: int | None = None, fidelity: float | None = None, depth: int | None = None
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

    def apply(self, X: Any) -> Ints:
        """The node of the rule that each row falls in."""
        tree, table, splitting = self._surrogate.tree, as_table(X), self._cut.splitting
        by_name = self._surrogate.origin.named_columns
        columns = read_features(
            table, tree.features, tree.features_used(splitting), by_name=by_name
        )
        return tree.route(columns, table.n_rows, splitting)

    def predict(self, X: Any) -> Array:
        """The rules' answer for each row, in the model's own values. The model is not called."""
        return tables.labels_of(self._surrogate, self.apply(X))

    def rules(self) -> pd.DataFrame:
        """A row for each rule, in the tree's order."""
        return tables.rules_table(self._surrogate, self._cut)

    def features(self) -> pd.DataFrame:
        """A row for each column of the table, the most important first."""
        return tables.features_table(self._surrogate, self._cut)

    def classes(self) -> pd.DataFrame:
        """A row for each class, with the fidelity among the rows that the model gives it."""
        return tables.classes_table(self._surrogate, self._cut)

    def curve(self) -> pd.DataFrame:
        """Fidelity against the number of rules, for the best cut of each size."""
        return tables.curve_table(self._surrogate)

    def to_html(self, path: FilePath | None = None) -> str:
        """The view as one offline page, also written to `path` if that is given."""
        content = page.to_page(summarise(self._surrogate, self._cut))
        if path is not None:
            write_file(path, content)
        return content

    def show(self) -> Path:
        """Open the page in a browser, and give the temporary file that holds it."""
        return page.open_in_browser(self.to_html())[0]

    def save(self, path: FilePath) -> None:
        """Write JSON that `glasstree.load` reads. It holds no rows and no code."""
        write_file(path, saved.to_json(self._surrogate, self._cut))

    def __str__(self) -> str:
        return text.to_text(self._surrogate, self._cut)

    def __repr__(self) -> str:
        return f"<Explanation: {text.headline(self._surrogate, self._cut).removesuffix('.')}>"

    def _repr_html_(self) -> str:
        return page.framed(self.to_html())

    def _with(self, cut: Cut) -> Self:
        return replace(self, _cut=cut)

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


def _whole_number(name: str, value: object, *, least: int) -> int:
    if not isinstance(value, Integral) or int(value) < least:
        raise GlasstreeError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return int(value)
