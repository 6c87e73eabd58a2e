"""Programs that IREE's own passes get wrong compute what NumPy does."""

from pathlib import Path

import numpy as np
import pytest
from fuzzing.reading import generic_text, parse

from iree_dispatch_py import (
    CloneProducers,
    DispatchPipeline,
    FormDispatchRegions,
    OutlineDispatchRegions,
    compile_model,
)

ROW, PAIR, SQUARE = (8,), (2,), (8, 8)
BARRIER = "util.optimization_barrier"


def source(*formulas):
    inputs = Path(__file__).parent / "inputs"
    return "".join((inputs / f"{formula.__name__}.mlir").read_text() for formula in formulas)


def arguments(formula):
    random = np.random.default_rng(0)
    return [np.array(random.integers(10, 20, shape), np.float32) for shape in SHAPES[formula]]


def with_part(whole, start, part):
    whole = whole.astype(np.float32)
    whole[start : start + len(part)] = part
    return whole


def iota_updated(rows):
    iota = np.indices(SQUARE)[1]
    return [with_part(iota, 2, rows), iota]


def dynamic_iota(a, b):
    iota = np.indices(a.shape)[0]
    return [with_part(iota, 1, b), iota]


def twin_iotas(pair):
    return [with_part(np.arange(8), 2, pair), np.arange(8)[None]]


def reshaped_iota(pair):
    negated = -np.indices((2, 4))[1]
    return [with_part(negated.ravel(), 3, pair), negated]


def hoisted_twins(pair):
    flat = np.arange(8) % 4
    return [with_part(flat, 3, pair), with_part(flat, 1, [9])]


def updated_in_a_loop(x, pair):
    return [x + sum(with_part(2 * x, k, pair) for k in range(4))]


def updated_in_a_cycle(x, pair):
    return updated_in_a_loop(x, pair)


def updated_after_a_branch(x, pair):
    return [with_part(2 * x, 2, pair), 2 * x]


def updated_after_no_rounds(x, pair):
    return updated_after_a_branch(x, pair)


def returned_and_strided(x):
    return [2 * x, -2 * x[::2]]


def strided_behind_a_transpose(x, y):
    return [y + 2 * x @ x, 2 * x.T[4:]]


def overwritten_input(x, b):
    return [2 * x + b @ (2 * x)[1::2]]


def reshaped_init(x, b):
    return overwritten_input(x, b)


def shifted_rows(x):
    return [with_part(2 * x, 3, 2 * x[1:5])]


def read_before_an_update(x, rows):
    first = with_part(x, 3, rows)
    second = first.copy()
    second[1::5] = rows
    return [first.T, x.T, second]


def reshaped_before_an_update(x, rows):
    return [x.ravel(), with_part(x, 3, rows).T]


def returned_argument(x, rows):
    return [x, with_part(x, 3, rows).T]


def sums_of_a_fill(x, a, b):
    return [a + 64 * x[0], b + 64 * x[0]]


def copied_iota(rows):
    iota = np.indices((8, 8))[0]
    return [iota, with_part(iota, 3, rows)]


def one_element(x):
    x[2, 3] = 1
    return [x]


def constant_updates():
    return [sum(with_part(np.arange(8), start, [100, 200]) for start in (2, 5))]


def constant_strided():
    x = np.arange(32).reshape(4, 8)[:, :4]
    return [np.concatenate([-2 * x, 2 * x[::2]])]


SHAPES = {
    iota_updated: [(4, 8)],
    dynamic_iota: [(11, 8), SQUARE],
    copied_iota: [(2, 8)],
    twin_iotas: [PAIR],
    reshaped_iota: [PAIR],
    hoisted_twins: [PAIR],
    updated_in_a_loop: [ROW, PAIR],
    updated_in_a_cycle: [ROW, PAIR],
    updated_after_a_branch: [ROW, PAIR],
    updated_after_no_rounds: [ROW, PAIR],
    returned_and_strided: [SQUARE],
    strided_behind_a_transpose: [SQUARE, SQUARE],
    overwritten_input: [(64, 64), (64, 32)],
    reshaped_init: [(64, 64), (64, 32)],
    shifted_rows: [SQUARE],
    read_before_an_update: [SQUARE, (2, 8)],
    reshaped_before_an_update: [SQUARE, (2, 8)],
    returned_argument: [SQUARE, (2, 8)],
    one_element: [SQUARE],
    sums_of_a_fill: [(64,), (), ()],
    constant_updates: [],
    constant_strided: [],
}


def call(binary, name, values):
    import iree.runtime

    results = iree.runtime.load_vm_flatbuffer(binary, driver="local-sync")[name](*values)
    return [
        each.to_host().copy() for each in (results if isinstance(results, tuple) else [results])
    ]


def wrong_functions(binary):
    def is_right(formula):
        actual = call(binary, formula.__name__, arguments(formula))
        return all(map(np.array_equal, actual, formula(*arguments(formula))))

    return [formula.__name__ for formula in SHAPES if not is_right(formula)]


@pytest.fixture
def flags():
    from numerics.iree_cpu import FLAGS

    return list(FLAGS)


@pytest.mark.iree("3.14")
@pytest.mark.parametrize(
    ("policy", "more"), [(None, []), ("classic", []), ("cost", ["--iree-opt-level=O3"])]
)
def test_a_build_is_right(flags, policy, more):
    binary = compile_model(source(*SHAPES).encode(), flags + more, policy=policy)
    assert wrong_functions(binary) == []


