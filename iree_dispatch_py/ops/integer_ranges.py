"""Finds the values that an integer argument may have, by following it to its uses."""

from collections.abc import Iterator

from iree_dispatch_py.bindings import Operation, Value, bindings_of
from iree_dispatch_py.bindings.operations import defining_op
from iree_dispatch_py.ops.copying import RESHAPES

ZERO_OR_ONE = range(2)
"""Safe as a mask, a size or a count, and wherever else the use is not understood."""

_SMALL = range(100)
_DIVISORS = range(1, 8)
_KEEP_VALUES = {
    *RESHAPES,
    *("tensor.cast", "tensor.concat", "tensor.extract_slice", "tensor.insert_slice", "tensor.pad"),
    *("tensor.reshape", "tensor.extract", "hal.tensor.import", "hal.tensor.barrier"),
    *("arith.select", "arith.index_cast", "arith.index_castui", "arith.extsi", "arith.extui"),
    *("arith.trunci", "arith.maxsi", "arith.maxui", "arith.minsi", "arith.minui"),
}
_IGNORE_VALUES = {
    *("arith.cmpi", "tensor.dim", "hal.buffer_view.dim", "hal.tensor.export"),
    *("func.return", "util.return"),
}
_DIVIDE_OR_SHIFT = ("arith.div", "arith.rem", "arith.sh", "arith.ceildiv", "arith.floordiv")

_Flow = tuple[Value, int | None]
"""A value, and the constant by which it exceeds the argument. `None` if it is not that simple."""


def allowed_range(argument: Value, bits: int) -> range:
    """An index gets all the rows of its table, and data of up to 16 bits gets all its values."""
    limits: list[range] = []
    seen: set[_Flow] = set()
    pending: list[_Flow] = [(argument, 0)]
    while pending:
        value, offset = pending.pop()
        for use in value.uses:
            for found in _follow(use.owner.operation, use.operand_number, offset, bits):
                if isinstance(found, range):
                    limits.append(found)
                elif found not in seen:
                    seen.add(found)
                    pending.append(found)
    if not limits:
        return range(-(2 ** (bits - 1)), 2 ** (bits - 1)) if bits <= 16 else _SMALL
    stop = min(2 ** (bits - 1), *(each.stop for each in limits))
    return range(min(stop - 1, max(each.start for each in limits)), stop)


def _follow(op: Operation, index: int, offset: int | None, bits: int) -> Iterator[range | _Flow]:
    name = op.name
    if (table := _table_sizes(op, index)) is not None:
        if offset is None or min(table) < 0:
            yield ZERO_OR_ONE
        elif min(table) > offset:  # Otherwise this is the way for negative indices.
            yield range(max(0, -offset), min(table) - offset)
    elif name == "linalg.yield":
        yield op.parent.results[index], offset
    elif name.startswith("linalg.") and len(op.regions):
        arguments = op.regions[0].blocks[0].arguments
        is_summed = any(True for _ in arguments[len(arguments) - 1].uses)
        yield arguments[min(index, len(arguments) - 1)], None if is_summed else offset
    elif name in _KEEP_VALUES:
        is_size = index and name.startswith("tensor.") and "index" in str(op.operands[index].type)
        is_size = is_size or (name, index) == ("tensor.reshape", 1)
        yield ZERO_OR_ONE if is_size else (op.results[0], offset)
    elif name in ("arith.sitofp", "arith.uitofp", "iree_linalg_ext.dequantize_affine"):
        if bits > 16:  # Narrower integers are pixels, samples or quantised values.
            yield ZERO_OR_ONE
    elif name.startswith(_DIVIDE_OR_SHIFT) and index == 1:
        yield _DIVISORS
    elif name.startswith(("arith.", "math.")) and name not in _IGNORE_VALUES:
        added = _constant(op.operands[1 - index]) if name == "arith.addi" else None
        yield op.results[0], None if offset is None or added is None else offset + added
    elif name not in _IGNORE_VALUES:
        yield ZERO_OR_ONE


def _table_sizes(op: Operation, index: int) -> list[int] | None:
    """The sizes that this operand indexes, if it is an index. A dynamic one is negative."""
    if op.name == "tensor.extract" and index:
        return [op.operands[0].type.shape[index - 1]]
    if op.name in ("iree_linalg_ext.gather", "iree_linalg_ext.scatter") and index == 1:
        table = op.operands[0 if op.name.endswith("gather") else len(op.operands) - 1]
        return [table.type.shape[each] for each in op.attributes["dimension_map"]]
    return None


def _constant(value: Value) -> int | None:
    ir = bindings_of(value).ir
    if (op := defining_op(value)) is None:
        holder = value.owner.owner.operation
        if holder.name != "linalg.generic":
            return None
        return _constant(holder.operands[ir.BlockArgument(value).arg_number])
    if op.name != "arith.constant":
        return None
    held = op.attributes["value"]
    if isinstance(held, ir.DenseElementsAttr) and held.is_splat:
        held = held.get_splat_value()
    return int(held.value) if isinstance(held, ir.IntegerAttr) else None
