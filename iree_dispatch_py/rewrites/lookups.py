"""An embedding's rows, copied out before the ops that use them."""

from iree_dispatch_py.bindings.operations import children, defining_op
from iree_dispatch_py.graph.model import Node, Value
from iree_dispatch_py.ops.description import describe
from iree_dispatch_py.rewrites.rewrite import Rewrite
from iree_dispatch_py.rewriting.builder import Builder
from iree_dispatch_py.rewriting.generics import can_be_restated
from iree_dispatch_py.rewriting.matching import Term, is_elementwise


class Lookup(Rewrite):
    """With dynamic sizes, IREE fuses it into a layer norm's sum, and gathers element by element."""

    name = "lookup"

    def match(self, term: Term) -> Node | None:
        node = term.node
        if node is None or not is_elementwise(node) or None not in node.results[0].type.shape:
            return None
        if not can_be_restated(node):
            return None
        match list(children(node.op)):
            case [*_, read, _] if read.name == "tensor.extract" and len(node.operands) == 2:
                last = defining_op(read.operands[len(read.operands) - 1])
                is_row = last is not None and last.name == "linalg.index"
                return node if is_row and len(read.operands) > 2 else None
        return None

    def replace(self, match: Node, variant: str, build: Builder) -> Value:
        indices, rows = zip(match.operands, describe(match).operand_maps, strict=True)
        operands = [(use.value, map_) for use, map_ in (indices, rows) if map_]
        loops = range(describe(match).loops)
        return build.stored(build.restated(match, loops, operands[:1], operands[1]))
