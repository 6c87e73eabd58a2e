"""Short chains that IREE's own passes get wrong, and that single random ops seldom form."""

from functools import partial

from generator import aliasing, control, generics, linalg_ext, tensors
from generator.builder import Builder
from generator.operands import empty, index, mixed_sizes, operand
from generator.scalars import scalar
from generator.values import Dim, Tensor, Value, typed


def _on(b: Builder, x: Value, *steps: control.Step | None) -> Value:
    """Applies one of `steps`, if it is not `None`, to `x`."""
    if step := b.random.choice(steps):
        b.focus = x
        step(b)
    return b.results[-1] if step else x


def _keep(b: Builder, x: Value) -> None:
    """Has `x` returned, or read by another op."""
    b.used.discard(x)
    _on(b, x, None, None, generics.elementwise, generics.reduction)


def _product_into(b: Builder, total: Value, right: Value) -> None:
    left = operand(b, Tensor((total.shape[0], right.shape[0]), total.element))
    op = f"linalg.matmul ins({typed([left, right])}) outs({typed([total])}) -> {total.type}"
    b.emit(op, total.type)


def _accumulate(b: Builder) -> None:
    x = b.source([2])
    _product_into(b, x, operand(b, Tensor((b.dim(), x.shape[1]), x.element)))


def _insert_rows(b: Builder, x: Value, offset: str) -> Value:
    part = b.like(Tensor((Dim(1), *x.shape[1:]), x.element))
    place = f"[{', '.join([offset, *'0' * (x.rank - 1)])}] [{mixed_sizes(b, part.shape)}]"
    op = f"tensor.insert_slice {part} into {x}{place} {[1] * x.rank} : {part.type} into {x.type}"
    return b.emit(op, x.type)[0]


def _patch(b: Builder) -> None:
    x = b.source((1, 2, 3, 4))
    _insert_rows(b, x, str(b.random.randrange(x.shape[0].size)))


def _update(b: Builder, x: Value) -> None:
    scatter = partial(linalg_ext.scatter, into_source=True)
    _on(b, x, _patch, _patch, _accumulate, scatter, aliasing.insert, generics.in_place)


def updated_iota(b: Builder) -> None:
    type_ = Tensor(b.shape(2), b.element)
    terms = [lambda: (b.define(f"linalg.index {b.random.randrange(2)} : index"), "index")]
    if b.chance(0.3):
        captured = scalar(b, b.element)
        terms.append(lambda: (captured, b.element))
    [iota] = generics.generic(b, 2, [], [(empty(b, type_), range(2))], terms=terms)
    x = _on(b, iota, None, None, None, tensors.collapse, tensors.expand, aliasing.window)
    _update(b, x)
    if b.chance(0.3):
        _update(b, x)
    else:
        _keep(b, b.random.choice([iota, x]))


def partly_read(b: Builder) -> None:
    whole = _on(b, b.source([2]), generics.elementwise)
    _on(b, _on(b, whole, None, None, generics.elementwise), aliasing.shifted)
    _keep(b, whole)


def overwritten_input(b: Builder) -> None:
    """`a += left @ a[1::2]`"""
    x = b.source([2])
    rows = x.shape[0].size
    type_ = Tensor((Dim(rows // 2 or 1), x.shape[1]), x.element)
    place = f"[{min(1, rows - 1)}, 0] [{mixed_sizes(b, type_.shape)}] [2, 1]"
    odd = Value(b.define(f"tensor.extract_slice {x}{place} : {x.type} to {type_}"), type_)
    _product_into(b, x, odd)


def updated_in_a_loop(b: Builder) -> None:
    """Each of two rounds updates another row of a tensor from outside."""
    x = b.source([2], accept=lambda value: value.shape[0].size > 1)
    step, total = b.name(), Value(b.name(), x.type)
    head = f"scf.for {step} = {index(b, 0)} to {index(b, 2)} step {index(b, 1)}"
    head += f" iter_args({total} = {b.like(x.type)}) -> ({x.type}) {{"
    with b.nested() as body:
        parts = [(each, range(2)) for each in (total, _insert_rows(b, x, step))]
        b.write(f"scf.yield {typed(generics.generic(b, 2, parts, [(total, range(2))]))}")
    b.emit("\n".join([head, *body, "}"]), x.type)


def updated_after_a_branch(b: Builder) -> None:
    x = _on(b, b.source([2]), generics.elementwise)
    _update(b, _on(b, x, partial(control.conditional, step=generics.elementwise)))
    _keep(b, x)
