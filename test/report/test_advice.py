"""Advice is true as typed: each test passes a report's flags back to the command."""

from pathlib import Path

import pytest
from fuzzing.reading import parse

import iree_dispatch_py as idp
from iree_dispatch_py.bindings.locations import node_names
from iree_dispatch_py.cli import compile as compile_command
from iree_dispatch_py.cli import opt

INPUTS = Path(__file__).parent / "inputs"
RULES = Path(__file__).parents[2] / "examples" / "rules"
FORM = "iree-dispatch-creation-form-dispatch-regions"
TO_FLOW = (
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=generic",
    "--compile-to=flow",
)
needs_the_compiler = pytest.mark.iree("3.12", "3.14")


@pytest.fixture
def run(tmp_path):
    def report_of(command, *arguments):
        stored = tmp_path / "report.json"
        files = [f"--report={stored}", "-o", str(tmp_path / "out.mlir")]
        assert command.main([*map(str, arguments), *files]) == 0
        return idp.Report.from_json(stored.read_text())

    return report_of


def splits(report):
    return [split for function in report.functions for split in function.splits]


@pytest.mark.parametrize(
    ("rule", "given", "flags"),
    [
        ("input-producer", [], [f"--{FORM}=aggressive-fusion"]),
        (
            "pad-consumer",
            [f"--{FORM}=aggressive-fusion"],
            [f"--{FORM}=aggressive-fusion fuse-pad-with-producers"],
        ),
        (
            "pad-consumer",
            ["--iree-dispatch-py-tag-fusion-groups"],
            ["--iree-dispatch-py-tag-fusion-groups=fuse-pad-with-producers"],
        ),
        ("mmt4d-epilogue", [], ["--policy=iree-3.14", f"--{FORM}=fuse-mmt4d"]),
    ],
)
def test_a_hint_of_opt(rule, given, flags, run):
    [split] = splits(run(opt, RULES / f"{rule}.mlir", *given))
    assert [list(hint.flags) for hint in split.hints] == [flags]
    assert not split.tried
    assert splits(run(opt, RULES / f"{rule}.mlir", *flags)) == []


def test_a_hint_for_a_pass_pipeline(run):
    model, pipeline = RULES / "input-producer.mlir", "--pass-pipeline=builtin.module(func.func({}))"
    [split] = splits(run(opt, model, pipeline.format(FORM)))
    [[element]] = [hint.flags for hint in split.hints]
    assert splits(run(opt, model, pipeline.format(element))) == []


def test_options_that_did_not_help_are_named(run):
    report = run(opt, INPUTS / "broadcast_consumer.mlir", "--policy=iree-3.14")
    [split] = splits(report)
    assert not split.hints and "aggressive-fusion" in split.tried
    assert "were tried" not in report.to_text()
    assert "were tried, and do not fuse them: " in report.to_text(function="main")


@needs_the_compiler
def test_a_hint_of_compile_and_the_names_of_generic_ops(run):
    model = INPUTS / "torch_layer_norm.mlir"
    report = run(compile_command, model, *TO_FLOW)
    assert "linalg.generic" not in report.to_text() and "reduction(addf)" in report.to_text()
    [flags] = {hint.flags for split in splits(report) for hint in split.hints}
    assert flags == ("--iree-dispatch-creation-enable-aggressive-fusion",)
    assert "it changes the whole model, and was not compiled" in report.to_text()
    assert splits(run(compile_command, model, *TO_FLOW, *flags)) == []


@needs_the_compiler
@pytest.mark.parametrize("case", ["broadcast_consumer", "matmul_reshape_bias"])
def test_the_flags_of_another_pass_remove_the_split(case, run):
    model = INPUTS / f"{case}.mlir"
    [split] = splits(run(compile_command, model, *TO_FLOW))
    assert splits(run(compile_command, model, *TO_FLOW, *split.other_pass.flags)) == []


@needs_the_compiler
def test_the_scopes_of_a_jax_model(run):
    report = run(compile_command, INPUTS / "jax_scopes.mlir", *TO_FLOW)
    [split] = splits(report)
    assert split.producer.nodes == ("jit(forward)/encoder/tanh",)
    head = report.to_text(node="head")
    assert "dispatches: 1 of 2" in head
    assert "model.py:8:15: note: elementwise(maximumf) of jit(forward)/head/jit(relu) joins" in head


