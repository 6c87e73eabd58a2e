"""Restates a LinalgExt gather whose indices end in a dimension of size 1.

When a user's tile has several rows, IREE reads their indices along that dimension.
"""

from iree_dispatch_py.graph import editing
from iree_dispatch_py.graph.model import Graph, Node
from iree_dispatch_py.graph.traversal import walk
from iree_dispatch_py.graph.writer import write
from iree_dispatch_py.ops.fields import integers
from iree_dispatch_py.rewriting.builder import Builder


def gathers_by_columns(graph: Graph) -> list[Node]:
    gathers = (node for node in walk(graph.body) if node.name == "iree_linalg_ext.gather")
    return [node for node in gathers if node.results and _ends_in_a_column(node)]


def drop_the_column(gather: Node) -> None:
    indices = gather.operand(1)
    editing.redirect(gather.operands[1], Builder(gather).merged(indices, indices.type.rank - 2))
    write(gather.graph)


def _ends_in_a_column(gather: Node) -> bool:
    source, indices, result = gather.operand(0), gather.operand(1), gather.results[0]
    batch = result.type.rank - (source.type.rank - 1)
    has_column = len(integers(gather, "dimension_map")) == 1 and indices.type.rank == batch + 1 > 1
    return has_column and any(use.consumer.name.startswith("linalg.") for use in result.uses)
