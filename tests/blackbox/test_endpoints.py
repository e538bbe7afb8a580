import json
import os
import socket
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import mlflow.sklearn
import numpy as np
import pytest
import workbench
from support import answers_of, command, free_port, loan_pipeline, loans, numbers, serving

import glasstree

MLSERVER = Path(__file__).parents[2] / ".venv-mlserver" / "bin" / "mlserver"
RUNTIME = """
import numpy as np
import pandas as pd
from mlserver import MLModel
from mlserver.codecs import NumpyCodec, NumpyRequestCodec, PandasCodec, StringCodec
from mlserver.types import InferenceResponse

class Frame(MLModel):
    async def predict(self, payload):
        rows = self.decode_request(payload)
        young = (rows["my age"] < 40) & (rows["branch"] != "2") | rows["debt"].isna()
        words = np.where(young, "no", "yes").tolist()
        output = StringCodec.encode_output("predict", words, use_bytes=False)
        return InferenceResponse(model_name=self.name, outputs=[output])

class Chances(MLModel):
    async def predict(self, payload):
        rows = self.decode_request(payload)
        yes = np.where(rows["home"].isna() | (rows["home"] == " own"), 0.9, rows["my age"] / 200)
        return PandasCodec.encode_response(self.name, pd.DataFrame({"no": 1 - yes, "yes": yes}))

class Tensor(MLModel):
    async def predict(self, payload):
        odds = np.exp(self.decode_request(payload, NumpyRequestCodec))
        output = NumpyCodec.encode_output("chances", odds / odds.sum(axis=1, keepdims=True))
        return InferenceResponse(model_name=self.name, outputs=[output])
"""


@pytest.mark.filterwarnings("ignore")
def test_a_real_mlflow_server(tmp_path, tab):
    X, y = loans()
    model, port = loan_pipeline(X, np.array(["no", "yes"])[y]), free_port()
    mlflow.sklearn.save_model(
        model,
        tmp_path / "model",
        signature=mlflow.models.infer_signature(X),
        pip_requirements=[],
        serialization_format="cloudpickle",
    )
    words = ["mlflow", "models", "serve", "-m", tmp_path / "model", "--env-manager", "local"]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    address = f"http://127.0.0.1:{port}"
    options = {"cwd": tmp_path, "env": os.environ | {"PATH": path}}
    with serving([*words, "-p", port], f"{address}/ping", tmp_path / "log", **options):
        remote = glasstree.load_model(f"{address}/invocations")
        assert answers_of(remote, X) == model.predict(X).tolist()
        with pytest.raises(glasstree.ModelError, match="answered 400"):
            glasstree.explain(remote, X.drop(columns="home"))

        X.assign(repaid=np.array(["no", "yes"])[y]).to_csv(tmp_path / "loans.csv", index=False)
        words = ["loans.csv", "--text", "branch", "--model", f"{address}/invocations"]
        with workbench.served(tmp_path, *words) as (page, _):
            tab.goto(page)
            assert not workbench.explain(tab, target="repaid")
            saved = glasstree.load(workbench.download(tab, "Saved file"))
        assert saved.rules()["rule"].equals(glasstree.explain(remote, X).rules()["rule"])


def test_a_real_mlserver(tmp_path):
    port = free_port()
    ports = {"http_port": port, "grpc_port": free_port(), "metrics_endpoint": None}
    settings = {"host": "127.0.0.1", "parallel_workers": 0, **ports}
    (tmp_path / "settings.json").write_text(json.dumps(settings))
    declared = [{"name": "x", "datatype": "FP64", "shape": [-1, 4]}]
    for name, inputs in (("Frame", []), ("Chances", []), ("Tensor", declared)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "runtime.py").write_text(RUNTIME)
        model = {"name": name, "implementation": f"runtime.{name}", "inputs": inputs}
        (tmp_path / name / "model-settings.json").write_text(json.dumps(model))
    address = f"http://127.0.0.1:{port}/v2/models"
    with serving(
        [MLSERVER, "start", "."], f"{address}/Tensor/ready", tmp_path / "log", cwd=tmp_path
    ):
        X = numbers(1500)
        remote = glasstree.load_model(f"{address}/Tensor/infer")
        assert answers_of(remote, X) == X.to_numpy().argmax(axis=1).tolist()
        X = loans()[0]
        young = (X["my age"] < 40) & (X["branch"] != "2") | X["debt"].isna()
        remote = glasstree.load_model(f"{address}/Frame")
        assert answers_of(remote, X) == np.where(young, "no", "yes").tolist()

        X["home"] = (" " + X["home"]).mask(X["home"] == "other")
        X.to_csv(tmp_path / "t.csv", index=False)
        yes, remote = X["home"] != " rent", glasstree.load_model(f"{address}/Chances")
        for table in (X, glasstree.read_table(tmp_path / "t.csv")):
            assert answers_of(remote, table) == np.where(yes, "yes", "no").tolist()
        lenient = np.where(yes | (X["my age"] > 50), "yes", "no").tolist()
        assert answers_of(remote, X, threshold=0.25) == lenient
        assert answers_of(glasstree.load_model(f"{address}/Chances", output="no"), X) == [*~yes]
        with pytest.raises(glasstree.ModelError, match="no output 'p', only 'no', 'yes'"):
            glasstree.explain(glasstree.load_model(f"{address}/Chances", output="p"), X)


