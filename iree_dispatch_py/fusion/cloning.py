"""The steps of the clone pass: copy producers in, drop what is then unused, wrap what is left."""

from functools import cache

from iree_dispatch_py.bindings import Operation
from iree_dispatch_py.bindings.operations import descendants, has_uses
from iree_dispatch_py.fusion.legality import forbid_cloning, forbid_dispatch
from iree_dispatch_py.fusion.partitioning import running
from iree_dispatch_py.fusion.policy import Policy
from iree_dispatch_py.graph import editing
from iree_dispatch_py.graph.bodies import HAVE_SCALAR_BODIES
from iree_dispatch_py.graph.model import Graph, Node
from iree_dispatch_py.graph.traversal import walk
from iree_dispatch_py.ops.effects import Effect, effect, effect_of_op
from iree_dispatch_py.ops.linalg_ext import GATHER
from iree_dispatch_py.ops.shape_aware import REGION
from iree_dispatch_py.regions.cleanup import is_removable, is_unused, needless_nodes
from iree_dispatch_py.regions.clone import clone_into
from iree_dispatch_py.regions.wrap import Wrapper


def plan_cloning(graph: Graph, policy: Policy) -> None:
    """Edits the graph, and leaves the IR as it is."""
    _clone_into_regions(graph, policy)
    wrapper = Wrapper(graph, modern=policy.modern)
    wrapped = ("linalg.generic", GATHER) if policy.modern else ("linalg.generic",)
    needless = cache(lambda: needless_nodes(graph))
    # Classic IREE deletes in one forward walk, so what only dead ops use survives, and is wrapped.
    for node in reversed(walk(graph.body)) if policy.modern else ():
        _erase_if_dead(node)
    for node in walk(graph.body):
        if _erase_if_dead(node) or node.name not in wrapped or forbid_dispatch(node):
            continue
        if effect(node) is not Effect.WRITE or node not in needless():
            wrapper.wrap_root(node)
    wrapper.finish()
    _clone_into_regions(graph, policy)


def _clone_into_regions(graph: Graph, policy: Policy) -> None:
    with running(policy):
        for region in [node for node in walk(graph.body) if node.name == REGION]:

            def may_clone(node: Node, region: Node = region) -> bool:
                return policy.is_clonable(node) and not forbid_cloning(node, region)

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


def remove_dead_scalar_ops(function: Operation, last_first: bool) -> None:
    """The graph does not hold scalar bodies, so this works on the IR itself."""
    ops = descendants(function)
    for op in reversed(ops) if last_first else ops:
        if len(op.results) and not len(op.regions) and not has_uses(op):
            is_in_body = op.parent.name.startswith(HAVE_SCALAR_BODIES)
            if is_in_body and effect_of_op(op) <= Effect.READ:
                op.erase()
