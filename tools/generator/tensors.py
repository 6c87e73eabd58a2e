"""Ops that move elements about: pads, slices, reshapes, concatenation and casts."""

from generator.builder import Builder
from generator.operands import (
    dim_of,
    fill,
    first_element,
    index,
    init,
    mixed_sizes,
    operand,
)
from generator.scalars import scalar
from generator.values import Dim, Shape, Tensor, commas, types

_RANKS = (1, 2, 2, 2, 3, 4)


def _replaced(shape: Shape, at: int, *dims: Dim, count: int = 1) -> Shape:
    return (*shape[:at], *dims, *shape[at + count :])


def pad(b: Builder) -> None:
    x = b.source(_RANKS)
    low, high, shape = list[int | str](), list[int](), list[Dim]()
    for dim in x.shape:
        before, after = b.random.choice([(0, 0), (1, 1), (0, 2)])
        hidden = b.chance(0.08)
        as_value = index if b.chance(0.08) else lambda b, n: b.shared_argument("index", n)
        low.append(as_value(b, before) if hidden else before)
        high.append(after)
        shape.append(Dim(dim.size + before + after, dim.dynamic or hidden))
    type_ = Tensor(tuple(shape), x.element)
    lines = [
        f"tensor.pad {x} low[{commas(low)}] high{high} {{",
        f"^bb0({commas(f'{b.name()}: index' for _ in shape)}):",
        f"  tensor.yield {scalar(b, x.element)} : {x.element}",
        f"}} : {x.type} to {type_}",
    ]
    b.emit("\n".join(lines), type_)


def extract_slice(b: Builder) -> None:
    x = b.source(_RANKS, accept=lambda value: value.has_elements)
    at = b.random.randrange(x.rank)
    length = min(x.shape[at].size, b.random.randint(1, 4))
    taken = Dim(length, x.shape[at].dynamic and b.chance(0.5))
    sizes = _replaced(x.shape, at, taken)
    offsets = [x.shape[at].size - length if i == at else 0 for i in range(x.rank)]
    reduced = taken == Dim(1) and b.chance(0.5)
    type_ = Tensor(_replaced(x.shape, at) if reduced else sizes, x.element)
    window = f"{offsets} [{mixed_sizes(b, sizes)}] {[1] * x.rank}"
    b.emit(f"tensor.extract_slice {x}{window} : {x.type} to {type_}", type_)


def insert_slice(b: Builder) -> None:
    x = b.source(_RANKS, accept=lambda value: value.has_elements)
    at = b.random.randrange(x.rank)
    dim = x.shape[at]
    if dim.size > 1 and b.chance(0.25):
        part, whole = operand(b, Tensor(_replaced(x.shape, at, Dim(1)), x.element)), x
    else:
        type_ = Tensor(_replaced(x.shape, at, Dim(dim.size + 2, dim.dynamic)), x.element)
        part, whole = x, fill(b, type_) if b.chance(0.7) else init(b, type_, read=True)
    offsets = [int(i == at) for i in range(x.rank)]
    window = f"{offsets} [{mixed_sizes(b, part.shape)}] {[1] * x.rank}"
    op = f"tensor.insert_slice {part} into {whole}{window} : {part.type} into {whole.type}"
    b.emit(op, whole.type)


def _groups(rank: int, at: int) -> list[list[int]]:
    """The reassociation that joins dimension `at` with the next."""
    return [[i, i + 1] if i == at else [i] for i in range(rank) if i != at + 1]


def collapse(b: Builder) -> None:
    x = b.source((2, 3, 3, 4, 5))
    at = b.random.randrange(x.rank - 1)
    outer, inner = x.shape[at : at + 2]
    joined = Dim(outer.size * inner.size, outer.dynamic or inner.dynamic)
    type_ = Tensor(_replaced(x.shape, at, joined, count=2), x.element)
    b.emit(f"tensor.collapse_shape {x} {_groups(x.rank, at)} : {x.type} into {type_}", type_)


def expand(b: Builder) -> None:
    x = b.source((1, 2, 2, 3))
    at = b.random.randrange(x.rank)
    dim = x.shape[at]
    factor = 1 if dim.size % 2 else 2
    shape = _replaced(x.shape, at, Dim(dim.size // factor, dim.dynamic), Dim(factor))
    type_ = Tensor(shape, x.element)
    layout = f"{_groups(x.rank + 1, at)} output_shape [{mixed_sizes(b, shape)}]"
    b.emit(f"tensor.expand_shape {x} {layout} : {x.type} into {type_}", type_)


def concat(b: Builder) -> None:
    x = b.source(_RANKS)
    at = b.random.randrange(x.rank)
    parts = [x, operand(b, x.type)]
    type_ = Tensor(
        _replaced(x.shape, at, Dim(2 * x.shape[at].size, x.shape[at].dynamic)), x.element
    )
    b.emit(f"tensor.concat dim({at}) {commas(parts)} : ({types(parts)}) -> {type_}", type_)


def cast(b: Builder) -> None:
    x = b.source(_RANKS)
    name, source = x.name, str(x.type)
    if not b.runnable and b.chance(0.15):
        source = f"tensor<*x{x.element}>"
        name = b.define(f"tensor.cast {x} : {x.type} to {source}")
    type_ = Tensor(tuple(Dim(dim.size, b.chance(0.5)) for dim in x.shape), x.element)
    b.emit(f"tensor.cast {name} : {source} to {type_}", type_)


def extract(b: Builder) -> None:
    x = b.source()
    b.scalars.append((first_element(b, x), x.element))


def measure(b: Builder) -> None:
    """A `tensor.dim`, which leaves its operand the end of a chain."""
    ranked = [value for value in b.results if value.rank]
    x = b.random.choice(ranked[-3:]) if ranked else b.source(_RANKS)
    out_of_range = not b.runnable and b.chance(0.02)
    b.scalars.append(
        (dim_of(b, x, x.rank if out_of_range else b.random.randrange(x.rank)), "index")
    )
