"""Replaces regions by calls."""

from collections.abc import Sequence
from typing import NamedTuple

from iree_dispatch_py.bindings import Operation, Value, bindings_of
from iree_dispatch_py.bindings.operations import defining_op, has_uses, listed_attributes
from iree_dispatch_py.ops.effects import Effect, effect_by_name


class Call(NamedTuple):
    region: Operation
    callee: str
    arguments: list[Value]


def replace_by_calls(calls: Sequence[Call]) -> None:
    # An argument may be the result of a region, so none goes until every call is there.
    made = [_create(call) for call in calls]
    for call, op in zip(calls, made, strict=True):
        for old, new in zip(call.region.results, op.results, strict=True):
            old.replace_all_uses_with(new)
    _erase_with_their_sizes([call.region for call in calls])


def _create(call: Call) -> Operation:
    region = call.region
    ir = bindings_of(region).ir
    attributes = listed_attributes(region)
    attributes.pop("operandSegmentSizes", None)
    attributes["callee"] = ir.FlatSymbolRefAttr.get(call.callee, region.context)
    return ir.Operation.create(
        "func.call",
        results=[result.type for result in region.results],
        operands=call.arguments,
        attributes=attributes,
        loc=region.location,
        ip=ir.InsertionPoint(region),
    )


def _erase_with_their_sizes(regions: list[Operation]) -> None:
    """A region's operands are its result sizes and its workload, which a call does not need."""
    dead = regions
    while dead:
        sources = {source for op in dead for source in _sources(op)}
        for op in dead:
            op.erase()
        dead = [op for op in sources if _is_dead(op)]


def _sources(op: Operation) -> set[Operation]:
    """What makes the operands of `op`, and the values that its count region captures."""
    blocks = op.regions[1].blocks if len(op.regions) > 1 else ()
    counting = [view.operation for block in blocks for view in block.operations]
    made = {defining_op(operand) for user in (op, *counting) for operand in user.operands}
    return made.difference([None], counting)


def _is_dead(op: Operation) -> bool:
    return not len(op.regions) and effect_by_name(op.name) <= Effect.READ and not has_uses(op)
