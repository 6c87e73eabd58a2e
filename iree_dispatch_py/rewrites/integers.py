"""Sums of products of quantised values, as `i16` operands with an exact `i32` sum."""

from math import prod
from typing import NamedTuple

from iree_dispatch_py.bindings.affine import IndexingMap
from iree_dispatch_py.bindings.operations import children
from iree_dispatch_py.graph.model import Node, Value
from iree_dispatch_py.graph.traversal import producers
from iree_dispatch_py.ops.contraction import is_contraction, sums_products
from iree_dispatch_py.ops.description import describe, loop_ranges
from iree_dispatch_py.ops.windows import window_of
from iree_dispatch_py.rewrites.ranges import greatest_magnitude
from iree_dispatch_py.rewrites.rewrite import Rewrite
from iree_dispatch_py.rewriting.builder import Builder, element_of
from iree_dispatch_py.rewriting.generics import (
    NewGeneric,
    can_be_restated,
    is_rebuildable,
    operands_of,
)
from iree_dispatch_py.rewriting.matching import (
    Term,
    before_copies,
    is_elementwise,
    number_in,
    padding_of,
)
from iree_dispatch_py.rewriting.scalars import Scalar, add_product

_ARITHMETIC = ("arith.muli", "arith.addi")
_SIGNED_BODY = {*_ARITHMETIC, "arith.extsi", "linalg.yield"}
_DEQUANTIZE = "iree_linalg_ext.dequantize_affine"


class IntegerMatmul(Rewrite):
    """ONNX's importer widens 8-bit operands to i32 and sums in i64, which no CPU does quickly."""

    name = "integer-matmul"

    def match(self, term: Term) -> Node | None:
        node = term.node
        if node is None or not is_contraction(node) or number_in(node.operand(2).handle) != 0:
            return None
        if {op.name for op in children(node.op)} - _SIGNED_BODY or not can_be_restated(node):
            return None
        # A product in a narrower type would wrap around.
        types = {str(op.results[0].type) for op in children(node.op) if op.name in _ARITHMETIC}
        if types not in ({"i32"}, {"i64"}) or types != {element_of(node.results[0])}:
            return None
        operands = _operands(node)
        if not all(value.type.is_tensor for value, _ in operands) or not _sizes_all_loops(node):
            return None
        left, right = (greatest_magnitude(value) for value, _ in operands)
        return node if max(left, right) < 2**15 and _sums_in_i32(node, left * right) else None

    def replace(self, match: Node, variant: str, build: Builder) -> Value:
        shorts = [(_as_i16(value, build), read) for value, read in _operands(match)]
        sums, element = _summed(match, shorts, build), element_of(match.results[0])
        if element == "i32":
            return sums
        return build.elementwise([sums], lambda total: total.extended(element), element)


class ZeroPoint(Rewrite):
    """A quantising op reads a computed zero point itself. Otherwise the host waits to read it."""

    name = "zero-point"

    def match(self, term: Term) -> tuple[Node, Node] | None:
        """The op, and the one that reads its zero point for it."""
        node = term.node
        if node is None or not (is_elementwise(node) and is_rebuildable(node)):
            return None
        reads = (each for each in producers(node.captures) if each.name == "tensor.extract")
        of_bytes = (each for each in reads if element_of(each.results[0]) == "i8")
        return next(((node, each) for each in of_bytes if len(each.operands) == 1), None)

    def replace(self, match: tuple[Node, Node], variant: str, build: Builder) -> Value:
        node, read = match
        inputs, inits = operands_of(node)
        zero_point = read.operand(0), IndexingMap(describe(node).loops, ())
        new = NewGeneric(describe(node).iterators, [*inputs, zero_point], inits, node)
        elements = [*map(new.element, inputs), *new.init_elements]
        stand_in = {read.results[0]: lambda _: new.element(zero_point)}
        return new.finish(new.copy_body(node, elements, new.index, stand_in)).results[0]


class _Quantised(NamedTuple):
    """An operand that is `(bytes - zero point) * scale`, and then perhaps padded with zeros."""

    dequantize: Node
    pad: Node | None
    read: IndexingMap
    """How the loops of the sum index the operand."""

    @property
    def scale(self) -> tuple[Value, IndexingMap]:
        held, parameter, *_ = (m for m in describe(self.dequantize).operand_maps if m)
        indices = (self.read.results[held.dims.index(loop)] for loop in parameter.dims)
        return self.dequantize.operand(1), IndexingMap(self.read.loops, tuple(indices))


