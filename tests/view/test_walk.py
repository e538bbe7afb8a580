"""Whatever the reader does, the rules in view are drawn, nothing is clipped and the focus lives."""

import json
import shutil
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import combinations
from pathlib import Path
from queue import Queue

import numpy as np
import pytest
from playwright.sync_api import expect
from support import QUICK, WORDS, coded, coded_case, numbers

import glasstree
from glasstree.export.palette import _oklab

INSPECT = (Path(__file__).parent / "inspect.js").read_text(encoding="utf-8")
SETTLED = """async () => {
  const root = document.getElementById("glasstree").shadowRoot;
  for (let turn = 0; turn < 4; turn += 1) {
    await new Promise(requestAnimationFrame);
    root.getAnimations().forEach((each) => each.finish());
  }
}"""
SIZES = [(1440, 900), (1100, 700), (900, 800), (720, 450), (390, 844)]
X = numbers(3000, 12).add_prefix("a_rather_long_name_for_")
SCORE = X.to_numpy() @ np.linspace(1, -1.2, 12)


def faults(page):
    page.evaluate(SETTLED)
    return page.evaluate(INSPECT)


def cases(adult):
    return {
        "adult": lambda: glasstree.explain(*adult, **QUICK),
        "score": lambda: glasstree.explain(SCORE, X, SCORE + 1, **QUICK),
        "26 classes": lambda: glasstree.explain(
            [chr(65 + int(s * 3) % 26) for s in SCORE], X, **QUICK
        ),
        "rare": lambda: glasstree.explain(SCORE > 3, X, SCORE > 2, focus=True, **QUICK),
        "words": lambda: coded_case(2)[0],
    }


@pytest.mark.parametrize("case", cases(None))
def test_a_random_walk(open_page, adult, case):
    page, rng = open_page(cases(adult)[case]()), np.random.default_rng(len(case))
    page.emulate_media(reduced_motion="no-preference")
    page.get_by_test_id("fidelity-slider").focus()

    def any_of(options):
        return options[rng.integers(len(options))]

    def press(selector):
        """Where it stands, since scrolling to it first would be another step."""
        if found := page.locator(selector).all():
            any_of(found).evaluate("each => { each.focus({ preventScroll: true }); each.click(); }")

    def choose(name):
        menu = page.get_by_label(name, exact=True)
        menu.select_option(
            index=int(rng.integers(2) * rng.integers(menu.locator("option").count()))
        )

    steps = {
        "cut": lambda: page.get_by_test_id("fidelity-slider").press(
            any_of(["Home", "End", "PageUp", "PageDown"])
        ),
        "fold": partial(press, "[data-testid=node]"),
        "select": partial(press, "[data-testid=rule], .chosen button, .tools .link:not([hidden])"),
        "read": partial(press, ".segments button"),
        "scroll": lambda: page.locator(".scroller").evaluate(
            "(s, to) => s.scrollTop = to * s.scrollHeight", rng.random() * 1.3
        ),
        "sort": partial(choose, "Order"),
        "undo": partial(page.keyboard.press, "Control+z"),
        "resize": lambda: page.set_viewport_size(
            dict(zip(("width", "height"), any_of(SIZES), strict=True))
        ),
    }
    taken = []
    for _ in range(45):
        taken.append(any_of([*steps]))
        steps[taken[-1]]()
        assert not faults(page), (taken, page.viewport_size)


def test_twelve_rules_show_every_condition_at_once(open_page, ex):
    cut = ex.prune(rules=12)
    page = open_page(cut)
    page.get_by_test_id("fidelity-slider").focus()
    assert not faults(page)
    assert page.locator(".scroller").evaluate(
        "s => [s.scrollWidth - s.clientWidth, s.scrollHeight - s.clientHeight]"
    ) == [0, 0]
    assert page.locator(".clauses").all_text_contents() == cut.rules()["rule"].tolist()
    assert page.locator(".rule .number").all_text_contents() == [*map(str, cut.rules()["number"])]
    page.get_by_test_id("rule").nth(4).click()
    expect(page.locator(".chosen")).to_contain_text(f"No. 5 (node {cut.rules()['node'][4]} ")


@pytest.fixture(scope="module")
def ages():
    table = coded().assign(age=np.arange(3000) % 60 + 18)
    said = np.select([table["age"] <= 35, table["sex"] == 1], ["A", "Bad"], "Calm")
    return glasstree.explain(said, table, dictionary=WORDS, level=0.995, **QUICK)


def test_a_search_means_what_it_says(open_page, ages):
    page = open_page(ages)
    female = str(ages.rules().query("prediction == 'Calm'")["number"].item())
    searches = {"age ≤ 35": "1", "age>35": "23", "3": "3", "A": "1", "sex is female": female}
    male = str(ages.rules().query("prediction == 'Bad'")["number"].item())
    searches |= {"male": male, "sex is male": male, "female": female}
    for typed, found in searches.items():
        page.get_by_label("Search").fill(typed)
        assert page.locator(".rule .number").all_text_contents() == [*found]


