"""What the rules achieve, in a sentence; and what that sentence alone would hide.

`web/src/model/cautions.ts` has the twin of `cautions`.
"""

from math import isnan

import numpy as np

from glasstree.rules.interval import Figure
from glasstree.rules.per_class import Catch, class_fidelity, overlooked
from glasstree.rules.rules import Rules
from glasstree.rules.surrogate import Surrogate
from glasstree.rules.wording import interval, printable
from glasstree.target.rounding import percent

_NAMED_CLASSES = 3


def headline(surrogate: Surrogate, rules: Rules) -> str:
    return printable(" ".join([claim(surrogate, rules), *cautions(surrogate, rules)]))


def claim(surrogate: Surrogate, rules: Rules) -> str:
    fidelity, fitted = surrogate.tally.overall(rules.nodes), surrogate.fidelity_on == "fitted"
    s = "s" * (len(rules) == 1)
    subject, rows = "1 rule" if s else f"{len(rules):,} rules", _scored_rows(surrogate)
    if caught := surrogate.catch(rules):
        return _catch_claim(surrogate, caught, subject, rows)
    ending = " (none were held out)." if fitted else f"{_aside(fidelity)}."
    share = f"on {percent(float(fidelity.share))} of {rows}{ending}"
    if (r2 := surrogate.r2(rules.nodes)) is None:
        return f"{subject} match{'es' * len(s)} the model {share}"
    explained = f"{subject} explain{s} {percent(float(r2.share))} of the model's variation"
    return f"{explained}{'' if fitted else _aside(r2)}, and come{s} {within(surrogate)} {share}"


def cautions(surrogate: Surrogate, rules: Rules) -> list[str]:
    """With a focus, the claim is about that class already."""
    if surrogate.target.focus is not None:
        return []
    return [
        *_overlooked(surrogate, rules),
        *_untested(surrogate, rules),
        *_against_the_baseline(surrogate, rules),
    ]


def within(surrogate: Surrogate) -> str:
    return f"within ±{surrogate.target.text(surrogate.target.tolerance or 0)}"


def _scored_rows(surrogate: Surrogate) -> str:
    scored = surrogate.tally.scored[0]
    if surrogate.fidelity_on == "fitted":
        return f"the {scored:,} fitted rows"
    return f"{scored:,} held-out row{'s' * int(scored != 1)}"


def _catch_claim(surrogate: Surrogate, caught: Catch, subject: str, rows: str) -> str:
    focus = surrogate.target.focus
    assert focus is not None
    name, wanted = surrogate.target.text(focus), surrogate.tally.scored_totals[focus]
    recall, precision = (
        percent(float(figure.share), 0) + _aside(figure, 0)
        for figure in (caught.recall, caught.precision)
    )
    fitted = " None were held out." * (surrogate.fidelity_on == "fitted")
    return (
        f"For {name}, {subject} {'has' if subject == '1 rule' else 'have'} a recall of {recall} "
        f"and a precision of {precision}. That is against the model, which says {name} on "
        f"{wanted:,} of {rows}.{fitted}"
    )


def _overlooked(surrogate: Surrogate, rules: Rules) -> list[str]:
    if surrogate.errors is not None or not len(found := overlooked(surrogate.tally, rules)):
        return []
    shares, name = np.nan_to_num(class_fidelity(surrogate.tally, rules)), surrogate.target.text
    parts = [f"{percent(shares[at], 0)} where it says {name(at)}" for at in found[:_NAMED_CLASSES]]
    listed = " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
    if more := len(found) - len(parts):
        listed += f", and is poor for {more} more class{'es' * (more > 1)}"
    return [
        f"But the match falls to {listed}. For rules that describe "
        f"{'that' if len(found) == 1 else 'one'} class, set focus to {name(found[0])}."
    ]


def _untested(surrogate: Surrogate, rules: Rules) -> list[str]:
    if surrogate.errors is not None:
        return []
    tally, ruled = surrogate.tally, np.unique(rules.says[rules.nodes])
    untested = ruled[(tally.weights[0, ruled] > 0) & (tally.scored_weights[ruled] == 0)]
    if not len(untested):
        return []
    name = surrogate.target.text(untested[0])
    return [f"No held-out row tests the rules for {name}. To hold some out, set focus to {name}."]


def beats_the_baseline(surrogate: Surrogate, rules: Rules) -> bool:
    figure, bar = _beside_the_baseline(surrogate, rules)
    return len(rules) > 1 and not (figure.share <= bar or figure.low <= bar)


def _beside_the_baseline(surrogate: Surrogate, rules: Rules) -> tuple[Figure, float]:
    r2 = surrogate.r2(rules.nodes)
    return (r2, 0) if r2 else (surrogate.tally.overall(rules.nodes), surrogate.baseline[1])


def _against_the_baseline(surrogate: Surrogate, rules: Rules) -> list[str]:
    if len(rules) == 1 or beats_the_baseline(surrogate, rules):
        return []
    figure, bar = _beside_the_baseline(surrogate, rules)
    always = f"always answering {surrogate.target.text(surrogate.baseline[0])}"
    if figure.share <= bar:
        return [f"These rules do no better than {always}."]
    return [f"They may do no better than {always}: its {percent(bar)} is inside the interval."]


def _aside(figure: Figure, digits: int = 1) -> str:
    if isnan(figure.low):
        return ""
    return f" (95% interval {interval(float(figure.low), float(figure.high), digits)})"
