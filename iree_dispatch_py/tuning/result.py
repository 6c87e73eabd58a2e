"""What a tuning gives."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from iree_dispatch_py.bindings.locations import UNKNOWN
from iree_dispatch_py.plans.plan import Plan
from iree_dispatch_py.report.document import Report
from iree_dispatch_py.report.model import Kernel, KernelOp, PlacedOp
from iree_dispatch_py.tuning.candidates import Sample

_Op = PlacedOp | KernelOp


@dataclass(frozen=True, kw_only=True)
class TuneResult:
    """If nothing has won, the module and the plan are the baseline's, and the speed-up is 1."""

    module: bytes = field(repr=False)
    plan: Plan
    """`compile_model` builds the module again from this and the same flags."""
    report: Report = field(repr=False)
    """Of the module, with the time of each kernel, and that of its work in the baseline."""
    seconds: float
    """Of one call: the median of the final race."""
    speedup: float
    """The median of the final race's ratios."""
    interval: tuple[float, float]
    """The true speed-up lies in it with 95% confidence."""
    gains: tuple[tuple[str, float], ...]
    """Each accepted change, with the factor that the search measured for it."""
    finished: bool
    """False if the budget or an interruption ended the search. Another run then resumes it."""
    left_out: tuple[tuple[str, float], ...] = ()
    """The other model-wide choices that were timed, each with its factor on the best until then."""

    def to_text(self) -> str:
        """What the command prints."""
        lines = [f"{_factor(factor):>8}  {title}" for title, factor in self.gains]
        if self.left_out:
            others = (f"{title} ({factor:.2f}x)" for title, factor in self.left_out)
            lines.append(f"timed and left out: {', '.join(others)}")
        call = f"{milliseconds(self.seconds)} a call"
        if self.gains:
            low, high = self.interval
            lines.insert(0, "    gain  change, as the search roughly measured it")
            lines.append(
                f"{self.speedup:.2f} times as quick as the baseline "
                f"({low:.2f} to {high:.2f} with 95% confidence): {call}"
            )
        else:
            lines.append(f"nothing beat the baseline by more than the noise, so it stays: {call}")
            lines.append("other work on this machine can hide a gain; a new --cache measures again")
        if not self.finished:
            lines.append("the search was cut short; run it again to resume, or raise the budget")
        return "".join(f"{line}\n" for line in lines)


def _factor(factor: float) -> str:
    return f"{factor:.{2 if factor >= 1.1 else 3}f}x"


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1e3:,.0f} ms" if seconds >= 0.1 else f"{seconds * 1e3:.3g} ms"


def _timed(report: Report, sample: Sample) -> Report:
    kernels = (replace(k, seconds=sample.kernels.get(k.name, 0.0)) for k in report.kernels)
    return replace(report, kernels=tuple(kernels)) if sample.kernels else report


def before_and_after(builds: Sequence[tuple[Report, Sample]]) -> Report:
    """The last build's report, in which each kernel also has the time of its work in the first.

    Flags such as im2col rewrite an op and keep only its origin, so that is what is matched.
    If several kernels now have ops of one origin, the slowest stands for it.
    """
    before, after = _timed(*builds[0]), _timed(*builds[-1])
    if len(builds) == 1:
        return after
    heirs: dict[object, str] = {}
    for kernel, ops, _ in sorted(_launches(after), key=lambda launch: launch[2]):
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
