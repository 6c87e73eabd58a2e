"""Finds the ops that `linalg-fold-unit-extent-dims` would get wrong."""

from iree_dispatch_py.bindings.affine import Expr
from iree_dispatch_py.graph.model import Node
from iree_dispatch_py.ops.description import describe, loop_ranges


def needs_its_unit_loops(node: Node) -> bool:
    """Whether an index like `i * 2 + w` may leave the end of its dimension unread.

    If `i` runs once, the pass makes that `w`, which claims that the window is the whole dimension.
    """
    if node.name != "linalg.generic" or 1 not in (ranges := loop_ranges(node)):
        return False
    for map_, use in zip(describe(node).operand_maps, node.operands, strict=True):
        for index, size in zip(map_.results if map_ else (), use.value.type.shape, strict=False):
            loops = _loops_in(index)
            remaining = [ranges[loop] for loop in loops if ranges[loop] != 1]
            if len(loops) > 1 and len(remaining) == 1 and (size is None or size != remaining[0]):
                return True
    return False


def _loops_in(index: Expr) -> set[int]:
    match index:
        case int():
            return {index}
        case (_, left, right):
            return _loops_in(left) | _loops_in(right)
    return set()
