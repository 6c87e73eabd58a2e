"""Turns the decisions taken for one function into its report."""

import sys
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from iree_dispatch_py.bindings.locations import describe_location
from iree_dispatch_py.bindings.operations import function_name
from iree_dispatch_py.fusion.decision import Decision, refuse
from iree_dispatch_py.fusion.formation import Outcome, running
from iree_dispatch_py.fusion.policies.policy import Policy
from iree_dispatch_py.fusion.policies.registry import policy_name
from iree_dispatch_py.graph.model import Graph, Node, Use, Value
from iree_dispatch_py.graph.orders import in_text_order, postorder
from iree_dispatch_py.graph.traversal import data_uses, inputs, producers, walk
from iree_dispatch_py.ops.cost import bytes_read, tensor_bytes
from iree_dispatch_py.ops.shape_aware import REGION
from iree_dispatch_py.ops.traits import needs_memory
from iree_dispatch_py.plans.places import Places
from iree_dispatch_py.plans.reversals import Reversal, Reversals
from iree_dispatch_py.report.advice import Command
from iree_dispatch_py.report.causes import Causes
from iree_dispatch_py.report.caveats import caveat
from iree_dispatch_py.report.excerpt import print_as_function
from iree_dispatch_py.report.hints import Hints
from iree_dispatch_py.report.kernels import kernel_op
from iree_dispatch_py.report.model import (
    Dispatch,
    FunctionReport,
    PlacedOp,
    Reason,
    Split,
    SplitEnd,
)
from iree_dispatch_py.report.other_passes import other_pass
from iree_dispatch_py.report.splits import EXISTING, Placement, SplitFinder

_UNUSED = refuse("unused-dispatch", "nothing uses its dispatch, so the pass deletes it")
_Reversible = TypeVar("_Reversible", PlacedOp, Split)


def report_functions(
    outcomes: Sequence[Outcome], policy: Policy, assumed_size: int, command: Command
) -> Iterator[FunctionReport]:
    """One for each function that has a body."""
    places = Places([outcome.partition.graph for outcome in outcomes])
    for outcome in outcomes:
        if outcome.partition.graph.body:
            reversals = Reversals(outcome.partition, places)
            yield _report(outcome, policy, reversals, assumed_size, command)


def _report(
    outcome: Outcome, policy: Policy, reversals: Reversals, assumed_size: int, command: Command
) -> FunctionReport:
    partition = outcome.partition
    function, placement = partition.graph.function, Placement(partition)
    deleted = _in_deleted_groups(outcome)
    outside = {n: why for n, why in partition.left_out.items() if n not in partition.group_of}
    outside |= dict.fromkeys(deleted, _UNUSED)
    hints = Hints(partition.graph, policy, command)
    order = dataflow_order(partition.graph)
    with running(policy):  # A user's reasons are put into words here.
        return FunctionReport(
            name=function_name(function),
            location=describe_location(function.location),
            policy=policy_name(policy),
            dispatches=_dispatches(outcome, placement, deleted, order, reversals),
            splits=_splits(outcome, placement, deleted, hints, reversals, assumed_size, command),
            outside=tuple(_placed(node, outside[node], order) for node in in_text_order(outside)),
        )


def _in_deleted_groups(outcome: Outcome) -> set[Node]:
    wrapped = outcome.wrapped.nodes
    groups = (group.members for group in outcome.partition.groups)
    gone = (nodes for nodes in groups if all(wrapped[node.serial].is_erased for node in nodes))
    return {node for nodes in gone for node in nodes}


