"""Running a module: entry points, inputs, and runs that go wrong."""

from dataclasses import replace

import numpy as np
import pytest

from iree_dispatch_py import OptionError, RunError
from iree_dispatch_py.command_line import Flags
from iree_dispatch_py.compiler.settings import Settings
from iree_dispatch_py.compiler.stages import run_front_end_once
from iree_dispatch_py.iree_flags import Role, default_device
from iree_dispatch_py.runtime.execution import Call, run, sample
from iree_dispatch_py.runtime.inputs import choose_entry_point, complete_inputs
from iree_dispatch_py.runtime.signature import EntryPoint, TensorType

TOKENS = TensorType((None, None), "i64")
ENCODER = EntryPoint("main", (TOKENS, TOKENS, TensorType((64, 256), "f32")), ())
needs_runtime = pytest.mark.iree("3.14")


@pytest.fixture(scope="module")
def module(stock, inputs):
    return stock(inputs / "entry_points.mlir")


@pytest.fixture(scope="module")
def call(inputs, cpu, tmp_path_factory):
    linalg = tmp_path_factory.mktemp("call") / "linalg"
    _, entries = run_front_end_once(
        inputs / "entry_points.mlir", Settings.parse(cpu), linalg, print
    )

    def make(function, *given):
        entry = choose_entry_point(entries, function)
        return Call(entry, complete_inputs(entry, given))

    return make


def test_one_shape_serves_all_inputs_of_its_type():
    ids, mask, weights = complete_inputs(ENCODER, ["3x50xi64"])
    assert ids.shape == mask.shape == (3, 50)
    assert set(ids.flat) == {0, 1}
    assert mask.any(axis=1).all()
    assert (ids != mask).any()
    assert np.std(weights) == pytest.approx(1 / 16, rel=0.05)
    assert (complete_inputs(ENCODER, ["3x50xi64"])[2] == weights).all()


def test_a_few_seeded_integers_are_not_all_the_same():
    entry = EntryPoint("main", (TensorType((3,), "i32"),) * 20, ())
    assert all(set(each) == {0, 1} for each in complete_inputs(entry, []))


def test_given_values_are_kept(tmp_path):
    np.save(tmp_path / "ids.npy", np.zeros((2, 5), np.int64))
    for given in (f"@{tmp_path}/ids.npy", "2x5xi64=7"):
        ids, mask, _ = complete_inputs(ENCODER, [given])
        assert (ids, mask.shape) == (given, (2, 5))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ([], r"input 0 of @main has dynamic sizes; pass --input=\?x\?xi64 "),
        (["128xi64"], r"input 0 of @main is \?x\?xi64, but got '128xi64'"),
        (["1x1xi64", "1x1xi64", "64x8xf32=1"], "input 2 of @main is 64x256xf32"),
        (["1x1xi64"] * 4, "takes 3 inputs, but 4 were given"),
        ([f"{2**40}x{2**20}xi64"], "does not fit in memory"),
        (["@missing.npy"], "--input=@missing.npy: No such file"),
    ],
)
def test_bad_inputs(given, message):
    with pytest.raises(OptionError, match=message):
        complete_inputs(ENCODER, given)


def test_the_reference_gets_no_flag_that_optimizes():
    kept = (
        *("--iree-hal-target-device=hip[0]", "--iree-rocm-target=gfx942"),
        *("--iree-llvmcpu-target-cpu-features=+avx2", "--iree-input-demote-i64-to-i32"),
        "--iree-llvmcpu-fail-on-out-of-bounds-stack-allocation=false",
    )
    dropped = (
        *("--iree-opt-level=O3", "--iree-opt-data-tiling", "--iree-llvmcpu-enable-ukernels=all"),
        *("--iree-dispatch-creation-enable-aggressive-fusion", "--iree-hal-memoization=false"),
        *("--iree-parameter-export=weights.irpa", "--iree-hal-dump-executable-files-to=dumps"),
        "--iree-preprocessing-pass-pipeline=builtin.module()",
    )
    assert (
        Settings(flags=Flags(dropped + kept)).in_roles(Role.TARGET, Role.INPUT, Role.SETUP).words
        == kept
    )


@pytest.mark.parametrize(
    ("flag", "device"),
    [("device=hip[0]", "hip"), ("backends=vulkan-spirv", "vulkan"), ("device=local", None)],
)
def test_the_device_follows_the_target(flag, device):
    assert default_device(Flags((f"--iree-hal-target-{flag}",)).values) == device


@needs_runtime
def test_several_entry_points(call):
    with pytest.raises(OptionError, match=r"several entry points; pass one of --function=types, "):
        call(None)
    with pytest.raises(OptionError, match=r"no entry point 'rot'; .*--function=root"):
        call("rot")


@needs_runtime
def test_each_type_goes_in_and_comes_out(module, call):
    seeded = call("types", "3x8xbf16")
    total, count, *rest = run(module, seeded)
    assert total.dtype.name == "bfloat16"
    np.testing.assert_array_equal(total, seeded.inputs[0] + seeded.inputs[1])
    assert count == 1
    for result, given in zip(rest, seeded.inputs[3:], strict=True):
        np.testing.assert_array_equal(result, given, strict=True)


@needs_runtime
def test_a_time_for_each_round(module, call):
    times, _ = sample(module, call("root"), 3, 0.001, by_kernel=False)
    assert len(times) == 3
    assert min(times) > 0


@needs_runtime
def test_a_crash_is_an_error(module, call):
    with pytest.raises(RunError, match=r"running @lookup: iree-run-module crashed \((Seg|Bus)"):
        run(module, call("lookup", "2xf32", f"4xi64={2**58}"))


@needs_runtime
def test_a_failed_benchmark_gives_the_cause_and_no_banner(module, call):
    with pytest.raises(RunError, match=r"^running @root: [^\n]*\n[^\n]*element type mismatch"):
        sample(module, call("root", "4xi32=1"), 1, 0.1, by_kernel=False)


@needs_runtime
def test_a_hang_is_an_error(module, call):
    with pytest.raises(RunError, match=r"did not finish in 0\.3 s; --run-timeout"):
        run(module, replace(call("spin"), timeout=0.3))


@needs_runtime
def test_an_unknown_device(module, call):
    with pytest.raises(RunError, match=r"(?s)no driver 'abacus'.*--list_devices"):
        run(module, replace(call("root"), flags=("--device=abacus",)))
