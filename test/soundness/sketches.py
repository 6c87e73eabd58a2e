"""Writes small programs, and reads back where their ops ended up.

An op's name is its location. A layout lists the named ops in order, with brackets around each
region and braces around what any other op holds: `[m c] loop{[inner]}`.
"""

import re
from typing import NamedTuple

import pytest

MATRIX = "tensor<8x8xf32>"
LOAD = "%loaded = memref.load %buffer[] : memref<f32>"
STORE = "memref.store %scalar, %buffer[] : memref<f32>"


class Mode(NamedTuple):
    policy: str
    aggressive_fusion: bool


MODES = [Mode(policy, bold) for policy in ("classic", "iree-3.14") for bold in (False, True)]
in_every_mode = pytest.mark.parametrize("mode", MODES, ids=lambda mode: f"{mode[0]}-{mode[1]}")


def named(name, text):
    return f'{text} loc("{name}")\n'


def matmul(name, left="a", out="z", tag=""):
    operands = f"ins(%{left}, %a : {MATRIX}, {MATRIX}) outs(%{out} : {MATRIX})"
    return named(name, f"%{name} = linalg.matmul {tag} {operands} -> {MATRIX}")


def elementwise(name, *inputs, out="z", body="", value="%x0", type_=MATRIX, tag=""):
    """Yields `value`, by default the element of its first input."""
    shape, element = re.fullmatch(r"tensor<((?:[\d?]+x)*)(.*)>", type_).groups()
    loops = [f"d{n}" for n in range(shape.count("x"))]
    identity = f"affine_map<({', '.join(loops)}) -> ({', '.join(loops)})>"
    maps = ", ".join([identity] * (len(inputs) + 1))
    kinds = ", ".join(['"parallel"'] * len(loops))
    operands = f"{', '.join(f'%{each}' for each in inputs)} : {', '.join([type_] * len(inputs))}"
    arguments = ", ".join(f"%x{n}: {element}" for n in range(len(inputs) + 1))
    return named(
        name,
        f"""%{name} = linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}
            ins({operands}) outs(%{out} : {type_}) {tag and f"attrs = {tag}"} {{
        ^bb0({arguments}):
          {body}
          linalg.yield {value} : {element}
        }} -> {type_}""",
    )


def reading(name, *inputs, **rest):
    body = f"{LOAD}\n%sum = arith.addf %x0, %loaded : f32"
    return elementwise(name, *inputs, body=body, value="%sum", **rest)


def writing(name, *inputs, **rest):
    return elementwise(name, *inputs, body=STORE, **rest)


def negating(name, *inputs, **rest):
    """Unlike a plain copy, this is never folded away."""
    return elementwise(name, *inputs, body="%minus = arith.negf %x0 : f32", value="%minus", **rest)


def region(name, body, returned, type_=MATRIX):
    return f"""%{name} = "flow.dispatch.region"() <{{operandSegmentSizes = array<i32: 0, 0>}}> ({{
      {body}
      "flow.return"(%{returned}) : ({type_}) -> ()
    }}, {{}}) : () -> {type_}
    """


def function(*ops, returns, type_=MATRIX, name="f"):
    """`returns` lists names, each with `:type` unless it has the type of the tensor arguments."""
    pairs = [(each + f":{type_}").split(":")[:2] for each in returns.split()]
    values, types = ", ".join(f"%{v}" for v, _ in pairs), ", ".join(t for _, t in pairs)
    return f"""func.func @{name}(
        %a: {type_}, %z: {type_}, %buffer: memref<f32>, %scalar: f32, %i: index, %flag: i1
    ) -> ({types}) {{
      {"".join(ops)}
      return {values} {types and ":"} {types}
    }}
    """


_UNNAMED = ("flow.return", "arith.constant", "util.optimization_barrier")
"""These get the location of another op."""


def layout(op):
    parts = []
    for child in _children(op.operation):
        inside = "" if child.name.startswith("linalg.") else layout(child)
        label = re.fullmatch(r'loc\("(\w+)"\)', str(child.location))
        if child.name == "flow.dispatch.region":
            parts.append(f"[{inside}]")
        elif label and child.name not in _UNNAMED:
            parts.append(f"{label[1]}{{{inside}}}" if inside else label[1])
        elif inside:
            parts.append(inside)
    return " ".join(parts)


def _children(op):
    return [child.operation for each in op.regions for block in each for child in block]
