"""A report is true: of the regions that the pass forms, of its hints and of its sizes."""

import json
from functools import cache
from pathlib import Path

import pytest
from fuzzing.reading import REGION, parse, walk
from fuzzing.runners import installed_flavour
from generator import generate

import iree_dispatch_py as idp
from iree_dispatch_py.bindings.locations import describe_location
from iree_dispatch_py.bindings.operations import children
from iree_dispatch_py.cli.opt import main

STORED = Path(__file__).parent / "stored"
EXAMPLES = Path(__file__).parents[2] / "examples"
both_policies = pytest.mark.parametrize("policy", ["classic", "iree-3.14"])


def example(name):
    return installed_flavour().respell((EXAMPLES / f"{name}.mlir").read_text())


def report_on(text, **options):
    [function] = idp.explain(parse(text), **options).functions
    return function


def identity(op):
    return op.name, describe_location(op.location)


@cache
def places(text, policy, options=()):
    """Where the pass leaves each op: in a numbered region, or in None. It may delete unused ops."""
    module = parse(text)
    keywords = {name.replace("-", "_"): value for name, value in options}
    idp.form_dispatch_regions(module, policy=policy, **keywords)
    ops = walk(module)
    placed = dict.fromkeys(map(identity, ops))
    for number, region in enumerate(op for op in ops if op.name == REGION):
        *members, _terminator = children(region)
        if members:  # Folding can leave a region empty.
            placed.update((identity(op), number) for op in (region, *members))
    return placed


def places_of_ends(split, placed):
    ends = [(end.op, end.location) for end in (split.producer, split.consumer)]
    return [placed[end] for end in ends if end in placed]


def check_hints(text, policy):
    """Returns how many hints had both ends to compare."""
    compared = 0
    for split in report_on(text, policy=policy).splits:
        for hint in split.hints:
            found = places_of_ends(split, places(text, hint.policy, tuple(hint.options.items())))
            assert None not in found and len(set(found)) <= 1, (split, hint)
            compared += len(found) == 2
    return compared


@both_policies
@pytest.mark.parametrize("seed", range(30))
def test_a_report_holds_for_a_generated_program(policy, seed, flavour):
    text = generate(seed, flavour).text
    module = parse(text)
    before = module.operation.get_asm(enable_debug_info=True)
    report = idp.explain(module, policy=policy)
    assert module.operation.get_asm(enable_debug_info=True) == before
    assert idp.Report.from_json(report.to_json()) == report

    [function], placed = report.functions, places(text, policy)
    regions = []
    for dispatch in function.dispatches:
        ops = [(op.name, op.location) for op in dispatch.ops]
        found = {placed[op] for op in ops if op in placed}
        assert None not in found and len(found) <= 1, dispatch
        regions += found
    assert sorted(regions) == sorted(set(placed.values()) - {None})
    assert all(placed.get((op.name, op.location)) is None for op in function.outside)
    for split in function.splits:
        found = places_of_ends(split, placed)
        assert None not in found and len(set(found)) == len(found), split
    check_hints(text, policy)


@both_policies
@pytest.mark.parametrize("network", ["tiny_cnn", "tiny_transformer"])
def test_every_hint_on_a_network_is_true(policy, network):
    assert check_hints(example(f"networks/{network}"), policy) > 0


@pytest.mark.parametrize(
    ("rule", "policy", "hints"),
    [
        ("pad-consumer", "classic", [("classic", {"fuse-pad-with-producers": True})]),
        ("pad-producer", "iree-3.14", [("iree-3.14", {"fuse-pad-with-consumers": True})]),
        ("input-producer", "classic", [("classic", {"aggressive-fusion": True})]),
        ("mmt4d-epilogue", "iree-3.14", [("iree-3.14", {"fuse-mmt4d": True})]),
        ("consumer-is-root", "classic", []),
        ("reshape-between", "iree-3.14", []),
    ],
)
def test_the_hints_of_a_rule(rule, policy, hints):
    text = example(f"rules/{rule}")
    [split] = report_on(text, policy=policy).splits
    assert [(hint.policy, hint.options) for hint in split.hints] == hints
    assert check_hints(text, policy) == len(hints)


