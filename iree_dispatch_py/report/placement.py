"""Which dispatch each op is in, counting the regions that the input already had."""

from iree_dispatch_py.fusion.decision import accept
from iree_dispatch_py.fusion.group import Partition
from iree_dispatch_py.graph.bodies import outside_scalar_body
from iree_dispatch_py.graph.model import Node, Use
from iree_dispatch_py.ops.shape_aware import REGION

EXISTING = accept("existing-region", "the input already has this dispatch, which is not changed")


class Placement:
    def __init__(self, partition: Partition) -> None:
        self.number_of = {
            node: number for number, group in enumerate(partition.groups) for node in group.members
        }
        nodes = partition.graph.nodes
        self.existing = [n for n in nodes if n.name in _DISPATCHES and _dispatch_around(n) is n]
        for number, node in enumerate(self.existing, len(partition.groups)):
            self.number_of[node] = number

    @staticmethod
    def reader(use: Use) -> Node:
        """The op that stands for a use: one in a body or a region counts as the op around it."""
        return _dispatch_around(use.consumer) or outside_scalar_body(use.consumer)


_DISPATCHES = (REGION, "flow.dispatch.workgroups")


def _dispatch_around(node: Node | None) -> Node | None:
    outermost = None
    while node is not None:
        outermost = node if node.name in _DISPATCHES else outermost
        node = node.parent
    return outermost
