"""Finds where a model quantises."""

from iree_dispatch_py.bindings import Operation
from iree_dispatch_py.bindings.operations import children, descendants

_ROUNDINGS = ("math.round", "math.roundeven", "iree_linalg_ext.quantize_affine")


def roundings(root: Operation) -> list[Operation]:
    """The ops that round data. Those beside a `linalg.index` compute a position."""
    found = (op for op in descendants(root) if op.name in _ROUNDINGS)
    return [op for op in found if all(each.name != "linalg.index" for each in children(op.parent))]
