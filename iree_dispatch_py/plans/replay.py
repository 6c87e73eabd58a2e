"""Applies a plan's entries to the partition that its policy gave, and checks what comes of it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from iree_dispatch_py.errors import PlanError
from iree_dispatch_py.fusion.decision import Decision, accept, refuse
from iree_dispatch_py.fusion.formation import Outcome, try_wrapping
from iree_dispatch_py.fusion.group import Group
from iree_dispatch_py.fusion.legality.rules import forbid_region, refusal_for
from iree_dispatch_py.fusion.partition import Partition, Refusal
from iree_dispatch_py.fusion.policies.policy import Policy
from iree_dispatch_py.graph.dominance import precedes
from iree_dispatch_py.graph.model import Node
from iree_dispatch_py.graph.orders import in_text_order
from iree_dispatch_py.graph.traversal import data_uses, inputs, producers
from iree_dispatch_py.ops.description import describe
from iree_dispatch_py.plans.entries import Entry
from iree_dispatch_py.plans.grouping import Grouping, Members
from iree_dispatch_py.plans.marks import Marks, TilingMarker
from iree_dispatch_py.plans.places import Places
from iree_dispatch_py.regions.obstacles import Obstacle, Problem


def replay(
    entries: Sequence[Entry], outcomes: Sequence[Outcome], policy: Policy, mark_tiling: TilingMarker
) -> list[Outcome]:
    """`outcomes` are the policy's own, on graphs that have not been edited."""
    places = Places([outcome.partition.graph for outcome in outcomes])
    groupings = {outcome.partition.graph: Grouping(outcome.partition) for outcome in outcomes}
    places.require_all(entries)
    edited = set()
    for entry in entries:
        for place in places.find(entry):
            groupings[place[0].graph].apply(entry, place)
            edited.add(place[0].graph)
    return [
        _realize(outcome.partition, groupings[graph], policy, mark_tiling)
        if (graph := outcome.partition.graph) in edited
        else outcome
        for outcome in outcomes
    ]


def _realize(
    base: Partition, grouping: Grouping, policy: Policy, mark_tiling: TilingMarker
) -> Outcome:
    policy = policy.adapted_to(base.graph)
    marks = Marks(grouping, policy)
    partition = Partition(base.graph, base.conventions, keeps_refusals=True)
    partition.left_out = dict(base.left_out)
    for group in _groups(base, grouping, policy):
        partition.add_group(group)
    for node, entry in grouping.entry_of.items():
        if node not in partition.group_of:
            partition.left_out[node] = _planned(False, "{} leaves it out", entry)
    partition.refusals = list(_refusals(base, partition, grouping, marks))
    specs = partition.region_specs()
    for spec in specs:
        if spec.root in grouping.entry_of and (fault := forbid_region(spec)):
            raise grouping.entry_of[spec.root].illegal(fault[1])
    wrapped, obstacles = try_wrapping(
        base.graph, specs, base.conventions, in_place=False, by_iree=False, edit=marks.duplicate
    )
    if obstacles:
        raise _blame(obstacles[0], base, grouping)
    return Outcome(partition, specs, wrapped, partial(marks.write, wrapped, mark_tiling))


def _groups(base: Partition, grouping: Grouping, policy: Policy) -> list[Group]:
    """In the order in which the sweeps would have started them, which decides where ops go."""
    groups = [group for group in base.groups if group.founder not in grouping.entry_of]
    changed = (grouping.members_of.get(node) for node in grouping.entry_of)
    for members in dict.fromkeys(filter(None, changed)):
        if founder := choose_founder(members, grouping, policy):
            groups.append(_grow(founder, members, base, grouping, policy))
    if grouping.entry_of:
        groups.sort(key=lambda g: (not policy.decide_root(g.founder).accepted, -g.founder.serial))
    return groups


def choose_founder(members: Members, grouping: Grouping, policy: Policy) -> Node | None:
    """The op that the sweeps would come to first. `None` if they would leave the op outside."""
    last_first = in_text_order(members)[::-1]
    computing = [node for node in last_first if describe(node).is_compute]
    choices = (
        [node for node in last_first if node in grouping.roots],
        [node for node in computing if policy.decide_root(node).accepted],
        [node for node in computing if policy.decide_leftover(node).accepted],
        (computing or last_first) if len(members) > 1 else [],
    )
    return next((nodes[0] for nodes in choices if nodes), None)


