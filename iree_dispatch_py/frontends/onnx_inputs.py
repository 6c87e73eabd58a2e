"""The names of an ONNX model's inputs and of their sizes, which IREE's importer drops."""

from dataclasses import replace

from iree_dispatch_py.frontends.onnx_graphs import onnx
from iree_dispatch_py.runtime.signature import EntryPoint


def with_input_names(entry: EntryPoint, path: str) -> EntryPoint:
    graph = onnx.load(path, format="protobuf", load_external_data=False).graph
    weights = {each.name for each in graph.initializer}
    inputs = [each for each in graph.input if each.name not in weights]
    if len(inputs) != len(entry.arguments):
        return entry
    sizes = ([dim.dim_param for dim in each.type.tensor_type.shape.dim] for each in inputs)
    return replace(
        entry,
        names=tuple(each.name for each in inputs),
        size_names=tuple(tuple("" if n in ("?", "-1") else n for n in names) for names in sizes),
    )