@pytest.mark.parametrize(
    ("location", "names"),
    [
        ('"/layer.0/MatMul"', ["/layer.0/MatMul"]),
        ('""', []),
        ('"net.py":1:2', []),
        ('"Net/Linear_fc/aten__addmm"("net.py":1:2)', ["Net/Linear_fc/aten__addmm"]),
        ('fused<"note">["aten::relu", "net.py":1:2, "b"]', ["aten::relu", "b"]),
        ('"add:"("jit(f)/add"("f"("net.py":1:2)))', ["jit(f)/add"]),
        ('"s/max"(callsite("f"("a.py":1:2) at "<module>"("a.py":3:4)))', ["s/max"]),
        ('callsite("max" at "s/relu"("f"("a.py":1:2)))', ["max", "s/relu"]),
        (r'"a \"(b\" \C3\A9"', ['a "(b" é']),
    ],
)
def test_node_names(location, names):
    module = parse(f"module {{}} loc({location})")
    assert list(node_names(module.operation.location)) == names


@pytest.mark.parametrize(
    ("location", "names"),
    [
        ('fused["own", "a constant\'s"]', ["own"]),
        ('fused["Add:", "own", "other"]', ["own"]),
        ('fused[callsite("own" at "scope"), "other"]', ["own", "scope"]),
        ('fused["own", "merged", "iree-dispatch-py.rewrite.x", "other"]', ["own", "merged"]),
    ],
)
def test_what_folding_appends_is_not_an_ops_own(location, names):
    module = parse(f"module {{}} loc({location})")
    assert list(node_names(module.operation.location, only_own=True)) == names


@pytest.mark.parametrize(
    ("rule", "has_entry", "caveat"),
    [
        ("pad-consumer", True, None),
        ("consumer-is-root", True, "Expect it to be slower, or not to compile: "),
        ("reshape-between", True, "Expect it not to compile: "),
        ("existing-region", False, "No entry can fuse them, because one end was a dispatch"),
        ("partial-update", False, "No entry can fuse them, because "),
    ],
)
def test_a_poor_entry_says_so_and_a_missing_one_says_why(rule, has_entry, caveat, run):
    report = run(opt, RULES / f"{rule}.mlir")
    split = splits(report)[0]
    assert (split.reversal is not None) == has_entry
    if caveat is None:
        assert split.caveat is None
    else:
        assert split.caveat.startswith(caveat) and split.caveat in report.to_text()


def test_an_entry_that_broadcasts_into_a_matmuls_tiles_is_a_poor_one():
    model = """
    !t = tensor<8x8xf32>
    !v = tensor<8xf32>
    #all = affine_map<(i, j) -> (i, j)>
    #row = affine_map<(i) -> (i)>
    func.func @f(%a: !t, %v: !v) -> (!t, !v) {
      %mask = linalg.generic {indexing_maps = [#row, #row], iterator_types = ["parallel"]}
          ins(%v : !v) outs(%v : !v) {
      ^bb0(%x: f32, %out: f32):
        %0 = math.exp %x : f32
        linalg.yield %0 : f32
      } -> !v
      %product = linalg.matmul ins(%a, %a : !t, !t) outs(%a : !t) -> !t
      %sum = linalg.generic {indexing_maps = [#all, affine_map<(i, j) -> (j)>, #all],
          iterator_types = ["parallel", "parallel"]} ins(%product, %mask : !t, !v) outs(%a : !t) {
      ^bb0(%x: f32, %y: f32, %out: f32):
        %0 = arith.addf %x, %y : f32
        linalg.yield %0 : f32
      } -> !t
      return %sum, %mask : !t, !v
    }"""
    [split] = splits(idp.explain(parse(model)))
    assert split.reversal and "reads each element many times" in split.caveat


@needs_the_compiler
def test_a_built_kernel_has_the_sizes_that_its_caller_computes(run, tmp_path):
    """IREE collapses the two dynamic loops into one, and passes their product to the kernel."""
    model = tmp_path / "model.mlir"
    model.write_text("""
    func.func @f(%a: tensor<?x?xf32>) -> tensor<?x?xf32> {
      %0 = math.exp %a : tensor<?x?xf32>
      return %0 : tensor<?x?xf32>
    }""")
    [kernel] = run(compile_command, model, *TO_FLOW, "--assume-size=10").kernels
    assert kernel.name.endswith("_D_f32")
    assert (kernel.flops, kernel.bytes) == (100, 800)


@needs_the_compiler
def test_a_flag_that_was_given_is_not_advised(run):
    given = "--iree-dispatch-creation-enable-aggressive-reshape-movement"
    [split] = splits(run(compile_command, INPUTS / "matmul_reshape_bias.mlir", *TO_FLOW, given))
    assert split.other_pass.flags == ("--iree-opt-generalize-matmul",)
