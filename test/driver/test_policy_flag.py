"""`--policy` reaches every pass of a run."""

from pathlib import Path

import pytest

FORM = "--iree-dispatch-creation-form-dispatch-regions"
CLONE = "--iree-dispatch-creation-clone-producers-into-dispatch-regions"
USES_A_CONSTANT = """
func.func @f(%a: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %c = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %0 = linalg.matmul ins(%a, %c : tensor<2x2xf32>, tensor<2x2xf32>)
                  outs(%a : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}
"""


@pytest.mark.parametrize("flag", [f"{FORM}=fuse-multi-use-producers=false", f"{CLONE}=aggressive"])
def test_options_follow_the_policy(opt, flag):
    assert opt("--policy=iree-3.14", flag, text="").code == 0
    code, _, err = opt(flag, text="")
    assert code == 1
    assert "'iree-3.14'" in err


def test_unknown_policy_is_an_error_without_any_pass(opt):
    assert "unknown policy 'iree-9'" in opt("--policy=iree-9", text="").err


def test_failing_policy_file_shows_its_own_error(opt):
    Path("mine.py").write_text("raise KeyError('my mistake')")
    code, _, err = opt("--policy=mine.py:Mine", FORM, text="")
    assert code == 1
    assert "my mistake" in err


@pytest.mark.parametrize(("limit", "cloned"), [(16, True), (15, False)])
def test_limit_on_cloned_constants(opt, limit, cloned):
    flag = f"--iree-flow-inline-constants-max-byte-length={limit}"
    _, _, region = opt(flag, FORM, CLONE, text=USES_A_CONSTANT).out.partition("dispatch.region")
    assert "linalg.matmul" in region
    assert ("arith.constant" in region) == cloned


def test_explanations_cover_every_chunk(opt):
    code, _, err = opt(
        "--split-input-file", "--explain", FORM, text=f"{USES_A_CONSTANT}// -----{USES_A_CONSTANT}"
    )
    assert code == 0
    assert "in.mlir:4:" in err
    assert "in.mlir:11:" in err
