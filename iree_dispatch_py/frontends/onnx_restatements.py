"""Restatements of ops other than pools. Most are wrong only for some values, such as NaN."""

import numpy as np

from iree_dispatch_py.frontends.onnx_editing import Node, Value


def may_hold_nan(value: Value) -> bool:
    return value.is_float and (value.constant is None or bool(np.isnan(value.constant).any()))


def extremum(node: Node) -> str:
    """IREE's own op keeps a NaN of its last operand, so constants go first."""
    safe = [each for each in node.inputs if not may_hold_nan(each)]
    result, *others = (each.name for each in node.inputs if may_hold_nan(each))
    if safe:
        result = node.emit(node.op, *safe, result)
    for other in others:
        result = _unless_nan(node, result, node.emit(node.op, result, other))
    return result


def clip(node: Node) -> str:
    """A comparison and a selection for each bound, as in IREE's own."""
    result = node.input(0).name
    for index, attribute, beyond in ((1, "min", "Less"), (2, "max", "Greater")):
        bound: object = node.input(index) or None
        if attribute in node.attributes:  # An old opset that ONNX could not convert.
            bound = np.array(node.get(attribute), node.input(0).dtype)
        if bound is not None:
            result = node.emit("Where", node.emit(beyond, result, bound), bound, result)
    return result


def sign(node: Node) -> str:
    return _unless_nan(node, node.input(0).name, node.emit("Sign", node.input(0)))


def asinh(node: Node) -> str:
    x = node.input(0)
    magnitude = node.emit("Asinh", node.emit("Abs", x))
    is_negative = node.emit("Less", x, np.zeros((), x.dtype))
    return node.emit("Where", is_negative, node.emit("Neg", magnitude), magnitude)


def tanh_gelu(node: Node) -> str:
    """(1 + tanh(u)) / 2 is sigmoid(2u), which does not cancel for negative u."""
    x = node.input(0)
    linear, cubic = (np.array(each * np.sqrt(8 / np.pi), x.dtype) for each in (1, 0.044715))
    slope = node.emit("Add", node.emit("Mul", node.emit("Mul", x, x), cubic), linear)
    return node.emit("Mul", x, node.emit("Sigmoid", node.emit("Mul", x, slope)))


def arg_extremum(node: Node) -> str:
    """ONNX Runtime and NumPy agree that nothing beats a NaN that comes first."""
    x, axis = node.input(0), [node.get("axis", 0)]
    first = node.emit("Slice", x, [0], [1], axis)
    if not node.get("keepdims", 1):
        first = node.emit("Squeeze", first, axis)
    index = node.emit(node.op, x, **node.attributes)
    return node.emit("Where", node.emit("IsNaN", first), 0, index)


def bit_shift(node: Node) -> str:
    x, amount = node.inputs
    zero, one, bits = (np.array(each, x.dtype) for each in (0, 1, 8 * x.dtype.itemsize))
    fits = node.emit(
        "And", node.emit("GreaterOrEqual", amount, zero), node.emit("Less", amount, bits)
    )
    safe = node.emit("Where", fits, amount, zero)
    if node.get("direction") == "LEFT":
        return node.emit("Where", fits, node.emit(node.op, x, safe, direction="LEFT"), zero)
    if x.dtype.kind == "i":
        return node.emit(
            node.op, x, node.emit("Where", fits, amount, bits - one), direction="RIGHT"
        )
    # IREE would take the top bit for a sign, so that one moves by itself.
    top = one << (bits - one)
    has_top = node.cast(node.emit("GreaterOrEqual", x, top), x.dtype)
    rest = node.emit("Sub", x, node.emit("Mul", has_top, top))
    moved_rest = node.emit(node.op, rest, safe, direction="RIGHT")
    moved_top = node.emit(node.op, has_top, node.emit("Sub", bits - one, safe), direction="LEFT")
    return node.emit("Where", fits, node.emit("Add", moved_rest, moved_top), zero)


def widened(node: Node) -> list[str]:
    """In a signed type that holds every value of the first operand's."""
    x = node.input(0)
    # MaxPool takes no wider integer.
    wide = np.float32 if x.is_float or node.op == "MaxPool" else np.int64
    operands = [node.cast(each, wide) if each.dtype == x.dtype else each for each in node.inputs]
    values, *others = node.emit_many(node.op, len(node.outputs), *operands, **node.attributes)
    return [node.cast(values, x.dtype), *others]


def is_plain_power(node: Node) -> bool:
    """IREE multiplies out the squares and cubes of floats, and roots need no sign."""
    x, y = (each.constant for each in node.inputs)
    if x is not None and np.all(x > 0):
        return True
    if y is None or not node.input(0).is_float:
        return False
    return (y.size == 1 and y.item() in (2, 3)) or bool(np.all(y % 1))


def power(node: Node) -> str:
    """IREE goes by way of the logarithm, which a base that is not positive lacks."""
    x, y = node.inputs
    zero, one = np.zeros((), x.dtype), np.ones((), x.dtype)
    is_negative = node.emit("Less", x, zero)
    if y.is_float:
        is_whole = node.emit("Equal", node.emit("Floor", y), y)
        is_negative = node.emit("And", is_negative, is_whole)
        half = node.emit("Mul", y, np.array(0.5, y.dtype))
        is_odd = node.emit("Less", node.emit("Floor", half), half)
    else:
        is_odd = node.cast(node.emit("Mod", node.cast(y, np.int64), 2), np.bool_)
    result = node.emit("Pow", node.emit("Where", is_negative, node.emit("Neg", x), x), y)
    flips = node.emit("And", is_negative, is_odd)
    result = node.emit("Where", flips, node.emit("Neg", result), result)
    is_one = node.emit(
        "Or", node.emit("Equal", y, np.zeros((), y.dtype)), node.emit("Equal", x, one)
    )
    return node.emit("Where", is_one, one, result)


