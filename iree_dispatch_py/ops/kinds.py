"""Says what a `linalg.generic` does, for kernel names, reasons and plans.

Stored plans hold the words of `kind` and `generic_label`, so changing those needs a new format.
"""

from iree_dispatch_py.bindings.operations import children
from iree_dispatch_py.graph.model import LABELS, Node, once_per_node
from iree_dispatch_py.ops.contraction import is_contraction, multiplies_and_adds
from iree_dispatch_py.ops.convolution import has_convolution_maps
from iree_dispatch_py.ops.copying import copy_kind
from iree_dispatch_py.ops.description import describe
from iree_dispatch_py.ops.traits import computes_from_an_extract, reads_operand

GENERIC = "linalg.generic"
_SCALAR_OPS_SHOWN = 4
_NOT_SHOWN = ("linalg.yield", "arith.constant", "arith.index_cast")


def kind(node: Node) -> str:
    """One word, such as `matmul` or `reduction`. For other ops, the name without its dialect."""
    if node.name != GENERIC:
        return node.name.partition(".")[2]
    if is_contraction(node):
        return _contraction_kind(node)
    if has_convolution_maps(node):
        return "conv"
    if not describe(node).is_parallel:
        return "reduction"
    if computes_from_an_extract(node):
        return "gather"
    return copy_kind(node) or "elementwise"


@once_per_node
def generic_label(node: Node) -> str:
    """Its kind, with its scalar ops where the kind says little: `elementwise(subf, mulf)`."""
    word = kind(node)
    if word not in ("elementwise", "reduction"):
        return word
    names = (op.name for op in children(node.template) if op.name not in _NOT_SHOWN)
    shown = list(dict.fromkeys(name.rpartition(".")[2] for name in names))
    if len(shown) > _SCALAR_OPS_SHOWN:
        shown[_SCALAR_OPS_SHOWN:] = ["..."]
    return f"{word}({', '.join(shown)})" if shown else word


def window_kind(node: Node) -> str | None:
    """Such as `conv_2d`, `depthwise_conv_2d` or `pooling_2d`, which `kind` does not tell apart."""
    maps = [each for each in describe(node).operand_maps if each]
    if len(maps) != 3 or describe(node).is_parallel or not node.name.startswith("linalg."):
        return None
    image, _, result = maps
    axes = sum(not isinstance(expr, int) and len(expr) == 3 for expr in image.results)
    if not has_convolution_maps(node):
        # IREE drops the window of a strided 1 x 1 convolution, and leaves the strides.
        return f"conv_{axes}d" if axes and multiplies_and_adds(node) else None
    if not reads_operand(node, 1):
        return f"pooling_{axes}d"
    sums_channels = any(loop not in result.dims for loop in image.dims)
    is_depthwise = not sums_channels and any(loop in maps[1].dims for loop in image.dims)
    return f"{'depthwise_' * is_depthwise}conv_{axes}d"


LABELS[GENERIC] = once_per_node(lambda node: window_kind(node) or generic_label(node))


def _contraction_kind(node: Node) -> str:
    left, right, result = (set(map_.dims) for map_ in describe(node).operand_maps if map_)
    free_sides = bool(result & left - right) + bool(result & right - left)
    return ("batch_" if result & left & right else "") + ("dot", "matvec", "matmul")[free_sides]
