"""Integer matmuls whose operands are small, on the floating-point units, with the exact result."""

from typing import NamedTuple

from iree_dispatch_py.bindings.affine import IndexingMap
from iree_dispatch_py.bindings.operations import children
from iree_dispatch_py.graph.model import Node, Value
from iree_dispatch_py.ops.contraction import is_contraction
from iree_dispatch_py.ops.description import describe, loop_ranges
from iree_dispatch_py.rewrites.rewrite import Rewrite
from iree_dispatch_py.rewriting.builder import Builder, Scalar, element_of
from iree_dispatch_py.rewriting.matching import Number, Term, before_copies, number_in, term_of

_EXACT_IN_F32 = 2**24
_LEAST_CHUNK = 32
_ARITHMETIC = ("arith.muli", "arith.addi")
_SIGNED_BODY = {*_ARITHMETIC, "arith.extsi", "linalg.yield"}


class _Matmul(NamedTuple):
    node: Node
    operands: list[tuple[Value, IndexingMap]]
    summed: int
    chunk: int
    """So many products can be added in f32 without rounding."""


class IntegerMatmul(Rewrite):
    """ONNX's importer widens 8-bit operands to i32 and sums in i64, which no CPU does quickly."""

    name = "integer-matmul"

    def match(self, term: Term) -> _Matmul | None:
        node = term.node
        if node is None or not is_contraction(node) or number_in(node.operand(2).handle) != 0:
            return None
        if {op.name for op in children(node.op)} - _SIGNED_BODY or not all(loop_ranges(node)):
            return None
        *reads, result = (each for each in describe(node).operand_maps if each)
        summed = [loop for loop in range(result.loops) if loop not in result.dims]
        operands = [before_copies(node.operand(n), read) for n, read in enumerate(reads)]
        first, second = (set(read.dims) for _, read in operands)
        if (
            len(summed) != 1
            or summed[0] not in first & second
            or len(first | second) < result.loops
        ):
            return None
        # A product in a narrower type would wrap around.
        types = {str(op.results[0].type) for op in children(node.op) if op.name in _ARITHMETIC}
        if types not in ({"i32"}, {"i64"}) or types != {element_of(node.results[0])}:
            return None
        if not all(value.type.is_tensor for value, _ in operands):
            return None
        left, right = (max(map(abs, _range_of_tensor(value))) for value, _ in operands)
        depth, most = loop_ranges(node)[summed[0]] or 0, _EXACT_IN_F32 // max(1, left * right)
        chunk = max((n for n in range(1, min(depth, most) + 1) if depth % n == 0), default=0)
        is_worthwhile = chunk >= min(depth, _LEAST_CHUNK) and max(left, right) <= _EXACT_IN_F32
        return _Matmul(node, operands, summed[0], chunk) if is_worthwhile else None

    def replace(self, match: _Matmul, variant: str, build: Builder) -> Value:
        node, operands, summed, chunk = match
        floats, reads = [], []
        for value, read in operands:
            converted = build.elementwise([value], lambda x: x.cast("arith.sitofp", "f32"), "f32")
            floats.append(build.stored(build.split(converted, read.dims.index(summed), chunk)))
            reads.append(" ".join("chunk k" if n == summed else f"d{n}" for n in read.dims))
        written = " ".join(f"d{loop}" for loop in (describe(node).result_map(0) or read).dims)
        indexing, element = f"{', '.join(reads)} -> chunk {written}", element_of(node.results[0])
        sums = build.generic(indexing, floats, lambda x, w, total: total + x * w, init=0.0)

        def add(part: Scalar, total: Scalar) -> Scalar:
            whole = part.cast("arith.fptosi", "i32")
            return total + (whole if element == "i32" else whole.cast("arith.extsi", element))

        return build.generic(f"chunk {written} -> {written}", [sums], add, init=0, element=element)


def _range_of_tensor(tensor: Value) -> tuple[int, int]:
    return _range(term_of(tensor), tensor.type.element_bits or 64)


def _range(term: Term | Number, bits: int) -> tuple[int, int]:
    """The least and the greatest value that it can have, read with a sign."""
    whole = -(2 ** (bits - 1)), 2 ** (bits - 1) - 1
    if not isinstance(term, Term):
        return (int(term), int(term)) if bits > 1 else (-1, 1)
    if term.scalar is None or not term.operands:
        return whole
    inner = getattr(term.scalar.operands[0].type, "width", 64)
    match term:
        case Term("arith.extsi", [source]):
            return _range(source, inner)
        case Term("arith.extui", [source]):
            low, high = _range(source, inner)
            return (low, high) if low >= 0 else (0, 2**inner - 1)
        case Term("arith.subi", [left, right]):
            (low, high), (least, most) = _range(left, bits), _range(right, bits)
            fits = whole[0] <= low - most and high - least <= whole[1]
            return (low - most, high - least) if fits else whole
    return whole
