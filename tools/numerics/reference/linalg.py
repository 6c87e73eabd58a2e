"""The linalg dialect, once its named ops are generic."""

from math import prod

import numpy as np
from fuzzing.reading import ir

from iree_dispatch_py.bindings import Operation
from iree_dispatch_py.bindings.affine import read_map
from iree_dispatch_py.bindings.operations import attribute, defining_op, terminator
from numerics.reference.machine import Array, Machine, UnsupportedError, evaluates
from numerics.reference.scalars import COMBINERS, applied

_MOST_ITERATIONS = 1 << 26


@evaluates("linalg.generic")
def _generic(machine: Machine, op: Operation, *operands: Array) -> list[Array]:
    maps = list(op.attributes["indexing_maps"])
    kinds = list(map(str, op.attributes["iterator_types"]))
    sizes: dict[object, int] = {}
    for map_, operand in zip(maps, operands, strict=True):
        sizes = dict(zip(read_map(ir, map_.value).results, operand.shape, strict=True)) | sizes
    space = [sizes[loop] for loop in range(len(kinds))]
    if prod(space) > _MOST_ITERATIONS:
        raise UnsupportedError(f"loops of {space}")
    machine.loops = loops = np.indices(space, sparse=True)
    places = [tuple(applied(map_, loops)) for map_ in maps]
    elements = [operand[place] for operand, place in zip(operands, places, strict=True)]
    yielded = machine.run(op, elements)
    reduced = tuple(loop for loop, kind in enumerate(kinds) if "reduction" in kind)
    results = []
    for number, values in enumerate(yielded):
        init = number - len(yielded)
        if reduced:
            combine, terms = _reduction(machine, op, number)
            total = combine.reduce(np.broadcast_to(terms, space), reduced, keepdims=True)
            values = combine(elements[init], total)
        results.append(operands[init].copy())
        results[-1][places[init]] = values if places[init] else values.reshape(())
    return results


def _reduction(machine: Machine, op: Operation, number: int) -> tuple[np.ufunc, Array]:
    """How a body that has run combines an init with its terms, and those terms."""
    total = list(op.regions[0].blocks[0].arguments)[number - len(op.results)]
    last = defining_op(terminator(op).operands[number])
    if last is None or last.name not in COMBINERS or total not in list(last.operands):
        raise UnsupportedError("a reduction that does not end by combining")
    [term] = (value for value in last.operands if value != total)
    return COMBINERS[last.name], machine.values[term]


@evaluates("linalg.index")
def _index(machine: Machine, op: Operation) -> Array:
    return machine.loops[op.attributes["dim"].value]


def softmax(x: Array, axis: int) -> Array:
    powers = np.exp(x - x.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


@evaluates("linalg.softmax")
def _softmax(machine: Machine, op: Operation, x: Array, init: Array) -> Array:
    return softmax(x, op.attributes["dimension"].value)


def _unpacked_indices(op: Operation, packed: Array) -> list[Array]:
    """For each dimension of the plain tensor, the index of each element of the packed one."""
    tiled = list(op.attributes["inner_dims_pos"])
    rank = packed.ndim - len(tiled)
    order = list(attribute(op, "outer_dims_perm") or range(rank))
    grid = np.indices(packed.shape)
    indices = [grid[order.index(dim)] for dim in range(rank)]
    for inner, dim in enumerate(tiled, rank):
        indices[dim] = indices[dim] * packed.shape[inner] + grid[inner]
    return indices


@evaluates("linalg.pack")
def _pack(machine: Machine, op: Operation, x: Array, init: Array, padding: Array = 0) -> Array:
    indices = _unpacked_indices(op, init)
    missing = [(0, each.max() + 1 - size) for each, size in zip(indices, x.shape, strict=True)]
    return np.pad(x, missing, constant_values=padding)[tuple(indices)]


@evaluates("linalg.unpack")
def _unpack(machine: Machine, op: Operation, x: Array, init: Array) -> Array:
    indices = _unpacked_indices(op, x)
    padded = np.zeros([each.max() + 1 for each in indices], x.dtype)
    padded[tuple(indices)] = x
    return padded[tuple(map(slice, init.shape))]
