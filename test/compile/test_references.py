"""What `--check` compares with, the inputs that it seeds, and how it judges quantised models."""

import re
from pathlib import Path

import numpy as np
import pytest

from iree_dispatch_py import CheckError, RunOptions, compile_model
from iree_dispatch_py.compiler.settings import Settings
from iree_dispatch_py.compiler.stages import run_front_end_once
from iree_dispatch_py.runtime.inputs import complete_inputs

pytestmark = pytest.mark.iree("3.14")

NUMERICS = Path(__file__).parents[1] / "numerics" / "inputs"
DOUBLE = """
func.func @main(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %y = arith.addf %x, %x : tensor<2xf32>
  return %x, %y : tensor<2xf32>, tensor<2xf32>
}
"""
RANDOM = np.random.default_rng(0)


def save_onnx(path, text, **weights):
    import onnx

    model = onnx.parser.parse_model(f'<ir_version: 9, opset_import: ["" : 19]>\n{text}')
    model.graph.initializer.extend(onnx.numpy_helper.from_array(v, k) for k, v in weights.items())
    onnx.save(model, path)
    return str(path)


def check(model, cpu, **run):
    remarks = []
    compile_model(model, cpu, check=True, run=RunOptions(**run), diagnostics=remarks.append)
    return "".join(remarks)


def test_expected_outputs_from_a_flag_file(command):
    Path("model.mlir").write_text(DOUBLE)
    for values, code in ("2 4", 0), ("2 5", 1):
        outputs = f"--expected_output=(ignored)\n--expected_output=2xf32={values}"
        Path("run.flags").write_text(f"--input=2xf32=1 2\n{outputs}")
        status, errors = command("model.mlir", "--check", "--flagfile=run.flags")
        assert (status, "against the expected outputs" in errors) == (code, True)
    assert "4.0 where 5.0 was expected" in errors
    assert "2 results, but 1 were" in command("model.mlir", "--check", "--expected_output=2xf32")[1]
    assert "cannot read" in command("model.mlir", "--check", "--expected_output=2xf32=1 2 3")[1]


@pytest.mark.parametrize(
    "name",
    ["iota_updated", "returned_and_strided", "overwritten_input", "one_element", "sums_of_a_fill"],
)
def test_the_unfused_build_lacks_the_faults_of_fused_ones(cpu, name):
    assert "against an unfused, unoptimized build" in check(NUMERICS / f"{name}.mlir", cpu)


def test_the_unfused_build_takes_dynamic_sizes(cpu, networks):
    assert "unfused" in check(networks / "tiny_dynamic_batch.mlir", cpu, inputs=["3x32xf32"])


def test_f64_is_kept_unless_a_flag_demotes_it(cpu, tmp_path):
    text = "main (double[2] x, double[2] big) => (double[2] y) { s = Add(x, big) y = Sub(s, big) }"
    model = save_onnx(tmp_path / "f64.onnx", text)
    inputs = [np.array([1.0, 2.0]), np.full(2, 1e12)]
    assert "against ONNX Runtime: 2 values differ by at most 0 " in check(model, cpu, inputs=inputs)
    check(model, cpu, inputs=inputs, expected=[inputs[0]])
    demoted = compile_model(model, [*cpu, "--iree-input-demote-f64-to-f32", "--compile-to=input"])
    assert re.search(rb"arith.addf .* : f32", demoted)


def test_a_model_that_onnx_runtime_cannot_run_gets_the_next_reference(cpu, tmp_path):
    model = save_onnx(tmp_path / "m.onnx", "main (bfloat16[4] x) => (bfloat16[4] y) { y = Abs(x) }")
    remarks = check(model, cpu)
    assert "warning: ONNX Runtime cannot be the reference" in remarks
    assert "against an unfused" in remarks