def lp_normalization(node: Node) -> str:
    x = node.input(0)
    is_zero = node.emit("Equal", x, np.zeros((), x.dtype))
    return node.emit("Where", is_zero, x, node.emit(node.op, x, **node.attributes))


def hamming_window(node: Node) -> str:
    alpha, beta = np.float32(node.get("alpha", 0.54)), np.float32(node.get("beta", 0.46))
    hann = node.emit("HannWindow", node.input(0), periodic=node.get("periodic"))
    window = node.emit("Add", node.emit("Mul", hann, 2 * beta), alpha - beta)
    return node.cast(window, node.output(0).dtype)


def dynamic_quantize(node: Node) -> list[str]:
    y, scale, zero_point = node.emit_many(node.op, 3, node.input(0))
    is_empty = node.emit("Equal", scale, np.float32(0))
    return [y, node.emit("Where", is_empty, np.float32(1), scale), zero_point]


def log_softmax(node: Node) -> str:
    """Makes up for what the sum loses beside the 1 of the largest element."""
    x, axis = node.input(0), [node.get("axis", -1)]
    wide = np.float64 if x.dtype == np.float64 else np.float32
    values = node.cast(x, wide)
    if node.opset < 18:
        largest = node.emit("ReduceMax", values, axes=axis)
    else:
        largest = node.emit("ReduceMax", values, axis)
    shifted = node.emit("Sub", values, largest)
    ones = node.cast(node.emit("Equal", shifted, wide(0)), wide)
    lesser = node.emit("ReduceSum", node.emit("Sub", node.emit("Exp", shifted), ones), axis)
    ties = node.emit("Sub", node.emit("ReduceSum", ones, axis), wide(1))
    rest = node.emit("Add", lesser, ties)
    total = node.emit("Add", rest, wide(1))
    lost = node.emit("Sub", rest, node.emit("Sub", total, wide(1)))
    log_1p = node.emit("Add", node.emit("Log", total), node.emit("Div", lost, total))
    return node.cast(node.emit("Sub", shifted, log_1p), x.dtype)


def cross_entropy(node: Node) -> list[str]:
    logs = node.emit("LogSoftmax", node.input(0), axis=1)
    return [node.emit("NegativeLogLikelihoodLoss", logs, *node.inputs[1:], **node.attributes), logs]


def weighted_mean_loss(node: Node) -> str:
    """The sum of the weights is the loss of scores that are all -1."""
    x, *others = node.inputs
    summed = node.attributes | {"reduction": "sum"}
    unit = node.emit("Expand", np.array(-1, x.dtype), node.emit("Shape", x))
    return node.emit("Div", *(node.emit(node.op, each, *others, **summed) for each in (x, unit)))


def quantized_matmul(node: Node) -> str:
    a, a_scale, a_zero, b, b_scale, b_zero, scale, zero = node.inputs
    product = node.cast(node.emit("MatMulInteger", a, b, a_zero, b_zero), np.float32)
    step = node.emit("Mul", node.cast(a_scale, np.float32), node.cast(b_scale, np.float32))
    exact = node.emit("Mul", product, step)
    return node.emit("QuantizeLinear", exact, node.cast(scale, np.float32), zero)


def lacks_unsigned_zero_point(node: Node) -> bool:
    is_unsigned = any(node.input(side).dtype == np.uint8 for side in (0, 1))
    return is_unsigned and not (node.input(2) and node.input(3))


def integer_matmul(node: Node) -> str:
    """Without zero points, IREE's importer extends unsigned bytes by their top bit."""
    sides = []
    for side in 0, 1:
        wide = node.cast(node.input(side), np.int32)
        if zero := node.input(side + 2):
            offset = node.cast(zero, np.int32)
            if side == 0 and len(zero.shape) == 1:  # One for each row.
                offset = node.emit("Unsqueeze", offset, [1])
            wide = node.emit("Sub", wide, offset)
        sides.append(wide)
    return node.emit("MatMul", *sides)


def grid_sample(node: Node) -> str:
    """IREE reads out of bounds, so points outside move to a frame of zeros around the input."""
    x, grid = node.inputs
    one, spatial = np.ones((), grid.dtype), range(2, len(x.shape))
    sizes = node.cast(node.emit("Gather", node.emit("Shape", x), spatial[::-1]), grid.dtype)
    extent = node.emit("Sub", sizes, one) if node.get("align_corners") else sizes
    shrunk = node.emit("Mul", grid, node.emit("Div", extent, node.emit("Add", sizes, one)))
    framed = node.emit("Pad", x, [0, 0, *(1 for _ in spatial)] * 2)
    return node.emit(node.op, framed, node.emit("Clip", shrunk, -one, one), align_corners=1)


def wraps_by_constants(node: Node) -> bool:
    if node.get("mode") != "wrap" or (node.input(3) and node.input(3).constant is None):
        return False
    pads = node.input(1).constant
    return pads is not None and bool(np.all(pads >= 0))


def wrap_pad(node: Node) -> str:
    """IREE's compiler loops for ever on its own form."""
    x, axes = node.input(0), node.input(3).constant
    result, pads = x.name, np.asarray(node.input(1).constant).reshape(2, -1).T
    for axis, (before, after) in zip(range(len(pads)) if axes is None else axes, pads, strict=True):
        if before or after:
            size = node.size(x, int(axis))
            places = node.emit("Range", -before, node.emit("Add", size, after), 1)
            result = node.emit("Gather", result, node.emit("Mod", places, size), axis=int(axis))
    return result


def _unless_nan(node: Node, x: str, result: str) -> str:
    return node.emit("Where", node.emit("IsNaN", x), x, result)
