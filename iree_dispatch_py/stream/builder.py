"""Builds the few ops that specialization inserts."""

from dataclasses import dataclass
from typing import Any

from iree_dispatch_py.bindings import Attribute, Location, Type, Value, bindings_of


@dataclass(frozen=True)
class Builder:
    """Inserts ops of one result, in order, at an `ir.InsertionPoint`."""

    point: Any

    def value(
        self,
        name: str,
        result: Type,
        operands: list[Value],
        location: Location,
        **attributes: Attribute,
    ) -> Value:
        create = bindings_of(location).ir.Operation.create
        return create(name, [result], operands, attributes, loc=location, ip=self.point).result

    def constant(self, value: Attribute, location: Location) -> Value:
        return self.value("arith.constant", value.type, [], location, value=value)

    def index(self, value: int, location: Location) -> Value:
        ir = bindings_of(location).ir
        return self.constant(
            ir.IntegerAttr.get(ir.IndexType.get(location.context), value), location
        )
