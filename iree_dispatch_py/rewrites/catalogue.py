"""The built-in rewrites. Any plan may name them, and `--optimize` applies them in this order."""

from iree_dispatch_py.rewrites.attention import Attention
from iree_dispatch_py.rewrites.convolutions import Convolution
from iree_dispatch_py.rewrites.integers import IntegerMatmul, QuantisedSum, ZeroPoint
from iree_dispatch_py.rewrites.layouts import ChannelsLast
from iree_dispatch_py.rewrites.lookups import Lookup
from iree_dispatch_py.rewrites.matmul_operands import MatmulOperands
from iree_dispatch_py.rewrites.matmuls import PackedMatmul
from iree_dispatch_py.rewrites.resizes import Resize
from iree_dispatch_py.rewrites.sizes import EqualSizes
from iree_dispatch_py.rewrites.transposed_convolutions import TransposedConvolution

REWRITES = {
    each.name: each
    for each in (
        EqualSizes(),
        Attention(),
        Lookup(),
        ZeroPoint(),
        IntegerMatmul(),
        QuantisedSum(),
        Resize(),
        TransposedConvolution(),
        Convolution(),
        ChannelsLast(),
        MatmulOperands(),
        PackedMatmul(),
    )
}
ALWAYS_GAINING = {
    each.name for each in (EqualSizes, Attention, Lookup, ZeroPoint, IntegerMatmul, ChannelsLast)
}
"""The tuner does not try a kernel without these."""
