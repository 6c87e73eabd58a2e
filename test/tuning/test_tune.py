"""The tuner with the real compiler and runtime. No test depends on which build is quicker."""

import multiprocessing
from dataclasses import replace
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest

import iree_dispatch_py as idp
from iree_dispatch_py.cli.tune import main
from iree_dispatch_py.compiler.build import Build
from iree_dispatch_py.compiler.iree_compile import run_iree_compile, target_of
from iree_dispatch_py.compiler.settings import Settings
from iree_dispatch_py.compiler.worker import Worker
from iree_dispatch_py.iree_flags import KEEP_F64
from iree_dispatch_py.plans.entries import Pattern
from iree_dispatch_py.runtime import execution
from iree_dispatch_py.runtime.programs import run_runtime_tool
from iree_dispatch_py.tuning.candidates import Candidate, Sample
from iree_dispatch_py.tuning.choices import Choices

pytestmark = pytest.mark.iree("3.14")

MODEL = str(Path(__file__).parents[2] / "examples/networks/tiny_mlp.mlir")
CPU = (
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=generic",
)
PREFIX = "--iree-dispatch-creation-enable"
ALL_BUT_TILING = (
    "--iree-opt-level=O0",
    f"{PREFIX}-fuse-horizontal-contractions=false",
    f"{PREFIX}-aggressive-reshape-movement=false",
    f"{PREFIX}-split-reduction=false",
)


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def matmuls_like_to_be_alone(monkeypatch):
    """Real builds and checks, but a kernel's time is the square of its count of ops."""

    def sample(measurer, candidate, **options):
        kernels = {
            k.name: k.calls * len(k.ops) ** 2 for k in measurer.built[candidate].report.kernels
        }
        return Sample(sum(kernels.values()), kernels)

    monkeypatch.setattr("iree_dispatch_py.tuning.measurer.Measurer.sample", sample)


def template(model=MODEL):
    return Build(model=model, settings=Settings.parse(CPU), with_report=True, with_plan=True)


def build(candidate, model=MODEL):
    import cloudpickle

    from iree_dispatch_py.tuning.builder import build_candidate

    return build_candidate(cloudpickle.dumps(template(model)), candidate, None)


def test_the_command_tunes_and_its_plan_builds_the_same_module(scratch, capfd, monkeypatch):
    def sample(measurer, candidate, **options):
        """The second schedule of each kernel is the quickest."""
        kernels = {kernel.name: 1 for kernel in measurer.built[candidate].report.kernels}
        offered = [c.schedules for c in measurer.built[measurer.baseline].choices if c.schedules]
        is_slow = candidate.variants or (
            not kernels and dict(candidate.schedules) not in offered[:1]
        )
        seconds = 0.5**candidate.optimizes * (1 if is_slow else 0.9 ** len(candidate.schedules))
        return Sample(seconds, dict.fromkeys(kernels, seconds / (len(kernels) or 1)))

    monkeypatch.setattr("iree_dispatch_py.tuning.measurer.Measurer.sample", sample)
    monkeypatch.setattr("iree_dispatch_py.cli.tune._SECONDS_PER_LOG_LINE", 0)
    Path("model.mlir").write_text(layers(1))
    command = ["model.mlir", *CPU, "--cache=cache", "--save-plan=plan.toml", "--call=20x64xf32"]
    assert main([*command, "--report=report.json", "-o", "tuned.vmfb"]) == 0
    printed = capfd.readouterr().err
    assert "remark: checked @main for 20x64xf32 against an unfused, unoptimized build" in printed
    assert "/600 s: building the baseline, --optimize\n" in printed
    assert "x  matmul ?x64xf32: the schedule distribution" in printed
    assert "times as quick as the baseline" in printed
    tuned = Path("tuned.vmfb").read_bytes()
    assert idp.compile_model("model.mlir", CPU, plan="plan.toml") == tuned
    assert idp.compile_model("model.mlir", CPU, optimize=True) != tuned
    report = idp.Report.from_json(Path("report.json").read_text())
    assert report.tuning.kept[0].change == "--optimize"
    (matmul,) = (kernel for kernel in report.kernels if "matmul" in kernel.name)
    assert matmul.baseline_seconds > matmul.seconds

    # With one more layer, and other weights, no kernel is built again.
    Path("model.mlir").write_text(layers(2))
    assert main([*command, "-o", "tuned.vmfb"]) == 0
    again = capfd.readouterr().err
    assert ("kernel 1 of 1" in printed, "kernel 1 of 1" in again) == (True, False)
    assert "x  matmul ?x64xf32: the schedule distribution" in again


