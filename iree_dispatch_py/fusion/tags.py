"""The attributes that carry groups from deciding to wrapping."""

from collections import defaultdict
from collections.abc import Sequence

from iree_dispatch_py.bindings import Attribute
from iree_dispatch_py.bindings.operations import descendants
from iree_dispatch_py.errors import TagError
from iree_dispatch_py.fusion.legality.rules import forbid_region
from iree_dispatch_py.graph.model import Graph, Node
from iree_dispatch_py.graph.orders import in_text_order, topological_order
from iree_dispatch_py.regions.obstacles import RegionSpec

ROOT = "__root_op__"
FUSED = "__fused_op__"
ORDER = "__fused_order__"
"""An op's place in its region. Only written where a region's order is not that of the text."""
COPY = "__copy_op__"
"""Tells the clone pass to copy an op into its users, or not to, whatever the policy says."""


def write_copy_tag(node: Node, is_copied: bool) -> None:
    cache = node.graph.cache
    node.op.attributes[COPY] = cache.ir.BoolAttr.get(is_copied, cache.context)


def read_copy_tags(graph: Graph) -> dict[Node, bool]:
    tags = ((node, node.op.attributes[COPY]) for node in graph.nodes if COPY in node.op.attributes)
    return {node: bool(getattr(tag, "value", True)) for node, tag in tags}


def write_tags(graph: Graph, specs: Sequence[RegionSpec]) -> None:
    cache = graph.cache
    i64 = cache.ir.IntegerType.get_signless(64, cache.context)
    for number, spec in enumerate(specs):
        tag = cache.integer(number, i64)
        is_reordered = list(spec.members) != in_text_order(spec.members)
        for place, member in enumerate(spec.members):
            if member is spec.root:
                member.op.attributes[ROOT] = tag
            else:
                member.op.attributes[FUSED] = cache.ir.ArrayAttr.get([tag], cache.context)
            if is_reordered:
                member.op.attributes[ORDER] = cache.integer(place, i64)


def remove_tags(graph: Graph) -> None:
    for node in graph.nodes:
        if node.op is not None:
            attributes = node.op.attributes
            if ROOT in attributes or FUSED in attributes or ORDER in attributes:
                for name in filter(attributes.__contains__, (ROOT, FUSED, ORDER)):
                    del attributes[name]


def read_tags(graph: Graph) -> list[RegionSpec]:
    """The groups in the order of their numbers, which may have gaps."""
    _reject_tags_in_bodies(graph)
    roots: dict[int, Node] = {}
    members: dict[int, list[Node]] = defaultdict(list)
    for node in graph.nodes:
        root, fused = node.attribute(ROOT), node.attribute(FUSED)
        if root is None and fused is None:
            continue
        if root is not None and fused is not None:
            raise TagError(f"'{node}' op has both {ROOT} and {FUSED}", node.location)
        number = _number(node, ROOT, root) if fused is None else _only_number(node, fused)
        if root is not None and roots.setdefault(number, node) is not node:
            message = f"group {number} has two roots; the other is {roots[number]:at}"
            raise TagError(message, node.location)
        members[number].append(node)
    return [_region_spec(number, roots.get(number), members[number]) for number in sorted(members)]


def _reject_tags_in_bodies(graph: Graph) -> None:
    for op in (op for node in graph.nodes if not node.regions for op in descendants(node.op)):
        if ROOT in op.attributes or FUSED in op.attributes:
            raise TagError("an op in the body of another cannot have a tag", op.location)


def _region_spec(number: int, root: Node | None, members: list[Node]) -> RegionSpec:
    if root is None:
        message = f"group {number} has no root: give one of its ops {ROOT} = {number}"
        raise TagError(message, members[0].location)
    if fault := forbid_region(RegionSpec(root, members)):
        member, refusal = fault
        why = f"{refusal.reason} [{refusal.rule}]"
        raise TagError(f"cannot wrap group {number}: {why}", member.location)
    if all(member.attribute(ORDER) is not None for member in members):
        members.sort(key=lambda member: _number(member, ORDER, member.attribute(ORDER)))
    return RegionSpec(root, topological_order(members))


def _number(node: Node, name: str, tag: Attribute) -> int:
    if not isinstance(tag, node.graph.cache.ir.IntegerAttr):
        raise TagError(f"{name} needs an integer, not {tag}", node.location)
    return int(tag.value)


def _only_number(node: Node, tag: Attribute) -> int:
    if not isinstance(tag, node.graph.cache.ir.ArrayAttr) or len(tag) != 1:
        raise TagError(f"{FUSED} needs a list of one group, such as [0], not {tag}", node.location)
    return _number(node, FUSED, tag[0])
