"""`--optimize` computes the same, replays from its plan, and survives a schedule that fails."""

import resource
from pathlib import Path

import numpy as np
import pytest

import iree_dispatch_py as idp
from iree_dispatch_py.rewrites.catalogue import REWRITES
from iree_dispatch_py.runtime.programs import run_runtime_tool

pytestmark = pytest.mark.iree("3.14")

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("seed", "kinds", "rewrites"),
    [
        (0, "convolutions", {"convolution", "channels-last", "resize"}),
        (1, "square_convolution transposed_convolution", {"convolution", "transposed-convolution"}),
        (2, "shared_keys shared_keys", {"matmul-operands"}),
        (0, "matmuls embedding", {"packed-matmul", "lookup"}),
        (0, "integer_matmul dequantised", {"integer-matmul", "quantised-sum"}),
        (0, "row_reduction one_row", {"packed-matmul"}),
    ],
)
def test_generated_programs_agree_with_onnx_runtime(tmp_path, seed, kinds, rewrites):
    import fuzz_rewrites

    programs = [getattr(fuzz_rewrites, name) for name in kinds.split() * 3]
    word, applied = fuzz_rewrites.verdict(seed, tmp_path, programs)
    assert (word, rewrites - applied) == ("right", set())


def test_attention_with_a_row_that_is_masked_whole(cpu):
    random = np.random.default_rng(0)
    q, k, v = (random.standard_normal((2, n, 8), np.float32) for n in (5, 7, 7))
    mask = np.tri(5, 7, -1, bool)
    weights = np.exp(0.5 * q @ k.transpose(0, 2, 1)) * mask
    expected = weights @ v / np.maximum(weights.sum(-1, keepdims=True), np.float32(1e-30))
    run = idp.RunOptions(inputs=[q, k, v, mask], expected=[expected])
    assert idp.compile_model(
        ROOT / "test/rewrites/attention.mlir", cpu, optimize=True, check=True, run=run
    )


def test_its_plan_replays_and_a_place_takes_another_variant(command):
    model = ROOT / "examples/power_then_convolution.mlir"
    assert (
        command(model, "--optimize", "--check", "--report=r.json", "--save-plan=plan.toml")[0] == 0
    )
    module, plan = Path("out.vmfb").read_bytes(), Path("plan.toml").read_text()
    assert command(model, "--plan=plan.toml") == (0, "")
    assert Path("out.vmfb").read_bytes() == module
    assert b'"iree-dispatch-py' not in module  # IREE would write such metadata in varying ways.
    Path("plan.toml").write_text(plan.replace('"direct"', '"im2col"'))
    code, errors = command(model, "--plan=plan.toml", "--optimize", "--check", "--explain-top=1")
    assert (code, "_matmul_like_" in errors) == (0, True)


def test_a_kernel_whose_schedule_fails_gets_irees_own(cpu):
    class Huge(idp.Scheduler):
        def propose(self, root, default, target):
            sizes = (0,) * len(default.distribution)
            return [
                idp.Schedule(distribution=sizes, vector_common_parallel=sizes, cache_parallel=sizes)
            ]

    model = b"""func.func @main(%x: tensor<512x512xf32>) -> tensor<512x512xf32> {
      %y = math.exp %x : tensor<512x512xf32>
      return %y : tensor<512x512xf32>
    }"""
    with pytest.raises(idp.CompileError):
        idp.compile_model(model, cpu, schedulers=[Huge()])
    said = []
    repaired = idp.compile_model(
        model, cpu, schedulers=[Huge()], repair=True, diagnostics=said.append
    )
    assert repaired == idp.compile_model(model, cpu)
    assert "IREE's own schedule is used" in said[0]


def test_another_back_end_is_left_as_it_is(cpu):
    model, said = ROOT / "examples/matmul_relu.mlir", []
    flags = [cpu[0], "--iree-hal-local-target-device-backends=vmvx", "--compile-to=flow"]
    optimized = idp.compile_model(model, flags, optimize=True, diagnostics=said.append)
    assert optimized == idp.compile_model(model, flags)
    assert "knows only llvm-cpu" in said[0]


