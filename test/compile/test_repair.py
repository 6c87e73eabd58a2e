"""`--repair`: a kernel that fails, crashes or hangs loses as few fusions as will do."""

import sys
from contextlib import closing, nullcontext

import pytest

from iree_dispatch_py import Iree314, OptionError, Plan, compile_model, refuse
from iree_dispatch_py.compiler.failures.failure import BuildError
from iree_dispatch_py.compiler.failures.probing import Prober
from iree_dispatch_py.compiler.failures.repair import _without_spare

pytestmark = pytest.mark.iree("3.12", "3.14")

AGGRESSIVE = "--iree-dispatch-creation-enable-aggressive-fusion"
# The child leads its process group, which is the fifth field.
CRASH = "kill -KILL $(cut -d' ' -f5 /proc/$$/stat)"
# The signal is that of the limit on CPU time, which would take long to reach on a busy machine.
HANG = CRASH.replace("KILL", "PROF")


@pytest.fixture
def linker(tmp_path):
    """A linker that runs `command` on a matmul with the marked epilogue, and lists its kernels."""
    from iree.compiler.tools.binaries import find_tool

    def flag(command):
        script = tmp_path / "linker"
        script.write_text(f"""#!/bin/sh
            for word; do case $word in *.o) object=$word; esac; done
            names=$(grep -aoE 'dispatch_[0-9]+_(matmul|elementwise)' $object | sort -u)
            echo $names >> {tmp_path}/linked
            if grep -q DCBA $object && ! echo $names | grep -q elementwise; then {command}; fi
            exec {find_tool("iree-lld")} "$@"
        """)
        script.chmod(0o755)
        return f"--iree-llvmcpu-embedded-linker-path={script}"

    return flag


def actions(plan):
    return [(entry.action, entry.only) for entry in Plan.load(plan).entries]


def test_failure_is_repaired_and_the_plan_replays(inputs, cpu, tmp_path):
    model, plan = inputs / "scatter_overflows_stack.mlir", tmp_path / "plan.toml"
    said, reports = [], []
    module = compile_model(
        model,
        [*cpu, AGGRESSIVE],
        repair=True,
        save_plan=plan,
        full_report=reports.append,
        diagnostics=said.append,
    )
    [remark] = said
    assert remark.startswith("remark: repaired: iree-compile failed on main_dispatch_0_scatter")
    assert f"split: elementwise(mulf) at {model}:11:10 -> iree_linalg_ext.scatter" in remark
    assert actions(plan) == [("split", (1,))]
    [report] = reports
    assert len(report.kernels) == 3
    assert [split.rule for split in report.functions[0].splits] == ["planned"]
    assert compile_model(model, cpu, plan=plan) == module


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(
    ("fault", "ending"), [(CRASH, "crashed (Killed)"), (HANG, "timed out")], ids=["crash", "hang"]
)
def test_only_the_kernel_and_its_repeats_are_split(command, inputs, linker, fault, ending):
    model = inputs / "marked_epilogue.mlir"
    code, errors = command(model, linker(fault), "--repair", "--save-plan=plan.toml")
    assert code == 0, errors
    assert f"repaired: iree-compile {ending} on main_dispatch_0_matmul" in errors
    [entry] = Plan.load("plan.toml").entries
    assert (entry.action, entry.only) == ("split", None)
    assert "xori" in entry.pattern.ends[1]
    with open("linked") as linked:
        # Two whole builds; the two kernels as they were; the two parts of the one that was split.
        assert sorted(len(line.split()) for line in linked) == [1, 1, 1, 1, 2, 3]


def test_failure_before_any_kernel_is_translated(inputs, cpu):
    """A matmul outside all dispatches stops the stream phase."""

    class NoRoots(Iree314):
        def decide_root(self, node):
            return refuse("no-roots", "no op is one")

        decide_leftover = decide_root

    model, flags, said = inputs / "marked_epilogue.mlir", ["--compile-to=stream", *cpu], []
    compile_model(model, flags, policy=NoRoots(), repair=True, diagnostics=said.append)
    assert "note: root: linalg.matmul" in said[0]
    assert "elementwise" not in "".join(said)


def test_no_partition_helps(command, inputs):
    code, errors = command(inputs / "no_lowering.mlir", "--repair", "--save-plan=plan.toml")
    assert code == 1
    assert "gpu.thread_id" in errors
    assert "no partition that helps" in errors
    with pytest.raises(FileNotFoundError):
        Plan.load("plan.toml")


def test_nothing_to_repair(ours, stock, inputs):
    model = inputs / "transposed_consumer.mlir"
    assert ours(model, "--repair") == stock(model)


@pytest.mark.parametrize(("repair", "seconds"), [(False, 1), (True, 0), (True, float("nan"))])
def test_wrong_timeout(repair, seconds):
    with pytest.raises(OptionError, match="--kernel-timeout"):
        compile_model(b"", repair=repair, kernel_timeout=seconds)


@pytest.mark.parametrize("needed", [{0}, {2, 3}, {0, 6}, {1, 4, 5}])
def test_no_undo_is_spare(needed):
    assert set(_without_spare(list(range(7)), needed.issubset)) == needed


def test_a_kernel_is_hung_by_its_cpu_time(build_of, inputs, cpu):
    build = build_of(inputs / "marked_epilogue.mlir", *cpu)
    with closing(Prober(build.settings)) as prober:
        first, second = prober.kernels(build.formation())
        assert prober.failure(first) is None
        prober.kernel_timeout = 0.001
        assert prober.failure(first) is None  # It is not compiled again.
        assert prober.failure(second).ending == "timed out"


@pytest.mark.parametrize("is_hung", [False, True])
def test_an_overdue_build_is_stopped_only_if_it_hangs(build_of, inputs, is_hung):
    model, limit = inputs / "marked_epilogue.mlir", {"timeout": 0, "is_hung": lambda _: is_hung}
    with pytest.raises(BuildError, match="timed out") if is_hung else nullcontext():
        assert build_of(model, "--compile-to=flow", **limit).module()
