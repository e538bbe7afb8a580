"""The ways to read, find and move through the rules."""

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from support import PAPER, mixed, mixed_model, numbers

import glasstree

BOXES = "items => items.map(item => item.getBoundingClientRect().toJSON())"


def shown_nodes(page, selector="[data-testid=rule]"):
    return page.locator(selector).evaluate_all("items => items.map(item => +item.dataset.node)")


def test_hovering_lights_the_path_the_rule_and_the_features(open_page, ex):
    page, rule = open_page(ex), ex.rules().iloc[2]
    page.get_by_role("button", name="Ranges").click()
    page.get_by_test_id("rule").nth(2).locator(".lead").hover()
    assert shown_nodes(page, ".node.lit") == ex._rules.shape.path(rule["node"])
    assert shown_nodes(page, ".rule.lit") == [rule["node"]]
    heads = page.locator(".heads .column.lit > b").all_text_contents()
    assert heads
    assert all(name in rule["rule"] for name in heads)

    name = ex.features().query("splits > 0")["feature"].iloc[1]
    page.get_by_role("columnheader", name=name).first.hover()
    using = ex.rules()["rule"].str.contains(f"{name} ", regex=False)
    assert shown_nodes(page, ".rule.lit") == ex.rules()["node"][using].tolist()


def test_sorting_filtering_and_searching(open_page, ex):
    page, rules = open_page(ex), ex.rules()
    page.get_by_label("Order").select_option(label="Most rows first")
    by_rows = rules.sort_values("rows", ascending=False, kind="stable")
    assert shown_nodes(page) == by_rows["node"].tolist()
    page.get_by_label("Class", exact=True).select_option(label=">50K")
    assert shown_nodes(page) == by_rows.query("prediction == '>50K'")["node"].tolist()
    page.get_by_text("back to the tree").click()
    page.get_by_label("Search").fill("reliable")
    assert shown_nodes(page) == rules.query("verdict == 'reliable'")["node"].tolist()
    page.get_by_label("Search").fill("no such words")
    expect(page.get_by_text("No rule in this cut matches.")).to_be_visible()


def test_verdicts_follow_the_level_as_in_python(open_page, ex):
    page = open_page(ex)
    for level in (90, 60):
        page.get_by_label("Reliable at").select_option(label=f"Reliable at {level}%")
        tested = ex.rules(level=level / 100)
        assert list(filter(None, page.locator(".verdict").all_text_contents())) == [
            verdict + " match" * (verdict != "uncertain") for verdict in tested["verdict"]
        ]


def test_the_other_readings(open_page):
    X = numbers().round(1)
    page = open_page(glasstree.explain(np.where(X["x0"].between(-0.9, 1), "in", "out"), X))
    page.get_by_role("button", name="Sentences").click()
    expect(page.get_by_test_id("rule").nth(1)).to_contain_text(
        "If x0 is above -1 and at most 1, answer in."
    )
    page.get_by_role("button", name="Tree alone").click()
    expect(page.get_by_test_id("rule")).to_have_count(0)
    expect(page.locator(".node .answer:visible")).to_have_count(3)


def test_all_of_it_works_by_keyboard(open_page, ex):
    page = open_page(ex)
    page.locator(".node[tabindex='0']").focus()
    page.keyboard.press("ArrowRight")
    expect(page.get_by_role("tooltip")).to_contain_text(ex._rules.text(1))
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("Enter")
    expect(page.get_by_test_id("rule")).to_have_count(1)
    page.keyboard.press("Control+z")
    for key in ("Tab", "End", "Enter"):
        page.keyboard.press(key)
    number, node = ex.rules()[["number", "node"]].iloc[-1]
    expect(page.locator(".chosen")).to_contain_text(f"No. {number} (node {node} ")


