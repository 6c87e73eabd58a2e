"""The ONNX nodes that IREE computes wrongly. ONNX's runtime or its reference says what is right."""

import re
from contextlib import suppress

import numpy as np
import pytest

from iree_dispatch_py import CompileError, compile_model

onnx = pytest.importorskip("onnx")
onnxruntime = pytest.importorskip("onnxruntime")

import onnx_node_tests  # noqa: E402
from onnx import helper, numpy_helper, parser, reference  # noqa: E402

from iree_dispatch_py.frontends import onnx_model  # noqa: E402
from iree_dispatch_py.frontends.onnx_nodes import FAULTS  # noqa: E402

pytestmark = pytest.mark.iree("3.14")

_NEWEST_OPSET_OF_THE_RUNTIME = 22


class Constant:
    def __init__(self, value, dtype=None):
        self.value = np.asarray(value, dtype)


def normal(*shape):
    return np.random.default_rng(0).standard_normal(shape, np.float32)


def f32(*values):
    return np.array(values, np.float32)


def u8(*shape):
    return np.random.default_rng(len(shape)).integers(1, 256, shape, np.uint8)


def one_node(op, *operands, results=1, dynamic=False, opset=22, **attributes):
    """A model and its arguments. An operand is an array, a `Constant`, or `None`."""
    named = {f"x{index}": each for index, each in enumerate(operands)}
    arguments = {name: each for name, each in named.items() if isinstance(each, np.ndarray)}
    inputs = [name if each is not None else "" for name, each in named.items()]
    outputs = [f"y{index}" for index in range(results)]
    graph = helper.make_graph(
        [helper.make_node(op, inputs, outputs, "/the/node", **attributes)],
        "main",
        [
            helper.make_tensor_value_info(
                name,
                helper.np_dtype_to_tensor_dtype(each.dtype),
                [None] * each.ndim if dynamic else each.shape,
            )
            for name, each in arguments.items()
        ],
        list(map(helper.make_empty_tensor_value_info, outputs)),
        [numpy_helper.from_array(v.value, k) for k, v in named.items() if isinstance(v, Constant)],
    )
    imports = [helper.make_opsetid("", opset)]
    model = helper.make_model(graph, opset_imports=imports, ir_version=10)
    return onnx.shape_inference.infer_shapes(model), arguments


def parsed(text, **arguments):
    return parser.parse_model('<ir_version: 10, opset_import: ["": 17, "my": 1]>' + text), arguments


def expected(model, arguments):
    if model.opset_import[0].version > _NEWEST_OPSET_OF_THE_RUNTIME:
        return reference.ReferenceEvaluator(model).run(None, arguments)
    return onnxruntime.InferenceSession(model.SerializeToString()).run(None, arguments)


IMAGES = normal(2, 2, 6, 7)
SPECIAL = f32(np.nan, 1, -np.inf, np.inf, -2, 0.5)
OTHER = f32(1, np.nan, 0, 3, -3, 0.25)
ZERO, ONE = Constant(0, np.float32), Constant(1, np.float32)
CEIL = {"kernel_shape": [3, 3], "strides": [2, 2], "ceil_mode": 1}
UNEVEN = {"kernel_shape": [3, 2], "strides": [2, 3], "pads": [1, 0, 2, 1], "ceil_mode": 1}
STEP, MIDDLE = Constant(0.01, np.float32), Constant(120, np.uint8)
CELL = (normal(3, 2, 2), Constant(normal(1, 8, 2)), Constant(normal(1, 8, 2)), None)

