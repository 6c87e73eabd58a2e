"""Finds updates in place that IREE may run before another op has read the old tensor.

The last user of a tensor updates it without a copy, and only the order of the ops protects the
earlier readers. IREE loses that order in two ways:

- It moves a group of launches that can run side by side up to its inputs, past such a reader.
- It drops the copy that a reshape stands for, or returns an argument's own buffer.
"""

from iree_dispatch_py.graph.dominance import ancestor_in_block, precedes
from iree_dispatch_py.graph.model import Node, Value
from iree_dispatch_py.graph.orders import postorder
from iree_dispatch_py.graph.traversal import inputs, producers
from iree_dispatch_py.ops.copying import RESHAPES
from iree_dispatch_py.ops.shape_aware import REGION
from iree_dispatch_py.rewriting.edits import readers
from iree_dispatch_py.safeguards import storage

_RETURNS = ("func.return", "util.return", "hal.tensor.export", "hal.tensor.barrier")
_LAUNCHED = (REGION, "tensor.insert_slice", "flow.tensor.update", "flow.dispatch")


def may_overtake_a_read(tensor: Value, updater: Node) -> bool:
    origin = tensor
    while _is_reshape(origin) and origin.producer:
        origin = origin.producer.operand(0)
    if origin.producer and origin.producer.name in (*storage.BLANKS, "arith.constant"):
        return False
    reads = {
        (value, reader)
        for value in postorder([origin], storage.views_of)
        for use in readers(value)
        if not any(map(storage.is_view, use.consumer.results))
        and (reader := ancestor_in_block(updater.block, use.consumer)) not in (None, updater)
    }
    awaited = _awaited(updater, [reader for _, reader in reads if reader])
    pending = {(value, reader) for value, reader in reads if reader and reader not in awaited}
    is_argument = origin.producer is None or origin.producer.name == storage.IMPORT
    if any(_is_reshape(v) or (is_argument and reader.name in _RETURNS) for v, reader in pending):
        return True
    # A later reader gets a copy of an argument. Of a kernel's result, IREE may add a reshape.
    at_risk = {reader for _, reader in pending if not is_argument or precedes(reader, updater)}
    return bool(at_risk) and _has_company(updater, at_risk, awaited)


def _is_reshape(value: Value) -> bool:
    return value.producer is not None and value.producer.name in RESHAPES


def _awaited(updater: Node, readers: list[Node]) -> set[Node]:
    """The ops that `updater` depends on, as far back as the first of `readers`."""
    first = updater
    for reader in readers:
        first = reader if precedes(reader, first) else first

    def sources(node: Node) -> list[Node]:
        near = (each for each in producers(inputs(node)) if each.block is updater.block)
        return [each for each in near if not precedes(each, first)]

    return set(postorder([updater], sources))


def _has_company(updater: Node, at_risk: set[Node], awaited: set[Node]) -> bool:
    """Whether a third launch could form a group with `updater`."""
    for node in updater.block:
        is_other = node not in awaited and at_risk != {node}
        is_source = any(use.producer is node for use in inputs(updater))
        if is_other and not is_source and node.name.startswith(_LAUNCHED):
            return True
    return False
