"""Recognises a convolution by its indexing maps, as MLIR's `isaConvolutionOpInterface` does."""

from iree_dispatch_py.bindings.affine import Expr, IndexingMap
from iree_dispatch_py.graph.model import Node
from iree_dispatch_py.ops.description import PARALLEL, describe
from iree_dispatch_py.ops.linalg import NAMED_CONVOLUTIONS


def is_named_convolution(node: Node) -> bool:
    """Pooling ops count."""
    return node.name.startswith(NAMED_CONVOLUTIONS)


def has_convolution_maps(node: Node) -> bool:
    description = describe(node)
    if not description.structured or len(description.inits) != 1 or len(node.operands) < 3:
        return False
    image, kernel, output = (description.operand_maps[index] for index in (0, 1, -1))
    if image is None or kernel is None or output is None:
        return False
    sliding = _sliding_loops(image)
    if not (sliding and kernel.is_projected_permutation and output.is_projected_permutation):
        return False
    for loop, kind in enumerate(description.iterators):
        in_image = loop in sliding or loop in image.dims
        if loop in output.dims:
            # A batch, a position in the image, an output channel or a depth.
            fits = kind == PARALLEL and (loop not in sliding if loop in kernel.dims else in_image)
        else:
            # A position in the window, or an input channel.
            fits = kind != PARALLEL and in_image and loop in kernel.dims
        if not fits:
            return False
    return True


def _sliding_loops(image: IndexingMap) -> list[int]:
    """The loops in sums like `d0 * 2 + d4`; none if the image is indexed in some other way."""
    sliding = []
    for expr in image.results:
        if isinstance(expr, int):
            continue
        if len(expr) != 3 or expr[0] != "+":
            return []
        for term in expr[1:]:
            loop = _scaled_loop(term)
            if loop is None:
                return []
            sliding.append(loop)
    used = [*sliding, *image.dims]
    return sliding if len(set(used)) == len(used) else []


def _scaled_loop(term: Expr) -> int | None:
    match term:
        case int():
            return term
        case ("*", int(loop), ("constant" | "symbol", _)):
            return loop
    return None
