"""Convolutions and pools with their channels last, where vectors can run along them."""

from math import prod
from typing import NamedTuple

from iree_dispatch_py.bindings.affine import IndexingMap
from iree_dispatch_py.graph.model import Node, Value
from iree_dispatch_py.ops.contraction import sums_products, sums_short_products
from iree_dispatch_py.ops.description import describe
from iree_dispatch_py.ops.windows import Window, dims_in_order, window_of
from iree_dispatch_py.rewrites import winograd
from iree_dispatch_py.rewrites.images import Image
from iree_dispatch_py.rewrites.ranges import greatest_magnitude
from iree_dispatch_py.rewrites.rewrite import Rewrite
from iree_dispatch_py.rewriting.builder import Builder, Size, element_of, static_shape
from iree_dispatch_py.rewriting.generics import can_be_restated
from iree_dispatch_py.rewriting.matching import Term, number_in
from iree_dispatch_py.rewriting.scalars import Scalar, add_product
from iree_dispatch_py.target import Target

_FEW_CHANNELS = 16
_FEW_TILES = 12
"""With fewer, Winograd waits for its weights, which are four times as large."""
_CACHED_WEIGHTS = 64 << 10
"""A direct convolution reads its weights with a stride, which is quick only from a near cache."""


class _Sliding(NamedTuple):
    node: Node
    window: Window

    def count(self, loops: list[int]) -> int:
        return prod(self.window.sizes[loop] for loop in loops)

    def sizes(self, loops: list[int], build: Builder) -> list[Size]:
        init, written = self.node.operand(2), self.maps[2].dims
        return [self.window.sizes[n] or build.size(init, written.index(n)) for n in loops]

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
        has_channels = not (is_pool and window.batch) or window.sizes[window.batch[-1]] > 0
        is_plane = len(window.axes) == 2 and window.has_static_positions and has_channels
        is_known = is_dense or (is_plane and (is_pool or is_depthwise))
        return _Sliding(term.node, window) if is_known else None

    def variants(self, match: _Sliding, target: Target) -> list[str]:
        window = match.window
        if not window.inputs:
            return ["direct"]
        if match.count(window.taps) == 1 or window.depth or len(window.axes) != 2:
            return ["im2col"]
        if not window.has_static_positions:
            return ["im2col"]
        channels, outputs = match.count(window.inputs), match.count(window.outputs)
        weights = match.count(window.taps) * channels * outputs
        is_direct = channels < _FEW_CHANNELS or weights <= _CACHED_WEIGHTS
        plain = ["direct", "im2col"] if is_direct else ["im2col", "direct"]
        steps = [(axis.stride, axis.dilation, window.sizes[axis.tap]) for axis in window.axes]
        fits = steps == [(1, 1, 3)] * 2 and len(window.batch) == 1
        if (element := element_of(match.node.operand(0))) == "i16":
            pixel, weight = (greatest_magnitude(match.node.operand(n)) for n in (0, 1))
            plain, fits = ["im2col"], fits and winograd.is_exact(pixel, weight, channels)
        if not fits:
            return plain
        tiles = prod(winograd.tiles_of(window.sizes[loop], element) for loop in window.positions)
        is_large = tiles * (match.count(window.batch) or 1) >= _FEW_TILES
        is_wide = min(channels, outputs) >= 2 * _FEW_CHANNELS and channels % 8 == outputs % 16 == 0
        return ["winograd", *plain] if is_large and is_wide else [*plain, "winograd"]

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
        if variant == "winograd":
            result = _winograd(match, loops, build)
        else:
            shape, element = match.sizes(loops, build), element_of(node.results[0])
            if is_sum or start is not None:
                init = build.fill(0 if is_sum else start or 0, shape, element)
            else:
                init = build.transposed(node.operand(2), order)
            result = (_direct if variant == "direct" else _im2col)(match, loops, init, build)
        if is_sum and start != 0:  # A bias is added while the sum is in registers.
            bias = build.transposed(node.operand(2), order)
            result = build.elementwise([result, bias], lambda total, term: total + term)
        return build.transposed(result, [order.index(dim) for dim in range(len(order))])


