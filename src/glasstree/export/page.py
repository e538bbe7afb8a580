"""The view and one summary in a single HTML file that needs no network."""

import base64
import hashlib
import html
import json
import os
import tempfile
import webbrowser
from functools import cache
from importlib.resources import files
from pathlib import Path

from glasstree.export.summary import Json

_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; style-src 'unsafe-inline'; img-src data:;
 script-src 'sha256-{digest}'">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>:root{{color-scheme:light dark}}body{{margin:0}}#glasstree{{height:100vh}}
@media print{{#glasstree{{height:auto}}}}</style>
</head>
<body>
<div id="glasstree"><noscript>This page needs JavaScript to draw its tree.</noscript></div>
<script type="application/json" id="summary">{summary}</script>
<script type="module">{script}</script>
</body>
</html>
"""


@cache
def bundle(name: str) -> str:
    return (files("glasstree.export") / "static" / name).read_text(encoding="utf-8")


def to_page(summary: Json) -> str:
    script, about = bundle("page.js"), summary["about"]
    data = json.dumps(summary, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return _PAGE.format(
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        title=html.escape(" · ".join(filter(None, [about["model"], about["data"], "glasstree"]))),
        # With no "<" in it, no name or value can end the script element.
        summary=data.replace("<", "\\u003c"),
        script=script,
    )


def framed(page: str) -> str:
    """The page for a notebook's cell, in a frame that keeps it apart from the notebook's own."""
    return (
        '<iframe title="glasstree" sandbox="allow-scripts" '
        f'style="width:100%;height:720px;border:0" srcdoc="{html.escape(page)}"></iframe>'
    )


def open_in_browser(page: str) -> tuple[Path, bool]:
    """Gives the page's file, which only its owner can read, and whether a browser took it."""
    handle, name = tempfile.mkstemp(prefix="glasstree-", suffix=".html")
    with os.fdopen(handle, "wb") as file:
        file.write(page.encode())
    return Path(name), webbrowser.open(Path(name).as_uri())
