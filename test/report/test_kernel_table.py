"""A report's kernels are those that outlining makes, and the remarks lead with them."""

import json
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from fuzzing.reading import parse, walk
from generator import generate

import iree_dispatch_py as idp
from iree_dispatch_py.bindings.locations import describe_location
from iree_dispatch_py.cli.opt import main

NETWORKS = Path(__file__).parents[2] / "examples" / "networks"
FORM = "--iree-dispatch-creation-form-dispatch-regions"
CLONE = "--iree-dispatch-creation-clone-producers-into-dispatch-regions"
PIPELINE = "--iree-dispatch-py-pipeline"
OUTLINE = "--iree-dispatch-py-outline-dispatch-regions"
TAG = "--iree-dispatch-py-tag-fusion-groups"


def kernel_calls(module):
    """The location and the callee of each call that outlining made."""
    calls = (op for op in walk(module) if op.name == "func.call")
    found = [(describe_location(op.location), op.attributes["callee"].value) for op in calls]
    return [(location, callee) for location, callee in found if "_dispatch_" in callee]


def check_against_outlining(report, calls):
    assert {k.name: k.calls for k in report.kernels} == Counter(name for _, name in calls)
    for function in report.functions:
        for dispatch in function.dispatches:
            if dispatch.kernel is not None:
                assert any((op.location, dispatch.kernel) in calls for op in dispatch.ops)


@pytest.mark.parametrize("policy", ["classic", "iree-3.14"])
@pytest.mark.parametrize(
    ("passes", "outlined"),
    [
        ([], [FORM, OUTLINE]),
        ([TAG], [FORM, OUTLINE]),
        ([FORM, CLONE], [FORM, CLONE, OUTLINE]),
        ([PIPELINE, OUTLINE], [PIPELINE, OUTLINE]),
    ],
    ids=["no pass", "tag", "clone", "pipeline"],
)
def test_a_run_reports_the_kernels_of_its_regions(passes, outlined, policy, tmp_path):
    command = [str(NETWORKS / "tiny_dynamic_batch.mlir"), f"--policy={policy}", "-o"]
    plain, reported, stored = (tmp_path / name for name in ("a.mlir", "b.mlir", "report.json"))
    assert main([*command, str(plain), *outlined, "--mlir-print-debuginfo"]) == 0
    assert (
        main([*command, str(reported), *passes, f"--report={stored}", "--mlir-print-debuginfo"])
        == 0
    )
    report = idp.Report.from_json(stored.read_text())
    check_against_outlining(report, kernel_calls(parse(plain.read_text())))
    [function] = report.functions
    assert all(dispatch.kernel for dispatch in function.dispatches)
    formed = sum(kernel.calls for kernel in report.kernels if kernel.made_by is None)
    assert formed == len(function.dispatches)
    assert passes != outlined or plain.read_text() == reported.read_text()


@pytest.mark.parametrize("policy", ["classic", "iree-3.14"])
@pytest.mark.parametrize("seed", range(8))
def test_the_kernels_of_a_generated_program(policy, seed, flavour):
    module = parse(generate(seed, flavour).text)
    report = idp.explain(module, policy=policy)
    idp.form_dispatch_regions(module, policy=policy)
    idp.OutlineDispatchRegions().apply(module)
    check_against_outlining(report, kernel_calls(module))


def layers(count, rows="4"):
    """Equal layers of a matmul, then one softmax."""
    lines = [
        f"%x{i + 1} = linalg.matmul ins(%x{i}, %w : !t, !w) outs(%init : !t) -> !t"
        f' loc("/layer.{i}/fc")'
        for i in range(count)
    ]
    return f"""
    !t = tensor<{rows}x64xf32>
    !w = tensor<64x64xf32>
    func.func @f(%x0: !t, %w: !w, %init: !t) -> !t {{
      {" ".join(lines)}
      %y = linalg.softmax dimension(1) ins(%x{count} : !t) outs(%init : !t) -> !t loc("/head")
      return %y : !t
    }}"""


def test_what_repeats_is_said_once():
    few, many = (idp.explain(parse(layers(count))).to_text() for count in (3, 30))
    assert len(few.splitlines()) == len(many.splitlines())
    assert many.startswith("remark: kernels: 2, calls: 31, ranked by an estimate")
    assert "this occurs 29 times" in many and "likewise 29 more" in many
    assert "this entry fuses them at only 1 of the 29 places" in many


