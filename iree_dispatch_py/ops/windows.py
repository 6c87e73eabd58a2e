"""Reads the roles of the loops of a convolution or a pool from its indexing maps."""

from dataclasses import dataclass
from typing import NamedTuple

from iree_dispatch_py.bindings.affine import Expr, IndexingMap
from iree_dispatch_py.graph.model import Node
from iree_dispatch_py.ops.convolution import has_convolution_maps
from iree_dispatch_py.ops.description import describe, loop_ranges


class Axis(NamedTuple):
    """The image is read at `position * stride + tap * dilation`. Those two are loops."""

    position: int
    stride: int
    tap: int
    dilation: int


@dataclass(frozen=True)
class Window:
    """Each field but `sizes` lists loops."""

    batch: list[int]
    axes: list[Axis]
    depth: list[int]
    """In the image, the filter and the result: the groups, or a depthwise op's channels."""
    inputs: list[int]
    outputs: list[int]
    """These two are channels."""
    sizes: list[int]
    """Of each loop. A dynamic one is 0, and is a batch or a position."""

    @property
    def positions(self) -> list[int]:
        return [axis.position for axis in self.axes]

    @property
    def has_static_positions(self) -> bool:
        return all(self.sizes[loop] for loop in self.positions)

    @property
    def taps(self) -> list[int]:
        return [axis.tap for axis in self.axes]


def window_of(node: Node) -> Window | None:
    """`None` unless it slides a window over an image, with static taps and channels."""
    if (
        not node.name.startswith("linalg.")
        or len(node.operands) != 3
        or not has_convolution_maps(node)
    ):
        return None
    image, filter_, result = (each for each in describe(node).operand_maps if each)
    if node.operand(1).type.dynamic_dims or any(0 in use.value.type.shape for use in node.operands):
        return None
    axes = []
    for expr in image.results:
        if not isinstance(expr, int) and len(expr) == 3:
            first, second = sorted(
                map(_scaled, expr[1:]), key=lambda term: term[0] not in result.dims
            )
            axes.append(Axis(*first, *second))
    if not all(a.position in result.dims and a.tap not in result.dims for a in axes):
        return None
    shared = [loop for loop in image.dims if loop in result.dims]
    depth = [loop for loop in shared if loop in filter_.dims]
    positions = [axis.position for axis in axes]
    sizes = [size or 0 for size in loop_ranges(node)]
    for use, map_ in zip(node.operands, (image, filter_, result), strict=True):
        for index, size in zip(map_.results, use.value.type.shape, strict=True):
            loop = index if isinstance(index, int) else _leading_loop(index, positions)
            if loop >= 0 and (size is None) != (not sizes[loop]):
                return None  # Only some of its operands know this size.
    return Window(
        batch=[loop for loop in shared if loop not in depth],
        axes=axes,
        depth=depth,
        inputs=[loop for loop in image.dims if loop not in result.dims],
        outputs=[loop for loop in result.dims if loop not in (*shared, *positions)],
        sizes=sizes,
    )


def dims_in_order(map_: IndexingMap, loops: list[int]) -> list[int]:
    """An operand's dimensions, sorted as their loops are."""
    places = [loops.index(_leading_loop(expr, loops)) for expr in map_.results]
    return sorted(range(len(places)), key=places.__getitem__)


def _leading_loop(expr: Expr, loops: list[int]) -> int:
    """The one of `loops` that the index holds."""
    if isinstance(expr, int):
        return expr if expr in loops else -1
    return -1 if len(expr) == 2 else max(_leading_loop(side, loops) for side in expr[1:])


def _scaled(term: Expr) -> tuple[int, int]:
    match term:
        case ("*", int(loop), ("constant", int(factor))):
            return loop, factor
    assert isinstance(term, int)  # The maps of an op that is verified have no symbols.
    return term, 1
