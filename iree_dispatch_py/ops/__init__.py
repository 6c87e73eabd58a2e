"""What ops mean: their loops, indexing maps, inits, result sizes and effects."""

from iree_dispatch_py.ops import encoding, linalg, linalg_ext, shape_aware, tensor
from iree_dispatch_py.ops.description import OpDescription, describe, register_op

__all__ = [
    "OpDescription",
    "describe",
    "encoding",
    "linalg",
    "linalg_ext",
    "register_op",
    "shape_aware",
    "tensor",
]
