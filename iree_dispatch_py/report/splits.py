"""Finds the tensors that pass between dispatches, and the decision behind each."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from iree_dispatch_py.fusion.decision import Decision, refuse
from iree_dispatch_py.fusion.group import Partition, Refusal
from iree_dispatch_py.graph.model import Node, Use, Value
from iree_dispatch_py.graph.orders import postorder
from iree_dispatch_py.graph.traversal import data_uses
from iree_dispatch_py.ops.description import describe
from iree_dispatch_py.report.placement import EXISTING, Placement

_SLICES = ("tensor.extract_slice", "tensor.insert_slice", "flow.tensor.slice", "flow.tensor.update")
_RESHAPES = (
    "flow.tensor.bitcast",
    "flow.tensor.reshape",
    "iree_tensor_ext.bitcast",
    "iree_tensor_ext.compute_barrier.end",
    "iree_tensor_ext.compute_barrier.start",
    "tensor.bitcast",
    "tensor.cast",
    "tensor.collapse_shape",
    "tensor.expand_shape",
    "tensor.reshape",
)
_PATH_SHOWN = 4


class Crossing(NamedTuple):
    """`value` leaves its dispatch and, by way of `path`, is read by `reader` in another."""

    value: Value
    reader: Node
    path: tuple[Node, ...]
    moved: Value
    """`value`, or the slice of it that is read."""


class _Route(NamedTuple):
    reader: Node
    sliced: Value | None


class SplitFinder:
    def __init__(self, partition: Partition, placement: Placement) -> None:
        self.partition = partition
        self.number_of = placement.number_of
        self._routes: dict[Node, dict[_Route, tuple[Node, ...]]] = {}
        self._refusals: dict[tuple[Node, Node], list[Refusal]] = defaultdict(list)
        for refusal in partition.refusals:
            self._refusals[refusal.use.producer, refusal.use.consumer].append(refusal)

    def crossings(self) -> Iterator[Crossing]:
        """One for each tensor, or slice of it, and each other dispatch that reads it."""
        for producer, number in self.number_of.items():
            found: dict[tuple[int, Value], Crossing] = {}
            for use in sorted(data_uses(producer), key=self._direct_first):
                for (reader, sliced), path in self._routes_from(use).items():
                    moved = sliced or use.value
                    if self.number_of[reader] != number:
                        crossing = Crossing(use.value, reader, path, moved)
                        found.setdefault((self.number_of[reader], moved), crossing)
            yield from found.values()

    def _direct_first(self, use: Use) -> tuple[bool, int]:
        return Placement.reader(use) not in self.number_of, use.consumer.serial

    def _routes_from(self, use: Use) -> dict[_Route, tuple[Node, ...]]:
        start = Placement.reader(use)
        if start in self.number_of:
            return {_Route(start, None): ()}
        for node in postorder(self._unrouted([use]), lambda n: self._unrouted(data_uses(n))):
            self._routes[node] = self._routes_through(node)
        return self._routes.get(start, {})

    def _unrouted(self, uses: list[Use]) -> Iterator[Node]:
        for node in map(Placement.reader, uses):
            if node not in self.number_of and node not in self._routes and _passes_data_on(node):
                yield node

    def _routes_through(self, node: Node) -> dict[_Route, tuple[Node, ...]]:
        routes: dict[_Route, tuple[Node, ...]] = {}
        is_view = node.name in _RESHAPES or node.name.endswith(("extract_slice", ".slice"))
        own = node.results[0] if is_view and node.name in _SLICES else None
        for reader in map(Placement.reader, data_uses(node)):
            direct = {_Route(reader, None): ()} if reader in self.number_of else {}
            for route, path in (direct or self._routes.get(reader, {})).items():
                sliced = (route.sliced or own) if is_view else None
                routes.setdefault(_Route(route.reader, sliced), (node, *path)[:_PATH_SHOWN])
        return routes

    def decisions(self, crossing: Crossing) -> list[Decision]:
        """What kept the two ends apart, the deciding refusal first."""
        producer = crossing.value.producer
        assert producer is not None
        consumer = crossing.path[0] if crossing.path else crossing.reader
        recorded = self._recorded(producer, consumer)
        group_of = self.partition.group_of
        if any(node in self.number_of and node not in group_of for node in (producer, consumer)):
            return [EXISTING]
        if crossing.path and consumer.name in _RESHAPES:
            reason = "{:at} lies between them, and fusion does not look through it"
            return [refuse("reshape-between", reason, consumer)]
        if crossing.path and consumer.name in _SLICES:
            if consumer.name == "tensor.insert_slice" and recorded:
                return recorded
            reason = "{:at} lies between them, and fusion does not look through it"
            return [refuse("slice-between", reason, consumer)]
        if crossing.path and (why := self.partition.left_out.get(consumer)):
            reason = "{:at} lies between them, in no dispatch: {.reason}"
            return [*recorded, refuse(why.rule, reason, consumer, why)]
        return recorded or [self._why_never_asked(producer, consumer)]

    def _recorded(self, producer: Node, consumer: Node) -> list[Decision]:
        """A rule that looked at the pair says more than the news that one of them was taken."""
        group = self.partition.group_of.get(producer)
        is_founder = group is not None and producer is group.founder
        is_heavy = is_founder and group and group.members[producer].rule != "leftover-root"

        def rank(refusal: Refusal) -> tuple[bool, bool]:
            rule = refusal.decision.rule
            # Between two heavy ops, that each is a root is the whole story.
            is_telling = is_heavy and rule == "consumer-is-root"
            is_news = rule.endswith(("-is-root", "-is-taken")) and not is_telling
            return is_news, not refusal.sought_consumer

        latest_first = reversed(self._refusals.get((producer, consumer), []))
        by_rule: dict[str, Decision] = {}
        for refusal in sorted(latest_first, key=rank):
            by_rule.setdefault(refusal.decision.rule, refusal.decision)
        return list(by_rule.values())

    def _why_never_asked(self, producer: Node, consumer: Node) -> Decision:
        if all(use.value.producer is not producer for use in consumer.operands):
            reason = "{} reads it inside its body, where no indexing map describes the access"
            return refuse("captured-value", reason, consumer)
        reason = (
            "{} joined {:at} as a producer, so its other users were not sought; "
            "nor were the producers of {}, which is neither a root nor the producer of one"
        )
        return refuse(
            "never-neighbours",
            reason,
            producer,
            self.partition.group_of[producer].founder,
            consumer,
        )


def _passes_data_on(node: Node) -> bool:
    description = describe(node)
    is_compute = description.tilable or description.fusable
    return is_compute or node.name in _RESHAPES or node.name in _SLICES
