"""Puts steps together into a function."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random

from generator.builder import Builder
from generator.flavours import Feature, Flavour
from generator.scalars import literal
from generator.steps import top_level_step
from generator.values import Argument, commas

MIN_STEPS = 3
MAX_STEPS = 10
_ALIASING_STEPS = 2, 4
_MAX_RESULTS = 25
_MAX_RESULTS_FOR_IREES_BACK_END = 3
"""Each kernel takes time to build, and one that cannot be built wastes the whole program."""


@dataclass(frozen=True)
class Program:
    """A function, after the globals that it alone uses."""

    text: str
    arguments: tuple[Argument, ...] = field(repr=False)
    name: str = "main"


def generate(seed: int, flavour: Flavour, name: str = "main") -> Program:
    random = Random(seed)
    bounds = _ALIASING_STEPS if flavour.has(Feature.ALIASING) else (MIN_STEPS, MAX_STEPS)
    steps = [random.getrandbits(32) for _ in range(random.randint(*bounds))]
    return assemble(flavour, seed, steps, name)


def assemble(flavour: Flavour, seed: int, steps: Sequence[int], name: str = "main") -> Program:
    """Each step has a seed of its own, so that dropping one leaves the others much the same."""
    b = Builder(flavour, Random(f"function {seed}"), name)
    is_built = flavour.has(Feature.ALIASING | Feature.IREE)
    for step in steps:
        if len(b.results) < (_MAX_RESULTS_FOR_IREES_BACK_END if is_built else _MAX_RESULTS):
            b.random = Random(f"{seed} {step}")
            top_level_step(b)
    _return_and_wrap(b)
    return Program("\n".join(b.lines) + "\n", tuple(b.arguments), name)


def _return_and_wrap(b: Builder) -> None:
    """Returns most ends of chains, leaving some dead, and a few values from their middles."""
    middles = 0.2 if b.flavour.has(Feature.ALIASING) else 0.06
    returned = [
        (value.name, str(value.type))
        for value in b.results
        if value is b.results[-1] or b.chance(middles if value in b.used else 0.93)
    ]
    returned += [scalar for scalar in b.scalars if b.chance(0.8)]
    names, types = commas(name for name, _ in returned), commas(type_ for _, type_ in returned)
    b.write(f"return {names} : {types}" if returned else "return")
    arguments = commas(f"{argument.name}: {argument.type}" for argument in b.arguments)
    declarations = [
        f"util.global private mutable {name} = dense<{literal(type_.element, 1)}> : {type_}"
        for type_, name in b.globals.items()
    ]
    b.lines = [
        *declarations,
        f"func.func @{b.function}({arguments}) -> ({types}) {{",
        *b.lines,
        "}",
    ]
