"""Each program is a list of steps, and a policy splits before the steps that a test names."""

import json
import random
from dataclasses import replace
from pathlib import Path

import pytest

import iree_dispatch_py as idp
from iree_dispatch_py.bindings import load_bindings
from iree_dispatch_py.cli.diff import main
from iree_dispatch_py.diff.matching import common_subsequence
from iree_dispatch_py.report.model import Kernel, KernelOp

ROOT = Path(__file__).parents[2]
STORED = Path(__file__).parent / "stored" / "report_v1.json"
TYPE = "tensor<8x8xf32>"
LAYERS = ["matmul", "exp", "absf"] * 4


def step(name, result, operand, location):
    if name == "matmul":
        op = f"linalg.matmul ins({operand}, %x : {TYPE}, {TYPE}) outs(%x : {TYPE})"
    else:
        op = f"""linalg.generic {{indexing_maps = [#id, #id],
              iterator_types = ["parallel", "parallel"]}}
            ins({operand} : {TYPE}) outs(%x : {TYPE}) {{
          ^bb0(%in: f32, %out: f32):
            %value = math.{name} %in : f32
            linalg.yield %value : f32
          }}"""
    return f'{result} = {op} -> {TYPE} loc("net.py":{location}:1)'


def function(body, results, name="f"):
    types = ", ".join([TYPE] * len(results))
    return f"""#id = affine_map<(i, j) -> (i, j)>
        func.func @{name}(%x: {TYPE}) -> ({types}) {{
          {" ".join(body)}
          return {", ".join(results)} : {types}
        }}"""


def chain(steps, line=lambda index: index + 1, name="f"):
    values = ["%x", *(f"%v{index}" for index in range(len(steps)))]
    body = [step(each, values[i + 1], values[i], line(i)) for i, each in enumerate(steps)]
    return function(body, values[-1:], name)


@pytest.fixture
def report(parse):
    def explain(text, cuts=()):
        class Cuts(idp.Classic):
            def pad_consumer(self, use, group):
                if use.consumer.serial in cuts:
                    return idp.refuse("cut", "the test says so")
                return None

        return idp.explain(parse(text), policy=Cuts())

    return explain


def as_first_release(report):
    def pruned(value):
        if isinstance(value, list):
            return list(map(pruned, value))
        if isinstance(value, dict):
            return {key: pruned(each) for key, each in value.items() if key not in later}
        return value

    later = {"order", "kind", "nodes", "kernel", "kernels", "region", "estimated_bytes"}
    return idp.Report.from_json(json.dumps(pruned(json.loads(report.to_json()))))


def changes(old, new):
    return [(c.kind, c.parts, len(c.locations)) for c in idp.diff_reports(old, new).changes]


HEAD, TAIL = "linalg.matmul + elementwise(exp) 8x8xf32", "elementwise(absf) 8x8xf32"
LINES = {
    "same": lambda index: index + 1,
    "moved by one layer": lambda index: index + 4,
    "reversed": lambda index: 100 - index,
    "shared": lambda index: 7,
}


@pytest.mark.parametrize("age", [lambda each: each, as_first_release])
@pytest.mark.parametrize("lines", LINES)
def test_repeats_count_once_wherever_the_lines_are(report, lines, age):
    old, text = age(report(chain(LAYERS))), chain(LAYERS, LINES[lines])
    assert changes(old, report(text)) == []
    new = report(text, cuts={2, 8, 11})
    assert changes(old, new) == [("split", (HEAD, TAIL), 3)]
    assert changes(new, old) == [("merged", (HEAD, TAIL), 3)]
    diff = idp.diff_reports(old, new)
    [change] = diff.changes
    assert (change.rules, change.old_rules) == (("cut",), ("compatible-loops",))
    assert change.bytes == diff.new.bytes - diff.old.bytes == 3 * 8 * 8 * 4
    assert (diff.old.dispatches, diff.new.dispatches) == (4, 7)


@pytest.mark.parametrize("age", [lambda each: each, as_first_release])
def test_the_same_cut_in_another_layer_is_a_change(report, age):
    text = chain(LAYERS, LINES["shared"])
    found = changes(age(report(text, cuts={2})), age(report(text, cuts={8})))
    assert found == [("merged", (HEAD, TAIL), 1), ("split", (HEAD, TAIL), 1)]


def test_an_op_that_one_program_lacks_does_not_shift_the_others(report):
    longer = [*LAYERS[:4], "tanh", *LAYERS[4:], "matmul"]
    old, new = report(chain(LAYERS)), report(chain(longer, name="renamed"), cuts={9})
    diff = idp.diff_reports(old, new)
    assert [(change.kind, change.locations) for change in diff.changes] == [
        ("split", ("net.py:9:1",)),
        ("appeared", ("net.py:5:1",)),
        ("appeared", ("net.py:14:1",)),
    ]
    assert [kind for kind, *_ in changes(new, old)] == ["merged", "vanished", "vanished"]


def test_other_sizes_and_reordered_lines_are_the_same_partition(report):
    plain, fused = step("matmul", "%a", "%x", 1), step("matmul", "%b", "%x", 1)
    last = step("exp", "%c", "%b", 1)
    old = report(function([plain, fused, last], ["%a", "%c"]))
    text = function([fused, plain, last], ["%a", "%c"])
    assert changes(old, report(text)) == changes(old, report(text.replace("8x8", "4x4"))) == []


