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


def number_blocks(blocks: list[Block]) -> None:
    """Sets each block's `subtree`, from the successors of the terminators."""
    block_of = {block.handle: block for block in blocks}
    successors = {
        block: [block_of[s] for s in block.last.op.successors]
        if block.last is not block.end
        else []
        for block in blocks
    }
    order = _reverse_postorder(blocks[0], successors)
    parents = _immediate_dominators(order, successors)
    sizes = [1] * len(order)
    for number in range(len(order) - 1, 0, -1):
        sizes[parents[number]] += sizes[number]
    for block in blocks:
        block.subtree = None
    next_free = [0] * len(order)
    for number, block in enumerate(order):
        start = next_free[parents[number]]
        next_free[parents[number]] += sizes[number]
        next_free[number] = start + 1
        block.subtree = range(start, start + sizes[number])


def _reverse_postorder(entry: Block, successors: dict[Block, list[Block]]) -> list[Block]:
    finished = []
    seen = {entry}
    stack = [(entry, iter(successors[entry]))]
    while stack:
        block, remaining = stack[-1]
        child = next((each for each in remaining if each not in seen), None)
        if child is None:
            finished.append(block)
            stack.pop()
        else:
            seen.add(child)
            stack.append((child, iter(successors[child])))
    return finished[::-1]


def _immediate_dominators(order: list[Block], successors: dict[Block, list[Block]]) -> list[int]:
    """Cooper, Harvey and Kennedy's iteration, on numbers in reverse postorder."""
    number_of = {block: number for number, block in enumerate(order)}
    predecessors: list[list[int]] = [[] for _ in order]
    # Latest first: a chain of blocks that all branch to one exit then takes a step each.
    for block in reversed(order):
        for successor in successors[block]:
            predecessors[number_of[successor]].append(number_of[block])
    parents = [0] + [-1] * (len(order) - 1)
    changed = True
    while changed:
        changed = False
        for number in range(1, len(order)):
            common, *others = (p for p in predecessors[number] if parents[p] >= 0)
            for other in others:
                while common != other:
                    if common > other:
                        common = parents[common]
                    else:
                        other = parents[other]
            changed |= parents[number] != common
            parents[number] = common
    return parents
