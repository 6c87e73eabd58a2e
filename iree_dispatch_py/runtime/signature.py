"""What a module's entry points take and return, read from the IR after IREE's input conversion.

The compiled module does not say: only some front ends leave a declaration in it.
"""

import re
from dataclasses import dataclass, field

from iree_dispatch_py.bindings import Operation, Type, Value, bindings_of
from iree_dispatch_py.bindings.operations import (
    attribute,
    children,
    defining_op,
    symbol_name,
)
from iree_dispatch_py.ops.integer_ranges import allowed_range
from iree_dispatch_py.ops.rounding import roundings

# PyTorch's and ONNX's entry points only wait for a function with this suffix.
ASYNC_SUFFIX = "$async"
_FENCE = "!hal.fence"


@dataclass(frozen=True)
class TensorType:
    shape: tuple[int | None, ...]
    """`None` is a dynamic size."""
    element: str

    def __str__(self) -> str:
        sizes = ("?" if size is None else str(size) for size in self.shape)
        return "x".join([*sizes, self.element])


ValueType = TensorType | str
"""Any other type is its text. A tensor that the function never looks at is `!hal.buffer_view`."""


@dataclass(frozen=True)
class EntryPoint:
    name: str
    arguments: tuple[ValueType, ...]
    results: tuple[ValueType, ...]
    ranges: dict[int, range] = field(default_factory=dict)
    """By position, the values that an integer argument may have."""
    is_quantised: bool = False
    names: tuple[str, ...] = ()
    """Those of the arguments, if the model has any."""
    size_names: tuple[tuple[str, ...], ...] = ()
    """For each size of each argument, its name or an empty string."""


def entry_points(module: Operation) -> list[EntryPoint]:
    public = {symbol_name(op): op for op in children(module) if _is_exported(op)}
    return [
        _entry_point(name, public.get(name + ASYNC_SUFFIX, function))
        for name, function in public.items()
        if not (name.endswith(ASYNC_SUFFIX) and name.removesuffix(ASYNC_SUFFIX) in public)
    ]


def _is_exported(op: Operation) -> bool:
    if op.name not in ("util.func", "func.func") or not len(op.regions[0].blocks):
        return False
    visibility = attribute(op, "sym_visibility")
    return visibility is None or visibility.value == "public"


def _entry_point(name: str, function: Operation) -> EntryPoint:
    exits = [op for op in children(function) if op.name in ("util.return", "func.return")]
    # IREE's tools add the fences.
    values = [each for each in function.regions[0].blocks[0].arguments if str(each.type) != _FENCE]
    arguments = [
        _value_type(_encoding(function, "arg_attrs", position) or _imported(value) or value.type)
        for position, value in enumerate(values)
    ]
    ranges = {
        position: allowed_range(value, int(width[1]))
        for position, (value, type_) in enumerate(zip(values, arguments, strict=True))
        if (width := re.search(r"(?:^|x)[su]?i(8|16|32|64)$", str(type_)))
    }
    results = [
        _encoding(function, "res_attrs", position) or _exported(result) or result.type
        for position, result in enumerate(exits[0].operands if exits else ())
    ]
    types = tuple(arguments), tuple(map(_value_type, results))
    return EntryPoint(name, *types, ranges, is_quantised=bool(roundings(function)))


def _encoding(function: Operation, side: str, position: int) -> Type | None:
    """The type for callers, where the function itself has dropped an integer's sign."""
    listed = attribute(function, side)
    if listed is None or "iree.abi.encoding" not in listed[position]:
        return None
    return listed[position]["iree.abi.encoding"].value


def _imported(argument: Value) -> Type | None:
    """PyTorch's front end has replaced tensors by buffer views."""
    users = (use.owner.operation for use in argument.uses)
    imports = (op for op in users if op.name == "hal.tensor.import")
    return next((op.attributes["target_encoding"].value for op in imports), None)


def _exported(result: Value) -> Type | None:
    op = defining_op(result)
    exported = op is not None and op.name == "hal.tensor.export"
    return result.owner.attributes["source_encoding"].value if exported else None


def _value_type(type_: Type) -> ValueType:
    if not isinstance(type_, bindings_of(type_).ir.RankedTensorType):
        return str(type_)
    shape = (None if type_.is_dynamic_dim(i) else size for i, size in enumerate(type_.shape))
    return TensorType(tuple(shape), str(type_.element_type))