def layers(count):
    type_ = "tensor<?x64xf32>"
    lines = [f"func.func @main(%x0: {type_}) -> {type_} {{", "%c0 = arith.constant 0 : index"]
    lines += [f"%n = tensor.dim %x0, %c0 : {type_}", f"%empty = tensor.empty(%n) : {type_}"]
    lines += ["%zero = arith.constant 0.0 : f32"]
    lines += [f"%zeros = linalg.fill ins(%zero : f32) outs(%empty : {type_}) -> {type_}"]
    for n in range(count):
        weights = np.random.default_rng([count, n]).standard_normal((64, 64)).round(2).tolist()
        lines += [
            f"%w{n} = arith.constant dense<{weights}> : tensor<64x64xf32>",
            f"%x{n + 1} = linalg.matmul ins(%x{n}, %w{n} : {type_}, tensor<64x64xf32>)",
            f"outs(%zeros : {type_}) -> {type_}",
        ]
    return "\n".join([*lines, f"return %x{count} : {type_}", "}"])


def test_an_excerpt_has_its_calls_sizes_and_the_places_of_the_whole_model(scratch):
    import fuzz_rewrites

    from iree_dispatch_py.compiler.stages import run_front_end_once
    from iree_dispatch_py.tuning.excerpts import cut_excerpts

    m = fuzz_rewrites.Model(0)
    x = m.tensor(m.floats(2, 16, 10, 12), dynamic=[0])
    for outputs, channels in (32, 16), (16, 32):
        x = m.op("Relu", m.op("Conv", x, m.tensor(m.floats(outputs, channels, 3, 3), True)))
    m.save([x], "model.onnx")
    linalg = scratch / "model.mlirbc"
    settings, _ = run_front_end_once("model.onnx", Settings.parse(CPU), linalg, print)
    with Worker(settings) as worker, linalg.open("rb") as file:
        worker.load(file, "input")
        calls = [{"main": [(batch, 16, 10, 12)]} for batch in (1, 5)]
        (excerpt,) = worker.apply(cut_excerpts, {"n0": 0.01, "n2": 0.99}, 0.1, calls, scratch)
    assert (excerpt.title, excerpt.share) == ("conv_2d_nchw_fchw ?x16x6x8xf32", pytest.approx(0.99))
    assert [sorted(each) for each in excerpt.calls] == [[n, f"{n}x8x10x32xf32"] for n in "15"]
    part, whole = (
        build(Candidate("iree-3.14", optimizes=True), str(each))[0].plan
        for each in (excerpt.file, "model.onnx")
    )
    for ours, theirs in [
        (part.schedules, whole.schedules),
        (part.rewrites["convolution"], whole.rewrites["convolution"]),
    ]:
        assert ours and ours.items() <= theirs.items()


@pytest.fixture
def only_the_start(monkeypatch, scratch, matmuls_like_to_be_alone):
    monkeypatch.setattr(Choices, "first", lambda choices: choices._start)
    monkeypatch.setattr(Choices, "major", lambda *_: [])
    monkeypatch.setattr(Choices, "minor", lambda *_: [])
    monkeypatch.setattr("iree_dispatch_py.tuning.kernels._LEAST_SHARE", 1)


def test_it_starts_from_what_still_fits_of_a_plan(only_the_start, capfd):
    dispatches = build(Candidate("iree-3.14"))[0].report.functions[0].dispatches
    reversal = next(op.reversal for each in dispatches for op in each.ops if op.reversal)
    (split,) = idp.Plan.from_toml(idp.Plan(policy="iree-3.14").to_toml() + reversal).entries
    stale = replace(split, pattern=Pattern(("nothing", "at all")))
    idp.Plan(policy="iree-3.14", entries=(stale, split)).save("plan.toml")
    assert main([MODEL, *CPU, "--cache=c", "--plan=plan.toml", "--save-plan=plan.toml"]) == 0
    assert "remark: dropped the split entry at plan.toml" in capfd.readouterr().err
    assert [each.pattern for each in idp.Plan.load("plan.toml").entries] == [split.pattern]