RESTATED = {
    "average_pool_ceil": one_node(
        "AveragePool", normal(1, 1, 6, 6), **CEIL, pads=[1] * 4, count_include_pad=1
    ),
    "average_pool_uneven": one_node("AveragePool", IMAGES, **UNEVEN),
    "average_pool_dynamic": one_node(
        "AveragePool", IMAGES, **UNEVEN, count_include_pad=1, dynamic=True
    ),
    "average_pool_1d_same": one_node(
        "AveragePool", normal(1, 2, 6), kernel_shape=[2], auto_pad="SAME_LOWER", count_include_pad=1
    ),
    "lp_pool_ceil": one_node("LpPool", normal(1, 2, 6), kernel_shape=[3], strides=[2], ceil_mode=1),
    "max_pool_indices": one_node("MaxPool", normal(1, 2, 6, 6), results=2, **CEIL),
    "max_pool_indices_by_column": one_node("MaxPool", IMAGES, results=2, **UNEVEN, storage_order=1),
    "max_pool_indices_dynamic": one_node("MaxPool", IMAGES, results=2, **UNEVEN, dynamic=True),
    "max_pool_indices_3d": one_node(
        "MaxPool", normal(2, 2, 3, 4, 5), results=2, kernel_shape=[2] * 3, pads=[1] * 6
    ),
    "max_pool_indices_dilated": one_node(
        "MaxPool", IMAGES, results=2, kernel_shape=[2, 2], dilations=[2, 3], pads=[1] * 4
    ),
    "max_pool_same": one_node("MaxPool", IMAGES, kernel_shape=[2, 2], auto_pad="SAME_UPPER"),
    "max_pool_unsigned": one_node("MaxPool", u8(1, 1, 4, 4), kernel_shape=[2, 2]),
    "nan_through_max": one_node("Max", SPECIAL, OTHER),
    "nan_through_max_with_constant": one_node("Max", SPECIAL, ZERO),
    "nan_through_min_of_three": one_node("Min", SPECIAL, ONE, OTHER),
    "nan_through_clip": one_node("Clip", SPECIAL, ZERO, ONE),
    "nan_through_sign": one_node("Sign", SPECIAL),
    "nan_first_in_arg_max": one_node("ArgMax", f32([np.nan, 1, 2], [0, 2, 1]), axis=-1, keepdims=0),
    "nan_in_a_branch": parsed(
        """main(bool c, float[6] x, float[6] y) => (float[6] z) {
            z = If(c) <then_branch = t() => (float[6] a) { a = Max(x, y) },
                       else_branch = e() => (float[6] b) { b = Min(x, y) }> }""",
        c=np.array(True),
        x=SPECIAL,
        y=OTHER,
    ),
    "nan_in_a_loop": parsed(
        """main(float[6] x, float[6] y) => (float[6] z) <int64 n = {2}, bool go = {1}> {
            z = Loop(n, go, x) <body = b(int64 i, bool c, float[6] a) => (bool d, float[6] m) {
                d = Identity(c)  m = Max(a, y) }> }""",
        x=SPECIAL,
        y=OTHER,
    ),
    "nan_in_a_function": parsed(
        """main(float[6] x, float[6] y) => (float[6] z) { z = my.larger(x, y) }
        <domain: "my", opset_import: ["": 17]> larger(a, b) => (c) { c = Max(a, b) }""",
        x=SPECIAL,
        y=OTHER,
    ),
    "clip_unsigned": one_node("Clip", u8(8), None, Constant(150, np.uint8)),
    "abs_unsigned": one_node("Abs", u8(8)),
    "div_unsigned": one_node("Div", u8(8), Constant(3, np.uint8)),
    "shift_unsigned": one_node("BitShift", u8(8), np.arange(8, dtype=np.uint8), direction="RIGHT"),
    "shift_too_far": one_node(
        "BitShift", np.int8([-8, 4, 1]), np.int8([8, -1, 2]), direction="LEFT", opset=28
    ),
    "asinh_negative": one_node("Asinh", f32(-np.inf, -1e4, -1, 2)),
    "tanh_gelu": one_node("Gelu", f32(-4, -1, 0, 3), approximate="tanh"),
    "pow_negative_base": one_node("Pow", f32(-2, 0, -2, -3, 0, 2), f32(3, 0, 0.5, -2, 2, 0.5)),
    "pow_integers": one_node("Pow", np.array([-2, 3, 0]), np.array([3, 4, 0])),
    "lrn_half": one_node("LRN", np.full((1, 3, 1, 1), 300, np.float16), size=3),
    "lp_normalization_of_zeros": one_node("LpNormalization", f32([0, 0], [3, 4])),
    "dynamic_quantize_of_zeros": one_node("DynamicQuantizeLinear", f32(0, 0), results=3),
    "log_softmax": one_node("LogSoftmax", f32([0, 0, -1], [-np.inf, 1, 2])),
    "weighted_loss": one_node(
        "SoftmaxCrossEntropyLoss", normal(3, 2), np.array([0, 1, 1]), Constant(f32(0.5, 2))
    ),
    "quantized_batch_matmul": one_node(
        "QLinearMatMul", u8(2, 2, 4), STEP, MIDDLE, u8(2, 4, 3), STEP, MIDDLE, STEP, MIDDLE
    ),
    "unsigned_matmul": one_node("MatMulInteger", u8(2, 4), u8(4, 3)),
    "unsigned_matmul_with_one_zero_point": one_node("MatMulInteger", u8(2, 4), u8(4, 3), MIDDLE),
    "unsigned_matmul_with_zeros": one_node(
        "MatMulInteger", u8(2, 4), u8(4, 3), Constant(np.uint8(0)), Constant(np.uint8(0))
    ),
    "grid_far_outside": one_node("GridSample", IMAGES, Constant(2 * normal(2, 5, 5, 2))),
    "grid_aligned": one_node("GridSample", IMAGES, normal(2, 5, 5, 2), align_corners=1),
    "wrap_pad": one_node("Pad", IMAGES, Constant([0, 0, 1, 2, 0, 0, 3, 0]), mode="wrap"),
    "wrap_pad_dynamic": one_node(
        "Pad", IMAGES, Constant([2, 1]), None, Constant([-1]), mode="wrap", dynamic=True
    ),
    "hamming_window": one_node("HammingWindow", Constant(8), opset=29),
}

