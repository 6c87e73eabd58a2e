"""Ops of IREE's LinalgExt dialect."""

from math import gcd

from generator.builder import Builder
from generator.flavours import Feature
from generator.generics import computed, generic
from generator.named import destination_style
from generator.operands import empty, index, init, operand
from generator.scalars import FLOATS, REALS, binary, combine, scalar
from generator.values import Dim, Tensor, Value, affine_map, commas, typed, types


def _emit_with_body(b: Builder, head: str, outs: list[Value], body: str) -> None:
    op = f"iree_linalg_ext.{head} outs({typed(outs)}) {{\n{body}\n}} -> {types(outs)}"
    b.emit(op, *(out.type for out in outs))


def _combiner(b: Builder, element: str, *, in_any_order: bool = False) -> str:
    new, old = b.name(), b.name()
    with b.nested() as body:
        if in_any_order:
            result = binary(b, "add", new, old, element)
        else:
            result = combine(b, new, old, element) if b.chance(0.5) else new
        b.write(f"iree_linalg_ext.yield {result} : {element}")
    return "\n".join([f"^bb0({new}: {element}, {old}: {element}):", *body])


def _comparator(b: Builder, element: str) -> str:
    left, right = b.name(), b.name()
    with b.nested() as body:
        greater = b.define(f"arith.cmpf ogt, {left}, {right} : {element}")
        b.write(f"iree_linalg_ext.yield {greater} : i1")
    return "\n".join([f"^bb0({left}: {element}, {right}: {element}):", *body])


def _indices(b: Builder, count: Dim, rows: Dim) -> Value:
    flat = b.flavour.has(Feature.ONLY_3_14) and b.chance(0.5)
    type_ = Tensor((count,) if flat else (count, Dim(1)), "i32")
    if b.runnable:
        return _valid_indices(b, type_, rows.size)
    return computed(b, type_) if b.chance(0.5) else b.like(type_)


def _valid_indices(b: Builder, type_: Tensor, rows: int) -> Value:
    """Each is below `rows`, and none comes twice unless there are more than that."""
    step = b.random.choice([n for n in range(1, rows + 2) if gcd(n, rows) == 1])
    first, count = b.random.randrange(rows), type_.shape[0]
    if not count.dynamic and b.chance(0.5):
        numbers = [(first + i * step) % rows for i in range(count.size)]
        elements = numbers if len(type_.shape) == 1 else [[number] for number in numbers]
        return Value(b.define(f"arith.constant dense<{elements}> : {type_}"), type_)

    def row() -> tuple[str, str]:
        formula = affine_map(1, [f"(d0 * {step} + {first}) mod {rows}"])
        return b.define(f"affine.apply {formula}({b.define('linalg.index 0 : index')})"), "index"

    loops = range(len(type_.shape))
    return b.use(generic(b, len(loops), [], [(empty(b, type_), loops)], terms=[row], exact=True)[0])


