"""Times two compiled modules in turns, to tell a slowdown from noise."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import median

from iree_dispatch_py.report.summary import format_seconds
from iree_dispatch_py.runtime.intervals import bounds

_LOOKS = (8, 16, 32, 64)
"""The rounds after which the race is judged."""
_RISK = 0.025 / len(_LOOKS)
"""On each side, and shared among the looks, so that the interval holds 95 times in 100."""


@dataclass(frozen=True)
class Race:
    """Slowdowns are in percent, and negative if the new module is quicker."""

    old: float
    new: float
    """The median seconds of a call."""
    slowdown: float
    least: float
    most: float
    rounds: int

    def to_text(self) -> str:
        return (
            f"old {format_seconds(self.old)}, new {format_seconds(self.new)}: {self.slowdown:+.1f}%"
            f" (between {self.least:+.1f}% and {self.most:+.1f}%, after {self.rounds} rounds)"
        )


def race(time_old: Callable[[], float], time_new: Callable[[], float], limit: float) -> Race:
    """It goes on until the slowdown is clearly above or below `limit`, or for the most rounds.

    A machine's speed drifts, so only the two times of one round are compared.
    """
    old, new = list[float](), list[float]()
    for rounds in _LOOKS:
        while len(old) < rounds:
            for times, time in ((old, time_old), (new, time_new))[:: -1 if len(old) % 2 else 1]:
                times.append(time())
        slowdowns = [100 * (b / a - 1) for a, b in zip(old, new, strict=True)]
        least, most = bounds(slowdowns, _RISK)
        if not least <= limit < most:
            break
    return Race(median(old), median(new), median(slowdowns), least, most, len(old))
