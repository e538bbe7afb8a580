import io
import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
from support import PAPER, QUICK, WORDS, coded, coded_case, command, numbers

import glasstree

X = coded()
EXACT = {"queries": 4000, "dictionary": WORDS}


def rules_of(ex):
    return ex.rules()["rule"].tolist()


@pytest.mark.parametrize("shape", ["tree", "list"])
def test_a_special_value_is_its_own_case(shape):
    def model(rows):
        return rows["score"].between(-8, 73) & (rows["score"] != -8) | (rows["score"] == -9)

    ex = glasstree.explain(model, X, shape=shape, **EXACT)
    text = " | ".join(rules_of(ex))
    assert ex.fidelity == 1
    assert re.search(r"Bureau score [≤>] 73 points", text)
    assert "-" not in text
    assert '"no record"' in text or '"too new"' in text
    (feature,) = (each for each in ex.view_data()["features"] if each["column"] == "score")
    assert feature["ends"][0] > 30
    assert [each["rows"] for each in feature["special"]] == [
        (X["score"] == v).sum() for v in (-9, -8)
    ]


def test_why_speaks_the_words_and_never_proposes_a_special_value():
    ex = glasstree.explain(
        lambda rows: (rows["score"] > 92) | (rows["score"] < 0) | (rows["sex"] == 2), X, **EXACT
    )
    why = ex.why(X.query("score == 41 and sex == 1")[:1])
    assert sorted(why.changes) == [
        "With Bureau score 93 points (not 41 points), the model says True.",
        "With sex female (not male), the model says True.",
    ]
    assert set(why.counterfactuals["sex"]) == {1, 2}


def test_codes_that_are_not_named_are_suggested():
    said = X["score"] > 70
    assert (
        '[score] special = { "-9" = "...", "-8" = "..." }'
        in glasstree.explain(said, X, **QUICK).notices[0]
    )
    assert not glasstree.explain(said, X, dictionary=WORDS, **QUICK).notices
    delays = pd.DataFrame({"delay": np.arange(3000) % 50 - 3})
    assert "dictionary" not in str(glasstree.explain(delays["delay"] > 9, delays, **QUICK))


ORDER = ["S", "M", "L", "XL"]


@pytest.mark.parametrize(
    "given",
    [
        lambda X: (X, WORDS),
        lambda X: (X.astype({"size": pd.CategoricalDtype(ORDER, True)}), None),
        lambda X: (pl.from_pandas(X).cast({"size": pl.Enum(ORDER)}), None),
    ],
)
def test_an_ordered_category_splits_in_its_order(given):
    table, words = given(X)
    ex = glasstree.explain(X["size"].isin(["L", "XL"]).to_numpy(), table, dictionary=words, **QUICK)
    assert rules_of(ex) == ["size ≤ M", "size ≥ L"]
    assert ex.apply(X[:1].assign(size="XXL")).tolist() == [-1]
    ends = glasstree.explain(
        X["size"].isin(["S", "XL"]).to_numpy(), table, dictionary=words, **QUICK
    )
    assert rules_of(ends) == ["size is S", "size is M to L", "size is XL"]


def test_words_hold_in_segments_groups_figures_and_saved_files(tmp_path):
    said, planted = X["score"] > 70, (X["sex"] == 2) & (X["score"] == -9) & X["job_d"].eq(False)
    ex = glasstree.explain(
        said, X, said ^ planted, dictionary=WORDS, by=["sex", "score", "job"], **QUICK
    )
    (errors,) = ex.model_errors().itertuples()
    assert set(errors.description.split(" and ")) == {
        'Bureau score is "no record"',
        "sex is female",
        "job is not d",
    }
    assert X.eval(errors.filter).equals(planted)
    ex.save(tmp_path / "ex.json")
    loaded = glasstree.load(tmp_path / "ex.json")
    assert loaded.by("sex").groups["group"].tolist() == ["male", "female"]
    assert loaded.by("score").groups["group"].tolist()[-3:] == ["no record", "too new", "(missing)"]
    assert loaded.by("job").groups["group"].tolist() == ["a", "b", "c_1", "d", "e"]
    assert "Bureau score" in " ".join(text.get_text() for text in loaded.plot().axes[0].texts)
    assert "Bureau" not in loaded.to_sql("sqlite")


