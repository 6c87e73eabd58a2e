"""The tensor dialect."""

import numpy as np

from iree_dispatch_py.bindings import Operation
from numerics.reference.machine import Array, Machine, evaluates, mixed


@evaluates("tensor.empty")
def _empty(machine: Machine, op: Operation, *sizes: Array) -> Array:
    return np.zeros(mixed(op.result.type.shape, list(sizes)))


@evaluates("tensor.cast")
def _cast(machine: Machine, op: Operation, x: Array) -> Array:
    return x


@evaluates("tensor.dim")
def _dim(machine: Machine, op: Operation, x: Array, position: Array) -> Array:
    return x.shape[position]


@evaluates("tensor.extract")
def _extract(machine: Machine, op: Operation, x: Array, *position: Array) -> Array:
    return x[position]


@evaluates("tensor.insert")
def _insert(machine: Machine, op: Operation, element: Array, x: Array, *position: Array) -> Array:
    x = x.copy()
    x[position] = element
    return x


def _window(op: Operation, dynamic: list[Array]) -> tuple[slice, ...]:
    lists = [mixed(op.attributes[f"static_{n}"], dynamic) for n in ("offsets", "sizes", "strides")]
    return tuple(slice(at, at + n * step, step) for at, n, step in zip(*lists, strict=True))


@evaluates("tensor.extract_slice")
def _extract_slice(machine: Machine, op: Operation, x: Array, *dynamic: Array) -> Array:
    part = x[_window(op, list(dynamic))]
    kept, shape = list(op.result.type.shape), []
    for static, size in zip(op.attributes["static_sizes"], part.shape, strict=True):
        if kept and kept[0] == static:  # The others are dropped unit dimensions.
            shape.append(size)
            kept.pop(0)
    return part.reshape(shape)


@evaluates("tensor.insert_slice")
def _insert_slice(machine: Machine, op: Operation, part: Array, x: Array, *dynamic: Array) -> Array:
    x, window = x.copy(), _window(op, list(dynamic))
    x[window] = part.reshape(x[window].shape)
    return x


@evaluates("tensor.collapse_shape")
def _collapse(machine: Machine, op: Operation, x: Array) -> Array:
    groups = op.attributes["reassociation"]
    return x.reshape([np.prod([x.shape[dim.value] for dim in group]) for group in groups])


@evaluates("tensor.expand_shape")
def _expand(machine: Machine, op: Operation, x: Array, *sizes: Array) -> Array:
    return x.reshape(mixed(op.attributes["static_output_shape"], list(sizes)))


@evaluates("tensor.concat")
def _concat(machine: Machine, op: Operation, *parts: Array) -> Array:
    return np.concatenate(parts, op.attributes["dim"].value)


@evaluates("tensor.pad")
def _pad(machine: Machine, op: Operation, x: Array, *amounts: Array) -> Array:
    dynamic = list(amounts)
    low, high = (mixed(op.attributes[name], dynamic) for name in ("static_low", "static_high"))
    # No generated body looks at its indices.
    [padding] = machine.run(op, [None] * x.ndim)
    return np.pad(x, list(zip(low, high, strict=True)), constant_values=padding)
