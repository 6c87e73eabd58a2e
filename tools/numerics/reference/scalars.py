"""Arithmetic, which works alike on scalars and on tensors."""

import operator
from collections.abc import Callable, Sequence

import numpy as np
from fuzzing.reading import ir

from iree_dispatch_py.bindings import Attribute, Operation
from iree_dispatch_py.bindings.affine import Expr, read_map
from numerics.reference.machine import Array, Machine, UnsupportedError, array, evaluates

COMBINERS = {
    **dict.fromkeys(("arith.addf", "arith.addi"), np.add),
    **dict.fromkeys(("arith.mulf", "arith.muli"), np.multiply),
    **dict.fromkeys(("arith.maximumf", "arith.maxsi"), np.maximum),
    **dict.fromkeys(("arith.minimumf", "arith.minsi"), np.minimum),
}
_CASTS = ("extf", "extsi", "index_cast", "sitofp", "truncf", "trunci")


def _unsigned(x: Array) -> Array:
    return x if x.dtype == bool else x.astype(f"uint{x.itemsize * 8}")


def _signed(x: Array) -> Array:
    return -x.astype(np.int8) if x.dtype == bool else x


_FUNCTIONS: dict[str, Callable[..., Array]] = {
    **COMBINERS,
    **{f"arith.{name}": _signed for name in _CASTS},
    "arith.extui": _unsigned,
    "arith.maxui": lambda a, b: np.maximum(_unsigned(a), _unsigned(b)),
    "arith.minui": lambda a, b: np.minimum(_unsigned(a), _unsigned(b)),
    "arith.negf": np.negative,
    "arith.remui": lambda a, b: _unsigned(a) % _unsigned(b),
    "arith.select": np.where,
    "arith.subf": np.subtract,
    "arith.subi": np.subtract,
}
_AFFINE = {"+": operator.add, "*": operator.mul, "mod": operator.mod, "floordiv": operator.floordiv}
_ORDERED_GREATER = 2


@evaluates(*_FUNCTIONS)
def _function(machine: Machine, op: Operation, *operands: Array) -> Array:
    return _FUNCTIONS[op.name](*operands)


@evaluates("arith.constant")
def _constant(machine: Machine, op: Operation) -> Array:
    return array(op.attributes["value"])


@evaluates("arith.cmpf")
def _compare(machine: Machine, op: Operation, left: Array, right: Array) -> Array:
    if op.attributes["predicate"].value != _ORDERED_GREATER:
        raise UnsupportedError(str(op))
    return left > right


@evaluates("affine.apply")
def _apply(machine: Machine, op: Operation, *operands: Array) -> Array:
    return applied(op.attributes["map"], operands)


def applied(attribute: Attribute, operands: Sequence[Array]) -> list[Array]:
    map_ = read_map(ir, attribute.value)

    def value(expr: Expr) -> Array:
        if isinstance(expr, int):
            return operands[expr]
        if len(expr) == 2:
            return operands[map_.loops + expr[1]] if expr[0] == "symbol" else expr[1]
        return _AFFINE[expr[0]](value(expr[1]), value(expr[2]))

    return [value(result) for result in map_.results]
