"""`--optimize` computes the same, replays from its plan, and survives a schedule that fails."""

from pathlib import Path

import numpy as np
import pytest

import iree_dispatch_py as idp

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
