"""The entry that reverses one split or one fusion, for a report."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from iree_dispatch_py.fusion.decision import Decision
from iree_dispatch_py.fusion.group import Group
from iree_dispatch_py.fusion.partition import Partition
from iree_dispatch_py.graph.model import Node
from iree_dispatch_py.graph.orders import in_text_order
from iree_dispatch_py.graph.traversal import data_uses, inputs, producers
from iree_dispatch_py.plans.entries import Action, Pattern
from iree_dispatch_py.plans.grouping import Members, ops_between
from iree_dispatch_py.plans.places import Place, Places


class Reversal(NamedTuple):
    text: str
    places: int
    """How many the entry changes."""


class Reversals:
    """Each entry is meant for the end of the plan that gives `partition`."""

    def __init__(self, partition: Partition, places: Places) -> None:
        self._partition = partition
        self._places = places
        self._suits_all: dict[tuple[Action, Pattern], bool] = {}

    def of_split(self, producer: Node, consumer: Node) -> Reversal | Decision | None:
        """The entry, or why it would be illegal. `None` if an end is in a region of the input."""
        between = self._joined_by_fusing(producer, consumer)
        if not isinstance(between, frozenset):
            return between
        return self._entry(Action.FUSE, (producer, consumer))

    def of_fusions(self, group: Group) -> dict[Node, Reversal]:
        """For each member but the founder, the entry that cuts the edge by which it joined."""
        order = {member: number for number, member in enumerate(group.members)}
        entries = {}
        for node in list(order)[1:]:
            near = [*producers(inputs(node)), *(use.consumer for use in data_uses(node))]
            members = (each for each in near if each in order)
            other = min(members, key=order.__getitem__, default=group.founder)
            entries[node] = self._entry(Action.SPLIT, tuple(in_text_order([node, other])))
        return entries

    def _joined_by_fusing(self, producer: Node, consumer: Node) -> Members | Decision | None:
        """The ops between the two groups, or the refusal."""
        group_of = self._partition.group_of
        if producer not in group_of or consumer not in group_of:
            return None
        first, second = group_of[producer], group_of[consumer]
        between = ops_between(first.members, second.members, lambda node: node not in group_of)
        return self._partition.forbid_merge(first, second, between) or between

    def _entry(self, action: Action, place: Place) -> Reversal:
        """An entry for all repeats still fits when a layer is added, and one that counts fails."""
        entry = self._places.entry_for(action, [place])
        if (key := (action, entry.pattern)) not in self._suits_all:
            self._suits_all[key] = self._can_reverse(action, self._places.repeats(entry.pattern))
        if not self._suits_all[key]:
            others = f"\nThis covers only one of the {entry.of} places like it." * (entry.of != 1)
            return Reversal(replace(entry, comment=entry.comment + others).to_toml(), 1)
        alone = (
            f"\nThis covers all {entry.of} places like it. For this one alone, "
            f"write only = {list(entry.only or ())} and of = {entry.of}."
        )
        comment = entry.comment + alone * (entry.of != 1)
        text = replace(entry, only=None, of=None, comment=comment).to_toml()
        return Reversal(text, entry.of or 1)

    def _can_reverse(self, action: Action, places: Sequence[Place]) -> bool:
        """Whether the action changes each of the places, legally and without touching another."""
        group_of = self._partition.group_of
        if not places or any(node not in group_of for place in places for node in place):
            return False
        groups = {group_of[node] for place in places for node in place}
        if action is Action.SPLIT:
            return len(groups) == len(places) and all(group_of[a] is group_of[b] for a, b in places)
        joined = (self._joined_by_fusing(*place) for place in places)
        return len(groups) == 2 * len(places) and all(isinstance(j, frozenset) for j in joined)
