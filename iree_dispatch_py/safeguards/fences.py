"""A fence gives a tensor back as it is, but no pass of IREE's sees through it or moves it."""

from collections.abc import Iterable

from iree_dispatch_py.bindings import Operation
from iree_dispatch_py.bindings.context import can_hold_regions
from iree_dispatch_py.bindings.operations import defining_op, descendants, has_uses
from iree_dispatch_py.graph import editing
from iree_dispatch_py.graph.model import Graph, Node, Use, Value
from iree_dispatch_py.graph.traversal import inputs, walk
from iree_dispatch_py.graph.writer import write
from iree_dispatch_py.ops.shape_aware import REGION
from iree_dispatch_py.rewriting.builder import Builder

BARRIER = "util.optimization_barrier"
_MARK = "iree_dispatch_py.fence"
_TEMPORARY = "iree_dispatch_py.temporary"


def is_fence(node: Node) -> bool:
    return node.name in (BARRIER, "flow.tensor.tie_shape") and node.attribute(_MARK) is not None


def fence_read(use: Use) -> None:
    """Hides from an op where its operand comes from. The fence must be removed again."""
    hidden = _marked(BARRIER, [use.value], use.consumer)
    attributes = hidden.handle.owner.attributes
    attributes[_TEMPORARY] = attributes[_MARK]
    _redirect([use], hidden)


def fence_operand(use: Use) -> None:
    """The same, but the fence stays."""
    _redirect([use], _fenced(use.value, use.consumer))


def force_copy(tensor: Value, updater: Node) -> None:
    """Has `updater` work on a copy. IREE makes one of a tensor that is plainly needed later."""
    reads = inputs(updater) if updater.name == REGION else updater.operands
    uses = [use for use in reads if use.value is tensor]
    _redirect(uses, hidden := _fenced(tensor, updater))
    _marked(BARRIER, [hidden], updater.next)
    fence_results(updater)  # So it cannot move below that later use.


def fence_results(node: Node) -> None:
    following = node.next
    for result in node.results:
        if uses := list(result.uses):
            _redirect(uses, _fenced(result, following))


def may_hold_fences(bytecode: bytes) -> bool:
    return _MARK.encode() in bytecode


def merge_reshapes_of_fences(graph: Graph) -> None:
    """IREE collapses a fence once for each use in a region, and merges those reshapes too late.

    If the region updates one of them, its dispatch gets one tensor twice, and IREE crashes.
    """
    first: dict[object, Node] = {}
    for node in walk(graph.body):
        source = node.operand(0).producer if node.name == "tensor.collapse_shape" else None
        if source is not None and is_fence(source):
            kept = first.setdefault((node.block, source, node.attribute("reassociation")), node)
            if kept is not node:
                _redirect(list(node.results[0].uses), kept.results[0])


def remove_fences(root: Operation, *, lasting: bool = False) -> None:
    """Removes those of `fence_read`, and with `lasting` the others too."""
    mark = _MARK if lasting else _TEMPORARY
    for op in [op for op in descendants(root) if mark in op.attributes]:
        tensor, *sizes = op.operands
        op.results[0].replace_all_uses_with(tensor)
        op.erase()
        for source in dict.fromkeys(map(defining_op, sizes)):
            if source is not None and source.name == "tensor.dim" and not has_uses(source):
                source.erase()


def _fenced(tensor: Value, before: Node) -> Value:
    sizes = [size for size in Builder(before).sizes(tensor) if isinstance(size, Value)]
    hidden = _marked(BARRIER, [tensor], before)
    return _marked("flow.tensor.tie_shape", [hidden, *sizes], before) if sizes else hidden


def _marked(name: str, operands: list[Value], before: Node) -> Value:
    cache = before.graph.cache
    if not can_hold_regions(cache.context):
        cache.context.allow_unregistered_dialects = True
    mark = {_MARK: cache.ir.UnitAttr.get(cache.context)}
    return Builder(before).op(name, operands, operands[0].type.handle, **mark)


def _redirect(uses: Iterable[Use], value: Value) -> None:
    for use in uses:
        editing.redirect(use, value)
    assert value.producer is not None
    write(value.producer.graph)
