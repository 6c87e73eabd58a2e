"""Looks through the ops that only move elements about, which are free to fuse into a matmul."""

from iree_dispatch_py.graph.model import Use
from iree_dispatch_py.ops.copying import copy_kind

_RESHAPES = ("tensor.collapse_shape", "tensor.expand_shape")


def rearrangements(use: Use) -> list[Use]:
    """`use`, then the uses by the reshapes, transposes and broadcasts that lead up to it."""
    chain = [use]
    while (producer := chain[-1].value.producer) and (
        producer.name in _RESHAPES or copy_kind(producer)
    ):
        chain.append(producer.operands[0])
    return chain