def test_an_entry_changes_as_many_places_as_it_is_said_to():
    lines = (
        f"%p{i} = linalg.matmul ins(%x{i}, %x0 : !t, !t) outs(%init : !t) -> !t "
        f"%x{i + 1} = linalg.generic #each ins(%p{i} : !t) outs(%init : !t) {{ "
        "^bb0(%in: f32, %out: f32): %e = math.exp %in : f32 linalg.yield %e : f32 } -> !t"
        for i in range(5)
    )
    module = parse(f"""
    !t = tensor<8x8xf32>
    #id = affine_map<(i, j) -> (i, j)>
    #each = {{indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]}}
    func.func @f(%x0: !t, %init: !t) -> !t {{
      {" ".join(lines)}
      return %x5 : !t
    }}""")
    report = idp.explain(module)
    [before] = report.functions
    offers = [*before.splits, *(op for each in before.dispatches for op in each.ops)]
    places = {each.reversal: each.reversal_places for each in offers if each.reversal}
    assert set(places.values()) == {1, 5} and "splits it off at 5 places:" in report.to_text()
    for entry, count in places.items():
        plan = idp.Plan.from_toml(f'format = 1\npolicy = "{before.policy}"\n{entry}')
        [after] = idp.explain(module, plan=plan).functions
        assert abs(len(after.dispatches) - len(before.dispatches)) == count


def test_narrowing_to_a_node_or_a_kernel():
    report = idp.explain(parse(layers(12)))
    assert "dispatches: 1 of 13, splits: 2 of 12" in report.to_text(node="layer.1")
    assert "dispatches: 12 of 13" in report.to_text(node="fc")
    assert "dispatches: 1 of 13" in report.to_text(kernel="f_dispatch_12_softmax_4x64_f32")
    assert report.to_text(kernel="dispatch_1") == report.to_text(node="layer") == ""


def test_measured_time_decides_the_ranking():
    report = idp.explain(parse(layers(4)))
    matmul, softmax = report.kernels
    estimated = report.to_text()
    assert estimated.index(matmul.name) < estimated.index(softmax.name)

    kernels = replace(matmul, seconds=1e-5), replace(softmax, seconds=3e-5)
    heading, total, _, first, _, second, *_ = (
        replace(report, kernels=kernels).to_text().splitlines()
    )
    assert heading.endswith("ranked by measured time")
    assert total == "note: The kernels take 40.0 us in one call."
    assert first.split()[0] == "75.0%" and first.endswith(softmax.name)
    # Four calls of 32,768 flops and 19,456 bytes in 10 us.
    assert second.split() == ["25.0%", "4", "10.0", "us", "13.1", "7.8", "?", matmul.name]


def test_an_assumed_size_stands_for_dynamic_sizes(tmp_path, capsys):
    source, stored = tmp_path / "model.mlir", tmp_path / "report.json"
    source.write_text(layers(2, rows="?"))
    command = [str(source), "-o", str(tmp_path / "out"), f"--report={stored}", "--explain"]
    for flags, size in ([], 128), (["--assume-size=10"], 10):
        assert main([*command, *flags]) == 0
        data = json.loads(stored.read_text())
        assert (data["assumed_size"], data["kernels"][0]["flops"]) == (size, 2 * size * 64 * 64)
        split = data["functions"][0]["splits"][0]
        assert (split["bytes"], split["estimated_bytes"]) == (None, 4 * size * 64)
        text = capsys.readouterr().err
        assert text.count(f"A figure with ~ takes each dynamic size of an input as {size}.") == 1
        assert re.search(r" ~[\d.]+ [kM] +~[\d.]+ KiB  f_dispatch_0", text)
    assert idp.explain(parse(source.read_text()), assume_size=10).kernels[0].flops == 81920
    assert main([*command, "--assume-size=0"]) == 1
    assert "the assumed size must be from 1" in capsys.readouterr().err


@pytest.mark.iree("3.1")
def test_no_handle_outlives_a_report_or_outlining(ir):
    """IREE 3.1 takes such a handle for that of a later op at the same address."""
    context = ir.Context()
    module = ir.Module.parse(layers(2), context)
    idp.explain(module)
    idp.form_dispatch_regions(module)
    idp.OutlineDispatchRegions().apply(module)
    assert context._get_live_operation_count() == 0


def test_a_long_function_gives_its_costliest_splits_and_says_how_to_get_all():
    pads = (
        f"%x{n + 1} = tensor.pad %x{n} low[0] high[1] {{ ^bb0(%i: index): tensor.yield %c : f32 }}"
        f" : tensor<{n}xf32> to tensor<{n + 1}xf32>"
        for n in range(1, 21)
    )
    head = "func.func @f$async(%x1: tensor<1xf32>, %c: f32) -> tensor<21xf32>"
    report = idp.explain(parse(f"{head} {{ {' '.join(pads)} return %x21 : tensor<21xf32> }}"))
    text = report.to_text()
    assert text.count("is split from") == 12 and "tensor<20xf32>, 80 B" in text
    assert "12 of 19 distinct splits; '--explain-function=f$async' gives all" in text
    assert report.to_text(function="f$async").count("is split from") == 19
