"""What a tuning gives."""

from dataclasses import dataclass, field

from iree_dispatch_py.plans.plan import Plan
from iree_dispatch_py.report.document import Report
from iree_dispatch_py.report.model import Trial, Tuning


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

    @property
    def tuning(self) -> Tuning:
        """What the report says of it."""
        return Tuning(
            seconds=self.seconds,
            speedup=self.speedup,
            interval=self.interval,
            kept=tuple(Trial(*each) for each in self.gains),
            left_out=tuple(Trial(*each) for each in self.left_out),
            baseline_stayed=not self.gains,
            finished=self.finished,
        )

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
        elif not (self.left_out or self.finished):
            lines.append(f"no other build was timed to the end, so the baseline stays: {call}")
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