@pytest.mark.parametrize("width", [900, 1440])
def test_no_labels_collide_and_the_page_fits(open_page, tab, ex, width):
    tab.set_viewport_size({"width": width, "height": 800})
    page = open_page(ex.prune(rules=60))
    boxes = page.locator(".question:visible, .pie, .heads .column, .rule .text").evaluate_all(BOXES)
    left, top, right, bottom = (
        np.array([[b[k]] for b in boxes]) for k in ("left", "top", "right", "bottom")
    )
    overlap = (
        (left < right.T - 0.5)
        & (right > left.T + 0.5)
        & (top < bottom.T - 0.5)
        & (bottom > top.T + 0.5)
    )
    assert overlap.sum() == len(boxes)
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_many_rules_are_drawn_only_where_the_screen_is(open_page):
    X = numbers(6000)
    ex = glasstree.explain(np.random.default_rng(0).integers(2, size=len(X)), X, **PAPER)
    page = open_page(ex)
    assert ex.n_rules > 1000
    assert len(ex.to_html().encode()) < 700_000
    assert page.get_by_test_id("rule").count() < 40
    box = page.locator(".minimap").bounding_box()
    page.mouse.click(box["x"] + 9, box["y"] + box["height"] - 1)
    expect(page.locator(f".rule[data-node='{ex.rules()['node'].iloc[-1]}']")).to_be_in_viewport()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_serious(open_page, tab, ex, scheme):
    tab.emulate_media(color_scheme=scheme)
    page = open_page(ex)
    for name in ("Sentences", "Blind spots", "Model errors", "Features", "Look up a row", None):
        found = Axe().run(page).response["violations"]
        assert not [
            (v["id"], v["nodes"][0]["html"])
            for v in found
            if v["impact"] in ("serious", "critical")
        ]
        if name:
            page.get_by_role("button", name=name).click()


def test_the_tabs_give_pythons_answers_and_say_which_cut_they_are_for(open_page):
    X = numbers(6000)
    said = (X["x0"] > 0) & (X["x1"] < 1.5)
    cut = glasstree.explain(said, X, said ^ (X["x2"] > 1)).prune(rules=2)
    page = open_page(cut)
    first_cells = page.locator(".report").first.locator("td:first-child > :first-child")
    for name, table in [
        ("Features", cut.features()["feature"]),
        ("Model errors", cut.model_errors()["description"]),
        ("Blind spots", cut.blind_spots()["description"]),
    ]:
        page.get_by_role("button", name=name).click()
        assert first_cells.all_text_contents() == table.tolist()
    page.get_by_test_id("fidelity-slider").press("End")
    expect(page.locator(".note")).to_contain_text(f"belong to the cut of {cut.n_rules} rules")


def test_a_row_with_a_new_gap_gets_no_rule(open_page):
    X = numbers()
    page = open_page(glasstree.explain(X["x0"] > 0, X))
    page.get_by_role("button", name="Look up a row").click()
    page.get_by_label("Paste a row").fill("x0,x1\n,2")
    expect(page.locator(".path")).to_contain_text("no rule: x0 is missing")


def test_a_pasted_row_takes_pythons_path(open_page):
    X, fresh = mixed(), mixed(60, seed=1)
    ex = glasstree.explain(mixed_model(X), X, **PAPER)
    page = open_page(ex)
    page.get_by_role("button", name="Look up a row").click()
    for at, node in enumerate(ex.apply(fresh)):
        row = fresh[at : at + 1]
        forms = [
            row.to_csv(index=False),
            row.to_csv(index=False, header=False, sep="\t"),
            row.to_json(orient="records", lines=True, date_format="iso"),
        ]
        page.get_by_label("Paste a row").fill(forms[at % 3])
        expect(page.locator("[data-found]")).to_have_attribute("data-found", str(node))
    first = ex.whole().prune(depth=1).features()["feature"][0]
    for name, typed, said in [
        (first, "", f"fill in {first}"),
        ("income", "lots", "must be a number"),
    ]:
        page.locator("dialog").get_by_label(name).fill(typed)
        expect(page.locator(".path")).to_contain_text(said)


def test_in_print_it_lists_every_rule_and_its_record(open_page, ex):
    page = open_page(ex.whole())
    page.emulate_media(media="print")
    expect(page.locator(".report").first.locator("tbody tr")).to_have_count(ex.whole().n_rules)
    for fact in (ex._surrogate.origin.fingerprint, "seed=0", glasstree.__version__):
        expect(page.locator(".record[open]")).to_contain_text(fact)
