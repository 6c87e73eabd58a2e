"""Numbers for a function's dynamic sizes, for estimates.

A size that comes from outside is assumed. Those that the function computes follow from it, so that
batch and sequence collapsed into one dimension count as their product.
"""

import operator
from collections.abc import Callable, Sequence
from contextlib import suppress

from iree_dispatch_py.bindings.affine import Expr
from iree_dispatch_py.conventions import IREE_3_14
from iree_dispatch_py.errors import InvalidIRError
from iree_dispatch_py.graph.model import Graph, Node, Value
from iree_dispatch_py.ops.description import init_of
from iree_dispatch_py.ops.fields import MALFORMED
from iree_dispatch_py.ops.shape_aware import carried_sizes
from iree_dispatch_py.ops.sizes import SIZE_RULES, Affine, DimOf, Size
from iree_dispatch_py.ops.traits import constant_index


def _ceiling(left: int, right: int) -> int:
    return -(-left // right)


_OPERATORS: dict[str, Callable[[int, int], int]] = {
    **dict.fromkeys(("+", "arith.addi"), operator.add),
    **dict.fromkeys(("*", "arith.muli"), operator.mul),
    **dict.fromkeys(("floordiv", "arith.divsi", "arith.divui"), operator.floordiv),
    **dict.fromkeys(("ceildiv", "arith.ceildivsi", "arith.ceildivui"), _ceiling),
    **dict.fromkeys(("arith.maxsi", "arith.maxui"), max),
    **dict.fromkeys(("arith.minsi", "arith.minui"), min),
    "mod": operator.mod,
    "arith.subi": operator.sub,
}
_PASS_NUMBERS_ON = (
    "arith.extsi",
    "arith.extui",
    "arith.index_cast",
    "arith.index_castui",
    "arith.trunci",
    "flow.dispatch.workload.ordinal",
    "iree_tensor_ext.dispatch.workload.ordinal",
    "util.assume.int",
)


Argument = int | tuple[int, ...] | None
"""What is known of one: an integer's value, a tensor's shape, or nothing."""


class AssumedSizes:
    def __init__(self, graph: Graph, assumed_size: int, arguments: Sequence[Argument]) -> None:
        self._assumed = assumed_size
        parameters = graph.body[0].arguments if graph.body else ()
        given = list(zip(parameters, arguments, strict=False))
        self._numbers: dict[Value, int | None] = {v: n for v, n in given if isinstance(n, int)}
        self._shapes = {value: shape for value, shape in given if isinstance(shape, tuple)}
        for node in graph.nodes:
            for result in node.results:
                # What cannot be worked out is assumed.
                with suppress(InvalidIRError, ZeroDivisionError, *MALFORMED):
                    if result.type.dynamic_dims:
                        self._shapes[result] = self._find_shape(result, node)
                    elif not result.type.is_tensor:
                        self._numbers[result] = self._find_number(result, node)

    def shape(self, value: Value) -> tuple[int, ...]:
        return self._shapes.get(value) or self._filled(value, ())

    def number(self, size: Size) -> int | None:
        """`None` for a value that is not known to be a size, or to be computed from sizes."""
        match size:
            case int():
                return size
            case DimOf():
                return self.shape(size.tensor)[size.dim]
            case Affine():
                numbers = [self.number(each) for each in size.operands]
                return _evaluate(size.map.results[0], numbers, size.map.loops)
        return self._numbers.get(size)

    def _filled(self, value: Value, dynamic: Sequence[Size]) -> tuple[int, ...]:
        found = dict(zip(value.type.dynamic_dims, map(self.number, dynamic), strict=False))
        return tuple(
            size if size is not None else max(found.get(dim) or 0, 0) or self._assumed
            for dim, size in enumerate(value.type.shape)
        )

    def _find_shape(self, result: Value, node: Node) -> tuple[int, ...]:
        dims = result.type.dynamic_dims
        if (carried := carried_sizes(result)) is not None:
            return self._filled(result, carried)
        if node.name in SIZE_RULES:
            return self._filled(result, SIZE_RULES[node.name](node, result, IREE_3_14))
        if node.name == "tensor.reshape":
            listing = node.operand(1).producer
            if listing is not None and listing.name == "tensor.from_elements":
                return self._filled(result, [listing.operand(dim) for dim in dims])
        source = node.operand(0) if node.name == "tensor.cast" else init_of(result)
        return self._filled(result, [DimOf(source, dim) for dim in dims] if source else ())

    def _find_number(self, result: Value, node: Node) -> int | None:
        name, operands = node.name, [use.value for use in node.operands]
        if name == "hal.buffer_view.dim":
            shape, axis = self._shapes.get(operands[0], ()), node.required_attribute("index").value
            return int(shape[axis]) if axis < len(shape) else self._assumed
        if name == "tensor.dim":
            dim = constant_index(operands[1])
            return None if dim is None else self.number(DimOf(operands[0], dim))
        if name == "affine.apply":
            map_ = node.graph.cache.indexing_map(node.required_attribute("map"))
            return self.number(Affine(map_, operands))
        if name in _PASS_NUMBERS_ON:
            return self.number(operands[result.index])
        if name in _OPERATORS:
            return _apply(name, *map(self.number, operands))
        return constant_index(result) if _is_integer(result, node) else None


def assumed_sizes(
    graph: Graph, assumed_size: int, arguments: Sequence[Argument] = ()
) -> AssumedSizes:
    """Worked out once for a graph. The first call may say what its arguments are."""
    key = AssumedSizes, graph, assumed_size
    if key not in graph.cache.memo:
        graph.cache.memo[key] = AssumedSizes(graph, assumed_size, arguments)
    found: AssumedSizes = graph.cache.memo[key]
    return found


def _is_integer(result: Value, node: Node) -> bool:
    ir = node.graph.cache.ir
    return isinstance(result.type.handle, ir.IntegerType | ir.IndexType)


def _evaluate(expr: Expr, numbers: Sequence[int | None], loops: int) -> int | None:
    if isinstance(expr, int):
        return numbers[expr]
    if len(expr) == 2:
        return numbers[loops + expr[1]] if expr[0] == "symbol" else expr[1]
    return _apply(expr[0], _evaluate(expr[1], numbers, loops), _evaluate(expr[2], numbers, loops))


def _apply(name: str, left: int | None, right: int | None) -> int | None:
    result = None if left is None or right is None else _OPERATORS[name](left, right)
    return result if result is not None and abs(result) < 2**63 else None
