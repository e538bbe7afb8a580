import numpy as np
import pandas as pd
import pytest
from support import AWKWARD, QUICK, mixed, numbers

import glasstree
from glasstree.analysis.segments import meeting
from glasstree.rules.conditions import Choice, Range
from glasstree.rules.filters import filter_text

X = numbers(6000, 6)
SAID = (X["x0"] > 0).to_numpy()


@pytest.fixture(scope="module")
def plain():
    return glasstree.explain(SAID, X, **QUICK)


def coins(chance, seed):
    return np.random.default_rng(seed).random(len(X)) < chance


def overlaps(table, planted):
    found = (X.eval(text) for text in table["filter"])
    return [(each & planted).sum() / (each | planted).sum() for each in found]


def test_few_tables_without_a_segment_get_one(plain):
    found = [len(plain.model_errors(y=SAID ^ coins(0.15, seed))) > 0 for seed in range(100)]
    assert sum(found) <= 5


def test_nor_do_groups_that_each_have_their_own_luck():
    unit, found = np.arange(3000) // 20, 0
    table = numbers(150).iloc[unit].reset_index(drop=True) + numbers(3000, seed=1) / 10
    ex = glasstree.explain(unit % 2, table, groups=unit, max_rules=1)
    for rng in map(np.random.default_rng, range(40)):
        found += len(ex.model_errors(y=unit % 2 ^ (rng.random(3000) < rng.beta(1, 4, 150)[unit])))
    assert found <= 2


def test_a_broad_segment_is_set_against_the_rest_and_its_figures_can_be_checked(plain):
    band = X["x1"].between(-0.5, 0.6)
    wrong = coins(np.where(band, 0.19, 0.05), 0)
    table, out = plain.model_errors(y=SAID ^ wrong), plain.heldout()
    assert overlaps(table, band) == [pytest.approx(1, abs=0.15)]
    inside, segment = X.eval(table["filter"][0]), table.iloc[0]
    assert (segment["rows"], segment["heldout_rows"]) == (inside.sum(), (inside & out).sum())
    assert segment["error_rate"] == pytest.approx(wrong[inside & out].mean())
    assert segment["elsewhere"] == pytest.approx(wrong[~inside & out].mean())
    assert segment["share"] == pytest.approx(inside[wrong & out].mean())


def test_each_segment_comes_once_and_the_weightiest_first(plain):
    broad, apart = X["x1"] > 0.5, (X["x2"] > 1.6) & (X["x3"] < 0)
    pocket = broad & (X["x4"] > 1.3)
    wrong = coins(np.select([pocket, apart, broad], [0.95, 0.6, 0.3], 0.03), 1)
    table = plain.model_errors(y=SAID ^ wrong)
    assert len(table) == 3
    assert min(max(overlaps(table, each)) for each in (broad, apart, pocket)) > 0.6
    assert table["excess"].is_monotonic_decreasing
    assert overlaps(table, broad)[0] > 0.9


def test_an_empty_table_says_what_could_be_missed_and_that_size_is_found(plain):
    table = plain.model_errors(y=SAID ^ coins(0.1, 0))
    rows = table.attrs["missable_rows"]
    assert table.empty
    assert f"up to about {rows:,} rows" in str(table)
    edge = X["x1"].quantile(1 - (rows / len(X)) ** 0.5)
    planted = (X["x1"] > edge) & (X["x2"] > edge)
    labels = (SAID ^ coins(np.where(planted, 0.2, 0.1), seed) for seed in range(20))
    assert sum(not plain.model_errors(y=y).empty for y in labels) >= 16
    assert "too few" in str(glasstree.explain(SAID[:12], X[:12], SAID[:12]).model_errors())


def test_rules_that_know_their_rows_by_heart_still_show_their_blind_spot():
    pocket = X["x1"] > 1.2
    ex = glasstree.explain(np.where(pocket, coins(0.5, 0), SAID), X, max_rules=None, **QUICK)
    assert overlaps(ex.whole().blind_spots(), pocket)[0] > 0.8


def test_a_probability_is_off_only_where_outcomes_belie_it():
    chance, low = 1 / (1 + np.exp(2 - 1.5 * X["x0"])), (X["x0"] < 0) & (X["x1"] > 0.3)
    ex = glasstree.explain(chance, X, imitate="score", **QUICK)
    assert ex.model_errors(y=coins(chance, 0)).empty
    table = ex.model_errors(y=coins(chance + 0.12 * low, 0))
    assert overlaps(table, low)[0] > 0.6
    assert table["residual"][0] == pytest.approx(0.12, abs=0.05)
    assert table["model_says"][0] < table["truth_low"][0]


def test_wide_residuals_are_one_segment():
    wide = X["x1"] > 1
    y = X["x0"] + np.random.default_rng(0).normal(size=len(X)) * np.where(wide, 3, 1)
    table = glasstree.explain(X["x0"], X, y, **QUICK).model_errors()
    assert overlaps(table, wide) == [pytest.approx(1, abs=0.1)]


def test_a_filter_takes_the_rows_that_its_conditions_do():
    X, rng = mixed(), np.random.default_rng(0)
    values = [*AWKWARD, "a`b", "@X", "a & b", "line\nbreak"]
    for name in [*values, "a b", "inf", "a-b (%)", "index"]:
        X[name] = rng.choice(values, len(X))
    X["zoned"], X["took"] = (
        X["joined"].dt.tz_localize("Asia/Tokyo"),
        X["joined"] - X["joined"].min(),
    )
    X["band"], X["code"] = pd.cut(X["income"], 3), pd.Categorical(rng.integers(3, size=len(X)))
    context = glasstree.explain(X["ratio"] > 1, X, **QUICK)._kept
    for at, feature in [*enumerate(context.features)] * 6:
        if feature.kind == "category":
            codes = rng.random(feature.gap + feature.has_gaps) < 0.5
            asked = Choice(at, frozenset([0, *np.flatnonzero(codes).tolist()]) - {1})
        else:
            low, high = np.nanquantile(context.usable[at].numbers(), [0.3, 0.8]).round(1)
            ends = [(low, high), (-np.inf, low), (low, np.inf), (np.inf, np.inf)][rng.integers(4)]
            ends = (0.5, np.inf) if feature.kind == "boolean" else ends
            asked = Range(at, *ends, gaps=ends[0] == np.inf or rng.random() < 0.5)
        text = filter_text(context.features, [asked, Range(2, 0.2, gaps=False)], context.rows.table)
        inside = meeting(context, [asked]) & (X["ratio"] > np.float32(0.2))
        assert X.query(text).index.equals(X.index[inside]), text
