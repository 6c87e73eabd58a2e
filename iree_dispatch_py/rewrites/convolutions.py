"""Convolutions and pools with their channels last, where vectors can run along them."""

from math import prod
from typing import NamedTuple

from iree_dispatch_py.bindings.affine import Expr, IndexingMap
from iree_dispatch_py.graph.model import Node, Value
from iree_dispatch_py.ops.contraction import sums_products, sums_short_products
from iree_dispatch_py.ops.description import describe
from iree_dispatch_py.ops.windows import Window, window_of
from iree_dispatch_py.rewrites.rewrite import Rewrite
from iree_dispatch_py.rewriting.builder import Builder, Scalar, add_product, element_of
from iree_dispatch_py.rewriting.generics import can_be_restated
from iree_dispatch_py.rewriting.matching import Term, number_in, padding_of
from iree_dispatch_py.target import Target

_FEW_CHANNELS = 16
_CACHED_WEIGHTS = 64 << 10
"""A direct convolution reads its weights with a stride, which is quick only from a near cache."""


class _Sliding(NamedTuple):
    node: Node
    window: Window

    def count(self, loops: list[int]) -> int:
        return prod(self.window.sizes[loop] for loop in loops)

    @property
    def maps(self) -> list[IndexingMap]:
        return [each for each in describe(self.node).operand_maps if each]


class Convolution(Rewrite):
    """`direct` keeps the op. `im2col` copies each window into a row, and leaves a matmul."""

    name = "convolution"

    def match(self, term: Term) -> _Sliding | None:
        if term.node is None or (window := window_of(term.node)) is None:
            return None
        if sums_short_products(term.node):
            is_dense = len(window.inputs) == len(window.outputs) == 1
            return _Sliding(term.node, window) if is_dense and can_be_restated(term.node) else None
        if any(element_of(use.value) != "f32" for use in term.node.operands):
            return None
        is_pool = not (window.inputs or window.outputs or window.depth)
        is_dense = len(window.inputs) == len(window.outputs) == 1 and sums_products(term.node)
        is_depthwise = len(window.depth) == 1 and not (window.inputs or window.outputs)
        if not can_be_restated(term.node):
            return None
        is_known = is_dense or (len(window.axes) == 2 and (is_pool or is_depthwise))
        return _Sliding(term.node, window) if is_known else None

    def variants(self, match: _Sliding, target: Target) -> list[str]:
        window = match.window
        if not window.inputs:
            return ["direct"]
        if match.count(window.taps) == 1 or window.depth or len(window.axes) != 2:
            return ["im2col"]
        if sums_short_products(match.node):
            return ["im2col"]
        channels = match.count(window.inputs)
        weights = match.count([*window.taps, *window.inputs, *window.outputs])
        is_direct = channels < _FEW_CHANNELS or weights <= _CACHED_WEIGHTS
        return ["direct", "im2col"] if is_direct else ["im2col", "direct"]

    def replace(self, match: _Sliding, variant: str, build: Builder) -> Value:
        node, window = match
        batch = window.batch
        if not (window.inputs or window.depth) and batch:  # A pool's channels look like a batch.
            *batch, channel = batch
            loops = [*batch, *window.positions, channel]
        else:
            loops = [*batch, *window.positions, *window.depth, *window.outputs]
        order = [match.maps[2].dims.index(loop) for loop in loops]
        start = number_in(node.operand(2).handle)
        is_sum = sums_products(node) or sums_short_products(node)
        if start is None and not is_sum:
            init = build.transposed(node.operand(2), order)
        else:
            init = build.fill(
                start or 0, [window.sizes[loop] for loop in loops], element_of(node.results[0])
            )
        result = (_direct if variant == "direct" else _im2col)(match, loops, init, build)
        if start is None and is_sum:  # A bias is added while the sum is in registers.
            bias = build.transposed(node.operand(2), order)
            result = build.elementwise([result, bias], lambda total, term: total + term)
        return build.transposed(result, [order.index(dim) for dim in range(len(order))])