def _grow(
    founder: Node, members: Members, base: Partition, grouping: Grouping, policy: Policy
) -> Group:
    """Members join in the sweeps' order, which decides their order in the region."""

    def reason(node: Node) -> Decision:
        if node in grouping.fused:
            return _planned(True, "{} fuses it", grouping.fused[node])
        old = base.group_of.get(node)
        if old is None or node is old.founder:
            return _planned(True, "{} fuses its dispatch", grouping.entry_of[node])
        return old.members[node]

    def add_all(neighbours: Callable[[Node], list[Node]]) -> None:
        pending = [founder]
        while pending:
            for each in neighbours(pending.pop()):
                if each in members and each not in group:
                    group.add(each, reason(each))
                    pending.append(each)

    old = base.group_of.get(founder)
    if old is not None and old.founder is founder:
        why = old.members[founder]
    else:
        entry = grouping.roots.get(founder) or grouping.entry_of[founder]
        why = _planned(True, "{} gives it a dispatch of its own", entry)
    group = Group(founder, why)
    add_all(lambda node: producers(node.operands))
    add_all(lambda node: in_text_order({use.consumer for use in data_uses(node)}))
    for node in in_text_order(members):
        if node not in group:
            group.add(node, reason(node))
        if policy.conventions.root_is_last_member and precedes(group.root, node):
            group.root = node
    return group


def _refusals(
    base: Partition, partition: Partition, grouping: Grouping, marks: Marks
) -> Iterator[Refusal]:
    """An entry's reason replaces the policy's, and also stands where the policy had fused."""
    planned: dict[tuple[Node, Node], Refusal] = {}
    for node in (*grouping.entry_of, *grouping.copies):
        for use in (*inputs(node), *data_uses(node)):
            pair = use.producer, use.consumer
            old = base.group_of.get(use.producer)
            if entry := marks.copied_by(*pair):
                decision = _planned(False, "{} gives the consumer a copy of the producer", entry)
            elif entry := grouping.splits.get(pair):
                decision = _planned(False, "{} splits them", entry)
            elif old is not None and use.consumer in old and node in grouping.entry_of:
                decision = _planned(False, "{} splits them", grouping.entry_of[node])
            else:
                continue
            planned[pair] = Refusal(use, decision, True)
    explained = set(planned)
    outdated = []
    for refusal in base.refusals:
        use = refusal.use
        if (pair := (use.producer, use.consumer)) in planned:
            continue
        node = use.consumer if refusal.sought_consumer else use.producer
        if node in grouping.entry_of and refusal.decision.rule.endswith(("-is-root", "-is-taken")):
            group = partition.group_of.get(node)
            if group is None or group.founder is not base.group_of[node].founder:
                decision = _planned(False, "{} keeps them apart", grouping.entry_of[node])
                outdated.append(Refusal(use, decision, refusal.sought_consumer))
                continue
        explained.add(pair)
        yield refusal
    yield from (r for r in outdated if (r.use.producer, r.use.consumer) not in explained)
    yield from planned.values()


def _planned(accepted: bool, reason: str, entry: Entry) -> Decision:
    if accepted:
        return accept("planned", reason, entry.citation)
    return refuse("planned", reason, entry.citation)


def _blame(obstacle: Obstacle, base: Partition, grouping: Grouping) -> PlanError:
    """The obstacle's ops are those of the trial graph. It may show in a group next to the cause."""
    ops = obstacle.member, obstacle.root, obstacle.witness
    nodes = [base.graph.nodes[op.serial] for op in ops if op.serial < len(base.graph.nodes)]
    entries = [*filter(None, map(grouping.entry_of.get, nodes)), *grouping.fused.values()]
    entries += [
        *grouping.entry_of.values(),
        *(e for c in grouping.copies.values() for e in c.values()),
    ]
    refusal = refusal_for(obstacle)
    if obstacle.problem is Problem.DOMINANCE:  # An early user would have moved, but for a cycle.
        refusal = refuse("dispatch-cycle", "{.reason}", refusal)
    return entries[0].illegal(refusal)