@pytest.mark.iree("3.14")
@pytest.mark.parametrize("policy", ["classic", "iree-3.14"])
@pytest.mark.parametrize("clone", [False, True], ids=["form", "form+clone"])
def test_iree_compile_is_right_after_the_passes(flags, policy, clone):
    from iree.compiler.tools import compile_str

    module = parse(source(*SHAPES))
    FormDispatchRegions(policy=policy).apply(module)
    if clone:
        CloneProducers(policy=policy).apply(module)
    assert wrong_functions(compile_str(generic_text(module), extra_args=flags)) == []


@pytest.mark.iree("3.14")
def test_a_product_with_zeros_adds_nothing(flags):
    binary = compile_model(Path(__file__).with_name("inputs") / "zero_factor.mlir", flags)
    ones = np.ones((8, 16), np.int32)
    assert np.array_equal(call(binary, "zero_factor", [ones[:4], ones]), [ones])


@pytest.mark.iree("3.14")
def test_each_row_of_a_tile_is_gathered_by_its_own_index(flags):
    name, x = "sums_of_gathered_rows", np.indices((96, 128), np.float32)[0]
    rows = np.arange(96, dtype=np.int32) * 5 % 96
    binary = compile_model(Path(__file__).with_name("inputs") / f"{name}.mlir", flags)
    assert np.array_equal(call(binary, name, [x, rows[:, None].copy()]), [128 * rows])


@pytest.mark.iree("3.14")
def test_a_call_leaves_its_arguments_as_they_were(flags):
    import iree.runtime

    binary = compile_model(source(one_element).encode(), flags)
    config = iree.runtime.Config("local-sync")
    module = iree.runtime.VmModule.copy_buffer(config.vm_instance, binary)
    x = iree.runtime.asdevicearray(config.device, np.zeros(SQUARE, np.float32))
    assert iree.runtime.load_vm_module(module, config).one_element(x).to_host().sum() == 1
    assert not x.to_host().any()


def onnx_build(tmp_path, flags, nodes, inputs, outputs, constants=()):
    helper = pytest.importorskip("onnx.helper")
    graph = helper.make_graph(nodes, "main", inputs, outputs, constants)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)])
    (tmp_path / "model.onnx").write_bytes(model.SerializeToString())
    return compile_model(tmp_path / "model.onnx", flags)


@pytest.mark.iree("3.14")
def test_a_range_into_two_scatters(tmp_path, flags):
    onnx = pytest.importorskip("onnx")
    make, int64 = onnx.helper, onnx.TensorProto.INT64
    nodes = [
        make.make_node("Range", ["start", "limit", "step"], ["range"]),
        make.make_node("ScatterElements", ["range", "here", "updates"], ["y"]),
        make.make_node("ScatterElements", ["range", "there", "updates"], ["z"]),
    ]
    inputs = [make.make_tensor_value_info(n, int64, [2]) for n in ("here", "there", "updates")]
    outputs = [make.make_tensor_value_info(name, int64, [8]) for name in "yz"]
    bounds = {"start": 0, "limit": 8, "step": 1}
    constants = [make.make_tensor(name, int64, [], [n]) for name, n in bounds.items()]
    binary = onnx_build(tmp_path, flags, nodes, inputs, outputs, constants)
    y, z = call(binary, "main", np.array([[1, 2], [6, 5], [100, 200]], np.int64))
    assert y.tolist() == [0, 100, 200, 3, 4, 5, 6, 7]
    assert z.tolist() == [0, 1, 2, 3, 4, 200, 100, 7]


@pytest.mark.iree("3.14")
@pytest.mark.parametrize("is_constant", [False, True], ids=["argument", "constant"])
def test_a_softmax_plus_its_transpose(tmp_path, flags, is_constant):
    onnx = pytest.importorskip("onnx")
    make, float32 = onnx.helper, onnx.TensorProto.FLOAT
    nodes = [
        make.make_node("Softmax", ["x"], ["s"]),
        make.make_node("Transpose", ["s"], ["t"]),
        make.make_node("Add", ["s", "t"], ["y"]),
    ]
    x = np.random.default_rng(0).standard_normal((64, 64), np.float32)
    given, result = ([make.make_tensor_value_info(name, float32, x.shape)] for name in "xy")
    if is_constant:
        constants = [onnx.numpy_helper.from_array(x, "x")]
        [y] = call(onnx_build(tmp_path, flags, nodes, [], result, constants), "main", [])
    else:
        [y] = call(onnx_build(tmp_path, flags, nodes, given, result), "main", [x])
    s = np.exp(x) / np.exp(x).sum(axis=1, keepdims=True)
    np.testing.assert_allclose(y, s + s.T, rtol=1e-4)


@pytest.mark.parametrize("formula", [iota_updated, dynamic_iota, updated_in_a_loop])
def test_a_second_run_adds_no_fence(formula):
    module = parse(source(formula))
    FormDispatchRegions().apply(module)
    fences = str(module).count(BARRIER)
    FormDispatchRegions().apply(module)
    assert str(module).count(BARRIER) == fences > 0


def test_an_iota_that_only_its_updater_needs_gets_no_fence():
    module = parse(source(iota_updated).replace("%updated, %iota", "%updated, %updated"))
    FormDispatchRegions().apply(module)
    assert BARRIER not in str(module)


@pytest.mark.upstream
@pytest.mark.parametrize("formula", [iota_updated, dynamic_iota])
def test_outlined_kernels_need_no_fence(formula):
    from execution import execute

    module = parse(source(formula))
    DispatchPipeline().apply(module)
    OutlineDispatchRegions().apply(module)
    actual = execute(module, formula.__name__, arguments(formula))
    assert all(map(np.array_equal, actual, formula(*arguments(formula))))