def _dispatches(
    outcome: Outcome,
    placement: Placement,
    deleted: set[Node],
    order: dict[Node, int],
    reversals: Reversals,
) -> tuple[Dispatch, ...]:
    regions = (node for node in walk(outcome.wrapped.body) if node.name == REGION)
    places = {
        node: place
        for place, region in enumerate(regions)
        for node in (region, *walk(region.regions[0]))
    }

    def dispatch(root: Node, members: Sequence[Node], why: dict[Node, Decision]) -> Dispatch:
        number, group = placement.number_of[root], outcome.partition.group_of.get(root)
        entries = reversals.of_fusions(group) if group else {}
        read = (use for member in members for use in inputs(member) if needs_memory(use.value))
        uses = (use for member in members for use in data_uses(member))
        readers = ((use.value, Placement.reader(use)) for use in uses)
        written = list(dict.fromkeys(v for v, op in readers if op not in why and op not in deleted))
        return Dispatch(
            id=number,
            root=_placed(root, why[root], order),
            ops=tuple(
                _placed(member, why[member], order, entries.get(member)) for member in members
            ),
            bytes_read=_bytes_read([use for use in read if use.value.producer not in why]),
            bytes_written=_total_bytes(written),
            ir=print_as_function(members, written),
            region=places.get(outcome.wrapped.nodes[root.serial]),
        )

    by_place = {node: dispatch(node, [node], {node: EXISTING}) for node in placement.existing}
    for group, spec in zip(outcome.partition.groups, outcome.specs, strict=True):
        if group.root not in deleted:
            by_place[group.root] = dispatch(group.founder, spec.members, group.members)
    return tuple(by_place[node] for node in in_text_order(by_place))


def _splits(
    outcome: Outcome,
    placement: Placement,
    deleted: set[Node],
    hints: Hints,
    reversals: Reversals,
    assumed_size: int,
    command: Command,
) -> tuple[Split, ...]:
    found = SplitFinder(placement).crossings()
    crossings = [each for each in found if deleted.isdisjoint((each.value.producer, each.reader))]
    crossings.sort(key=lambda each: each.reader.serial)
    if not crossings:
        return ()
    causes = Causes(outcome.partition, placement)
    splits = []
    for crossing in crossings:
        producer, reader = crossing.value.producer, crossing.reader
        assert producer is not None
        decision, *others = causes.of(crossing)
        reversal = reversals.of_split(producer, reader)
        if isinstance(reversal, Decision) and reversal.rule not in [
            d.rule for d in (decision, *others)
        ]:
            others.append(reversal)
        # No option looks through a reshape, or overrides an entry.
        may_fuse = decision.rule not in ("reshape-between", "planned")
        fusing = hints.fusing(producer, reader) if may_fuse else ()
        split = Split(
            rule=decision.rule,
            reason=decision.reason,
            producer=_end(producer, placement),
            consumer=_end(reader, placement),
            type=str(crossing.moved.type),
            bytes=_total_bytes([crossing.moved]),
            through=tuple(node.name for node in crossing.path),
            also=tuple(Reason(other.rule, other.reason) for other in others),
            hints=fusing,
            tried=hints.tried if may_fuse and not fusing else (),
            other_pass=other_pass(crossing, outcome.partition, command),
            estimated_bytes=tensor_bytes(crossing.moved, assumed_size),
            between=tuple(map(kernel_op, crossing.path)),
            caveat=caveat(crossing, reversal, outcome.partition),
        )
        splits.append(_offering(split, reversal))
    return tuple(sorted(splits, key=lambda split: -(split.estimated_bytes or 0)))


def _placed(
    node: Node, decision: Decision, order: dict[Node, int], reversal: Reversal | None = None
) -> PlacedOp:
    op = kernel_op(node)
    why = decision.rule, decision.reason
    return _offering(PlacedOp(op.name, op.location, *why, op.kind, op.nodes, order[node]), reversal)


def _offering(item: _Reversible, reversal: Reversal | Decision | None) -> _Reversible:
    if not isinstance(reversal, Reversal):
        return item
    return replace(item, reversal=reversal.text, reversal_places=reversal.places)


def dataflow_order(graph: Graph) -> dict[Node, int]:
    """Each op after its operands, from the last op back. Moving an op's line does not change it."""
    nodes = postorder(reversed(walk(graph.body)), lambda node: producers(inputs(node)))
    return {node: place for place, node in enumerate(nodes)}


def _end(node: Node, placement: Placement) -> SplitEnd:
    op = kernel_op(node)
    return SplitEnd(placement.number_of[node], op.name, op.location, op.kind, op.nodes)


def _total_bytes(values: Collection[Value]) -> int | None:
    if any(value.type.bits is None for value in values):
        return None
    return sum(map(tensor_bytes, values))


def _bytes_read(uses: Collection[Use]) -> int | None:
    if any(use.value.type.bits is None for use in uses):
        return None
    return bytes_read(uses, sys.maxsize)  # A loop of dynamic size may read all of a tensor.
