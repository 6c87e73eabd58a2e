"""The order in which a policy is asked: two sweeps for roots, each root growing its group."""

from collections.abc import Callable

from iree_dispatch_py.errors import PolicyError
from iree_dispatch_py.fusion.decision import Decision, refuse
from iree_dispatch_py.fusion.group import Group, Partition, Refusal
from iree_dispatch_py.fusion.legality import Legality
from iree_dispatch_py.fusion.policy import Policy
from iree_dispatch_py.graph.bodies import outside_scalar_body
from iree_dispatch_py.graph.dominance import precedes
from iree_dispatch_py.graph.model import Block, Graph, Node, Use
from iree_dispatch_py.graph.traversal import data_uses
from iree_dispatch_py.ops.description import describe


def search(graph: Graph, policy: Policy, legality: Legality, keep_refusals: bool) -> Partition:
    state = _Search(graph, policy, legality, keep_refusals)
    state.search_region(graph.body)
    partition = state.partition
    for serial, decision in legality.stranded.items():
        node = graph.nodes[serial]
        if (group := partition.group_of.get(node)) and node is not group.root:
            del partition.group_of[node], group.members[node]
            partition.left_out[node] = decision
    return partition


class _Search:
    def __init__(
        self, graph: Graph, policy: Policy, legality: Legality, keep_refusals: bool
    ) -> None:
        self.policy = policy
        self.legality = legality
        self.keep_refusals = keep_refusals
        self.partition = Partition(graph)
        self.group_of = self.partition.group_of

    def search_region(self, blocks: list[Block]) -> None:
        for block in blocks:
            self.sweep(block, self.policy.decide_root, is_first=True)
        for block in blocks:
            self.sweep(block, self.policy.decide_leftover, is_first=False)

    def sweep(self, block: Block, decide: Callable[[Node], Decision], is_first: bool) -> None:
        roots = []
        for node in reversed(list(block)):
            if node in self.group_of:
                continue
            if node.regions and is_first and node.name.startswith("scf."):
                for region in node.regions:
                    self.search_region(region)
            elif (description := describe(node)).tilable or description.fusable:
                decision = _checked(decide(node), decide)
                if decision.accepted:
                    decision = self.legality.forbid_root(node) or decision
                if not decision.accepted:
                    self.partition.left_out[node] = decision
                    continue
                waits = is_first and self.policy.waits_for_its_producer(node)
                roots.append((node, decision, None if waits else self.found(node, decision)))
        groups = []
        for node, decision, group in reversed(roots):
            if group or node not in self.group_of:
                groups.append(group or self.found(node, decision))
                self.add_consumers(groups[-1])
        for group in groups if self.policy.modern else ():
            self.add_producers(group)

    def found(self, node: Node, decision: Decision) -> Group:
        group = self.group_of[node] = self.policy.new_group(node, decision)
        self.partition.groups.append(group)
        self.add_producers(group)
        return group

    def add_producers(self, group: Group) -> None:
        pending = [group.founder]
        while pending:
            for use in pending.pop().operands:
                producer = use.value.producer
                if producer is not None and self.consider(use, producer, group):
                    pending.append(producer)

    def add_consumers(self, group: Group) -> None:
        pending = [group.founder]
        while pending:
            first_uses: dict[Node, Use] = {}
            for use in data_uses(pending.pop()):
                if not use.is_captured:
                    first_uses.setdefault(use.consumer, use)
            for consumer in sorted(first_uses, key=_position):
                if self.consider(first_uses[consumer], consumer, group):
                    pending.append(consumer)
        group.has_sought_consumers = True

    def consider(self, use: Use, node: Node, group: Group) -> bool:
        """Lets `node`, at one end of `use`, join `group` if the policy and legality agree."""
        policy, is_consumer = self.policy, node is use.consumer
        if (other := self.group_of.get(node)) is not None:
            if self.keep_refusals and other is not group:
                self.record(use, _is_taken(node, other, is_consumer), is_consumer)
            return False
        if node.block.parent is not None and outside_scalar_body(node) is not node:
            return False
        if policy.modern and node.block is not group.root.block:
            decision = refuse("different-block", "{:at} is in another block", node)
        else:
            decide = policy.decide_consumer if is_consumer else policy.decide_producer
            decision = _checked(decide(use, group), decide)
        if decision.accepted:
            becomes_root = is_consumer and not policy.modern and precedes(group.root, node)
            root = node if becomes_root else group.root
            decision = self.legality.forbid_join(node, group, root) or decision
            if decision.accepted:
                group.add(node, decision)
                group.root = root
                self.group_of[node] = group
        if self.keep_refusals and not decision.accepted:
            self.record(use, decision, is_consumer)
        return decision.accepted

    def record(self, use: Use, decision: Decision, sought_consumer: bool) -> None:
        self.partition.refusals.append(Refusal(use, decision, sought_consumer))


def _position(node: Node) -> int:
    return node.position


def _is_taken(node: Node, group: Group, is_consumer: bool) -> Decision:
    side = "consumer" if is_consumer else "producer"
    if node is group.founder:
        reason = "the {} starts a dispatch of its own: {.reason}"
        return refuse(f"{side}-is-root", reason, side, group.members[node])
    reason = "the {} had already joined the dispatch of {:at}"
    return refuse(f"{side}-is-taken", reason, side, group.founder)


def _checked(decision: Decision, method: Callable[..., Decision]) -> Decision:
    if not isinstance(decision, Decision):
        name = method.__qualname__
        raise PolicyError(f"{name} must answer with accept(...) or refuse(...), not {decision!r}")
    return decision
