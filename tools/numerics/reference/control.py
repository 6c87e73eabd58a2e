"""Loops, branches and globals."""

from iree_dispatch_py.bindings import Operation
from numerics.reference.machine import Array, Machine, evaluates


@evaluates("scf.for")
def _loop(machine: Machine, op: Operation, *operands: Array) -> list[Array]:
    start, end, step, *carried = operands
    for index in range(start, end, step):
        carried = machine.run(op, [start.dtype.type(index), *carried])
    return carried


@evaluates("scf.if")
def _branch(machine: Machine, op: Operation, condition: Array) -> list[Array]:
    return machine.run(op, [], region=0 if condition else 1)


@evaluates("util.global.load")
def _load(machine: Machine, op: Operation) -> Array:
    return machine.globals[op.attributes["global"].value]


@evaluates("util.global.store")
def _store(machine: Machine, op: Operation, value: Array) -> list[Array]:
    machine.globals[op.attributes["global"].value] = value
    return []
