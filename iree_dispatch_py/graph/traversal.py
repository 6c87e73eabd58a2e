"""Finds what a node holds and reads, and who reads it."""

from collections.abc import Callable, Iterable, Sequence

from iree_dispatch_py.bindings.operations import descendants
from iree_dispatch_py.graph.dominance import is_within
from iree_dispatch_py.graph.model import CAPTURED, Block, Node, Use, Value, once_per_node


def walk(blocks: Iterable[Block]) -> list[Node]:
    """The nodes of `blocks` at any depth, each after those that it holds."""
    nodes: list[Node] = []
    for block in blocks:
        for node in block:
            for region in node.regions:
                nodes += walk(region)
            nodes.append(node)
    return nodes


def inner_nodes(node: Node) -> list[Node]:
    return walk(block for region in node.regions for block in region)


def captured_uses(node: Node) -> Sequence[Use]:
    """The uses, inside `node`, of values from outside it."""
    if not node.regions:
        return node.captures
    return _from_outside(node, inner_nodes(node), lambda inner: inner.captures)


def captured_uses_in_order(node: Node) -> Sequence[Use]:
    """The same in the order of the text, which costs a walk of the scalar bodies."""
    if not node.regions:
        return _sorted_captures(node)
    return _from_outside(node, inner_nodes(node), _sorted_captures)


def captured_by_first_region(node: Node) -> list[Use]:
    return _from_outside(node, walk(node.regions[0]), _sorted_captures)


def inputs(node: Node) -> Sequence[Use]:
    """All that `node` reads: its operands and what it captures."""
    if node.regions:
        return [*node.operands, *captured_uses(node)]
    return [*node.operands, *node.captures] if node.captures else node.operands


def uses_between(producer: Node, consumer: Node) -> list[Use]:
    """The operands of `consumer` whose data `producer` makes, in the order of the use lists."""
    uses = data_uses(producer)
    if len(uses) <= len(consumer.operands):  # Either can number thousands.
        return [use for use in uses if use.consumer is consumer and use.index != CAPTURED]
    uses = [use for use in consumer.operands if use.producer is producer]
    return uses if len(uses) < 2 else in_use_list_order(uses)


def in_use_list_order(uses: list[Use]) -> list[Use]:
    """Sorts uses of one op."""
    return sorted(uses, key=_use_ranks(uses[0].producer).__getitem__)


@once_per_node
def _use_ranks(node: Node) -> dict[Use, int]:
    return {use: rank for rank, use in enumerate(node.uses())}


@once_per_node
def data_uses(node: Node) -> list[Use]:
    """The uses of a node's results, but for those that only ask for a size."""
    return [use for use in node.uses() if use.consumer.name != "tensor.dim"]


def _from_outside(
    node: Node, inside: list[Node], captures: Callable[[Node], Sequence[Use]]
) -> list[Use]:
    return [
        use
        for inner in inside
        for use in (*captures(inner), *inner.operands)
        if not _is_defined_in(use.value, node)
    ]


def _is_defined_in(value: Value, node: Node) -> bool:
    holder = (value.producer.block if value.producer else value.block).parent
    return holder is not None and is_within(holder, node)


@once_per_node
def _sorted_captures(node: Node) -> Sequence[Use]:
    if node.op is None or len(node.captures) < 2:
        return node.captures
    ranks: dict[object, int] = {}
    for inner in descendants(node.op):
        for operand in inner.operands:
            ranks.setdefault(operand, len(ranks))
    return sorted(node.captures, key=lambda use: ranks[use.original.handle])


def producers(uses: Iterable[Use]) -> list[Node]:
    return [use.producer for use in uses if use.producer is not None]
