"""Edits to a graph. The IR stays as it is until `writer.write` is called."""

from collections.abc import Iterable, Sequence

from iree_dispatch_py.bindings import Attribute
from iree_dispatch_py.bindings.value_types import ValueType
from iree_dispatch_py.graph.model import CAPTURED, Block, Node, Recipe, Use, Value

SPACING = 1 << 20
"""The gap between the positions of neighbours, which leaves room to insert without renumbering."""


def create(
    name: str,
    operands: Iterable[Value],
    result_types: Iterable[ValueType],
    *,
    before: Node,
    origin: Node,
    attributes: dict[str, Attribute] | None = None,
) -> Node:
    """A new node, at the location of `origin`."""
    node = Node(origin.graph, name, None)
    node.recipe = Recipe(origin.recipe.origin if origin.recipe else origin, attributes or {})
    for index, value in enumerate(operands):
        node.operands.append(Use(value, node, index))
    for index, type_ in enumerate(result_types):
        node.results.append(Value(None, type_, node, index))
    _link(node, before)
    return node


def copy(node: Node, captured: Iterable[Use], *, before: Node) -> Node:
    """A copy of a written node, which captures what `captured` does."""
    twin = create(node.name, (), [r.type for r in node.results], before=before, origin=node)
    twin.recipe = Recipe(node, {}, is_copy=True)
    twin.description = node.description
    twin.operands = [_copy_use(use, twin, use.index) for use in node.operands]
    twin.captures = [_copy_use(use, twin, CAPTURED) for use in captured]
    return twin


def _copy_use(use: Use, consumer: Node, index: int) -> Use:
    # The op is copied as the IR has it, and then rewired like its model.
    twin = Use(use.original, consumer, index)
    if use.value is not use.original:
        redirect(twin, use.value)
    return twin


def add_block(node: Node, argument_types: Sequence[ValueType] = ()) -> Block:
    """Gives a new node one more region, of one block."""
    block = Block(None, node, [])
    for index, type_ in enumerate(argument_types):
        argument = Value(None, type_, None, index)
        argument.block = block
        block.arguments.append(argument)
    node.regions = [*node.regions, block.region]
    return block


def move(node: Node, *, before: Node) -> None:
    if node is not before:
        _unlink(node)
        _link(node, before)


def erase(node: Node) -> None:
    """Erases a node whose results have no uses."""
    for region in node.regions:
        for block in region:
            for inner in reversed(list(block)):
                erase(inner)
    for use in (*node.operands, *node.captures):
        del use.value.uses[use]
    _unlink(node)
    node.is_erased = True
    if node.op is not None:
        node.graph.erased.append(node)


def redirect(use: Use, value: Value) -> None:
    del use.value.uses[use]
    use.value, use.producer = value, value.producer  # type: ignore[assignment]
    value.uses[use] = None
    use.consumer.graph.changed_uses.append(use)


def replace(old: Value, new: Value) -> None:
    for use in list(old.uses):
        redirect(use, new)
    old.replacement = new


def _unlink(node: Node) -> None:
    node.previous.next, node.next.previous = node.next, node.previous


def _link(node: Node, following: Node) -> None:
    block, previous = following.block, following.previous
    node.block, node.previous, node.next, node.is_placed = block, previous, following, False
    previous.next = following.previous = node
    node.graph.changed_blocks[block] = None
    if following is block.end:
        node.position = previous.position + SPACING
    elif previous is block.end:
        node.position = following.position - SPACING
    elif following.position - previous.position > 1:
        node.position = (previous.position + following.position) // 2
    else:
        _spread(previous)


def _spread(start: Node) -> None:
    """Renumbers as few nodes after `start` as leaves them room (Dietz and Sleator's scheme)."""
    crowded = [start.next]
    bound = start.next.next
    end = start.block.end
    while bound is not end and bound.position - start.position <= 64 * (len(crowded) + 1) ** 2:
        crowded.append(bound)
        bound = bound.next
    step = SPACING if bound is end else (bound.position - start.position) // (len(crowded) + 1)
    for count, node in enumerate(crowded, 1):
        node.position = start.position + count * step