REFUSED = {
    "auto_pad": one_node("MaxPool", IMAGES, **CEIL, auto_pad="SAME_UPPER", dynamic=True),
    "starts in the padding": one_node(
        "MaxPool", IMAGES, kernel_shape=[1, 1], strides=[2, 2], ceil_mode=1, opset=17
    ),
    "dilations": one_node("AveragePool", IMAGES, **CEIL, dilations=[2, 2], count_include_pad=1),
    "uint64": one_node("Div", np.uint64([4]), np.uint64([2])),
    "select_last_index": one_node("ArgMax", OTHER, select_last_index=1, dynamic=True),
    "saturate": one_node(
        "CastLike",
        OTHER,
        Constant(0, helper.tensor_dtype_to_np_dtype(onnx.TensorProto.FLOAT8E5M2)),
    ),
    "nearest": one_node("GridSample", IMAGES, normal(2, 3, 3, 2), mode="nearest"),
    "sequence_lens": one_node("LSTM", *CELL, np.int32([3, 1]), hidden_size=2),
    "peepholes": one_node("LSTM", *CELL, None, None, None, normal(1, 6), hidden_size=2),
    "clip": one_node("RNN", CELL[0], normal(1, 2, 2), normal(1, 2, 2), hidden_size=2, clip=0.1),
    "mean of integers": one_node(
        "ScatterElements", *[np.array([0])] * 3, reduction="mean", opset=29
    ),
    "CRD": one_node("SpaceToDepth", normal(1, 2, 2, 2), blocksize=2, mode="CRD", opset=28),
    "one class": one_node("NonMaxSuppression", normal(1, 3, 4), normal(1, 2, 3)),
    "pivoting": one_node("Det", normal(2, 2)),
    "training_mode": one_node("Dropout", OTHER, ZERO, np.array(True)),
}

