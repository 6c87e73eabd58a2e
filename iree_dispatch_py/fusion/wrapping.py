"""The second half of forming regions: from groups, or from their tags, to the IR."""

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
from iree_dispatch_py.regions.folding import fold
from iree_dispatch_py.regions.plan import Obstacle, Problem
from iree_dispatch_py.regions.wrap import wrap


def wrap_tagged(function: Operation, policy: Policy, codec: Codec) -> Graph:
    """The function with a region for each tagged group, not yet written."""
    # Classic IREE moves no bystander, but tags that were edited may need it.
    for make_room in (True,) if policy.modern else (False, True):
        graph = read_checked(function, codec)
        obstacles = wrap(graph, read_tags(graph), modern=policy.modern, make_room=make_room)
        if not obstacles:
            return graph
    raise _cannot_wrap(obstacles[0])


def _cannot_wrap(obstacle: Obstacle) -> TagError:
    root = obstacle.root
    message = f"cannot wrap the group of {root:at}: {refusal_for(obstacle).reason}"
    # A user in the region's own block would have been moved down, but for a cycle.
    is_near = ancestor_in_block((root.parent or root).block, obstacle.witness)
    if obstacle.problem is Problem.CYCLE or (obstacle.problem is Problem.DOMINANCE and is_near):
        message += "; the group forms a cycle with an op outside it"
    return TagError(message, obstacle.member.location)


def write_regions(graph: Graph, policy: Policy) -> None:
    remove_tags(graph)
    write(graph)
    if policy.modern and graph.body:
        fold(graph)
