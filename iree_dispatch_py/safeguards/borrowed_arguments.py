"""Finds updates in place that IREE would make in the caller's own buffer."""

from iree_dispatch_py.graph.model import Graph, Node, Value
from iree_dispatch_py.graph.traversal import walk
from iree_dispatch_py.safeguards import storage


def updated_arguments(graph: Graph) -> dict[tuple[Value, Node], None]:
    """Once the dispatches are made. Gives each such tensor, with the op that updates it."""
    return {
        (use.value, node): None
        for node in walk(graph.body)
        if storage.is_on_the_host(node)
        for use in storage.updated_operands(node)
        if any(map(_is_borrowed, storage.same_storage(use.value)))
    }


def _is_borrowed(tensor: Value) -> bool:
    """A model that says it consumes the buffer, or stores a result in it, means to change it."""
    node = tensor.producer
    if node is None or node.name != storage.IMPORT or node.attribute("consume") is not None:
        return False
    return all(use.consumer.name != "hal.tensor.alias" for use in node.operand(0).uses)
