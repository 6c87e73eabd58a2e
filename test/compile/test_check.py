"""`--check`, from the command and from Python."""

import re

import numpy as np
import pytest

from iree_dispatch_py import CheckError, CompileError, RunOptions, compile_model

pytestmark = pytest.mark.iree("3.14")

THIRDS = """
func.func @main(%x: tensor<2x4xf32>) -> (tensor<2x4xf32>, tensor<2x4xf32>) {
  %three = arith.constant dense<3.0> : tensor<2x4xf32>
  %third = arith.divf %x, %three : tensor<2x4xf32>
  return %x, %third : tensor<2x4xf32>, tensor<2x4xf32>
}
"""
WEIGHTS = """
util.global private @w = #flow.parameter.named<"model"::"w"> : tensor<4xf32>
func.func @main(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %w = util.global.load @w : tensor<4xf32>
  %0 = arith.mulf %x, %w : tensor<4xf32>
  %1 = arith.divf %0, %y : tensor<4xf32>
  return %1 : tensor<4xf32>
}
"""


@pytest.fixture
def wrong_kernel(stock, tmp_path):
    """Flags that swap the kernel of THIRDS for one that divides by 4."""
    (tmp_path / "model.mlir").write_text(THIRDS)
    (tmp_path / "wrong.mlir").write_text(THIRDS.replace("3.0", "4.0"))
    stock(tmp_path / "wrong.mlir", f"--iree-hal-dump-executable-sources-to={tmp_path}/kernels")
    (kernel,) = (tmp_path / "kernels").iterdir()
    return ["model.mlir", f"--iree-hal-substitute-executable-source=main_dispatch_0={kernel}"]


def test_a_static_network_needs_no_other_flag(command, networks, tmp_path):
    code, errors = command(networks / "tiny_cnn.mlir", "--check", "--iree-opt-level=O3")
    assert code == 0
    assert re.fullmatch(r"remark: checked @main against an unfused, .* rtol 0\.001\)\n", errors)
    assert (tmp_path / "out.vmfb").stat().st_size


def test_a_wrong_module_fails_and_nothing_is_written(command, wrong_kernel, tmp_path):
    (tmp_path / "out.vmfb").write_text("the last good build")
    given = "--input=2x4xf32=0 0 0 0 0 0 12 0"
    code, errors = command(*wrong_kernel, "--check", given, "--report=report.json")
    assert code == 1
    assert "result 1 differs at 1 of 8 elements, most at index [1, 2]: " in errors
    assert "3.0 where 4.0 was expected, a difference of 1;" in errors
    assert (tmp_path / "out.vmfb").read_text() == "the last good build"
    assert not (tmp_path / "report.json").exists()


def test_seeded_inputs_find_it_unless_the_tolerance_allows_it(command, wrong_kernel):
    assert command(*wrong_kernel, "--check")[0] == 1
    assert command(*wrong_kernel, "--check", "--check-rtol=0.26", "--check-atol=0")[0] == 0


def test_from_python_with_arrays_that_give_only_nans(cpu):
    nans = RunOptions(inputs=[np.full((2, 4), np.nan, np.float32)])
    with pytest.raises(CheckError, match="proves nothing; pass other values with --input"):
        compile_model(THIRDS.encode(), cpu, check=True, run=nans)


def test_an_error_in_piped_text_names_no_temporary_file(cpu):
    with pytest.raises(CompileError, match="<stdin>:1:1: error"):
        compile_model(b"nonsense", cpu, check=True)


def test_parameters_and_a_flag_file_from_windows(command, tmp_path):
    from iree.runtime import save_archive_file

    (tmp_path / "model.mlir").write_text(WEIGHTS)
    save_archive_file({"w": np.ones(4, np.float32)}, tmp_path / "w.irpa")
    code, errors = command("model.mlir", "--check")
    assert code == 1
    assert "pass them as --parameters=[SCOPE=]FILE" in errors

    lines = ["# For the run", "--module=old.vmfb", '--input="4xf32=1 1 1 0"', "--device=local-sync"]
    (tmp_path / "run.flags").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    flags = ("--input=4xf32=2", "--flagfile=run.flags", "--parameters=model=w.irpa")
    code, errors = command("model.mlir", "--check", *flags)
    assert code == 0
    assert "3 values differ by at most 0 " in errors
    assert "1 more are NaN or the same infinity" in errors


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--check", "--compile-to=flow"], "--compile-to=flow gives no module"),
        (["--input=1"], "--input needs --check or --profile"),
        (["--check-rtol=1"], "need --check"),
        (["--check", "--check-atol=nan"], "atol must be finite"),
        (["--check", "--flagfile=missing"], "missing: error: No such file"),
    ],
)
def test_flags_that_make_no_sense(command, networks, flags, message):
    code, errors = command(networks / "tiny_mlp.mlir", *flags)
    assert code == 1
    assert message in errors