def _direct(match: _Sliding, parallel: list[int], init: Value, build: Builder) -> Value:
    node, window = match
    image_map, filter_map, _ = match.maps
    image_order = dims_in_order(image_map, [*parallel, *window.inputs])
    image = Image.of(node.operand(0), image_order, build)
    shape = build.sizes(node.operand(0))
    slid = [dim for dim, expr in enumerate(image_map.results) if not isinstance(expr, int)]
    # IREE drops a loop of size 1, and then fails on any rows that the window does not reach.
    for dim, axis in zip(slid, window.axes, strict=True):
        if window.sizes[axis.position] == 1 or window.sizes[axis.tap] == 1:
            steps = (axis.position, axis.stride), (axis.tap, axis.dilation)
            shape[dim] = 1 + sum((window.sizes[loop] - 1) * step for loop, step in steps)
    sizes, padded = {dim: shape[dim] for dim in image_order}, image.source
    if image.fill is not None or static_shape(sizes.values()) != padded.type.shape:
        padded = _gather(image, sizes, [{dim: 1} for dim in sizes], build)
    filter_order = dims_in_order(filter_map, [*window.taps, *window.inputs, *parallel])
    filter_ = build.transposed(node.operand(1), filter_order)
    filter_ = filter_ if filter_ is node.operand(1) else build.stored(filter_)
    inputs = [
        (padded, _reordered(image_map, image_order)),
        (filter_, _reordered(filter_map, filter_order)),
    ]
    result = IndexingMap(image_map.loops, tuple(parallel))
    return build.restated(node, [*parallel, *window.taps, *window.inputs], inputs, (init, result))


def _winograd(match: _Sliding, parallel: list[int], build: Builder) -> Value:
    node, window = match
    image_map, filter_map, _ = match.maps
    image = Image.of(node.operand(0), dims_in_order(image_map, [*parallel, *window.inputs]), build)
    order = dims_in_order(filter_map, [*window.taps, *window.inputs, *window.outputs])
    (count,), shape = match.sizes(parallel[:1], build), [window.sizes[n] for n in parallel[1:]]
    return winograd.convolve(image, build.transposed(node.operand(1), order), count, shape, build)


def _im2col(match: _Sliding, parallel: list[int], init: Value, build: Builder) -> Value:
    node, window = match
    image_map, filter_map, _ = match.maps
    rows, summed = [*window.batch, *window.positions, *window.depth], [*window.taps, *window.inputs]
    read = [*rows, *window.inputs]
    image = Image.of(node.operand(0), dims_in_order(image_map, read), build)
    patches, whole = image.source, tuple(window.sizes[loop] or None for loop in read)
    is_whole = window.has_static_positions and whole == patches.type.shape
    if image.fill is not None or match.count(window.taps) > 1 or not is_whole:
        slides = {a.position: {a.position: a.stride, a.tap: a.dilation} for a in window.axes}
        sizes = dict(zip([*rows, *summed], match.sizes([*rows, *summed], build), strict=True))
        indices = [slides.get(loop, {loop: 1}) for loop in read]
        patches = build.merged(_gather(image, sizes, indices, build), len(rows))
    filter_order = dims_in_order(filter_map, [*window.depth, *summed, *window.outputs])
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
    image: Image, sizes: dict[int, Size], indices: list[dict[int, int]], build: Builder
) -> Value:
    """A tensor with the loops of `sizes`. Each index into the image sums loops times factors."""

    def end(index: dict[int, int]) -> int:
        """Along a dynamic size the op stays in its image, which `Image` has padded."""
        lengths = [size or 0 for size in static_shape(sizes[loop] for loop in index)]
        steps = zip(lengths, index.values(), strict=True)
        return 1 + sum((size - 1) * n for size, n in steps) if all(lengths) else 0

    overruns = image.overrun_by(list(map(end, indices)))

    def read(at: dict[str, Scalar]) -> Scalar:
        terms = ([at[f"d{loop}"] * n for loop, n in index.items()] for index in indices)
        return image.read([sum(others, first) for first, *others in terms], overruns)

    named = {f"d{loop}": size for loop, size in sizes.items()}
    return build.stored(build.tabulated(named, element_of(image.source), read))


def _reordered(map_: IndexingMap, order: list[int]) -> IndexingMap:
    return IndexingMap(map_.loops, tuple(map_.results[dim] for dim in order))
