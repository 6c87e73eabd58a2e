"""What a report says of a model that IREE has built, held against that model."""

from pathlib import Path

import numpy as np
import pytest

import iree_dispatch_py as idp
from iree_dispatch_py.report.next_steps import next_steps

pytestmark = pytest.mark.iree("3.14")

EXAMPLES = Path(__file__).parents[2] / "examples"
CPU = (
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
)
FLOW = "--compile-to=flow"
LAYERS = 3
WORK_OF_A_LAYER = {
    "matmul": {"project", "bias", "clip"},
    "depthwise_conv_2d": {"filter", "limit", "scale"},
    "pooling_2d": {"pool"},
}


def report_of(model, *flags, **options):
    reports = []
    idp.compile_model(model, [*CPU, *flags], full_report=reports.append, **options)
    return reports[0]


@pytest.fixture(scope="module")
def layers(tmp_path_factory):
    """Equal layers, which share their zeros and the bounds of their clips."""
    import onnx
    from onnx import helper, numpy_helper

    random, nodes, weights = np.random.default_rng(0), [], []

    def constant(values):
        weights.append(numpy_helper.from_array(np.float32(values), f"w{len(weights)}"))
        return weights[-1].name

    def add(kind, name, *operands, **attributes):
        nodes.append(helper.make_node(kind, operands, [f"{name}:0"], name, **attributes))
        return f"{name}:0"

    x, bounds = "x", (constant(0), constant(6))
    for layer in (f"/layer.{n}" for n in range(LAYERS)):
        x = add("Conv", f"{layer}/project", x, constant(random.random((16, 16, 1, 1))))
        x = add("Add", f"{layer}/bias", x, constant(random.random((16, 1, 1))))
        x = add("Clip", f"{layer}/clip", x, *bounds)
        taps = constant(random.random((16, 1, 3, 3))), constant(random.random(16))
        x = add("Conv", f"{layer}/filter", x, *taps, group=16, pads=[1] * 4)
        x = add("Clip", f"{layer}/limit", x, *bounds)
        x = add("Mul", f"{layer}/scale", x, constant(random.random((16, 1, 1))))
        x = add("MaxPool", f"{layer}/pool", x, kernel_shape=[3, 3], pads=[1] * 4)
    ends = ([helper.make_tensor_value_info(name, 1, [1, 16, 32, 32])] for name in ("x", x))
    graph = helper.make_graph(nodes, "main", *ends, weights)
    path = tmp_path_factory.mktemp("layers") / "layers.onnx"
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]), path)
    return path


@pytest.mark.parametrize("optimize", [False, True], ids=["as imported", "rewritten"])
def test_a_kernel_has_the_nodes_of_its_own_ops(layers, optimize):
    report = report_of(layers, FLOW, optimize=optimize)
    assert any(kernel.rewrites for kernel in report.kernels) == optimize
    kernels = {kernel.name: kernel for kernel in report.kernels}
    dispatches = [each for function in report.functions for each in function.dispatches]

    def nodes(ops):
        """An insertion pads for the next node."""
        return {name for op in ops if op.name != "tensor.insert_slice" for name in op.nodes}

    for kind, work in WORK_OF_A_LAYER.items():
        launches = [each for each in dispatches if each.root.kind == kind]
        expected = [{f"/layer.{n}/{part}" for part in work} for n in range(LAYERS)]
        assert [nodes(each.ops) for each in launches] == expected
        for name in {each.kernel for each in launches}:
            first = next(each for each in launches if each.kernel == name)
            assert nodes(kernels[name].ops) == nodes(first.ops)
    assert "dispatches: 1 of" in report.to_text(node="layer.1/bias")


def test_a_kernel_has_the_lines_of_its_own_ops():
    kernels = report_of(EXAMPLES / "networks/tiny_cnn.mlir", FLOW).kernels
    firsts = [each.ops[0] for each in kernels if "window" in each.traits]
    assert [(op.kind, op.location.split(":")[-2]) for op in firsts] == [
        *(("conv_2d", line) for line in ("16", "28", "40")),
        ("pooling_2d", "55"),
        ("conv_2d", "62"),
    ]


def test_optimize_is_advised_for_what_it_would_rewrite_and_only_once(layers, monkeypatch):
    """The times are made up, so that the advice does not depend on this machine."""
    from follow_advice import STEP

    from iree_dispatch_py.report import times

    def all_slow(report, _, with_times=times.with_times):
        return with_times(report, {kernel.name: 1.0 for kernel in report.kernels})

    monkeypatch.setattr(times, "with_times", all_slow)
    report = report_of(layers, profile=True)
    first = next_steps(report)[0]
    assert first.advice.flags == ("--optimize",)
    assert STEP.search(report.to_text(top=5)).groups() == ("Build with", "--optimize")
    assert {k.ops[0].kind for k in first.kernels} == set(WORK_OF_A_LAYER)
    assert sum("channels first" in kernel.advice.cause for kernel in first.kernels) >= 2
    again = report_of(layers, profile=True, optimize=True)
    assert not any(kernel.advice.flags for kernel in again.kernels)


def test_work_is_counted_at_the_sizes_that_ran():
    """The one kernel runs on 5 rows and on 12."""
    model = b"""
    !t = tensor<?x8xf32>
    func.func @main(%a: !t, %b: !t) -> (!t, !t) {
      %both = tensor.concat dim(0) %a, %b : (!t, !t) -> !t
      %0 = math.exp %a : !t
      %1 = math.exp %both : !t
      return %0, %1 : !t, !t
    }"""
    report = report_of(model, profile=True, run=idp.RunOptions(inputs=["5x8xf32", "7x8xf32"]))
    assert sum(kernel.flops * kernel.calls for kernel in report.kernels) == 17 * 8
    assert not any(kernel.dynamic for kernel in report.kernels)
    assert [(each.bytes, each.dynamic) for each in report.copies] == [(160, False), (224, False)]
    assert all(kernel.dynamic for kernel in report_of(model, FLOW).kernels)


def test_an_entry_copied_from_the_page_builds_in_a_module_of_two_functions(show, tmp_path):
    other = b"""func.func @other(%x: tensor<4xf32>) -> tensor<4xf32> {
      %y = math.exp %x : tensor<4xf32>
      return %y : tensor<4xf32>
    }"""
    model, plan = (EXAMPLES / "matmul_relu.mlir").read_bytes() + other, tmp_path / "plan.toml"
    before = report_of(model, FLOW, save_plan=plan)
    page = show(report=before)
    names = page.locator(".kernel-name b").all_text_contents()
    assert {"other_dispatch_0", "layer_dispatch_0"} <= set(names)
    page.click(".kernel:has-text('layer_dispatch_0')")
    page.click(".card.op summary")
    page.click(".reversal .copy")
    page.wait_for_selector(".copy:text('Copied')")
    page.evaluate(
        "addEventListener('paste', (e) => (window.pasted = e.clipboardData.getData('text')))"
    )
    page.keyboard.press("ControlOrMeta+v")
    plan.write_text(f"{plan.read_text()}\n{page.evaluate('pasted')}")

    after = report_of(model, plan=plan, check=True, run=idp.RunOptions(function="layer"))
    gained = (
        len(b.dispatches) - len(a.dispatches)
        for a, b in zip(before.functions, after.functions, strict=True)
    )
    assert list(gained) == [1, 0]
    page.click(".kernel:has-text('other_dispatch_0')")
    page.click("#details .number")
    assert page.locator("option:checked").all_text_contents() == ["@other (1)"]
