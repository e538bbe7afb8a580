"""The view and one summary in a single HTML file that needs no network."""

import base64
import hashlib
import html
import json
import os
import tempfile
import webbrowser
import zlib
from functools import cache
from importlib.resources import files
from pathlib import Path

from glasstree.export.summary import Json

# Beyond this the nodes are compressed. Up to it, whoever audits a page can read all of its source.
_PACKED_BYTES = 500_000
_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:;
 style-src 'unsafe-inline'; script-src 'sha256-{digest}'; connect-src {connects}">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>:root{{color-scheme:light dark}}body{{margin:0}}#glasstree{{height:100vh}}
@media print{{:root{{color-scheme:light}}#glasstree{{height:auto}}}}</style>
</head>
<body>
<div id="glasstree"><noscript>This page needs JavaScript to be drawn.</noscript></div>
<script type="application/json" id="data">{data}</script>
<script type="module">{script}</script>
</body>
</html>
"""


@cache
def bundle(name: str) -> str:
    return (files("glasstree.export") / "static" / name).read_text(encoding="utf-8")


def to_page(summary: Json) -> str:
    about = summary["about"]
    title = " · ".join(filter(None, [about["model"], about["data"], "glasstree"]))
    if len(nodes := _json(summary["nodes"]).encode()) > _PACKED_BYTES:
        summary = summary | {"nodes": base64.b64encode(zlib.compress(nodes)).decode()}
    return _page("page.js", summary, title, connects="'none'")


def evaluation_page(summary: Json) -> str:
    return _page(
        "evaluation.js", summary, f"{summary['about']['model']} on new rows · glasstree", "'none'"
    )


def workbench_page(choices: Json) -> str:
    return _page("workbench.js", choices, "glasstree", connects="'self'")


def _page(host: str, data: Json, title: str, connects: str) -> str:
    script = bundle(host)
    return _PAGE.format(
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        connects=connects,
        title=html.escape(title),
        # With no "<" in it, no name or value can end the script element.
        data=_json(data).replace("<", "\\u003c"),
        script=script,
    )


def _json(data: object) -> str:
    return json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def framed(page: str) -> str:
    """The page for a notebook's cell, in a frame that keeps it apart from the notebook's own."""
    return (
        # A frame takes its scheme for the reader's preference, and so follows JupyterLab's theme.
        "<style>[data-jp-theme-light=false] iframe[title=glasstree]{color-scheme:dark}"
        "[data-jp-theme-light=true] iframe[title=glasstree]{color-scheme:light}</style>"
        '<iframe title="glasstree" sandbox="allow-scripts" '
        f'style="width:100%;height:720px;border:0" srcdoc="{html.escape(page)}"></iframe>'
    )


def open_in_browser(page: str) -> Path:
    """Gives the page's file, which only its owner can read."""
    handle, name = tempfile.mkstemp(prefix="glasstree-", suffix=".html")
    with os.fdopen(handle, "wb") as file:
        file.write(page.encode())
    webbrowser.open(Path(name).as_uri())
    return Path(name)
