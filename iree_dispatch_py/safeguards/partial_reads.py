"""Finds elementwise ops that read only part of what another makes.

IREE merges such a pair into one op with the loops of the reader, even if the whole of the first
result is needed elsewhere. The elements that the reader skips are then never computed.
"""

from collections.abc import Iterator

from iree_dispatch_py.graph.model import Node, Use
from iree_dispatch_py.ops.description import consumer_map, describe


def partial_reads(node: Node) -> Iterator[Use]:
    """The operands that an elementwise op reads with a stride, an offset or at a fixed index."""
    if not is_elementwise(node):
        return
    for use in node.operands:
        if (read := consumer_map(use)) is None or read.is_projected_permutation:
            continue
        indices = [i for i, n in zip(read.results, use.value.type.shape, strict=True) if n != 1]
        if len(set(read.dims).intersection(indices)) < len(indices):
            yield use


def is_elementwise(node: Node | None) -> bool:
    return node is not None and node.name == "linalg.generic" and describe(node).is_parallel
