import csv
import io

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt
from support import awkward, command

import glasstree


@pytest.fixture(scope="module")
def odd():
    answers, X = awkward()
    X = X.set_axis(["=cmd", "@a", "+b", "-c", "d;=e", "|f|", "*g*", "$h$", "<i>", "`j`"], axis=1)
    return glasstree.explain(answers, X).prune(rules=40)


@pytest.mark.parametrize("separator", ",;")
def test_no_csv_cell_is_a_formula(odd, separator):
    rows = list(csv.reader(io.StringIO(odd.to_csv()), delimiter=separator))
    assert len(rows) == odd.n_rules + 1
    assert not [cell for row in rows for cell in row if cell.startswith(tuple("=+-@"))]
    assert "'=1+1" in odd.to_csv()


def test_markdown_shows_each_rule_as_it_is(odd):
    tokens = MarkdownIt().enable("table").parse(odd.to_markdown())
    cells = [token.children for token in tokens if token.type == "inline"]
    assert {part.type for parts in cells for part in parts} == {"text"}
    assert set(odd.rules()["rule"]) <= {parts[0].content for parts in cells}


def test_no_text_runs_off_the_figure(ex):
    figure = ex.plot()
    figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in figure.axes[0].texts]
    assert all(figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max) for box in boxes)
    assert not [a for at, a in enumerate(boxes) for b in boxes[:at] if a.padded(-1).overlaps(b)]


def test_export_writes_every_format_or_none(ex, tmp_path):
    ex.save(tmp_path / "ex.json")
    starts = {"png": b"\x89PNG", "pdf": b"%PDF", "svg": b"<?xml", "sql": b"CASE", "py": b'"""'}
    starts |= {"md": b"5 rules", "csv": b'\xef\xbb\xbf"node"', "html": b"<!doctype"}
    words = ["export", "ex.json", "--rules", 5, *(f"-oout.{kind}" for kind in starts)]
    failed = command(*words, "--dialect", "klingon", cwd=tmp_path)
    assert "klingon" in failed.stderr
    assert not list(tmp_path.glob("out.*"))
    assert command(*words, "--dialect", "duckdb", cwd=tmp_path).returncode == 0
    assert all((tmp_path / f"out.{kind}").read_bytes().startswith(starts[kind]) for kind in starts)


def test_a_figure_counts_the_categories_that_it_has_no_room_for():
    X = pd.DataFrame({"zip": np.resize([f"z{n}" for n in range(300)], 6000), "n": range(6000)})
    ex = glasstree.explain(X["zip"].str[1:].astype(int) < 100, X, search="greedy", features="zip")
    written = " ".join(text.get_text() for text in ex.plot().axes[0].texts).replace("\n", " ")
    assert written.count("… 60 more}") == 2
    assert "cut short" in written
