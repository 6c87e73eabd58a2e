"""Imports an ONNX file with IREE's importer. Unlike `iree-import-onnx`, it keeps the node names.

The import runs in a child process: ONNX's converter can crash, and the importer needs the
dialects' Python classes, which our commands do not load.
"""

import importlib
import math
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO, Any

from iree_dispatch_py.bindings.package import import_from_iree
from iree_dispatch_py.errors import BindingsError, CompileError

# IREE lacks the older forms of many ops.
_OLDEST_OPSET = 17
# Shape inference and the converter read small tensors, such as the target of a Reshape.
_MOST_ELEMENTS_OF_A_SHAPE = 1024


def is_onnx(model: object) -> bool:
    return isinstance(model, str | os.PathLike) and os.fspath(model).lower().endswith(".onnx")


def import_onnx(
    path: str, sizes: Sequence[str], bytecode: IO[bytes], diagnostics: Callable[[str], None]
) -> None:
    """Writes the model to the file `bytecode`, in the torch dialect. `sizes` are `NAME=N,...`."""
    done = subprocess.run(
        [sys.executable, "-Pm", __name__, path, *sizes],
        stdin=subprocess.DEVNULL,
        stdout=bytecode,
        stderr=subprocess.PIPE,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
    )
    text = done.stderr.decode(errors="replace")
    if done.returncode:
        raise CompileError(f"cannot import '{path}': {text.strip() or 'the importer crashed'}")
    if text:
        diagnostics(text)


def _load(onnx: Any, path: str, sizes: Sequence[str]) -> Any:
    """The weights come last, since ONNX's tools cannot take a model above 2 GB."""
    folder = os.path.dirname(os.path.abspath(path))
    external = onnx.external_data_helper
    model = onnx.ModelProto()
    with suppress(importlib.import_module("google.protobuf.message").DecodeError):
        model = onnx.load(path, format="protobuf", load_external_data=False)
    if not model.graph.output:
        raise ValueError("it is not an ONNX model, or only a part of one, or a pointer of Git LFS")
    for tensor in filter(external.uses_external_data, model.graph.initializer):
        if math.prod(tensor.dims) <= _MOST_ELEMENTS_OF_A_SHAPE:
            external.load_external_data_for_tensor(tensor, folder)
    _fix_sizes(model.graph, [each for text in sizes for each in text.split(",")])
    if model.functions:
        model = importlib.import_module("onnx.inliner").inline_local_functions(model)
    model = onnx.shape_inference.infer_shapes(_upgraded(onnx, model, path), data_prop=True)
    external.load_external_data_for_model(model, folder)
    model.graph.name = model.graph.name or "main"
    for node in model.graph.node:
        node.name = node.name or next(iter(node.output), "")
    return model


def _fix_sizes(graph: Any, sizes: Sequence[str]) -> None:
    values = (*graph.input, *graph.output, *graph.value_info)
    dims = [dim for value in values for dim in value.type.tensor_type.shape.dim if dim.dim_param]
    names = sorted({dim.dim_param for dim in dims})
    for text in sizes:
        name, _, size = text.rpartition("=")
        if name not in names or not size.isdecimal() or not int(size):
            raise ValueError(
                f"--onnx-dim={text} is not NAME=N, with N above 0 and one of the model's dynamic "
                f"sizes: {', '.join(names) or 'it has none'}"
            )
        for dim in dims:
            if dim.dim_param == name:
                dim.dim_value = int(size)


def _upgraded(onnx: Any, model: Any, path: str) -> Any:
    opsets = [each.version for each in model.opset_import if each.domain in ("", "ai.onnx")]
    if not opsets or opsets[0] >= _OLDEST_OPSET:
        return model
    try:
        return onnx.version_converter.convert_version(model, _OLDEST_OPSET)
    except (RuntimeError, onnx.version_converter.ConvertError) as error:
        print(
            f"{path}: warning: ONNX cannot convert it from opset {opsets[0]} to {_OLDEST_OPSET}, "
            f"so IREE may lack some of its ops; export it with a newer opset ({error})",
            file=sys.stderr,
        )
        return model


def _main(path: str, *sizes: str) -> None:
    try:
        onnx = importlib.import_module("onnx")
        importer = import_from_iree("extras.onnx_importer")
    except (ImportError, BindingsError) as error:
        sys.exit(f"{error}; pip install 'iree-dispatch-py[iree]' brings onnx and IREE's importer")
    try:
        info = importer.ModelInfo(_load(onnx, path, sizes))
        module = info.create_module().operation
        importer.NodeImporter.define_function(info.main_graph, module).import_all()
        module.verify()
    except Exception as error:  # These libraries have no common base for a bad model.
        sys.exit(str(error) or repr(error))
    module.write_bytecode(sys.stdout.buffer)


if __name__ == "__main__":
    _main(*sys.argv[1:])
