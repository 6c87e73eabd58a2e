"""The steps of the clone pass: copy producers in, drop what is then unused, wrap what is left."""

from functools import cache

from iree_dispatch_py.fusion.legality import forbid_dispatch, may_copy_into
from iree_dispatch_py.fusion.partitioning import running
from iree_dispatch_py.fusion.policy import Policy
from iree_dispatch_py.graph import editing
from iree_dispatch_py.graph.model import Graph, Node
from iree_dispatch_py.graph.traversal import walk
from iree_dispatch_py.ops.effects import Effect, effect
from iree_dispatch_py.ops.linalg_ext import GATHER
from iree_dispatch_py.ops.shape_aware import REGION
from iree_dispatch_py.regions.cleanup import is_removable, is_unused, needless_nodes
from iree_dispatch_py.regions.clone import clone_into
from iree_dispatch_py.regions.wrap import Wrapper


def plan_cloning(graph: Graph, policy: Policy) -> None:
    """Edits the graph, and leaves the IR as it is."""
    _clone_into_regions(graph, policy)
    # Classic IREE deletes in one forward walk, so what only dead ops use survives, and is wrapped.
    if policy.modern:
        for node in reversed(walk(graph.body)):
            _erase_if_dead(node)
    _wrap_leftovers(graph, policy)
    _clone_into_regions(graph, policy)


def _wrap_leftovers(graph: Graph, policy: Policy) -> None:
    wrapper = Wrapper(graph, modern=policy.modern)
    wrapped = ("linalg.generic", GATHER) if policy.modern else ("linalg.generic",)
    # A region that nothing needs would be deleted, writes and all. Few functions have any.
    needless = cache(lambda: needless_nodes(graph))
    for node in walk(graph.body):
        if _erase_if_dead(node) or node.name not in wrapped or forbid_dispatch(node):
            continue
        if effect(node) is not Effect.WRITE or node not in needless():
            wrapper.wrap_root(node)
    wrapper.finish()


def _clone_into_regions(graph: Graph, policy: Policy) -> None:
    with running(policy):
        for region in [node for node in walk(graph.body) if node.name == REGION]:

            def may_clone(node: Node, region: Node = region) -> bool:
                return policy.is_clonable(node) and may_copy_into(region, node)

            clone_into(region, may_clone, policy.modern)


def _erase_if_dead(node: Node) -> bool:
    if node.is_erased:
        return True
    if is_unused(node) and (
        is_removable(node) or node.graph.codec.native.is_removable(node.template)
    ):
        editing.erase(node)
        return True
    return False
