"""`--onnx-dim`: fixes a model's dynamic sizes, and infers the shapes that follow."""

from collections import defaultdict
from collections.abc import Sequence

from iree_dispatch_py.frontends.onnx_graphs import Proto, declared_values, graphs_in, onnx


def fix_sizes(graph: Proto, sizes: Sequence[str]) -> None:
    """Each of `sizes` is `NAME=N` or `INPUT:AXIS=N`."""
    named = defaultdict(list)
    for value in (value for each in graphs_in(graph) for value in declared_values(each)):
        for dim in _dims(value):
            # Exporters also write an unknown size as -1, or give all of them one such name.
            if dim.dim_value < 0 or dim.dim_param in ("?", "-1"):
                dim.Clear()
            elif dim.dim_param:
                named[dim.dim_param].append(dim)
    names = sorted(named)
    for value in graph.input:
        for axis, dim in enumerate(_dims(value)):
            if not dim.HasField("dim_value"):
                place = f"{value.name}:{axis}"
                named.setdefault(place, named[dim.dim_param] if dim.dim_param else [dim])
                names += [] if dim.dim_param else [place]
    for text in sizes:
        name, _, size = text.rpartition("=")
        if name not in named or not size.isdecimal() or not 0 < int(size) < 2**63:
            raise ValueError(
                f"--onnx-dim={text} is not NAME=N, with N above 0 and one of the model's dynamic "
                f"sizes: {', '.join(names) or 'it has none'}"
            )
        for dim in named[name]:
            dim.dim_value = int(size)


def with_shapes(model: Proto) -> Proto:
    for graph in graphs_in(model.graph):
        _declare_once(graph)
    return onnx.shape_inference.infer_shapes(model, data_prop=True)


def _declare_once(graph: Proto) -> None:
    """Inference refines one of a value's two declarations, and the importer reads both."""
    ends = {value.name: value for value in (*graph.output, *graph.input)}
    for index, value in reversed(list(enumerate(graph.value_info))):
        if end := ends.get(value.name):
            if value.type.tensor_type.HasField("shape") and not _dims(end):
                end.type.CopyFrom(value.type)
            del graph.value_info[index]


def _dims(value: Proto) -> Sequence[Proto]:
    return list(value.type.tensor_type.shape.dim)
