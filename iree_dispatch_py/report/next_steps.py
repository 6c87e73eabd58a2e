"""What opens a measured report: where a call's time goes, the tuning, and what to do next."""

from typing import NamedTuple

from iree_dispatch_py.report.document import Report
from iree_dispatch_py.report.model import Advice, Kernel, Limits, Tuning
from iree_dispatch_py.report.summary import format_seconds, grouped, outside_seconds, ranked

_WORTH_A_STEP = 0.05
"""Of a call's time."""


class NextStep(NamedTuple):
    advice: Advice
    kernels: list[Kernel]
    """Slowest first. There are none if it concerns the time outside them."""
    share: float
    """Of a call's time."""

    @property
    def text(self) -> str:
        if not self.kernels:
            return (
                f"{self.advice.step} That concerns the {self.share:.0%} of a call outside kernels."
            )
        count = f"{len(self.kernels)} kernels" if len(self.kernels) > 1 else "1 kernel"
        return f"{self.advice.step} That concerns {count}, with {self.share:.0%} of a call."


def next_steps(report: Report) -> list[NextStep]:
    """Each once, the one that concerns the most time first."""
    outside = outside_seconds(report) or 0
    total = outside + sum(kernel.seconds or 0 for kernel in report.kernels)
    advised = [(kernel, kernel.advice) for kernel in ranked(report.kernels) if kernel.advice]
    steps = [
        NextStep(group[0][1], [k for k, _ in group], sum(k.seconds or 0 for k, _ in group) / total)
        for group in grouped(advised, lambda pair: pair[1].step)
    ]
    if report.outside_advice and total:
        steps.append(NextStep(report.outside_advice, [], outside / total))
    worthwhile = (step for step in steps if step.share >= _WORTH_A_STEP)
    return sorted(worthwhile, key=lambda step: -step.share)


def call_in_words(report: Report) -> str:
    inside = format_seconds(sum(kernel.seconds or 0 for kernel in report.kernels))
    if report.call_seconds is None:
        return f"The kernels take {inside} in one call."
    call = f"One call takes {format_seconds(report.call_seconds)}"
    if outside := outside_seconds(report):
        return f"{call}: {inside} in kernels and {format_seconds(outside)} outside them."
    return f"{call}. Timed one by one, its kernels add up to {inside}."


def limits_in_words(limits: Limits) -> str:
    rates = [rate / 1e9 for _, rate in limits.bytes_per_second]
    threads = "1 thread" if limits.threads == 1 else f"{limits.threads} threads"
    return (
        f"This machine's limit on {threads} is {limits.flops_per_second / 1e9:.0f} GFLOP/s, "
        f"and {min(rates):.0f} GB/s (memory) to {max(rates):.0f} GB/s (cache)."
    )


def tuning_in_words(tuning: Tuning) -> str:
    call, (low, high) = format_seconds(tuning.seconds), tuning.interval
    outcome = (
        f"Nothing beat the baseline by more than the noise, so it stays, at {call} a call."
        if tuning.baseline_stayed
        else f"Tuning made it {tuning.speedup:.2f} times as quick "
        f"({low:.2f} to {high:.2f} with 95% confidence), at {call} a call."
    )
    return outcome if tuning.finished else f"{outcome} The search was cut short."
