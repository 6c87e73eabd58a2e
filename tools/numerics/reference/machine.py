"""Runs blocks. Every value is an array; a scalar in a body has an element for each iteration."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from fuzzing.reading import context, ir, parse

from iree_dispatch_py.bindings import Attribute, Operation, Type, Value, load_bindings

Array = Any
Rule = Callable[..., Array | list[Array]]
"""Takes the machine, the op and its operands. Several results come as a list."""

_RULES: dict[str, Rule] = {}
_DTYPES = {"i1": "bool", "index": "int64"}


class UnsupportedError(Exception):
    pass


def evaluates(*names: str) -> Callable[[Rule], Rule]:
    def enter(rule: Rule) -> Rule:
        _RULES.update(dict.fromkeys(names, rule))
        return rule

    return enter


class Machine:
    def __init__(self) -> None:
        self.values: dict[Value, Array] = {}
        self.globals: dict[str, Array] = {}
        self.loops: Sequence[Array] = ()
        """The indices of the structured op whose body is running."""

    def run(self, op: Operation, arguments: Sequence[Array], region: int = 0) -> list[Array]:
        """What a region of `op` yields."""
        block = op.regions[region].blocks[0]
        self.values.update(zip(block.arguments, arguments, strict=True))
        *body, end = (each.operation for each in block.operations)
        for inner in body:
            if inner.name not in _RULES:
                raise UnsupportedError(inner.name)
            made = _RULES[inner.name](self, inner, *(self.values[v] for v in inner.operands))
            arrays = made if isinstance(made, list) else [made]
            for result, array in zip(inner.results, arrays, strict=True):
                self.values[result] = np.asarray(array).astype(dtype(result.type), copy=False)
        return [self.values[value] for value in end.operands]


def evaluate(text: str, arguments: Sequence[Array]) -> list[Array]:
    """Calls the last function of a module."""
    module, machine = parse(text), Machine()
    passes = "builtin.module(linalg-generalize-named-ops)"
    load_bindings().passmanager.PassManager.parse(passes, context()).run(module.operation)
    *declarations, function = (each.operation for each in module.body.operations)
    for each in declarations:
        machine.globals[each.attributes["sym_name"].value] = array(each.attributes["initial_value"])
    types = [each.type for each in function.regions[0].blocks[0].arguments]
    with np.errstate(all="ignore"):
        given = [np.asarray(a, dtype(type_)) for a, type_ in zip(arguments, types, strict=True)]
        return machine.run(function, given)


def dtype(type_: Type) -> Any:
    name = str(type_.element_type if isinstance(type_, ir.ShapedType) else type_)
    return np.dtype(_DTYPES.get(name) or {"f": "float", "i": "int"}[name[0]] + name[1:])


def array(attribute: Attribute) -> Array:
    if not isinstance(attribute, ir.DenseElementsAttr):
        return np.asarray(attribute.value)
    if attribute.is_splat:
        return np.full(attribute.type.shape, attribute.get_splat_value().value)
    return np.array(attribute)


def mixed(static: Sequence[int], dynamic: list[Array]) -> list[int]:
    """Fills the gaps in `static` from the front of `dynamic`, which loses those."""
    return [int(dynamic.pop(0)) if n == ir.ShapedType.get_dynamic_size() else n for n in static]
