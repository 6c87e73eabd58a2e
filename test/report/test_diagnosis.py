"""From a kernel's traits, its time and the machine's limits to a cause and a step."""

from dataclasses import replace

import pytest
from made_up_reports import LIMITS, diagnosed

from iree_dispatch_py.report.diagnosis import Circumstances, with_advice
from iree_dispatch_py.report.document import Report
from iree_dispatch_py.report.limits import measure_limits
from iree_dispatch_py.report.model import Copy, Kernel, KernelOp
from iree_dispatch_py.report.names import Names
from iree_dispatch_py.report.next_steps import next_steps
from iree_dispatch_py.report.times import with_baseline

OP = KernelOp("op", "here")
REWRITABLE = {"optimizable": {"here"}}
TUNE, LITTLE = "Try iree-dispatch-tune.", "Little is to be had."


def advised(traits, gflops, known=(), **fields):
    kernel = Kernel("k", 1, gflops * 10**6, 1000, 1e-3, ops=(OP,), traits=tuple(traits.split()))
    report = Report((), (replace(kernel, **fields),), limits=LIMITS)
    return with_advice(report, Circumstances(**dict(known))).kernels[0]


@pytest.mark.parametrize(
    ("traits", "gflops", "known", "cause", "step"),
    [
        ("matmul", 30, REWRITABLE, "data tiling is off", "Build with --optimize."),
        ("matmul", 30, {}, "data tiling is off", TUNE),
        ("matmul split-loops", 30, {"has_data_tiling": True}, "one loop each", TUNE),
        ("matmul", 75, {}, "near this machine's limit", LITTLE),
        ("matmul", 75, REWRITABLE, "data tiling is off", "Build with --optimize."),
        ("matmul", 95, REWRITABLE, "near this machine's limit", LITTLE),
        ("matmul f64", 45, {}, "near this machine's limit", LITTLE),
        ("matmul integer-products", 75, {}, "widens its integers", TUNE),
        ("matmul", 10, {"is_for_older_cpu": True}, "narrower vectors", "target-cpu=host."),
        ("window channels-first", 2, REWRITABLE, "channels first", "Build with --optimize."),
        ("gather", 4, {}, "not vectorised", "a rewrite of your own (--rewrite) can."),
        ("slow-math", 4, REWRITABLE, "slow function", TUNE),
    ],
)
def test_a_cause_and_a_step(traits, gflops, known, cause, step):
    advice = advised(traits, gflops, known).advice
    assert cause in advice.cause and advice.step.endswith(step)
    assert all(word in advice.step for word in (*advice.flags, advice.command or ""))


def test_the_limit_of_memory_depends_on_how_much_is_moved():
    assert advised("", 0, bytes=10**6).of_limit == pytest.approx(0.02)
    assert advised("", 0, bytes=5 * 10**6).of_limit == pytest.approx(0.5)


def test_a_quick_copy_is_still_a_copy():
    assert advised("copy", 0, bytes=10**7).advice.cause == "It only copies data."


def test_assumed_work_is_not_held_against_the_limit():
    kernel = advised("matmul", 95, dynamic=True)
    assert (kernel.of_limit, kernel.advice.step) == (None, TUNE)


@pytest.mark.parametrize(
    ("cached", "flags"), [(0.02, ("--device_allocator=caching",)), (0.049, ())]
)
def test_time_outside_the_kernels_comes_first_if_it_is_most(cached, flags):
    report = diagnosed(call_seconds=0.05, copies=(Copy(OP, 2048, False),))
    first = next_steps(with_advice(report, Circumstances(seconds_with_caching=cached)))[0]
    assert (first.share, first.advice.flags) == (pytest.approx(0.8), flags)
    assert first.advice.cause.endswith("copies 2.0 KiB of its arguments, at here.")


def test_five_kernels_fit_a_screen():
    report = diagnosed(call_seconds=0.011)
    many = tuple(replace(report.kernels[1], name=f"main_dispatch_{n}_matmul") for n in range(40))
    lines = replace(report, kernels=many).to_text(top=5).splitlines()
    assert len(lines) <= 24 and max(map(len, lines)) <= 100


def test_a_convolution_keeps_its_time_before_tuning_though_its_padding_is_slower():
    conv = Kernel("conv", 1, 0, 0, 1.0, ops=(OP,), traits=("window",))
    pad = replace(conv, name="pad", seconds=2.0, traits=("gather",))
    after = with_baseline(Report((), (conv, pad)), Report((), (replace(conv, seconds=9.0),)))
    assert [kernel.baseline_seconds for kernel in after.kernels] == [9.0, None]


def test_a_name_keeps_its_function_only_where_it_must():
    full = ["main_dispatch_0_a", "main_dispatch_1_a", "_initializer_3_dispatch_0_b", "_encoding_0"]
    names = Names(Kernel(name, 1, 0, 0) for name in full)
    short = ["main_dispatch_0", "dispatch_1", "_initializer_3_dispatch_0", "_encoding_0"]
    assert list(map(names.of_kernel, full)) == short


def test_only_a_cpu_has_limits():
    assert measure_limits(["--device=vulkan"]) is None
    limits = measure_limits(["--device=local-sync"])
    assert limits.threads == 1 and limits.flops_per_second > 0
    assert [rate > 0 for _, rate in limits.bytes_per_second] == [True] * 3
