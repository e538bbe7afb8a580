"""Held-out rows are new to the rules, and only rows that depend on each other are kept together."""

import numpy as np
import pandas as pd
import pytest
from support import DATA, QUICK, linear, numbers, series

import glasstree

FRESH = numbers(20_000, 12, seed=999)


def copied(records, copies=10, seed=0):
    return pd.concat([records] * copies).sample(frac=1, random_state=seed)


def is_whole(out, units):
    return (pd.Series(out).groupby(np.asarray(units)).nunique() == 1).all()


def with_log_columns(X):
    rng = np.random.default_rng(0)
    return X.assign(
        request_id=[f"r{at}" for at in range(len(X))],
        at=pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(len(X)), "min"),
        latency=rng.integers(200, size=len(X)),
        server=rng.choice(list("abc"), len(X)),
    )


def jittered(X, size, columns=slice(None)):
    X = X.copy()
    X.iloc[:, columns] += size * np.random.default_rng(0).normal(size=X.iloc[:, columns].shape)
    return X


COPIES = {
    "an ID": lambda: copied(numbers(300, 12)).assign(request_id=np.arange(3000)),
    "a log's columns": lambda: with_log_columns(copied(numbers(300, 12))),
    "one column jittered": lambda: jittered(copied(numbers(300, 12)), 1e-9, slice(1)),
    "all columns jittered": lambda: jittered(copied(numbers(300, 12)), 1e-9),
    "many other columns": lambda: copied(numbers(300, 12)).assign(
        **numbers(3000, 70, seed=1).add_prefix("other ").to_dict("list")
    ),
    "all columns jittered more": lambda: jittered(copied(numbers(300, 12)), 1e-6),
    "few records": lambda: copied(numbers(90, 12)),
    "very few records": lambda: copied(numbers(12, 12), 80),
    "one after the other": lambda: copied(numbers(300, 12)).sort_index(),
    "uneven": lambda: numbers(300, 12).sample(
        3000, replace=True, weights=1 / np.arange(1, 301), random_state=0
    ),
    "among single rows": lambda: pd.concat([numbers(2000, 12), copied(numbers(40, 12))]),
}


@pytest.mark.parametrize("kind", COPIES)
def test_copies_stay_on_one_side_and_the_run_says_so(kind):
    X = COPIES[kind]()
    ex = glasstree.explain(linear, X, **QUICK)
    assert is_whole(ex.heldout(), X.index)
    assert sum("Kept together" in notice and "copies" in notice for notice in ex.notices) == 1
    assert "runs" not in " ".join(ex.notices)


@pytest.mark.parametrize(("table", "target"), [("adult", "income"), ("car", "class")])
def test_copies_of_real_rows_are_found_beside_an_id(table, target):
    X = copied(pd.read_csv(DATA / f"{table}.csv").sample(250, random_state=0))
    ex = glasstree.explain(target, X.assign(request_id=np.arange(len(X))), **QUICK)
    assert is_whole(ex.heldout(), X.index)


def test_a_column_that_the_model_uses_makes_rows_different():
    X = copied(numbers(300, 12)).assign(x0=np.random.default_rng(0).integers(-3, 4, 3000))
    assert not is_whole(glasstree.explain(linear, X, **QUICK).heldout(), X.index)


def correlated_coins(n_rows):
    X = numbers(n_rows, 10)
    return (X.iloc[:, :9].add(2 * X["x9"], axis=0) > 0).astype(int)


