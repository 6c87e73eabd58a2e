"""Carries the layout of a convolution's result on through the ops after it."""

from iree_dispatch_py.bindings.affine import IndexingMap
from iree_dispatch_py.bindings.operations import listed_attributes
from iree_dispatch_py.graph.model import Node, Value
from iree_dispatch_py.ops.contraction import is_contraction
from iree_dispatch_py.ops.description import describe
from iree_dispatch_py.ops.fields import integer
from iree_dispatch_py.rewrites.convolutions import Convolution
from iree_dispatch_py.rewrites.resizes import Resize
from iree_dispatch_py.rewrites.rewrite import REWRITTEN, Rewrite
from iree_dispatch_py.rewrites.transposed_convolutions import TransposedConvolution
from iree_dispatch_py.rewriting.builder import Builder, element_of
from iree_dispatch_py.rewriting.generics import can_be_restated
from iree_dispatch_py.rewriting.matching import Term, number_in, transposition_of


class ChannelsLast(Rewrite):
    """`op(transpose(x))` becomes `transpose(op(x))`, until the next convolution's cancels it."""

    name = "channels-last"

    def match(self, term: Term) -> tuple[Node, int] | None:
        """The op, and the number of an operand that we have transposed."""
        node = term.node
        if node is None or not (
            node.name == "tensor.concat" or _is_plain_generic(node) or _quantises_per_tensor(node)
        ):
            return None
        if not _keeps_its_type(node):
            return None
        if _has_our_layout(node) and not transposition_of(node.results[0]):
            return None
        ours = (
            u for u in node.operands if transposition_of(u.value) and _has_our_layout(u.producer)
        )
        return next(((node, use.index) for use in ours), None)

    def replace(self, match: tuple[Node, int], variant: str, build: Builder) -> Value:
        node, leader = match
        _, back = transposition_of(node.operand(leader)) or (None, [])
        order = [back.index(dim) for dim in range(len(back))]
        *inputs, init = operands = [use.value for use in node.operands]
        if node.name == "tensor.concat":
            parts = [build.transposed(each, order) for each in operands]
            return build.transposed(
                build.concatenated(parts, order.index(integer(node, "dim"))), back
            )
        if _quantises_per_tensor(node):
            source = build.transposed(inputs[0], order)
            init = build.empty(build.sizes(source), element_of(init))
            operands, attributes = [source, *inputs[1:], init], listed_attributes(node.op)
            return build.transposed(
                build.op(node.name, operands, init.type.handle, **attributes), back
            )
        if (copied := transposition_of(node.results[0])) is not None:
            return build.transposed(*copied)  # The two transpositions become one, or none.

        def moved(map_: IndexingMap) -> IndexingMap:
            return IndexingMap(map_.loops, tuple(map_.results[dim] for dim in order))

        *reads, written = (each for each in describe(node).operand_maps if each)
        new_inputs = [
            (build.transposed(value, order), moved(read))
            if value.type.rank == len(order)
            else (value, read)
            for value, read in zip(inputs, reads, strict=True)
        ]
        if keeps_rank := init.type.rank == len(order):
            shape, written = [build.size(init, dim) for dim in order], moved(written)
            if (start := number_in(init.handle)) is not None:
                init = build.fill(start, shape, element_of(init))
            elif init.producer and init.producer.name == "tensor.empty":
                init = build.empty(shape, element_of(init))
            else:
                init = build.transposed(init, order)
        loops = dict.fromkeys(
            [
                *written.dims,
                *new_inputs[min(leader, len(inputs) - 1)][1].dims,
                *range(written.loops),
            ]
        )
        result = build.restated(node, list(loops), new_inputs, (init, written))
        return build.transposed(result, back) if keeps_rank else result


def _keeps_its_type(node: Node) -> bool:
    """False if a size is dynamic in just one of its input and its result."""
    shape = node.results[0].type.shape
    if copied := transposition_of(node.results[0]):
        return tuple(copied[0].type.shape[dim] for dim in copied[1]) == shape
    if node.name.startswith("linalg."):
        return True
    images = (use.value.type for use in node.operands if use.value.type.rank == len(shape))
    return all([n is None for n in each.shape] == [n is None for n in shape] for each in images)


def _is_plain_generic(node: Node) -> bool:
    """Not a window or a matmul: other rewrites lay those out."""
    if not can_be_restated(node) or len(node.operands) < 2 or is_contraction(node):
        return False
    indices = (e for map_ in describe(node).operand_maps if map_ for e in map_.results)
    return all(isinstance(each, int) or each == ("constant", 0) for each in indices)


def _quantises_per_tensor(node: Node) -> bool:
    if node.name not in ("iree_linalg_ext.quantize_affine", "iree_linalg_ext.dequantize_affine"):
        return False
    read, *parameters, written = (each for each in describe(node).operand_maps if each)
    return read.is_identity and written.is_identity and not any(each.results for each in parameters)


def _has_our_layout(node: Node) -> bool:
    makers = REWRITTEN.values(node.location)
    ours = Convolution, TransposedConvolution, Resize, ChannelsLast
    return any(each.name in makers for each in ours)