@pytest.mark.parametrize("seed", range(4))
def test_such_rules_survive_saving_and_take_an_array(seed, tmp_path):
    ex, fresh = coded_case(seed)
    ex.save(tmp_path / "ex.json")
    loaded = glasstree.load(tmp_path / "ex.json")
    assert rules_of(loaded) == rules_of(ex)
    assert (loaded.apply(fresh.to_numpy()) == ex.apply(fresh.iloc[:, ::-1])).all()
    lines = loaded.evaluate(fresh, np.zeros(len(fresh), int)).rules.query("node == -1")
    assert lines["rows"].sum() == (ex.apply(fresh) == -1).sum()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ({"scroe": {"label": "Score"}}, "no column 'scroe'. Did you mean 'score'"),
        ({"score": {"lable": "Score"}}, "'score'.*no key 'lable'"),
        ({"score": {"special": {"none": "no record"}}}, "must be a number, not 'none'"),
        ({"size": {"special": {"1": "x"}}}, "'size' special values"),
        ({"size": {"order": ["S", "M", "L"]}}, "order for 'size' lacks 'XL'"),
        ("nowhere.toml", "Cannot read nowhere.toml"),
    ],
)
def test_a_fault_in_the_dictionary_is_named(words, cause):
    with pytest.raises(glasstree.GlasstreeError, match=cause):
        glasstree.explain(X["sex"], X, dictionary=words, **QUICK)


def test_the_command_takes_a_file(tmp_path):
    X.assign(said=X["sex"] == 2).to_csv(tmp_path / "log.csv", index=False)
    (tmp_path / "words.toml").write_text(
        '[sex]\nvalues = { "1" = "male", "2" = "female" }\n', "utf-8-sig"
    )
    words = ["explain", "log.csv", "--predictions", "said", "--dictionary", "words.toml"]
    assert "sex is female" in command(*words, cwd=tmp_path).stdout


@pytest.mark.parametrize("drop_first", [False, True])
def test_one_hot_columns_are_one_feature_and_the_model_gets_only_real_patterns(drop_first):
    X, patterns = coded(drop_first=drop_first, dtype=int), set()

    def model(rows):
        patterns.update(map(tuple, rows.filter(like="job_").to_numpy().tolist()))
        return rows["job_d"] + rows["job_e"] == 0

    ex = glasstree.explain(model, X, queries=5000, search="greedy")
    assert set(rules_of(ex)) == {"job in {d, e}", "job not in {d, e}"}
    assert ex.features()["feature"].tolist() == ["job", "score", "sex", "size", "phone"]
    why = ex.why(X.query("job_d == 1")[:1])
    assert list(why.counterfactuals) == list(X)
    assert re.match(r"With job .* \(not d\)", why.changes[0])
    assert all(ex.why(X[:1], fixed=name).counterfactuals.empty for name in ("job", "job_b"))
    assert (ex.by("job").uses_column, ex.by("job_d").uses_column) == (True, True)
    assert len(ex.stability(resamples=1).rules) == 2
    assert len(patterns) == 5
    blank = X[:1].assign(**dict.fromkeys(X.filter(like="job_"), 0))
    assert (ex.apply(blank)[0] >= 0, ex.apply(blank.assign(job_b=1, job_d=1))[0]) == (
        drop_first,
        -1,
    )


def test_arguments_take_the_feature_or_one_of_its_columns():
    said = X["job_a"] | X["job_b"] & (X["sex"] == 1)
    for name in ("job", "job_b"):
        assert all(
            rule.startswith("job i") or "job not" in rule
            for rule in rules_of(glasstree.explain(said, X, features=[name], **QUICK))
        )
    assert (
        "job" not in glasstree.explain(said, X, drop="job", **QUICK).features()["feature"].str.cat()
    )
    words = {"job": {"label": "Trade"}, "job_a": {"label": "baker"}}
    assert "Trade is baker" in rules_of(glasstree.explain(X["job_a"], X, dictionary=words, **QUICK))


def test_flags_that_only_share_a_prefix_stay_apart():
    flags = (numbers(400, 3) > [0, 0, 2.4]).set_axis(["has_car", "has_dog", "is_rare"], axis=1)
    flags["is_odd"] = flags.index == flags["is_rare"].idxmin()
    assert len(glasstree.explain(flags["has_car"], flags, **QUICK).features()) == 4


def test_a_pattern_that_only_the_whole_stream_has_keeps_the_columns_apart(tmp_path, monkeypatch):
    monkeypatch.setattr("glasstree.pipeline.sample.SAMPLE_ROWS", 400)
    table = X.assign(said=X["job_a"], job_b=X["job_b"] | (X.index == X["job_a"].idxmax()))
    table.to_parquet(tmp_path / "log.parquet")
    assert glasstree.explain("said", tmp_path / "log.parquet", **QUICK).rules()[
        "rows"
    ].sum() == len(X)


