import os
import subprocess
import sys

import nbformat
from playwright.sync_api import expect
from support import free_port, serving

PATIENT = {"timeout": 120_000}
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
    open("heard.txt", "w").write(f"{first.explanation.n_rules} {rows}")
    second.explanation = first.explanation
first.observe(report, ["explanation", "selected"])
print("listening")""",
]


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
        expect(tab.frame_locator("iframe[title=glasstree]").get_by_test_id("rule")).to_have_count(6)
        expect(first.get_by_test_id("rule")).to_have_count(6)
        expect(second.get_by_test_id("rule")).to_have_count(3)

        first.get_by_test_id("fidelity-slider").press("Home")
        first.get_by_test_id("rule").locator(".lead").click()
        expect(second.get_by_test_id("rule")).to_have_count(1)
        assert heard(tab, tmp_path, "1 900") == "1 900"
        first.get_by_test_id("node").click()
        expect(second.get_by_test_id("rule")).to_have_count(2)
        assert heard(tab, tmp_path, "2 None") == "2 None"
        tab.evaluate("jupyterapp.commands.execute('docmanager:save')")
        tab.goto("about:blank")

    subprocess.run([*jupyter, "nbconvert", "--to", "html", "n.ipynb"], check=True, **options)
    tab.route("http*://**", lambda route: route.abort())
    tab.goto((tmp_path / "n.html").as_uri())
    expect(tab.frame_locator("iframe[title=glasstree]").get_by_test_id("rule")).to_have_count(6)
