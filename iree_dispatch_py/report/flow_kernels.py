"""Describes the kernels of a module in IREE's flow or stream dialect."""

import functools
from collections.abc import Iterator
from dataclasses import replace
from math import prod

from iree_dispatch_py.bindings import Operation
from iree_dispatch_py.bindings.context_cache import ContextCache
from iree_dispatch_py.bindings.operations import symbol_name
from iree_dispatch_py.graph.model import Node
from iree_dispatch_py.graph.reader import read_function
from iree_dispatch_py.graph.traversal import walk
from iree_dispatch_py.ops.assumed_sizes import assumed_sizes
from iree_dispatch_py.ops.cost import Cost, tensor_bytes
from iree_dispatch_py.ops.dispatches import (
    host_functions,
    kernel_calls,
    kernel_functions,
    kernel_name,
)
from iree_dispatch_py.ops.fields import segment_start
from iree_dispatch_py.report.kernels import describe_kernel, kernel_op
from iree_dispatch_py.report.model import Kernel

_LOAD = "iree_tensor_ext.dispatch.tensor.load"
_STORE = "iree_tensor_ext.dispatch.tensor.store"
_LOOP = "scf.forall"
_NOT_WORK = (_LOAD, _STORE, "scf.forall.in_parallel")


def read_kernels(module: Operation, assumed_size: int) -> Iterator[Kernel]:
    """In the order of their first launches. One that the user wrote by hand has no ops."""
    calls, bodies = kernel_calls(module), kernel_functions(module)
    with ContextCache(module.context) as cache:
        launches = functools.cache(lambda: _first_launches(module, cache))
        for name in calls:
            nodes = []
            if name in bodies:
                graph = read_function(bodies[name], cache)
                nodes = walk(graph.body)
                is_dynamic = any(r.type.dynamic_dims for node in nodes for r in node.results)
                if is_dynamic and name in launches():
                    assumed_sizes(graph, assumed_size, _arguments(launches()[name], assumed_size))
            yield _describe(name, calls[name], nodes, assumed_size)


def read_kernel(function: Operation, calls: int, assumed_size: int) -> Kernel:
    """From its function alone, so each dynamic size is the assumed one."""
    with ContextCache(function.context) as cache:
        nodes = walk(read_function(function, cache).body)
        return _describe(symbol_name(function), calls, nodes, assumed_size)


def _first_launches(module: Operation, cache: ContextCache) -> dict[str, Node]:
    nodes = [node for op in host_functions(module) for node in read_function(op, cache).nodes]
    return {kernel_name(node.op): node for node in reversed(nodes) if node.name == "flow.dispatch"}


def _arguments(launch: Node, assumed_size: int) -> list[int | None]:
    """A kernel's dynamic sizes are computed by its caller, and passed after the workload."""
    sizes = assumed_sizes(launch.graph, assumed_size)
    passed = launch.operands[segment_start(launch, 1) : segment_start(launch, 2)]
    return [sizes.number(use.value) for use in passed]


def _describe(name: str, calls: int, nodes: list[Node], assumed_size: int) -> Kernel:
    # The ops of a split reduction each work on one part, in a loop over the parts.
    loop = next((node for node in nodes if node.name == _LOOP), None)
    parts = _trip_count(loop, assumed_size) if loop else 1
    work = [node for node in nodes if node.parent is loop and _is_work(node)]
    kernel = describe_kernel(name, calls, work, assumed_size)
    # A slice or a concatenation is left as a load and a store, with no op between them.
    copies = [node for node in nodes if node.name == _STORE and _stores_a_load(node)]
    copied = sum(tensor_bytes(node.operand(0), assumed_size) for node in copies)
    cost = Cost(parts * kernel.flops, parts * kernel.bytes + 2 * copied)
    return replace(
        kernel,
        flops=cost.flops,
        bytes=cost.bytes,
        estimated_seconds=calls * cost.seconds,
        ops=(*kernel.ops, *(replace(kernel_op(node), kind="copy") for node in copies)),
    )


def _is_work(node: Node) -> bool:
    """False for the arithmetic on offsets too."""
    values = (*node.results, *(use.value for use in node.operands))
    return node.name not in _NOT_WORK and any(value.type.is_tensor for value in values)


def _stores_a_load(store: Node) -> bool:
    source = store.operand(0).producer
    return source is not None and source.name == _LOAD


def _trip_count(loop: Node, assumed_size: int) -> int:
    """MLIR writes a dynamic bound or step as a negative number."""
    bounds = (loop.attribute(f"static{name}") for name in ("LowerBound", "UpperBound", "Step"))
    return prod(
        len(range(max(start, 0), assumed_size if stop < 0 else stop, max(step, 1)))
        for start, stop, step in zip(*bounds, strict=True)
    )