def test_whole_numbers_are_worded_as_such():
    table = pd.DataFrame({"n": np.arange(600) % 6, "a": np.arange(600) // 300})
    assert rules_of(glasstree.explain(table["a"], table, **PAPER)) == ["a = 0", "a = 1"]
    assert rules_of(glasstree.explain(table["n"] == 2, table, **PAPER)) == [
        "n ≤ 1",
        "n = 2",
        "n > 2",
    ]


def test_other_is_named_only_if_rows_are_in_it_and_a_long_set_only_once():
    towns = pd.DataFrame({"town": [f"t{at % 30}" for at in range(3000)]})
    ex = glasstree.explain(towns["town"].str.len() == 2, towns, **QUICK)
    assert "(other)" not in " ".join(rules_of(ex))
    assert (str(ex).count("t9"), "any other town" in str(ex)) == (1, True)
    assert ex.view_data()["nodes"][2]["condition"]["spoken"].startswith(
        "town is anything but t0, t1"
    )


def test_an_outline_repeats_no_condition_and_prints_anywhere(monkeypatch):
    table = numbers().rename(columns={"x1": "年齢"})
    ex = glasstree.explain((table["x0"] > 0) & (table["年齢"] > 0), table, **QUICK)
    assert [len(re.findall(f"{name} [<>]", str(ex))) for name in ("x0", "年齢")] == [2, 2]
    monkeypatch.setattr("sys.stdout", stream := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    print(ex, ex.why(table[:1]), ex.evaluate(table, table["x0"] > 1), ex.by("x0"), flush=True)
    assert "\\u5e74" in stream.buffer.getvalue().decode("cp1252")


def test_values_that_share_a_name_are_told_apart():
    words = {"sex": {"values": {1: "adult", 2: "adult"}}}
    text = " ".join(rules_of(glasstree.explain(X["sex"] == 1, X, dictionary=words, **QUICK)))
    assert re.search(r"sex is adult \[[12]\]", text)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ({"sex": {"label": "phone"}}, "'sex'.*'phone' could not be told apart"),
        ({"job": {"order": ["a", "b"]}}, "'job' an order"),
    ],
)
def test_words_that_cannot_hold_are_refused(words, cause):
    with pytest.raises(glasstree.GlasstreeError, match=cause):
        glasstree.explain(X["sex"] == 1, X, dictionary=words, **QUICK)


@pytest.mark.parametrize(
    ("words", "noticed"),
    [
        ({"sex": {"values": {"M": "man"}}}, True),
        ({"score": {"values": {-9: "no record"}}}, True),
        (WORDS, False),
    ],
)
def test_values_that_name_next_to_nothing_get_a_notice(words, noticed):
    ex = glasstree.explain(X["sex"] == 1, X, dictionary=words, **QUICK)
    assert any("name little or nothing" in notice for notice in ex.notices) == noticed


@pytest.mark.parametrize("drop_first", [False, True])
def test_one_hot_names_may_begin_alike_or_hold_decimals(drop_first):
    rng = np.random.default_rng(0)
    levels = {
        "job": ["admin", "clerk", "self_employed", "self_made"],
        "job_type": ["full", "part", "temp"],
        "rate": [0.5, 1.5, 1.75],
    }
    table = pd.DataFrame({name: rng.choice(own, 2000) for name, own in levels.items()})
    hot = pd.get_dummies(table, columns=[*levels], drop_first=drop_first)
    ex = glasstree.explain(table["rate"] == 1.5, hot, **QUICK)
    assert set(ex.features()["feature"]) == set(levels)
    assert "rate is 1.5" in rules_of(ex)


def test_a_later_table_is_described_in_the_same_words(tmp_path):
    table = coded(drop_first=True)
    glasstree.explain(table["score"] > 70, table, dictionary=WORDS, **QUICK).save(
        tmp_path / "ex.json"
    )
    ex = glasstree.load(tmp_path / "ex.json")

    def detail(rows, name):
        return ex.evaluate(rows, rows["score"] > 70).columns.set_index("feature")["detail"][name]

    unrecorded = table.assign(score=table["score"].mask(table.index % 2 == 0, -9))
    assert detail(unrecorded, "score").count("is 'no record' in 5") == 1
    assert re.search(r"is above \d+ points", detail(table.query("score > 75"), "score"))
    first_job = table[~table.filter(like="job_").any(axis=1)]
    assert detail(first_job, "job").startswith("is (none of these) in 100% of rows, against 19%")
