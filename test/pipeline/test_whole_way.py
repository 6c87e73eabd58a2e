"""The pipeline on whole networks, and when it fails."""

from pathlib import Path

import pytest

from iree_dispatch_py import (
    Classic,
    DispatchPipeline,
    InvalidIRError,
    OutlineDispatchRegions,
    PolicyError,
)

NETWORKS = Path(__file__).parents[2] / "examples" / "networks"
every_network = pytest.mark.parametrize(
    "name", ["tiny_mlp", "tiny_cnn", "tiny_transformer", "tiny_dynamic_batch"]
)
both_policies = pytest.mark.parametrize("policy", ["classic", "iree-3.14"])


@pytest.mark.upstream
@every_network
@both_policies
def test_example_matches_the_unpartitioned_network_and_pytorch(name, policy, capsys):
    import run_on_upstream

    assert run_on_upstream.main([str(NETWORKS / f"{name}.mlir"), f"--policy={policy}"]) == 0
    assert "x main_dispatch_0_" in capsys.readouterr().out


@every_network
@both_policies
def test_all_computation_ends_up_in_kernels_of_upstream_ops(parse, name, policy):
    module = parse((NETWORKS / f"{name}.mlir").read_text())
    DispatchPipeline(policy=policy).apply(module)
    OutlineDispatchRegions().apply(module)
    module.operation.verify()
    kernels, _, main = str(module).partition("func.func @main(")
    assert "linalg.generic" in kernels
    assert "linalg." not in main
    assert "flow." not in kernels + main
    assert "unrealized_conversion_cast" not in kernels + main


def test_failure_leaves_the_module_as_it_was(parse):
    class Failing(Classic):
        def is_clonable(self, node):
            raise RuntimeError("in the last step")

    module = parse((NETWORKS / "tiny_mlp.mlir").read_text())
    before = module.operation.get_asm(enable_debug_info=True)
    with pytest.raises(PolicyError, match="in the last step"):
        DispatchPipeline(policy=Failing()).apply(module)
    assert module.operation.get_asm(enable_debug_info=True) == before


@pytest.mark.upstream
def test_unknown_kind_of_function_is_refused(parse):
    module = parse("""
      "util.func"() <{sym_name = "f", function_type = () -> ()}> ({
        "util.return"() : () -> ()
      }) : () -> ()""")
    with pytest.raises(InvalidIRError, match="which these bindings do not know"):
        DispatchPipeline().apply(module)
