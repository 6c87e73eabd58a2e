"""A group that keeps up to date what today's rules ask, so that no rule rescans its members."""

from collections import Counter
from collections.abc import Iterator

from iree_dispatch_py.fusion.decision import Decision
from iree_dispatch_py.fusion.group import Group
from iree_dispatch_py.fusion.loop_maps import LoopMap, Mismatch, follow_loops, own_loop_map
from iree_dispatch_py.graph.dominance import ancestor_in_block
from iree_dispatch_py.graph.model import Node, Use, Value, once_per_node
from iree_dispatch_py.graph.traversal import in_use_list_order, inputs, producers
from iree_dispatch_py.ops.description import describe
from iree_dispatch_py.ops.shape_aware import REGION
from iree_dispatch_py.ops.traits import needs_memory


class TrackedGroup(Group):
    def __init__(self, founder: Node, decision: Decision) -> None:
        super().__init__(founder, decision)
        self.loop_maps = {founder: own_loop_map(founder)}
        self.uses_of: dict[Node | None, list[Use]] = {}
        """For each producer, its uses in or by members."""
        self._top = founder.position
        self._values_at_most = 0
        self._uncounted: list[Node] = []
        self._tensors_read: set[Value] = set()
        self._tensors_written: set[Value] = set()
        self._operand_uses: dict[Value, int] = {}
        self._depends: dict[Node, bool] = {}
        self._followed: dict[Node, LoopMap | Mismatch | None] = {}
        self._track(founder)

    def add(self, node: Node, decision: Decision) -> None:
        followed = self.follow_loops(node) if describe(node).fusable else None
        self._followed.clear()
        self.loop_maps[node] = followed if isinstance(followed, LoopMap) else own_loop_map(node)
        super().add(node, decision)
        self._track(node)

    def _track(self, node: Node) -> None:
        uses = inputs(node)
        for use in uses:
            self.uses_of.setdefault(use.value.producer, []).append(use)
        self._top = min(self._top, node.position)
        self._values_at_most += len(uses) + len(node.results)
        self._uncounted.append(node)

    def follow_loops(self, node: Node) -> LoopMap | Mismatch | None:
        if node in self._followed:
            return self._followed[node]
        members = self.members
        uses = [use for use in node.operands if use.value.producer in members]
        if not uses:
            uses = [u for u in self.uses_of.get(node, ()) if u.consumer in members and u.index >= 0]
            uses = in_use_list_order(uses) if len(uses) > 1 else uses
        followed = self._followed[node] = follow_loops(node, uses, self.loop_maps)
        return followed

    def tensors_over(self, limit: int, node: Node) -> int | None:
        """How many tensors the dispatch would read and write with `node`, if that is too many."""
        if self._values_at_most + len(inputs(node)) + len(node.results) <= limit:
            return None
        while self._uncounted:
            member = self._uncounted.pop()
            self._tensors_read, self._tensors_written = self._tensors_with(member)
            for use in member.operands:
                self._operand_uses[use.value] = self._operand_uses.get(use.value, 0) + 1
        count = sum(map(len, self._tensors_with(node)))
        return count if count > limit else None

    def _tensors_with(self, node: Node) -> tuple[set[Value], set[Value]]:
        read = self._tensors_read.union(
            use.value for use in inputs(node) if needs_memory(use.value)
        )
        own_uses = Counter(use.value for use in node.operands)
        return (
            {v for v in read if v.producer is not node and v.producer not in self.members},
            {
                value
                for value in self._tensors_written.union(node.results)
                if len(value.uses) > self._operand_uses.get(value, 0) + own_uses[value]
            },
        )

    def dependent_input(self, consumer: Node, ignoring: Node | None = None) -> Node | None:
        """An op outside the group that `consumer` needs, and that itself needs the group."""
        for source in producers(inputs(consumer)):
            if source not in self.members and source is not ignoring and self._needs_us(source):
                return source
        return None

    def _needs_us(self, start: Node) -> bool:
        # While consumers join, what did not depend on the group still does not.
        known, block = self._depends, self.root.block
        if start.block is not block or start.position < self._top:
            return False
        path = [(start, producers(inputs(start)))]
        while path and start not in known:
            node, sources = path[-1]
            source = next(sources, None)
            if source is None:
                known[node] = False
                path.pop()
            elif source in self.members or known.get(source):
                known.update((each, True) for each, _ in path)
            elif source not in known and source.block is block and source.position > self._top:
                path.append((source, producers(inputs(source))))
        return known[start]

    def blocking_user(self, producer: Node) -> Node | None:
        """An outside user of `producer` that could not be moved below the group."""
        users, first_region = _users_in_block(producer)
        if first_region is not None and first_region.position < self.root.position:
            return first_region
        if len(users) <= len(self.uses_of[producer]) and all(u in self.members for u in users):
            return None
        outside = (node for node in self._ancestors_below(producer) if node not in self.members)
        limit = self.root.position
        return next((node for node in outside if node in users and node.position < limit), None)

    def _ancestors_below(self, top: Node) -> Iterator[Node]:
        pending = [node for node in self.uses_of if node is not None]
        seen = set()
        while pending:
            node = pending.pop()
            if node not in seen and node.block is top.block and node.position > top.position:
                seen.add(node)
                yield node
                pending += producers(inputs(node))


@once_per_node
def _users_in_block(producer: Node) -> tuple[set[Node], Node | None]:
    """The ops of its block that use `producer` or hold a use, and the first region among them."""
    holders = (ancestor_in_block(producer.block, use.consumer) for use in producer.uses())
    users = {holder for holder in holders if holder is not None}
    regions = (user for user in users if user.name == REGION)
    return users, min(regions, key=lambda region: region.position, default=None)
