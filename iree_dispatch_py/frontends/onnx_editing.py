"""Applies a table of faults to every node of a model, in its branches and bodies too."""

from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from iree_dispatch_py.frontends.onnx_graphs import (
    STANDARD_DOMAINS,
    Proto,
    declared_values,
    graphs_in,
    onnx,
    opset_of,
    subgraphs,
)
from iree_dispatch_py.frontends.onnx_sizes import with_shapes
from iree_dispatch_py.runtime.elements import Array


@dataclass(frozen=True)
class Value:
    """What is known of a tensor. One without a name is an operand that was left out."""

    name: str = ""
    dtype: "np.dtype[Any]" = np.dtype(object)  # noqa: RUF009
    shape: tuple[int | None, ...] = ()
    tensor: Proto = None

    def __bool__(self) -> bool:
        return bool(self.name)

    @property
    def is_float(self) -> bool:
        return "float" in self.dtype.name

    @property
    def constant(self) -> Array | None:
        """Large external tensors are not read yet, and count as unknown."""
        if self.tensor is None or self.tensor.data_location == self.tensor.EXTERNAL:
            return None
        return np.asarray(onnx.numpy_helper.to_array(self.tensor))


class Node:
    """A node of the model, and the nodes that are emitted in its place."""

    def __init__(
        self, proto: Proto, values: Mapping[str, Value], opset: int, new_names: Iterator[str]
    ) -> None:
        self.op: str = proto.op_type
        self.opset = opset
        self.inputs = [values.get(name, Value(name)) for name in proto.input]
        self.outputs = [values.get(name, Value(name)) for name in proto.output]
        self.attributes = {each.name: _attribute_value(each) for each in proto.attribute}
        self.emitted: list[Proto] = []
        self._name = proto.name
        self._new_names = new_names

    def input(self, index: int) -> Value:
        return self.inputs[index] if index < len(self.inputs) else Value()

    def output(self, index: int) -> Value:
        return self.outputs[index] if index < len(self.outputs) else Value()

    def get(self, attribute: str, default: Any = None) -> Any:
        return self.attributes.get(attribute, default)

    def emit(self, op: str, *operands: object, **attributes: object) -> str:
        """An operand is a `Value`, a name, or a constant; Python's integers are int64."""
        return self.emit_many(op, 1, *operands, **attributes)[0]

    def emit_many(self, op: str, results: int, *operands: object, **attributes: Any) -> list[str]:
        inputs = list(map(self._operand, operands))
        outputs = [next(self._new_names) for _ in range(results)]
        self.emitted.append(onnx.helper.make_node(op, inputs, outputs, self._name, **attributes))
        return outputs

    def cast(self, value: object, dtype: Any) -> str:
        return self.emit("CastLike", value, np.zeros((), dtype))  # IREE's Cast has fewer types.

    def size(self, value: Value, axis: int) -> int | str:
        """An operand for that size, of rank 0."""
        size = value.shape[axis]
        if size is not None:
            return size
        return self.emit("Gather", self.emit("Shape", value), axis % len(value.shape))

    def _operand(self, operand: object) -> str:
        if isinstance(operand, Value | str):
            return operand if isinstance(operand, str) else operand.name
        return self.emit("Constant", value=onnx.numpy_helper.from_array(np.asarray(operand)))


class Fault(NamedTuple):
    ops: str
    """Their types, with spaces between."""
    applies: Callable[[Node], object]
    remedy: Callable[[Node], str | Sequence[str]] | str
    """Emits nodes and gives their results; or the reason for a refusal."""


def restate_nodes(model: Proto, faults: Sequence[Fault]) -> Proto:
    """The model must have its shapes inferred. Emitted nodes are looked up in their turn."""
    restater = _Restater(model, faults)
    while restater.restate(model.graph, ChainMap()):
        model = with_shapes(model)
    return model


class _Restater:
    def __init__(self, model: Proto, faults: Sequence[Fault]) -> None:
        self._opset = opset_of(model) or 0
        self._faults: dict[str, list[Fault]] = {}
        for fault in faults:
            for op in fault.ops.split():
                self._faults.setdefault(op, []).append(fault)
        taken = {name for graph in graphs_in(model.graph) for name in _values(graph)}
        self._new_names = (name for n in count() if (name := f"restated_{n}") not in taken)
        # By a node's first result, the faults that led to it: a remedy may emit its own op.
        self._remedied: dict[str, tuple[Fault, ...]] = {}

    def restate(self, graph: Proto, outer: ChainMap[str, Value]) -> bool:
        values = outer.new_child(_values(graph))
        changed = False
        for index, proto in reversed(list(enumerate(graph.node))):
            for inner in subgraphs(proto):
                changed |= self.restate(inner, values)
            if replacement := self._replacement(proto, values):
                del graph.node[index]
                for each in reversed(replacement):
                    graph.node.insert(index, each)
                changed = True
        return changed

    def _replacement(self, proto: Proto, values: Mapping[str, Value]) -> list[Proto]:
        if proto.domain not in STANDARD_DOMAINS or proto.op_type not in self._faults:
            return []
        node = Node(proto, values, self._opset, self._new_names)
        remedied = self._remedied.get(node.output(0).name, ())
        faults = (each for each in self._faults[node.op] if each not in remedied)
        if not (fault := next((each for each in faults if each.applies(node)), None)):
            return []
        if isinstance(fault.remedy, str):
            raise ValueError(f"the {node.op} node {proto.name!r} is refused: {fault.remedy}")
        results = fault.remedy(node)
        for each in node.emitted:
            each.metadata_props.extend(proto.metadata_props)
        self._remedied |= {each.output[0]: (*remedied, fault) for each in node.emitted}
        pairs = zip([results] if isinstance(results, str) else results, proto.output, strict=False)
        return node.emitted + [
            onnx.helper.make_node("Identity", [new], [old], proto.name) for new, old in pairs if old
        ]


def _values(graph: Proto) -> dict[str, Value]:
    values = {name: Value(name) for node in graph.node for name in node.output}
    for each in declared_values(graph):
        type_ = each.type.tensor_type
        sizes = (dim.dim_value if dim.HasField("dim_value") else None for dim in type_.shape.dim)
        values[each.name] = Value(each.name, _dtype(type_.elem_type), tuple(sizes))
    tensors = {tensor.name: tensor for tensor in graph.initializer}
    for node in graph.node:
        if node.op_type == "Constant" and node.attribute[0].HasField("t"):
            tensors[node.output[0]] = node.attribute[0].t
        elif node.op_type == "Identity" and node.input[0] in tensors:
            tensors[node.output[0]] = tensors[node.input[0]]
    for name, tensor in tensors.items():
        values[name] = Value(name, _dtype(tensor.data_type), tuple(tensor.dims), tensor)
    return values


def _dtype(element: int) -> "np.dtype[Any]":
    dtype: np.dtype[Any] = onnx.helper.tensor_dtype_to_np_dtype(element or onnx.TensorProto.STRING)
    return dtype


def _attribute_value(attribute: Proto) -> Any:
    value = onnx.helper.get_attribute_value(attribute)
    return value.decode(errors="replace") if isinstance(value, bytes) else value
