"""The colour of each class and node, in the page and in figures. Text always says it too."""

import re
from functools import cache
from itertools import product

import numpy as np

from glasstree.arrays import Array, Floats
from glasstree.rules.surrogate import Surrogate
from glasstree.target import Target
from glasstree.target.classes import Classes

# After Okabe and Ito's palette for colour-blind readers.
_ORANGE, _BLUE, _GREY = "#dd8522", "#2f74bd", "#8a94a1"
_FIRST = (_ORANGE, _BLUE, "#1a9e77", "#c9699f", "#62b8e6", "#a8431a", "#cfc02f", "#77738f")
_MOST_APART = 64
_NEGATIONS = {"no", "not", "non", "n", "false", "0", "none", "negative"}
_TROUBLE = re.compile(
    "bad|fraud.*|spam|late|default.*|den(y|ied)|declin.*|reject.*|refus.*|refer|fail.*|churn.*|"
    "malignant|died|dead|sick|faulty|defect.*|risky|anomal.*|attack|toxic|unacc.*|delayed"
)
_GOOD = re.compile("good|ok|fine|approv.*|accept.*|pass.*|benign|healthy|surviv.*|legit.*|paid|ham")
# From low to high. It darkens steadily, and both ends show on a light page and on a dark one.
RAMP = ("#f0c23c", "#6dbf6b", "#239a97", "#3769b3", "#6f3fa3")


def class_colors(target: Target) -> list[str]:
    if isinstance(target, Classes) and target.ordered:
        return _on_ramp(np.linspace(0, 1, len(target)))
    if not isinstance(target, Classes):
        return [_BLUE]
    if len(target) == 2:
        return _of_two(target)
    return [*_apart(min(len(target), _MOST_APART)) * (len(target) // _MOST_APART + 1)][
        : len(target)
    ]


def _of_two(target: Classes) -> list[str]:
    """Orange is for the answer that means trouble. A plain "no" is grey, as it may be either."""
    tones = [_tone(name) for name in target.names]
    if _ORANGE in tones and tones[0] != tones[1]:
        return [_ORANGE if tone == _ORANGE else _BLUE for tone in tones]
    if _GREY in tones and tones[0] != tones[1]:
        return [_GREY if tone == _GREY else _BLUE for tone in tones]
    good = tones.index(_BLUE) if tones.count(_BLUE) == 1 else 1
    return [_BLUE if at == good else _ORANGE for at in (0, 1)]


def _tone(name: str) -> str | None:
    words = re.findall("[a-z0-9]+", name.casefold())
    if any(_GOOD.fullmatch(word) for word in words) and words[0] in _NEGATIONS:
        return _ORANGE
    if words[:1] and words[0] in _NEGATIONS and (len(words) == 1 or words[0] != "0"):
        return _GREY
    if any(_TROUBLE.fullmatch(word) for word in words):
        return _ORANGE
    return _BLUE if any(_GOOD.fullmatch(word) for word in words) else None


@cache
def _apart(count: int) -> tuple[str, ...]:
    """Each further colour is the furthest from all before it, of those that show on either page."""
    offers = np.array([*product(range(0, 256, 15), repeat=3)])
    places = _oklab(offers)
    shows = (places[:, 0] > 0.45) & (places[:, 0] < 0.85) & (np.hypot(*places[:, 1:].T) < 0.2)
    offers, places, colors = offers[shows], places[shows], [*_FIRST]
    while len(colors) < count:
        taken = _oklab(np.array([[*bytes.fromhex(color[1:])] for color in colors]))
        nearest = np.linalg.norm(places[:, None] - taken, axis=2).min(axis=1)
        colors.append(f"#{bytes(offers[nearest.argmax()].tolist()).hex()}")
    return tuple(colors[:count])


def _oklab(colors: Array) -> Floats:
    """Ottosson's space, in which distances are about as the eye sees them."""
    cones = [[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.63]]
    axes = [[0.2105, 0.7936, -0.0041], [1.978, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]]
    return np.asarray(np.cbrt((colors / 255) ** 2.2 @ np.transpose(cones)) @ np.transpose(axes))


def node_colors(surrogate: Surrogate) -> list[str]:
    """By each node's class, or by its value on one ramp."""
    says = surrogate.counted.says
    if surrogate.errors is None:
        colors = class_colors(surrogate.target)
        return [colors[label] for label in says.tolist()]
    low, high = score_ends(surrogate)
    return _on_ramp((says - low) / (high - low) if high > low else np.full(len(says), 0.5))


def score_ends(surrogate: Surrogate) -> tuple[float, float]:
    """The stretch that scores are drawn on. A few far rules do not squeeze the others."""
    surrogate = surrogate.on(surrogate.cuts.whole)
    figures, target = surrogate.score_figures, surrogate.target
    large = (surrogate.tally.share >= 0.02) & np.isfinite(figures["score_low"])
    low = min(figures["score_low"][large].min(), figures["mean_score"][0])
    high = max(figures["score_high"][large].max(), figures["mean_score"][0])
    step = 10 ** np.floor(np.log10((high - low) / 6)) if high > low else 0
    if step:
        low, high = np.floor(low / step + 1e-9) * step, np.ceil(high / step - 1e-9) * step
    return float(target.figure(low)), float(target.figure(high))


def _on_ramp(places: Floats) -> list[str]:
    stops = np.array([list(bytes.fromhex(color[1:])) for color in RAMP])
    channels = [np.interp(places, np.linspace(0, 1, len(RAMP)), each) for each in stops.T]
    return [f"#{color.tobytes().hex()}" for color in np.rint(channels).T.astype(np.uint8)]
