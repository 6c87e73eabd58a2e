"""Writes the inner loop of a matmul in the two cases where IREE's is several times too slow.

- Pairs of `i16`: x86's `pmaddwd` multiplies two and adds them, but IREE widens each to `i32`.
- The last rows of a dynamic size: IREE masks each load and each product. Here the missing rows
  repeat the last one, and only the store is masked.

It works on a kernel that IREE has tiled, vectorized and bufferized.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from iree_dispatch_py.bindings import Attribute, Operation, Value, bindings_of
from iree_dispatch_py.bindings.affine import read_map
from iree_dispatch_py.bindings.operations import defining_op, descendants, parent_of
from iree_dispatch_py.target import Target

_PMADDWD = {
    16: ("avx512bw", "llvm.x86.avx512.pmaddw.d.512"),
    8: ("avx2", "llvm.x86.avx2.pmadd.wd"),
    4: ("sse2", "llvm.x86.sse2.pmadd.wd"),
}
"""By the number of sums that it gives: the CPU's feature, and LLVM's name for it."""
_SAME_ELEMENTS = ("arith.extsi", "vector.shape_cast")

Point = Mapping[int, int]
"""An index for each loop of a contraction."""


class _Operand(NamedTuple):
    read: Operation
    dims: dict[int, int]
    """For each loop that is longer than 1, the dimension of the memref."""
    limits: dict[int, Value]
    """For each loop that a mask cuts short, its length."""

    @property
    def memref(self) -> Value:
        return self.read.operands[0]


def unroll_contractions(function: Operation, target: Target) -> None:
    for op in [op for op in descendants(function) if op.name == "vector.contract"]:
        _unroll(op, target)


def _unroll(contract: Operation, target: Target) -> None:
    ir = bindings_of(contract).ir
    maps = [read_map(ir, each.value).dims for each in contract.attributes["indexing_maps"]]
    *factors, total = contract.operands
    if not maps[2] or "add" not in str(contract.attributes["kind"]):
        return
    sizes = {
        loop: size
        for loops, value in zip(maps, contract.operands, strict=True)
        for loop, size in zip(loops, value.type.shape, strict=True)
    }
    *rows, lane = maps[2]
    left, right = (_operand(value, loops) for value, loops in zip(factors, maps, strict=False))
    if left and right and lane in left.dims:
        left, right = right, left
    if not (left and right) or lane in left.dims or right.limits or left.limits.keys() - rows:
        return
    elements = [str(each.type.element_type) for each in (left.memref, right.memref, total)]
    steps = [loop for loop in sizes if loop not in maps[2]]
    pair = [loop for loop in steps if sizes[loop] == 2 and _are_last(left, [loop])]
    usable = (n for n, (feature, _) in _PMADDWD.items() if feature in {"sse2", *target.features})
    lanes = next((n for n in usable if sizes[lane] % n == 0 and 4 * n <= target.vector_bytes), 0)
    if elements == ["i16", "i16", "i32"] and pair and lanes:
        steps.remove(*pair)
    elif elements == ["f32"] * 3:
        pair = []
    else:
        return
    if not _are_last(right, [lane, *pair]):
        return

    def points(loops: Sequence[int]) -> Iterable[dict[int, int]]:
        indices = product(*(range(sizes[loop]) for loop in loops))
        return (dict(zip(loops, each, strict=True)) for each in indices)

    holder = parent_of(contract)
    replaced = holder if holder is not None and holder.name == "vector.mask" else contract
    emit, width = _Emitter(replaced), sizes[lane]
    sums = [emit.row(total, [*row.values()]) for row in points(rows)]
    for step in points(steps):
        for number, row in enumerate(points(rows)):
            x = emit.load(left, step | row, [2] if pair else [])
            w = emit.load(right, step | row, [width, 2] if pair else [width])
            before = sums[number]
            sums[number] = (
                emit.add_pairs(x, w, before, lanes) if pair else emit.add_products(x, w, before)
            )
    for row, each in zip(points(rows), sums, strict=True):
        total = emit.with_row(total, [*row.values()], each)
    replaced.results[0].replace_all_uses_with(total)
    replaced.erase()


def _operand(value: Value, loops: Sequence[int]) -> _Operand | None:
    """`None` unless it comes straight from memory."""
    shape, op = list(value.type.shape), defining_op(value)
    while op is not None and op.name in _SAME_ELEMENTS:
        op = defining_op(op.operands[0])
    if op is None or op.name != "vector.transfer_read":
        return None
    ir, read_shape = bindings_of(op).ir, list(op.results[0].type.shape)
    order = read_map(ir, op.attributes["permutation_map"].value)
    is_plain = order.is_projected_permutation and list(order.dims) == sorted(order.dims)
    if not (is_plain and all(each.value for each in op.attributes["in_bounds"])):
        return None
    if [n for n in shape if n > 1] != [n for n in read_shape if n > 1]:
        return None
    long = [loop for loop, size in zip(loops, shape, strict=True) if size > 1]
    axes = dict(zip((a for a, size in enumerate(read_shape) if size > 1), long, strict=True))
    limits = {}
    if len(op.operands) > op.operands[0].type.rank + 2:
        mask = defining_op(op.operands[len(op.operands) - 1])
        if mask is None or mask.name != "vector.create_mask":
            return None
        for axis, limit in enumerate(mask.operands):
            if _constant(limit) != read_shape[axis]:
                limits[axes.get(axis, -1)] = limit
    return _Operand(op, {loop: order.dims[axis] for axis, loop in axes.items()}, limits)


def _are_last(operand: _Operand, loops: Sequence[int]) -> bool:
    rank = operand.memref.type.rank
    return [operand.dims.get(loop) for loop in loops] == list(range(rank - len(loops), rank))


def _constant(value: Value) -> int | None:
    op = defining_op(value)
    return op.attributes["value"].value if op and op.name == "arith.constant" else None


class _Emitter:
    """Puts ops before `anchor`. The passes that follow merge the repeated ones."""

    def __init__(self, anchor: Operation) -> None:
        self._anchor, self._ir = anchor, bindings_of(anchor).ir

    def load(self, operand: _Operand, point: Point, shape: list[int]) -> Value:
        """The memref's last dimensions as a vector of this shape, or else one element."""
        memref, *rest = operand.read.operands
        indices, element = rest[: memref.type.rank], memref.type.element_type
        for loop in sorted(operand.dims.keys() & point):
            offset, dim = self._index(point[loop]), operand.dims[loop]
            if loop in operand.limits:
                last = self._same("arith.subi", operand.limits[loop], self._index(1))
                offset = self._same("arith.minsi", offset, last)
            indices[dim] = self._same("arith.addi", indices[dim], offset)
        if not shape:
            return self._op("memref.load", [memref, *indices], str(element))
        loops = [f"d{dim}" for dim in range(len(indices))]
        attributes = {
            "in_bounds": f"[{', '.join(['true'] * len(shape))}]",
            "operandSegmentSizes": f"array<i32: 1, {len(indices)}, 1, 0>",
            "permutation_map": f"affine_map<({', '.join(loops)}) -> "
            f"({', '.join(loops[-len(shape) :])})>",
        }
        operands = [memref, *indices, rest[len(indices)]]
        return self._op("vector.transfer_read", operands, _vector(shape, element), **attributes)

    def add_products(self, x: Value, w: Value, total: Value) -> Value:
        return self._same("vector.fma", self._op("vector.broadcast", [x], str(w.type)), w, total)

    def add_pairs(self, x: Value, w: Value, total: Value, lanes: int) -> Value:
        shorts, words = _vector([2 * lanes], "i16"), _vector([lanes], "i32")
        word = self._op("vector.bitcast", [x], "vector<1xi32>")
        repeated = self._op("vector.bitcast", [self._op("vector.broadcast", [word], words)], shorts)
        flat = self._op("vector.shape_cast", [w], _vector([2 * total.type.shape[0]], "i16"))
        call = {
            "intrin": f'"{_PMADDWD[lanes][1]}"',
            "op_bundle_sizes": "array<i32>",
            "operandSegmentSizes": "array<i32: 2, 0>",
        }
        products = total
        for start in range(0, total.type.shape[0], lanes):
            cut = {"offsets": f"[{2 * start}]", "sizes": f"[{2 * lanes}]", "strides": "[1]"}
            part = self._op("vector.extract_strided_slice", [flat], shorts, **cut)
            part = self._op("llvm.call_intrinsic", [repeated, part], words, **call)
            place = {"offsets": f"[{start}]", "strides": "[1]"}
            products = self._op(
                "vector.insert_strided_slice", [part, products], str(total.type), **place
            )
        return self._same("arith.addi", total, products)

    def row(self, tile: Value, at: list[int]) -> Value:
        type_ = _vector(tile.type.shape[-1:], tile.type.element_type)
        return self._op("vector.extract", [tile], type_, static_position=_array(at))

    def with_row(self, tile: Value, at: list[int], row: Value) -> Value:
        return self._op("vector.insert", [row, tile], str(tile.type), static_position=_array(at))

    def _index(self, number: int) -> Value:
        return self._op("arith.constant", [], "index", value=f"{number} : index")

    def _same(self, name: str, *operands: Value) -> Value:
        return self._op(name, list(operands), str(operands[0].type))

    def _op(self, name: str, operands: list[Value], result: str, **attributes: str) -> Value:
        ir, anchor = self._ir, self._anchor
        parsed: dict[str, Attribute] = {
            key: ir.Attribute.parse(text, anchor.context) for key, text in attributes.items()
        }
        types, place = [ir.Type.parse(result, anchor.context)], ir.InsertionPoint(anchor)
        op = ir.Operation.create(name, types, operands, parsed, loc=anchor.location, ip=place)
        return op.results[0]


def _vector(shape: Sequence[int], element: object) -> str:
    return f"vector<{'x'.join(map(str, [*shape, element]))}>"


def _array(numbers: Iterable[int]) -> str:
    return f"array<i64{': ' if (listed := ', '.join(map(str, numbers))) else ''}{listed}>"
