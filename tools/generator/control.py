"""Ops that hold other ops, and branches between blocks."""

from collections.abc import Callable

from generator.builder import Builder
from generator.generics import computed
from generator.operands import dynamic_sizes, index
from generator.values import Tensor, Value, commas, typed

Step = Callable[[Builder], None]


def _body(b: Builder, step: Step, type_: Tensor, carried: Value | None = None) -> list[str]:
    """The lines of an scf region that yields a value of `type_`."""
    with b.nested() as lines:
        b.results.extend([carried] if carried else [])
        outer = len(b.results)
        for _ in range(b.random.randint(1, 3)):
            step(b)
        fitting = [value for value in b.results[outer:] if value.type == type_]
        result = b.use(fitting[-1]) if fitting else computed(b, type_)
        b.write(f"scf.yield {typed([result])}")
    return lines


def loop(b: Builder, step: Step) -> None:
    x = b.source()
    trips = b.shared_argument("index", 2) if b.chance(0.5) else index(b, 2)
    carried = Value(b.name(), x.type)
    head = f"scf.for {b.name()} = {index(b, 0)} to {trips} step {index(b, 1)}"
    head += f" iter_args({carried} = {x}) -> ({x.type}) {{"
    b.emit("\n".join([head, *_body(b, step, x.type, carried), "}"]), x.type)


def conditional(b: Builder, step: Step) -> None:
    x = b.source()
    b.focus = x
    head = f"scf.if {b.shared_argument('i1')} -> ({x.type}) {{"
    then = _body(b, step, x.type)
    otherwise = _body(b, step, x.type) if b.chance(0.4) else [f"  scf.yield {typed([x])}"]
    b.emit("\n".join([head, *then, "} else {", *otherwise, "}"]), x.type)


def existing_region(b: Builder, step: Step) -> None:
    """In generic form, which bindings without the flow dialect read too."""
    with b.nested() as lines:
        outer = len(b.results)
        while len(b.results) == outer:
            step(b)
        result = b.results[-1]
        b.write(f'"flow.return"({result}) : ({result.type}) -> ()')
    sizes = dynamic_sizes(b, result.shape)
    head = f'"flow.dispatch.region"({commas(sizes)})'
    head += f" <{{operandSegmentSizes = array<i32: {len(sizes)}, 0>}}> ({{"
    tail = f"}}, {{}}) : ({commas(['index'] * len(sizes))}) -> {result.type}"
    b.emit("\n".join([head, *lines, tail]), result.type)


def branch(b: Builder, step: Step) -> None:
    """Ends the block. On the way to the next lies a block that may be unreachable."""
    x = b.source()
    side, join = (b.name().replace("%", "^") for _ in range(2))
    if b.chance(0.7):
        b.write(f"cf.cond_br {b.shared_argument('i1')}, {side}, {join}({typed([x])})")
    else:
        b.write(f"cf.br {join}({typed([x])})")
    with b.nested() as lines:
        step(b)
        b.write(f"cf.br {join}({typed([b.like(x.type)])})")
    joined = Value(b.name(), x.type)
    b.lines += [f"{side}:", *lines, f"{join}({joined}: {x.type}):"]
    b.results.append(joined)
