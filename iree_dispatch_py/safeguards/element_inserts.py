"""Restates the insertion of one element as that of a slice.

Outside a kernel, IREE overwrites more than that element of a tensor of several dimensions: as many
as lie before the position (1, 1, ...).
"""

from iree_dispatch_py.graph.model import Graph, Node
from iree_dispatch_py.graph.traversal import walk
from iree_dispatch_py.rewriting.builder import Builder, element_of
from iree_dispatch_py.rewriting.edits import i64_array, replace, static_sizes
from iree_dispatch_py.safeguards.storage import is_on_the_host

_INSERTS = ("tensor.insert", "flow.tensor.store")


def element_inserts(graph: Graph) -> list[Node]:
    found = (node for node in walk(graph.body) if node.name in _INSERTS)
    return [node for node in found if node.results[0].type.rank > 1 and is_on_the_host(node)]


def insert_as_slice(node: Node) -> None:
    element, tensor, *rest = (use.value for use in node.operands)
    rank, cache = tensor.type.rank, node.graph.cache
    ones = (1,) * rank
    build = Builder(node)
    part = build.op("tensor.from_elements", [element], build.tensor_type(ones, element_of(tensor)))
    attributes = {
        "operandSegmentSizes": cache.segment_sizes([1, 1, rank, 0, 0]),
        "static_offsets": i64_array(static_sizes((None,) * rank, node), node),
        "static_sizes": i64_array(ones, node),
        "static_strides": i64_array(ones, node),
    }
    operands = [part, tensor, *rest[-rank:]]
    replace(node, [build.op("tensor.insert_slice", operands, tensor.type.handle, **attributes)])
