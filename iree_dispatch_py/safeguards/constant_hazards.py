"""Finds constant expressions that IREE would get wrong while it compiles.

It evaluates them with a build of its own, which none of our passes or safeguards is part of.
"""

from collections.abc import Iterator

from iree_dispatch_py.graph.model import Graph, Node, Use
from iree_dispatch_py.graph.traversal import data_uses, inputs, walk
from iree_dispatch_py.ops.description import consumer_map, describe
from iree_dispatch_py.ops.effects import effect
from iree_dispatch_py.rewriting.edits import readers
from iree_dispatch_py.safeguards import global_loads, storage
from iree_dispatch_py.safeguards.partial_reads import partial_reads
from iree_dispatch_py.safeguards.shared_updates import SharedUpdates

_INLINED_BYTES = 256


def constant_hazards(graph: Graph) -> Iterator[Use]:
    """Operands to hide, so that their ops are not taken for constants."""
    updates = SharedUpdates(graph, _INLINED_BYTES)
    constant: set[Node] = set()
    reduced: set[Node] = set()
    for node in walk(graph.body):
        sources = [use.producer for use in inputs(node)]
        if not (_may_be_constant(node) and constant.issuperset(sources)):
            continue
        constant.add(node)
        if not describe(node).is_parallel or not reduced.isdisjoint(sources):
            reduced.add(node)
        for use in storage.updated_operands(node):
            if use.producer.name not in storage.BLANKS and (
                updates.loses_its_copy(use.value, node) or _is_sliced(use)
            ):
                yield use
        yield from (use for use in partial_reads(node) if use.producer.name != "arith.constant")
        for use in node.operands:
            if use.producer in reduced and len(data_uses(use.producer)) > 1 and _transposes(use):
                yield use


def _may_be_constant(node: Node) -> bool:
    if node.name == global_loads.LOAD:
        return global_loads.is_constant(node)
    return not node.regions and not effect(node)


def _is_sliced(update: Use) -> bool:
    """The rule `overwritten-input`: one kernel might both slice the tensor and update it."""
    uses = (use for tensor in storage.same_storage(update.value) for use in readers(tensor))
    return any(use.consumer.name == "tensor.extract_slice" for use in uses)


def _transposes(use: Use) -> bool:
    """The rule `crossed-loops`: one kernel might read a reduction's result both ways."""
    reader, read = describe(use.consumer), consumer_map(use)
    if not (read and reader.structured and reader.is_parallel and reader.inits):
        return False
    written = reader.result_map(0)
    return written is not None and [d for d in written.dims if d in read.dims] != list(read.dims)
