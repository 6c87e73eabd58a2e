"""Matmuls that read their operands where they lie, and not from reshaped or scaled copies."""

from math import prod
from typing import NamedTuple

from iree_dispatch_py.graph.model import Node, Value
from iree_dispatch_py.ops.contraction import is_contraction, sums_products
from iree_dispatch_py.ops.description import describe
from iree_dispatch_py.ops.tensor import reassociation
from iree_dispatch_py.rewrites.matmuls import FEW_ROWS
from iree_dispatch_py.rewrites.rewrite import Rewrite
from iree_dispatch_py.rewriting.builder import Builder, Size, element_of
from iree_dispatch_py.rewriting.edits import is_plain_tensor
from iree_dispatch_py.rewriting.matching import Term, copy_of, number_in, term_of
from iree_dispatch_py.rewriting.scalars import add_product

_LEAST_SCALE = 2**-8
"""A scale above 1 could overflow on the side that it moves to, and a tiny one underflow."""


class _Factor(NamedTuple):
    size: int | None
    dim: int | None
    """Of the source. `None` stands for a broadcast."""


class _View(NamedTuple):
    """A tensor as `scale` times `source`. Each dimension is a product of factors other than 1."""

    source: Value
    dims: list[list[_Factor]]
    scale: float = 1.0


class _Views(NamedTuple):
    node: Node
    left: _View | None
    """`None` if it has to be split up like the right side."""
    right: _View


class MatmulOperands(Rewrite):
    """Heads that share their keys then read them once, and the keys' scale goes on the query."""

    name = "matmul-operands"

    def match(self, term: Term) -> _Views | None:
        node = term.node
        if node is None or not (is_contraction(node) and sums_products(node)):
            return None
        values = [use.value for use in node.operands]
        if not all(is_plain_tensor(each) and element_of(each) == "f32" for each in values):
            return None
        *reads, written = _loops(node)
        left, right = _view(values[0]), _view(values[1])
        shape = values[2].type.shape
        if number_in(values[2].handle) != 0 or set(shape) <= {1} or not any(right.dims):
            return None
        of_right = dict(zip(reads[1], right.dims, strict=True))
        if not set(written) <= {*reads[0], *reads[1]}:
            return None
        if not all(_can_be_split(fs, loop in reads[0]) for loop, fs in of_right.items()):
            return None
        rows = prod(
            n or FEW_ROWS + 1
            for loop, n in zip(written, shape, strict=True)
            if loop not in of_right
        )
        has_heads = any(len(of_right.get(loop, ())) > 1 for loop in written if loop in reads[0])
        is_dynamic = None in values[1].type.shape
        if not (has_heads and is_dynamic if right.scale == 1 else rows <= FEW_ROWS or is_dynamic):
            return None
        fits = left.scale == 1 and all(
            _can_be_split(factors, False) and _sizes(factors) == _sizes(of_right.get(loop, factors))
            for loop, factors in zip(reads[0], left.dims, strict=True)
        )
        shared = zip(reads[0], values[0].type.shape, strict=True)
        if any(
            size != values[1].type.shape[reads[1].index(n)] for n, size in shared if n in of_right
        ):
            return None
        return _Views(node, left if fits else None, right) if any(left.dims) else None

    def replace(self, match: _Views, variant: str, build: Builder) -> Value:
        node, left, right = match
        *reads, written = _loops(node)
        of_right = dict(zip(reads[1], right.dims, strict=True))
        left = left or _split(node.operand(0), [of_right.get(n) for n in reads[0]], right, build)
        rows = _squeezed(left.source, build)
        if right.scale != 1:
            rows = build.elementwise([rows], lambda x: x * right.scale)
        factors = of_right | dict(zip(reads[0], left.dims, strict=True))
        result = " ".join(f"d{loop}_{n}" for loop in written for n in range(len(factors[loop])))
        indexing = f"{_indices(left, reads[0])}, {_indices(right, reads[1])} -> {result}"
        operands = [rows, _squeezed(right.source, build)]
        product = build.generic(indexing, operands, add_product, init=0)
        for dim, count in enumerate(filter(None, (len(factors[loop]) for loop in written))):
            product = build.merged(product, dim, count)
        for dim in (dim for dim, loop in enumerate(written) if not factors[loop]):
            beside = min(dim, product.type.rank - 1)
            parts: list[Size] = [1, build.size(product, beside)]
            product = build.expanded(product, beside, parts if beside == dim else parts[::-1])
        return product


