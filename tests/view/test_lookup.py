"""Look up a row must equal `apply`, or refuse."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from support import QUICK, numbers

import glasstree
from glasstree.app.kinds import ModelKind
from glasstree.app.options import Roles
from glasstree.app.tasks import Task, run_task
from glasstree.progress import silent

# Each text's node, or what is said in its place.
PASTE = """(box, texts) => texts.map((text) => {
  box.value = text;
  box.dispatchEvent(new Event("input"));
  const path = box.parentElement.querySelector(".path"), found = path.querySelector("[data-found]");
  return found ? +found.dataset.found : path.textContent;
})"""


@pytest.fixture
def look_up(open_page):
    def open_(ex):
        page = open_page(ex)
        page.get_by_role("button", name="Look up a row").click()
        return lambda *texts: page.get_by_label("Paste a row").evaluate(PASTE, texts)

    return open_


def lines_of(path):
    return path.read_text(encoding="utf-8").splitlines()


def test_a_line_of_a_trained_models_file_needs_no_header(look_up, tmp_path):
    X = numbers().set_axis(["zeta", "mu", "beta", "alpha"], axis=1).round(3)
    X.insert(1, "target", X["zeta"] + X["mu"] > X["alpha"])
    X.to_csv(path := tmp_path / "t.csv", index=False)
    table = glasstree.read_table(path)
    ex = run_task(Task(table, "t", ModelKind.lda, roles=Roles("target"), options=QUICK), silent)
    ex.whole().save(tmp_path / "saved.json")
    ex, rows = glasstree.load(tmp_path / "saved.json"), table[:200].drop(columns="target")
    expected, paste = ex.apply(rows).tolist(), look_up(ex)
    assert paste(*lines_of(path)[1:201]) == expected == ex.apply(rows.to_numpy()).tolist()
    assert paste(*rows.to_csv(index=False, header=False).splitlines()) == expected


def swapped(text):
    return text.translate(str.maketrans(",.", ".,"))


STYLES = {
    "american": (
        ",",
        lambda n: f"${n:,.2f}" if n > 0 else f"(${-n:,.2f})",
        "%m/%d/%Y %I:%M %p",
        {},
    ),
    "german": (";", lambda n: swapped(f"{n:,.0f} €"), "%d.%m.%Y", {"decimal": ","}),
    "french": ("\t", lambda n: swapped(f"{n:.1f}"), "%d/%m/%y", {"first_year": 1990}),
    "shares": ("|", lambda n: f"{n / 1000:.1f}%", "%d %B %Y", {}),
    "zones": (",", lambda n: f"{n:.4e}", "%Y-%m-%dT%H:%M:%S.%f-05:30", {}),
    "words": (",", lambda n: f"{n:.0f}", "%b %d, %Y", {"missing": ["-999", "?"]}),
    "spaces": (" ", lambda n: f"{n:.2f}", "%Y/%m/%d", {"separator": " "}),
}


@pytest.mark.parametrize("style", STYLES)
def test_every_line_of_the_file_is_read_as_the_file_was(look_up, tmp_path, style):
    separator, money, date, options = STYLES[style]
    random, n = np.random.default_rng(0), 900
    words = ["missing", "None", "-", "?", "", "own", " rent", "NA"]
    table = pd.DataFrame(
        {
            "id": [f"{{{at}-AB}}" for at in range(n)],
            "home": random.choice(words, n, p=[0.2, 0.004, 0.004, 0.1, 0.2, 0.29, 0.2, 0.002]),
            "said": random.choice(["a", "b"], n),
            "pay": [money(each) for each in random.normal(2e4, 3e4, n)],
            "since": pd.to_datetime(random.integers(9e8, 1.7e9, n), unit="s").strftime(date),
        }
    )
    table.loc[::9, "pay"], table.loc[1::9, "pay"] = "?", options.get("missing", ["NA"])[0]
    table["home"] = table["home"].replace("", "?") if separator == " " else table["home"]
    table.to_csv(path := tmp_path / "t.csv", index=False, sep=separator)
    X = glasstree.read_table(path, **options)
    ex = glasstree.explain("said", X, drop="id", holdout=0, **QUICK)
    assert (ex.features()["splits"] > 5).all()
    (header, *lines), paste = lines_of(path), look_up(ex)
    assert paste(*lines) == ex.apply(X).tolist()
    assert paste(*(f"{header}\r\n{line}\r\n" for line in lines[:50])) == ex.apply(X[:50]).tolist()


def test_without_a_file_a_word_for_a_gap_is_never_guessed(look_up, tab):
    X = pd.DataFrame({"home": np.resize(["missing", "own", None, "rent"], 400), "n": range(400)})
    ex = glasstree.explain(X["home"].fillna("gap"), X, holdout=0, **QUICK)
    fresh = pd.DataFrame({"home": ["missing", None, "new", "-", "None", "?", "own "], "n": 1})
    expected, paste = ex.apply(fresh).tolist(), look_up(ex)
    assert len(set(expected[:2])) == 2
    assert paste(*fresh.to_json(orient="records", lines=True).splitlines()) == expected
    found = paste(*fresh.to_csv(index=False, header=False).splitlines())
    assert found[:3] == expected[:3]
    assert all("could mean (other) or" in each for each in found[3:])
    tab.get_by_role("checkbox", name="missing").check()
    expect(tab.locator("[data-found]")).to_have_attribute("data-found", str(expected[1]))


def test_what_is_in_doubt_is_refused_and_leaves_no_value_behind(look_up, tab, tmp_path):
    random = np.random.default_rng(0)
    day = pd.Timestamp("2023-01-01") + pd.to_timedelta(random.integers(0, 365, 600), "D")
    X = pd.DataFrame({"day": day, "pay": random.uniform(0, 3000, 600)})
    ex = glasstree.explain((X["day"] > "2023-03-01") & (X["pay"] > 1000), X, **QUICK)
    paste, last = look_up(ex), ex.apply(X.nlargest(1, "pay").assign(day=day.max()))[0]
    assert paste('26/05/2023,"$1,630.50"', "May 26 2023;1630,5") == [last] * 2
    for text, cause in {
        "2023-02-30,5": "day must be a date",
        "2023-05-01 10:00Z,5": "with no time zone",
        "01/05/23,5": "day must be a date",
        "01/05/2023,2000": "could mean 2023-05-01 or 2023-01-05",
        "2023-05-01;1,250": "could mean 1250 or 1.25",
        "2023-05-01,50%": "pay must be a number",
        "2023-05-01,5\n2023-05-02,6": "That is 2 rows",
        "day,pay\n2023-05-01,5\n2023-05-02,6": "That is 2 rows",
        '{"pay": 1}\n{"pay": 2}': "That is 2 rows",
        '[{"pay": 1}, {"pay": 2}]': "That is 2 rows",
        '{"day": "2023-05-01"}': "no column “pay”",
        "day,pay,pay\n2023-05-01,5,6": "“pay” twice",
        "day,pay": "only the header",
        "2023-05-01,5,6": "3 values for 2 columns",
    }.items():
        assert cause in paste("2023-07-07,777", text)[1], text
        assert not {"777", "2023-07-07"} & {e.input_value() for e in tab.locator("input").all()}

    X.to_csv(tmp_path / "t.csv", index=False)
    turned = glasstree.read_table(tmp_path / "t.csv")[["pay", "day"]]
    paste = look_up(glasstree.explain(ex.predict(X), turned, **QUICK))
    assert "two orders" in paste("2023-05-01,5")[0]
