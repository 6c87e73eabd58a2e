"""A transposed convolution, without the products of the zeros that spread its image out."""

from typing import NamedTuple

from iree_dispatch_py.graph.model import Node, Value
from iree_dispatch_py.ops.contraction import sums_products
from iree_dispatch_py.ops.description import describe
from iree_dispatch_py.ops.fields import integers
from iree_dispatch_py.ops.windows import Window, dims_in_order, window_of
from iree_dispatch_py.rewrites.images import Image
from iree_dispatch_py.rewrites.rewrite import Rewrite
from iree_dispatch_py.rewriting.builder import Builder, element_of
from iree_dispatch_py.rewriting.generics import can_be_restated
from iree_dispatch_py.rewriting.matching import Term, number_in
from iree_dispatch_py.rewriting.scalars import Scalar, add_product


class _Axis(NamedTuple):
    """The pixels are at `offset + stride * i`. A result's phase is its position modulo `stride`."""

    offset: int
    stride: int
    taps: int
    pixels: int
    results: int

    @property
    def blocks(self) -> int:
        """Each has a result of every phase."""
        return -(-self.results // self.stride)

    @property
    def before(self) -> int:
        """How many pixels a block reads before the one of its own number."""
        return self.offset // self.stride

    @property
    def span(self) -> int:
        """How many it reads in all."""
        return max(0, (self.stride + self.taps - 2 - self.offset) // self.stride) + self.before + 1

    @property
    def after(self) -> int:
        return max(0, self.blocks + self.span - 1 - self.before - self.pixels)

    def tap(self, pixel: Scalar, phase: Scalar) -> Scalar:
        return (pixel - self.before) * self.stride + self.offset - phase


class _Spread(NamedTuple):
    node: Node
    window: Window
    image: Value
    order: list[int]
    """The image's dimensions, as NHWC."""
    axes: list[_Axis]


class TransposedConvolution(Rewrite):
    """One small convolution gives the results of all phases as channels, which are interleaved."""

    name = "transposed-convolution"

    def match(self, term: Term) -> _Spread | None:
        if (node := term.node) is None or (window := window_of(node)) is None:
            return None
        roles = window.batch, window.axes, window.inputs, window.outputs, window.depth
        if [len(role) for role in roles] != [1, 2, 1, 1, 0] or not can_be_restated(node):
            return None
        if not sums_products(node) or any(element_of(u.value) != "f32" for u in node.operands):
            return None
        spread = node.operand(0).producer
        if spread is None or spread.name != "tensor.insert_slice":
            return None
        if len(spread.operands) != 2 + (not window.sizes[window.batch[0]]):
            return None  # An offset or a stride is dynamic, or another size than the batch.
        image, read = spread.operand(0), describe(node).operand_maps[0]
        if number_in(spread.operand(1).handle) != 0 or image.type.rank != 4 or read is None:
            return None
        order = dims_in_order(read, [*window.batch, *window.positions, *window.inputs])
        offsets, strides = (list(integers(spread, f"static_{n}")) for n in ("offsets", "strides"))
        if any(image.type.shape[d] != node.operand(0).type.shape[d] for d in order[::3]):
            return None
        if not window.has_static_positions or None in (image.type.shape[d] for d in order[1:]):
            return None
        if min(strides) < 1 or max(strides[dim] for dim in order[1:3]) == 1:
            return None
        if image.type.shape[order[0]] is None and not _has_whole_batch(spread, order[0]):
            return None
        if any(axis.stride != 1 or axis.dilation != 1 for axis in window.axes):
            return None
        sizes, shape = window.sizes, image.type.shape
        axes = [
            _Axis(offsets[dim], strides[dim], sizes[a.tap], shape[dim] or 0, sizes[a.position])
            for dim, a in zip(order[1:3], window.axes, strict=True)
        ]
        return _Spread(node, window, image, order, axes)

    def replace(self, match: _Spread, variant: str, build: Builder) -> Value:
        node, window, image, order, (y, x) = match
        _, filter_map, written = (each for each in describe(node).operand_maps if each)
        loops = [*window.batch, *window.positions, *window.outputs]
        result_order, outputs = dims_in_order(written, loops), window.sizes[loops[-1]]
        count, *_ = shape = [build.size(node.operand(2), dim) for dim in result_order]
        image = build.transposed(image, order)
        low, high = [0, y.before, x.before, 0], [0, y.after, x.after, 0]
        image = build.padded(image, low, high, 0) if any(low + high) else image
        filter_order = dims_in_order(filter_map, [*window.taps, *window.inputs, *window.outputs])
        taps = Image.unpadded(build.transposed(node.operand(1), filter_order), build)
        channels = taps.source.type.shape[2] or 0

        def weight(at: dict[str, Scalar]) -> Scalar:
            place = [y.tap(at["r"], at["p"]), x.tap(at["s"], at["q"]), at["c"], at["f"]]
            return taps.read(place, overruns=(0, 1))

        sizes = {"r": y.span, "s": x.span, "c": channels, "p": y.stride, "q": x.stride}
        weights = build.merged(build.tabulated(sizes | {"f": outputs}, "f32", weight), 3)
        blocks = build.fill(0, [count, y.blocks, x.blocks, y.stride * x.stride * outputs], "f32")
        indexing = "n h+r w+s c, r s c f -> n h w f"
        blocks = build.generic(indexing, [image, weights], add_product, init=blocks)
        blocks = build.expanded(blocks, 3, [y.stride, x.stride, outputs])
        result = build.generic("n h w p q f -> n h p w q f", [blocks])
        result = build.cropped(build.merged(build.merged(result, 3, 2), 1, 2), shape)
        if number_in(node.operand(2).handle) != 0:
            bias = build.transposed(node.operand(2), result_order)
            result = build.elementwise([result, bias], lambda total, term: total + term)
        return build.transposed(result, [result_order.index(dim) for dim in range(4)])


def _has_whole_batch(spread: Node, dim: int) -> bool:
    """Whether the zeros are for just as many images as are put among them."""
    fill = spread.operand(1).producer
    zeros = fill.operand(1).producer if fill and fill.name == "linalg.fill" else None
    is_first = integers(spread, "static_offsets")[dim] == 0
    return (
        is_first
        and zeros is not None
        and [use.value for use in zeros.operands] == [spread.operand(2)]
    )
