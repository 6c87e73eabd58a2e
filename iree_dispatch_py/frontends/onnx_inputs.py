"""The names of an ONNX model's inputs and of their sizes, which IREE's importer drops."""

from iree_dispatch_py.frontends.onnx_graphs import Proto, onnx
from iree_dispatch_py.runtime.declarations import DeclaredInput, with_declared_names
from iree_dispatch_py.runtime.elements import element_of
from iree_dispatch_py.runtime.signature import EntryPoint


def declared_inputs(graph: Proto) -> list[DeclaredInput]:
    weights = {each.name for each in graph.initializer}
    return [_declared(each) for each in graph.input if each.name not in weights]


def with_input_names(entry: EntryPoint, path: str) -> EntryPoint:
    inputs = declared_inputs(onnx.load(path, format="protobuf", load_external_data=False).graph)
    return with_declared_names(entry, inputs) if len(inputs) == len(entry.arguments) else entry


def _declared(value: Proto) -> DeclaredInput:
    tensor = value.type.tensor_type
    dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type or onnx.TensorProto.STRING)
    return DeclaredInput(value.name, list(map(_size, tensor.shape.dim)), element_of(dtype))


def _size(dim: Proto) -> int | str:
    if dim.HasField("dim_value") and dim.dim_value >= 0:
        return int(dim.dim_value)
    return "" if dim.dim_param in ("?", "-1") else str(dim.dim_param)
