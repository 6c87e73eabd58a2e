"""IREE's ops that carry their results' sizes as operands, or tie a result to an operand."""

from iree_dispatch_py.conventions import Conventions
from iree_dispatch_py.graph.model import Node, Value
from iree_dispatch_py.ops.copying import SHAPE_AWARE_RESHAPES
from iree_dispatch_py.ops.description import describe, init_of
from iree_dispatch_py.ops.fields import (
    MALFORMED,
    malformed,
    mixed_sizes,
    operand_values,
    segment_start,
)
from iree_dispatch_py.ops.sizes import SIZE_RULES

REGION = "flow.dispatch.region"

_SIZES_COME_LAST = frozenset(
    {
        "flow.call",
        "flow.dispatch",
        "flow.dispatch.tie_shape",
        "flow.dispatch.workgroups",
        "flow.parameter.load",
        "flow.tensor.alloca",
        "flow.tensor.barrier",
        "flow.tensor.bitcast",
        "flow.tensor.clone",
        "flow.tensor.empty",
        "flow.tensor.reshape",
        "flow.tensor.slice",
        "flow.tensor.splat",
        "flow.tensor.tie_shape",
        "flow.tensor.transfer",
        "hal.dispatch.extern",
        "iree_tensor_ext.bitcast",
        "iree_tensor_ext.compute_barrier.end",
        "iree_tensor_ext.compute_barrier.start",
        "iree_tensor_ext.linearize_ragged_dims",
    }
)
_SIZES_START_AT = {
    REGION: 0,
    "flow.parameter.write": 1,
    "flow.tensor.store": 2,
    "flow.tensor.update": 1,
    "hal.tensor.alias": 1,
    "hal.tensor.import": 1,
    "hal.tensor.transients": 1,
}
_LOADS = ("flow.dispatch.tensor.load", "iree_tensor_ext.dispatch.tensor.load")

_TIED_IN_ORDER = frozenset(
    {
        "flow.collective.all_gather",
        "flow.collective.all_reduce",
        "flow.collective.all_to_all",
        "flow.collective.reduce_scatter",
        "flow.collective.send_recv",
        "flow.parameter.write",
        "flow.tensor.barrier",
        "flow.tensor.update",
        "hal.tensor.alias",
        "hal.tensor.barrier",
        "hal.tensor.transients",
        "util.cast",
    }
)
_CALLS = ("flow.call", "util.call")
LAUNCHES = ("flow.dispatch", "flow.dispatch.workgroups", "hal.dispatch.extern")


def carried_sizes(result: Value) -> list[Value] | None:
    """The operands of its op that are the dynamic sizes of `result`, if the op has such."""
    if result.sizes is not None:
        return [use.value for use in result.sizes]
    node = result.producer
    assert node is not None
    if node.name in _LOADS:
        loaded = mixed_sizes(node, "static_sizes", segment_start(node, 3))
        return [size for size in loaded if isinstance(size, Value)]
    if node.name in _SIZES_COME_LAST:
        start = len(node.operands) - _dynamic_sizes(node.results)
    elif node.name in _SIZES_START_AT:
        start = _SIZES_START_AT[node.name]
    elif node.name == "flow.tensor.encode":
        start = segment_start(node, 2)
    else:
        return None
    start += _dynamic_sizes(node.results[: result.index])
    sizes = operand_values(node, start, len(result.type.dynamic_dims))
    if [size.type for size in sizes] != [node.graph.cache.index_type] * len(
        result.type.dynamic_dims
    ):
        raise malformed(node, "it lacks an index operand for each dynamic size of its results")
    return sizes


def _dynamic_sizes(values: list[Value]) -> int:
    return sum(len(value.type.dynamic_dims) for value in values)


def tied_operand(result: Value, conventions: Conventions) -> Value | None:
    """The operand whose storage and sizes `result` takes over."""
    node = result.producer
    assert node is not None
    try:
        operand = _storage_of(result, node, conventions)
    except MALFORMED as error:
        raise malformed(node, error) from error
    return operand if operand is not None and operand.type is result.type else None


def _storage_of(result: Value, node: Node, conventions: Conventions) -> Value | None:
    name = node.name
    if describe(node).tilable or name == "tensor.insert_slice":
        is_tied = name not in SIZE_RULES or (
            conventions.traces_sizes_through_inits and name.startswith("iree_linalg_ext.")
        )
        return init_of(result) if is_tied else None
    if name in _TIED_IN_ORDER:
        return node.operand(result.index)
    if name in SHAPE_AWARE_RESHAPES:
        # One type can stand for two shapes, so the tie only tells when the sizes are the same.
        source_sizes = operand_values(node, 1, len(node.operand(0).type.dynamic_dims))
        return node.operand(0) if source_sizes == carried_sizes(result) else None
    if (name in _CALLS or name in LAUNCHES) and (ties := node.attribute("tied_operands")):
        return _tied_argument(result, node, ties[result.index].value)
    return None


def _tied_argument(result: Value, call: Node, index: int) -> Value | None:
    if index < 0:
        return None
    if call.name == "util.call":
        return call.operand(index)
    segment = 1 if call.name in LAUNCHES else 0
    *earlier, argument = operand_values(call, segment_start(call, segment), index + 1)
    start = segment_start(call, segment + 1) + _dynamic_sizes(earlier)
    sizes = operand_values(call, start, len(argument.type.dynamic_dims))
    return argument if sizes == carried_sizes(result) else None
