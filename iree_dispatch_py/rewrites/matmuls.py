"""Matmuls whose right side is packed into the panels that a register tile reads."""

from typing import NamedTuple

from iree_dispatch_py.bindings.affine import IndexingMap
from iree_dispatch_py.graph.model import Node, Value
from iree_dispatch_py.ops.contraction import is_contraction, sums_products
from iree_dispatch_py.ops.description import describe
from iree_dispatch_py.rewrites.rewrite import Rewrite
from iree_dispatch_py.rewriting.builder import Builder, element_of
from iree_dispatch_py.rewriting.matching import Term, before_copies, number_in
from iree_dispatch_py.target import Target

_WHOLE = "whole"


class _Matmul(NamedTuple):
    node: Node
    weights: Value
    read: IndexingMap
    """How the op's loops index `weights`."""
    column: int
    """The loop along the last dimension of the result."""


class PackedMatmul(Rewrite):
    """A variant is the width of a panel, or `whole`. IREE packs constants while it compiles."""

    name = "packed-matmul"

    def match(self, term: Term) -> _Matmul | None:
        node = term.node
        if node is None or not (is_contraction(node) and sums_products(node)):
            return None
        types = [use.value.type for use in node.operands]
        if any(element_of(use.value) != "f32" for use in node.operands) or not all(
            each.is_tensor and all(each.shape) for each in types
        ):
            return None
        left, right, result = (each for each in describe(node).operand_maps if each)
        weights, read = before_copies(node.operand(1), right)
        if not result.dims or (column := result.dims[-1]) in left.dims or column not in read.dims:
            return None
        if not {*left.dims, *read.dims} >= set(range(result.loops)):
            return None  # Only a broadcast gave some loop its size.
        return _Matmul(node, weights, read, column)

    def variants(self, match: _Matmul, target: Target) -> list[str]:
        columns, lanes = match.node.results[0].type.shape[-1] or 0, target.vector_bytes // 4 or 4
        widths = [str(n * lanes) for n in (2, 1) if columns % (n * lanes) == 0]
        return [*widths, _WHOLE]

    def replace(self, match: _Matmul, variant: str, build: Builder) -> Value:
        node, weights, read, column = match
        left, _, result = (each for each in describe(node).operand_maps if each)

        def names(loops: tuple[int, ...], split: str = "panel lane") -> str:
            return " ".join(split if loop == column else f"d{loop}" for loop in loops)

        batch = tuple(loop for loop in read.dims if loop in result.dims and loop != column)
        summed = tuple(loop for loop in left.dims if loop in read.dims and loop not in result.dims)
        summed += tuple(loop for loop in read.dims if loop not in (*batch, *summed, column))
        panels = f"{names(batch)} panel {names(summed)} lane"
        width = node.results[0].type.shape[-1] or 0 if variant == _WHOLE else int(variant)
        split = build.split(weights, read.dims.index(column), width)
        packed = build.stored(build.generic(f"{names(read.dims)} -> {panels}", [split]))
        init = node.operand(2)
        start, shape = number_in(init.handle), [size or 0 for size in init.type.shape]
        sizes = [*shape[:-1], shape[-1] // width, width]
        indexing = f"{names(left.dims)}, {panels} -> {names(result.dims)}"
        zeros = build.fill(start or 0.0, sizes, "f32")
        product = build.generic(
            indexing, [node.operand(0), packed], lambda x, w, t: t + x * w, init=zeros
        )
        product = build.merged(product, len(shape) - 1)
        return (
            product if start is not None else build.elementwise([product, init], lambda p, b: p + b)
        )
