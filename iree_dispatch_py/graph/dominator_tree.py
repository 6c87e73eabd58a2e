"""Numbers the blocks of a region so that dominance between two is a comparison."""

from iree_dispatch_py.graph.model import Block
from iree_dispatch_py.graph.orders import postorder


def _successors(blocks: list[Block]) -> dict[Block, list[Block]]:
    block_of = {block.handle: block for block in blocks}
    return {
        block: [block_of[s] for s in block.last.op.successors]
        if block.last is not block.end
        else []
        for block in blocks
    }


def is_in_a_cycle(block: Block) -> bool:
    successors = _successors(block.region)
    return block in postorder(successors[block], successors.__getitem__)


def number_blocks(blocks: list[Block]) -> None:
    """Sets each block's `subtree`, from the successors of the terminators."""
    successors = _successors(blocks)
    order = list(postorder(blocks[:1], successors.__getitem__))[::-1]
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
