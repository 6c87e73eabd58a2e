"""`--profile` and `--profile-from`."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from iree_dispatch_py import OptionError, Report, compile_model
from iree_dispatch_py.report.model import Kernel
from iree_dispatch_py.report.times import with_recorded_times
from iree_dispatch_py.runtime.profiles import KernelTime, Profile, read_profile

needs_runtime = pytest.mark.iree("3.14")

# One kernel runs only at start-up, and the matmul's runs twice in a call.
MODEL = """
!matrix = tensor<32x32xf32>
util.global private @table : !matrix
util.initializer {
  %ones = util.unfoldable_constant dense<1.0> : !matrix
  %table = math.exp %ones : !matrix
  util.global.store %table, @table : !matrix
  util.return
}
func.func @main(%x: !matrix) -> !matrix {
  %table = util.global.load @table : !matrix
  %zeros = arith.constant dense<0.0> : !matrix
  %0 = linalg.matmul ins(%x, %table : !matrix, !matrix) outs(%zeros : !matrix) -> !matrix
  %1 = linalg.matmul ins(%0, %table : !matrix, !matrix) outs(%zeros : !matrix) -> !matrix
  return %1 : !matrix
}
"""
MATMUL = "main_dispatch_0_matmul_32x32x32_f32"
START_UP = "_initializer_0_dispatch_0_elementwise_1024_f32"


def seconds(path):
    return {each["name"]: each["seconds"] for each in json.loads(Path(path).read_text())["kernels"]}


@pytest.fixture(scope="module")
def recorded(tmp_path_factory, stock, program):
    """A folder with the model, and what IREE's own tools record of stock IREE's build."""
    folder = tmp_path_factory.mktemp("recorded")
    (folder / "model.mlir").write_text(MODEL)
    (folder / "model.vmfb").write_bytes(stock(folder / "model.mlir"))
    call = ["--module=model.vmfb", "--function=main", "--input=32x32xf32=1"]
    benchmark = [program("iree-benchmark-module"), *call, "--benchmark_min_time=3x"]
    bundle = "--device_profiling_mode=host-execution,executable-metadata"
    for command in (
        [*benchmark, "--dispatch_statistics", "--benchmark_out=kernels.json", "--time_unit=us"],
        [*benchmark, "--benchmark_out=plain.json"],
        [program("iree-run-module"), *call, bundle, "--device_profiling_output=run.ireeprof"],
    ):
        subprocess.run(command, cwd=folder, capture_output=True, check=True)
    return folder


@needs_runtime
def test_a_profile_leaves_out_initializers_and_does_not_change_the_module(command, recorded):
    code, errors = command(recorded / "model.mlir", "--profile", "--report=report.json")
    assert (code, errors) == (0, "")
    times = seconds("report.json")
    assert times.pop(MATMUL) > 0
    assert times == {START_UP: 0}
    assert Path("out.vmfb").read_bytes() == (recorded / "model.vmfb").read_bytes()


@needs_runtime
def test_a_recorded_benchmark_is_shown_with_its_rate(command, recorded):
    rows = json.loads((recorded / "kernels.json").read_text())["benchmarks"]
    (row,) = (row for row in rows if row["name"].endswith(MATMUL))
    row["real_time"] = 65.536  # Microseconds, for twice 2 * 32**3 operations.
    Path("edited.json").write_text(json.dumps({"benchmarks": rows}), encoding="utf-16")
    code, errors = command(recorded / "model.mlir", "--profile-from=edited.json")
    assert code == 0
    assert re.search(r"100.0% +2 +65.5 us +2.0 +[\d.]+ +\? +main_dispatch_0\n", errors)
    assert "warning" not in errors


@needs_runtime
def test_a_bundle(recorded):
    ((name, time),) = read_profile(recorded / "run.ireeprof").kernels.items()
    assert (name, time.launches) == (MATMUL, 2)
    assert time.seconds > 0


@needs_runtime
def test_a_profile_of_another_build(recorded, cpu):
    other = MODEL.replace("32x32", "16x16").encode()
    with pytest.raises(OptionError, match=f"another build: this one has no kernel {MATMUL}"):
        compile_model(other, cpu, profile=recorded / "kernels.json", full_report=print)


@needs_runtime
@pytest.mark.parametrize(
    ("file", "message"),
    [("plain.json", "has no times of kernels"), ("model.vmfb", "is neither a benchmark's JSON")],
)
def test_a_file_without_a_profile(recorded, file, message):
    with pytest.raises(OptionError, match=f"{message}.*--dispatch_statistics"):
        read_profile(recorded / file)


@pytest.mark.parametrize(
    ("function", "launches", "time", "said"),
    [
        ("main", (2, 1), 6.0, ""),
        ("main", (3, 1), 6.0, "warning: the profile does not launch a as often"),
        (None, (6, 3), 2.0, "remark: from its launches, the profile is taken to hold 3 calls"),
    ],
)
def test_launches_are_held_against_calls(function, launches, time, said):
    report = Report((), (Kernel("a", 2, 0, 0), Kernel("b", 1, 0, 0)))
    kernels = {name: KernelTime(6.0, count) for name, count in zip("ab", launches, strict=True)}
    lines = []
    timed = with_recorded_times(report, Profile(kernels, function), lines.append)
    assert timed.kernels[0].seconds == time
    assert [line[: len(said)] for line in lines] == ([said] if said else [])


@needs_runtime
def test_a_kernel_that_the_profile_lacks_gets_a_warning(command, networks):
    row = {"run_type": "iteration", "real_time": 1, "time_unit": "ms", "calls": 1}
    row["name"] = "BM_main/main_dispatch_0_matmul_4x64x32_f32"
    Path("part.json").write_text(json.dumps({"benchmarks": [row]}))
    code, errors = command(networks / "tiny_mlp.mlir", "--profile-from=part.json")
    assert code == 0
    assert "warning: the profile does not launch main_dispatch_1_" in errors


@needs_runtime
def test_minilm_from_onnx_to_a_checked_module_and_a_page(command, program):
    from huggingface_hub import hf_hub_download

    model = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    flags = ("--input=1x128xi64", "--check", "--profile", "--report=page.html", "--explain-top=1")
    code, errors = command(model, *flags)
    assert code == 0
    assert "49,152 values differ by at most" in errors
    assert "warning" not in errors
    assert "?" not in errors  # The sizes of the call give each rate.

    benchmark = [program("iree-benchmark-module"), "--module=out.vmfb", "--function=torch_jit"]
    benchmark += [*["--input=1x128xi64=1"] * 3, "--dispatch_statistics"]
    table = subprocess.run(benchmark, capture_output=True, text=True, check=True).stdout
    profiled = re.findall(r"BM_torch_jit/(\S+_dispatch_\S+)", table)

    page = Path("page.html").read_text(encoding="utf-8")
    rows = json.JSONDecoder().raw_decode(page, page.index('{"functions":'))[0]["kernels"]
    assert {row["name"] for row in rows if row["seconds"]} == set(profiled)
    assert rows == sorted(rows, key=lambda row: -row["seconds"])
    # The two feed-forward matmuls do two thirds of the arithmetic. Noise may reorder close ones.
    assert profiled[0] in [row["name"] for row in rows[:3]]
    assert 2 * 128 * 384 * 1536 <= max(row["flops"] for row in rows) < 2.1 * 128 * 384 * 1536
    nodes = {node for row in rows[:3] for op in row["ops"] for node in op["nodes"]}
    assert {f"/encoder/layer.0/{name}/dense/MatMul" for name in ("intermediate", "output")} <= nodes


@needs_runtime
def test_the_report_has_the_kernels_that_data_tiling_adds_late(command, networks):
    tiled = (networks / "tiny_mlp.mlir", "--iree-opt-data-tiling")
    assert command(*tiled, "--profile", "--report=report.json") == (0, "")
    times = seconds("report.json")
    assert min(times.values()) > 0
    assert any(name.startswith("_encoding_") for name in times)