def test_a_generalized_op_is_the_same_op(report, parse):
    module = parse(chain(LAYERS))
    passes = load_bindings().passmanager.PassManager
    generalize = passes.parse("builtin.module(linalg-generalize-named-ops)", module.context)
    generalize.run(module.operation)
    assert "linalg.matmul" not in str(module)
    assert changes(report(chain(LAYERS)), report(str(module))) == []


def test_a_stored_report_compares_with_a_new_one(parse):
    stored = idp.Report.from_json(STORED.read_text())
    module = parse((ROOT / "examples/rules/input-producer.mlir").read_text())
    assert changes(stored, idp.explain(module)) == []
    diff = idp.diff_reports(stored, idp.explain(module, aggressive_fusion=True))
    assert [(c.kind, c.old_rules, c.bytes) for c in diff.changes] == [
        ("merged", ("input-producer",), 256)
    ]
    assert (diff.old.kernels, diff.new.kernels) == (None, 1)


def test_ir_that_the_bindings_cannot_parse_still_compares(report):
    old = report(chain(LAYERS))
    foreign = idp.Report.from_json(old.to_json().replace("func.func", "other.func"))
    assert changes(foreign, old) == []
    assert [(k, n) for k, _, n in changes(foreign, report(chain(LAYERS), {2}))] == [("split", 1)]


def test_an_op_that_enters_a_dispatch_cites_why_it_was_outside(report):
    old, new = report(chain(["matmul"])), report(chain(["matmul", "exp"]))
    left_out = replace(new.functions[0].dispatches[0].ops[1], rule="a")
    outside = (left_out, replace(left_out, rule="b", kind="gather", order=99))
    old = replace(old, functions=(replace(old.functions[0], outside=outside),))
    for stored, rule in (old, "a"), (as_first_release(old), "a or b"):
        [change] = idp.diff_reports(stored, new).changes
        assert (change.kind, change.rules) == ("appeared", ("compatible-loops",))
        assert change.old_rules == (rule,)


def test_kernels_of_later_passes_count(report):
    old = report(chain(LAYERS))
    added = Kernel("k", 2, 0, 0, ops=(KernelOp("linalg.fill", "net.py:1:1"),), made_by="cloning")
    new = replace(old, kernels=(*old.kernels, added))
    assert changes(old, new) == [("appeared", ("linalg.fill, made by cloning",), 2)]


def timed(report, per_call):
    kernels = (replace(each, seconds=per_call * each.calls) for each in report.kernels)
    return replace(report, kernels=tuple(kernels))


@pytest.fixture
def command(tmp_path, capfd):
    def run(old, new):
        paths = [tmp_path / "old.json", tmp_path / "new.json"]
        for path, each in zip(paths, (old, new), strict=True):
            path.write_bytes(each if isinstance(each, bytes) else each.to_json().encode())
        return main(list(map(str, paths))), *capfd.readouterr()

    return run


def test_exit_codes_follow_the_partition_and_not_the_time(report, command):
    old = timed(report(chain(LAYERS)), 0.001)
    assert command(old, old) == (0, "", "")
    assert command(old, old.to_json().replace("\n", "\r\n").encode("utf-8-sig")) == (0, "", "")
    code, out, _ = command(old, timed(old, 0.002))
    assert (code, out.split()[-7:]) == (0, ["time", "4.00", "ms", "8.00", "ms", "+4.00", "ms"])
    code, out, _ = command(old, timed(report(chain(LAYERS), cuts={2, 5}), 0.001))
    assert code == 1
    assert "split 2 times [cut], was [compatible-loops], +512 B, 2.00 ms -> 4.00 ms" in out


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not JSON"),
        (b"<!doctype html>", "not JSON"),
        (b"ML\xefR\x01", "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b"[]", "it has no version"),
        (b'{"version": 2}', "it has version 2"),
        (b'{"version": 1}', "Object missing required field `functions`"),
        (
            STORED.read_bytes().replace(b'"bytes": 256', b'"bytes": "256"'),
            "Expected `int | null`, got `str` - at `$.functions[0].splits[0].bytes`",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_exits_with_2(command, content, message):
    code, out, err = command(STORED.read_bytes(), content)
    assert (code, out) == (2, "")
    assert f"new.json: not a report of version 1: {message}" in err


@pytest.mark.parametrize("argv", [[], ["missing.json", str(STORED)], [str(STORED), "."]])
def test_bad_arguments_exit_with_2(argv, capfd):
    assert main(argv) == 2
    assert "error: " in capfd.readouterr().err


def test_the_common_subsequence_is_a_longest():
    rng = random.Random(0)
    for _ in range(200):
        a, b = (rng.choices("abc", k=rng.randrange(12)) for _ in range(2))
        table = [[0] * (len(b) + 1) for _ in range(len(a) + 1)]
        for i, x in enumerate(a):
            for j, y in enumerate(b):
                table[i + 1][j + 1] = max(table[i][j] + (x == y), table[i][j + 1], table[i + 1][j])
        pairs = common_subsequence(a, b)
        assert len(pairs) == table[-1][-1]
        assert all(a[i] == b[j] for i, j in pairs)
        assert all(list(side) == sorted(set(side)) for side in zip(*pairs, strict=True))
