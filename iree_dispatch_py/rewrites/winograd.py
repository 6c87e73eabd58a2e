"""A 3 by 3 convolution by Winograd's minimal filtering, with a quarter of the products.

Each 6 by 6 tile of the image is transformed, multiplied by the transformed filter, and transformed
back into 4 by 4 results. See Lavin and Gray, "Fast Algorithms for Convolutional Neural Networks".
"""

from math import prod

import numpy as np

from iree_dispatch_py.graph.model import Value
from iree_dispatch_py.rewrites.images import Image
from iree_dispatch_py.rewriting.builder import Builder, Size
from iree_dispatch_py.rewriting.scalars import Scalar, add_product

TILE = 4
_TAPS = 3
_SPAN = TILE + _TAPS - 1
_POINTS = (0, 0.75, -0.75, 1.5, -1.5)
"""With these the rounding error is twice a plain sum's. With 0, 1 and 2 it is up to ten times."""


def _powers(count: int) -> np.ndarray:
    """The last row is the point at infinity."""
    return np.vstack([np.vander(_POINTS, count, increasing=True), np.eye(count)[-1]])


_SCALES = np.array([[prod(p - q for q in _POINTS if q != p)] for p in _POINTS] + [[1]])
_OF_IMAGE = (np.linalg.inv(_powers(_SPAN)).T * _SCALES).round(9)
_OF_FILTER = _powers(_TAPS) / _SCALES
_BACK = _powers(TILE).T


def tiles_of(size: int) -> int:
    return -(-size // TILE)


def convolve(image: Image, filter_: Value, count: Size, shape: list[int], build: Builder) -> Value:
    """`image` is NHWC, `filter_` is HWCF, and the result has `count` images of this shape."""
    height, width, outputs = shape
    rows, columns, channels = tiles_of(height), tiles_of(width), filter_.type.shape[2] or 0
    matrix = build.table(_OF_IMAGE)

    def weighted(row: Scalar, terms: list[Scalar]) -> Scalar:
        first, *others = (row.extract(matrix, [row, row.like(n)]) * x for n, x in enumerate(terms))
        return sum(others, first)

    def down(at: dict[str, Scalar]) -> Scalar:
        images = count if isinstance(count, int) else 0
        overruns = image.overrun_by([images, rows * TILE + _TAPS - 1, padded_width, channels])
        places = ([at["n"], at["row"] * TILE + n, at["x"], at["c"]] for n in range(_SPAN))
        return weighted(at["a"], [image.read(place, overruns) for place in places])

    def across(at: dict[str, Scalar]) -> Scalar:
        xs = (at["column"] * TILE + n for n in range(_SPAN))
        places = ([at["n"], at["row"], at["a"], x, at["c"]] for x in xs)
        return weighted(at["b"], [half.read(place) for place in places])

    padded_width = columns * TILE + _TAPS - 1
    sizes = {"n": count, "row": rows, "a": _SPAN, "x": padded_width, "c": channels}
    half = Image.unpadded(build.stored(build.tabulated(sizes, "f32", down)), build)
    sizes = {"a": _SPAN, "b": _SPAN, "n": count, "row": rows, "column": columns, "c": channels}
    tiles = build.stored(build.tabulated(sizes, "f32", across))
    tiles = build.merged(build.merged(tiles, 2, 3), 0, 2)
    operands = [build.table(np.kron(_OF_FILTER, _OF_FILTER)), build.merged(filter_, 0, 2)]
    weights = build.generic("ab tap, tap c f -> ab c f", operands, add_product, init=0)
    sums = build.generic("ab t c, ab c f -> ab t f", [tiles, weights], add_product, init=0)
    sums = build.stored(build.expanded(sums, 1, [count, rows, columns]))
    back = build.table(np.einsum("ia,jb->ijab", _BACK, _BACK).reshape(TILE, TILE, -1))
    indexing = "i j ab, ab n row column f -> n row i column j f"
    result = build.generic(indexing, [back, sums], add_product, init=0)
    result = build.merged(build.merged(result, 3, 2), 1, 2)
    return build.cropped(result, [count, height, width, outputs])
