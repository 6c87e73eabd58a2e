"""Stands in for `DominanceInfo`, which the bindings lack."""

from iree_dispatch_py.graph.model import Block, Node, Value


def precedes(first: Node, second: Node) -> bool:
    """Whether `first` has finished on every path to `second`, so that `second` may use it."""
    block = first.block
    if second.block is block:
        return first.position < second.position
    peer = _ancestor_in(block.region, second)
    if peer is None:
        return False
    if peer.block is block:
        return first.position < peer.position
    return _block_dominates(block, peer.block)


def dominates(first: Node, second: Node) -> bool:
    """As in MLIR: an op also dominates itself and all that it holds."""
    return precedes(first, second) or is_within(second, first)


def is_available(value: Value, node: Node) -> bool:
    if value.producer is not None:
        return precedes(value.producer, node)
    peer = _ancestor_in(value.block.region, node)
    return peer is not None and _block_dominates(value.block, peer.block)


def is_within(node: Node, ancestor: Node) -> bool:
    current: Node | None = node
    while current is not None and current is not ancestor:
        current = current.block.parent
    return current is not None


def ancestor_in_block(block: Block, node: Node) -> Node | None:
    """`node`, or the op that holds it, directly in `block`."""
    current: Node | None = node
    while current is not None and current.block is not block:
        current = current.block.parent
    return current


def is_in_ordered_code(node: Node) -> bool:
    current: Node | None = node
    while current is not None and current.block.is_ordered:
        current = current.block.parent
    return current is None


def is_reachable(node: Node) -> bool:
    return node.block.subtree is not None and (node.parent is None or is_reachable(node.parent))


def _ancestor_in(region: list[Block], node: Node) -> Node | None:
    current: Node | None = node
    while current is not None and current.block.region is not region:
        current = current.block.parent
    return current


def _block_dominates(first: Block, second: Block) -> bool:
    if second.subtree is None:
        return True
    return first.subtree is not None and second.subtree.start in first.subtree
