import json
import resource
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support import DATA, awkward, command, numbers

import glasstree
from glasstree.app.examples import read_example
from glasstree.app.kinds import ModelKind
from glasstree.app.options import Roles
from glasstree.app.tasks import Task, run_task
from glasstree.progress import silent

PENGUINS = DATA / "penguins.csv"
TRAIN = ["--train", "lda", "--target", "species"]


def test_the_demo_writes_its_page(tmp_path):
    result = command("demo", "-o", tmp_path / "demo.html")
    assert result.returncode == 0, result.stderr
    assert "rules match the model" in result.stdout
    assert "Adult census" in (tmp_path / "demo.html").read_text(encoding="utf-8")


def test_json_is_the_same_on_every_run_and_equals_the_saved_file(tmp_path):
    words = ["explain", PENGUINS, *TRAIN, "--rules", 4, "--json", "-o", tmp_path / "ex.json"]
    first, second = command(*words), command(*words)
    assert first.stdout == second.stdout
    printed, saved = json.loads(first.stdout), glasstree.load(tmp_path / "ex.json")
    assert (printed["fidelity"], printed["n_rules"]) == (saved.fidelity, 4)
    assert [rule["rule"] for rule in printed["rules"]] == saved.rules()["rule"].tolist()


@pytest.mark.parametrize("kind", ModelKind)
def test_each_kind_trains_on_half_the_rows_and_explains_the_rest(kind):
    task = Task(read_example("penguins"), "penguins", kind, roles=Roles("species"))
    ex = run_task(task, silent)
    assert 140 < ex.rules()["rows"].sum() < 204
    assert ex.fidelity > 0.85


def test_a_column_that_repeats_the_predictions_is_named():
    X = numbers().assign(score=lambda X: 1 / (1 + np.exp(-X.sum(axis=1))))
    X["said"] = np.where(X["score"] > 0.5, "yes", "no")
    X["truth"] = X["said"].mask(X.index % 7 == 0, "no")
    notices = run_task(Task(X, "scores", predictions="said"), silent).warnings
    assert [notice.split()[1] for notice in notices] == ["'score'", "'truth'"]
    mended = Task(X, "scores", predictions="said", roles=Roles("truth", drop=["score"]))
    assert run_task(mended, silent).warnings == []


def test_users_text_stays_text_in_the_terminal(tmp_path):
    answers, X = awkward()
    X.add_prefix("\x1b[2J").assign(said=answers).to_csv(tmp_path / "odd.csv", index=False)
    printed = command("explain", tmp_path / "odd.csv", "--predictions", "said").stdout
    assert "\x1b" not in printed
    assert "[red]" in printed


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["absent.csv", *TRAIN], "No such file"),
        ([PENGUINS, "--train", "lda", "--target", "specie"], "Did you mean 'species'?"),
        ([PENGUINS, "--train", "lda"], "--train needs --target"),
        ([PENGUINS, "--train", "forest"], "'forest' is not one of"),
        (
            [PENGUINS, "--train", "lda", "--target", "bill_depth_mm", "--imitate", "class"],
            "not classes",
        ),
        ([PENGUINS, "--predictions", "sex"], "missing"),
        ([PENGUINS], "Name the model"),
        ([PENGUINS, *TRAIN, "--holdout", "2"], "holdout must be less than 1"),
        ([PENGUINS, *TRAIN, "-o", "page.docx"], "must end in"),
        ([PENGUINS, *TRAIN, "-o", "absent/page.html"], "no folder"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_the_output_alone(words, cause, tmp_path):
    (tmp_path / "old.html").write_text("old")
    result = command("explain", *words, "-o", "old.html", cwd=tmp_path)
    assert result.returncode == 2
    assert not result.stdout
    assert cause in result.stderr
    assert len(result.stderr.splitlines()) == 1
    assert (tmp_path / "old.html").read_text() == "old"


def test_a_slow_model_shows_the_time_left_and_ctrl_c_stops_it_cleanly(tmp_path):
    (tmp_path / "slow.py").write_text(
        "import time\ndef model(rows):\n    time.sleep(0.3)\n    return rows['x0'] > 0"
    )
    (tmp_path / "slow.pkl").write_bytes(b"cslow\nmodel\n.")
    numbers(100_000).to_csv(tmp_path / "rows.csv", index=False)
    words = ["explain", "rows.csv", "--model", "slow.pkl", "--trust", "-o", "page.html"]
    options = {"cwd": tmp_path, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-m", "glasstree", *words], **options) as running:
        assert any("s left" in line for line in running.stderr)
        running.send_signal(signal.SIGINT)
        assert "Traceback" not in running.stderr.read()
    assert running.returncode == 130
    assert not (tmp_path / "page.html").exists()


@pytest.fixture
def folder(tmp_path):
    """A Parquet folder, its saved explanation, and an old output."""
    (tmp_path / "log").mkdir()
    log = numbers().assign(said=lambda X: X["x0"] > 0)
    log.to_parquet(tmp_path / "log" / "0.parquet")
    glasstree.explain("said", log).save(tmp_path / "ex.json")
    (tmp_path / "a.md").write_text("old")
    return tmp_path


@pytest.mark.parametrize(
    ("second", "cause"),
    [("locked/b.md", "folder is read-only"), ("b.md", "read-only"), ("log/b.md", "part of log")],
)
def test_an_output_that_cannot_be_written_costs_no_other(folder, second, cause):
    (folder / "locked").mkdir(0o555)
    (folder / "b.md").touch(0o444)
    result = command("explain", "log", "--predictions", "said", "-oa.md", "-o", second, cwd=folder)
    assert (result.returncode, (folder / "a.md").read_text()) == (2, "old")
    assert cause in result.stderr


def limit_files_to(size):
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    return limit


@pytest.mark.parametrize(
    "words",
    [
        ["export", "ex.json", "-oa.md", "-ob.html"],
        ["check", "ex.json", "log", "--predictions=said"],
    ],
    ids=["outputs", "scratch"],
)
def test_a_full_disk_is_bad_input_and_never_a_failed_check(folder, words):
    result = command(*words, cwd=folder, preexec_fn=limit_files_to(5000))
    assert (result.returncode, len(result.stderr.splitlines())) == (2, 1), result.stderr
    assert sorted(path.name for path in folder.iterdir()) == ["a.md", "ex.json", "log"]
    assert (folder / "a.md").read_text() == "old"


def test_so_is_a_full_standard_output(folder):
    words = [sys.executable, "-m", "glasstree", "check", "ex.json", "log", "--predictions=said"]
    with Path("/dev/full").open("w") as full:
        result = subprocess.run(words, cwd=folder, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (result.returncode, result.stderr) == (2, "Error: No space left on device.\n")
