"""The manual's code runs, and so do the examples."""

import re
import runpy
import shlex
import sys
from pathlib import Path

import joblib
import pytest
from sklearn.base import clone
from support import command

import glasstree

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_its_code_runs_and_its_links_lead_somewhere(page, adult, ex, tmp_path, monkeypatch):
    for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / link).exists(), link
    model, X, y = adult
    retrained = clone(model).fit(X[:1500], y[:1500])
    monkeypatch.chdir(tmp_path)
    joblib.dump(model, "model.joblib")
    joblib.dump(retrained, "retrained.joblib")
    ex.save("rules.json")
    X.assign(income=y).to_csv("loans.csv", index=False)
    X.to_csv("new.csv", index=False)
    X.assign(income=y, said=model.predict(X)).to_parquet("scores.parquet", index=False)

    names = {"glasstree": glasstree, "model": model, "retrained": retrained, "ex": ex}
    for block in blocks(page, "python"):
        exec(block, names | {"X": X, "y": y, "new_X": X[1500:]})
    for line in "".join(blocks(page, "sh")).splitlines():
        # The workbench never ends by itself, and has tests of its own.
        if line.startswith("glasstree") and " serve " not in line:
            result = command(*shlex.split(line)[1:])
            assert result.returncode == 0, result.stderr


def test_the_reference_says_what_the_docstrings_do():
    maker = runpy.run_path(str(ROOT / "docs" / "make_api.py"))
    assert maker["PAGE"].read_text(encoding="utf-8") == maker["page"](), "Run docs/make_api.py."


@pytest.fixture
def run_example(tmp_path, monkeypatch, capsys):
    def run(name):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", [name])
        runpy.run_path(str(ROOT / "examples" / name))
        return capsys.readouterr().out

    return run


def test_the_leak_is_found(run_example):
    assert run_example("find_the_leak.py").endswith("one column: crew_reports\n")


def test_the_credit_review_is_one_file_with_every_answer(run_example, tmp_path, tab):
    assert "of the changes" in run_example("review_a_credit_model.py")
    (page,) = tmp_path.iterdir()
    tab.goto(page.as_uri())
    tab.get_by_role("button", name="Changes").click()
    assert "A: refer, B: approve" in tab.locator(".answers-tab").inner_text()


def test_the_review_of_a_score_finds_the_planted_bias(run_example):
    printed = run_example("review_a_credit_score.py")
    assert re.search(r"underrates the risk where employment is self-employed", printed)
    assert "'income' is about 1/12 of what it was" in printed


def test_the_fraud_model_is_described_and_its_silence_is_caught(run_example):
    printed = run_example("watch_a_fraud_model.py")
    assert re.findall(r"Shifted: (\w+)", printed) == ["False", "True"]


def test_the_fairness_check_finds_the_stand_in(run_example, tmp_path):
    printed = run_example("check_fairness.py")
    assert "does not take sex" in printed
    assert re.search("stand in for sex.*: relationship", printed)
    assert (tmp_path / "fairness.html").exists()
