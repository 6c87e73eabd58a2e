"""Builds through an executor, and checks and times on this machine's device."""

import math
import signal
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import loky

from iree_dispatch_py.compiler.source import STDIN
from iree_dispatch_py.compiler.trial import Trial
from iree_dispatch_py.errors import CheckError, CompileError, DispatchError, RunError
from iree_dispatch_py.runtime import execution
from iree_dispatch_py.runtime.execution import Call
from iree_dispatch_py.tuning.building import Job, build
from iree_dispatch_py.tuning.cache import Cache
from iree_dispatch_py.tuning.candidates import Built, Candidate, Failed, Outcome, Sample

_PATIENCE = 6
"""A build or a run has hung once it takes this many times the baseline's time, and a margin."""
_MARGINS = {"build": 60.0, "run": 10.0}
_LONG_CALL = 0.4
_SECONDS_PER_REPETITION = 0.05


class IreeMachine:
    """Keeps its modules in `folder`. Without an `executor`, it builds on all local cores."""

    def __init__(
        self,
        trial: Trial,
        baseline: Candidate,
        cache: Cache,
        folder: Path,
        executor: Executor | None,
        tick: Callable[[], None],
    ) -> None:
        # Reading a large module costs each process more than its calls. The user's flags win.
        flags = ("--module_mode=mmap", *trial.call.flags)
        self._trial = replace(trial, call=replace(trial.call, flags=flags))
        self._baseline = baseline
        self._cache = cache
        self._folder = folder
        self._executor = executor
        self._tick = tick
        self._modules: dict[Candidate, Path] = {}
        self._passed: set[Candidate] = set()
        """Those that this run has built and checked."""
        self._call_seconds: dict[Candidate, float] = {}

    def now(self) -> float:
        return time.monotonic()

    def build(
        self, candidates: Sequence[Candidate], known: frozenset[str], seconds: float
    ) -> dict[Candidate, Outcome]:
        start, outcomes = self.now(), dict[Candidate, Outcome]()
        with self._executor_for(len(candidates)) as (executor, model):
            jobs = (self._job(each, known, seconds) for each in candidates)
            pending = {executor.submit(build, job, model): job.candidate for job in jobs}
            try:
                while pending:
                    self._tick()
                    done = wait(pending, timeout=1, return_when=FIRST_COMPLETED).done
                    elapsed = self.now() - start
                    for future in done:
                        each = pending.pop(future)
                        outcome = self._receive(each, future, elapsed)
                        if elapsed < seconds or not isinstance(outcome, Failed):
                            outcomes[each] = outcome  # A later failure may be the budget's doing.
                    if self._baseline in pending.values():
                        continue
                    if elapsed > seconds:
                        break
                    if elapsed > self._limit("build") * len(candidates):
                        outcomes |= dict.fromkeys(pending.values(), Failed("the build timed out"))
                        break
            finally:
                # Our own pool ends its jobs at shutdown, and logs an error if one is cancelled.
                if executor is self._executor:
                    for future in pending:
                        future.cancel()
        return {c: self._checked(c, outcomes[c]) for c in candidates if c in outcomes}

    def path(self, candidate: Candidate) -> Path:
        return self._modules.setdefault(candidate, self._folder / f"{len(self._modules)}.vmfb")

    def weights(self, candidate: Candidate) -> Path:
        """The parameters that its build has exported, if any."""
        return self.path(candidate).with_suffix(".irpa")

    def has_module(self, candidate: Candidate) -> bool:
        return candidate in self._passed

    def keep_only(self, candidates: Collection[Candidate]) -> None:
        self._passed.intersection_update(candidates)
        for each in self._modules.keys() - self._passed:
            self.path(each).unlink(missing_ok=True)
            self.weights(each).unlink(missing_ok=True)

    def sample(self, candidate: Candidate, *, by_kernel: bool, warm_up: bool = True) -> Sample:
        """The quickest of a few repetitions: the first warms up, and noise only adds time."""
        repetitions = warm_up + (1 if self._call_seconds.get(candidate, 0) > _LONG_CALL else 2)
        try:
            times, profile = execution.sample(
                self.path(candidate),
                self._call_of(candidate),
                repetitions,
                _SECONDS_PER_REPETITION,
                by_kernel=by_kernel,
            )
        except RunError:
            if candidate == self._baseline:
                raise
            return Sample(math.inf)
        self._call_seconds[candidate] = min(times)
        return Sample(min(times), {name: each.seconds for name, each in profile.kernels.items()})

    @contextmanager
    def _executor_for(self, jobs: int) -> Iterator[tuple[Executor, str | bytes]]:
        """The executor and the model to give it. No local build outlives the `with` statement."""
        if self._executor is not None:
            yield self._executor, Path(self._trial.path).read_bytes()
            return
        pool = loky.ProcessPoolExecutor(
            min(jobs, loky.cpu_count()),
            initializer=signal.signal,
            initargs=(signal.SIGINT, signal.SIG_IGN),
        )
        try:
            yield pool, self._trial.path
        finally:
            pool.shutdown(kill_workers=True)

    def _job(self, candidate: Candidate, known: frozenset[str], seconds: float) -> Job:
        name = STDIN if isinstance(self._trial.model, bytes) else self._trial.path
        limit = math.inf if candidate == self._baseline else min(seconds, self._limit("build"))
        return Job(name, self._trial.flags, candidate, known, limit if limit < math.inf else None)

    def _receive(
        self, candidate: Candidate, future: Future[tuple[Outcome, bytes, bytes]], seconds: float
    ) -> Outcome:
        try:
            outcome, module, weights = future.result()
        except Exception as error:  # Each executor has its own for a worker that has died.
            if candidate == self._baseline and isinstance(error, DispatchError):
                raise
            outcome = Failed(f"the build did not end: {error!r}", lasting=False)
        if isinstance(outcome, Built):
            self.path(candidate).write_bytes(module)
            if weights:
                self.weights(candidate).write_bytes(weights)
        if candidate == self._baseline:
            if isinstance(outcome, Failed):
                raise CompileError(outcome.message)
            self._cache.put("build", seconds)
        return outcome

    def _checked(self, candidate: Candidate, outcome: Outcome) -> Outcome:
        if not isinstance(outcome, Built):
            return outcome
        _, start = self._trial.expected, self.now()
        try:
            agreement = self._trial.check(self.path(candidate), self._call_of(candidate))
        except (CheckError, RunError) as error:
            if candidate == self._baseline:
                raise
            self.path(candidate).unlink()
            return Failed(error.message)
        if candidate == self._baseline:
            self._cache.put("run", self.now() - start)
        self._passed.add(candidate)
        return replace(outcome, agreement=agreement)

    def _call_of(self, candidate: Candidate) -> Call:
        weights = self.weights(candidate)
        call = self._trial.call_of(weights) if weights.exists() else self._trial.call
        if candidate == self._baseline:
            return call
        return replace(call, timeout=min(call.timeout or math.inf, 3 * self._limit("run")))

    def _limit(self, activity: str) -> float:
        seconds: float = self._cache.get(activity) or math.inf
        return _PATIENCE * seconds + _MARGINS[activity]
