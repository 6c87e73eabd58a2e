"""Writes down a partition as a plan: a built-in policy, and the entries that lead from its own."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from iree_dispatch_py.bindings import Operation
from iree_dispatch_py.errors import PlanError
from iree_dispatch_py.fusion.formation import Outcome, partition_function, rewriting, running
from iree_dispatch_py.fusion.group import Group
from iree_dispatch_py.fusion.legality.rules import forbid_copying
from iree_dispatch_py.fusion.policies.declared_options import declared_options
from iree_dispatch_py.fusion.policies.policy import Policy
from iree_dispatch_py.fusion.policies.registry import POLICIES, policy_name
from iree_dispatch_py.graph.bodies import outside_scalar_body
from iree_dispatch_py.graph.model import Node
from iree_dispatch_py.graph.orders import in_text_order
from iree_dispatch_py.graph.traversal import data_uses, inputs, producers
from iree_dispatch_py.plans.entries import Action, Entry, Pattern
from iree_dispatch_py.plans.grouping import Grouping
from iree_dispatch_py.plans.places import Place, Places
from iree_dispatch_py.plans.plan import Plan, options_of, plan_of
from iree_dispatch_py.plans.replay import choose_founder


def plan_for(policy: Policy, outcomes: Sequence[Outcome]) -> Plan:
    """The plan that gives `outcomes` again. Their graphs must not have been edited."""
    built_in = _built_in_like(policy)
    defaults, actual = options_of(type(built_in)()), options_of(policy)
    options = {name: actual[name] for name in defaults if actual[name] != defaults[name]}
    if (followed := plan_of(policy)) is not None:
        return replace(followed, options={**followed.options, **options})
    name = policy_name(built_in)
    if policy == built_in:
        return Plan(policy=name, options=options)
    entries = _Departures(policy, built_in, outcomes).entries()
    comment = "" if policy == built_in else f"Saved under the policy {policy_name(policy)}."
    return Plan(policy=name, options=options, entries=entries, comment=comment)


def require_built_in_rewrites(functions: Sequence[Operation], policy: Policy) -> None:
    """A plan's entries are matched on what its built-in policy has made of the functions."""

    def rewritten_by(each: Policy) -> list[str]:
        with rewriting(functions, each, keep=False):
            return _texts(functions)

    if policy != (built_in := _built_in_like(policy)) and (
        rewritten_by(policy) != rewritten_by(built_in)
    ):
        raise PlanError(
            "a plan cannot hold this outcome: the policy, or its cost model, rewrites other ops "
            f"than the policy '{policy_name(built_in)}' does"
        )


@contextmanager
def refusing_edits(functions: Sequence[Operation], policy: Policy) -> Iterator[None]:
    """Stands around a search. A user's policy can reach the IR through `Node.op`."""
    watched = () if type(policy) in POLICIES.values() else functions
    before = _texts(watched)
    yield
    if _texts(watched) != before:
        raise PlanError(
            f"the policy '{policy_name(policy)}' has edited the IR, which a plan cannot hold, "
            "so the plan would not give the same result"
        )


def _texts(functions: Sequence[Operation]) -> list[str]:
    return [each.get_asm(large_elements_limit=64, use_local_scope=True) for each in functions]


def _built_in_like(policy: Policy) -> Policy:
    cls: type[Policy] = next(cls for cls in type(policy).__mro__ if cls in POLICIES.values())
    return cls(**{name: getattr(policy, name) for name in declared_options(cls)})


def joined(plans: Sequence[Plan], policy: Policy) -> Plan:
    """One plan from those of a pass that ran under several anchors, or on no function."""
    first, *others = plans or [plan_for(policy, [])]
    if any(plan.options != first.options for plan in others):
        raise PlanError("one plan cannot hold passes with different options")
    if policy.followed_plan is not None:
        return first
    return replace(first, entries=tuple(entry for plan in plans for entry in plan.entries))


