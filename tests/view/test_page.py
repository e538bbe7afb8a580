import numpy as np
import pytest
from playwright.sync_api import expect
from support import AWKWARD, awkward, numbers

import glasstree
from glasstree.rules.wording import interval
from glasstree.target.rounding import percent


def node(page, at):
    return page.locator(f'[data-testid=node][data-node="{at}"]')


def assert_shows(page, ex):
    """All four panels give Python's figures for this cut."""
    expect(page.get_by_test_id("fidelity-slider")).to_have_attribute(
        "aria-valuenow", str(ex.n_rules)
    )
    assert float(page.get_by_test_id("fidelity").get_attribute("data-value")) == ex.fidelity
    expect(page.get_by_test_id("fidelity")).to_contain_text(percent(ex.fidelity))
    expect(page.get_by_test_id("tree-size")).to_contain_text(
        f"{ex.n_nodes} of {ex.whole().n_nodes}"
    )
    expect(page.locator(".headline")).to_contain_text(interval(*ex.fidelity_interval))
    expect(page.get_by_test_id("node")).to_have_count(ex.n_nodes)
    expect(page.locator("[data-leaf=true]")).to_have_count(ex.n_rules)

    shown = page.get_by_test_id("rule").evaluate_all(
        "rows => rows.map(row => [row.ariaLabel, row.textContent])"
    )
    for rule, (label, text) in zip(ex.rules().itertuples(), shown, strict=True):
        assert label.startswith(f"{rule.rule}: says {rule.prediction}, {rule.rows:,} row")
        spread = interval(rule.fidelity_low, rule.fidelity_high, 0) if rule.heldout_rows else ""
        assert f"{percent(rule.fidelity, 0)} {spread}" in text

    page.get_by_role("button", name="Ranges").dispatch_event("click")
    heads = page.locator(".heads .column").all_text_contents()
    used = ex.features().query("splits > 0").sort_values(["importance", "splits"], ascending=False)
    for feature, head in zip(used.itertuples(), heads, strict=True):
        assert head.startswith(feature.feature)
        assert head.endswith(f"{percent(feature.presence, 0)} presence")
        assert f"{percent(feature.importance / 100, 0)} importance" in head
    for row in ex.classes().itertuples():
        expect(page.locator(".legend")).to_contain_text(f"{percent(row.fidelity, 0)} matched")


def test_the_slider_cuts_the_tree_as_python_does(open_page, ex):
    page = open_page(ex)
    assert_shows(page, ex)
    slider = page.get_by_test_id("fidelity-slider")
    slider.press("Home")
    for size in ex.curve()["rules"][:12]:
        assert_shows(page, ex.prune(rules=size))
        slider.press("ArrowRight")
    slider.press("End")
    expect(page.get_by_test_id("tree-size")).to_contain_text("100%")
    expect(page.get_by_test_id("fidelity")).to_contain_text(percent(ex.whole().fidelity))


@pytest.mark.parametrize("weighted", [False, True])
def test_the_page_gives_pythons_interval_with_groups_and_weights(open_page, weighted):
    groups = np.arange(4000) % 60
    X = numbers(4000) + numbers(60, seed=1).to_numpy()[groups]
    weight = np.exp(X["x1"] / 2) if weighted else None
    ex = glasstree.explain(X.sum(axis=1) > 0, X, groups=groups, sample_weight=weight)
    slider = (page := open_page(ex)).get_by_test_id("fidelity-slider")
    slider.press("Home")
    for size in ex.curve()["rules"][:8]:
        assert_shows(page, ex.prune(rules=size))
        slider.press("ArrowRight")


def test_the_slider_cuts_while_it_is_dragged(open_page, ex):
    page = open_page(ex)
    slider = page.get_by_test_id("fidelity-slider")
    box, sizes = slider.bounding_box(), []
    page.mouse.move(box["x"] + 5, box["y"] + 30)
    page.mouse.down()
    for along in (0.3, 0.45, 0.6):
        page.mouse.move(box["x"] + along * box["width"], box["y"] + 30)
        sizes.append(int(slider.get_attribute("aria-valuenow")))
        assert_shows(page, ex.prune(rules=sizes[-1]))
    assert sizes[0] < sizes[1] < sizes[2]
    page.mouse.up()
    page.get_by_role("button", name="Undo").click()
    assert_shows(page, ex)


def test_a_click_folds_or_opens_a_node(open_page, ex):
    page, cut, rng = open_page(ex.prune(rules=9)), ex.prune(rules=9), np.random.default_rng(0)
    for _ in range(10):
        toggles = page.locator(".node[aria-expanded]")
        target = toggles.nth(int(rng.integers(toggles.count())))
        at, folded = int(target.get_attribute("data-node")), target.get_attribute("data-leaf")
        target.click()
        cut = cut.expand(at) if folded == "true" else cut.collapse(at)
        assert_shows(page, cut)


def test_each_leaf_is_level_with_its_rule_and_sized_by_its_rows(open_page, ex):
    page, rules = open_page(ex), ex.rules()
    root = node(page, 0).locator("svg").bounding_box()["width"]
    for rule in rules.itertuples():
        pie = node(page, rule.node).locator("svg").bounding_box()
        row = page.get_by_test_id("rule").nth(rule.Index).bounding_box()
        assert pie["y"] + pie["height"] / 2 == pytest.approx(row["y"] + row["height"] / 2, abs=1)
        if rule.share > 0.1:
            assert (pie["width"] / root) ** 2 == pytest.approx(rule.share, abs=0.01)
            edge = page.locator(f'[data-edge="{rule.node}"]').get_attribute("stroke-width")
            assert float(edge) == pytest.approx(15 * rule.share)


def test_a_tooltip_gives_rows_fidelity_and_rule(open_page, ex):
    page, rule = open_page(ex), ex.rules().nlargest(1, "rows").iloc[0]
    node(page, rule["node"]).hover()
    tooltip = page.get_by_role("tooltip")
    expect(tooltip).to_contain_text(f"{rule['rows']:,} rows")
    expect(tooltip).to_contain_text(f"Fidelity {percent(rule['fidelity'], 0)}")
    assert " and ".join(tooltip.locator("li").all_text_contents()) == rule["rule"]


def test_users_text_stays_text(open_page):
    answers, X = awkward()
    markup = "</title></script><img src=x onerror=alert(1)>"
    page = open_page(glasstree.explain(answers, X, holdout=0, max_rules=60, model_name=markup))
    assert set(AWKWARD) <= {name for name in AWKWARD if name in page.locator(".table").inner_text()}
    page.get_by_role("button", name="Ranges").click()
    assert set(page.locator(".heads .column > b").all_text_contents()) == set(AWKWARD)
    assert set(page.locator(".legend b").all_text_contents()) == set(answers)
    expect(page.locator(".caption")).to_contain_text(markup)
    expect(page.locator("img")).to_have_count(0)


def test_a_constant_model_draws_one_rule(open_page):
    page = open_page(glasstree.explain(["no"] * 2000, numbers()))
    page.get_by_test_id("fidelity-slider").press("End")
    expect(page.get_by_test_id("rule")).to_have_count(1)
    expect(page.locator("footer")).to_contain_text("always answers no")


def test_two_hundred_classes_are_named_in_text(open_page):
    X = numbers(8000)
    page = open_page(glasstree.explain((X["x0"].rank(pct=True) * 199.99).astype(int), X))
    expect(page.locator(".legend button")).to_have_count(200)
    assert page.locator(".rule .pill").all_text_contents()[:5] == list("01234")
