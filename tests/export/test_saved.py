import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import mixed, mixed_model, numbers

import glasstree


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
    pd.testing.assert_frame_equal(loaded.whole().rules(), original.whole().rules())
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


def test_any_changed_value_is_refused_or_still_works(path):
    content, rng, refused = path.read_text(), np.random.default_rng(0), 0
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


def test_neither_the_page_nor_the_file_holds_a_rare_value_or_an_extreme(tmp_path):
    X = mixed()
    X.loc[0, "income"] = 987_654_321.25
    ex = glasstree.explain(X["town"].str.startswith("hamlet") | (X["income"] > 5e4), X).whole()
    ex.save(tmp_path / "saved.json")
    for text in (ex.to_html(), (tmp_path / "saved.json").read_text(), str(ex)):
        assert "Bath" in text
        assert "hamlet" not in text
        assert "987654321" not in text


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


def test_a_value_that_one_group_alone_has_is_never_named():
    X = numbers().assign(name=[f"patient {at // 20}" for at in range(2000)])
    ex = glasstree.explain(X.index // 20 % 3 == 0, X, groups="name")
    assert "patient" not in ex.to_html()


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
