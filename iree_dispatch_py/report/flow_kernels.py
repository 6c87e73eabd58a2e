"""Describes the kernels of a module in IREE's flow or stream dialect."""

import functools
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import prod

from iree_dispatch_py.bindings import Operation
from iree_dispatch_py.bindings.context_cache import ContextCache
from iree_dispatch_py.bindings.operations import function_name, symbol_name
from iree_dispatch_py.graph.model import Node, Value
from iree_dispatch_py.graph.reader import read_function
from iree_dispatch_py.graph.traversal import walk
from iree_dispatch_py.ops.assumed_sizes import Argument, assumed_sizes
from iree_dispatch_py.ops.copying import RESHAPES
from iree_dispatch_py.ops.cost import Cost, tensor_bytes
from iree_dispatch_py.ops.dispatches import (
    host_functions,
    kernel_calls,
    kernel_functions,
    kernel_name,
)
from iree_dispatch_py.ops.fields import segment_start
from iree_dispatch_py.report.kernels import describe_kernel, kernel_op
from iree_dispatch_py.report.model import Copy, Kernel
from iree_dispatch_py.report.traits import COPY
from iree_dispatch_py.runtime.signature import ASYNC_SUFFIX

_LOAD = "iree_tensor_ext.dispatch.tensor.load"
_STORE = "iree_tensor_ext.dispatch.tensor.store"
_LOOP = "scf.forall"
_NOT_WORK = (_LOAD, _STORE, "scf.forall.in_parallel")


Shapes = Mapping[str, Sequence[Argument]]
"""The shapes of the arguments of the entry point that is run, under its name."""


def read_kernels(module: Operation, assumed_size: int, shapes: Shapes) -> Iterator[Kernel]:
    """In the order of their first launches. One that the user wrote by hand has no ops."""
    calls, bodies = kernel_calls(module), kernel_functions(module)
    with ContextCache(module.context) as cache:
        launches = functools.cache(lambda size: _launches(module, cache, size, shapes))

        def as_launched(name: str, size: int) -> Kernel:
            variants = []
            for arguments, count in launches(size)[name].items():
                graph = read_function(bodies[name], cache)
                assumed_sizes(graph, size, arguments)
                variants.append((_describe(name, calls[name], walk(graph.body), size), count))
            return _mean(variants)

        for name in calls:
            nodes = walk(read_function(bodies[name], cache).body) if name in bodies else []
            is_dynamic = any(each.type.dynamic_dims for node in nodes for each in node.results)
            if is_dynamic and name in launches(assumed_size):
                kernel, other = (as_launched(name, size) for size in _two_sizes(assumed_size))
                differs = (kernel.flops, kernel.bytes) != (other.flops, other.bytes)
                yield replace(kernel, dynamic=differs)
            else:
                yield _describe(name, calls[name], nodes, assumed_size)


def read_copies(module: Operation, assumed_size: int, shapes: Shapes) -> Iterator[Copy]:
    """A kernel can write its result straight into a larger tensor, but an argument is copied."""
    with ContextCache(module.context) as cache:
        for function in host_functions(module):
            graph, sizes = read_function(function, cache), _two_sizes(assumed_size)
            updates = (node for node in graph.nodes if node.name == "flow.tensor.update")
            for node in updates:
                update = node.operand(segment_start(node, 3))
                if _is_an_argument(update):
                    for size in sizes:
                        assumed_sizes(graph, size, shapes.get(_entry_name(function), ()))
                    moved, other = (tensor_bytes(update, size) for size in sizes)
                    yield Copy(kernel_op(node), moved, dynamic=moved != other)


def _two_sizes(assumed_size: int) -> tuple[int, int]:
    """A figure that differs between the two rests on the assumption."""
    return assumed_size, 2 * assumed_size + 1


def _is_an_argument(value: Value) -> bool:
    while value.producer is not None and value.producer.name in RESHAPES:
        value = value.producer.operand(0)
    return value.producer is not None and value.producer.name == "hal.tensor.import"


def read_kernel(function: Operation, calls: int, assumed_size: int) -> Kernel:
    """From its function alone, so each dynamic size is the assumed one."""
    with ContextCache(function.context) as cache:
        nodes = walk(read_function(function, cache).body)
        return _describe(symbol_name(function), calls, nodes, assumed_size)


def _launches(
    module: Operation, cache: ContextCache, assumed_size: int, shapes: Shapes
) -> dict[str, Counter[tuple[int | None, ...]]]:
    """A kernel's dynamic sizes are computed by its callers, and passed after the workload."""
    found: dict[str, Counter[tuple[int | None, ...]]] = defaultdict(Counter)
    for function in host_functions(module):
        graph = read_function(function, cache)
        known = assumed_sizes(graph, assumed_size, shapes.get(_entry_name(function), ()))
        for launch in (node for node in graph.nodes if node.name == "flow.dispatch"):
            passed = launch.operands[segment_start(launch, 1) : segment_start(launch, 2)]
            found[kernel_name(launch.op)][tuple(known.number(use.value) for use in passed)] += 1
    return found


def _entry_name(function: Operation) -> str:
    return function_name(function).removesuffix(ASYNC_SUFFIX)


def _mean(launches: list[tuple[Kernel, int]]) -> Kernel:
    """Each place may launch a kernel with other sizes."""
    calls = sum(count for _, count in launches)
    cost = Cost(
        flops=sum(each.flops * count for each, count in launches) // calls,
        bytes=sum(each.bytes * count for each, count in launches) // calls,
    )
    return replace(launches[0][0], **cost._asdict(), estimated_seconds=calls * cost.seconds)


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
        traits=(COPY,) if copies and not kernel.ops else kernel.traits,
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
