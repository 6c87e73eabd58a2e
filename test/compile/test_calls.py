"""`--call`: several calls of one module."""

import re
from dataclasses import replace

import numpy as np
import pytest

from iree_dispatch_py import OptionError, RunOptions
from iree_dispatch_py.runtime.calls import read_call
from iree_dispatch_py.runtime.signature import EntryPoint, TensorType

TOKENS, CACHE = TensorType((None, None), "i64"), TensorType((None, None, 4), "f32")
STEP = EntryPoint(
    "step",
    (TOKENS, TOKENS, CACHE),
    (CACHE, CACHE),
    names=("ids", "mask", "cache"),
    size_names=(("batch", "length"), ("batch", "length"), ("batch", "past", "")),
)
IDS, MASK, PAST = np.full((2, 3), 7), np.ones((2, 3), np.int64), np.zeros((2, 5, 4), np.float32)
needs_runtime = pytest.mark.iree("3.14")


@pytest.mark.parametrize(
    "arrays",
    [
        {"cache": PAST, "mask": MASK, "ids": IDS},
        {"arg2": PAST, "arg0": IDS, "arg1": MASK},
        {"arr_0": IDS, "arr_1": MASK, "arr_2": PAST},
    ],
)
def test_a_file_by_name_or_in_order(arrays, tmp_path):
    np.savez(tmp_path / "call.npz", **arrays)
    inputs = read_call(STEP, tmp_path / "call.npz", 1).inputs
    assert all(map(np.array_equal, inputs, (IDS, MASK, PAST)))


def test_without_names_the_order_of_the_keys_counts():
    unnamed = replace(STEP, names=(), size_names=())
    assert read_call(unnamed, {"z": IDS, "y": MASK, "x": PAST}, 1).inputs[0] is IDS


@pytest.mark.parametrize(
    "given",
    [
        "2x3xi64,2x3xi64,2x5x4xf32",
        "mask=2x3xi64,past=5",
        "batch=2,length=3,past=5",
        {"ids": IDS, "past": 5},
        [IDS, MASK, "2x5x4xf32"],
    ],
)
def test_shapes_alone_are_seeded(given):
    assert [each.shape for each in read_call(STEP, given, 1).inputs] == [(2, 3), (2, 3), (2, 5, 4)]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"idz": IDS}, "call 1: @step has no input or dynamic size 'idz'; it has ids, mask, "),
        ("lenght=3", "did you mean 'length'"),
        ("batch=two", "the size batch must be a whole number"),
        ({"ids": IDS, "batch": 3}, "the size batch is both 3 and 2"),
        ({"ids": IDS, "arg0": IDS}, "input 0 is given twice"),
        ({"ids": IDS.astype(np.int32)}, r"input 'ids' of @step is \?x\?xi64, but got 2x3xi32"),
        ({"ids": IDS[0]}, "but got 3xi64"),
        ({"ids": IDS}, "input 2 of @step has dynamic sizes"),
        ({"ids": IDS, "result2": IDS}, "has no result 2"),
        ([IDS, MASK, PAST, PAST], "takes only 3 inputs"),
        ("missing.npz", "missing.npz: No such file"),
        ("Inputs.NPY", "is neither an .npz file nor a shape"),
        (IDS, "must be a path, a list or a dictionary"),
    ],
)
def test_bad_calls(given, message):
    with pytest.raises(OptionError, match=message):
        read_call(STEP, given, 1)


def test_a_file_that_is_no_archive(tmp_path):
    (tmp_path / "call.npz").write_text("ids")
    with pytest.raises(OptionError, match="not a file of arrays"):
        read_call(STEP, tmp_path / "call.npz", 1)


def test_calls_exclude_inputs():
    with pytest.raises(OptionError, match="cannot be combined"):
        RunOptions(calls=[[IDS]], inputs=[IDS])


@needs_runtime
def test_each_call_is_checked_and_timed(command, networks):
    stored = networks / "tiny_dynamic_batch.npz"
    calls = f"--call={stored}", "--call=1x32xf32"
    code, printed = command(networks / "tiny_dynamic_batch.mlir", *calls, "--check", "--profile")
    assert code == 0, printed
    assert f"checked @main for {stored} against the expected outputs: 50 values" in printed
    assert "checked @main for 1x32xf32 against an unfused, unoptimized build: 10 values" in printed
    assert f"remark: {stored} takes " in printed
    assert re.search(r"remark: 1x32xf32 takes .*\n.* ms  dispatch_\d+\n", printed)


@needs_runtime
def test_a_later_call_can_fail_the_check(command, networks, tmp_path):
    arrays = dict(np.load(networks / "tiny_dynamic_batch.npz"))
    np.savez(tmp_path / "off.npz", **{**arrays, "expected": arrays["expected"] + 1})
    calls = "--call=1x32xf32", "--call=off.npz"
    code, printed = command(networks / "tiny_dynamic_batch.mlir", *calls, "--check")
    assert code == 1
    assert "the check of @main for off.npz against the expected outputs failed" in printed
    assert not (tmp_path / "out.vmfb").exists()


@needs_runtime
def test_an_onnx_model_is_called_by_its_names(command, tmp_path):
    import onnx

    graph = "f(float[n, 2] x, float[m, 2] y) => (float[?, 2] z) { z = Concat<axis=0>(x, y) }"
    text = f'<ir_version: 8, opset_import: ["": 17]> {graph}'
    onnx.save(onnx.parser.parse_model(text), tmp_path / "join.onnx")
    np.savez(tmp_path / "a.npz", y=np.ones((1, 2), np.float32), x=np.zeros((3, 2), np.float32))
    code, printed = command("join.onnx", "--call=a.npz", "--call=n=5,m=2", "--check")
    assert code == 0, printed
    assert "for a.npz against ONNX Runtime: 8 values" in printed
    assert "for n=5,m=2 against ONNX Runtime: 14 values" in printed