def scatter(b: Builder, *, into_source: bool = False) -> None:
    x = b.source((1, 2, 2, 3), REALS)
    rows = b.dim()
    if b.runnable and b.chance(0.5):
        rows = Dim(b.random.choice([rows.size // 2 or 1, rows.size * 2]), rows.dynamic)
    other = Tensor((rows, *x.shape[1:]), x.element)
    is_update = not into_source and b.chance(0.7)
    updates, original = (x, init(b, other, read=True)) if is_update else (b.like(other), x)
    inputs = typed([updates, _indices(b, updates.shape[0], original.shape[0])])
    collides = b.runnable and updates.shape[0].size > original.shape[0].size
    unique = "false" if collides else b.random.choice(["true", "false"])
    head = f"scatter dimension_map = [0] unique_indices({unique}) ins({inputs})"
    _emit_with_body(b, head, [original], _combiner(b, x.element, in_any_order=collides))


def gather(b: Builder) -> None:
    x = b.source((1, 2, 2, 3), REALS)
    count = b.dim()
    inputs = [x, _indices(b, count, x.shape[0])]
    out = init(b, Tensor((count, *x.shape[1:]), x.element), read=False)
    destination_style(b, "iree_linalg_ext.gather dimension_map = [0]", inputs, out)


def sort(b: Builder) -> None:
    x = b.source((1, 2, 2, 3), FLOATS)
    head = f"sort dimension({b.random.randrange(x.rank)})"
    out = x
    if b.flavour.has(Feature.ONLY_3_14):
        head, out = f"{head} ins({typed([x])})", init(b, x.type, read=False)
    _emit_with_body(b, head, [out], _comparator(b, x.element))


def scan(b: Builder) -> None:
    x = b.source((1, 2, 2, 3), REALS)
    at = b.random.randrange(x.rank)
    total = Tensor(x.shape[:at] + x.shape[at + 1 :], x.element)
    outs = [init(b, x.type, read=False), init(b, total, read=True)]
    head = f"scan dimension({at}) inclusive(true) ins({typed([x])})"
    _emit_with_body(b, head, outs, _combiner(b, x.element))


def topk(b: Builder) -> None:
    x = b.source((1, 2, 2, 3), FLOATS)
    shape = (*x.shape[:-1], Dim(1))
    outs = [init(b, Tensor(shape, element), read=True) for element in (x.element, "i32")]
    head = f"topk dimension({x.rank - 1}) ins({typed([x])})"
    _emit_with_body(b, head, outs, _comparator(b, x.element))


def arg_compare(b: Builder) -> None:
    x = b.source((1, 2, 2, 3), FLOATS)
    at = b.random.randrange(x.rank)
    shape = x.shape[:at] + x.shape[at + 1 :]
    outs = [init(b, Tensor(shape, element), read=True) for element in (x.element, "i32")]
    head = f"arg_compare dimension({at}) ins({typed([x])})"
    _emit_with_body(b, head, outs, _comparator(b, x.element))


def fft(b: Builder) -> None:
    real = b.like(Tensor((*b.shape(b.random.randint(0, 2)), Dim(8)), "f32"))
    parts = [real, operand(b, real.type)]
    op = f"iree_linalg_ext.fft ins({index(b, 1)} : index) outs({typed(parts)}) : {types(parts)}"
    b.emit(op, real.type, real.type)


def winograd_input(b: Builder) -> None:
    batch, channels = b.shape(2)
    x = computed(b, Tensor((batch, Dim(8), Dim(14), channels), "f32"))
    out = init(b, Tensor((Dim(8), Dim(8), batch, Dim(1), Dim(2), channels), "f32"), read=False)
    sizes = "output_tile_size(6) kernel_size(3) image_dimensions([1, 2])"
    destination_style(b, f"iree_linalg_ext.winograd.input_transform {sizes}", [x], out)


def attention(b: Builder) -> None:
    x = b.source([3], FLOATS)
    layouts = ["bmk", "bjk", "bjn"]
    main = b.random.choice(layouts)
    dims = {letter: b.dim() for letter in "bmkjn"} | dict(zip(main, x.shape, strict=True))

    def tensor(layout: str) -> Tensor:
        return Tensor(tuple(dims[letter] for letter in layout), x.element)

    values = [x if layout == main else operand(b, tensor(layout)) for layout in layouts]
    inputs = [(value.name, str(value.type)) for value in values]
    inputs.append((scalar(b, x.element), x.element))
    layouts.append("")
    if b.chance(0.5):
        inputs.append((computed(b, tensor("bmj")).name, str(tensor("bmj"))))
        layouts.append("bmj")
    online = b.flavour.has(Feature.ONLY_3_14) and b.chance(0.3)
    results = ["bmn", "bm", "bm"] if online else ["bmn"]
    outs = [init(b, tensor(layout), read=online) for layout in results]
    maps = commas(affine_map(5, map("bmkjn".index, layout)) for layout in layouts + results)
    names, input_types = zip(*inputs, strict=True)
    opening, closing = "<>" if b.flavour.has(Feature.ONLY_3_14) else "{}"
    head = f"{'online_' if online else ''}attention {opening}indexing_maps = [{maps}]{closing}"
    score = b.name()
    body = f"^bb0({score}: f32):\n  iree_linalg_ext.yield {score} : f32"
    _emit_with_body(b, f"{head} ins({commas(names)} : {commas(input_types)})", outs, body)
