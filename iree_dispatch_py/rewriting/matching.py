"""Shows linalg as nested terms, for Python's `match`.

A front end may put `exp(x - 1)` into one `linalg.generic` or into two. Both read as

    Term("math.exp", [Term("arith.subf", [x, 1.0])])
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from iree_dispatch_py import bindings
from iree_dispatch_py.bindings.affine import IndexingMap
from iree_dispatch_py.bindings.operations import defining_op, terminator
from iree_dispatch_py.graph.model import Node, Value
from iree_dispatch_py.graph.orders import postorder
from iree_dispatch_py.graph.traversal import inputs, producers
from iree_dispatch_py.ops.description import describe
from iree_dispatch_py.ops.effects import effect
from iree_dispatch_py.ops.fields import integers

Number = int | float


@dataclass(frozen=True, eq=False)
class Term:
    """The op that makes a tensor, or a scalar op in the body of an elementwise one."""

    __match_args__ = ("name", "operands")

    tensor: Value | None
    """`None` for a value that exists only inside a body."""
    node: Node | None
    """The op, or the one whose body it is in. `None` for an argument."""
    scalar: bindings.Operation | None = None
    read: IndexingMap | None = None
    """How the elementwise op above it indexes `tensor`."""

    @property
    def name(self) -> str:
        op = self.scalar if self.scalar is not None else self.node
        return "argument" if op is None else str(op.name)

    @cached_property
    def operands(self) -> Sequence["Term | Number"]:
        """A constant whose elements are all the same is that number."""
        if self.node is None:
            return []
        if self.scalar is None:
            return [_term_or_number(use.value) for use in self.node.operands]
        return [_operand_in_body(each, self.node) for each in self.scalar.operands]


def term_of(tensor: Value, read: IndexingMap | None = None) -> Term:
    node = tensor.producer
    if node is not None and is_elementwise(node):
        scalar = defining_op(terminator(node.op).operands[tensor.index])
        if scalar is not None and scalar.parent == node.op:
            return Term(tensor, node, scalar, read)
    return Term(tensor, node, None, read)


def is_elementwise(node: Node | None) -> bool:
    return node is not None and node.name == "linalg.generic" and describe(node).is_parallel


def number_in(value: bindings.Value) -> Number | None:
    """Of a scalar constant, a splat or a fill."""
    ir, op = bindings.bindings_of(value).ir, defining_op(value)
    if op is None or op.name not in ("arith.constant", "linalg.fill"):
        return None
    if op.name == "linalg.fill":
        is_exact = op.operands[0].type == value.type.element_type
        return number_in(op.operands[0]) if is_exact else None
    held = op.attributes["value"]
    with suppress(ValueError):  # The bindings give some as a bare `Attribute`.
        held = ir.DenseElementsAttr(held).get_splat_value()
    return held.value if isinstance(held, ir.FloatAttr | ir.IntegerAttr) else None


class Padding(NamedTuple):
    source: Value
    low: list[int]
    high: list[int]
    value: Number


def padding_of(tensor: Value) -> Padding | None:
    """If it is a tensor with a constant around it."""
    pad = tensor.producer
    if pad is None or pad.name != "tensor.pad" or len(pad.operands) != 1:
        return None
    value, source = number_in(terminator(pad.op).operands[0]), pad.operand(0)
    low, high = (list(integers(pad, f"static_{side}")) for side in ("low", "high"))
    is_plain = min(low + high, default=0) >= 0 and 0 not in source.type.shape
    return Padding(source, low, high, value) if is_plain and value is not None else None


def is_constant(tensor: Value) -> bool:
    """Whether IREE can compute it once, while it compiles or loads the model."""
    if (node := tensor.producer) is None:
        return False
    known: dict[Node, bool] = node.graph.memo[is_constant]

    def unknown_sources(each: Node) -> list[Node]:
        return [source for source in producers(inputs(each)) if source not in known]

    for each in postorder([node], unknown_sources):
        is_pure = each.name == "util.global.load" or not effect(each)
        known[each] = is_pure and all(u.producer and known[u.producer] for u in inputs(each))
    return known[node]


def copy_of(tensor: Value) -> tuple[Value, IndexingMap] | None:
    """If it is a transposition or a broadcast: the source, and its index for each of `tensor`'s."""
    node = tensor.producer
    if node is None or not node.name.startswith("linalg.") or len(node.operands) != 2:
        return None
    description = describe(node)
    if not (description.structured and description.is_parallel and node.operand(0).type.is_tensor):
        return None
    read, written = (each for each in description.operand_maps if each)
    copies = terminator(node.op).operands[0] == node.op.regions[0].blocks[0].arguments[0]
    is_alone = len(node.op.regions[0].blocks[0].operations) == 1
    if not (copies and is_alone and read.is_projected_permutation and written.is_permutation):
        return None
    return node.operand(0), IndexingMap(read.loops, tuple(map(written.dims.index, read.dims)))


def transposition_of(tensor: Value) -> tuple[Value, list[int]] | None:
    """The source, and for each dimension of `tensor` the source's."""
    source, read = copy_of(tensor) or (tensor, None)
    if read is None or not read.is_permutation:
        return None
    return source, [read.dims.index(dim) for dim in range(read.loops)]


def before_copies(tensor: Value, read: IndexingMap) -> tuple[Value, IndexingMap]:
    """What an op that reads `tensor` through `read` could read instead, and how."""
    while copied := copy_of(tensor):
        tensor, inner = copied
        read = IndexingMap(read.loops, tuple(read.results[dim] for dim in inner.dims))
    return tensor, read


def _term_or_number(value: Value, read: IndexingMap | None = None) -> Term | Number:
    number = number_in(value.handle)
    return term_of(value, read) if number is None else number


def _operand_in_body(value: bindings.Value, node: Node) -> Term | Number:
    if (number := number_in(value)) is not None:
        return number
    arguments = list(node.op.regions[0].blocks[0].arguments)
    if value in arguments:
        index = arguments.index(value)
        return _term_or_number(node.operand(index), describe(node).operand_map(index))
    captured = (use.value for use in node.captures if use.value.handle == value)
    if (outside := next(captured, None)) is not None:
        return term_of(outside)
    return Term(None, node, defining_op(value))
