"""Which ops write into the storage of an operand, and which tensors may share their storage."""

from collections.abc import Iterator

from iree_dispatch_py.conventions import IREE_3_14
from iree_dispatch_py.fusion.legality.group_hazards import overwritten
from iree_dispatch_py.fusion.legality.hazards import VIEWS
from iree_dispatch_py.graph.model import Node, Use, Value
from iree_dispatch_py.graph.orders import postorder
from iree_dispatch_py.ops.shape_aware import LAUNCHES, tied_operand
from iree_dispatch_py.safeguards.fences import BARRIER, is_fence

BLANKS = ("tensor.empty", "linalg.fill", "flow.tensor.empty", "flow.tensor.splat")
"""IREE makes these again for each update, and does not merge them."""
IMPORT = "hal.tensor.import"
LOOPS = ("scf.for", "scf.while")
CALLS = ("func.call", "util.call")
_BRANCHES = ("scf.if", "scf.index_switch", "scf.execute_region")
_TARGETS = {"flow.tensor.update": 0, "flow.tensor.store": 1}
_SAME_DATA = VIEWS | {"flow.tensor.clone", "flow.tensor.tie_shape"}


def updated_operands(node: Node) -> Iterator[Use]:
    """A loop stands for the ops in it that update what it carries. A callee may update anything."""
    if node.name in _TARGETS:
        yield node.operands[_TARGETS[node.name]]
    elif node.name in CALLS:
        yield from (use for use in node.operands if use.value.type.is_tensor)
    elif node.name in LAUNCHES:
        tied = {tied_operand(result, IREE_3_14) for result in node.results}
        yield from (use for use in node.operands if use.value in tied)
    elif node.name in LOOPS:
        carried = zip(reversed(node.operands), reversed(node.regions[0][0].arguments), strict=False)
        yield from (use for use, argument in carried if _is_updated(argument))
    else:
        yield from overwritten(node)


def _is_updated(tensor: Value) -> bool:
    return tensor.type.is_tensor and any(
        use.consumer.name == "scf.condition" or use in updated_operands(use.consumer)
        for view in postorder([tensor], views_of)
        for use in view.uses
    )


def views_of(tensor: Value) -> list[Value]:
    return [use.consumer.results[0] for use in tensor.uses if use.consumer.name in _SAME_DATA]


def is_on_the_host(node: Node) -> bool:
    parent = node.parent
    return parent is None or (parent.name in (*LOOPS, *_BRANCHES) and is_on_the_host(parent))


def is_view(value: Value) -> bool:
    return (node := value.producer) is not None and node.name in _SAME_DATA and not is_fence(node)


def passed_on(value: Value) -> list[Value]:
    """The tensors that a branch, a loop or a barrier may give as `value`. IREE loses track here."""
    node = value.producer
    if node is None or is_fence(node):
        return []
    if node.name == BARRIER:
        return [node.operand(value.index)]
    if node.name in _BRANCHES:
        ends = (block.last for region in node.regions for block in region)
        return [end.operand(value.index) for end in ends if end.name == "scf.yield"]
    if node.name == "scf.for":
        end = node.regions[0][0].last
        return [node.operand(value.index - len(node.results)), end.operand(value.index)]
    if node.name == "scf.while":
        result = node.regions[0][0].last.operand(value.index + 1)
        is_carried = result in node.regions[0][0].arguments
        return [node.operand(result.index) if is_carried else result]
    return []


def same_storage(tensor: Value) -> list[Value]:
    """`tensor`, and the earlier ones whose storage it may be."""
    return list(postorder([tensor], earlier))


def earlier(value: Value) -> list[Value]:
    if (node := value.producer) is None:
        return []
    if is_view(value):
        return [node.operand(0)]
    if node.name == "arith.select" and not node.operand(0).type.is_tensor:
        return [node.operand(1), node.operand(2)]
    return passed_on(value)
