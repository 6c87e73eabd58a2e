"""Removes the originals that cloning leaves unused.

MLIR's own passes would also undo the cloning: `cse` merges the copies, and `canonicalize` hoists
the constants.
"""

from iree_dispatch_py.graph import editing
from iree_dispatch_py.graph.model import Graph
from iree_dispatch_py.graph.traversal import walk
from iree_dispatch_py.graph.writer import write
from iree_dispatch_py.ops.effects import effect
from iree_dispatch_py.regions.cleanup import is_unused


def remove_leftovers(graph: Graph) -> None:
    for node in reversed(walk(graph.body)):
        if not node.is_erased and is_unused(node) and not effect(node):
            editing.erase(node)
    write(graph)
