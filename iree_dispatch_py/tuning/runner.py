"""Checks and times built candidates, on each of the user's calls."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean

from iree_dispatch_py.compiler.calling import reading_export
from iree_dispatch_py.compiler.checking import Checker
from iree_dispatch_py.compiler.settings import Settings
from iree_dispatch_py.runtime import execution
from iree_dispatch_py.runtime.execution import Call
from iree_dispatch_py.tuning.candidates import Candidate, Sample

_PATIENCE, _MARGIN = 18, 30.0
"""A run has hung once it takes this many times the first one's time, and this many seconds."""
_LONG_CALL, _VERY_LONG_CALL = 0.4, 3.0
"""Seconds. The first is timed only once, and the second also needs no call to warm up."""


class Runner:
    """Both methods raise if the module fails. There is a checker for each call."""

    def __init__(
        self,
        checkers: Sequence[Checker],
        settings: Settings,
        path: Callable[[Candidate], Path],
        seconds_per_repetition: float = 0.05,
    ) -> None:
        self._checkers, self._settings, self._path = checkers, settings, path
        self._limit, self._seconds = math.inf, seconds_per_repetition
        self._call_seconds: dict[tuple[Candidate, Checker], float] = {}

    def check(self, candidate: Candidate) -> list[str]:
        """A remark for each call."""
        _, start = [each.expected for each in self._checkers], time.monotonic()
        module = self._path(candidate)
        agreements = [c.check(module, self._call_of(candidate, c)) for c in self._checkers]
        if self._limit == math.inf:
            self._limit = _PATIENCE * (time.monotonic() - start) + _MARGIN
        return agreements

    def sample(self, candidate: Candidate, *, by_kernel: bool, warm_up: bool = True) -> Sample:
        """Each call has the same weight in the kernels' times, as it has in the geometric mean."""
        samples = [self._sample(candidate, each, by_kernel, warm_up) for each in self._checkers]
        mean = geometric_mean(times := tuple(each.seconds for each in samples))
        kernels: dict[str, float] = defaultdict(float)
        for sample in samples:
            for name, seconds in sample.kernels.items():
                kernels[name] += seconds * mean / sample.seconds / len(samples)
        return Sample(mean, dict(kernels), times)

    def _sample(
        self, candidate: Candidate, checker: Checker, by_kernel: bool, warm_up: bool
    ) -> Sample:
        """The quickest of a few repetitions: the first warms up, and noise only adds time."""
        seconds = self._call_seconds.get((candidate, checker), 0)
        repetitions = 1 if seconds > _VERY_LONG_CALL else warm_up + 2 - (seconds > _LONG_CALL)
        module, call = self._path(candidate), self._call_of(candidate, checker)
        times, profile = execution.sample(
            module, call, repetitions, self._seconds, by_kernel=by_kernel
        )
        self._call_seconds[candidate, checker] = min(times)
        return Sample(min(times), profile.seconds)

    def _call_of(self, candidate: Candidate, checker: Checker) -> Call:
        settings = self._settings.exporting_to(self._path(candidate).with_suffix(".irpa"))
        call = reading_export(checker.call, settings)
        # Reading a large module costs each process more than its calls. The user's flags win.
        flags = "--module_mode=mmap", *call.flags
        return replace(call, flags=flags, timeout=min(call.timeout or math.inf, self._limit))
