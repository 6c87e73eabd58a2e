"""Removes what wrapping and cloning have left unused."""

from collections.abc import Sequence

from iree_dispatch_py.bindings import Operation
from iree_dispatch_py.bindings.operations import descendants, has_uses
from iree_dispatch_py.graph import editing
from iree_dispatch_py.graph.bodies import HAVE_SCALAR_BODIES
from iree_dispatch_py.graph.model import Graph, Node
from iree_dispatch_py.graph.traversal import inputs, producers, walk
from iree_dispatch_py.ops.effects import Effect, effect, effect_of_op
from iree_dispatch_py.ops.fields import segment_start
from iree_dispatch_py.ops.shape_aware import REGION, carried_sizes
from iree_dispatch_py.regions.region import NewRegion

_MAY_HAVE_NO_RESULTS = (REGION, "linalg.generic")
_HAND_BACK = (".return", ".yield", "scf.condition", "scf.reduce")


def is_unused(node: Node) -> bool:
    for result in node.results:
        if result.uses:
            return False
    return bool(node.results) or node.name in _MAY_HAVE_NO_RESULTS


def is_removable(node: Node) -> bool:
    """IREE declares its regions pure, so an unused one goes even if it holds an assert."""
    return effect(node) <= (Effect.ASSERT if node.name == REGION else Effect.READ)


def needless_nodes(graph: Graph) -> set[Node]:
    """The ops whose data reaches no op without results, such as a return or a store."""
    needless: set[Node] = set()
    for node in reversed(walk(graph.body)):
        if node.results or node.name in _MAY_HAVE_NO_RESULTS:
            for use in node.uses():
                user = use.consumer
                if user.name.endswith(_HAND_BACK):
                    user = user.parent or user
                if user not in needless and user.name != "tensor.dim":
                    break
            else:
                needless.add(node)
    return needless


def remove_unused_arithmetic(new_nodes: Sequence[Node]) -> None:
    """Drops the sizes that were computed and then not needed."""
    pending = [node for node in new_nodes if node.name in ("tensor.dim", "affine.apply")]
    new = set(new_nodes) if pending else set()
    while pending:
        node = pending.pop()
        if node in new and node.name != REGION and not node.is_erased and is_unused(node):
            pending += producers(node.operands)
            editing.erase(node)


def remove_dead_ops(graph: Graph, regions: dict[Node, NewRegion]) -> None:
    """Removes unused ops, and the results of regions that are unused or repeat another."""
    pending = [node for node in graph.nodes if node.name == REGION or is_unused(node)]
    while pending:
        shrunk: dict[Node, None] = {}
        while pending:
            node = pending.pop()
            if node.is_erased:
                continue
            if is_unused(node) and is_removable(node):
                pending += producers(inputs(node))
                editing.erase(node)
            elif node.name == REGION:
                shrunk[node] = None
        for node in shrunk:
            if node.is_erased:
                continue
            if node in regions:
                released = regions[node].drop_unused_results()
                pending += (value.producer for value in released if value.producer)
            elif _has_spare_results(node):
                pending += producers([*node.operands, *node.regions[0][0].last.operands])
                region = _reopen(node)
                regions[region.node] = region
                pending.append(region.node)


def _has_spare_results(region: Node) -> bool:
    body = region.regions[0]
    if len(body) != 1:
        return False
    used = {body[0].last.operand(result.index) for result in region.results if result.uses}
    return len(used) < len(region.results)


def _reopen(old: Node) -> NewRegion:
    """Replaces a region of the input by a new one that has no spare results."""
    workload = [use.value for use in old.operands[segment_start(old, 1) :]]
    region = NewRegion(before=old, origin=old, workload=workload)
    *members, terminator = old.regions[0][0]
    for member in members:
        editing.move(member, before=region.terminator)
    results = {}
    for result in old.results:
        inner = terminator.operand(result.index)
        if result.uses:
            if inner not in results:
                results[inner] = region.add_result(inner, carried_sizes(result) or ())
            editing.replace(result, results[inner])
    editing.erase(old)
    return region


def remove_dead_scalar_ops(function: Operation, last_first: bool) -> None:
    """The graph does not hold scalar bodies, so this works on the IR itself."""
    ops = descendants(function)
    for op in reversed(ops) if last_first else ops:
        if len(op.results) and not len(op.regions) and not has_uses(op):
            is_in_body = op.parent.name.startswith(HAVE_SCALAR_BODIES)
            if is_in_body and effect_of_op(op) <= Effect.READ:
                op.erase()
