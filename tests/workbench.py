"""A real `glasstree serve`, and the steps that a user takes in its page."""

import os
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import expect

PATIENT = {"timeout": 120_000}


@contextmanager
def served(folder, *words):
    """Gives the address, and the server's process. Its temporary files go into `folder`."""
    (folder / "temp").mkdir(exist_ok=True)
    command = [sys.executable, "-m", "glasstree", "serve", "--no-browser", *map(str, words)]
    options = {"cwd": folder, "env": os.environ | {"TMPDIR": str(folder / "temp")}, "text": True}
    with subprocess.Popen(command, stdout=subprocess.PIPE, **options) as server:
        try:
            yield server.stdout.readline().strip(), server
        finally:
            server.terminate()


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def choose(page, **choices):
    """Sets controls by their labels. A list ticks columns."""
    for name, value in choices.items():
        control = page.get_by_label(name.replace("_", " ").capitalize(), exact=True)
        if not control.is_visible():
            press(page, "Options")
        if isinstance(value, list):
            control.click()
            for column in value:
                page.get_by_role("checkbox", name=column, exact=True).check()
            page.keyboard.press("Escape")
        elif control.evaluate("(control) => control.tagName") == "SELECT":
            control.select_option(label=value)
        else:
            control.fill(value)
            control.blur()
        expect(page.locator(".working", has_text="Reading ")).to_have_count(0, **PATIENT)


def explain(page, **choices):
    """Gives the page's message once the fit has ended."""
    choose(page, **choices)
    press(page, "Explain")
    return finished(page)


def finished(page):
    page.wait_for_timeout(50)
    expect(page.locator(".working")).to_have_count(0, **PATIENT)
    return page.locator(".controls > .message").text_content()


def upload(page, name, content):
    file = {"name": name, "mimeType": "text/plain", "buffer": content}
    page.locator("input[type=file]").set_input_files(file)
    return finished(page)


def download(page, kind):
    press(page, "Download")
    page.get_by_role("radio", name=kind).check()
    if kind == "SQL":
        page.get_by_label("Database").select_option("sqlite")
    with page.expect_download() as waiting:
        page.get_by_role("button", name="Save").click()
    return waiting.value.path()
