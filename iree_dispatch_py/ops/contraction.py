"""Recognises sums of products: matmuls, and the convolution that data tiling makes."""

from iree_dispatch_py import bindings
from iree_dispatch_py.bindings.affine import Expr
from iree_dispatch_py.bindings.operations import children, defining_op, terminator
from iree_dispatch_py.graph.model import Node, once_per_node
from iree_dispatch_py.ops.building_blocks import iterators
from iree_dispatch_py.ops.description import describe
from iree_dispatch_py.ops.effects import effect_by_name

_FLOAT = ("arith.mulf", "arith.addf")
_INTEGER = ("arith.muli", "arith.addi")
_PRODUCT_AND_SUM = (
    _FLOAT,
    _INTEGER,
    ("arith.andi", "arith.ori"),
    ("complex.mul", "complex.add"),
)


def is_contraction(node: Node) -> bool:
    """MLIR's `isaContractionOpInterface`."""
    description = describe(node)
    return (
        node.name.startswith("linalg.")
        and description.structured
        and not description.is_parallel
        and all(map_ and map_.is_projected_permutation for map_ in description.operand_maps)
        and multiplies_and_adds(node)
    )


def multiplies_and_adds(node: Node) -> bool:
    return _product_and_sum(node) in _PRODUCT_AND_SUM


def sums_products(node: Node) -> bool:
    """Of floats, whatever its maps, and with nothing else in its body."""
    return _product_and_sum(node) == _FLOAT and len(list(children(node.template))) == 3


def sums_short_products(node: Node) -> bool:
    """The same of signed `i16` operands, in `i32`."""
    if _product_and_sum(node) != _INTEGER:
        return False
    names = sorted(op.name for op in children(node.template))
    types = [str(each.type) for each in node.template.regions[0].blocks[0].arguments]
    body = sorted([*_INTEGER, "arith.extsi", "arith.extsi", "linalg.yield"])
    return names == body and types == ["i16", "i16", "i32"]


@once_per_node
def is_data_tiled_convolution(node: Node) -> bool:
    """A 2-D convolution whose input and output channels are each split into two loops."""
    if node.name != "linalg.generic" or describe(node).iterators != iterators(9, (4, 5, 6, 8)):
        return False
    match [map_.results for map_ in describe(node).operand_maps if map_]:
        case [(0, 4, row, column, 8), (1, 4, 5, 6, 8, 7), (0, 1, 2, 3, 7)]:
            slides = _slides(row, 2, 5) and _slides(column, 3, 6)
            return slides and _product_and_sum(node) == _FLOAT
    return False


def _slides(expr: Expr, position: int, window: int) -> bool:
    def scales(term: Expr, loop: int) -> bool:
        match term:
            case ("*", scaled, ("constant", _)):
                return scaled == loop
        return term == loop

    match expr:
        case ("+", left, right):
            return scales(left, position) and scales(right, window)
    return False


def _product_and_sum(node: Node) -> tuple[str, str] | None:
    """The names of the two ops in a body of the form `out + a * b`, casts aside."""
    if len(node.operands) != 3 or len(node.results) != 1:
        return None
    left, right, accumulator = node.template.regions[0].blocks[0].arguments
    total = defining_op(_before_casts(terminator(node.template).operands[0]))
    terms = _two_sources(total)
    if total is None or accumulator not in terms:
        return None
    product = defining_op(terms[1 - terms.index(accumulator)])
    if product is None or _two_sources(product) not in ([left, right], [right, left]):
        return None
    return product.name, total.name


def _two_sources(op: bindings.Operation | None) -> list[bindings.Value]:
    is_binary = op is not None and len(op.operands) == 2
    return [_before_casts(operand) for operand in op.operands] if op and is_binary else []


def _before_casts(value: bindings.Value) -> bindings.Value:
    while (op := defining_op(value)) and len(op.operands) == 1 and not effect_by_name(op.name):
        value = op.operands[0]
    return value
