"""How soon the page paints, and how soon a fold or a slider step reaches the screen."""

import shutil
import statistics
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from playwright.sync_api import Browser, sync_playwright

import glasstree
from benchmarks.cases import make_case, read
from benchmarks.measuring import table
from benchmarks.speed import supertree_page

# A frame is on the screen once the task after its animation callback runs.
HELPERS = """
window.frame = () => new Promise(done => requestAnimationFrame(() => setTimeout(done)));
window.find = query =>
  (document.getElementById("glasstree")?.shadowRoot ?? document).querySelector(query);
window.painted = (async () => {
  while (!find(".node, .treeNode")) await new Promise(requestAnimationFrame);
  await frame();
  return performance.now();
})();
window.took = async (query, key) => {
  const started = performance.now(), target = find(query);
  const click = new MouseEvent("click", {bubbles: true});
  target.dispatchEvent(key ? new KeyboardEvent("keydown", {key}) : click);
  await frame();
  return performance.now() - started;
};
"""
SLIDER, ROOT = "[data-testid=fidelity-slider]", '.node[data-node="0"], .treeNode'


class Times(NamedTuple):
    median: float
    worst: int

    def __str__(self) -> str:
        return f"{self.median:.0f} ({self.worst})"


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


def measure(browser: Browser, path: Path, rest: int) -> list[object]:
    """Medians of five loads, and of six of each action. `rest` lets an animation end."""
    paints = []
    for _ in range(5):
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.route("http*://**", lambda route: route.abort())
        page.add_init_script(HELPERS)
        page.goto(path.as_uri())
        paints.append(page.evaluate("painted"))
        if len(paints) < 5:
            page.close()

    def act(query: str, keys: list[str | None]) -> Times:
        times = []
        for key in keys * 3:
            page.wait_for_timeout(rest)
            times.append(page.evaluate("([query, key]) => took(query, key)", [query, key]))
        return Times(statistics.median(times), round(max(times)))

    fold = act(ROOT, [None, None])
    step = act(SLIDER, ["ArrowLeft", "ArrowRight"]) if page.locator(SLIDER).count() else "no slider"
    page.close()
    return [round(path.stat().st_size / 1e3), round(statistics.median(paints)), fold, step]


def run(data: Path) -> None:
    model, X = make_case(data, "heloc", "mlp").model, read(data, "heloc")[0]
    wide = np.random.default_rng(0).normal(size=(30_000, 500))
    noise = np.random.default_rng(1).integers(2, size=len(wide))
    heloc = glasstree.explain(model, X)
    pages = {
        "HELOC, the opening cut": heloc,
        "HELOC, 256 rules": heloc.whole(),
        "HELOC, 2,000 rules": glasstree.explain(model, X, max_rules=2_000).whole(),
        "500 features, 2,000 rules": glasstree.explain(
            noise, wide, max_rules=2_000, search="greedy"
        ).whole(),
    }
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        path = Path(scratch, "page.html")

        def rows() -> Iterator[list[object]]:
            for name, ex in pages.items():
                ex.to_html(path)
                yield [name, *measure(browser, path, 300)]
            supertree_page(X, model.predict(X), path)
            yield ["supertree, HELOC, 256 leaves", *measure(browser, path, 1_500)]

        table(["Page", "KB", "First paint (ms)", "Fold: median (worst)", "Slider step"], rows())