def test_ops_that_only_look_like_those_that_are_rewritten(cpu, inputs):
    said, run = [], idp.RunOptions()
    options = {"optimize": True, "check": True, "run": run, "diagnostics": said.append}
    idp.compile_model(inputs / "near_misses.mlir", cpu, **options)
    assert [each.partition(" @")[0] for each in said] == ["remark: checked"]


def test_a_kernel_may_hold_small_weights_that_are_resources(cpu):
    model = b"""func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
      %w = arith.constant dense_resource<w> : tensor<4xf32>
      %y = arith.mulf %x, %w : tensor<4xf32>
      return %y : tensor<4xf32>
    }
    {-# dialect_resources: {builtin: {w: "0x400000000000803F000000400000404000008040"}} #-}"""
    said, x = [], np.ones(4, np.float32)
    module = idp.compile_model(model, cpu, optimize=True, diagnostics=said.append)
    assert (said, idp.load_module(module)(x).tolist()) == ([], [1, 2, 3, 4])


def onnx_model(path, program):
    import fuzz_rewrites

    m = fuzz_rewrites.Model(0)
    m.save([program(m)], path)
    return path


@pytest.mark.parametrize("rows", [1, 7, 16])
def test_the_last_rows_and_columns_of_dynamic_attention(rows, host_module):
    random = np.random.default_rng(rows)
    q, k, v = (random.standard_normal((2, n, 32), np.float32) for n in (rows, 21, 21))
    weights = np.exp(q @ k.transpose(0, 2, 1))
    expected = weights @ v / weights.sum(-1, keepdims=True)
    np.testing.assert_allclose(host_module(q, k, v), expected, atol=1e-4)


@pytest.fixture(scope="module")
def dynamic_attention(tmp_path_factory):
    def attention(m):
        q, k, v = (m.tensor(m.floats(2, n, 32), dynamic=[1]) for n in (5, 9, 9))
        scores = m.op("MatMul", q, m.op("Transpose", k, perm=[0, 2, 1]))
        return m.op("MatMul", m.op("Softmax", scores, axis=-1), v)

    return onnx_model(tmp_path_factory.mktemp("attention") / "model.onnx", attention)


@pytest.fixture(scope="module")
def host_module(dynamic_attention):
    from fuzz_rewrites import CPU

    return idp.load_module(idp.compile_model(dynamic_attention, CPU, optimize=True))


def test_both_loops_of_a_dynamic_matmul_are_ours(tmp_path, cpu):
    def matmul(m):
        x = m.tensor(m.floats(3, 64), dynamic=[0])
        return m.op("MatMul", x, m.tensor(m.floats(64, 48), is_constant=True))

    flags = [
        *cpu[:2],
        "--iree-llvmcpu-target-cpu=haswell",
        "--compile-to=executable-configurations",
    ]
    kernel = idp.compile_model(onnx_model(tmp_path / "model.onnx", matmul), flags, optimize=True)
    # The whole tiles and the last one each fetch two of the four rows that a step reads.
    assert kernel.count(b"memref.prefetch") == 2 * 2


def test_sizes_of_one_name_are_checked_to_be_equal(tmp_path, cpu):
    def twice(m):
        return m.op("Concat", *(m.tensor(m.floats(3, 4), dynamic=[0]) for _ in range(2)), axis=0)

    model = onnx_model(tmp_path / "model.onnx", twice)
    module = idp.compile_model(model, [*cpu, "--iree-opt-strip-assertions"], optimize=True)
    (tmp_path / "module.vmfb").write_bytes(module)
    flags = [f"--module={tmp_path}/module.vmfb", "--function=main", "--input=2x4xf32=1"]
    assert "4x4xf32" in run_runtime_tool("iree-run-module", [*flags, "--input=2x4xf32=1"])
    with pytest.raises(idp.RunError, match="dimension 0 mismatch; expected 2 but have 5"):
        run_runtime_tool("iree-run-module", [*flags, "--input=5x4xf32=1"])


def test_the_host_does_not_wait_for_a_computed_zero_point(tmp_path, cpu):
    def quantising(m):
        x = m.op("DynamicQuantizeLinear", m.tensor(m.floats(3, 16)))
        m.nodes[-1].output.extend(["scale", "zero"])
        return x

    model, flags = onnx_model(tmp_path / "model.onnx", quantising), [*cpu, "--compile-to=flow"]
    assert b"flow.tensor.load" in idp.compile_model(model, flags)
    assert b"flow.tensor.load" not in idp.compile_model(model, flags, optimize=True)
    assert idp.compile_model(model, cpu, optimize=True, check=True)


