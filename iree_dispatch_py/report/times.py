"""Puts times into a report: those of a profile of the same build, and those of a baseline."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from iree_dispatch_py.bindings.locations import UNKNOWN
from iree_dispatch_py.errors import OptionError, RunError
from iree_dispatch_py.report.document import Report
from iree_dispatch_py.report.model import Kernel, KernelOp, PlacedOp
from iree_dispatch_py.report.traits import MATMUL, WINDOW
from iree_dispatch_py.runtime.profiles import KernelTime, Profile
from iree_dispatch_py.runtime.signature import ASYNC_SUFFIX

_NOT_LAUNCHED = KernelTime(0.0, 0)
_MOST_NAMED = 3
_Op = PlacedOp | KernelOp


def with_times(report: Report, seconds: Mapping[str, float]) -> Report:
    """A kernel that the call did not launch, such as an initializer's, took 0 seconds of it."""
    kernels = (replace(each, seconds=seconds.get(each.name, 0.0)) for each in report.kernels)
    return replace(report, kernels=tuple(kernels)) if seconds else report


def with_measured_times(report: Report, profile: Profile, warn: Callable[[str], None]) -> Report:
    if report.kernels and not profile.kernels:
        raise RunError(
            "IREE timed no kernel: the call launches none, "
            "or this device does not support --dispatch_statistics"
        )
    if unknown := unknown_kernels(report, profile):
        warn(f"warning: the report lacks {listed(unknown)}, which also ran\n")
    return replace(with_times(report, profile.seconds), call_seconds=profile.call_seconds)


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
    return replace(with_times(report, profile.seconds), call_seconds=profile.call_seconds)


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


def with_baseline(after: Report, before: Report) -> Report:
    """Flags such as im2col rewrite an op and keep only its origin, so that is what is matched.

    If several kernels now have ops of one origin, a matmul or convolution stands for it rather than
    the copy of its input, and otherwise the slowest.
    """

    def claim(launch: tuple[Kernel, Sequence[_Op], float]) -> tuple[bool, float]:
        return bool({MATMUL, WINDOW} & set(launch[0].traits)), launch[2]

    heirs: dict[object, str] = {}
    for kernel, ops, _ in sorted(_launches(after), key=claim):
        heirs |= dict.fromkeys(filter(None, map(_origin, ops)), kernel.name)
    seconds: dict[str, float] = defaultdict(float)
    for _, ops, time in _launches(before):
        if heir := next(filter(None, (heirs.get(_origin(op)) for op in ops)), None):
            seconds[heir] += time
    kernels = (replace(each, baseline_seconds=seconds.get(each.name)) for each in after.kernels)
    return replace(after, kernels=tuple(kernels))


def _launches(report: Report) -> Iterator[tuple[Kernel, Sequence[_Op], float]]:
    """Each with its ops, the root first, and its time. Those that no dispatch names are one."""
    ops_of: dict[str | None, list[Sequence[_Op]]] = defaultdict(list)
    for function in report.functions:
        for dispatch in function.dispatches:
            ops_of[dispatch.kernel].append((dispatch.root, *dispatch.ops))
    for kernel in report.kernels:
        launches = ops_of[kernel.name] or [kernel.ops]
        yield from ((kernel, ops, (kernel.seconds or 0) / len(launches)) for ops in launches)


def _origin(op: _Op) -> tuple[str, tuple[str, ...]] | None:
    return (op.location, op.nodes) if op.location != UNKNOWN else None
