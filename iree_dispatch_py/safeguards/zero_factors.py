"""Finds sums of products in which one side is all zeros, such as a recurrent layer's first state.

If a tile of that side has the shape of the result's tile, it and the sum's start become one vector.
MLIR then folds a later addition into the start, and so replaces the side as well.
"""

from iree_dispatch_py.graph.model import Graph, Use
from iree_dispatch_py.graph.traversal import walk
from iree_dispatch_py.ops.contraction import multiplies_and_adds
from iree_dispatch_py.ops.description import describe
from iree_dispatch_py.rewriting.matching import number_in
from iree_dispatch_py.safeguards.storage import is_on_the_host


def zero_factors(graph: Graph) -> list[Use]:
    return [
        use
        for node in walk(graph.body)
        if node.name.startswith("linalg.") and len(node.operands) == 3 and is_on_the_host(node)
        for use in node.operands[:2]
        if use.value.type.is_tensor and number_in(use.value.handle) == 0
        if describe(node).structured and multiplies_and_adds(node)
    ]
