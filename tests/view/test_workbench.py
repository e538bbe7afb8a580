"""What the workbench can be asked, and what it answers."""

import io
import pickle
import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from sklearn.linear_model import LogisticRegression
from support import loan_pipeline, loans, numbers
from workbench import PATIENT, choose, download, explain, finished, press, served, upload

import glasstree
from glasstree.app.server.wording import in_the_forms_words

SCORES = numbers(900).assign(
    id=range(900),
    code=[f"c{n}" for n in range(900)],
    team=np.arange(900) // 10,
    side=np.resize(["left", "right", "right"], 900),
    weight=np.resize([1, 2], 900),
    score=lambda X: 1 / (1 + np.exp(-X["x0"] - X["x1"])),
    said=lambda X: np.where(X["score"] > 0.5, "yes", "no"),
)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    X, y = loans()
    X.replace("own", "propriété").assign(repaid=y).to_csv(
        folder / "loans.csv", index=False, encoding="cp1252"
    )
    SCORES.to_csv(folder / "scores.csv", index=False)
    plain = LogisticRegression().fit(SCORES[["x0", "x1"]].to_numpy(), SCORES["said"])
    for name, model in {"model": loan_pipeline(X, y), "plain": plain}.items():
        (folder / f"{name}.pkl").write_bytes(pickle.dumps(model))
    (folder / "words.toml").write_text('[debt]\nlabel = "Debt to income"')
    words = "loans.csv scores.csv --model model.pkl --model plain.pkl --trust --encoding cp1252"
    with served(folder, *words.split(), "--dictionary", "words.toml") as (address, _):
        yield address


@pytest.fixture
def page(tab, address):
    tab.goto(address)
    assert not finished(tab)
    return tab


def rules(page):
    return page.get_by_test_id("rule").all_text_contents()


def test_explain_fold_reload_and_download(page):
    assert not explain(page, target="repaid", max_depth="3")
    expect(page.locator(".board")).to_contain_text("Debt to income")
    page.get_by_test_id("node").nth(1).click()
    press(page, "Sentences")
    page.wait_for_url("**reading=sentences**")
    shown = rules(page)
    page.reload()
    expect(page.get_by_test_id("rule")).to_have_text(shown)
    expect(page.get_by_label("Max depth")).to_have_value("3")

    saved = glasstree.load(download(page, "Saved file"))
    assert saved.n_rules == len(shown)
    assert saved.whole().rules()["depth"].max() == 3

    press(page, "Blind spots")
    page.get_by_test_id("fidelity-slider").press("Home")
    expect(page.locator(".report")).to_be_visible()
    expect(page.locator(".note")).to_have_count(0)


def test_the_same_choice_keeps_the_cut_and_back_returns_to_it(page):
    explain(page, target="repaid", max_depth="3")
    opening = rules(page)
    page.get_by_test_id("fidelity-slider").press("Home")
    assert not explain(page)
    choose(page, max_rules="7")
    page.reload()
    expect(page.get_by_label("Max rules")).to_have_value("7")
    expect(page.get_by_test_id("rule")).to_have_count(1)
    choose(page, max_rules="")
    press(page, "Undo")
    expect(page.get_by_test_id("rule")).to_have_text(opening)

    page.get_by_test_id("fidelity-slider").press("Home")
    assert not explain(page, shape="List")
    expect(page.get_by_test_id("tree-size")).to_contain_text("List size")
    assert not explain(page, focus="1")
    expect(page.locator("h1")).to_contain_text("where the model says 1")
    page.go_back()
    expect(page.get_by_label("Focus")).to_have_value("")
    page.go_back()
    expect(page.get_by_test_id("tree-size")).to_contain_text("Tree size")
    expect(page.get_by_test_id("rule")).to_have_count(1)


def test_its_options_give_what_the_library_gives(page):
    expect(page.get_by_label("Threshold")).to_be_hidden()
    left_out = ["id", "code", "said"]
    choose(page, data="scores.csv", model="score", leave_out=left_out, break_down_by=["side"])
    assert not explain(page, groups="team", weights="weight", threshold="0.7", effort="Greedy")
    options = {"groups": "team", "sample_weight": "weight", "threshold": 0.7, "search": "greedy"}
    own = glasstree.explain("score", SCORES, drop=left_out, by="side", **options)
    saved = glasstree.load(download(page, "Saved file"))
    assert (saved.settings, saved.breakdowns) == (own.settings, ["side"])
    assert saved.rules()["rule"].equals(own.rules()["rule"])
    page.reload()
    expect(page.get_by_role("button", name="Options (6)")).to_be_visible()
    assert not explain(page, imitate="Score")
    expect(page.locator("h1")).to_contain_text("explain")
    assert explain(page, shape="List").endswith("this is a score. Set “Shape” to Tree.")
    assert explain(page, shape="Tree", holdout="20").startswith("“Holdout” must be less than 1")


def test_a_quantity_as_target_trains_a_regressor(page):
    assert not explain(page, data="penguins", target="body_mass_g", model="Linear discriminant")
    expect(page.locator(".caption")).to_contain_text("Linear regression for “body_mass_g”")


def test_a_column_in_the_wrong_role_is_named_and_the_result_keeps_its_name(page):
    explain(page, target="repaid", max_depth="3")
    name = page.locator(".caption").text_content()
    assert "model.pkl" in name
    assert explain(page, target="home").startswith("'home' is one of the model's inputs")
    choose(page, data="scores.csv")
    for target, model, cause in [
        ("id", "Gradient boosting", "'id' looks like an ID"),
        ("code", "said", "so it cannot be the target"),
        ("none", "code", "so it cannot be the predictions"),
        ("none", "id", "set “Imitate” to Score"),
        ("said", "said", "'said' cannot be both the target and the predictions"),
    ]:
        assert cause in explain(page, target=target, model=model)
    upload(page, "two.csv", SCORES[["x0", "x1"]].to_csv(index=False).encode())
    said = explain(page, target="x1", model="plain.pkl (LogisticRegression)")
    assert said == "'x1' is one of the model's inputs, so it cannot be the target."
    expect(page.locator(".caption")).to_have_text(name)