ORDINARY = {
    "max_pool": one_node("MaxPool", IMAGES, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4),
    "ceil_mode_that_fits": one_node("AveragePool", normal(1, 1, 7, 7), **CEIL),
    "relu": one_node("Relu", IMAGES),
    "square": one_node("Pow", IMAGES, Constant(2, np.float32)),
    "max_of_integers": one_node("Max", np.arange(3), np.arange(3)),
    "dropout": one_node("Dropout", OTHER, ZERO, Constant(False)),
    "whole_sequences": one_node("LSTM", *CELL, Constant([3, 3], np.int32), hidden_size=2),
}


@pytest.fixture
def saved(tmp_path):
    def save(model):
        onnx.save(model, tmp_path / "model.onnx")
        return str(tmp_path / "model.onnx")

    return save


def test_restated_nodes_are_right():
    """One test, since they share a build."""
    cases = [
        onnx_node_tests.Case(
            name, model, list(arguments.values()), expected(model, arguments), atol=1e-6
        )
        for name, (model, arguments) in RESTATED.items()
    ]
    outcomes = list(onnx_node_tests.judge(cases))
    assert len(outcomes) == len(cases)
    assert [each for each in outcomes if each.verdict != onnx_node_tests.RIGHT] == []


def test_a_small_log_probability_is_kept():
    model, arguments = one_node("LogSoftmax", f32(0, -20))
    exact = f32(0, -20) - np.float32(np.log1p(np.exp(-20)))
    case = onnx_node_tests.Case("small", model, list(arguments.values()), [exact], atol=0)
    assert [each.verdict for each in onnx_node_tests.judge([case])] == [onnx_node_tests.RIGHT]


@pytest.mark.parametrize("reason", REFUSED)
def test_a_refusal_names_the_node_and_says_why(saved, reason):
    model, _ = REFUSED[reason]
    op = model.graph.node[0].op_type
    with pytest.raises(ValueError, match=f"the {op} node '/the/node' is refused: .*{reason}"):
        onnx_model.load_model(saved(model), ())


def test_a_refusal_fails_the_build(saved, cpu):
    with pytest.raises(
        CompileError, match=r"cannot import .*: the Det node '/the/node' is refused"
    ):
        compile_model(saved(REFUSED["pivoting"][0]), cpu)


@pytest.mark.parametrize("name", ORDINARY)
def test_an_ordinary_node_stays(saved, name):
    model, _ = ORDINARY[name]
    assert onnx_model.load_model(saved(model), ()).graph.node == model.graph.node


def test_a_restatement_keeps_the_name(saved):
    model = onnx_model.load_model(saved(RESTATED["max_pool_indices"][0]), ())
    assert {node.name for node in model.graph.node} == {"/the/node"}


def test_every_row_has_a_case(saved, monkeypatch):
    applied = set()

    def watched(fault):
        def applies(node):
            if result := fault.applies(node):
                applied.add(fault)
            return result

        return fault._replace(applies=applies)

    monkeypatch.setattr(onnx_model, "FAULTS", list(map(watched, FAULTS)))
    for model, _ in (*RESTATED.values(), *REFUSED.values()):
        with suppress(ValueError):
            onnx_model.load_model(saved(model), ())
    assert [fault.ops for fault in FAULTS if fault not in applied] == []


@pytest.mark.parametrize("result", [f32(1, 0, 0, 3, 0, 0.25), f32(1), np.zeros(6)])
def test_the_tool_tells_a_wrong_value_shape_or_type(result):
    model, arguments = one_node("Relu", OTHER)
    case = onnx_node_tests.Case("relu", model, [OTHER], expected(model, arguments))
    assert onnx_node_tests.outcome(case, [result]).verdict == onnx_node_tests.WRONG


def test_a_sample_of_the_node_tests(capsys):
    assert onnx_node_tests.main(["--sample=30", "--seed=0"]) == 0
    assert int(re.search(r"(\d+) right", capsys.readouterr().out)[1]) >= 10
