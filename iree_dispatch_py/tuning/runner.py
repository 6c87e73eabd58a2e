"""Checks and times built candidates on this machine's device."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from iree_dispatch_py.compiler.calling import reading_export
from iree_dispatch_py.compiler.checking import Checker
from iree_dispatch_py.compiler.settings import Settings
from iree_dispatch_py.runtime import execution
from iree_dispatch_py.runtime.execution import Call
from iree_dispatch_py.tuning.candidates import Candidate, Sample

_PATIENCE, _MARGIN = 18, 30.0
"""A run has hung once it takes this many times the first one's time, and this many seconds."""
_LONG_CALL = 0.4
_SECONDS_PER_REPETITION = 0.05


class Runner:
    """Both methods raise if the module fails."""

    def __init__(
        self, call: Call, checker: Checker, settings: Settings, path: Callable[[Candidate], Path]
    ) -> None:
        # Reading a large module costs each process more than its calls. The user's flags win.
        self._call = replace(call, flags=("--module_mode=mmap", *call.flags))
        self._checker, self._settings, self._path = checker, settings, path
        self._limit = math.inf
        self._call_seconds: dict[Candidate, float] = {}

    def check(self, candidate: Candidate) -> str:
        _, start = self._checker.expected, time.monotonic()
        agreement = self._checker.check(self._path(candidate), self._call_of(candidate))
        if self._limit == math.inf:
            self._limit = _PATIENCE * (time.monotonic() - start) + _MARGIN
        return agreement

    def sample(self, candidate: Candidate, *, by_kernel: bool, warm_up: bool = True) -> Sample:
        """The quickest of a few repetitions: the first warms up, and noise only adds time."""
        repetitions = warm_up + (1 if self._call_seconds.get(candidate, 0) > _LONG_CALL else 2)
        module, call = self._path(candidate), self._call_of(candidate)
        times, profile = execution.sample(
            module, call, repetitions, _SECONDS_PER_REPETITION, by_kernel=by_kernel
        )
        self._call_seconds[candidate] = min(times)
        return Sample(min(times), profile.seconds)

    def _call_of(self, candidate: Candidate) -> Call:
        settings = self._settings.exporting_to(self._path(candidate).with_suffix(".irpa"))
        call = reading_export(self._call, settings)
        return replace(call, timeout=min(call.timeout or math.inf, self._limit))
