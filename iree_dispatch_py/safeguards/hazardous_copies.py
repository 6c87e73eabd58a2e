"""Finds the ops that IREE's own clone pass would copy into a region that then computes wrongly.

Our clone pass leaves them outside, but `iree-compile` runs IREE's on whatever it is given.
"""

from iree_dispatch_py.fusion.legality.group_hazards import overwritten
from iree_dispatch_py.fusion.legality.rules import hazardous_copies
from iree_dispatch_py.graph.model import Graph, Node
from iree_dispatch_py.graph.traversal import walk
from iree_dispatch_py.ops import traits
from iree_dispatch_py.ops.shape_aware import REGION
from iree_dispatch_py.regions.clone import safe_copies
from iree_dispatch_py.safeguards.storage import BLANKS

_READ_IN_PLACE = ("tensor.extract_slice", "tensor.extract")


def reads_of_updated_tensors(graph: Graph) -> dict[Node, None]:
    """The slices, outside a region, of a tensor that it updates."""
    found: dict[Node, None] = {}
    for region in walk(graph.body):
        if region.name == REGION and _updates_an_operand(region):
            barred: set[Node] = set()
            safe_copies(region, _is_copied, hazardous_copies, barred)
            found |= dict.fromkeys(sorted(barred, key=lambda node: node.serial))
    return found


def _updates_an_operand(region: Node) -> bool:
    body = region.regions[0][0]
    sources = (use.producer for node in body for use in overwritten(node))
    return any(s is None or (s.block is not body and s.name not in BLANKS) for s in sources)


def _is_copied(node: Node) -> bool:
    return node.name in _READ_IN_PLACE or traits.extends_bits(node)