def test_seeded_integers_have_the_range_that_their_use_allows(cpu, tmp_path):
    text = """main (int64[999] ids, int64[999] mask, uint8[999] pixels, int32[999] a, int32[999] b,
                    int64[999] scaled)
        => (float[999, 2] rows, float[999] kept, float[999] image, int32[999] q, float[999, 2] s) {
        rows = Gather(table, ids)
        kept = Cast<to = 1>(mask)
        image = Cast<to = 1>(pixels)
        q = Div(a, b)
        doubled = Mul(scaled, scaled)
        s = Gather(table, doubled)
    }"""
    model = save_onnx(tmp_path / "m.onnx", text, table=RANDOM.random((50, 2), np.float32))
    _, (entry,) = run_front_end_once(model, Settings.parse(cpu), tmp_path / "linalg", print)
    ids, mask, pixels, dividend, divisor, scaled = map(set, complete_inputs(entry, []))
    assert (ids, mask, scaled) == (set(range(50)), {0, 1}, {0, 1})
    assert (len(pixels) > 200, len(dividend) > 50, min(divisor)) == (True, True, 1)


@pytest.fixture(scope="module", params=["onnx", "mlir"])
def quantiser(request, tmp_path_factory, cpu):
    """A model, its input, and its result by ONNX's specification."""
    text = "main (float[4096] x) => (uint8[4096] y) { y = QuantizeLinear(x, scale, zero) }"
    folder = tmp_path_factory.mktemp("quantiser")
    model = save_onnx(folder / "m.onnx", text, scale=np.float32(1 / 32), zero=np.uint8(128))
    if request.param == "mlir":
        model = compile_model(model, [*cpu, "--compile-to=input"])
    x = RANDOM.uniform(-3, 3, 4096).astype(np.float32)
    return model, x, (np.rint(x * 32) + 128).astype(np.uint8)


def test_a_quantised_result_may_differ_by_one_step_in_a_few_elements(cpu, quantiser):
    model, x, right = quantiser
    few = right + (np.arange(4096) % 500 == 0).astype(np.uint8)
    assert "within the noise" in check(model, cpu, inputs=[x], expected=[few])


@pytest.mark.parametrize("fault", ["two steps", "truncation"])
def test_a_real_fault_of_a_quantised_model_fails(cpu, quantiser, fault):
    model, x, right = quantiser
    wrong = right + 2 * (np.arange(4096) == 7) if fault == "two steps" else np.floor(x * 32) + 128
    with pytest.raises(CheckError, match="result 0 differs"):
        check(model, cpu, inputs=[x], expected=[wrong.astype(np.uint8)])


def test_a_dynamically_quantised_model_may_differ_by_its_own_noise(cpu, tmp_path):
    text = """main (float[32, 64] x) => (float[32, 64] y) {
        q, scale, zero = DynamicQuantizeLinear(x)
        sums = MatMulInteger(q, w, zero)
        floats = Cast<to = 1>(sums)
        y = Mul(floats, scale)
    }"""
    w = RANDOM.integers(-127, 128, (64, 64), np.int8)
    model = save_onnx(tmp_path / "m.onnx", text, w=w)
    x = RANDOM.standard_normal((32, 64), np.float32)
    scale = (x.max() - x.min()) / np.float32(255)
    steps = np.rint(x / scale)
    steps[3, 5] += 1
    noisy = (steps @ w * scale).astype(np.float32)
    assert "within the noise" in check(model, cpu, inputs=[x], expected=[noisy])
    with pytest.raises(CheckError):
        check(model, cpu, inputs=[x], expected=[noisy * np.float32(1.02)])


def test_weights_behind_a_link_reach_the_reference_and_are_not_overwritten(command):
    import onnx

    text = "main (float[64] x) => (float[64] y) { s = Mul(x, w) y = Round(s) }"
    model = onnx.load(save_onnx("m.onnx", text, w=RANDOM.random(64, np.float32) * 50))
    Path("blobs").mkdir(), Path("snapshot").mkdir()
    onnx.save(model, "blobs/m", save_as_external_data=True, location="data", size_threshold=0)
    Path("snapshot/m.onnx").symlink_to("../blobs/m")
    Path("blobs/data").rename("blobs/digest")
    Path("snapshot/data").symlink_to("../blobs/digest")
    assert "checked @main against ONNX Runtime" in command("snapshot/m.onnx", "--check")[1]
    assert "would overwrite the input" in command("snapshot/m.onnx", "--save-plan=blobs/digest")[1]