def test_what_changes_nothing_is_no_step_and_the_cut_survives_a_reload(open_page, ages):
    page = open_page(ages.prune(rules=2))
    rules, slider = page.get_by_test_id("rule"), page.get_by_test_id("fidelity-slider")
    rules.last.click()
    expect(page.locator(".chosen")).to_contain_text("99.5% of the time")
    for _ in range(4):
        slider.press("End")
    expect(page.locator(".chosen")).to_be_empty()
    slider.click(button="right", position={"x": 40, "y": 30})
    page.get_by_role("button", name="How to read this").click()
    page.keyboard.press("Control+z")
    page.keyboard.press("Escape")
    expect(rules).to_have_count(3)
    page.get_by_role("button", name="Undo").click()
    expect(rules).to_have_count(2)
    page.locator("[data-testid=node][aria-expanded=false]").dblclick()
    expect(rules).to_have_count(3)
    page.reload()
    expect(rules).to_have_count(3)


def test_print_says_so_when_the_tree_is_too_large(open_page, ex):
    page = open_page(ex.whole())
    page.get_by_role("button", name="How to read this").click()
    page.emulate_media(media="print")
    expect(page.get_by_text("too large to print")).to_be_visible()
    expect(page.locator("dialog")).to_be_hidden()
    page.emulate_media(media="screen")
    page.keyboard.press("Escape")
    page.get_by_test_id("fidelity-slider").press("Home")
    page.get_by_test_id("fidelity-slider").press("ArrowRight")
    page.emulate_media(media="print")
    expect(page.locator("[data-leaf=true] .answer b").last).to_have_text(
        f"{ex.curve()['rules'][1]}"
    )
    expect(page.get_by_text("go up where a statement is true")).to_be_visible()


@pytest.mark.parametrize("seed", [0, 3])
def test_a_row_with_codes_and_dummies_takes_pythons_path(open_page, seed):
    ex, fresh = coded_case(seed)
    page = open_page(ex)
    page.get_by_role("button", name="Look up a row").click()
    for at, node in enumerate(ex.apply(fresh[:24])):
        page.get_by_label("Paste a row").fill(fresh[at : at + 1].to_csv(index=False))
        found = page.locator("[data-found]").evaluate_all(
            "all => all.map(one => +one.dataset.found)"
        )
        assert found == [node] * int(node >= 0)


def colors_of(labels):
    ex = glasstree.explain(np.resize(labels, 260), numbers(260), max_rules=1, **QUICK)
    return {each["name"]: each["color"] for each in ex.view_data()["classes"]}


def test_colours_follow_meaning_and_have_no_twins():
    assert (
        colors_of(["bad", "good"])["bad"]
        == colors_of(["fine", "fraud"])["fraud"]
        == colors_of(["late", "on time"])["late"]
    )
    assert (
        colors_of(["no", "yes"])["no"]
        == colors_of(["maybe", "no"])["no"]
        not in colors_of(["bad", "good"]).values()
    )
    many = colors_of([chr(65 + at) for at in range(26)]).values()
    places = _oklab(np.array([[*bytes.fromhex(color[1:])] for color in many]))
    assert min(np.linalg.norm(a - b) for a, b in combinations(places, 2)) > 0.08


HARNESS = """<iframe src="page.html" width="1440" height="900"></iframe><script>
const pause = () => new Promise((resolve) => setTimeout(resolve, 500));
onload = async () => {
  const { document } = frames[0], root = document.getElementById("glasstree").shadowRoot, seen = [];
  const slider = root.querySelector("[data-testid=fidelity-slider]");
  for (const key of ["Shift", "End", "Home"]) {
    slider.focus();
    slider.dispatchEvent(new KeyboardEvent("keydown", { key }));
    await pause();
    seen.push([+slider.ariaValueNow, INSPECT]);
  }
  fetch("/", { method: "POST", body: JSON.stringify(seen) });
};
</script>"""


@pytest.mark.skipif(not shutil.which("firefox-esr"), reason="needs Debian's Firefox")
def test_it_works_in_firefox(ex, tmp_path):
    heard = Queue()

    class Handler(SimpleHTTPRequestHandler):
        def do_POST(self):
            heard.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

    ex.to_html(tmp_path / "page.html")
    harness = HARNESS.replace("INSPECT", f"\n{INSPECT.strip().removesuffix(';')}")
    (tmp_path / "index.html").write_text(f"<meta charset=utf-8>{harness}", encoding="utf-8")
    (profile := tmp_path / "profile").mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        words = ["firefox-esr", "--headless", "--window-size=1500,1100", "--profile", profile]
        with subprocess.Popen([*words, f"http://127.0.0.1:{server.server_port}/"]) as firefox:
            try:
                seen = heard.get(timeout=90)
            finally:
                firefox.terminate()
                server.shutdown()
    assert seen == [[ex.n_rules, []], [ex.curve()["rules"].max(), []], [1, []]]