def test_a_plan_is_not_saved_over_by_a_baseline_that_never_raced_it(scratch):
    Path("plan.toml").write_text(text := idp.Plan(policy="classic", comment="Mine.").to_toml())
    files = "--cache=c", "--plan=plan.toml", "--save-plan=plan.toml"
    assert main([MODEL, *CPU, "--budget=0.1", *files]) == 0
    assert Path("plan.toml").read_text() == text


def test_it_starts_from_a_users_policy_and_checks_each_call(only_the_start):
    said, policy = [], f"{Path(MODEL).parents[1]}/no_epilogues.py:NoEpilogues"
    run = idp.RunOptions(calls=[[], []])
    result = idp.tune(MODEL, CPU, policy=policy, run=run, cache="c", diagnostics=said.append)
    assert [title for title, _ in result.gains] == ["the given start"]
    assert result.module == idp.compile_model(MODEL, CPU, policy=policy, optimize=True)
    assert sum("remark: checked" in each for each in said) == 2


def test_builds_go_to_a_dask_cluster(scratch, capfd):
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": scratch}
    command = [MODEL, *CPU, "--cache=cache", "--budget=1", "-o", "tuned.vmfb"]
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **local) as cluster:
        assert main([*command, f"--scheduler={cluster.scheduler_address}"]) == 0
        assert cluster.scheduler.n_tasks >= 1
    printed = capfd.readouterr().err
    assert "no other build was timed" in printed
    assert "run it again to resume" in printed
    assert Path("tuned.vmfb").read_bytes() == idp.compile_model(MODEL, CPU)

    result = idp.tune(MODEL, CPU, budget=0.1, cache="cache")
    assert result.module == Path("tuned.vmfb").read_bytes()
    assert (result.speedup, result.gains, result.finished) == (1, (), False)
    assert 0 < result.seconds < 1


@pytest.mark.parametrize("choice", Choices([], for_cpu=True).minor()[:2], ids=lambda c: c.title)
def test_a_choice_for_the_cpu_builds_what_stock_iree_does_with_its_flags(scratch, choice):
    def stock(*flags):
        run_iree_compile([model, KEEP_F64, *CPU, *flags, "-o", "stock.vmfb"])
        return Path("stock.vmfb").read_bytes()

    model = MODEL.replace("tiny_mlp", "tiny_transformer")
    baseline, flags = Candidate("iree-3.14"), [f"--{name}" for name in choice.flags]
    assert build(baseline.choosing(choice), model)[1] == stock(*flags) != build(baseline, model)[1]
    if choice.part_of:
        assert stock("--iree-opt-level=O3", *flags) == stock("--iree-opt-level=O3")


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (CPU, True),
        (["--iree-hal-target-backends=llvm-cpu"], True),
        ([CPU[0], "--iree-hal-local-target-device-backends=vmvx"], False),
        (["--iree-hal-target-device=cuda"], False),
    ],
)
def test_only_llvm_cpu_gets_the_choices_for_it(flags, expected):
    choices = Choices([], for_cpu=bool(target_of(Settings.parse(flags).flags).triple))
    assert ("llvmcpu" in str(choices.minor())) == expected


def test_a_build_with_wrong_results_is_dropped(scratch, monkeypatch):
    def run(module, call):
        is_changed = isinstance(module, Path) and module.stem != "0"  # The baseline's is the first.
        return [each + is_changed for each in original(module, call)]

    said, original = [], execution.run
    monkeypatch.setattr(execution, "run", run)
    for name in "major", "minor":
        monkeypatch.setattr(Choices, name, lambda *_: [])
    assert idp.tune(MODEL, CPU, cache="cache", diagnostics=said.append).gains == ()
    assert "remark: dropped '--optimize': the check of @main against" in "".join(said)


