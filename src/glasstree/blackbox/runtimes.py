"""An ONNX Runtime session, and an MLflow pyfunc model."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from glasstree.blackbox.estimators import estimator, regressor_error
from glasstree.blackbox.matching import in_model_order
from glasstree.blackbox.model import BlackBox
from glasstree.blackbox.tensors import Input, as_tensors, cast, named_columns

_ONNX_TYPES = {"float": "float32", "double": "float64", "string": "object"}


def onnx_session(session: Any, threshold: float) -> BlackBox:
    inputs = []
    for spec in session.get_inputs():
        held = spec.type.removeprefix("tensor(").removesuffix(")")
        inputs.append(Input(spec.name, np.dtype(_ONNX_TYPES.get(held, held)), spec.shape))
    outputs = session.get_outputs()
    if [output.name for output in outputs] == ["variable"]:
        raise regressor_error("This ONNX model")
    labels = [
        out for out in outputs if out.type.startswith(("tensor(int", "tensor(str", "tensor(b"))
    ]
    scores = [output for output in outputs if output not in labels]
    answer = ((scores if threshold != 0.5 else []) or labels or outputs)[0].name
    # A graph exported for a fixed number of rows takes no other.
    fixed = inputs[0].shape[0] if isinstance(inputs[0].shape[0], int) else 0

    def run(tensors: dict[str, Any]) -> Any:
        answers = session.run([answer], tensors)[0]
        return pd.DataFrame(answers) if isinstance(answers, list) else answers

    def predict(rows: Any) -> Any:
        tensors = as_tensors(rows, inputs)
        if fixed <= 0:
            return run(tensors)
        n_rows = rows.shape[0]
        batches = np.resize(np.arange(n_rows), (-(-n_rows // fixed), fixed))
        answers = [run({name: cells[at] for name, cells in tensors.items()}) for at in batches]
        return np.concatenate(answers)[:n_rows]

    return BlackBox("ONNX model", predict, (), *named_columns(inputs))


def mlflow_model(model: Any, threshold: float) -> BlackBox:
    inner = BlackBox("MLflow model", model.predict)
    # Only some flavours can show the model inside, which knows its classes.
    with suppress(NotImplementedError):
        inner = estimator(model.get_raw_model(), threshold)
    # Pyfunc gives labels alone, so a threshold needs the model inside.
    ask = (
        inner.predict
        if getattr(inner.predict, "__name__", "") == "predict_proba"
        else model.predict
    )
    schema = model.metadata.get_input_schema()
    if schema is None or schema.is_tensor_spec() or not schema.has_input_names():
        return replace(inner, predict=ask)
    types = {spec.name: getattr(spec.type, "name", "") for spec in schema.inputs}
    numeric = {"double": "float64", "float": "float32", "long": "int64", "integer": "int32"}

    def predict(rows: Any) -> Any:
        """A signature refuses even harmless differences, such as whole numbers for a double."""
        frame = in_model_order(rows, list(types)).set_axis(list(types), axis=1)
        for name, kind in types.items():
            if kind == "string":
                frame[name] = frame[name].astype(object)
            elif kind in numeric:
                frame[name] = cast(frame[[name]], np.dtype(numeric[kind]))[:, 0]
        return ask(frame)

    text = {name: () for name, kind in types.items() if kind == "string"}
    return BlackBox(inner.name, predict, inner.classes, tuple(types), {**text, **inner.categories})
