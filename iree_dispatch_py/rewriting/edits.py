"""Edits that reach the IR and the graph at once, so that one rewrite can build on another."""

from collections.abc import Iterable, Sequence

from iree_dispatch_py.bindings import Attribute
from iree_dispatch_py.bindings.value_types import ValueType
from iree_dispatch_py.graph import editing
from iree_dispatch_py.graph.model import CAPTURED, Node, Use, Value
from iree_dispatch_py.graph.traversal import inputs, producers
from iree_dispatch_py.ops.description import init_of
from iree_dispatch_py.ops.effects import effect

Shape = tuple[int | None, ...]


def insert(
    name: str,
    operands: Sequence[Value],
    types: Sequence[ValueType],
    before: Node,
    attributes: dict[str, Attribute] | None = None,
    regions: int = 0,
) -> Node:
    """A new op, at the location of `before`."""
    node = editing.create(name, operands, types, before=before, origin=before)
    ir = before.graph.cache.ir
    node.op = ir.Operation.create(
        name,
        results=[type_.handle for type_ in types],
        operands=[operand.handle for operand in operands],
        attributes=attributes,
        regions=regions,
        loc=before.location,
        ip=ir.InsertionPoint(before.op),
    ).operation
    node.recipe, node.is_placed = None, True
    for result in node.results:
        result.handle = node.op.results[result.index]
    return node


def replace(node: Node, values: Iterable[Value]) -> None:
    """Erases `node`, whose users then read `values`, and whatever only it needed."""
    for old, new in zip(node.results, values, strict=True):
        old.handle.replace_all_uses_with(new.handle)
        editing.replace(old, new)
    erase(node)


def erase(node: Node) -> None:
    pending = [node]
    while pending:
        if (node := pending.pop()).is_erased:
            continue
        sources = producers(inputs(node))
        editing.erase(node)
        node.op.erase()
        pending += (s for s in sources if not (s.is_erased or s.uses() or s.regions or effect(s)))


def readers(value: Value) -> list[Use]:
    """The uses of a value as they are now, but for those that only ask for a size."""
    return [use for use in value.uses if use.consumer.name != "tensor.dim"]


def is_plain_tensor(value: Value) -> bool:
    """Whether it is a ranked tensor with no encoding, and is not known to be empty."""
    type_ = value.type
    return type_.is_tensor and type_.handle.encoding is None and 0 not in type_.shape


def with_shape(like: Value, shape: Shape, near: Node) -> ValueType:
    cache, element = near.graph.cache, like.type.handle.element_type
    sizes = static_sizes(shape, near)
    return cache.value_type(cache.ir.RankedTensorType.get(sizes, element, loc=near.location))


def static_sizes(shape: Shape, near: Node) -> list[int]:
    dynamic = near.graph.cache.ir.ShapedType.get_dynamic_size()
    return [dynamic if size is None else size for size in shape]


def i64_array(numbers: Iterable[int], near: Node) -> Attribute:
    cache = near.graph.cache
    return cache.ir.DenseI64ArrayAttr.get(list(numbers), cache.context)


def dynamic_sizes(tensor: Value, before: Node) -> list[Value]:
    """They are asked of the init, so that an op is not kept for its sizes alone."""
    if tensor.type.dynamic_dims and (init := init_of(tensor)) and init.type is tensor.type:
        tensor = init
    if tensor.producer is not None and tensor.producer.name == "tensor.empty":
        return [use.value for use in tensor.producer.operands]
    return [size_of(tensor, dim, before) for dim in tensor.type.dynamic_dims]


def size_of(tensor: Value, dim: int, before: Node) -> Value:
    cache = before.graph.cache
    index = cache.index_type
    number = {"value": cache.integer(dim, index.handle)}
    [position] = insert("arith.constant", [], [index], before, number).results
    return insert("tensor.dim", [tensor, position], [index], before).results[0]


def empty(type_: ValueType, sizes: Sequence[Value], before: Node) -> Value:
    return insert("tensor.empty", sizes, [type_], before).results[0]


def filled(scalar: Value, destination: Value, before: Node) -> Value:
    """A `linalg.fill`."""
    cache, location = before.graph.cache, before.location
    segments = {"operandSegmentSizes": cache.segment_sizes([1, 1])}
    operands, type_ = [scalar, destination], destination.type
    fill = insert("linalg.fill", operands, [type_], before, segments, regions=1)
    block = fill.op.regions[0].blocks.append()
    element, _ = (block.add_argument(scalar.type.handle, location) for _ in operands)
    end = cache.ir.InsertionPoint(block)
    cache.ir.Operation.create("linalg.yield", operands=[element], loc=location, ip=end)
    return fill.results[0]


def padded(
    source: Value,
    low: Sequence[int],
    high: Sequence[int],
    scalar: Value,
    type_: ValueType,
    before: Node,
) -> Value:
    """A `tensor.pad`."""
    cache, location = before.graph.cache, before.location
    attributes = {
        "static_low": i64_array(low, before),
        "static_high": i64_array(high, before),
        "operandSegmentSizes": cache.segment_sizes([1, 0, 0]),
    }
    pad = insert("tensor.pad", [source], [type_], before, attributes, regions=1)
    block = pad.op.regions[0].blocks.append()
    for _ in low:
        block.add_argument(cache.index_type.handle, location)
    end = cache.ir.InsertionPoint(block)
    cache.ir.Operation.create("tensor.yield", operands=[scalar.handle], loc=location, ip=end)
    pad.captures = [Use(scalar, pad, CAPTURED)]
    return pad.results[0]
