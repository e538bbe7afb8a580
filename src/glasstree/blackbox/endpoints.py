"""Models behind MLflow's /invocations, or the Open Inference Protocol of KServe and MLServer."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from glasstree.arrays import Array
from glasstree.blackbox.http import Server
from glasstree.blackbox.model import BlackBox
from glasstree.blackbox.tensors import Input, as_tensors, named_columns
from glasstree.errors import GlasstreeError, ModelError, listing
from glasstree.table.conversions import as_pandas, is_frame

_INTEGERS = {f"{kind}{bits}" for kind in ("INT", "UINT") for bits in (8, 16, 32, 64)}
_DTYPES = {"BOOL": "bool", "BYTES": "object", "FP16": "f2", "FP32": "f4", "FP64": "f8"} | {
    name: name.lower() for name in _INTEGERS
}
_DATATYPES = {np.dtype(dtype): name for name, dtype in _DTYPES.items()}


def endpoint(address: str, timeout: float, batch_rows: int, output: str | None) -> BlackBox:
    server = Server(address, timeout)
    path = server.url.path.rstrip("/")
    inputs: list[Input] = []
    if path.endswith("/invocations"):
        predict = partial(_invoke, server, path, output)
    elif "/v2/models/" in path:
        path = path.removesuffix("/infer")
        inputs = _declared_inputs(server, path)
        predict = partial(_infer, server, f"{path}/infer", inputs, output)
    else:
        raise GlasstreeError(f"{server.name} must end in /invocations or in /v2/models/NAME.")
    return BlackBox(
        server.name, predict, (), *named_columns(inputs), remote=True, batch_rows=batch_rows
    )


def _invoke(server: Server, path: str, output: str | None, rows: Any) -> Any:
    frame = as_pandas(rows)
    data = list(zip(*(_as_json(cells) for _, cells in frame.items()), strict=True))
    named = {"dataframe_split": {"columns": frame.columns.tolist(), "data": data}}
    reply = server.request(path, named if is_frame(rows) else {"inputs": data})
    answers = reply.get("predictions") if isinstance(reply, dict) else reply
    if not isinstance(answers, list | dict) or not answers:
        raise ModelError(f"{server.name} gave no list of predictions.")
    # A model that returns a frame is served as a list of records.
    if isinstance(answers, list) and isinstance(answers[0], dict):
        answers = dict(pd.DataFrame(answers).items())
    return _picked(server, answers, output)


def _picked(server: Server, answers: Any, output: str | None) -> Any:
    names = list(answers) if isinstance(answers, dict) else []
    if output is None:
        # JSON has turned the numbers of a frame's columns into text.
        numbered = names and names == [*map(str, range(len(names)))]
        return dict(enumerate(answers.values())) if numbered else answers
    if output not in names:
        has = f"only {listing(names)}" if names else "or any with a name"
        raise ModelError(f"{server.name} gave no output {output!r}, {has}.")
    return answers[output]


def _declared_inputs(server: Server, path: str) -> list[Input]:
    try:
        declared = server.request(path).get("inputs") or []
        return [Input(i["name"], np.dtype(_DTYPES[i["datatype"]]), i["shape"]) for i in declared]
    except (AttributeError, KeyError, TypeError) as error:
        raise ModelError(f"{server.name} describes its inputs in an unknown way.") from error


def _infer(server: Server, path: str, inputs: list[Input], output: str | None, rows: Any) -> Any:
    frame = as_pandas(rows).infer_objects()
    inputs = inputs or _implied_inputs(frame, by_name=is_frame(rows))
    # MLServer builds a frame, and gives probabilities, only when it is told to.
    told: dict[str, Any] = {"parameters": {"content_type": "pd"}} if len(inputs) > 1 else {}
    told |= {"outputs": [{"name": output}]} if output else {}
    tensors = []
    for name, cells in as_tensors(rows, inputs).items():
        flat = pd.Series(cells.ravel(), dtype=cells.dtype)
        tensor: dict[str, Any] = {
            "name": name,
            "shape": cells.shape,
            "datatype": _DATATYPES[cells.dtype],
        }
        if cells.dtype == object:
            tensor["parameters"] = {"content_type": "str"}
        tensors.append(tensor | {"data": _as_json(flat)})
    reply = server.request(path, {"inputs": tensors, **told})
    try:
        outputs = {each["name"]: _from_json(each, len(frame)) for each in reply["outputs"]}
    except (KeyError, TypeError, ValueError) as error:
        raise ModelError(f"{server.name} gave no output with an answer for each row.") from error
    return _picked(server, outputs, output)


def _from_json(output: dict[str, Any], n_rows: int) -> Array:
    """Nested or flat. JSON may write the probability 1.0 as 1."""
    dtype = float if output["datatype"].startswith("FP") else object
    return np.array(output["data"], dtype).reshape(n_rows, -1)


def _implied_inputs(frame: pd.DataFrame, *, by_name: bool) -> list[Input]:
    """For a server that declares none: an input for each of a frame's columns, or one array."""
    if not by_name or frame.shape[1] == 1:
        words = all(dtype.kind not in "biuf" for dtype in frame.dtypes)
        return [Input("input-0", np.dtype(object if words else float), frame.shape)]
    inputs = []
    for name, cells in frame.items():
        kind = "f" if cells.dtype.kind in "biu" and cells.hasnans else cells.dtype.kind
        dtype = {"b": bool, "i": np.int64, "u": np.int64, "f": float}.get(kind, object)
        inputs.append(Input(str(name), np.dtype(dtype), (-1, 1)))
    return inputs


def _as_json(cells: "pd.Series[Any]") -> list[Any]:
    if cells.dtype.kind == "f" and np.isinf(cells).any():
        raise ModelError(f"Column {cells.name!r} holds an infinity, which JSON cannot carry.")
    if cells.dtype.kind in "Mm":
        cells = cells.map(lambda time: time.isoformat(), na_action="ignore")
    plain = cells.astype(object).where(cells.notna(), None).tolist()
    return [v if v is None or isinstance(v, bool | int | float) else str(v) for v in plain]