def _direct(match: _Sliding, parallel: list[int], init: Value, build: Builder) -> Value:
    node, window = match
    image_map, filter_map, _ = match.maps
    image_order = _in_order(image_map, [*parallel, *window.inputs])
    image, low, padding = _padded_source(node.operand(0))
    shape = [size or 0 for size in node.operand(0).type.shape]
    slid = [dim for dim, expr in enumerate(image_map.results) if not isinstance(expr, int)]
    # IREE drops a loop of size 1, and then fails on any rows that the window does not reach.
    for dim, axis in zip(slid, window.axes, strict=True):
        if window.sizes[axis.position] == 1 or window.sizes[axis.tap] == 1:
            steps = (axis.position, axis.stride), (axis.tap, axis.dilation)
            shape[dim] = 1 + sum((window.sizes[loop] - 1) * step for loop, step in steps)
    if padding is None and tuple(shape) == image.type.shape:
        image = build.stored(build.transposed(image, image_order))
    else:
        sizes = {f"d{dim}": shape[dim] for dim in image_order}
        indices = [[(f"d{dim}", 1)] for dim in range(len(shape))]
        image = _gather(image, image_order, low, padding, sizes, indices, build)
    filter_order = _in_order(filter_map, [*window.taps, *window.inputs, *parallel])
    filter_ = build.transposed(node.operand(1), filter_order)
    filter_ = filter_ if filter_ is node.operand(1) else build.stored(filter_)
    inputs = [
        (image, _reordered(image_map, image_order)),
        (filter_, _reordered(filter_map, filter_order)),
    ]
    result = IndexingMap(image_map.loops, tuple(parallel))
    return build.restated(node, [*parallel, *window.taps, *window.inputs], inputs, (init, result))


def _im2col(match: _Sliding, parallel: list[int], init: Value, build: Builder) -> Value:
    node, window = match
    image_map, filter_map, _ = match.maps
    rows, summed = [*window.batch, *window.positions, *window.depth], [*window.taps, *window.inputs]
    image, low, padding = _padded_source(node.operand(0))
    order = _in_order(image_map, [*rows, *window.inputs])
    whole = [match.count([loop]) for loop in (*rows, *window.inputs)]
    if (
        padding is None
        and match.count(window.taps) == 1
        and whole == [image.type.shape[d] for d in order]
    ):
        patches = build.stored(build.transposed(image, order))
    else:
        slides = {
            a.position: [(f"d{a.position}", a.stride), (f"d{a.tap}", a.dilation)]
            for a in window.axes
        }
        leading = (_leading_loop(expr, rows + window.inputs) for expr in image_map.results)
        indices = [slides.get(loop, [(f"d{loop}", 1)]) for loop in leading]
        sizes = {f"d{loop}": window.sizes[loop] for loop in (*rows, *summed)}
        patches = build.merged(
            _gather(image, order, low, padding, sizes, indices, build), len(rows)
        )
    filter_order = _in_order(filter_map, [*window.depth, *summed, *window.outputs])
    weights = build.merged(
        build.transposed(node.operand(1), filter_order), len(window.depth), len(summed)
    )

    def names(loops: list[int]) -> str:
        return " ".join(f"d{loop}" for loop in loops)

    indexing = (
        f"{names(rows)} k, {names(window.depth)} k {names(window.outputs)} -> {names(parallel)}"
    )
    return build.generic(indexing, [patches, weights], add_product, init=init)


def _gather(
    image: Value,
    order: list[int],
    low: list[int],
    padding: float | None,
    sizes: dict[str, int],
    indices: list[list[tuple[str, int]]],
    build: Builder,
) -> Value:
    """Reads the padded image, whose index in each dimension is a sum of loops times factors."""
    source = build.stored(build.transposed(image, order))

    def read(loops: dict[str, Scalar]) -> Scalar:
        inside, tests = [], []
        for dim in order:
            first, *others = (loops[loop] * factor for loop, factor in indices[dim])
            index, size = sum(others, first) - low[dim], image.type.shape[dim] or 0
            reach = sum((sizes[loop] - 1) * factor for loop, factor in indices[dim]) - low[dim]
            if low[dim] or reach >= size:
                # A position before the image is a huge number when it is read without a sign.
                tests.append(index.is_below(size))
                index = index.op("arith.minui", size - 1)
            inside.append(index)
        value = inside[0].extract(source, inside)
        for test in tests:
            value = test.select(value, padding or 0)
        return value

    return build.stored(build.tabulated(sizes, element_of(image), read))


def _padded_source(image: Value) -> tuple[Value, list[int], float | None]:
    """What was padded, by how much in front, and with what; or the image itself and `None`."""
    if padding := padding_of(image):
        return padding.source, padding.low, padding.value
    return image, [0] * image.type.rank, None


def _leading_loop(expr: Expr, loops: list[int]) -> int:
    """The one of `loops` that the index holds."""
    if isinstance(expr, int):
        return expr if expr in loops else -1
    return -1 if len(expr) == 2 else max(_leading_loop(side, loops) for side in expr[1:])


def _in_order(map_: IndexingMap, loops: list[int]) -> list[int]:
    """An operand's dimensions, sorted as their loops are."""
    places = [loops.index(_leading_loop(expr, loops)) for expr in map_.results]
    return sorted(range(len(places)), key=places.__getitem__)


def _reordered(map_: IndexingMap, order: list[int]) -> IndexingMap:
    return IndexingMap(map_.loops, tuple(map_.results[dim] for dim in order))