def test_a_warning_stays_and_is_in_every_file(page):
    explain(page, data="scores.csv", model="said", leave_out=["id", "code"])
    for kind in ("Page", "Saved file", "Rule table", "Markdown", "SVG", "Python", "SQL"):
        assert "all but repeats the predictions" in download(page, kind).read_text("utf-8"), kind
        expect(page.get_by_role("note")).to_contain_text("Column 'score' all but repeats")

    downloads = []
    page.on("download", lambda each: downloads.append(each.suggested_filename))
    page.get_by_role("button", name="Download").press("Enter")
    with page.expect_download():
        for key in ("ArrowDown", "ArrowDown", "ArrowDown", "Enter"):
            page.keyboard.press(key)
    assert downloads == ["scores-rules.md"]


def test_uploads_are_checked_and_told_apart(page):
    assert "Only tables can be uploaded" in upload(page, "model.pkl", pickle.dumps(1))
    assert "not a workbook" in upload(page, "book.xlsx", pickle.dumps(1))
    expect(page.get_by_label("Data").locator(":checked")).to_have_text("loans.csv")
    assert "Cannot read <b>.csv: its header has duplicate" in upload(page, "<b>.csv", b"a,a\n1,2")
    for column, name in [("x0", "new.csv"), ("x1", "new (2).csv")]:
        table = numbers().assign(said=lambda X, column=column: X[column] > 0)
        assert not upload(page, "new.csv", table.to_csv(index=False).encode())
        explain(page, model="said")
        expect(page.locator(".caption")).to_contain_text(name)
        expect(page.get_by_test_id("node").first).to_contain_text(f"{column} ≤ 0")


def test_a_slow_upload_shows_its_progress_and_can_be_cancelled(page):
    slow = {"offline": False, "latency": 0, "downloadThroughput": -1, "uploadThroughput": 200_000}
    page.context.new_cdp_session(page).send("Network.emulateNetworkConditions", slow)
    file = {"name": "big.csv", "mimeType": "text/csv", "buffer": b"a,b\n" + b"1,2\n" * 2_000_000}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.locator(".working")).to_contain_text("Uploading big.csv")
    expect(page.get_by_label("Progress")).to_have_attribute("value", re.compile(r"^0\.\d+"))
    press(page, "Cancel")
    assert not finished(page)
    expect(page.get_by_label("Data")).not_to_contain_text("big.csv")


def test_how_to_read_a_table_is_asked_in_the_page_and_is_for_that_table_alone(page):
    n = np.arange(200)
    table = pd.DataFrame(
        {
            "größe": [f"{1 + at % 7},{100 + at}" for at in n],
            "tag": [f"0{1 + at % 9}/0{1 + at % 5}/2023" for at in n],
            "wert": np.where(n == 50, "k.A.", n),
            "said": np.where(n % 7 > 3, "ja", "nein"),
        }
    )
    said = upload(page, "de.csv", table.to_csv(index=False).encode("utf-16"))
    for label, answer in [
        ("Encoding", "UTF-16"),
        ("Gap words", "k.A."),
        ("Decimal mark", "Comma: 0,5"),
        ("Date order", "Day first"),
    ]:
        assert f"Set “{label}”" in said
        assert "--" not in said
        expect(page.locator(".asked").first).to_contain_text(label)
        choose(page, **{label: answer})
        said = finished(page)
    assert not said + explain(page, model="said")
    page.reload()
    expect(page.get_by_test_id("rule").first).to_contain_text(re.compile("≤ [45]"))

    assert not upload(page, "utf8.csv", table[["said"]].assign(größe=n).to_csv().encode())
    expect(page.get_by_label("Target")).to_contain_text("größe")
    with pd.ExcelWriter(book := io.BytesIO()) as writer:
        for sheet in ("first", "second"):
            numbers(50).add_prefix(sheet).to_excel(writer, sheet_name=sheet, index=False)
    assert "Set “Sheet”" in upload(page, "book.xlsx", book.getvalue())
    choose(page, sheet="second")
    expect(page.get_by_label("Target")).to_contain_text("secondx0")
    explain(page, model="secondx0")
    expect(page.locator(".caption")).to_contain_text("book.xlsx · second")
    assert "Set “Header”" in upload(page, "bare.csv", numbers().to_csv(header=False).encode())
    choose(page, header="No header")
    expect(page.get_by_label("Target")).to_contain_text("x4")
    choose(page, data="de.csv")
    expect(page.get_by_label("Model")).to_have_value("column:said", **PATIENT)


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (
            'If they are a score, pass imitate="score" or --imitate score.',
            "set “Imitate” to Score.",
        ),
        ("Only one row. Set holdout=0.", "Set “Holdout” to 0."),
        ("sample_weight is 0 for every row.", "“Weights” is 0 for every row."),
        (
            "No column 'max_depth'. To see, pass by='a_b'.",
            "'max_depth'. To see, set “Break down by” to 'a_b'.",
        ),
        ("m gave no answer. Raise --timeout, or lower --batch-rows.", "m gave no answer."),
        ("It gave 'a'. Pass a function, or name one with output= or --model-output.", "gave 'a'."),
    ],
)
def test_no_message_names_a_flag_or_an_argument(message, expected):
    assert in_the_forms_words(message).endswith(expected)
