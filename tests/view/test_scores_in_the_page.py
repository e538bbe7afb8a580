import numpy as np
import pytest
from playwright.sync_api import expect
from support import QUICK, numbers

import glasstree
from glasstree.rules.wording import interval
from glasstree.target.rounding import percent

GROUPS = np.arange(4000) % 60
X = numbers(4000) + numbers(60, seed=1).to_numpy()[GROUPS]
SCORE = 10 * X["x0"] + X["x1"] ** 2
Y = SCORE + 5 * (X["x2"] > 1.5)


@pytest.mark.parametrize("options", [{}, {"groups": GROUPS, "sample_weight": np.exp(X["x3"] / 2)}])
def test_every_cut_has_pythons_figures(open_page, options):
    ex = glasstree.explain(SCORE, X, Y, **QUICK, **options)
    slider = (page := open_page(ex)).get_by_test_id("fidelity-slider")
    slider.press("Home")
    for size in ex.curve()["rules"][:8]:
        cut, headline = ex.prune(rules=size), page.locator(".headline")
        expect(slider).to_have_attribute("aria-valuenow", str(size))
        shown = page.get_by_test_id("fidelity")
        assert float(shown.get_attribute("data-r2")) == pytest.approx(cut.r2, abs=1e-6)
        assert float(shown.get_attribute("data-value")) == pytest.approx(cut.fidelity)
        expect(headline).to_contain_text(f"{percent(cut.r2, 0)} of the model's variation")
        expect(headline).to_contain_text(
            f"±{cut.tolerance:g} on {percent(cut.fidelity, 0)} of rows"
        )
        expect(headline).to_contain_text(interval(*cut.r2_interval))
        rules = cut.rules()
        assert list(map(float, page.locator(".says").all_text_contents())) == list(
            rules["prediction"]
        )
        verdicts = filter(None, page.locator(".verdict").all_text_contents())
        assert [text.split()[0] for text in verdicts] == list(rules["verdict"])
        slider.press("ArrowRight")


def test_colours_and_strips_follow_the_score(open_page):
    ex = glasstree.explain(SCORE, X, Y, **QUICK).prune(rules=6)
    page, order = open_page(ex), np.argsort(ex.rules()["prediction"].to_numpy())
    colors = page.locator(".says .pill").evaluate_all(
        "pills => pills.map(pill => getComputedStyle(pill).borderColor.match(/\\d+/g).map(Number))"
    )
    assert (np.diff((np.array(colors) @ [2, 7, 1])[order]) < 0).all()
    starts = [band.bounding_box()["x"] for band in page.locator(".scores i").all()]
    assert (np.diff(np.array(starts)[order]) > 0).all()
    page.get_by_role("button", name="Model errors").click()
    expect(page.locator(".answers-tab tr", has_text="x2 > 1.5").first).to_contain_text("(+5)")


def test_rules_for_classes_show_their_probability(open_page, ex):
    page, rules = open_page(ex), ex.rules(private=True)
    expect(page.locator(".heads .lead")).to_contain_text("Probability of >50K")
    for cell, rule in zip(page.get_by_test_id("score").all(), rules.itertuples(), strict=True):
        shown = [float(word) for word in cell.text_content().replace("to", "").split()]
        expected = [rule.mean_score, rule.score_low, rule.score_high, rule.observed]
        assert shown == pytest.approx([each for each in expected if each == each], abs=0.0051)


def test_a_difference_of_scores_gets_the_changes_tab(tab, tmp_path):
    changes = glasstree.compare(SCORE, SCORE + 3 * (X["x3"].round(1) > 1), X.round(1))
    glasstree.explain(SCORE, X, **QUICK).to_html(tmp_path / "page.html", changes=changes)
    tab.goto((tmp_path / "page.html").as_uri())
    tab.get_by_role("button", name="Changes").click()
    expect(tab.locator(".answers-tab tbody tr").first).to_contain_text("x3 > 1")
    expect(tab.locator(".answers-tab tbody td:last-child").first).to_have_text("+3")
    expect(tab.locator(".report").last.locator("b").first).to_have_text("3")
