"""`--profile`: times the kernels of each call."""

from collections.abc import Sequence

from iree_dispatch_py.compiler.worker import Receiver
from iree_dispatch_py.report.document import Report
from iree_dispatch_py.report.names import Names
from iree_dispatch_py.report.times import with_measured_times
from iree_dispatch_py.runtime import execution
from iree_dispatch_py.runtime.execution import Call
from iree_dispatch_py.runtime.profiles import Profile

_SECONDS = 0.5
_KERNELS_SHOWN = 5


def profile_calls(
    module: bytes, calls: Sequence[Call], report: Report, diagnostics: Receiver
) -> Report:
    """The report gets the times of the first call. If there are several, each gets a remark."""
    profiles = []
    for call in calls:
        (seconds, *_), profile = execution.sample(module, call, 1, _SECONDS, by_kernel=True)
        profiles.append(profile)
        if len(calls) > 1:
            diagnostics(_remark(call, seconds, profile, report))
    if len(calls) > 1:
        diagnostics(f"remark: the report has the times of {calls[0].name}\n")
    return with_measured_times(report, profiles[0], diagnostics)


def _remark(call: Call, seconds: float, profile: Profile, report: Report) -> str:
    names = Names(report.kernels)
    layers = {k.name: k.ops[0].nodes[0] for k in report.kernels if k.ops and k.ops[0].nodes}
    lines = [f"remark: {call.name} takes {seconds * 1e3:.3f} ms; its slowest kernels are"]
    for name, time in sorted(profile.seconds.items(), key=lambda each: -each[1])[:_KERNELS_SHOWN]:
        layer = f" of {layers[name]}" if name in layers else ""
        lines.append(f"{time * 1e3:12.3f} ms  {names.of_kernel(name)}{layer}")
    return "\n".join([*lines, ""])
