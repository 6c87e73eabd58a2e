"""A report lists the kernels that IREE built, and a failure names the one at fault."""

import pickle
import re

import pytest
from compare_compile import launches

from iree_dispatch_py import CompileError, Report, compile_model
from iree_dispatch_py.bindings import load_bindings
from iree_dispatch_py.bindings.operations import descendants
from iree_dispatch_py.cli.compile import main
from iree_dispatch_py.compiler.failures.culprits import dispatches_of, find_culprits
from iree_dispatch_py.compiler.failures.failure import BuildError

pytestmark = pytest.mark.iree("3.14")

FLOW = "--compile-to=flow"
CREATION = "iree-dispatch-creation"
AGGRESSIVE = f"--{CREATION}-enable-aggressive-fusion"
SCATTER = "main_dispatch_0_scatter_Dx16x16x100xf32_dispatch_tensor_store"


@pytest.fixture
def report_of(cpu, stock):
    """The report at the flow phase, once its names and calls have matched stock IREE's."""

    def build(model, *flags):
        reports = []
        compile_model(model, [*cpu, FLOW, *flags], full_report=reports.append)
        [report] = reports
        expected = launches(stock(model, FLOW, *flags).decode())
        assert {kernel.name: kernel.calls for kernel in report.kernels} == expected
        return report

    return build


def test_every_dispatch_names_a_kernel_with_its_ops(report_of, networks):
    report = report_of(networks / "tiny_transformer.mlir", "--iree-opt-level=O3")
    assert any(kernel.calls > 1 for kernel in report.kernels)
    assert all(dispatch.kernel for each in report.functions for dispatch in each.dispatches)
    for kernel in (each for each in report.kernels if each.made_by is None):
        dispatches = [dispatch for _, dispatch in dispatches_of(report, kernel.name)]
        assert len(dispatches) == kernel.calls
        assert {op.location for op in kernel.ops} & {op.location for op in dispatches[0].ops}


def test_copies(report_of, inputs):
    kernels = report_of(inputs / "inner_concat.mlir").kernels
    assert [kernel.bytes for kernel in kernels] == [2 * 16 * columns * 4 for columns in (4, 6, 2)]
    assert {kernel.made_by for kernel in kernels} == {f"{CREATION}-convert-tensor-to-flow"}
    assert all(kernel.ops[0].location.endswith("inner_concat.mlir:4:8") for kernel in kernels)


def test_cloned_producer_counts_in_both_kernels(report_of, inputs):
    report = report_of(inputs / "cloned_dequantization.mlir")
    alone, pooling = report.kernels
    elements = 24 * 33 * 33
    assert alone.made_by == f"{CREATION}-clone-producers-into-dispatch-regions"
    assert [each.kernel for each in report.functions[0].dispatches] == [pooling.name]
    assert alone.ops[0] in pooling.ops
    assert (pooling.flops, pooling.bytes) == (2 * elements, elements + 24 * 4)


def test_regions_made_before_formation(report_of, inputs):
    flags = ["--iree-opt-level=O3", f"--{CREATION}-enable-split-reduction"]
    report = report_of(inputs / "split_reduction_layer_norm.mlir", *flags)
    partial_sum, final_sum, mean, *_ = report.kernels
    assert partial_sum.made_by == f"{CREATION}-form-split-reduction-dispatches"
    assert partial_sum.flops == 4 * 128 * 128
    assert (final_sum.made_by, mean.made_by) == (None, f"{CREATION}-form-scalar-dispatches")
    assert "the input" not in report.to_text()


def test_region_of_the_input_is_not_credited_to_a_pass(report_of, tmp_path):
    (tmp_path / "model.mlir").write_text("""
        func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
          %0 = flow.dispatch.region -> (tensor<4xf32>) {
            %1 = arith.mulf %x, %x : tensor<4xf32>
            flow.return %1 : tensor<4xf32>
          }
          return %0 : tensor<4xf32>
        }""")
    report = report_of(tmp_path / "model.mlir")
    [kernel], [dispatch] = report.kernels, report.functions[0].dispatches
    assert (kernel.made_by, dispatch.kernel) == (None, kernel.name)
    assert "the input" in dispatch.root.reason


def test_encodings_are_listed_and_the_module_is_unchanged(ours, stock, networks, tmp_path):
    arguments = [networks / "tiny_mlp.mlir", "--iree-opt-data-tiling"]
    assert ours(*arguments, f"--report={tmp_path / 'r.json'}") == stock(*arguments)
    kernels = Report.from_json((tmp_path / "r.json").read_text()).kernels
    sources = stock(*arguments, "--compile-to=executable-sources").decode()
    exports = re.findall(r"hal\.executable\.export public @(\w+)", sources)
    assert sorted(kernel.name for kernel in kernels) == sorted(exports)
    assert kernels[-1].made_by == "iree-stream-materialize-encodings"


def test_failure_names_the_kernel_its_ops_and_their_rules(inputs, cpu):
    model = inputs / "scatter_overflows_stack.mlir"
    with pytest.raises(CompileError) as caught:
        compile_model(model, [*cpu, AGGRESSIVE])
    error = pickle.loads(pickle.dumps(caught.value))
    message = str(error)
    assert message.startswith(f"iree-compile failed on {SCATTER}\n{model}:16:8: error: ")
    assert f"{SCATTER} is launched by @main" in message
    assert f"{model}:11:10: note: elementwise(mulf) [compatible-loops]" in message
    assert "note: --repair, or repair=True, looks for fusions to undo" in message
    assert len(message.splitlines()) < 10 < len(error.log.splitlines())


def test_failure_still_gives_the_report_and_the_full_text(inputs, cpu, tmp_path, capsys):
    flags = [*cpu, AGGRESSIVE, "--full-errors", f"--report={tmp_path / 'r.json'}"]
    assert main([str(inputs / "scatter_overflows_stack.mlir"), *flags]) == 1
    assert "see current operation" in capsys.readouterr().err
    assert Report.from_json((tmp_path / "r.json").read_text()).kernels[0].name == SCATTER


def test_the_diagnostic_names_the_kernel_also_of_ops_with_names_for_locations(
    build_of, inputs, cpu
):
    ir = load_bindings().ir
    module = ir.Module.parse((inputs / "scatter_overflows_stack.mlir").read_text(), ir.Context())
    for op in descendants(module.operation):
        op.location = ir.Location.name("/layer/Node", context=module.context)
    with pytest.raises(BuildError) as caught:
        build_of(module, *cpu, AGGRESSIVE).module()
    assert caught.value.kernels == (SCATTER,)
    assert "failed to run translation" not in str(caught.value)


def test_culprit_is_found_without_a_diagnostic(build_of, inputs, cpu):
    build = build_of(inputs / "scatter_overflows_stack.mlir", *cpu, AGGRESSIVE)
    assert find_culprits(build.formation()) == (SCATTER,)


def test_missing_linker_is_blamed_on_no_kernel(inputs, cpu):
    with pytest.raises(CompileError, match=r"^iree-compile failed\n"):
        flag = "--iree-llvmcpu-embedded-linker-path=false"
        compile_model(inputs / "cloned_dequantization.mlir", [*cpu, flag])
