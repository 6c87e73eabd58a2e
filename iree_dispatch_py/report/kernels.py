"""Describes a kernel from the ops of its body."""

from collections.abc import Sequence

from iree_dispatch_py.bindings.locations import describe_location, node_names
from iree_dispatch_py.graph.model import LABELS, Node, once_per_node
from iree_dispatch_py.ops.cost import group_cost
from iree_dispatch_py.report.model import Kernel, KernelOp
from iree_dispatch_py.rewrites.rewrite import REWRITTEN


@once_per_node
def kernel_op(node: Node) -> KernelOp:
    kind = format(node) if node.name in LABELS else ""
    return KernelOp(node.name, describe_location(node.location), kind, node_names(node.location))


def describe_kernel(
    name: str, calls: int, body: Sequence[Node], assumed_size: int, made_by: str | None = None
) -> Kernel:
    """`body` is without the ops that load the inputs, and that store or return the results."""
    members = dict.fromkeys(body)
    cost = group_cost(members, assumed_size)
    return Kernel(
        name=name,
        calls=calls,
        flops=cost.flops,
        bytes=cost.bytes,
        estimated_seconds=calls * cost.seconds,
        ops=tuple(kernel_op(node) for node in body if _works_on_tensors(node)),
        made_by=made_by,
        dynamic=cost != group_cost(members, assumed_size + 1),
        rewrites=tuple({name: None for node in body for name in REWRITTEN.values(node.location)}),
    )


def _works_on_tensors(node: Node) -> bool:
    makes_one = any(result.type.is_tensor for result in node.results)
    return makes_one and node.name not in ("tensor.empty", "arith.constant")
