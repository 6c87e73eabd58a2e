"""Matmuls whose right side is packed into the panels that a register tile reads."""

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

from iree_dispatch_py.bindings.affine import IndexingMap
from iree_dispatch_py.graph.model import Node, Value
from iree_dispatch_py.ops.contraction import is_contraction, sums_products, sums_short_products
from iree_dispatch_py.ops.description import describe, loop_ranges
from iree_dispatch_py.rewrites.rewrite import OFF, Rewrite
from iree_dispatch_py.rewriting.builder import Builder, element_of
from iree_dispatch_py.rewriting.edits import is_plain_tensor
from iree_dispatch_py.rewriting.matching import Term, before_copies, is_constant, number_in
from iree_dispatch_py.rewriting.scalars import add_product
from iree_dispatch_py.target import Target

FEW_ROWS = 16
"""They do not repay packing the right side in each call."""
_WHOLE = "whole"
_AS_IT_LIES = "none"
"""It suits narrow columns. One row reads a table that is tied to the embedding as quickly."""
_NARROW = 128
"""So few columns, such as a head's, stay in a near cache without being packed."""
_VECTORS = (2, 1)
"""In the width of a panel, the likeliest first."""


class _Matmul(NamedTuple):
    node: Node
    weights: Value
    read: IndexingMap
    """How the op's loops index `weights`."""
    column: int
    """The loop along the last dimension of the result."""


class PackedMatmul(Rewrite):
    """A variant is a panel's width, `whole` or `none`. IREE packs constants while it compiles."""

    name = "packed-matmul"

    def match(self, term: Term) -> _Matmul | None:
        node = term.node
        if node is None or not is_contraction(node):
            return None
        is_f32 = sums_products(node) and all(element_of(u.value) == "f32" for u in node.operands)
        if not (is_f32 or sums_short_products(node)):
            return None
        if not all(is_plain_tensor(use.value) for use in node.operands):
            return None
        left, right, result = (each for each in describe(node).operand_maps if each)
        weights, read = before_copies(node.operand(1), right)
        if not result.dims or (column := result.dims[-1]) in left.dims or column not in read.dims:
            return None
        if not {*left.dims, *read.dims} >= set(range(result.loops)):
            return None  # Only a broadcast gave some loop its size.
        columns = weights.type.shape[read.dims.index(column)]
        if columns != node.results[0].type.shape[-1] or columns == 0:
            return None
        # A dynamic size gets one panel, which is new only if the columns were not last.
        is_new = columns or (is_f32 and read.dims[-1] != column)
        return _Matmul(node, weights, read, column) if is_new else None

    def variants(self, match: _Matmul, target: Target) -> list[str]:
        columns, lanes = match.node.results[0].type.shape[-1] or 0, target.vector_bytes // 4 or 4
        widths = [str(n * lanes) for n in _VECTORS if columns and columns % (n * lanes) == 0]
        sizes = enumerate(loop_ranges(match.node))
        rows = prod(size or FEW_ROWS + 1 for loop, size in sizes if loop not in match.read.dims)
        if sums_short_products(match.node):
            return [*widths, _WHOLE]
        is_once = is_constant(match.weights)
        is_wasted = is_constant(match.node.operand(0)) if is_once else rows <= FEW_ROWS
        is_wasted |= bool(columns) and not widths and None in match.node.results[0].type.shape
        has_columns_last = match.read.dims[-1] == match.column
        is_narrow = 0 < columns <= _NARROW and None in match.weights.type.shape and not is_wasted
        if is_narrow if has_columns_last else is_once and rows == 1:
            return [_AS_IT_LIES, *widths]
        return [*[OFF] * is_wasted, *widths, _WHOLE]

    def replace(self, match: _Matmul, variant: str, build: Builder) -> Value:
        node, weights, read, column = match
        left, _, result = (each for each in describe(node).operand_maps if each)
        rows, init = node.operand(0), node.operand(2)
        batch = [loop for loop in read.dims if loop in result.dims and loop != column]
        summed = [loop for loop in left.dims if loop in read.dims and loop not in result.dims]
        summed += [loop for loop in read.dims if loop not in (*batch, *summed, column)]
        if variant == _AS_IT_LIES:
            inputs = [(rows, left), (build.stored(weights), read)]
            return build.restated(node, range(result.loops), inputs, (init, result))
        if init.type.shape[-1] is None:
            order = (*batch, *summed, column)
            panel = build.stored(build.transposed(weights, list(map(read.dims.index, order))))
            inputs = [(rows, left), (panel, IndexingMap(read.loops, order))]
            return build.restated(node, range(result.loops), inputs, (init, result))
        width = (init.type.shape[-1] or 0) if variant == _WHOLE else int(variant)
        names = {loop: f"d{loop}" for loop in range(result.loops)}

        def indices(loops: Sequence[int]) -> str:
            return " ".join(names[loop] for loop in loops)

        panels = f"{indices(batch)} panel {indices(summed)} lane"
        splits = {column: (width, "panel lane")}
        if _has_pairs(node, weights, read):
            paired = left.dims[-1]
            splits[paired], panels = (2, f"d{paired} pair"), f"{panels} pair"
            rows = _in_pairs(rows, build)
        for loop in sorted(splits, key=read.dims.index, reverse=True):
            inner, names[loop] = splits[loop]
            weights = build.split(weights, read.dims.index(loop), inner)
        packed = build.stored(build.generic(f"{indices(read.dims)} -> {panels}", [weights]))
        start, (*outer, columns) = number_in(init.handle), build.sizes(init)
        assert isinstance(columns, int)
        zeros = build.fill(start or 0, [*outer, columns // width, width], element_of(init))
        indexing = f"{indices(left.dims)}, {panels} -> {indices(result.dims)}"
        product = build.merged(
            build.generic(indexing, [rows, packed], add_product, init=zeros), len(outer)
        )
        return (
            product if start is not None else build.elementwise([product, init], lambda p, b: p + b)
        )


def _has_pairs(node: Node, weights: Value, read: IndexingMap) -> bool:
    """x86 multiplies two neighbouring pairs of `i16`, and adds the products, in one step."""
    left, _, result = (each for each in describe(node).operand_maps if each)
    if not (sums_short_products(node) and left.dims):
        return False
    depth, loop = node.operand(0).type.shape[-1], left.dims[-1]
    if depth is None or loop in result.dims or loop not in read.dims:
        return False
    return depth % 2 == 0 and weights.type.shape[read.dims.index(loop)] == depth


def _in_pairs(rows: Value, build: Builder) -> Value:
    """IREE would carry a `tensor.expand_shape` up to the embeddings, and spoil their gather."""
    *outer, depth = build.sizes(rows)
    assert isinstance(depth, int)
    sizes = [*outer, depth // 2, 2]
    values = [build.constant(n, "index") if isinstance(n, int) else n for n in sizes]
    shape = build.op("tensor.from_elements", values, build.tensor_type([len(sizes)], "index"))
    return build.op("tensor.reshape", [rows, shape], build.tensor_type(sizes, "i16"))
