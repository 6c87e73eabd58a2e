"""Writes the inner loop of a matmul or a reduction, where IREE's is slow.

- Pairs of `i16`: x86's `pmaddwd` multiplies two and adds them, but IREE widens each to `i32`.
- The last tile of a dynamic size: IREE masks each load and each product. Here the missing rows
  repeat the last one, and the missing columns are zeros.
- Packed weights: the next panel is fetched while this one is multiplied.
- A reduction or a dot product: IREE combines a vector's lanes in each step, and we do so once.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from iree_dispatch_py.bindings import Operation, Value, bindings_of
from iree_dispatch_py.bindings.affine import read_map
from iree_dispatch_py.bindings.operations import defining_op, descendants, parent_of
from iree_dispatch_py.schedules.vector_ops import (
    Emitter,
    accumulate,
    constant,
    keep_in_registers,
    long_sizes,
    vector_type,
)
from iree_dispatch_py.target import Target

_PMADDWD = {
    16: ("avx512bw", "llvm.x86.avx512.pmaddw.d.512"),
    8: ("avx2", "llvm.x86.avx2.pmadd.wd"),
    4: ("sse2", "llvm.x86.sse2.pmadd.wd"),
}
"""By the number of sums that it gives: the CPU's feature, and LLVM's name for it."""
_SAME_ELEMENTS = ("arith.extsi", "vector.shape_cast", "vector.broadcast")
_NAN, _INFINITY, _MINUS_INFINITY = "0x7FC00000", "0x7F800000", "0xFF800000"
_REDUCTIONS = {
    "add": ("arith.addf", "-0.0"),
    "maximumf": ("arith.maximumf", _MINUS_INFINITY),
    "minimumf": ("arith.minimumf", _INFINITY),
    "maxnumf": ("arith.maxnumf", _NAN),
    "minnumf": ("arith.minnumf", _NAN),
}
"""By kind: the op, and the `f32` that it ignores."""
_CACHE_LINE = 64
_TURNS = 2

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


class _Tile(NamedTuple):
    contract: Operation
    left: _Operand
    right: _Operand
    sizes: dict[int, int]
    result: Sequence[int]
    """The loops that it is not summed along."""

    @property
    def steps(self) -> list[int]:
        return [loop for loop in self.sizes if loop not in self.result]

    @property
    def elements(self) -> list[str]:
        values = self.left.memref, self.right.memref, self.contract.results[0]
        return [str(each.type.element_type) for each in values]

    def points(self, loops: Sequence[int]) -> Iterable[dict[int, int]]:
        indices = product(*(range(self.sizes[loop]) for loop in loops))
        return (dict(zip(loops, each, strict=True)) for each in indices)


def write_inner_loops(function: Operation, target: Target) -> None:
    names = "vector.contract", "vector.multi_reduction"
    for op in [op for op in descendants(function) if op.name in names]:
        if op.name == "vector.contract":
            _write_contraction(op, target)
        else:
            _reduce_by_lanes(op)


def _reduce_by_lanes(reduction: Operation) -> None:
    source, start = reduction.operands
    kind, replaced = str(reduction.attributes["kind"]).partition("<")[2][:-1], _with_mask(reduction)
    length = source.type.shape[-1]
    if kind not in _REDUCTIONS or str(source.type.element_type) != "f32":
        return
    if long_sizes(start) or long_sizes(source) != [length]:
        return
    name, neutral = _REDUCTIONS[kind]
    width = _power_of_two_from(length)

    def enter(emit: Emitter, start: Value) -> Value:
        return emit.splat(neutral, vector_type([width], "f32"))

    def combine(emit: Emitter, lanes: Value) -> Value:
        terms = source
        if replaced is not reduction:
            choices = [replaced.operands[0], terms, emit.splat(neutral, str(terms.type))]
            terms = emit.op("arith.select", choices, str(terms.type))
        terms = emit.op("vector.shape_cast", [terms], vector_type([length], "f32"))
        return emit.same(
            name, lanes, emit.with_slice(emit.splat(neutral, str(lanes.type)), 0, terms)
        )

    def leave(emit: Emitter, lanes: Value, start: Value) -> Value:
        kept = vector_type([*getattr(start.type, "shape", ()), width], "f32")
        return _reduced(emit, kind, emit.op("vector.shape_cast", [lanes], kept), start)

    accumulate(replaced, start, enter, combine, leave)


def _reduced(emit: Emitter, kind: str, lanes: Value, start: Value) -> Value:
    """Along the last dimension, by halves."""
    while (width := lanes.type.shape[-1]) % 2 == 0:
        halves = (emit.slice(lanes, first, width // 2) for first in (0, width // 2))
        lanes = emit.same(_REDUCTIONS[kind][0], *halves)
    last = {"kind": f"#vector.kind<{kind}>", "reduction_dims": f"array<i64: {lanes.type.rank - 1}>"}
    return emit.op("vector.multi_reduction", [lanes, start], str(start.type), **last)


def _with_mask(op: Operation) -> Operation:
    holder = parent_of(op)
    return holder if holder is not None and holder.name == "vector.mask" else op


def _power_of_two_from(size: int) -> int:
    """LLVM takes any other vector apart, element by element, between the steps of a loop."""
    return 1 << (size - 1).bit_length()


def _write_contraction(contract: Operation, target: Target) -> None:
    ir = bindings_of(contract).ir
    maps = [read_map(ir, each.value).dims for each in contract.attributes["indexing_maps"]]
    if not maps[2] or "add" not in str(contract.attributes["kind"]):
        return
    sizes = {
        loop: size
        for loops, value in zip(maps, contract.operands, strict=True)
        for loop, size in zip(loops, value.type.shape, strict=True)
    }
    left, right = (_operand(contract.operands[n], maps[n]) for n in (0, 1))
    if left and right:
        if maps[2][-1] in left.dims:
            left, right = right, left
        tile = _Tile(contract, left, right, sizes, maps[2])
        depth = [loop for loop in tile.steps if sizes[loop] > 1]
        if (
            tile.elements == ["f32"] * 3
            and len(depth) == 1
            and all(_are_last(x, depth) for x in (left, right))
        ):
            _write_dot_products(tile, *depth)
        else:
            _write_outer_products(tile, target)


def _write_dot_products(tile: _Tile, depth: int) -> None:
    contract, left, right, sizes, rows = tile
    if {*left.limits, *right.limits} - set(rows):
        return
    width = sizes[depth]

    def enter(emit: Emitter, start: Value) -> Value:
        return emit.splat("-0.0", vector_type([*start.type.shape, width], "f32"))

    def add(emit: Emitter, total: Value) -> Value:
        for row in tile.points(rows):
            x, w = (_load(emit, each, row, [width]) for each in (left, right))
            sums = emit.same("vector.fma", x, w, emit.row(total, row.values()))
            total = emit.with_row(total, row.values(), sums)
        return total

    def leave(emit: Emitter, total: Value, start: Value) -> Value:
        return _reduced(emit, "add", total, start)

    accumulate(_with_mask(contract), contract.operands[2], enter, add, leave)


def _write_outer_products(tile: _Tile, target: Target) -> None:
    contract, left, right, sizes, (*rows, lane) = tile
    elements, steps, points = tile.elements, tile.steps, tile.points
    if lane in left.dims or left.limits.keys() - rows or right.limits.keys() - {lane}:
        return
    pair = [loop for loop in steps if sizes[loop] == 2 and _are_last(left, [loop])]
    usable = (n for n, (feature, _) in _PMADDWD.items() if feature in {"sse2", *target.features})
    lanes = next((n for n in usable if sizes[lane] % n == 0 and 4 * n <= target.vector_bytes), 0)
    if elements == ["i16", "i16", "i32"] and pair and lanes and not right.limits:
        steps.remove(*pair)
    elif elements == ["f32"] * 3:
        pair = []
    else:
        return
    if not _are_last(right, [lane, *pair]):
        return
    replaced = _with_mask(contract)
    width = _power_of_two_from(sizes[lane]) if right.limits else sizes[lane]
    padded = vector_type([*(sizes[row] for row in rows), width], elements[2])

    def enter(emit: Emitter, start: Value) -> Value:
        return (
            start if width == sizes[lane] else emit.with_slice(emit.splat("0.0", padded), 0, start)
        )

    def add(emit: Emitter, total: Value) -> Value:
        if left.dims.keys() & rows:  # One row has no work to hide a fetch behind.
            _fetch_next_panel(emit, right, steps, parent_of(replaced))
        sums = [emit.row(total, row.values()) for row in points(rows)]
        for step in points(steps):
            for number, row in enumerate(points(rows)):
                x = _load(emit, left, step | row, [2] if pair else [])
                w = _load(emit, right, step | row, [width, 2] if pair else [width])
                if pair:
                    sums[number] = _add_pairs(emit, x, w, sums[number], lanes)
                else:
                    x = emit.op("vector.broadcast", [x], str(w.type))
                    sums[number] = emit.same("vector.fma", x, w, sums[number])
        for row, each in zip(points(rows), sums, strict=True):
            total = emit.with_row(total, row.values(), each)
        return total

    def leave(emit: Emitter, total: Value, start: Value) -> Value:
        return total if width == sizes[lane] else emit.slice(total, 0, sizes[lane])

    keep_in_registers(replaced, contract.operands[2])
    accumulate(replaced, contract.operands[2], enter, add, leave)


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
    if [n for n in shape if n > 1] != long_sizes(op.results[0]):
        return None
    long = [loop for loop, size in zip(loops, shape, strict=True) if size > 1]
    axes = dict(zip((a for a, size in enumerate(read_shape) if size > 1), long, strict=True))
    limits = {}
    if len(op.operands) > op.operands[0].type.rank + 2:
        mask = defining_op(op.operands[len(op.operands) - 1])
        while mask is not None and mask.name == "vector.shape_cast":
            mask = defining_op(mask.operands[0])
        if mask is None or mask.name != "vector.create_mask":
            return None
        if long_sizes(mask.results[0]) != long_sizes(op.results[0]):
            return None
        masked = iter(long)
        for size, limit in zip(mask.results[0].type.shape, mask.operands, strict=True):
            loop = next(masked) if size > 1 else -1
            if constant(limit) != size:
                limits[loop] = limit
    return _Operand(op, {loop: order.dims[axis] for axis, loop in axes.items()}, limits)


def _are_last(operand: _Operand, loops: Sequence[int]) -> bool:
    rank = operand.memref.type.rank
    return [operand.dims.get(loop) for loop in loops] == list(range(rank - len(loops), rank))


def _load(emit: Emitter, operand: _Operand, point: Point, shape: list[int]) -> Value:
    """The memref's last dimensions as a vector of this shape, or else one element."""
    memref, *rest = operand.read.operands
    indices, element = rest[: memref.type.rank], memref.type.element_type
    for loop in sorted(operand.dims.keys() & point):
        offset, dim = emit.index(point[loop]), operand.dims[loop]
        if loop in operand.limits:
            last = emit.same("arith.subi", operand.limits[loop], emit.index(1))
            offset = emit.same("arith.minsi", offset, last)
        indices[dim] = emit.same("arith.addi", indices[dim], offset)
    if not shape:
        return emit.op("memref.load", [memref, *indices], str(element))
    masks = [
        emit.op("vector.create_mask", [limit], vector_type(shape, "i1"))
        for loop, limit in operand.limits.items()
        if loop not in point
    ]
    loops = [f"d{dim}" for dim in range(len(indices))]
    attributes = {
        "in_bounds": f"[{', '.join(['true'] * len(shape))}]",
        "operandSegmentSizes": f"array<i32: 1, {len(indices)}, 1, {len(masks)}>",
        "permutation_map": f"affine_map<({', '.join(loops)}) -> "
        f"({', '.join(loops[-len(shape) :])})>",
    }
    # Whatever lies in a register's other lanes could be a denormal number, which is slow.
    zero = f"{0.0 if str(element) == 'f32' else 0} : {element}"
    operands = [memref, *indices, emit.op("arith.constant", [], str(element), value=zero), *masks]
    return emit.op("vector.transfer_read", operands, vector_type(shape, element), **attributes)


