import shutil

import hypothesis
import pytest
from playwright.sync_api import sync_playwright

import glasstree
from glasstree.app.examples import read_example
from glasstree.app.kinds import ModelKind
from glasstree.app.training import train_on_half

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None
)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session")
def adult():
    """A pipeline over text and gaps, with rows that it never saw and their true labels."""
    X = read_example("adult").iloc[:8000]
    y = X.pop("income")
    trained = train_on_half(ModelKind.lda, X, y, None, 0)
    return trained.model, X.iloc[trained.unseen_rows], y.iloc[trained.unseen_rows]


@pytest.fixture(scope="session")
def ex(adult):
    return glasstree.explain(*adult)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-quic"]
        )
        yield chromium
        chromium.close()


@pytest.fixture
def tab(browser):
    """A browser tab that fails the test if a script on it raises."""
    context = browser.new_context(viewport={"width": 1440, "height": 900}, reduced_motion="reduce")
    page = context.new_page()
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    context.close()
    assert not errors


@pytest.fixture
def open_page(tab, tmp_path):
    """Opens an explanation's page, and fails the test if it asks for anything but itself."""
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    path = tmp_path / "page.html"

    def open_(explanation):
        explanation.to_html(path)
        tab.goto(path.as_uri())
        tab.get_by_test_id("fidelity").wait_for()
        return tab

    yield open_
    assert set(requests) == {path.as_uri()}
