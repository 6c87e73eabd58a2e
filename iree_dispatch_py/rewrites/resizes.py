"""Resizes, and other ops that gather pixels, with the channels last."""

from iree_dispatch_py import bindings
from iree_dispatch_py.bindings.affine import IndexingMap
from iree_dispatch_py.bindings.operations import children, defining_op
from iree_dispatch_py.graph.model import Node, Value
from iree_dispatch_py.ops.description import describe
from iree_dispatch_py.rewrites.rewrite import Rewrite
from iree_dispatch_py.rewriting.builder import Builder, element_of
from iree_dispatch_py.rewriting.generics import can_be_restated
from iree_dispatch_py.rewriting.matching import Term, is_elementwise

_LANES = 8
"""With a last vector that is partly full, the op as it came is quicker."""


class Resize(Rewrite):
    """A position is then computed once for all channels, and these are read as a vector."""

    name = "resize"

    def match(self, term: Term) -> tuple[Node, Value, int] | None:
        """The op, the image that it reads, and the dimension of the channels."""
        node = term.node
        if node is None or not (
            is_elementwise(node) and len(node.operands) == 1 and can_be_restated(node)
        ):
            return None
        images = {use.value for use in node.captures if use.value.type.is_tensor}
        shape, written = node.results[0].type.shape, describe(node).result_map(0)
        reads_init = any(True for _ in node.op.regions[0].blocks[0].arguments[0].uses)
        if len(images) != 1 or reads_init or not (written and written.is_identity and all(shape)):
            return None
        (image,) = images
        readers = [op for op in children(node.op) if image.handle in list(op.operands)]
        if image.type.rank != len(shape) or not all(image.type.shape):
            return None
        if any(op.name != "tensor.extract" for op in readers):
            return None
        plain = [
            d for d in range(len(shape)) if all(_is_loop(op.operands[d + 1], d) for op in readers)
        ]
        if not plain or plain[-1] == len(shape) - 1 or (shape[plain[-1]] or 0) % _LANES:
            return None
        return node, image, plain[-1]

    def replace(self, match: tuple[Node, Value, int], variant: str, build: Builder) -> Value:
        node, image, channels = match
        shape = node.results[0].type.shape
        order = [*(dim for dim in range(len(shape)) if dim != channels), channels]
        source = build.stored(build.transposed(image, order))
        init = build.empty([shape[dim] or 0 for dim in order], element_of(node.results[0]))
        written = init, IndexingMap(len(order), tuple(order))
        result = build.stored(build.restated(node, order, [], written, {image: (source, order)}))
        return build.transposed(result, [order.index(dim) for dim in range(len(order))])


def _is_loop(index: bindings.Value, loop: int) -> bool:
    op = defining_op(index)
    return op is not None and op.name == "linalg.index" and op.attributes["dim"].value == loop
