"""Puts the times of a profile into a report, if the two are of the same build."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from iree_dispatch_py.errors import OptionError, RunError
from iree_dispatch_py.report.document import Report
from iree_dispatch_py.runtime.profiles import KernelTime, Profile
from iree_dispatch_py.runtime.signature import ASYNC_SUFFIX

_NOT_LAUNCHED = KernelTime(0.0, 0)
_MOST_NAMED = 3


def with_times(report: Report, profile: Profile) -> Report:
    """A kernel that the call did not launch, such as an initializer's, took 0 seconds of it."""
    kernels = (
        replace(kernel, seconds=profile.kernels.get(kernel.name, _NOT_LAUNCHED).seconds)
        for kernel in report.kernels
    )
    return replace(report, kernels=tuple(kernels))


def with_measured_times(report: Report, profile: Profile, warn: Callable[[str], None]) -> Report:
    if report.kernels and not profile.kernels:
        raise RunError(
            "IREE timed no kernel: the call launches none, "
            "or this device does not support --dispatch_statistics"
        )
    if unknown := unknown_kernels(report, profile):
        warn(f"warning: the report lacks {listed(unknown)}, which also ran\n")
    return with_times(report, profile)


def unknown_kernels(report: Report, profile: Profile) -> list[str]:
    return sorted(profile.kernels.keys() - {kernel.name for kernel in report.kernels})


def with_recorded_times(
    report: Report, profile: Profile, diagnostics: Callable[[str], None]
) -> Report:
    """For a profile from elsewhere, which has only names and counts to show its build."""
    if unknown := unknown_kernels(report, profile):
        raise OptionError(
            f"the profile is of another build: this one has no kernel {listed(unknown)}; "
            "record it from a module with the same model, flags and policy"
        )
    places = {kernel.name: kernel.calls for kernel in report.kernels}
    if profile.function is None:
        runs = max(1, min(int(t.launches) // places[name] for name, t in profile.kernels.items()))
        if runs > 1:
            diagnostics(f"remark: from its launches, the profile is taken to hold {runs} calls\n")
        kernels = profile.kernels.items()
        profile = Profile({n: KernelTime(t.seconds / runs, t.launches / runs) for n, t in kernels})
    fewest = _launches_of(report, profile)
    if odd := [
        name
        for name, most in places.items()
        if not fewest[name] <= profile.kernels.get(name, _NOT_LAUNCHED).launches <= most
    ]:
        diagnostics(
            f"warning: the profile does not launch {listed(odd)} as often as this build does; "
            "unless a loop or a branch is the cause, it is of another build\n"
        )
    return with_times(report, profile)


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more


def _launches_of(report: Report, profile: Profile) -> Counter[str | None]:
    """The dispatches of the profiled function. For a bundle, that is the closest one."""
    candidates = [
        Counter(dispatch.kernel for dispatch in function.dispatches)
        for function in report.functions
        if profile.function in (None, function.name, function.name.removesuffix(ASYNC_SUFFIX))
    ]
    return max(candidates, key=lambda c: len(c.keys() & profile.kernels.keys()), default=Counter())
