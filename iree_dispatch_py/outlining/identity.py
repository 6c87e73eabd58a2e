"""Tells when two kernels are the same but for their locations."""

from collections.abc import Hashable

from iree_dispatch_py.bindings import Operation
from iree_dispatch_py.bindings.operations import descendants, listed_attributes

_MAX_PRINTED_ELEMENTS = 16
# What the printer leaves out, and what it numbers afresh in each text.
_AMBIGUOUS_TEXT = ("__elided__", "distinct[")


def identity(kernel: Operation) -> Hashable:
    """Equal for kernels that can stand in for each other, provided that they have one name.

    Only the printer shows every property of an op. Large constants are left out of the text, and
    compared as attributes, which MLIR keeps unique.
    """
    text: str = kernel.get_asm(
        print_generic_op_form=True,
        use_local_scope=True,
        assume_verified=True,
        large_elements_limit=_MAX_PRINTED_ELEMENTS,
    )
    if not any(mark in text for mark in _AMBIGUOUS_TEXT):
        return text
    ops = descendants(kernel)
    if not all(kernel.context.is_registered_operation(op.name) for op in ops):
        return object()  # The properties of such an op cannot be listed, so it is like no other.
    return text, tuple(value for op in ops for value in listed_attributes(op).values())
