"""Runs an ONNX file with ONNX Runtime, in a child process, since that can crash or hang."""

import importlib
import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from iree_dispatch_py.errors import RunError
from iree_dispatch_py.runtime.elements import Array

_ROUNDING = ("QuantizeLinear", "DynamicQuantizeLinear", "Round")


def run_onnx(
    path: str, inputs: Sequence[Array], nudge: float, timeout: float | None
) -> list[Array]:
    """Each value that the model rounds is first changed by up to the share `nudge`."""
    try:
        done = subprocess.run(
            [sys.executable, "-Pm", __name__],
            input=pickle.dumps((path, inputs, nudge)),
            capture_output=True,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            timeout=timeout,
        )
    except subprocess.TimeoutExpired:
        raise RunError(f"it did not finish in {timeout:g} s") from None
    if done.returncode:
        *_, cause = "it crashed", *done.stderr.decode(errors="replace").strip().splitlines()
        raise RunError(cause)
    results: list[Array] = pickle.loads(done.stdout)
    return results


def _nudge_roundings(onnx: Any, graph: Any, share: float) -> None:
    """By a random part of the share: a dynamic quantisation would undo an even scaling."""
    make, nodes = onnx.helper.make_node, list[Any]()
    for number, node in enumerate(graph.node):
        if node.op_type in _ROUNDING:
            value = node.input[0]
            factor, node.input[0] = f"{value}/factor{number}", f"{value}/nudged{number}"
            ends = {"low": 1.0, "high": 1 + abs(share), "seed": float(number)}
            nodes += (
                make("RandomUniformLike", [value], [factor], **ends),
                make("Mul" if share > 0 else "Div", [value, factor], [node.input[0]]),
            )
        nodes.append(node)
    nodes = [onnx.NodeProto.FromString(node.SerializeToString()) for node in nodes]
    del graph.node[:]
    graph.node.extend(nodes)


def _run(path: str, inputs: Sequence[Array], nudge: float) -> list[Array]:
    onnx, runtime = map(importlib.import_module, ("onnx", "onnxruntime"))
    options = runtime.SessionOptions()
    # The model is to run as it is written. Without the second, 8-bit products saturate on AVX2.
    options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.add_session_config_entry("session.x64quantprecision", "1")
    options.log_severity_level = 4
    model: str | bytes = path
    if nudge:
        nudged = onnx.load(path, load_external_data=False)
        _nudge_roundings(onnx, nudged.graph, nudge)
        model = nudged.SerializeToString()
        folder = os.path.dirname(os.path.abspath(path))
        options.add_session_config_entry(
            "session.model_external_initializers_file_folder_path", folder
        )
    session = runtime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    # IREE's integers have no sign.
    feeds = {
        each.name: value.view(each.type[7:-1]) if "int" in each.type else value
        for each, value in zip(session.get_inputs(), inputs, strict=True)
    }
    return list(map(np.asarray, session.run(None, feeds)))


if __name__ == "__main__":
    sys.stdout.buffer.write(pickle.dumps(_run(*pickle.load(sys.stdin.buffer))))