class QuantisedSum(Rewrite):
    """A matmul or a convolution of dequantised bytes sums the bytes, and is scaled afterwards."""

    name = "quantised-sum"

    def match(self, term: Term) -> tuple[Node, list[_Quantised]] | None:
        node = term.node
        if node is None or not (node.name.startswith("linalg.") and can_be_restated(node)):
            return None
        if not sums_products(node) or any(element_of(u.value) != "f32" for u in node.operands):
            return None
        if window := window_of(node):
            if len(window.inputs) != 1 or len(window.outputs) != 1 or window.depth:
                return None
        elif not (is_contraction(node) and _sizes_all_loops(node)):
            return None
        operands = [each for pair in _operands(node) if (each := _quantised(*pair))]
        if len(operands) < 2 or not _sums_in_i32(node, 255 * 255) or _depth(node) % 2:
            return None
        written = set(_written(node).dims)
        is_outside_the_sum = all(set(each.scale[1].results) <= written for each in operands)
        return (node, operands) if is_outside_the_sum else None

    def replace(self, match: tuple[Node, list[_Quantised]], variant: str, build: Builder) -> Value:
        node, operands = match
        sums = _summed(node, [(_centred(each, build), each.read) for each in operands], build)
        written, init = _written(node), node.operand(2)
        terms = [(sums, written), *(each.scale for each in operands)]
        if number_in(init.handle) != 0:
            terms.append(before_copies(init, written))

        def scaled(total: Scalar, first: Scalar, second: Scalar, *bias: Scalar) -> Scalar:
            return sum(bias, total.cast("arith.sitofp", "f32") * (first * second))

        reads = ", ".join(_names(read) for _, read in terms)
        inputs = [value for value, _ in terms]
        return build.generic(f"{reads} -> {_names(written)}", inputs, scaled, element="f32")


def _quantised(value: Value, read: IndexingMap) -> _Quantised | None:
    padded = padding_of(value)
    pad = value.producer if padded and padded.value == 0 else None
    node = (pad.operand(0) if pad else value).producer
    if node is None or node.name != _DEQUANTIZE or element_of(node.operand(0)) != "i8":
        return None
    held, *parameters, written = (each for each in describe(node).operand_maps if each)
    is_plain = held.is_identity and written.is_identity and element_of(node.operand(1)) == "f32"
    if not (is_plain and all(each.is_projected_permutation for each in parameters)):
        return None
    if pad and parameters[0].dims:
        return None
    if len(parameters) == 2:  # The difference must fit the range that the sum counts on.
        zero_point, low = node.operand(2), 0 if _is_unsigned(node, "input") else -128
        if element_of(zero_point) == "i8":
            if _is_unsigned(node, "zp") != _is_unsigned(node, "input"):
                return None
        elif (number := number_in(zero_point.handle)) is None or not low <= number < low + 256:
            return None
    return _Quantised(node, pad, read)


def _centred(operand: _Quantised, build: Builder) -> Value:
    """The bytes less their zero point."""
    node = operand.dequantize
    held, _, *zero_point, _ = (each for each in describe(node).operand_maps if each)
    inputs = [(node.operand(0), held), *((node.operand(2), read) for read in zero_point)]
    widen = "arith.extui" if _is_unsigned(node, "input") else "arith.extsi"

    def difference(*terms: Scalar) -> Scalar:
        byte, *zero = (
            each.cast(widen if element_of(value) == "i8" else "arith.trunci", "i16")
            if element_of(value) != "i16"
            else each
            for each, (value, _) in zip(terms, inputs, strict=True)
        )
        return byte - zero[0] if zero else byte

    indexing = f"{', '.join(_names(read) for _, read in inputs)} -> {_names(held)}"
    shorts = build.generic(indexing, [value for value, _ in inputs], difference, element="i16")
    padded = operand.pad and padding_of(operand.pad.results[0])
    return build.padded(shorts, padded.low, padded.high, 0) if padded else shorts


def _is_unsigned(dequantize: Node, operand: str) -> bool:
    return dequantize.attribute(f"{operand}_unsigned") is not None


def _operands(node: Node) -> list[tuple[Value, IndexingMap]]:
    *reads, _ = (each for each in describe(node).operand_maps if each)
    return [before_copies(node.operand(index), read) for index, read in enumerate(reads)]


def _written(node: Node) -> IndexingMap:
    return [each for each in describe(node).operand_maps if each][-1]


def _names(read: IndexingMap) -> str:
    return " ".join(f"d{loop}" for loop in read.dims)


def _sizes_all_loops(node: Node) -> bool:
    """False if only a broadcast gave some loop its size."""
    return len({loop for _, read in _operands(node) for loop in read.dims}) == describe(node).loops


def _depth(node: Node) -> int:
    """How many products each sum has; 0 if that is dynamic."""
    written = _written(node).dims
    return prod(size or 0 for loop, size in enumerate(loop_ranges(node)) if loop not in written)


def _sums_in_i32(node: Node, greatest_product: int) -> bool:
    return 0 < _depth(node) * max(1, greatest_product) < 2**31


def _as_i16(value: Value, build: Builder) -> Value:
    if (bits := value.type.element_bits or 0) == 16:
        return value
    cast = "arith.trunci" if bits > 16 else "arith.extsi"
    return build.elementwise([value], lambda x: x.cast(cast, "i16"), "i16")


def _summed(node: Node, operands: list[tuple[Value, IndexingMap]], build: Builder) -> Value:
    """`node`'s sum, of these operands. Otherwise IREE would narrow them inside its inner loop."""
    if not window_of(node):
        operands = [(build.stored(operands[0][0]), operands[0][1]), operands[1]]
    zeros = build.fill(0, build.sizes(node.operand(2)), "i32"), _written(node)
    return build.restated(node, range(describe(node).loops), operands, zeros, body=add_product)
