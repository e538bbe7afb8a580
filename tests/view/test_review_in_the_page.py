import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from support import QUICK, linear, numbers

import glasstree
from glasstree.target.rounding import percent

X = numbers(4000, 12).assign(
    team=lambda X: np.select([X["x0"] > 0.5, X["x1"] > 0], ["<b>red", "blue"], "gold")
)
SCORE = X["x0"] + X["x2"] + 50


def cells(page, table, column):
    return page.locator(".report").nth(table).locator(f"td:nth-child({column})").all_inner_texts()


@pytest.mark.parametrize("options", [{}, {"shape": "list"}, {"imitate": "score"}])
def test_the_groups_follow_the_cut_as_pythons_do(open_page, options):
    said = SCORE if "imitate" in options else SCORE > 50.3
    ex = glasstree.explain(said, X, said[::-1].to_numpy(), by=["x3", "team"], **options, **QUICK)
    page = open_page(ex)
    page.get_by_role("button", name="Groups").click()
    page.locator("#groups-By").focus()
    page.locator("#groups-By").select_option("team")
    expect(page.locator("#groups-By")).to_be_focused()
    page.get_by_test_id("fidelity-slider").press("Home")
    for _ in range(3):
        page.get_by_test_id("fidelity-slider").press("ArrowRight")
    if not ex.tolerance:
        page.locator("#groups-Rate-of").select_option("False")
    by = ex.prune(4).by("team", focus=None if ex.tolerance else False)
    assert cells(page, 0, 1) == ["<b>red", "blue", "gold"]
    shown = page.locator(".report").first.locator("td:last-child").all_inner_texts()
    assert [text.split()[0] for text in shown] == by.groups["fidelity"].map(percent).tolist()
    parts = [float(text) / (1 if ex.tolerance else 100) for text in cells(page, -1, 5)]
    assert parts[:2] == pytest.approx(by.rules["gap"][:2].tolist(), abs=0.006)
    assert sum(parts) == pytest.approx(by.gap, abs=0.02)
    within = round(100 * by.rules["within_rule"].sum() / by.gap)
    expect(page.locator(".aside").last).to_contain_text(f"and {within}% from answers")
    assert Axe().run(page).violations_count == 0


def test_the_flags_are_pythons_and_an_empty_search_gives_its_reach(open_page):
    noise = np.random.default_rng(0).random(len(X)) < 0.1
    ex = glasstree.explain(linear, X, linear(X) ^ noise, queries=20_000, search="greedy").prune(3)
    page = open_page(ex)
    page.get_by_role("button", name="Features").click()
    assert cells(page, 0, 1) == ex.features()["feature"].tolist()
    hidden = ["no rule here" in text for text in cells(page, 0, 5)]
    assert hidden == (ex.features()["flag"] == "model only").tolist()
    page.get_by_role("button", name="Model errors").click()
    expect(page.locator(".note").first).to_have_text(
        f"None found. {ex.model_errors().attrs['note']}"
    )


def test_a_probability_that_is_off_shows_its_observed_rate(open_page):
    chance = 1 / (1 + np.exp(1 - X["x0"]))
    y = np.random.default_rng(0).random(len(X)) < chance + 0.3 * (X["x5"] > 0.5)
    ex = glasstree.explain(chance, X, y, imitate="score", **QUICK)
    page = open_page(ex)
    page.get_by_role("button", name="Model errors").click()
    assert cells(page, 0, 3)[0].startswith(percent(ex.model_errors()["truth"][0], 0))
    assert float(cells(page, 0, 5)[0]) == pytest.approx(ex.model_errors()["residual"][0], abs=0.01)


def test_changes_come_in_the_pages_names(tab, tmp_path):
    said = (X["x0"] > 0).astype(int)
    changes = glasstree.compare(said, said | (X["x5"] > 1), X, **QUICK)
    ex = glasstree.explain(said, X, class_names=["refer", "approve"], **QUICK)
    ex.to_html(tmp_path / "page.html", changes=changes)
    tab.goto((tmp_path / "page.html").as_uri())
    tab.get_by_role("button", name="Changes").click()
    assert (cells(tab, 0, 5), cells(tab, 0, 6)) == (["100%"], ["A: refer, B: approve"])


def test_an_evaluation_has_a_page(tab, tmp_path):
    ex = glasstree.explain(lambda rows: rows["x0"] > 1, X, X["x0"] > 0.8, **QUICK)
    ex.evaluate(X.assign(x0=X["x0"] * 10), y=X["x0"] > 0.8).to_html(tmp_path / "page.html")
    tab.goto((tmp_path / "page.html").as_uri())
    expect(tab.get_by_test_id("verdict")).to_have_text("The model's answers have shifted.")
    assert cells(tab, 1, 2) == ["It is about 10 times what it was, as after a change of unit"]
    assert Axe().run(tab).violations_count == 0