def _add_pairs(emit: Emitter, x: Value, w: Value, total: Value, lanes: int) -> Value:
    shorts, words = vector_type([2 * lanes], "i16"), vector_type([lanes], "i32")
    word = emit.op("vector.bitcast", [x], "vector<1xi32>")
    repeated = emit.op("vector.bitcast", [emit.op("vector.broadcast", [word], words)], shorts)
    flat = emit.op("vector.shape_cast", [w], vector_type([2 * total.type.shape[0]], "i16"))
    call = {
        "intrin": f'"{_PMADDWD[lanes][1]}"',
        "op_bundle_sizes": "array<i32>",
        "operandSegmentSizes": "array<i32: 2, 0>",
    }
    products = total
    for start in range(0, total.type.shape[0], lanes):
        operands = [repeated, emit.slice(flat, 2 * start, 2 * lanes)]
        part = emit.op("llvm.call_intrinsic", operands, words, **call)
        products = emit.with_slice(products, start, part)
    return emit.same("arith.addi", total, products)


def _fetch_next_panel(
    emit: Emitter, weights: _Operand, steps: Sequence[int], loop: Operation | None
) -> None:
    """The tiles that read a panel take turns, since a burst of fetches would stall the first."""
    if loop is None or loop.name != "scf.for" or len(loop.results) != 1:
        return
    if len(steps) != 1 or steps[0] not in weights.dims:
        return
    (memref, *rest), dim = weights.read.operands, weights.dims[steps[0]]
    whole, (unrolled, *row) = memref, long_sizes(weights.read.results[0])
    while (view := defining_op(whole)) is not None and view.name == "memref.subview":
        whole = view.operands[0]
    depth = loop.operands[1]
    if not row or whole.type.shape[-len(row) :] != row or constant(depth) is None:
        return
    indices, ahead = rest[: memref.type.rank], depth
    if (tiles := parent_of(loop)) is not None and tiles.name == "scf.for":
        tile = emit.same("arith.divui", tiles.regions[0].blocks[0].arguments[0], tiles.operands[2])
        ahead = emit.same("arith.addi", depth, emit.same("arith.remui", tile, emit.index(_TURNS)))
    first = emit.same("arith.addi", indices[dim], ahead)
    to_level_2 = {"isWrite": "false", "isDataCache": "true", "localityHint": "2 : i32"}
    for step, column in product(range(0, unrolled, _TURNS), range(0, row[0], _CACHE_LINE // 4)):
        indices[dim] = emit.same("arith.addi", first, emit.index(step))
        indices[-len(row)] = emit.index(column)
        emit.op("memref.prefetch", [memref, *indices], None, **to_level_2)
