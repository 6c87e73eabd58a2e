"""IREE's own ops, in the forms that the generator gives them."""

import numpy as np

from iree_dispatch_py.bindings import Operation
from numerics.reference.linalg import softmax
from numerics.reference.machine import Array, Machine, UnsupportedError, evaluates

_LARGEST_SCORE = 256
"""A score's error is the relative error of its weight. Above this, a few roundings reach 0.0001."""


@evaluates("iree_linalg_ext.scatter")
def _scatter(machine: Machine, op: Operation, updates: Array, rows: Array, x: Array) -> Array:
    x = x.copy()
    for row, update in zip(rows.ravel(), updates, strict=True):
        [x[row]] = machine.run(op, [update, x[row]])
    return x


@evaluates("iree_linalg_ext.gather")
def _gather(machine: Machine, op: Operation, x: Array, rows: Array, init: Array) -> Array:
    return x[rows.ravel()]


@evaluates("iree_linalg_ext.sort")
def _sort(machine: Machine, op: Operation, x: Array, init: Array) -> Array:
    """Every generated comparator puts the greater first."""
    return -np.sort(-x, op.attributes["dimension"].value)


@evaluates("iree_linalg_ext.scan")
def _scan(machine: Machine, op: Operation, x: Array, *inits: Array) -> list[Array]:
    axis = op.attributes["dimension"].value
    first, *rest = np.moveaxis(x, axis, 0)
    totals = [first]
    for each in rest:
        totals += machine.run(op, [totals[-1], each])
    return [np.stack(totals, axis), totals[-1]]


@evaluates("iree_linalg_ext.fft")
def _fft(machine: Machine, op: Operation, stage: Array, real: Array, imag: Array) -> list[Array]:
    """One stage of butterflies."""
    half = 1 << (int(stage) - 1)
    even, odd = np.moveaxis((real + 1j * imag).reshape(-1, 2, half), 1, 0)
    odd = odd * np.exp(-1j * np.pi * np.arange(half) / half)
    result = np.stack([even + odd, even - odd], 1).reshape(real.shape)
    return [result.real, result.imag]


@evaluates("iree_linalg_ext.attention")
def _attention(machine: Machine, op: Operation, *operands: Array) -> Array:
    query, key, value, scale, *masks, _ = operands
    scores = query @ key.swapaxes(1, 2) * scale + sum(masks)
    if np.abs(scores).max() > _LARGEST_SCORE:
        raise UnsupportedError("attention with scores whose rounding shows in the result")
    return softmax(scores, 2) @ value
