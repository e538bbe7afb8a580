import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import QUICK, mixed, mixed_model, numbers

import glasstree

FORMAT_1 = Path(__file__).parent / "saved" / "format-1.json"


@pytest.fixture(scope="module")
def original():
    X = mixed()
    return glasstree.explain(mixed_model, X, mixed_model(mixed(seed=1)), max_rules=40).collapse(1)


@pytest.fixture
def path(original, tmp_path):
    original.save(tmp_path / "saved.json")
    return tmp_path / "saved.json"


def test_a_saved_explanation_comes_back_whole(original, path):
    loaded = glasstree.load(path)
    assert loaded.to_html() == original.to_html()
    assert str(loaded.expand(1)) == str(original.expand(1))
    pd.testing.assert_frame_equal(loaded.whole().rules(), original.whole().rules(private=True))
    assert (loaded.whole().predict(mixed(seed=2)) == original.whole().predict(mixed(seed=2))).all()


def test_a_newer_missing_or_foreign_file_is_named_as_such(path):
    content = path.read_text()
    for text, cause in [
        (content.replace('"version":2', '"version":3'), "newer than this glasstree"),
        (content[: len(content) // 2], "damaged"),
        ("[1, 2]", "not a glasstree file"),
        ("", "damaged"),
    ]:
        path.write_text(text)
        with pytest.raises(glasstree.GlasstreeError, match=cause):
            glasstree.load(path)
    with pytest.raises(glasstree.GlasstreeError, match="No such file"):
        glasstree.load(path.with_name("absent.json"))


@pytest.mark.parametrize("version", [1, 2, "lists"])
def test_any_changed_value_is_refused_or_still_works(path, version):
    if version == "lists":
        said = mixed_model(mixed())
        glasstree.explain(said, mixed(), said[::-1], focus="low", max_rules=5, **QUICK).save(path)
    content = (FORMAT_1 if version == 1 else path).read_text()
    rng, refused = np.random.default_rng(0), 0
    for _ in range(300):
        document = holder = json.loads(content)
        while True:
            key = (
                rng.choice(list(holder)) if isinstance(holder, dict) else rng.integers(len(holder))
            )
            if not holder[key] or not isinstance(holder[key], dict | list) or rng.random() < 0.15:
                break
            holder = holder[key]
        holder[key] = [None, -1, 0, 10**6, 1e300, "text", [], {}][rng.integers(8)]
        path.write_text(json.dumps(document))
        try:
            loaded = glasstree.load(path).whole()
        except glasstree.GlasstreeError:
            refused += 1
        else:
            assert str(loaded)
            assert loaded.to_html()
    assert refused > 150


def test_the_page_does_not_grow_with_the_rows():
    small, large = (numbers(n_rows) for n_rows in (10_000, 300_000))
    pages = [glasstree.explain(X.sum(axis=1) > 0, X).to_html() for X in (small, large)]
    assert len(pages[1]) < 1.1 * len(pages[0]) < 500_000


def test_a_failed_write_leaves_the_old_file_and_no_litter(original, tmp_path, monkeypatch):
    (tmp_path / "page.html").write_text("old")

    def full_disk(self, content):
        self.touch()
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("pathlib.Path.write_bytes", full_disk)
    with pytest.raises(glasstree.GlasstreeError, match="No space left"):
        original.to_html(tmp_path / "page.html")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_file_of_format_1_keeps_opening():
    folder = Path(__file__).parent / "saved"
    ex = glasstree.load(folder / "format-1.json")
    assert json.loads((folder / "format-1-expected.json").read_text(encoding="utf-8")) == {
        "rules": ex.rules()["rule"].tolist(),
        "fidelity": [ex.fidelity, ex.whole().fidelity],
        "rows": ex.whole().rules()["rows"].tolist(),
        "nodes": ex.whole().apply(mixed(60, seed=3)).tolist(),
    }
    assert ex.features()["model_change"].notna().all()
    assert '"modelErrors":[{' in ex.to_html()


def test_a_file_of_format_1_gives_the_same_figures_as_format_2(tmp_path):
    old = glasstree.load(FORMAT_1)
    old.save(tmp_path / "new.json")
    new = glasstree.load(tmp_path / "new.json")
    assert json.loads((tmp_path / "new.json").read_text())["version"] == 2
    assert new.to_html() == old.to_html()
    pd.testing.assert_frame_equal(new.whole().rules(), old.whole().rules(private=True))
    out = old.heldout(mixed())
    assert old.fidelity == np.mean((old.predict(mixed()) == mixed_model(mixed()))[out])


@pytest.mark.parametrize(
    ("version", "key", "value"),
    [
        (1, "model_right", 10**4),
        (2, "truth", [20, 1.5]),
        (2, "hits", [999, 999]),
        (2, "scored", 999),
    ],
)
def test_counts_that_give_a_share_above_one_are_refused(path, version, key, value):
    source = path if version == 2 else FORMAT_1
    document = json.loads(source.read_text())
    document["nodes"][-1][key] = value
    path.write_text(json.dumps(document))
    with pytest.raises(glasstree.GlasstreeError, match="damaged"):
        glasstree.load(path)


def test_a_loaded_grouped_explanation_answers_what_needs_no_groups(tmp_path):
    X, groups = mixed(), np.arange(1500) // 30
    glasstree.explain(mixed_model, X, groups=groups, queries=2000).save(tmp_path / "ex.json")
    loaded = glasstree.load(tmp_path / "ex.json")
    assert loaded.why(X[:1], mixed_model, X).changes
    assert loaded.features(X, mixed_model)["model_change"].min() > 0
    assert loaded.heldout(X, groups=groups).sum() == loaded.rules()["heldout_rows"].sum()
    with pytest.raises(glasstree.GlasstreeError, match="Pass groups"):
        loaded.blind_spots(X, mixed_model)


def test_a_read_only_file_is_not_replaced(original, path):
    path.chmod(0o444)
    with pytest.raises(glasstree.GlasstreeError, match="read-only"):
        original.to_html(path)
    assert glasstree.load(path).n_rules == original.n_rules


FORMAT_2 = json.loads(FORMAT_1.with_name("format-2-expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("kind", FORMAT_2)
def test_a_file_of_format_2_keeps_opening(kind):
    path, expected = FORMAT_1.with_name(f"format-2-{kind}.json"), dict(FORMAT_2[kind])
    ex = glasstree.load(path)
    whole, figures = ex.whole(), [ex.fidelity, *ex.fidelity_interval, ex.r2, ex.recall]
    assert figures == pytest.approx(expected.pop("figures"))
    assert expected == {
        "rules": ex.rules()["rule"].tolist(),
        "rows": whole.rules()["rows"].tolist(),
        "nodes": whole.apply(mixed(30, seed=3)).tolist(),
        "answers": whole.rules()["prediction"].tolist(),
    }
    assert json.loads(ex.export("json")).keys() >= json.loads(path.read_bytes()).keys()
    assert ex.view_data()["findings"] is not None
