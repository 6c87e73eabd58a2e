"""A 3 by 3 convolution by Winograd's minimal filtering, with a quarter of the products.

Each 6 by 6 tile of the image is transformed, multiplied by the transformed filter, and transformed
back into 4 by 4 results. See Lavin and Gray, "Fast Algorithms for Convolutional Neural Networks".

Integers take 4 by 4 tiles for 2 by 2 results, which is exact and has 4/9 of the products.
"""

from math import prod
from typing import NamedTuple

import numpy as np

from iree_dispatch_py.graph.model import Value
from iree_dispatch_py.rewrites.images import Image
from iree_dispatch_py.rewriting.builder import Builder, Size, element_of
from iree_dispatch_py.rewriting.scalars import Scalar, add_product

_TAPS = 3
_POINTS = (0, 0.75, -0.75, 1.5, -1.5)
"""With these the rounding error is twice a plain sum's. With 0, 1 and 2 it is up to ten times."""


def _powers(count: int) -> np.ndarray:
    """The last row is the point at infinity."""
    return np.vstack([np.vander(_POINTS, count, increasing=True), np.eye(count)[-1]])


_SCALES = np.array([[prod(p - q for q in _POINTS if q != p)] for p in _POINTS] + [[1]])


class _Method(NamedTuple):
    of_image: np.ndarray
    of_filter: np.ndarray
    back: np.ndarray

    @property
    def tile(self) -> int:
        return len(self.back)


_METHODS = {
    "f32": _Method(
        (np.linalg.inv(_powers(6)).T * _SCALES).round(9), _powers(_TAPS) / _SCALES, _powers(4).T
    ),
    # The filter's matrix is doubled, which makes it whole, and the results 4 times too large.
    "i16": _Method(
        np.array([[1, 0, -1, 0], [0, 1, 1, 0], [0, -1, 1, 0], [0, 1, 0, -1]]),
        np.array([[2, 0, 0], [1, 1, 1], [1, -1, 1], [0, 0, 2]]),
        np.array([[1, 1, 1, 0], [0, 1, -1, -1]]),
    ),
}


def tiles_of(size: int, element: str) -> int:
    return -(-size // _METHODS[element].tile)


def is_exact(pixel: int, weight: int, channels: int) -> bool:
    """For `i16` operands up to these magnitudes. A sum on the way to the result may wrap around."""
    return max(4 * pixel, 9 * weight) < 2**15 and 4 * 9 * channels * pixel * weight < 2**31


def convolve(image: Image, filter_: Value, count: Size, shape: list[int], build: Builder) -> Value:
    """`image` is NHWC, `filter_` is HWCF, and the result has `count` images of this shape."""
    height, width, outputs = shape
    method = _METHODS[element := element_of(filter_)]
    tile, span, channels = method.tile, len(method.of_image), filter_.type.shape[2] or 0
    rows, columns = tiles_of(height, element), tiles_of(width, element)
    matrix = build.table(method.of_image, element)

    def down(at: dict[str, Scalar]) -> Scalar:
        images = count if isinstance(count, int) else 0
        overruns = image.overrun_by([images, rows * tile + _TAPS - 1, padded_width, channels])
        places = ([at["n"], at["row"] * tile + n, at["x"], at["c"]] for n in range(span))
        return _weighted(matrix, at["a"], [image.read(place, overruns) for place in places])

    def across(at: dict[str, Scalar]) -> Scalar:
        xs = (at["column"] * tile + n for n in range(span))
        places = ([at["n"], at["row"], at["a"], x, at["c"]] for x in xs)
        return _weighted(matrix, at["b"], [half.read(place) for place in places])

    padded_width = columns * tile + _TAPS - 1
    sizes = {"n": count, "row": rows, "a": span, "x": padded_width, "c": channels}
    half = Image.unpadded(build.stored(build.tabulated(sizes, element, down)), build)
    sizes = {"a": span, "b": span, "n": count, "row": rows, "column": columns, "c": channels}
    tiles = build.stored(build.tabulated(sizes, element, across))
    tiles = build.merged(build.merged(tiles, 2, 3), 0, 2)
    of_filter = build.table(np.kron(method.of_filter, method.of_filter), element)
    operands = [of_filter, build.merged(filter_, 0, 2)]
    weights = build.generic("ab tap, tap c f -> ab c f", operands, add_product, init=0)
    wide = "i32" if element == "i16" else element
    sums = build.generic(
        "ab t c, ab c f -> ab t f", [tiles, weights], add_product, init=0, element=wide
    )
    sums = build.stored(build.expanded(sums, 1, [count, rows, columns]))
    if element == "i16":
        return _integers_back(sums, [count, *shape], build)
    back = build.table(np.einsum("ia,jb->ijab", method.back, method.back).reshape(tile, tile, -1))
    indexing = "i j ab, ab n row column f -> n row i column j f"
    result = build.generic(indexing, [back, sums], add_product, init=0)
    result = build.merged(build.merged(result, 3, 2), 1, 2)
    return build.cropped(result, [count, height, width, outputs])


def _weighted(matrix: Value, row: Scalar, terms: list[Scalar]) -> Scalar:
    first, *others = (row.extract(matrix, [row, row.like(n)]) * x for n, x in enumerate(terms))
    return sum(others, first)


def _integers_back(sums: Value, sizes: list[Size], build: Builder) -> Value:
    """Result `i` of a tile has only the terms `i` to `i + 2`, so this is no matmul."""
    tiles, back = Image.unpadded(sums, build), _METHODS["i16"].back
    signs = build.table(np.array([back[0, :_TAPS], back[1, 1:]]), "i32")

    def result(at: dict[str, Scalar]) -> Scalar:
        (row, i), (column, j) = (
            (at[n].op("arith.shrui", 1), at[n].op("arith.andi", 1)) for n in "hw"
        )

        def across(a: Scalar) -> Scalar:
            places = ([a * 4 + j + b, at["n"], row, column, at["f"]] for b in range(_TAPS))
            return _weighted(signs, j, list(map(tiles.read, places)))

        return _weighted(signs, i, [across(i + a) for a in range(_TAPS)]).op("arith.shrsi", 2)

    return build.tabulated(dict(zip("nhwf", sizes, strict=True)), "i32", result)
