"""The second half of FormDispatchRegions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from iree_dispatch_py.bindings import Operation
from iree_dispatch_py.bindings.codec import Codec
from iree_dispatch_py.errors import TagError
from iree_dispatch_py.fusion.legality import refusal_for
from iree_dispatch_py.fusion.partitioning import read_checked
from iree_dispatch_py.fusion.policy import Policy
from iree_dispatch_py.fusion.tags import read_tags, remove_tags
from iree_dispatch_py.graph.dominance import ancestor_in_block
from iree_dispatch_py.graph.model import Graph
from iree_dispatch_py.graph.writer import write
from iree_dispatch_py.passes.base import Listener
from iree_dispatch_py.passes.policy_pass import PolicyPass
from iree_dispatch_py.regions.folding import fold
from iree_dispatch_py.regions.plan import Problem
from iree_dispatch_py.regions.wrap import wrap


@dataclass(frozen=True, kw_only=True)
class WrapFusionGroups(PolicyPass):
    """Turn tagged groups into flow.dispatch.region ops, and remove the tags."""

    name: ClassVar[str] = "iree-dispatch-py-wrap-fusion-groups"

    def run_with(self, codec: Codec, functions: Sequence[Operation], listener: Listener) -> None:
        for graph in [self._wrapped(function, codec) for function in functions]:
            write_regions(graph, self.chosen_policy)

    def _wrapped(self, function: Operation, codec: Codec) -> Graph:
        modern = self.chosen_policy.modern
        # Classic IREE moves no bystander, but tags that were edited may need it.
        for make_room in (True,) if modern else (False, True):
            graph = read_checked(function, codec)
            obstacles = wrap(graph, read_tags(graph), modern=modern, make_room=make_room)
            if not obstacles:
                return graph
        obstacle = obstacles[0]
        message = f"cannot wrap the group of {obstacle.root:at}: {refusal_for(obstacle).reason}"
        # A user in the region's own block would have been moved down, but for a cycle.
        is_near = ancestor_in_block((obstacle.root.parent or obstacle.root).block, obstacle.witness)
        if obstacle.problem is Problem.CYCLE or (obstacle.problem is Problem.DOMINANCE and is_near):
            message += "; the group forms a cycle with an op outside it"
        raise TagError(message, obstacle.member.location)


def write_regions(graph: Graph, policy: Policy) -> None:
    remove_tags(graph)
    write(graph)
    if policy.modern and graph.body:
        fold(graph)