class Scripted(BaseHTTPRequestHandler):
    """Gives the replies in `server.script` first, and proper answers after."""

    def do_POST(self):
        rows = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        rows = rows["dataframe_split"]["data"]
        self.server.heard.append((self.headers["Authorization"], rows))
        status, headers = self.server.script.pop(0) if self.server.script else (200, {})
        if status is None:
            self.server.released.wait()
            return
        body = json.dumps({"predictions": [row[0] > 0 for row in rows]})
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(
            (body if status == 200 else f"bad {self.headers['Authorization']}").encode()
        )

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Scripted) as server:
        server.script, server.heard, server.waits = [], [], []
        server.released = threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/invocations"
        monkeypatch.setattr("tenacity.nap.time", SimpleNamespace(sleep=server.waits.append))
        monkeypatch.setenv("GLASSTREE_TOKEN", "hush-hush")
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.released.set()
        server.shutdown()


def test_it_gets_batches_of_real_rows_unless_queries_asks(server):
    X = numbers(3000)
    glasstree.explain(glasstree.load_model(server.url), X)
    assert max(len(rows) for _, rows in server.heard) == 1000
    assert {tuple(row) for _, rows in server.heard for row in rows} == set(map(tuple, X.to_numpy()))
    assert "500 synthetic" in str(
        glasstree.explain(glasstree.load_model(server.url), X, queries=500)
    )


def test_the_token_is_sent_and_never_shown(server, tmp_path):
    remote = glasstree.load_model(f"{server.url}?key=open-sesame")
    ex = glasstree.explain(remote, numbers())
    ex.save(tmp_path / "ex.json")
    server.script = [(401, {})]
    with pytest.raises(glasstree.ModelError, match=r"401.*GLASSTREE_TOKEN") as refusal:
        glasstree.explain(remote, numbers())
    shown = f"{ex}{ex.to_html()}{(tmp_path / 'ex.json').read_text()}{refusal.value}{remote}"
    assert {token for token, _ in server.heard} == {"Bearer hush-hush"}
    assert "hush-hush" not in shown
    assert "open-sesame" not in shown


def test_retries_honour_retry_after_and_are_bounded(server):
    remote = glasstree.load_model(server.url, timeout=0.5)
    server.script = [(429, {"Retry-After": "7"}), (503, {}), (None, {})]
    assert glasstree.explain(remote, numbers()).fidelity > 0.99
    assert server.waits == [7, 1, 2]
    for script, cause in [
        ([(503, {})] * 9, "tried 4 times"),
        ([(429, {"Retry-After": "3600"})], "a wait of 3,600 s"),
        ([(307, {"Location": server.url})], "answered 307"),
    ]:
        server.script = script
        with pytest.raises(glasstree.ModelError, match=cause):
            glasstree.explain(remote, numbers())


def test_a_rate_limit_is_waited_out(server):
    server.script = [(429, {})] * 8
    assert glasstree.explain(glasstree.load_model(server.url), numbers()).fidelity > 0.99
    assert sum(server.waits) > 120
    server.script = [(429, {})] * 99
    with pytest.raises(glasstree.ModelError, match=r"429.*tried 10 times"):
        glasstree.explain(glasstree.load_model(server.url), numbers())


@pytest.mark.parametrize("variable", ["HTTP_PROXY", "ALL_PROXY"])
def test_nothing_for_this_machine_goes_through_a_proxy(server, monkeypatch, variable):
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        for name in ("NO_PROXY", "no_proxy", "http_proxy", "all_proxy", "HTTP_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv(variable, f"http://127.0.0.1:{proxy.getsockname()[1]}")
        remote = glasstree.load_model(server.url.replace("127.0.0.1", "localhost"), timeout=2)
        glasstree.explain(remote, numbers())
        proxy.setblocking(False)
        with pytest.raises(BlockingIOError):
            proxy.accept()
    assert server.heard


def test_a_token_is_refused_over_plain_http_to_another_machine(server, monkeypatch):
    """The server stands in for the proxy, through which any such request would go."""
    for name in ("HTTP_PROXY", "http_proxy"):
        monkeypatch.setenv(name, f"http://127.0.0.1:{server.server_port}")
    remote = glasstree.load_model("http://model.invalid/invocations")
    with pytest.raises(glasstree.GlasstreeError, match="would travel unencrypted"):
        glasstree.explain(remote, numbers())
    assert not server.heard
    monkeypatch.delenv("GLASSTREE_TOKEN")
    glasstree.explain(remote, numbers())
    assert {token for token, _ in server.heard} == {None}


def test_the_command_sets_the_batch_size_and_the_time_out(server, tmp_path):
    numbers(300).to_csv(tmp_path / "t.csv", index=False)
    server.script = [(None, {})]
    words = ["--model", server.url, "--batch-rows", 64, "--timeout", 0.3]
    assert command("explain", tmp_path / "t.csv", *words, timeout=50).returncode == 0
    assert max(len(rows) for _, rows in server.heard) == 64


def test_an_outage_on_synthetic_rows_is_an_error_and_a_refusal_is_not(server):
    remote, real_rows = glasstree.load_model(server.url), [(200, {})] * 2
    server.script = [*real_rows, (400, {})]
    assert "refused synthetic rows" in str(glasstree.explain(remote, numbers(200), queries=500))
    server.script = [*real_rows, *[(503, {})] * 4]
    with pytest.raises(glasstree.ModelError, match="answered 503"):
        glasstree.explain(remote, numbers(200), queries=500)
