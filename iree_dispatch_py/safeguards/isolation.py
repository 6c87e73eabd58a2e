"""Changes that make a build fit to be the reference of a check."""

from collections.abc import Iterator

from iree_dispatch_py.bindings import Operation, bindings_of
from iree_dispatch_py.graph.model import Block, Graph, Node, Value
from iree_dispatch_py.ops.rounding import roundings
from iree_dispatch_py.safeguards.fences import fence_results, force_copy
from iree_dispatch_py.safeguards.storage import updated_operands

_COMPUTING = (
    *("linalg.", "iree_linalg_ext.", "arith.", "math."),
    *("tensor.pad", "tensor.concat", "tensor.extract_slice", "tensor.insert"),
)
_CONTROL_FLOW = ("scf.for", "scf.if", "scf.while", "scf.index_switch")


def isolate_ops(graph: Graph) -> None:
    """Hides each op's results from their users, so that nothing is fused, folded or shared."""
    for node in list(_computing_ops(graph.body)):
        updated = [use.value for use in updated_operands(node) if _needs_fence(use.value)]
        for tensor in updated:
            force_copy(tensor, node)
        if not updated and node.results and all(map(_needs_fence, node.results)):
            fence_results(node)


def nudge_roundings(module: Operation, share: float) -> None:
    """Scales each value that is about to be rounded."""
    ir = bindings_of(module).ir
    for op in roundings(module):
        value = op.operands[0]
        with op.context, op.location, ir.InsertionPoint(op):
            create, held = ir.Operation.create, ir.FloatAttr.get(value.type, 1 + share)
            factor = create("arith.constant", [value.type], attributes={"value": held}).result
            op.operands[0] = create("arith.mulf", [value.type], [value, factor]).result


def _computing_ops(region: list[Block]) -> Iterator[Node]:
    for node in (node for block in region for node in block):
        if node.name in _CONTROL_FLOW:
            yield from (each for inner in node.regions for each in _computing_ops(inner))
        elif node.name.startswith(_COMPUTING):
            yield node


def _needs_fence(value: Value) -> bool:
    """IREE cannot store most tensors of 2 or 4 bits."""
    source = value.producer.name if value.producer else None
    is_blank = source in ("arith.constant", "linalg.fill", "tensor.empty")
    return value.type.is_tensor and value.type.element_bits not in (2, 4) and not is_blank
