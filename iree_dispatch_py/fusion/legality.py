"""What no policy can override. Every refusal for the sake of correctness is made here.

Some faults show in one op or one pair. Others only show once all groups are known, since a user
that is in the way may itself be about to move: those are learnt from a trial wrap, and refused
when the function is searched again.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from iree_dispatch_py.fusion.decision import Decision, refuse
from iree_dispatch_py.fusion.group import Group
from iree_dispatch_py.graph.bodies import HOLD_TENSOR_OPS
from iree_dispatch_py.graph.dominance import is_in_ordered_code, precedes
from iree_dispatch_py.graph.model import Node, once_per_node
from iree_dispatch_py.graph.traversal import data_uses, inputs
from iree_dispatch_py.ops.description import describe
from iree_dispatch_py.ops.effects import (
    Effect,
    effect,
    effect_by_name,
    may_write_between,
    touches_memrefs,
)
from iree_dispatch_py.regions.plan import Obstacle, Problem

_PATIENCE = 16
"""After this many trials, stop counting on users to move out of the way."""

_REASONS = {
    Problem.DOMINANCE: ("dominance", "{:at} is used by {:at}, which would run before it"),
    Problem.EFFECTS: ("side-effects", "moving {:at} would reorder effects with those of {:at}"),
    Problem.UNUSED: ("side-effects", "{:at} has effects, and IREE deletes a region that is unused"),
    Problem.CYCLE: ("dispatch-cycle", "{:at} needs {:at}, which needs the dispatch it would join"),
    Problem.SIZE: ("unknown-size", "the result size of {:at} is not known before it has run"),
}


def refusal_for(obstacle: Obstacle) -> Decision:
    return refuse(*_REASONS[obstacle.problem], obstacle.member, obstacle.witness)


def forbid_dispatch(node: Node) -> Decision | None:
    """Why an op cannot be in any new region."""
    if not _works_on_tensors(node):
        return refuse("not-on-tensors", "{} does not take and give ranked tensors", node)
    if node.name in HOLD_TENSOR_OPS and not describe(node).tilable:
        return refuse("nested-dispatch", "{} may hold dispatches of its own", node)
    if node.block.parent is not None and (holder := _closed_holder(node)):
        return refuse("nested-dispatch", "{} is inside {:at}", node, holder)
    if not is_in_ordered_code(node):
        return refuse("dominance", "{} is in unreachable code that uses values too early", node)
    return None


def _works_on_tensors(node: Node) -> bool:
    for result in node.results:
        if not result.type.is_tensor:
            return False
    return not touches_memrefs(node) and (bool(node.results) or describe(node).tilable)


def forbid_leaving_block(node: Node, root: Node) -> Decision | None:
    """Why an op cannot move to `root`, if that is in another block."""
    if node.block is root.block:
        return None
    if not precedes(node, root):
        return refuse("different-block", "{} cannot move to the block of {:at}", node, root)
    if effect(node) and (effect(node) is not Effect.READ or may_write_between(node, root)):
        return refuse("side-effects", "{} has effects, so it cannot leave its block", node)
    return None


def forbid_cloning(node: Node, region: Node) -> bool:
    """A copy must not repeat a write, nor read what has been written since."""
    if (node.name in HOLD_TENSOR_OPS and not describe(node).tilable) or _is_affine_symbol(node):
        return True
    if effect(node) in (Effect.NONE, Effect.ASSERT) and not _holds_memrefs(node):
        return False
    return effect(node) is Effect.WRITE or may_write_between(node, region)


@once_per_node
def _is_affine_symbol(node: Node) -> bool:
    """Whether an affine access or loop needs this index to stay at the top of the function."""
    if node.op is None or node.name == "arith.constant":
        return False
    indices = (r.handle for r in node.results if r.type is node.graph.codec.index_type)
    users = {use.owner.operation.name for index in indices for use in index.uses}
    return any(name.startswith("affine.") and effect_by_name(name) for name in users) or bool(
        users & {"affine.for", "affine.if"}
    )


def _holds_memrefs(node: Node) -> bool:
    return any(use.value.type.is_memref for use in inputs(node))


class Legality:
    """What the trials of one function have taught. Ops are known by their serial numbers."""

    def __init__(self, root_moves: bool) -> None:
        self._root_moves = root_moves
        self._trials = 0
        self._alone: dict[int, Decision] = {}
        self._pinned: dict[int, Decision] = {}
        self._not_under: dict[int, dict[int, Decision]] = defaultdict(dict)
        self._above: dict[int, dict[int, Decision]] = defaultdict(dict)
        self._barriers: dict[Group, dict[Node, Decision]] = defaultdict(dict)
        self.stranded: dict[int, Decision] = {}
        """Consumers that were accepted but cannot move. IREE leaves them outside all regions."""

    def learn(self, obstacles: Sequence[Obstacle]) -> None:
        self._trials += 1
        self._barriers.clear()
        if any(obstacle.problem is not Problem.CYCLE for obstacle in obstacles):
            self.stranded.clear()
        for obstacle in obstacles:
            member, decision = obstacle.member.serial, refusal_for(obstacle)
            if obstacle.problem is Problem.CYCLE:
                self.stranded[member] = decision
            elif (
                obstacle.problem in (Problem.SIZE, Problem.UNUSED)
                or obstacle.member is obstacle.root
            ):
                self._alone[member] = decision
            else:
                self._not_under[obstacle.root.serial][member] = decision
                if obstacle.barrier is not None and self._root_moves:
                    self._above[member][obstacle.barrier.serial] = decision
                if self._trials > _PATIENCE and not self._root_moves:
                    self._pinned[member] = decision

    def forbid_root(self, node: Node) -> Decision | None:
        return forbid_dispatch(node) or self._alone.get(node.serial)

    def forbid_join(self, node: Node, group: Group, root: Node) -> Decision | None:
        """Why `node` cannot join `group`, whose root would then be `root`."""
        if refusal := self.forbid_root(node) or forbid_leaving_block(node, root):
            return refusal
        for block, members in group.with_effects.items():
            for member in () if block is root.block else members:
                if refusal := forbid_leaving_block(member, root):
                    return refusal
        return self._learnt(node, group, root) if self._trials else None

    def _learnt(self, node: Node, group: Group, root: Node) -> Decision | None:
        nodes = node.graph.nodes
        for serial, refusal in self._not_under.get(root.serial, {}).items():
            if serial == node.serial or nodes[serial] in group:
                return refusal
        if group not in self._barriers:
            self._barriers[group].update(self._barriers_of(group.founder))
        barriers = self._barriers[group] | dict(self._barriers_of(node))
        barriers = {b: why for b, why in barriers.items() if b is not node and b not in group}
        for barrier, refusal in barriers.items():
            if not precedes(root, barrier):
                return refusal
        if node.serial not in self._pinned:
            self._barriers[group] = barriers
        return self._pinned.get(node.serial)

    def _barriers_of(self, node: Node) -> Iterator[tuple[Node, Decision]]:
        """The ops that a region with `node` in it must stay above."""
        for serial, refusal in self._above.get(node.serial, {}).items():
            yield node.graph.nodes[serial], refusal
        if self._trials > _PATIENCE and self._root_moves:
            for use in data_uses(node):
                yield (
                    use.consumer,
                    refusal_for(Obstacle(Problem.DOMINANCE, node, node, use.consumer)),
                )


def _closed_holder(node: Node) -> Node | None:
    """An op around `node` that is not plain control flow."""
    holder = node.parent
    while holder is not None and holder.name.startswith(("scf.", "affine.", "memref.")):
        holder = holder.parent
    return holder
