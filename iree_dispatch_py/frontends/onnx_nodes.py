"""The nodes that IREE 3.14 computes wrongly, each with its restatement or the reason to refuse it.

The first row that applies is taken. `tools/onnx_node_tests.py` finds such nodes.
"""

from iree_dispatch_py.frontends import onnx_pools as pools
from iree_dispatch_py.frontends import onnx_restatements as restated
from iree_dispatch_py.frontends.onnx_editing import Fault, Node

_FIX_IT = "fix that size with --onnx-dim"


def _always(node: Node) -> bool:
    return True


def _of_floats(node: Node) -> bool:
    return node.input(0).is_float


def _of_unsigned(node: Node) -> bool:
    return node.input(0).dtype.kind == "u"


def _may_end_early(node: Node) -> bool:
    lengths, steps = node.input(4), node.input(0).shape[node.get("layout", 0)]
    return bool(lengths) and (lengths.constant is None or bool((lengths.constant != steps).any()))


def _may_train(node: Node) -> bool:
    mode = node.input(2)
    return bool(mode) and (mode.constant is None or bool(mode.constant))


FAULTS = (
    Fault(
        "AveragePool LpPool MaxPool",
        pools.pads_by_unknown_size,
        f"IREE pads a dynamic size wrongly under auto_pad; {_FIX_IT}",
    ),
    Fault(
        "AveragePool LpPool MaxPool",
        pools.has_window_in_padding,
        "its result is declared with a window that starts in the padding; export with opset 22",
    ),
    Fault(
        "Div Mod",
        lambda node: node.input(0).dtype == "uint64",
        "IREE takes the top bit of a uint64 for a sign",
    ),
    Fault("Div Mod MaxPool", _of_unsigned, restated.widened),
    Fault("Abs", _of_unsigned, lambda node: node.input(0).name),
    Fault("LRN", lambda node: node.input(0).dtype == "float16", restated.widened),
    Fault("Pow", lambda node: not restated.is_plain_power(node), restated.power),
    Fault(
        "AveragePool",
        pools.has_disputed_divisor,
        "with dilations, ceil_mode and count_include_pad, ONNX and its runtime divide differently",
    ),
    Fault("AveragePool", pools.is_irregular, pools.average_pool),
    Fault("LpPool", pools.is_irregular, pools.lp_pool),
    Fault("MaxPool", lambda node: node.output(1) or pools.is_irregular(node), pools.max_pool),
    Fault(
        "Max Min",
        lambda node: any(map(restated.may_hold_nan, node.inputs[:-1])),
        restated.extremum,
    ),
    Fault(
        "Clip",
        lambda node: node.input(0).dtype.kind != "i",
        restated.clip,
    ),
    Fault("Sign", _of_floats, restated.sign),
    Fault("Gelu", lambda node: node.get("approximate") == "tanh", restated.tanh_gelu),
    Fault("Asinh", _always, restated.asinh),
    Fault(
        "ArgMax ArgMin",
        lambda node: node.get("select_last_index") and not node.input(0).shape[node.get("axis", 0)],
        f"IREE gets select_last_index wrong along a dynamic size; {_FIX_IT}",
    ),
    Fault("ArgMax ArgMin", _of_floats, restated.arg_extremum),
    Fault("BitShift", _always, restated.bit_shift),
    Fault("DynamicQuantizeLinear", _always, restated.dynamic_quantize),
    Fault("LogSoftmax", lambda node: node.opset >= 13, restated.log_softmax),
    Fault("SoftmaxCrossEntropyLoss", _always, restated.cross_entropy),
    Fault(
        "NegativeLogLikelihoodLoss",
        lambda node: node.input(2) and node.get("reduction", "mean") == "mean",
        restated.weighted_mean_loss,
    ),
    Fault("MatMulInteger", restated.lacks_unsigned_zero_point, restated.integer_matmul),
    Fault("QLinearMatMul", lambda node: len(node.input(0).shape) > 2, restated.quantized_matmul),
    Fault(
        "CastLike QuantizeLinear",
        lambda node: "float8" in node.output(0).dtype.name and node.get("saturate", 1),
        "IREE does not saturate to a float of 8 bits",
    ),
    Fault("LpNormalization", _always, restated.lp_normalization),
    Fault("HammingWindow", lambda node: node.opset >= 29, restated.hamming_window),
    Fault(
        "GridSample",
        lambda node: node.get("mode") == "nearest",
        "in mode nearest, IREE does not round halves to even",
    ),
    Fault(
        "GridSample",
        lambda node: (
            "linear" in node.get("mode", "linear") and node.get("padding_mode", "zeros") == "zeros"
        ),
        restated.grid_sample,
    ),
    Fault("Pad", restated.wraps_by_constants, restated.wrap_pad),
    Fault("GRU LSTM RNN", _may_end_early, "IREE ignores sequence_lens"),
    Fault("LSTM", lambda node: node.input(7), "IREE ignores the peepholes"),
    Fault("RNN", lambda node: node.get("clip"), "IREE ignores clip"),
    Fault(
        "ScatterElements ScatterND",
        lambda node: node.get("reduction") == "mean" and not _of_floats(node),
        "IREE rounds a mean of integers towards zero, not down",
    ),
    Fault("SpaceToDepth", lambda node: node.get("mode") == "CRD", "IREE ignores the mode CRD"),
    Fault(
        "NonMaxSuppression",
        lambda node: any(size not in (1, None) for size in node.input(1).shape[:2]),
        "IREE takes one batch of one class, and may crash or hang on more",
    ),
    Fault("Det", _always, "IREE eliminates without pivoting, so a zero on the diagonal gives NaN"),
    Fault("Dropout", _may_train, "IREE's mask is wrong unless training_mode is a constant false"),
)
