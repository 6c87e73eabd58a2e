"""Copies cheap producers into the regions that use them."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from iree_dispatch_py.conventions import Conventions
from iree_dispatch_py.graph import editing
from iree_dispatch_py.graph.model import Node, Use, Value
from iree_dispatch_py.graph.orders import postorder, topological_order
from iree_dispatch_py.graph.traversal import (
    captured_by_first_region,
    captured_uses_in_order,
    inputs,
    producers,
    walk,
)
from iree_dispatch_py.ops.copying import REASSOCIATIVE_RESHAPES
from iree_dispatch_py.ops.description import describe

_HOLD_NO_DATA = (*REASSOCIATIVE_RESHAPES, "tensor.empty", "tensor.extract_slice")


Hazardous = Callable[[list[Node], list[Node]], set[Node]]
"""Takes a region's ops and the would-be copies, and says which of those to leave out."""


def clone_into(
    region: Node,
    is_clonable: Callable[[Node], bool],
    hazardous: Hazardous,
    conventions: Conventions,
) -> None:
    barred: set[Node] = set()
    while copies := safe_copies(region, is_clonable, hazardous, barred):
        _copy_into(region, topological_order(copies))
        if not conventions.clones_to_fixed_point:
            return


def safe_copies(
    region: Node, is_clonable: Callable[[Node], bool], hazardous: Hazardous, barred: set[Node]
) -> list[Node]:
    """One round of copies. Those that it leaves out as hazardous are added to `barred`."""
    while copies := _find_clonable(region, lambda node: node not in barred and is_clonable(node)):
        if not (more := hazardous(list(region.regions[0][0]), copies)):
            break
        barred.update(more)
    return copies


def _find_clonable(region: Node, is_clonable: Callable[[Node], bool]) -> list[Node]:
    pending = list(dict.fromkeys(use.value for use in captured_by_first_region(region)))
    seen = _kept_outside(region, is_clonable)
    found: dict[Node, None] = {}
    while pending:
        value = pending.pop()
        node = value.producer
        if value not in seen and node is not None and is_clonable(node):
            found[node] = None
            pending += (use.value for use in node.operands)
            pending += dict.fromkeys(use.value for use in captured_uses_in_order(node))
        seen.add(value)
    return list(found)


def _kept_outside(region: Node, is_clonable: Callable[[Node], bool]) -> set[Value]:
    """The region's own sizes, and the tensors that it updates in place."""
    kept = {use.value for use in region.operands}
    updated: list[Use] = []
    for node in walk(region.regions[0]):
        description = describe(node)
        if node.name == "tensor.insert_slice":
            kept.add(node.operand(1))
            updated.append(node.operands[1])
        elif description.fusable:
            inits = description.inits
            updated += (node.operands[i] for i in inits if description.operand_map(i) is None)
    return kept | _computing(updated, is_clonable) if updated else kept


def _computing(updated: list[Use], is_clonable: Callable[[Node], bool]) -> set[Value]:
    """A scatter's kernel would write only the scattered elements of a tensor that it computed."""

    def sources(node: Node) -> Iterator[Node]:
        return filter(is_clonable, producers(inputs(node)))

    nodes = postorder(filter(is_clonable, producers(updated)), sources)
    return {r for n in nodes if n.name not in _HOLD_NO_DATA for r in n.results if r.type.is_tensor}


def _copy_into(region: Node, nodes: list[Node]) -> None:
    body = region.regions[0][0]
    uses_inside: dict[Value, list[Use]] = defaultdict(list)
    for use in captured_by_first_region(region):
        uses_inside[use.value].append(use)
    for node in reversed(nodes):
        twin = editing.copy(node, captured_uses_in_order(node), before=body.first)
        for result, copied in zip(node.results, twin.results, strict=True):
            for use in uses_inside.pop(result, ()):
                editing.redirect(use, copied)
        for use in inputs(twin):
            uses_inside[use.value].append(use)
