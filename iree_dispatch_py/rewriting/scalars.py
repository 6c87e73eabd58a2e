"""The values in the body of a new `linalg.generic`, with Python's operators."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from iree_dispatch_py import bindings
from iree_dispatch_py.graph.model import Node, Value
from iree_dispatch_py.rewriting.generics import NewGeneric
from iree_dispatch_py.rewriting.matching import Number


@dataclass(frozen=True)
class Scalar:
    """A value in a body. Arithmetic on it adds ops there, and takes Python's numbers too."""

    handle: bindings.Value
    body: NewGeneric

    def op(self, name: str, *others: "Scalar | Number") -> "Scalar":
        """Any op whose operands and result have this type: `x.op("arith.maximumf", 0)`."""
        operands = [self.handle, *(self.like(other).handle for other in others)]
        return Scalar(self.body.add(name, operands, [self.handle.type]).result, self.body)

    def cast(self, name: str, element: str) -> "Scalar":
        """Such as `x.cast("arith.extsi", "i32")`."""
        type_ = bindings.bindings_of(self.handle).ir.Type.parse(element, self.handle.context)
        return Scalar(self.body.add(name, [self.handle], [type_]).result, self.body)

    def like(self, value: "Scalar | Number") -> "Scalar":
        """A number becomes a constant of this type."""
        if isinstance(value, Scalar):
            return value
        held = number_attribute(value, self.handle.type)
        return Scalar(
            self.body.add("arith.constant", [], [held.type], value=held).result, self.body
        )

    def is_below(self, limit: "Scalar | int") -> "Scalar":
        """For integers, which it reads without a sign."""
        ir, context = bindings.bindings_of(self.handle).ir, self.handle.context
        i1, i64 = (ir.IntegerType.get_signless(bits, context) for bits in (1, 64))
        operands, below = [self.handle, self.like(limit).handle], ir.IntegerAttr.get(i64, 6)
        return Scalar(
            self.body.add("arith.cmpi", operands, [i1], predicate=below).result, self.body
        )

    def select(self, then: "Scalar", otherwise: "Scalar | Number") -> "Scalar":
        operands = [self.handle, then.handle, then.like(otherwise).handle]
        return Scalar(self.body.add("arith.select", operands, [then.handle.type]).result, self.body)

    def extract(self, tensor: Value, indices: Sequence["Scalar"]) -> "Scalar":
        """An element of any tensor, read in the body that this scalar is in."""
        return Scalar(self.body.extract(tensor, [each.handle for each in indices]), self.body)

    def computed(
        self,
        node: Node,
        indices: Sequence["Scalar"],
        known: Mapping[bindings.Value, "Callable[[Twin], Scalar]"],
        wanted: bindings.Value,
    ) -> "Scalar":
        """A value of the body of `node`, an op without inputs, at these indices and in this body.

        `known` gives some of its values in another way, from the copies of others.
        """
        outside, copies = {use.value.handle: use.value for use in node.captures}, {}

        def twin(value: bindings.Value) -> Scalar:
            if value not in copies:
                copies[value] = known[value](twin) if value in known else copy(value)
            return copies[value]

        def copy(value: bindings.Value) -> Scalar:
            if value in outside:
                return Scalar(self.body.capture(outside[value]), self.body)
            op = value.owner
            if op.name == "linalg.index":
                return indices[int(op.attributes["dim"].value)]
            operands = [twin(each).handle for each in op.operands]
            return Scalar(self.body.clone(op, operands).results[value.result_number], self.body)

        return twin(wanted)

    def _arithmetic(self, stem: str, other: "Scalar | Number") -> "Scalar":
        return self.op(f"arith.{stem}{'f' if _is_float(self.handle.type) else 'i'}", other)

    def __add__(self, other: "Scalar | Number") -> "Scalar":
        return self._arithmetic("add", other)

    def __sub__(self, other: "Scalar | Number") -> "Scalar":
        return self._arithmetic("sub", other)

    def __mul__(self, other: "Scalar | Number") -> "Scalar":
        return self._arithmetic("mul", other)

    def extended(self, element: str) -> "Scalar":
        """With a sign, if it is a narrower integer."""
        return self if str(self.handle.type) == element else self.cast("arith.extsi", element)

    def __truediv__(self, other: "Scalar | Number") -> "Scalar":
        return self.op("arith.divf", other)


Twin = Callable[[bindings.Value], Scalar]
"""Gives the copy of a value of another body."""


def add_product(x: Scalar, y: Scalar, total: Scalar) -> Scalar:
    """The body of a matmul."""
    element = str(total.handle.type)
    return total + x.extended(element) * y.extended(element)


def _is_float(type_: bindings.Type) -> bool:
    return isinstance(type_, bindings.bindings_of(type_).ir.FloatType)


def number_attribute(number: Number, type_: bindings.Type) -> bindings.Attribute:
    ir = bindings.bindings_of(type_).ir
    with ir.Location.unknown(type_.context):
        return (ir.FloatAttr if _is_float(type_) else ir.IntegerAttr).get(type_, number)