def test_an_interruption_ends_the_builds_quietly(scratch, monkeypatch, caplog):
    from iree_dispatch_py.tuning.builder import Builder, Workers

    interrupt = Mock(side_effect=[None, KeyboardInterrupt])
    children = set(multiprocessing.active_children())
    monkeypatch.setattr("loky.cpu_count", lambda: 1)  # So that most jobs are still queued.
    with pytest.raises(KeyboardInterrupt):
        Builder(template(), scratch, Workers(None, interrupt)).build(
            [Candidate("classic")] * 12, 600
        )
    assert caplog.text == ""
    assert set(multiprocessing.active_children()) <= children


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "pass -o FILE or --save-plan=FILE"),
        (["-o", "x", "--budget=0"], "the budget must be finite and above 0"),
        (["-o", "x", "@cpu.flag"], "there is no response file 'cpu.flag'"),
        (["-o", "x", "--budgt=5"], "did you mean '--budget'"),
        (["-o", "x", "--compile-to=input"], "there is nothing to tune"),
        (["-o", "x", "--save-plan=missing/plan.toml"], "No such file or directory"),
    ],
)
def test_a_mistake_is_reported_before_any_build(scratch, capfd, arguments, message):
    assert main([MODEL, *CPU, *arguments]) == 1
    assert message in capfd.readouterr().err
    assert list(scratch.iterdir()) == []


def test_other_machines_cannot_build_for_the_host():
    with pytest.raises(idp.OptionError, match="each worker's own CPU"):
        idp.tune(MODEL, [*CPU[:2], "--iree-llvmcpu-target-cpu=host"], executor=object())


WEIGHTED = """
util.global private @w = #flow.parameter.named<"model"::"w"> : tensor<64x64xf32>
func.func @main(%x: tensor<8x64xf32>) -> tensor<8x64xf32> {
  %w = util.global.load @w : tensor<64x64xf32>
  %zeros = arith.constant dense<0.0> : tensor<8x64xf32>
  %0 = linalg.matmul ins(%x, %w : tensor<8x64xf32>, tensor<64x64xf32>)
      outs(%zeros : tensor<8x64xf32>) -> tensor<8x64xf32>
  return %0 : tensor<8x64xf32>
}
"""


def run_module(*flags):
    run_runtime_tool("iree-run-module", ["--module=tuned.vmfb", *flags, "--output=@result.npy"])
    return np.load("result.npy")


def test_new_weights_reach_the_module_of_a_second_run(scratch):
    from iree.runtime import save_archive_file

    Path("model.mlir").write_text(WEIGHTED)
    flags = ["--iree-parameter-import=model=w.irpa", "--iree-parameter-import-maximum-size=99999"]
    for weight in 1, 2:
        save_archive_file({"w": np.full((64, 64), weight, np.float32)}, "w.irpa")
        assert main(["model.mlir", *CPU, *flags, "--cache=c", "--budget=1", "-o=tuned.vmfb"]) == 0
        assert (run_module("--input=8x64xf32=1") == 64 * weight).all()


def test_the_exported_parameters_are_the_winners(scratch, monkeypatch):
    from iree.runtime import save_archive_file

    def sample(measurer, candidate, **options):
        return Sample(1 if candidate.flags == (("iree-opt-data-tiling", True),) else 2)

    monkeypatch.setattr("iree_dispatch_py.tuning.measurer.Measurer.sample", sample)
    save_archive_file({"w": np.arange(4096, dtype=np.float32)}, "in.irpa")
    Path("model.mlir").write_text(WEIGHTED)
    read = "--iree-parameter-import=model=in.irpa", "--iree-parameter-import-maximum-size=99999"
    flags = [*CPU, *ALL_BUT_TILING, *read, "--iree-parameter-export=out=w.irpa"]
    result = idp.tune("model.mlir", flags, policy="iree-3.14", cache="cache")
    assert result.plan.flags["iree-opt-data-tiling"]
    Path("tuned.vmfb").write_bytes(result.module)
    sums = np.arange(4096).reshape(64, 64).sum(0)
    assert (run_module("--input=8x64xf32=1", "--parameters=out=w.irpa") == sums).all()


def test_no_choice_strips_assertions():
    model = b"""func.func @main(%n: i32, %m: i32) {
      %ok = arith.cmpi eq, %n, %m : i32
      cf.assert %ok, "sizes differ"
      return
    }"""
    flags = [*CPU, "--compile-to=flow"]
    assert b"sizes differ" not in idp.compile_model(model, [*flags, "--iree-opt-level=O3"])
    for choice in Choices([]).major(idp.Report(())):
        plan = Candidate("iree-3.14").choosing(choice).plan
        assert b"sizes differ" in idp.compile_model(model, flags, plan=plan)
