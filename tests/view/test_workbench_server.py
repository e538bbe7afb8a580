"""The workbench over time: tabs, cancelled fits, restarts, and who may ask."""

import signal
import time

import httpx
import psutil
import pytest
from playwright.sync_api import expect
from support import DATA, free_port, numbers
from workbench import PATIENT, choose, explain, finished, press, served, upload

import glasstree
from glasstree.app.server.jobs import KEPT_RESULTS, Jobs

# Noise that AdaBoost takes a long time to learn.
SLOW = "#table=file:slow.parquet&model=train:adaboost&target=x0&max_depth="
QUICK = "#table=iris&model=train:lda&target=species&max_depth="


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    numbers(100_000, 60).to_parquet(folder / "slow.parquet")
    with served(folder, "slow.parquet") as (address, process):
        yield address, psutil.Process(process.pid)


def trainers(process, count):
    """Waits until there are so many. They are the children of the server's fork server."""
    for _ in range(1200):
        found = {each.pid for child in process.children() for each in child.children()}
        if len(found) == count:
            return found
        time.sleep(0.05)
    raise AssertionError(f"{len(found)} processes are training, not {count}.")


def training(page, address):
    page.goto(address)
    expect(page.locator(".working")).to_contain_text("Training the model", **PATIENT)
    return page


def test_only_the_last_tab_to_cancel_ends_the_training(tab, server):
    address, process = server
    tab.goto(address + QUICK + "9")
    expect(tab.locator(".caption")).to_contain_text("iris", **PATIENT)
    choose(tab, data="slow.parquet", target="x0", model="AdaBoost")
    press(tab, "Explain")
    started = trainers(process, 1)
    press(tab, "Explain")
    with tab.expect_popup() as opening:
        tab.evaluate("window.open(location.href)")
    copy = opening.value
    expect(copy.locator(".working")).to_contain_text("Training the model")
    copy.reload()
    expect(copy.locator(".working")).to_contain_text("Training the model")
    press(copy, "Cancel")
    assert not finished(copy)
    tab.wait_for_timeout(2500)
    expect(tab.locator(".working")).to_contain_text("Training the model")
    assert trainers(process, 1) == started

    press(tab, "Cancel")
    assert not finished(tab)
    assert psutil.wait_procs(map(psutil.Process, filter(psutil.pid_exists, started)), 5)[1] == []
    expect(tab.locator(".caption")).to_contain_text("Linear discriminant")


def test_closed_tabs_stop_their_fits(tab, browser, server):
    address, process = server
    with browser.new_context() as other:
        for depth in "12":
            training(other.new_page(), address + SLOW + depth)
        started = [*map(psutil.Process, trainers(process, 2))]
    assert psutil.wait_procs(started, 10)[1] == []
    tab.goto(address + QUICK + "8")
    expect(tab.locator(".legend")).to_contain_text("setosa", **PATIENT)


def test_twenty_tabs_at_once(tab, server):
    tabs = [tab.context.new_page() for _ in range(20)]
    for at, page in enumerate(tabs):
        page.goto(f"{server[0]}{QUICK}{1 + at % 5}")
    for at, page in enumerate(tabs):
        expect(page.locator(".record")).to_contain_text(f"max_depth={1 + at % 5},", **PATIENT)


def test_an_address_outlives_its_table_and_its_server(tab, tmp_path):
    def write(column, said="said"):
        table = numbers().assign(**{said: lambda X: X[column] + X["x3"] > 0})
        table.to_csv(tmp_path / "t.csv", index=False)

    write("x0")
    with served(tmp_path, "t.csv", "--port", port := free_port()) as (address, process):
        tab.goto(address)
        assert not explain(tab, model="said")
        tab.get_by_test_id("fidelity-slider").press("Home")
        write("x1")
        tab.reload()
        expect(tab.get_by_role("alert")).to_contain_text("has changed since this address was made")
        assert tab.get_by_test_id("rule").count() > 1
        write("x1", "answer")
        tab.reload()
        expect(tab.get_by_role("alert")).to_contain_text("needs “said”, which is no longer there")

        upload(tab, "mine.csv", (tmp_path / "t.csv").read_bytes())
        assert not explain(tab, model="answer")
        assert [*(tmp_path / "temp").rglob("*.csv")]
        process.send_signal(signal.SIGHUP)
        assert process.wait(60) == 0
    assert not [*(tmp_path / "temp").iterdir()]
    assert "cannot be reached" in explain(tab)

    with served(tmp_path, "t.csv", "--port", port) as (address, _):
        press(tab, "Explain")
        expect(tab.get_by_role("alert")).to_contain_text("Open the address that glasstree serve")
        tab.goto(f"{address}#{tab.url.partition('#')[2]}")
        expect(tab.get_by_role("alert")).to_contain_text("no longer has the table")
        assert not explain(tab, model="answer")
        expect(tab.locator(".caption")).to_contain_text("t.csv")


def test_it_needs_the_token_and_its_own_host_and_reads_no_other_path(tab, server):
    root, token = server[0].split("?token=")
    assert root.startswith("http://127.0.0.1:")
    assert httpx.get(root).status_code == httpx.get(f"{root}api/tables").status_code == 403
    with httpx.Client(base_url=root, headers={"X-Token": token}) as client:
        assert client.get("api/table?table=iris").status_code == 200
        assert client.get("api/tables", headers={"Host": "example.test"}).status_code == 400
        assert client.get("api/table", params={"table": DATA / "car.csv"}).status_code == 400
        chunks = (bytes(10**6) for _ in range(101))
        assert "100 MB at most" in client.post("api/tables?name=a.csv", content=chunks).text
    tab.goto(server[0])
    opens = """(token) => new Promise((resolve) => {
      const socket = new WebSocket(`ws://${location.host}/api/fit?token=${token}`);
      socket.onopen = socket.onerror = ({ type }) => resolve(type);
    })"""
    assert [tab.evaluate(opens, each) for each in (token, "wrong")] == ["open", "error"]


def test_the_results_last_used_are_kept():
    X = numbers(200)
    jobs, ex = Jobs(), glasstree.explain(X["x0"] > 0, X, search="greedy")

    def done(request):
        job = jobs.watch(request, lambda progress: ex)
        while job.state == "running":
            time.sleep(0.01)
        return job.id

    first, second, *_ = map(done, range(KEPT_RESULTS))
    jobs.result(first)
    done("one more")
    assert jobs.result(first) is ex
    with pytest.raises(glasstree.GlasstreeError, match="no longer holds"):
        jobs.result(second)
