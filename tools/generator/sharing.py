"""Programs in which a few tensors are reshaped, read and updated in place, in any order.

They try the copies and the order of launches that IREE's Stream dialect chooses.
"""

from random import Random

from generator.flavours import Flavour
from generator.program import Program
from generator.values import Argument, Dim, Tensor

_SQUARE, _FLAT, _ROWS = (Tensor(tuple(map(Dim, s)), "f32") for s in ((16, 16), (256,), (2, 16)))
_ARGUMENTS = {"%a": _SQUARE, "%b": _SQUARE, "%flat": _FLAT, "%rows": _ROWS}
_MATMUL = "linalg.matmul ins({}, {} : {m}, {m}) outs({} : {m}) -> {m}"
_SUM = """linalg.map ins({x}, {y} : {m}, {m}) outs(%empty : {m}) (%p: f32, %q: f32, %unused: f32) {{
  %sum = arith.addf %p, %q : f32
  linalg.yield %sum : f32
}}"""
_STEPS = [
    (_SQUARE, _FLAT, "tensor.collapse_shape {x} [[0, 1]] : {m} into {v}"),
    (_FLAT, _SQUARE, "tensor.expand_shape {x} [[0, 1]] output_shape [16, 16] : {v} into {m}"),
    (_SQUARE, _SQUARE, _SUM),
    (_SQUARE, _SQUARE, "linalg.transpose ins({x} : {m}) outs(%empty : {m}) permutation = [1, 0]"),
    (_SQUARE, _SQUARE, _MATMUL.format("{x}", "%b", "%zeros", m="{m}")),
    (_SQUARE, _SQUARE, _MATMUL.format("{y}", "%b", "{x}", m="{m}")),
    (_SQUARE, _SQUARE, "tensor.insert_slice %rows into {x}[3, 0] [2, 16] [1, 1] : {r} into {m}"),
    (_SQUARE, _SQUARE, "tensor.insert_slice %rows into {x}[1, 0] [2, 16] [5, 1] : {r} into {m}"),
]
"""The type of `x`, that of the result, and the op. `y` is any square."""


def generate(seed: int, flavour: Flavour, name: str = "main") -> Program:
    random, values, lines = Random(seed), dict(_ARGUMENTS), []

    def recent(type_: Tensor) -> str:
        return random.choice([value for value, each in values.items() if each == type_][-3:])

    for number in range(random.randint(3, 7)):
        source, result, op = random.choice(_STEPS)
        text = op.format(x=recent(source), y=recent(_SQUARE), m=_SQUARE, v=_FLAT, r=_ROWS)
        lines.append(f"%{number} = {text}")
        values[f"%{number}"] = result
    made = [value for value in values if value not in _ARGUMENTS]
    returned = [v for v in made if random.random() < 0.25 or "\n".join(lines).count(v) == 1]
    types = ", ".join(str(values[each]) for each in returned)
    arguments = ", ".join(f"{value}: {type_}" for value, type_ in _ARGUMENTS.items())
    lines = [
        f"func.func @{name}({arguments}) -> ({types}) {{",
        "%zero = arith.constant 0.0 : f32",
        f"%empty = tensor.empty() : {_SQUARE}",
        f"%zeros = linalg.fill ins(%zero : f32) outs(%empty : {_SQUARE}) -> {_SQUARE}",
        *lines,
        f"return {', '.join(returned)} : {types}",
        "}\n",
    ]
    return Program("\n".join(lines), tuple(Argument(*each) for each in _ARGUMENTS.items()), name)
