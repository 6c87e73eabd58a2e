"""Describes a kernel from the ops of its body."""

from collections.abc import Sequence

from iree_dispatch_py.bindings.locations import describe_location, node_names
from iree_dispatch_py.bindings.operations import children
from iree_dispatch_py.graph.model import LABELS, Node, once_per_node
from iree_dispatch_py.ops.cost import group_cost
from iree_dispatch_py.ops.kinds import GENERIC
from iree_dispatch_py.report.model import Kernel, KernelOp
from iree_dispatch_py.report.traits import traits_of
from iree_dispatch_py.rewrites.rewrite import REWRITTEN


@once_per_node
def kernel_op(node: Node) -> KernelOp:
    kind = format(node) if node.name in LABELS else ""
    return KernelOp(node.name, describe_location(node.location), kind, _source_nodes(node))


def _source_nodes(node: Node) -> tuple[str, ...]:
    """When generic ops fuse, the result keeps one location, and each scalar op keeps its own."""
    if node.name != GENERIC:
        return node_names(node.location)
    scalars = (op.location for op in children(node.op) if op.name != "arith.constant")
    places = (node.location, *scalars)
    return tuple({name: None for each in places for name in node_names(each, only_own=True)})


def describe_kernel(
    name: str, calls: int, body: Sequence[Node], assumed_size: int, made_by: str | None = None
) -> Kernel:
    """`body` is without the ops that load the inputs, and that store or return the results."""
    members = dict.fromkeys(body)
    cost = group_cost(members, assumed_size)
    ops = [node for node in body if _works_on_tensors(node)]
    # Equal fills are merged and then copied into each kernel, so a fill may be another layer's.
    ops = [node for node in ops if not _is_fill(node)] or ops
    return Kernel(
        name=name,
        calls=calls,
        flops=cost.flops,
        bytes=cost.bytes,
        estimated_seconds=calls * cost.seconds,
        ops=tuple(map(kernel_op, ops)),
        made_by=made_by,
        dynamic=cost != group_cost(members, assumed_size + 1),
        rewrites=tuple({name: None for node in ops for name in REWRITTEN.values(node.location)}),
        traits=traits_of(ops),
    )


def _is_fill(node: Node) -> bool:
    return node.name == "linalg.fill" or (
        node.name == GENERIC
        and [op.name for op in children(node.template)] == ["linalg.yield"]
        and not any(use.value.type.rank for use in node.operands[: -len(node.results)])
    )


def _works_on_tensors(node: Node) -> bool:
    makes_one = any(result.type.is_tensor for result in node.results)
    return makes_one and node.name not in ("tensor.empty", "arith.constant")
