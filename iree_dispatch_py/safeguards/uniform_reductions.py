"""Finds reductions whose inputs all hold one value.

IREE puts that value into the body, and its back end then adds it once for each vector.
"""

from iree_dispatch_py.bindings.operations import is_splat
from iree_dispatch_py.graph.model import Graph, Node
from iree_dispatch_py.graph.traversal import walk
from iree_dispatch_py.ops.description import describe
from iree_dispatch_py.safeguards.storage import is_on_the_host


def uniform_terms(graph: Graph) -> dict[Node, None]:
    """For each such reduction, a fill or a constant that it reads from outside its region."""
    found: dict[Node, None] = {}
    for node in walk(graph.body):
        if node.name in ("linalg.generic", "linalg.reduce") and not describe(node).is_parallel:
            sources = [use.producer for use in node.operands[: -len(node.results) or None]]
            if sources and all(map(_is_uniform, sources)) and is_on_the_host(sources[0]):
                found[sources[0]] = None
    return found


def _is_uniform(node: Node | None) -> bool:
    if node is not None and node.name == "arith.constant":
        return node.results[0].type.is_tensor and is_splat(node.template)
    return node is not None and node.name == "linalg.fill"
