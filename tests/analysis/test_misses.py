import numpy as np
import pandas as pd
import pytest
from support import numbers

import glasstree

X = numbers(12_000, 8)
PLAIN = (X["x0"] > 0).to_numpy()
POCKET = ((X["x1"] > 1) & (X["x2"] > 0.5)).to_numpy()


def coins(chance, seed=0):
    return np.random.default_rng(seed).random(len(X)) < chance


def named_in(description):
    return {name for name in X if name in description}


def test_verdicts_follow_the_interval_and_the_level():
    noisy = (X["x0"] > 0).to_numpy() & coins(0.25)
    ex = glasstree.explain(PLAIN ^ noisy, X).prune(rules=2)
    assert ex.rules()["verdict"].tolist() == ["reliable", "weak"]
    assert ex.rules(level=0.75)["verdict"].tolist() == ["reliable", "uncertain"]
    assert ex.at_level(0.6).rules()["verdict"].tolist() == ["reliable", "reliable"]
    assert set(glasstree.explain(PLAIN, X, holdout=0).rules()["verdict"]) == {"uncertain"}


def test_a_planted_exception_is_a_blind_spot_that_more_rules_cure():
    ex = glasstree.explain(PLAIN & ~POCKET, X)
    spots = ex.prune(rules=2).blind_spots()
    assert len(spots) == 1
    spot = spots.iloc[0]
    assert named_in(spot["description"]) == {"x0", "x1", "x2"}
    assert spot["rows"] == pytest.approx((PLAIN & POCKET).sum(), rel=0.05)
    assert (spot["model_says"], spot["rules_say"], spot["cured_at_rules"]) == (False, True, 4)
    assert spot["share"] > 0.95
    assert ex.blind_spots().empty


def test_a_random_pocket_is_a_blind_spot_that_nothing_cures():
    spot = glasstree.explain(np.where(POCKET, coins(0.5), PLAIN), X).blind_spots().iloc[0]
    assert named_in(spot["description"]) == {"x1", "x2"}
    assert spot["disagreement_low"] < 0.5 < spot["disagreement_high"]
    assert pd.isna(spot["cured_at_rules"])


@pytest.mark.parametrize("seed", range(5))
def test_even_noise_gives_no_blind_spot_and_no_error_segment(seed):
    said = PLAIN ^ coins(0.1, seed)
    ex = glasstree.explain(said, X, said ^ coins(0.2, seed + 9), search="greedy")
    assert ex.blind_spots().empty
    assert ex.model_errors().empty


def test_planted_model_errors_are_found_and_are_no_blind_spot():
    truth = PLAIN ^ POCKET ^ coins(0.03)
    ex = glasstree.explain(PLAIN, X, truth)
    errors = ex.model_errors()
    assert [named_in(text) for text in errors["description"]] == [{"x1", "x2"}]
    assert errors["error_rate"][0] > 0.85
    assert ex.blind_spots().empty
    expected = [(truth == PLAIN)[ex.apply(X) == node].mean() for node in ex.rules()["node"]]
    assert ex.model_errors(by="rule")["model_accuracy"].tolist() == expected


def test_a_loaded_explanation_takes_what_it_lacks_as_arguments(tmp_path):
    said, truth = PLAIN & ~POCKET, PLAIN
    ex = glasstree.explain(said, X, truth).prune(rules=2)
    ex.save(tmp_path / "ex.json")
    loaded = glasstree.load(tmp_path / "ex.json")
    pd.testing.assert_frame_equal(loaded.blind_spots(X.iloc[:, ::-1], said), ex.blind_spots())
    pd.testing.assert_frame_equal(loaded.model_errors(X, truth, said), ex.model_errors())
    for question, lacks in [
        (loaded.blind_spots, "Pass X"),
        (loaded.stability, "Pass X"),
        (lambda: loaded.blind_spots(X), "Pass model"),
        (lambda: loaded.evaluate(X), "Pass model"),
        (lambda: loaded.model_errors(X, model=said), "Pass y"),
        (lambda: ex.features(shuffles=100), "Pass model"),
    ]:
        with pytest.raises(glasstree.GlasstreeError, match=lacks):
            question()


def test_an_array_that_was_changed_since_is_noticed():
    array = X.to_numpy(copy=True)
    ex = glasstree.explain(PLAIN, array)
    array *= 2
    with pytest.raises(glasstree.GlasstreeError, match="X has changed"):
        ex.blind_spots()