def _view(tensor: Value) -> _View:
    node, shape = tensor.producer, tensor.type.shape
    if copied := copy_of(tensor):
        inner = _view(copied[0])
        dims = dict(zip(copied[1].dims, inner.dims, strict=True))
        broadcast = ([_Factor(size, None)] * (size != 1) for size in shape)
        return inner._replace(dims=[dims.get(dim, each) for dim, each in enumerate(broadcast)])
    if node is not None and node.name == "tensor.collapse_shape":
        inner = _view(node.operand(0))
        return inner._replace(
            dims=[[f for d in g for f in inner.dims[d]] for g in reassociation(node)]
        )
    if node is not None and node.name == "tensor.expand_shape":
        inner, dims = _view(node.operand(0)), {}
        for factors, group in zip(inner.dims, reassociation(node), strict=True):
            if len(parts := [dim for dim in group if shape[dim] != 1]) > 1:
                break
            dims |= dict.fromkeys(parts, factors)
        else:
            return inner._replace(dims=[dims.get(dim, []) for dim in range(len(shape))])
    match term_of(tensor):
        case Term("arith.mulf", [Term(tensor=Value() as x, read=read), float(scale)]):
            written = node and describe(node).result_map(tensor.index)
            if read and read.is_identity and read == written and _LEAST_SCALE <= scale < 1:
                inner = _view(x)
                return inner._replace(scale=inner.scale * scale)
    return _itself(tensor)


def _itself(tensor: Value) -> _View:
    sizes = enumerate(tensor.type.shape)
    return _View(tensor, [[_Factor(size, dim)] * (size != 1) for dim, size in sizes])


def _can_be_split(factors: list[_Factor], may_broadcast: bool) -> bool:
    """Two equal products have the same factors only if just one is dynamic."""
    is_sized = all(f.dim is not None or (may_broadcast and f.size) for f in factors)
    return is_sized and _sizes(factors).count(None) < 2 and 0 not in _sizes(factors)


def _split(tensor: Value, like: list[list[_Factor] | None], other: _View, build: Builder) -> _View:
    """With each dimension as the factors that `other` has for it, if any."""
    for dim, factors in reversed(list(enumerate(like))):
        if factors:
            parts = [f.size or build.size(other.source, f.dim or 0) for f in factors]
            tensor = build.expanded(tensor, dim, parts)
    each = iter(_itself(tensor).dims)
    return _View(
        tensor, [[f for _ in range(len(fs or ()) or 1) for f in next(each)] for fs in like]
    )


def _squeezed(tensor: Value, build: Builder) -> Value:
    while 1 in tensor.type.shape:
        tensor = build.merged(tensor, max(0, tensor.type.shape.index(1) - 1), 2)
    return tensor


def _indices(view: _View, loops: tuple[int, ...]) -> str:
    """Into its source, once that is squeezed."""
    names = {
        factor.dim: f"d{loop}_{place}"
        for loop, factors in zip(loops, view.dims, strict=True)
        for place, factor in enumerate(factors)
    }
    return " ".join(names[dim] for dim in range(view.source.type.rank) if dim in names)


def _loops(node: Node) -> list[tuple[int, ...]]:
    return [each.dims for each in describe(node).operand_maps if each]


def _sizes(factors: list[_Factor]) -> list[int | None]:
    return [each.size for each in factors]