def test_a_schedule_that_would_call_malloc_is_not_used(tmp_path):
    from fuzz_rewrites import CPU

    def one_product(m):
        return m.op("MatMul", m.tensor(m.floats(1, 1, 1)), m.tensor(m.floats(1, 1, 7), dynamic=[2]))

    module = idp.compile_model(onnx_model(tmp_path / "model.onnx", one_product), CPU, optimize=True)
    x = np.arange(19, dtype=np.float32).reshape(1, 1, -1)
    assert (idp.load_module(module)(x[..., 2:3], x) == 2 * x).all()


def test_a_call_reuses_memory_and_its_results_can_stay_on_the_device(cpu):
    model = b"""func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
      %y = arith.addf %x, %x : tensor<?xf32>
      return %y : tensor<?xf32>
    }"""
    module = idp.compile_model(model, cpu)
    double = idp.load_module(module, device="local-sync", results_on_device=True)
    x = np.ones(pages := 16_384, np.float32).repeat(1024)
    for _ in range(4):
        faults, x = resource.getrusage(resource.RUSAGE_SELF).ru_minflt, double(x)
    assert resource.getrusage(resource.RUSAGE_SELF).ru_minflt - faults < pages / 10
    assert (x.to_host() == 16).all()


@pytest.mark.parametrize("variant", ["direct", "im2col", "winograd"])
def test_a_dynamic_image_that_is_padded_to_a_static_size(cpu, variant):
    class Chosen(type(REWRITES["convolution"])):
        def variants(self, match, target):
            return [variant]

    model = b"""func.func @main(%x: tensor<1x?x?x8xf32>, %w: tensor<3x3x8x16xf32>)
        -> tensor<1x7x7x16xf32> {
      %zero = arith.constant 0.0 : f32
      %padded = tensor.pad %x low[0, 0, 0, 0] high[0, 1, 1, 0] {
      ^bb0(%n: index, %h: index, %v: index, %c: index):
        tensor.yield %zero : f32
      } : tensor<1x?x?x8xf32> to tensor<1x9x9x8xf32>
      %zeros = arith.constant dense<0.0> : tensor<1x7x7x16xf32>
      %y = linalg.conv_2d_nhwc_hwcf ins(%padded, %w : tensor<1x9x9x8xf32>, tensor<3x3x8x16xf32>)
          outs(%zeros : tensor<1x7x7x16xf32>) -> tensor<1x7x7x16xf32>
      return %y : tensor<1x7x7x16xf32>
    }"""
    function = idp.load_module(idp.compile_model(model, cpu, rewrites=[Chosen()]))
    sums = function(np.ones((1, 8, 8, 8), np.float32), np.ones((3, 3, 8, 16), np.float32))
    taps = np.array([3] * 6 + [2])
    np.testing.assert_allclose(sums[0, ..., 0], 8 * np.outer(taps, taps), rtol=1e-4)


@pytest.mark.parametrize(("channels", "variant"), [(896, "winograd"), (1024, "im2col")])
def test_quantised_winograd_is_exact_and_is_used_only_where_its_sums_fit(
    tmp_path, channels, variant
):
    from fuzz_rewrites import CPU

    def extremes(m):
        one, zero = (m.tensor(each, is_constant=True) for each in (np.float32(1), np.uint8(0)))
        x = m.tensor(np.zeros((1, channels, 7, 7), np.uint8))
        w = m.tensor(np.full((32, channels, 3, 3), 255, np.uint8), is_constant=True)
        operands = (m.op("DequantizeLinear", each, one, zero) for each in (x, w))
        return m.op("Conv", *operands, pads=[1] * 4)

    model, plan = onnx_model(tmp_path / "model.onnx", extremes), tmp_path / "plan.toml"
    module = idp.compile_model(model, CPU, optimize=True, save_plan=plan)
    assert list(idp.Plan.load(plan).rewrites["convolution"].values()) == [variant]
    sums = idp.load_module(module)(np.full((1, channels, 7, 7), 255, np.uint8))
    taps = np.array([2, 3, 3, 3, 3, 3, 2])
    assert (sums == np.float32(255 * 255 * channels * np.outer(taps, taps))).all()
