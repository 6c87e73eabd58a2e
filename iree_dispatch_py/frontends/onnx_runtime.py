"""Runs an ONNX file with ONNX Runtime, in a child process, since that can crash or hang."""

import copy
import importlib
import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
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


def _restated(onnx: Any, node: Any, number: int, nudge: float) -> list[Any]:
    """The nodes to run in the place of this one."""
    nodes: list[Any] = []

    def add(kind: str, *operands: str, **attributes: object) -> str:
        name = f"{node.output[0]}/{len(nodes)}"
        nodes.append(onnx.helper.make_node(kind, operands, [name], **attributes))
        return name

    if node.op_type == "MatMulInteger":  # ONNX Runtime's own saturates on AVX2.
        wide = [each and add("Cast", each, to=onnx.TensorProto.INT32) for each in node.input]
        zeros = [*wide[2:], "", ""]
        sides = [
            add("Sub", x, zero) if zero else x for x, zero in zip(wide[:2], zeros, strict=False)
        ]
        return [*nodes, onnx.helper.make_node("MatMul", sides, node.output)]
    if nudge and node.op_type in _ROUNDING:
        # By a random part of the share: a dynamic quantisation would undo an even scaling.
        ends = {"low": 1.0, "high": 1 + abs(nudge), "seed": float(number)}
        factor = add("RandomUniformLike", node.input[0], **ends)
        node.input[0] = add("Mul" if nudge > 0 else "Div", node.input[0], factor)
    return [*nodes, node]


def _run(path: str, inputs: Sequence[Array], nudge: float) -> list[Array]:
    onnx, runtime = map(importlib.import_module, ("onnx", "onnxruntime"))
    options = runtime.SessionOptions()
    options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 4
    model, graph = path, (loaded := onnx.load(path, load_external_data=False)).graph
    if nudge or any(node.op_type == "MatMulInteger" for node in graph.node):
        from iree_dispatch_py.frontends.onnx_weights import load_external_data

        nodes = [
            new for n, node in enumerate(graph.node) for new in _restated(onnx, node, n, nudge)
        ]
        nodes = copy.deepcopy(nodes)  # Those of the graph are about to be freed.
        del graph.node[:]
        graph.node.extend(nodes)
        load_external_data(loaded, Path(path).parent)
        model = loaded.SerializeToString()
    del loaded, graph
    session = runtime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    # IREE's integers have no sign.
    feeds = {
        each.name: value.view(each.type[7:-1]) if "int" in each.type else value
        for each, value in zip(session.get_inputs(), inputs, strict=True)
    }
    return list(map(np.asarray, session.run(None, feeds)))


if __name__ == "__main__":
    sys.stdout.buffer.write(pickle.dumps(_run(*pickle.load(sys.stdin.buffer))))