def test_asking_for_a_report_changes_no_region(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    network = str(EXAMPLES / "networks/tiny_dynamic_batch.mlir")
    command = [network, "--iree-dispatch-creation-form-dispatch-regions", "--policy=iree-3.14"]
    assert main([*command, "-o", "plain.mlir"]) == 0
    assert main([*command, "-o", "reported.mlir", "--report=report.json"]) == 0
    assert Path("plain.mlir").read_text() == Path("reported.mlir").read_text()


TWO_COPIES = """
func.func @f(%a: !t, %init: !t) -> !t {
  %0 = linalg.copy ins(%a : !t) outs(%init : !t) -> !t
  %1 = linalg.copy ins(%0 : !t) outs(%init : !t) -> !t
  return %1 : !t
}
"""


@pytest.mark.parametrize(
    ("type_", "size"),
    [
        ("3x5xf32", 60),
        ("3x5xbf16", 30),
        ("3x5xi4", 8),
        ("3x5xi1", 2),
        ("3xindex", 24),
        ("3xcomplex<f32>", 24),
        ("f64", 8),
        ("0x5xf32", 0),
        ("?x5xf32", None),
    ],
)
def test_bytes_come_from_the_type(type_, size):
    function = report_on(f"!t = tensor<{type_}>{TWO_COPIES}")
    [split] = function.splits
    assert (split.type, split.bytes) == (f"tensor<{type_}>", size)
    twice = None if size is None else 2 * size
    assert [(d.bytes_read, d.bytes_written) for d in function.dispatches] == [(twice, size)] * 2


def test_a_dynamic_size_is_null_and_has_an_estimate():
    report = idp.explain(parse(f"!t = tensor<?x5xf32>{TWO_COPIES}"))
    assert json.loads(report.to_json())["functions"][0]["splits"][0]["bytes"] is None
    assert "tensor<?x5xf32>, ~2.5 KiB, is made here" in report.to_text()


def test_a_dispatch_counts_neither_its_inner_tensors_nor_its_fill():
    function = report_on(example("networks/tiny_mlp"))
    first = next(d for d in function.dispatches if d.root.name == "linalg.matmul")
    assert len(first.ops) == 3
    assert first.bytes_read == 4 * (4 * 32 + 32 * 64 + 64)
    assert first.bytes_written == 4 * 4 * 64
    weights, activations = [64 * 64, 32 * 64, 64 * 10], [4 * 64] * 2
    assert [split.bytes for split in function.splits] == [4 * n for n in weights + activations]


def test_a_tensor_counts_once_for_each_dispatch_that_reads_it():
    function = report_on(example("rules/multiple-users"))
    assert [split.bytes for split in function.splits] == [256, 256]
    assert function.dispatches[0].bytes_written == 256


def test_narrowing():
    report = idp.explain(parse(example("networks/tiny_mlp")))
    [function] = report.functions
    last = function.dispatches[-1]
    line = int(last.root.location.split(":")[-2])
    number = last.kernel.split("_")[2]
    assert number != str(last.id)  # The tags count in another order.
    for text in (report.to_text(dispatch=int(number)), report.to_text(line=line)):
        assert "dispatches: 1 of 6, splits: 2 of 5" in text
        assert f"starts dispatch_{number} " in text
    whole, asked = (report.to_text(function=name).splitlines() for name in (None, "main"))
    assert [line for line in asked if "these were tried" not in line] == whole != asked
    assert report.to_text(function="other") == report.to_text(line=f"other.py:{line}") == ""


def test_a_stored_report_of_version_1_opens():
    text = (STORED / "report_v1.json").read_text()
    report = idp.Report.from_json(text)
    [split] = report.functions[0].splits
    assert (split.rule, split.bytes, split.producer.op) == ("input-producer", 256, "linalg.generic")
    assert split.hints[0].options == {"aggressive-fusion": True}
    assert "[input-producer]" in report.to_text()
    assert "input-producer" in report.to_html() and "input-producer" in report.to_dot()
    stored = json.loads(text)
    assert without_additions(json.loads(report.to_json()), stored) == stored


def test_a_stored_profile_without_advice_opens():
    text = (STORED / "report_v1_profiled.json").read_text()
    report, stored = idp.Report.from_json(text), json.loads(text)
    assert "ranked by measured time" in report.to_text() and "next:" not in report.to_text()
    assert "this entry fuses them:" in report.to_text()
    assert without_additions(json.loads(report.to_json()), stored) == stored


def without_additions(value, stored):
    if isinstance(stored, dict):
        return {key: without_additions(value[key], each) for key, each in stored.items()}
    if isinstance(stored, list):
        return [without_additions(*pair) for pair in zip(value, stored, strict=True)]
    return value


def test_a_size_that_another_tool_wrote_as_a_float():
    text = (STORED / "report_v1.json").read_text()
    floats = json.dumps(json.loads(text, parse_int=float))
    assert idp.Report.from_json(floats).to_text() == idp.Report.from_json(text).to_text()


@pytest.mark.parametrize("text", ["", "[]", '{"version": 2, "functions": []}', '{"version": 1}'])
def test_what_is_no_report_of_version_1(text):
    with pytest.raises(idp.OptionError, match="not a report of version 1"):
        idp.Report.from_json(text)


def test_the_manual_has_every_field():
    def keys(value):
        if isinstance(value, dict):
            return set(value).union(*(keys(v) for k, v in value.items() if k != "options"))
        return set().union(*map(keys, value)) if isinstance(value, list) else set()

    page = (EXAMPLES.parent / "docs/explaining.md").read_text(encoding="utf-8")
    report = idp.explain(parse(example("rules/input-producer")))
    assert {key for key in keys(json.loads(report.to_json())) if f"`{key}`" not in page} == set()
