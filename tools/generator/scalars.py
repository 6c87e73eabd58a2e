"""Scalar arithmetic, for the bodies of ops and for the top level."""

import re

from generator.builder import Builder
from generator.values import is_complex, is_float

FLOATS = frozenset({"f16", "bf16", "f32", "f64"})
REALS = FLOATS | {"i4", "i8", "i32", "i64"}


def width(element: str) -> int:
    return int(re.sub(r"\D", "", element))


def literal(element: str, number: int) -> str:
    if element == "i1":
        return "true" if number % 2 else "false"
    return f"{number}.0" if is_float(element) else str(number)


def constant(b: Builder, element: str, number: int) -> str:
    if is_complex(element):
        return b.define(f"complex.constant [{number}.0 : f32, 1.0 : f32] : {element}")
    suffix = "" if element == "i1" else f" : {element}"
    return b.define(f"arith.constant {literal(element, number)}{suffix}")


def scalar(b: Builder, element: str) -> str:
    """A constant, an argument or an earlier scalar, perhaps with arithmetic on top."""
    if b.scalars and b.chance(0.5):
        return convert(b, *b.random.choice(b.scalars), element)
    if b.chance(0.7):
        return constant(b, element, b.random.randrange(3))
    if is_complex(element):
        return convert(b, b.shared_argument("f32"), "f32", element)
    name = b.shared_argument(element)
    return combine(b, name, constant(b, element, 2), element) if b.chance(0.4) else name


def combine(b: Builder, left: str, right: str, element: str) -> str:
    op = b.random.choice(["add", "add", "mul", "sub"])
    return binary(b, op, left, right, element)


def binary(b: Builder, op: str, left: str, right: str, element: str) -> str:
    name = f"complex.{op}" if is_complex(element) else f"arith.{op}{'if'[is_float(element)]}"
    return b.define(f"{name} {left}, {right} : {element}")


def convert(b: Builder, name: str, source: str, target: str) -> str:
    if source == target:
        return name
    if is_complex(source):
        return convert(b, b.define(f"complex.re {name} : {source}"), "f32", target)
    if is_complex(target):
        part = convert(b, name, source, "f32")
        return b.define(f"complex.create {part}, {part} : {target}")
    if "index" in (source, target):
        if is_float(source) or is_float(target):
            return convert(b, convert(b, name, source, "i32"), "i32", target)
        return b.define(f"arith.index_cast {name} : {source} to {target}")
    if is_float(source) and not is_float(target) and b.runnable:
        # fptosi gives poison when out of range.
        positive = b.define(f"arith.cmpf ogt, {name}, {constant(b, source, 0)} : {source}")
        return convert(b, positive, "i1", target)
    if is_float(source) != is_float(target):
        op = "fptosi" if is_float(source) else "sitofp"
    elif width(source) == width(target):
        return convert(b, convert(b, name, source, "f32"), "f32", target)
    elif width(source) < width(target):
        op = "extf" if is_float(source) else b.random.choice(["extsi", "extui"])
    else:
        op = "truncf" if is_float(source) else "trunci"
    return b.define(f"arith.{op} {name} : {source} to {target}")
