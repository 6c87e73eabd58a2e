"""Builds a `linalg.generic` from the bodies of other ops."""

from collections.abc import Callable, Mapping, Sequence

from iree_dispatch_py import bindings
from iree_dispatch_py.bindings.affine import IndexingMap
from iree_dispatch_py.bindings.operations import body_of, listed_attributes
from iree_dispatch_py.graph.model import CAPTURED, Node, Use, Value, once_per_node
from iree_dispatch_py.ops.description import describe
from iree_dispatch_py.ops.effects import Effect, effect
from iree_dispatch_py.rewriting.edits import insert, is_plain_tensor

Scalar = bindings.Value
Operand = tuple[Value, IndexingMap]

# Any other attribute, such as a lowering configuration, may depend on the op's loops.
_STRUCTURAL_ATTRIBUTES = {
    *("cast", "dimensions", "indexing_maps", "iterator_types", "permutation"),
    *("dilations", "strides"),
    *("linalg.memoized_indexing_maps", "operandSegmentSizes"),
}


@once_per_node
def is_rebuildable(node: Node) -> bool:
    maps = describe(node).operand_maps
    return can_be_restated(node) and all(map_ and map_.is_projected_permutation for map_ in maps)


def can_be_restated(node: Node) -> bool:
    """Whether a generic op with this op's maps and a copy of its body would mean the same."""
    return (
        node.name.startswith("linalg.")
        and node.name != "linalg.fill"
        and describe(node).structured
        and not node.regions
        and node.block.is_ordered
        and all(is_plain_tensor(u.value) or u.value.type.is_int_or_float for u in node.operands)
        and effect(node) in (Effect.NONE, Effect.ASSERT)
        and listed_attributes(node.op).keys() <= _STRUCTURAL_ATTRIBUTES
        and not any(len(inner.operation.regions) for inner in body_of(node.op))
    )


def operands_of(node: Node) -> tuple[list[Operand], list[Operand]]:
    """The inputs and the inits of a rebuildable op."""
    maps = filter(None, describe(node).operand_maps)
    operands = [(use.value, map_) for use, map_ in zip(node.operands, maps, strict=True)]
    count = len(operands) - len(node.results)
    return operands[:count], operands[count:]


def body_size(node: Node) -> int:
    return len(node.op.regions[0].blocks[0].operations)


