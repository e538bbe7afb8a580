import os
import subprocess
import sys

import httpx
import nbformat
import pytest
from playwright.sync_api import expect
from support import QUICK, free_port, numbers, serving

import glasstree

PATIENT = {"timeout": 120_000}
WHITE, DARK = "rgb(255, 255, 255)", "rgb(21, 25, 30)"
CELLS = [
    """
import numpy as np, pandas as pd, glasstree
X = pd.DataFrame(np.random.default_rng(0).normal(size=(900, 3))).add_prefix("x")
ex = glasstree.explain(X["x0"] + X["x1"] > 0, X, search="greedy").prune(rules=6)
ex""",
    "first = ex.widget(); first",
    "second = ex.prune(rules=3).widget(); second",
    """
def report(_):
    rows = None if first.rows is None else len(first.rows)
    ex = first.explanation
    open("heard.txt", "w").write(f"{ex.n_rules} {rows} {ex.settings['level']}")
    second.explanation = first.explanation
first.observe(report, ["explanation", "selected"])
print("listening")""",
]


def command(tab, name, **arguments):
    tab.evaluate("([name, given]) => jupyterapp.commands.execute(name, given)", [name, arguments])


def heard(tab, folder, awaited):
    """The kernel hears of a selection a moment after the cut that the other view shows."""
    for _ in range(100):
        if (text := (folder / "heard.txt").read_text()) == awaited:
            break
        tab.wait_for_timeout(100)
    return text


def test_two_widgets_and_a_page_in_jupyterlab_and_its_export(tab, tmp_path):
    cells = [nbformat.v4.new_code_cell(source) for source in CELLS]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), tmp_path / "n.ipynb")
    port, jupyter = free_port(), [sys.executable, "-m"]
    words = [
        *("jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"),
        *("--IdentityProvider.token=t", "--expose-app-in-browser", "--LabApp.news_url=None"),
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    private = {f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("CONFIG", "RUNTIME")}
    address, options = f"http://127.0.0.1:{port}", {"cwd": tmp_path, "env": os.environ | private}
    with serving([*jupyter, *words], f"{address}/api", tmp_path / "log", **options):
        tab.set_viewport_size({"width": 1500, "height": 3000})
        tab.goto(f"{address}/lab/tree/n.ipynb?token=t")
        expect(tab.get_by_text("| Idle")).to_be_visible(**PATIENT)
        tab.evaluate("() => void jupyterapp.commands.execute('notebook:run-all-cells')")
        expect(tab.locator(".jp-OutputArea-output", has_text="listening")).to_be_visible(**PATIENT)
        first, second = tab.locator(".view").nth(0), tab.locator(".view").nth(1)
        pages = tab.locator("iframe[title=glasstree]:visible")
        expect(pages).to_have_count(1)
        expect(pages.content_frame.get_by_test_id("rule")).to_have_count(6)
        expect(first.get_by_test_id("rule")).to_have_count(6)
        expect(second.get_by_test_id("rule")).to_have_count(3)
        first.get_by_role("button", name="Blind spots").click()
        expect(first.locator(".answers-tab")).to_contain_text("Do not rely")
        expect(first.get_by_text("without the table's rows")).to_have_count(0)
        first.get_by_role("button", name="Rules", exact=True).click()

        first.get_by_test_id("fidelity-slider").press("Home")
        first.get_by_test_id("rule").locator(".lead").click()
        expect(second.get_by_test_id("rule")).to_have_count(1)
        assert heard(tab, tmp_path, "1 900 0.9") == "1 900 0.9"
        first.get_by_test_id("node").click()
        expect(second.get_by_test_id("rule")).to_have_count(2)
        assert heard(tab, tmp_path, "2 None 0.9") == "2 None 0.9"
        first.get_by_label("Reliable at").select_option(label="Reliable at 70%")
        assert heard(tab, tmp_path, "2 None 0.7") == "2 None 0.7"
        expect(second.get_by_label("Reliable at")).to_have_value("0.7")

        expect(first).to_have_css("background-color", WHITE)
        command(tab, "apputils:change-theme", theme="JupyterLab Dark")
        expect(first).to_have_css("background-color", DARK)
        command(tab, "docmanager:save")

        [session] = httpx.get(f"{address}/api/sessions?token=t").json()
        httpx.delete(f"{address}/api/sessions/{session['id']}?token=t").raise_for_status()
        tab.reload()
        expect(tab.get_by_text("| Idle")).to_be_visible(**PATIENT)
        expect(pages).to_have_count(3)
        expect(pages.nth(1).content_frame.get_by_test_id("rule")).to_have_count(2)
        expect(tab.get_by_text("model not found").first).to_be_hidden()
        tab.emulate_media(color_scheme="null")
        expect(pages.nth(1).content_frame.locator(".view")).to_have_css("background-color", DARK)
        tab.goto("about:blank")

    subprocess.run([*jupyter, "nbconvert", "--to", "html", "n.ipynb"], check=True, **options)
    tab.route("http*://**", lambda route: route.abort())
    tab.goto((tmp_path / "n.html").as_uri())
    for at, n_rules in enumerate([6, 2, 2]):
        expect(pages.nth(at).content_frame.get_by_test_id("rule")).to_have_count(n_rules)


@pytest.mark.parametrize("shape", ["tree", "list"])
def test_a_widget_refuses_what_the_view_could_not_show(shape):
    X = numbers()
    ex = glasstree.explain(X["x0"] + X["x1"] > 0, X, shape=shape, **QUICK).prune(rules=5)
    widget, last = ex.widget(), ex.rules()["node"].iloc[-1]
    widget.selected = last
    for name, value in [("selected", 9999), ("selected", 0), ("opened", [9999]), ("level", 90)]:
        with pytest.raises(glasstree.GlasstreeError):
            setattr(widget, name, value)
    assert (widget.explanation, widget.selected, widget.level) == (ex, last, 0.9)
    widget.explanation = ex.prune(rules=1).at_level(0.8)
    assert (widget.selected, widget.rows, widget.level) == (None, None, 0.8)
