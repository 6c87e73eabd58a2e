"""Compares modules apart from where they put constants and index arithmetic."""

from typing import NamedTuple

from fuzzing.reading import REGION, generic_text, ir, parse, walk
from iree_dispatch_py.bindings import Block, Module, Operation, Value

LEVELS = ("identical", "equivalent", "same-groups", "differs")


class Digest(NamedTuple):
    exact: int
    without_indices: int
    """The same, with all index values taken as equal."""


def likeness(first: str, second: str) -> str:
    """Which of `LEVELS` two texts reach."""
    if first == second:
        return "identical"
    modules = parse(first), parse(second)
    if generic_text(modules[0]) == generic_text(modules[1]):
        return "identical"
    one, other = (_Digester().op(module.operation, 0, False) for module in modules)
    if one == other:
        return "equivalent"
    return "same-groups" if one.without_indices == other.without_indices else "differs"


def grouping(module: Module) -> list[list[str]]:
    """The locations of the ops of each region."""
    bodies = (op.regions[0].blocks[0].operations for op in walk(module) if op.name == REGION)
    groups = ([op.operation for op in body][:-1] for body in bodies)
    return sorted([str(op.location) for op in ops if not _floats(op)] for ops in groups)


def _floats(op: Operation) -> bool:
    """Whether only its uses count, and not its place."""
    name = op.name
    if name.startswith("arith."):
        return name == "arith.constant" or str(op.results[0].type) == "index"
    return name in ("tensor.dim", "affine.apply")


class _Digester:
    """Numbers each value by how it is computed, and by whether that is in a dispatch region."""

    def __init__(self) -> None:
        self._values: dict[Value, Digest] = {}

    def op(self, op: Operation, depth: int, dispatched: bool) -> Digest:
        listed = (op.attributes[i] for i in range(len(op.attributes)))
        attributes = frozenset((a.name, str(a.attr)) for a in listed if "memoized" not in a.name)
        parts = [self._operand(value) for value in op.operands]
        for region in op.regions:
            parts.append(
                self._region(list(region.blocks), depth + 1, dispatched or op.name == REGION)
            )
        types = tuple(str(result.type) for result in op.results)
        digest = _combine((op.name, attributes, types, dispatched), parts)
        for i, result in enumerate(op.results):
            self._values[ir.Value(result)] = _combine(i, [digest])
        return digest

    def _operand(self, value: Value) -> Digest:
        # A value from a block that is printed later has no digest yet.
        digest = self._values.get(ir.Value(value), Digest(0, 0))
        return digest._replace(without_indices=0) if str(value.type) == "index" else digest

    def _region(self, blocks: list[Block], depth: int, dispatched: bool) -> Digest:
        for b, block in enumerate(blocks):
            for i, argument in enumerate(block.arguments):
                self._values[ir.Value(argument)] = _combine((depth, b, i, str(argument.type)), [])
        placed = []
        for op in (child.operation for block in blocks for child in block.operations):
            digest = self.op(op, depth, dispatched)
            if not _floats(op):
                placed.append(_combine(tuple(map(blocks.index, op.successors)), [digest]))
        return _combine(len(blocks), placed)


def _combine(own: object, parts: list[Digest]) -> Digest:
    exact = hash((own, *(part.exact for part in parts)))
    return Digest(exact, hash((own, *(part.without_indices for part in parts))))
