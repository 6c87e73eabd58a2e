"""IREE's search: two sweeps over each block for roots, each root growing its group."""

from collections.abc import Callable
from operator import attrgetter
from typing import Protocol

from iree_dispatch_py.fusion.decision import Decision, not_a_decision, refuse
from iree_dispatch_py.fusion.group import Group
from iree_dispatch_py.fusion.partition import Partition, Refusal
from iree_dispatch_py.graph.bodies import outside_scalar_body
from iree_dispatch_py.graph.model import CAPTURED, Block, Node, Use
from iree_dispatch_py.graph.traversal import data_uses
from iree_dispatch_py.ops.description import describe

_POSITION = attrgetter("position")


class Rules(Protocol):
    """What the sweeps ask of a policy."""

    def decide_root(self, node: Node) -> Decision: ...
    def decide_leftover(self, node: Node) -> Decision: ...
    def decide_consumer(self, use: Use, group: Group) -> Decision: ...
    def decide_producer(self, use: Use, group: Group) -> Decision: ...
    def further_refusals(self, use: Use, group: Group, first: Decision) -> list[Decision]: ...
    def waits_for_its_producer(self, node: Node) -> bool: ...


def sweep(partition: Partition, policy: Rules) -> None:
    """Asks `policy` about the ops that are in no group yet."""
    _Sweeps(partition, policy).search_region(partition.graph.body)


class _Sweeps:
    def __init__(self, partition: Partition, policy: Rules) -> None:
        self.partition = partition
        self.policy = policy
        self.conventions = partition.conventions
        self.group_of = partition.group_of

    def search_region(self, blocks: list[Block]) -> None:
        leftovers = [self.first_sweep(block) for block in blocks]
        for nodes in leftovers:
            self.second_sweep(nodes)

    def first_sweep(self, block: Block) -> list[Node]:
        """Returns the ops that were not taken as roots, last first."""
        roots: list[tuple[Node, Decision]] = []
        leftovers = []
        for node in reversed(list(block)):
            if node in self.group_of:
                continue
            if node.regions and node.name.startswith("scf."):
                for region in node.regions:
                    self.search_region(region)
            elif describe(node).is_compute:
                if not (decision := self.ask_for_root(node, self.policy.decide_root)).accepted:
                    leftovers.append(node)
                    continue
                roots.append((node, decision))
                if not self.policy.waits_for_its_producer(node):
                    self.found(node, decision)
        self.grow(roots)
        return leftovers

    def second_sweep(self, leftovers: list[Node]) -> None:
        roots: list[tuple[Node, Decision]] = []
        for node in leftovers:
            if node in self.group_of:
                continue
            if (decision := self.ask_for_root(node, self.policy.decide_leftover)).accepted:
                roots.append((node, decision))
                self.found(node, decision)
        self.grow(roots)

    def ask_for_root(self, node: Node, decide: Callable[[Node], Decision]) -> Decision:
        if not isinstance(decision := decide(node), Decision):
            raise not_a_decision(decide, decision)
        if decision.accepted:
            decision = self.partition.forbid_start(node) or decision
        if not decision.accepted:
            self.partition.left_out[node] = decision
        return decision

    def grow(self, roots: list[tuple[Node, Decision]]) -> None:
        """Offers each root its consumers, in program order. One that waited may have been taken."""
        groups = []
        for node, decision in reversed(roots):
            group = self.group_of.get(node) or self.found(node, decision)
            if group.founder is node:
                groups.append(group)
                self.add_consumers(group)
        if self.conventions.seeks_producers_twice:
            for group in groups:
                self.add_producers(group)

    def found(self, node: Node, decision: Decision) -> Group:
        group = self.partition.add_group(Group(node, decision))
        self.add_producers(group)
        return group

    def add_producers(self, group: Group) -> None:
        pending = [group.founder]
        while pending:
            for use in pending.pop().operands:
                if use.producer is not None and self.consider(use, use.producer, group):
                    pending.append(use.producer)

    def add_consumers(self, group: Group) -> None:
        pending = [group.founder]
        while pending:
            first_uses: dict[Node, Use] = {}
            for use in data_uses(pending.pop()):
                if use.index != CAPTURED:
                    first_uses.setdefault(use.consumer, use)
            for consumer in sorted(first_uses, key=_POSITION):
                if self.consider(first_uses[consumer], consumer, group):
                    pending.append(consumer)
        group.has_sought_consumers = True

    def consider(self, use: Use, node: Node, group: Group) -> bool:
        """Lets `node`, at one end of `use`, join `group` if the policy and legality agree."""
        policy, partition, is_consumer = self.policy, self.partition, node is use.consumer
        if (other := self.group_of.get(node)) is not None:
            if partition.keeps_refusals and other is not group:
                taken = _is_taken(node, other, is_consumer)
                partition.refusals.append(Refusal(use, taken, is_consumer))
            return False
        if node.block.parent is not None and outside_scalar_body(node) is not node:
            return False
        if node.block is not group.root.block and not self.conventions.groups_span_blocks:
            decision = refuse("different-block", "{:at} is in another block", node)
        else:
            decide = policy.decide_consumer if is_consumer else policy.decide_producer
            if not isinstance(decision := decide(use, group), Decision):
                raise not_a_decision(decide, decision)
        if decision.accepted:
            decision = partition.join(node, group, decision)
        if partition.keeps_refusals and not decision.accepted:
            # A report reads these from the last to the first.
            for each in reversed([decision, *policy.further_refusals(use, group, decision)]):
                partition.refusals.append(Refusal(use, each, is_consumer))
        return decision.accepted


def _is_taken(node: Node, group: Group, is_consumer: bool) -> Decision:
    if node is group.founder:
        reason, why = "the {} starts a dispatch of its own: {.reason}", group.members[node]
        if is_consumer:
            return refuse("consumer-is-root", reason, "consumer", why)
        return refuse("producer-is-root", reason, "producer", why)
    reason = "the {} had already joined the dispatch of {:at}"
    if is_consumer:
        return refuse("consumer-is-taken", reason, "consumer", group.founder)
    return refuse("producer-is-taken", reason, "producer", group.founder)
