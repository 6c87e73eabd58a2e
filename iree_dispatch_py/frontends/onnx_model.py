"""Reads an ONNX file, and makes of it a model that IREE's importer takes and gets right."""

import importlib
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from iree_dispatch_py.frontends.onnx_editing import restate_nodes
from iree_dispatch_py.frontends.onnx_graphs import Proto, graphs_in, onnx, opset_of
from iree_dispatch_py.frontends.onnx_nodes import FAULTS
from iree_dispatch_py.frontends.onnx_origins import name_after_layers
from iree_dispatch_py.frontends.onnx_sizes import fix_sizes, with_shapes
from iree_dispatch_py.frontends.onnx_weights import load_external_data

# IREE lacks the older forms of many ops.
_OLDEST_OPSET = 17
# Shape inference and the converter read small tensors, such as the target of a Reshape.
_MOST_ELEMENTS_OF_A_SHAPE = 1024


def load_model(path: str, sizes: Sequence[str]) -> Proto:
    """The weights come last, since ONNX's tools cannot take a model above 2 GB."""
    if tuple(map(int, onnx.__version__.split(".")[:2])) < (1, 24):
        raise ValueError(
            f"onnx {onnx.__version__} converts some ops wrongly; it must be 1.24 or later"
        )
    model = onnx.ModelProto()
    with suppress(importlib.import_module("google.protobuf.message").DecodeError):
        model = onnx.load(path, format="protobuf", load_external_data=False)
    if not model.graph.output:
        raise ValueError("it is not an ONNX model, or only a part of one, or a pointer of Git LFS")
    if model.functions:
        inliner = importlib.import_module("onnx.inliner")
        model = inliner.inline_local_functions(model)
    load_external_data(model, Path(path).parent, _MOST_ELEMENTS_OF_A_SHAPE)
    fix_sizes(model.graph, [each for text in sizes for each in text.split(",")])
    model = with_shapes(_upgraded(model, path))
    model.graph.name = model.graph.name or "main"
    for node in (node for graph in graphs_in(model.graph) for node in graph.node):
        node.name = node.name or next(iter(node.output), "")
    name_after_layers(model.graph)
    model = restate_nodes(model, FAULTS)
    load_external_data(model, Path(path).parent)
    return model


def _upgraded(model: Proto, path: str) -> Proto:
    opset = opset_of(model)
    if opset is None or opset >= _OLDEST_OPSET:
        return model
    try:
        return onnx.version_converter.convert_version(model, _OLDEST_OPSET)
    except (RuntimeError, onnx.version_converter.ConvertError) as error:
        print(
            f"{path}: warning: ONNX cannot convert it from opset {opset} to {_OLDEST_OPSET}, "
            f"so IREE may lack some of its ops; export it with a newer opset ({error})",
            file=sys.stderr,
        )
        return model