class _Departures:
    """Applies each entry as it makes it, so that the next starts from what a replay would have."""

    def __init__(self, policy: Policy, built_in: Policy, outcomes: Sequence[Outcome]) -> None:
        self._entries: list[Entry] = []
        self._groupings = {}
        self._policies = {}
        self._founders: set[Node] = set()
        """Those of the built-in policy."""
        self._wanted: dict[Node, Group] = {}
        self._wanted_founders: list[Node] = []
        self._outside: dict[Node, bool] = {}
        """The ops that are to be in no group, and whether each is to be copied."""
        for outcome in outcomes:
            theirs = outcome.partition
            function, cache = theirs.graph.function, theirs.graph.cache
            base = partition_function(function, built_in, cache, explain=True).partition
            nodes = base.graph.nodes
            self._groupings[base.graph] = Grouping(base)
            self._policies[base.graph] = built_in.adapted_to(base.graph)
            self._founders.update(group.founder for group in base.groups)
            self._wanted |= {nodes[n.serial]: group for n, group in theirs.group_of.items()}
            self._wanted_founders += (nodes[group.founder.serial] for group in theirs.groups)
            with running(policy):
                for node in nodes:
                    is_op = node.results and data_uses(node) and outside_scalar_body(node) is node
                    if node not in self._wanted and (is_op or node in base.group_of):
                        self._outside[node] = policy.is_clonable(node) and not forbid_copying(node)
        self._places = Places(list(self._groupings))

    def entries(self) -> tuple[Entry, ...]:
        for action in Action.OUTSIDE, Action.COPY, Action.NO_COPY:
            self._add(action, ((n,) for n in self._outside), partial(self._needs, action))
        members = list(self._wanted)
        edges = [(p, n) for n in members for p in producers(inputs(n)) if p in self._wanted]
        self._add(Action.SPLIT, edges, self._is_wrongly_fused)
        while strays := list(filter(self._is_wrongly_fused, map(self._with_first_member, members))):
            self._add(Action.SPLIT, strays, self._is_wrongly_fused)
        self._add(Action.FUSE, edges, self._is_wrongly_split)
        founders = ((n, n.graph.nodes[self._wanted[n].founder.serial]) for n in members)
        self._add(
            Action.FUSE, (tuple(in_text_order(pair)) for pair in founders), self._is_wrongly_split
        )
        self._add(Action.ROOT, ((node,) for node in self._wanted_founders), self._is_not_founder)
        return tuple(self._entries)

    def _add(
        self, action: Action, places: Iterable[Place], is_needed: Callable[[Place], bool]
    ) -> None:
        """One entry for all the places that are alike."""
        alike: dict[Pattern, dict[Place, None]] = defaultdict(dict)
        for place in filter(is_needed, places):
            alike[self._places.bare_pattern(place)][place] = None
        for each in alike.values():
            if needed := list(filter(is_needed, each)):
                entry = self._places.entry_for(action, needed)
                self._entries.append(entry)
                for place in self._places.find(entry):
                    self._groupings[place[0].graph].apply(entry, place)

    def _needs(self, action: Action, place: Place) -> bool:
        [node] = place
        if action is Action.OUTSIDE:
            return node in self._groupings[node.graph].members_of
        is_copied = self._policies[node.graph].is_clonable(node) and not forbid_copying(node)
        if action is Action.COPY:
            return self._outside[node] and not is_copied
        return is_copied and not self._outside[node]

    def _is_fused(self, place: Place) -> bool:
        return self._groupings[place[0].graph].share_a_group(*place)

    def _is_wrongly_fused(self, place: Place) -> bool:
        return self._is_fused(place) and self._wanted[place[0]] is not self._wanted[place[1]]

    def _is_wrongly_split(self, place: Place) -> bool:
        first, second = place
        is_wanted = first is not second and self._wanted[first] is self._wanted[second]
        return is_wanted and not self._is_fused(place)

    def _with_first_member(self, node: Node) -> Place:
        members = self._groupings[node.graph].members_of.get(node, [node])
        return min(members, key=lambda member: member.serial), node

    def _is_not_founder(self, place: Place) -> bool:
        [node] = place
        grouping = self._groupings[node.graph]
        if node not in grouping.entry_of or node not in grouping.members_of:
            return node not in self._founders
        policy = self._policies[node.graph]
        return choose_founder(grouping.members_of[node], grouping, policy) is not node