class NewGeneric:
    """The op exists from the start. Add scalar ops to its body, and then call `finish`."""

    def __init__(
        self,
        iterators: Sequence[str],
        inputs: Sequence[Operand],
        inits: Sequence[Operand],
        before: Node,
    ) -> None:
        cache = self._cache = before.graph.cache
        ir, context = cache.ir, cache.context
        operands = [*dict.fromkeys(inputs), *inits]
        kinds = [ir.Attribute.parse(f"#linalg.iterator_type<{k}>", context) for k in iterators]
        maps = [cache.map_attribute(map_) for _, map_ in operands]
        attributes = {
            "indexing_maps": ir.ArrayAttr.get(maps, context),
            "iterator_types": ir.ArrayAttr.get(kinds, context),
            "operandSegmentSizes": cache.segment_sizes([len(operands) - len(inits), len(inits)]),
        }
        values, types = [value for value, _ in operands], [value.type for value, _ in inits]
        self.node = insert("linalg.generic", values, types, before, attributes, regions=1)
        self._location = before.location
        block = self.node.op.regions[0].blocks.append()
        arguments = [block.add_argument(_element_type(v), self._location) for v in values]
        count = len(operands) - len(inits)
        self._elements = dict(zip(operands[:count], arguments, strict=False))
        self.init_elements: list[Scalar] = arguments[count:]
        self._end = ir.InsertionPoint(block)
        self._captured: list[Value] = []
        self._indices: dict[int, Scalar] = {}

    def element(self, operand: Operand) -> Scalar:
        return self._elements[operand]

    def index(self, loop: int) -> Scalar:
        if loop not in self._indices:
            self._indices[loop] = self._on_indices("linalg.index", dim=self._i64(loop))
        return self._indices[loop]

    def constant(self, number: int) -> Scalar:
        value = self._cache.integer(number, self._cache.index_type.handle)
        return self._on_indices("arith.constant", value=value)

    def arithmetic(self, name: str, left: Scalar, right: Scalar | int) -> Scalar:
        """An op of the arith dialect, such as `addi`, on two indices."""
        other = self.constant(right) if isinstance(right, int) else right
        return self._on_indices(f"arith.{name}", left, other)

    def if_below(self, index: Scalar, limit: int, then: Scalar, otherwise: Scalar) -> Scalar:
        i1 = self._cache.ir.IntegerType.get_signless(1, self._cache.context)
        signed_less_than = self._i64(2)
        test = self.add(
            "arith.cmpi", [index, self.constant(limit)], [i1], predicate=signed_less_than
        )
        return self.add("arith.select", [test.result, then, otherwise], [then.type]).result

    def extract(self, source: Value, indices: Sequence[Scalar]) -> Scalar:
        self._captured.append(source)
        if not source.type.is_tensor:
            return source.handle
        return self.add("tensor.extract", [source.handle, *indices], [_element_type(source)]).result

    def copy_body(
        self,
        node: Node,
        arguments: Sequence[Scalar],
        index: Callable[[int], Scalar],
        computed: Mapping[Value, Callable[[list[Scalar]], Scalar]] = {},
    ) -> list[Scalar]:
        """Returns what the body of `node` yields. `computed` stands in for what it captures."""
        copies = dict(zip(node.op.regions[0].blocks[0].arguments, arguments, strict=False))
        outside = {use.value.handle: use.value for use in node.captures}
        stand_ins = {value.handle: compute for value, compute in computed.items()}

        def copy_of(operand: Scalar) -> Scalar:
            if operand in stand_ins:
                return stand_ins[operand]([])
            return self.capture(outside[operand]) if operand in outside else copies[operand]

        *ops, terminator = (view.operation for view in body_of(node.op))
        for op in ops:
            name, operands = op.name, list(op.operands)
            if name == "linalg.index":
                copies[op.result] = index(op.attributes["dim"].value)
            elif name == "tensor.extract" and operands[0] in stand_ins:
                copies[op.result] = stand_ins[operands[0]]([copy_of(each) for each in operands[1:]])
            else:
                twin = self.clone(op, [copy_of(operand) for operand in operands])
                for position in range(len(op.results)):
                    copies[op.results[position]] = twin.results[position]
        return [copy_of(operand) for operand in terminator.operands]

    def capture(self, value: Value) -> Scalar:
        self._captured.append(value)
        return value.handle

    def clone(self, op: bindings.Operation, operands: Sequence[Scalar]) -> bindings.Operation:
        twin = op.clone(self._end).operation
        for position, operand in enumerate(operands):
            twin.operands[position] = operand
        return twin

    def finish(self, results: Sequence[Scalar]) -> Node:
        self.add("linalg.yield", results, [])
        self.node.captures = [Use(value, self.node, CAPTURED) for value in self._captured]
        return self.node

    def _on_indices(self, name: str, *operands: Scalar, **attributes: bindings.Attribute) -> Scalar:
        return self.add(name, operands, [self._cache.index_type.handle], **attributes).result

    def add(
        self,
        name: str,
        operands: Sequence[Scalar],
        types: list[bindings.Type],
        **attributes: bindings.Attribute,
    ) -> bindings.Operation:
        create = self._cache.ir.Operation.create
        return create(name, types, list(operands), attributes, loc=self._location, ip=self._end)

    def _i64(self, number: int) -> bindings.Attribute:
        cache = self._cache
        return cache.integer(number, cache.ir.IntegerType.get_signless(64, cache.context))


def _element_type(value: Value) -> bindings.Type:
    return value.type.handle.element_type if value.type.is_tensor else value.type.handle
