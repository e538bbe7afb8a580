"""What `by` gives: tables of the groups, of the gap and of proxies, and the same in words."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from glasstree.arrays import Label
from glasstree.errors import GlasstreeError, listing
from glasstree.export.group_wording import (
    TRUTH_TITLES,
    direct_text,
    gap_text,
    proxy_text,
    rate_writer,
    truth_names,
)
from glasstree.rules.groups import HITS, TESTED, Breakdown, Estimate, Group, gap_parts
from glasstree.rules.interval import ratio, wilson
from glasstree.rules.rules import NO_RULE, Rules
from glasstree.rules.surrogate import Surrogate
from glasstree.rules.wording import for_the_terminal, printable
from glasstree.table.columns import label_text
from glasstree.target.rounding import percent

_PRINTED_GROUPS, _PRINTED_RULES = 12, 5
_NO_ESTIMATE = Estimate(np.nan)


@dataclass(frozen=True, eq=False, repr=False)
class Groups:
    """The model's answers by group. A rate is that of the class `label`, or else the mean score."""

    _surrogate: Surrogate
    _rules: Rules
    _breakdown: Breakdown

    @property
    def name(self) -> str:
        return self._breakdown.name

    @property
    def label(self) -> Label | None:
        subject = self._breakdown.subject
        return None if subject is None else self._surrogate.target.value(subject)

    @property
    def highest(self) -> Label:
        return self._breakdown.extremes[0].label

    @property
    def lowest(self) -> Label:
        return self._breakdown.extremes[1].label

    @property
    def gap(self) -> float:
        """The highest rate less the lowest."""
        high, low = self._breakdown.extremes
        return high.rate.value - low.rate.value

    @property
    def uses_column(self) -> bool | None:
        """Whether another group's value was seen to change an answer. None if it was not tried."""
        direct = self._breakdown.direct
        return None if direct is None else direct.changed > 0

    @property
    def model_change(self) -> float | None:
        """The share of rows whose answer another group's value changes."""
        direct = self._breakdown.direct
        return None if direct is None else direct.changed / (direct.rows or 1)

    @cached_property
    def groups(self) -> pd.DataFrame:
        """A row for each group. Each figure has its 95% interval in `_low` and `_high`."""
        groups = self._breakdown.groups
        figures: dict[str, list[Estimate | None]] = {
            "rate": [group.rate for group in groups],
            "ratio": self._breakdown.ratios,
            "fidelity": [*map(self._fidelity, groups)],
        }
        for name in truth_names(self._breakdown):
            figures[name] = [group.truth.get(name) for group in groups]
        heldout = self._surrogate.fidelity_on == "heldout"
        columns: dict[str, Any] = {
            "group": pd.Series([group.label for group in groups], dtype=object),
            "rows": [group.rows for group in groups],
            "heldout_rows": [group.scored * heldout for group in groups],
        }
        for name, estimates in figures.items():
            ends = np.array([each or _NO_ESTIMATE for each in estimates], float).T
            columns |= dict(zip((name, f"{name}_low", f"{name}_high"), ends, strict=True))
        return pd.DataFrame(columns | {"rate_if_all": np.array([g.if_all for g in groups], float)})

    @cached_property
    def rules(self) -> pd.DataFrame:
        """Each rule's part in the `gap`, the largest first. The parts add up to it."""
        return self._parts(*self._breakdown.extremes)

    def rules_between(self, first: Any, second: Any) -> pd.DataFrame:
        """The same, for the first group's rate less the second's."""
        return self._parts(self._group(first), self._group(second))

    @cached_property
    def proxies(self) -> pd.DataFrame:
        """The columns that tell a `group` from the rest, and how often shuffling each matters."""
        own, shuffled = self._breakdown, self._surrogate.permutation
        names = (feature.name for feature in self._rules.features)
        change = dict(zip(names, shuffled.change, strict=True)) if shuffled else {}
        lines = [
            (
                each.column,
                each.strength,
                own.groups[each.group].label,
                change.get(each.column, np.nan),
            )
            for each in own.proxies
        ]
        return pd.DataFrame(lines, columns=["feature", "strength", "group", "model_change"])

    def __repr__(self) -> str:
        surrogate, breakdown = self._surrogate, self._breakdown
        blocks = [gap_text(surrogate, breakdown), self._groups_text(), self._rules_text()]
        ending = [direct_text(surrogate, breakdown), proxy_text(surrogate, breakdown)]
        lines = "\n\n".join([*filter(None, blocks), "\n".join(ending)]).split("\n")
        return for_the_terminal("\n".join(map(printable, lines)))

    def _fidelity(self, group: Group) -> Estimate | None:
        sums = self._surrogate.tally.groups
        assert sums is not None
        share = ratio(
            sums[self._rules.nodes, group.place, HITS].sum(), sums[0, group.place, TESTED]
        )
        if self._surrogate.fidelity_on == "fitted":
            return Estimate(float(share))
        return Estimate(float(share), *map(float, wilson(share, np.array(group.independent))))

    def _group(self, label: Any) -> Group:
        groups = {label_text(group.label): group for group in self._breakdown.groups}
        if (text := label_text(label)) not in groups:
            raise GlasstreeError(f"There is no group {label!r}, only {listing(groups)}.")
        return groups[text]

    def _parts(self, high: Group, low: Group) -> pd.DataFrame:
        sums, rules, target = self._surrogate.tally.groups, self._rules, self._surrogate.target
        assert sums is not None
        parts = gap_parts(self._breakdown, sums, rules.nodes, high, low)
        table = pd.DataFrame(
            {
                "number": [*range(1, len(rules) + 1), NO_RULE],
                "node": [*rules.nodes.tolist(), NO_RULE],
                "rule": [*rules.texts(), "no rule"],
                "prediction": [*target.values(rules.says[rules.nodes]).tolist(), None],
                "gap": parts.part,
                "share_of_gap": parts.part / ((high.rate.value - low.rate.value) or np.nan),
                "within_rule": parts.within,
                "share_first": parts.shares[0],
                "share_second": parts.shares[1],
                "rate_first": parts.rates[0],
                "rate_second": parts.rates[1],
            }
        )
        if max(parts.shares[0][-1], parts.shares[1][-1]) < 1e-12:
            table = table[:-1].assign(prediction=target.values(rules.says[rules.nodes]))
        return table.sort_values("gap", key=abs, ascending=False, kind="stable", ignore_index=True)

    def _groups_text(self) -> str:
        table, rate = self.groups, rate_writer(self._surrogate, self._breakdown)
        left_out = max(len(table) - _PRINTED_GROUPS, 0)
        if left_out:
            rising = table.sort_values("rate", kind="stable")
            table = rising.drop(rising.index[_PRINTED_GROUPS // 2 :][:left_out])
        lines: dict[str, Any] = {
            "": [printable(label_text(label)) for label in table["group"]],
            "rows": table["rows"].map("{:,}".format),
        }
        lines["rate" if self.label is not None else "mean"] = [
            rate(value) + ("" if np.isnan(low) else f" ({rate(low)} to {rate(high)})")
            for value, low, high in table[["rate", "rate_low", "rate_high"]].to_numpy()
        ]
        lines["ratio"] = ["n/a" if np.isnan(each) else f"{each:.2f}" for each in table["ratio"]]
        lines["fidelity"] = table["fidelity"].map(percent)
        for name in truth_names(self._breakdown):
            lines[TRUTH_TITLES[name].lower()] = table[name].map(rate)
        more = f"\n{left_out:,} groups in between are left out." * bool(left_out)
        return (
            pd.DataFrame({title: [*cells] for title, cells in lines.items()}).to_string(index=False)
            + more
        )

    def _rules_text(self) -> str:
        if not self.gap:
            return ""
        high, low = (printable(label_text(label)) for label in (self.highest, self.lowest))
        largest = self.rules[self.rules["share_of_gap"].abs() >= 0.02][:_PRINTED_RULES]
        lines = [
            f"{rule['share_of_gap']:6.0%}  rule {rule['number']}, with "
            f"{percent(rule['share_first'], 0)} of {high} and "
            f"{percent(rule['share_second'], 0)} of {low}: {rule['rule']}"
            for rule in largest.to_dict("records")
        ]
        within = self.rules["within_rule"].sum() / self.gap
        return "\n".join(
            [
                f"The rules that carry the gap between {high} and {low}:",
                *lines,
                f"Of the gap, {within:.0%} comes from answers that differ within a rule.",
            ]
        )
