"""Counts the tensors that a growing group would read and write."""

from collections import Counter
from itertools import islice

from iree_dispatch_py.fusion.group import Group
from iree_dispatch_py.graph.model import Node, Value
from iree_dispatch_py.graph.traversal import inputs
from iree_dispatch_py.ops.traits import needs_memory


class TensorCount:
    def __init__(self, group: Group) -> None:
        self._members = group.members
        self._counted = 0
        self._read: set[Value] = set()
        self._written: set[Value] = set()
        self._uses_inside: Counter[Value] = Counter()

    def with_newcomer(self, node: Node) -> int:
        for member in islice(reversed(self._members), len(self._members) - self._counted):
            self._read, self._written = self._tensors_with(member)
            self._uses_inside.update(use.value for use in member.operands)
        self._counted = len(self._members)
        return sum(map(len, self._tensors_with(node)))

    def _tensors_with(self, node: Node) -> tuple[set[Value], set[Value]]:
        read = self._read.union(use.value for use in inputs(node) if needs_memory(use.value))
        own_uses = Counter(use.value for use in node.operands)
        return (
            {v for v in read if v.producer is not node and v.producer not in self._members},
            {
                value
                for value in self._written.union(node.results)
                if len(value.uses) > self._uses_inside[value] + own_uses[value]
            },
        )
