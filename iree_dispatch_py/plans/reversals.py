"""The entry that reverses one split or one fusion, for a report."""

from dataclasses import replace

from iree_dispatch_py.fusion.decision import Decision
from iree_dispatch_py.fusion.group import Group
from iree_dispatch_py.fusion.partition import Partition
from iree_dispatch_py.graph.model import Node
from iree_dispatch_py.graph.orders import in_text_order
from iree_dispatch_py.graph.traversal import data_uses, inputs, producers
from iree_dispatch_py.plans.entries import Action
from iree_dispatch_py.plans.grouping import ops_between
from iree_dispatch_py.plans.places import Place, Places


class Reversals:
    """Each entry is meant for the end of the plan that gives `partition`."""

    def __init__(self, partition: Partition, places: Places) -> None:
        self._partition = partition
        self._places = places

    def of_split(self, producer: Node, consumer: Node) -> str | Decision | None:
        """The entry, or why it would be illegal. `None` if an end is in a region of the input."""
        group_of = self._partition.group_of
        if producer not in group_of or consumer not in group_of:
            return None
        first, second = group_of[producer], group_of[consumer]
        between = ops_between(first.members, second.members, lambda node: node not in group_of)
        if refusal := self._partition.forbid_merge(first, second, between):
            return refusal
        return self._text(Action.FUSE, (producer, consumer))

    def of_fusions(self, group: Group) -> dict[Node, str]:
        """For each member but the founder, the entry that cuts the edge by which it joined."""
        order = {member: number for number, member in enumerate(group.members)}
        entries = {}
        for node in list(order)[1:]:
            near = [*producers(inputs(node)), *(use.consumer for use in data_uses(node))]
            members = (each for each in near if each in order)
            other = min(members, key=order.__getitem__, default=group.founder)
            entries[node] = self._text(Action.SPLIT, tuple(in_text_order([node, other])))
        return entries

    def _text(self, action: Action, place: Place) -> str:
        entry = self._places.entry_for(action, [place])
        repeats = f'\nFor all {entry.of} places like it, write only = "all".' * (entry.of != 1)
        return replace(entry, comment=entry.comment + repeats).to_toml()
