"""Reads from a kernel's ops what bears on its speed. Stored reports hold these words."""

from collections.abc import Iterator, Sequence

from iree_dispatch_py.bindings.operations import descendants
from iree_dispatch_py.graph.model import Node
from iree_dispatch_py.ops.contraction import is_contraction, is_data_tiled_convolution
from iree_dispatch_py.ops.copying import copy_kind
from iree_dispatch_py.ops.description import describe, loop_ranges
from iree_dispatch_py.ops.kinds import GENERIC, window_kind
from iree_dispatch_py.ops.linalg import PACK, UNPACK
from iree_dispatch_py.ops.linalg_ext import ATTENTIONS

ATTENTION = "attention"
MATMUL = "matmul"
DATA_TILED = "data-tiled"
SPLIT_LOOPS = "split-loops"
"""A matmul with several loops for its rows, its columns or its sum."""
ONE_ROW = "one-row"
"""A matmul with one row or one column."""
WINDOW = "window"
"""A convolution or a pool."""
CHANNELS_FIRST = "channels-first"
INTEGER_PRODUCTS = "integer-products"
F64 = "f64"
GATHER = "gather"
COPY = "copy"
TRANSPOSE = "transpose"
STRIDED_SUM = "strided-sum"
"""A reduction that does not run along its input's last dimension."""
SLOW_MATH = "slow-math"
DYNAMIC = "dynamic"

_MOVES = ("tensor.pad", "tensor.concat", "tensor.insert_slice", "tensor.extract_slice")
_LAYS_OUT = (*PACK, *UNPACK, "iree_encoding.set_encoding", "iree_encoding.unset_encoding")
_SLOW_SCALARS = (
    "math.exp",
    "math.erf",
    "math.log",
    "math.powf",
    "math.tan",
    "math.sin",
    "math.cos",
)


def traits_of(ops: Sequence[Node]) -> tuple[str, ...]:
    found = [trait for node in ops for trait in _traits(node)]
    if ops and all(map(_only_moves, ops)):
        found.append(COPY)
    return tuple(dict.fromkeys(found))


def _traits(node: Node) -> Iterator[str]:
    scalars = [op.name for op in descendants(node.template)] if not node.regions else []
    types = [str(each.type) for each in (*node.results, *(use.value for use in node.operands))]
    if node.name in ATTENTIONS:
        yield ATTENTION
    elif is_contraction(node):
        yield from _matmul_traits(node, any("iree_encoding" in each for each in types))
    elif window_kind(node):
        yield from _window_traits(node)
    elif _sums_with_a_stride(node):
        yield STRIDED_SUM
    holds = {
        INTEGER_PRODUCTS: "arith.muli" in scalars
        and bool(is_contraction(node) or window_kind(node)),
        F64: any(each.endswith("f64>") for each in types),
        GATHER: "tensor.extract" in scalars or node.name == "iree_linalg_ext.gather",
        TRANSPOSE: copy_kind(node) == "transpose",
        SLOW_MATH: node.name == "linalg.softmax"
        or any(s.startswith(_SLOW_SCALARS) for s in scalars),
        DYNAMIC: any(each.type.dynamic_dims for each in node.results),
    }
    yield from (trait for trait, is_so in holds.items() if is_so)


def _matmul_traits(node: Node, is_encoded: bool) -> Iterator[str]:
    yield MATMUL
    if is_encoded or "mmt4d" in node.name:
        yield DATA_TILED
        return
    maps = [each.dims for each in describe(node).operand_maps if each]
    loops = (loop for loop, size in enumerate(loop_ranges(node)) if size != 1)
    roles = [tuple(loop in dims for dims in maps) for loop in loops]
    if len(set(roles)) < len(roles):
        yield SPLIT_LOOPS
    if not {(True, False, True), (False, True, True)} <= set(roles):
        yield ONE_ROW


def _window_traits(node: Node) -> Iterator[str]:
    yield WINDOW
    image = describe(node).operand_maps[0]
    if is_data_tiled_convolution(node):
        yield DATA_TILED
    elif image and image.dims and not isinstance(image.results[-1], int):
        yield CHANNELS_FIRST


def _sums_with_a_stride(node: Node) -> bool:
    description = describe(node)
    if node.name != GENERIC or description.is_parallel:
        return False
    read, written = description.operand_maps[0], description.operand_maps[-1]
    return bool(read and written and read.results and read.results[-1] in written.dims)


def _only_moves(node: Node) -> bool:
    return node.name in (*_MOVES, *_LAYS_OUT) or copy_kind(node) is not None
