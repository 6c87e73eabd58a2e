"""Which ops hold tensor ops, and which only a scalar body that the graph leaves out."""

from iree_dispatch_py.graph.model import Node

HOLD_TENSOR_OPS = frozenset(
    {
        "affine.for",
        "affine.if",
        "affine.parallel",
        "flow.dispatch.region",
        "flow.dispatch.workgroups",
        "iree_linalg_ext.custom_op",
        "memref.alloca_scope",
        "scf.execute_region",
        "scf.for",
        "scf.forall",
        "scf.forall.in_parallel",
        "scf.if",
        "scf.index_switch",
        "scf.parallel",
        "scf.reduce",
        "scf.while",
    }
)


HAVE_SCALAR_BODIES = ("linalg.", "tensor.", "iree_linalg_ext.")


def outside_scalar_body(node: Node) -> Node:
    """`node`, or the op in whose scalar body it is."""
    while (parent := node.block.parent) is not None and parent.name not in HOLD_TENSOR_OPS:
        node = parent
    return node