@pytest.mark.parametrize(
    "make",
    [
        lambda: (numbers(20_000, 9) > 0).astype(int),
        lambda: correlated_coins(20_000),
        lambda: pd.get_dummies((numbers(20_000, 4) // 1).clip(-2, 1).astype(str)),
        lambda: (numbers(20_000, 2) * [30, 0.5]).round().assign(code=lambda X: X["x0"].astype(str)),
    ],
    ids=["coins", "correlated coins", "one-hot", "a name and its code"],
)
def test_common_cases_are_split_by_row(make):
    X = make()
    shares = (
        pd.Series(glasstree.explain(X.iloc[:, 0] > 0, X, **QUICK).heldout())
        .groupby(X.groupby(list(X)).ngroup())
        .agg(["mean", "size"])
    )
    assert shares.query("size >= 35")["mean"].between(0.02, 0.45).mean() > 0.97


@pytest.mark.parametrize("codes", [1, 5])
def test_blocks_of_special_values_are_split_by_row_even_where_they_come_in_stretches(codes):
    X = numbers(10_000, 12)
    for code in range(codes):
        X[np.arange(10_000) % 170 // 10 == 2 * code] = -9 - code
    ex = glasstree.explain(linear, X, **QUICK)
    assert ex.heldout()[X["x0"] == -9].mean() == pytest.approx(0.2, abs=0.05)
    assert not ex.notices


def test_rows_that_meet_by_chance_are_not_called_copies():
    X = pd.DataFrame(np.random.default_rng(0).integers(5, size=(3000, 8)))
    assert X.duplicated().sum() >= 10
    assert not glasstree.explain(X.sum(axis=1) > 16, X, **QUICK).notices


def panel(seed, months=12, varying=2):
    """Each customer's months follow each other, and few columns change."""
    X = numbers(300, 12, seed).loc[lambda X: X.index.repeat(months - X.index % 3)]
    X.iloc[:, :varying] += 0.3 * numbers(len(X), varying, seed + 500).to_numpy()
    return X.assign(customer=X.index)


def coverage(make, seeds=30):
    excess, held = [], []
    for seed in range(seeds):
        X = make(seed)
        ex = glasstree.explain(linear, X, seed=seed, **QUICK)
        fresh = FRESH.assign(**{name: 0 for name in X if name not in FRESH})
        true = np.mean(ex.predict(fresh) == linear(fresh))
        excess.append(ex.fidelity - true)
        held.append(ex.fidelity_interval[0] <= true <= ex.fidelity_interval[1])
    return np.mean(excess), np.mean(held), ex


@pytest.mark.parametrize(
    "make",
    [
        lambda seed: copied(numbers(300, 12, seed)).assign(request_id=np.arange(3000)),
        lambda seed: series(5000, 0.98, seed),
        panel,
        lambda seed: panel(seed, months=5, varying=12),
    ],
    ids=["copies", "a series", "a panel", "a short panel"],
)
def test_intervals_hold_the_fidelity_on_fresh_rows(make):
    excess, held, _ = coverage(make)
    assert abs(excess) < 0.03
    assert held >= 0.86


def test_too_few_independent_runs_widen_the_interval_and_say_so():
    _, held, ex = coverage(lambda seed: series(5000, 0.995, seed))
    assert held >= 0.9
    assert "too few independent runs" in " ".join(ex.notices)


@pytest.mark.parametrize(
    "make",
    [
        lambda: series(5000, 0.95).assign(time=np.arange(5000)),
        lambda: series(5000, 0.98).assign(day=np.arange(5000) // 50),
        lambda: numbers(5000, 12).cumsum(),
        lambda: series(200_000, 0.95),
        lambda: series(5000, 0.95).join(numbers(5000, 60, seed=5).add_prefix("noise ")),
        lambda: pd.concat([series(2500, 0.98, seed) for seed in (1, 2)]).sort_index(kind="stable"),
        lambda: pd.concat(
            series(900, 0.95, seed)
            .assign(site=f"s{seed}", t=range(900))
            .sample(600, random_state=seed)
            for seed in range(8)
        ).sort_values("t"),
    ],
    ids=[
        "with its time",
        "by day",
        "random walks",
        "long",
        "among other columns",
        "in turn",
        "sites",
    ],
)
def test_a_series_is_held_out_in_runs(make):
    ex = glasstree.explain(linear, make(), **QUICK)
    assert np.mean(np.diff(ex.heldout())) < 0.02
    assert "neighbours resemble each other" in " ".join(ex.notices)


@pytest.mark.parametrize("keys", [["x0"], ["band", "x1"], ["town", "band"], ["score"], ["truth"]])
def test_independent_rows_lose_nothing_by_being_sorted(keys):
    X = numbers(5000, 12).add(numbers(5000, 1, seed=1)["x0"], axis=0)
    X = X.assign(square=X["x0"] ** 2, band=X["x2"].round(), town=X["x3"].round().astype(str))
    hidden = X.assign(score=X.iloc[:, :12].sum(axis=1), truth=linear(X) ^ (X["x5"] > 2))
    by_key = X.loc[hidden.sort_values(keys).index]
    expected, ex = (glasstree.explain(linear, rows, **QUICK) for rows in (X, by_key))
    assert ex.fidelity_interval == expected.fidelity_interval


@pytest.mark.parametrize("records", [1, 2, 3])
def test_units_that_were_not_asked_for_never_cause_a_refusal(records):
    assert glasstree.explain(linear, copied(numbers(records, 12), 50), **QUICK).heldout().any()


def test_groups_of_unrelated_rows_cost_little_and_related_ones_what_they_must():
    groups, costs = np.arange(5000) % 100, []
    for seed in range(10):
        X = numbers(5000, 12, seed)
        related = X / 4 + numbers(100, 12, seed).to_numpy()[groups]
        cases = (X, None), (X, groups), (related, groups)
        runs = (glasstree.explain(linear, rows, groups=by, **QUICK) for rows, by in cases)
        alone, *grouped = (np.diff(ex.fidelity_interval)[0] for ex in runs)
        costs.append(np.divide(grouped, alone))
    unrelated, related = np.mean(costs, axis=0)
    assert unrelated < 1.3
    assert related > 3


@pytest.mark.parametrize("n_groups", [5, 12])
def test_even_a_few_unrelated_groups_cost_little(n_groups):
    costs = []
    for seed in range(10):
        X = numbers(3000, 12, seed)
        sites = X.assign(site=X.index % n_groups)
        runs = (
            glasstree.explain(linear, X, **QUICK),
            glasstree.explain(linear, sites, groups="site", **QUICK),
        )
        costs.append(np.divide(*(np.diff(ex.fidelity_interval)[0] for ex in runs[::-1])))
    assert np.mean(costs) < 1.5


def test_copies_across_too_many_groups_are_kept_from_the_fit():
    X = copied(numbers(1000, 12), 3)
    coins = np.random.default_rng(0).integers(2, size=1000)[X.index]
    ex = glasstree.explain(coins, X, groups=np.arange(3000) % 50, max_rules=None, **QUICK)
    assert ex.whole().fidelity < 0.6


@pytest.mark.parametrize("kind", ["a log's columns", "a series", "groups"])
def test_anyone_can_check_the_figure_from_a_saved_file(kind, tmp_path):
    X = {
        "a series": series(3000, 0.95),
        "groups": numbers(3000, 12).assign(user=np.arange(3000) % 40),
    }
    X = X[kind] if kind in X else COPIES[kind]()
    ex = glasstree.explain(linear, X, groups="user" if "user" in X else None, **QUICK)
    ex.save(tmp_path / "ex.json")
    loaded = glasstree.load(tmp_path / "ex.json")
    out = loaded.heldout(X)
    assert (out == ex.heldout()).all()
    assert loaded.fidelity == np.mean((loaded.predict(X) == linear(X))[out])
    assert loaded.fidelity_interval == ex.fidelity_interval
    pd.testing.assert_frame_equal(loaded.blind_spots(X, linear), ex.blind_spots())
    with pytest.raises(glasstree.GlasstreeError, match="these rows differ"):
        loaded.heldout(X[1:])
    if kind == "a series":
        with pytest.raises(glasstree.GlasstreeError, match="in another order"):
            loaded.heldout(X[::-1])


def test_a_grid_in_the_order_of_its_columns_is_no_series():
    assert not glasstree.explain("class", pd.read_csv(DATA / "car.csv"), **QUICK).notices
