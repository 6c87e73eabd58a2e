"""Builds candidates through an executor. A job and its result pickle, so any executor will do."""

import hashlib
import math
import pickle
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import cloudpickle
import loky

from iree_dispatch_py.compiler.build import Build
from iree_dispatch_py.compiler.optimizing import optimized
from iree_dispatch_py.errors import CompileError, DispatchError, PlanError
from iree_dispatch_py.report.document import Report
from iree_dispatch_py.tuning.candidates import Built, Candidate, Failed, Outcome
from iree_dispatch_py.tuning.choices import alternatives

_PATIENCE, _MARGIN = 6, 60.0
"""A build has hung once it takes this many times the first one's time, and this many seconds."""

_Product = tuple[Outcome, bytes, bytes]
"""With the module, and the parameters that it has exported."""


class Workers:
    """The user's executor, or else a process for each core. `tick` is called while builds run."""

    def __init__(self, executor: Executor | None, tick: Callable[[], None]) -> None:
        self.executor, self.tick = executor, tick
        self._pool: Executor | None = None

    def submit(
        self, template: bytes, candidate: Candidate, timeout: float | None
    ) -> Future[_Product]:
        executor = self.executor or self._pool
        if executor is None:
            ignoring_ctrl_c = {
                "initializer": signal.signal,
                "initargs": (signal.SIGINT, signal.SIG_IGN),
            }
            executor = self._pool = loky.ProcessPoolExecutor(loky.cpu_count(), **ignoring_ctrl_c)
        return executor.submit(build_candidate, template, candidate, timeout)

    def abandon(self, futures: Collection[Future[_Product]]) -> None:
        """No build of ours goes on, since it would disturb the timing."""
        if self.executor:  # Our own pool logs an error if a job is cancelled.
            for each in futures:
                each.cancel()
        elif futures:
            self.close()

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(kill_workers=True)  # type: ignore[call-arg]
            self._pool = None


class Builder:
    """Each candidate is `template` with its plan."""

    def __init__(
        self, template: Build, folder: Path, workers: Workers, limit: float = math.inf
    ) -> None:
        self.template, self.folder, self.workers = template, folder, workers
        self.limit = limit
        """The seconds after which a build has hung. By default the first build sets it."""
        self._paths: dict[Candidate, Path] = {}
        for each in (*template.extensions.rewrites, *template.extensions.schedulers):
            if not (module := type(each).__module__).startswith("iree_dispatch_py."):
                cloudpickle.register_pickle_by_value(sys.modules[module])
        if workers.executor is not None:  # Its workers need share no files.
            template = replace(
                template, model=Path(str(template.model)).read_bytes(), checkpoints=None
            )
        self._template: bytes = cloudpickle.dumps(template)

    def path(self, candidate: Candidate) -> Path:
        """Of its module. Exported parameters lie beside it, with the suffix `.irpa`."""
        return self._paths.setdefault(candidate, self.folder / f"{len(self._paths)}.vmfb")

    def discard(self, candidate: Candidate) -> None:
        for suffix in ".vmfb", ".irpa":
            self.path(candidate).with_suffix(suffix).unlink(missing_ok=True)

    def build(self, candidates: Sequence[Candidate], seconds: float) -> dict[Candidate, Outcome]:
        """Leaves out those that are not done after `seconds`, but waits for the first ever."""
        start, outcomes = time.monotonic(), dict[Candidate, Outcome]()
        awaited = candidates[0] if self.limit == math.inf else None
        with ExitStack() as stack:
            pending: dict[Future[_Product], Candidate] = {}
            stack.callback(self.workers.abandon, pending)
            for each in candidates:
                self.path(each)  # So that the names do not depend on which build ends first.
                timeout = (
                    None if each == awaited or seconds == math.inf else min(seconds, self.limit)
                )
                pending[self.workers.submit(self._template, each, timeout)] = each
            while pending:
                self.workers.tick()
                done = wait(pending, timeout=1, return_when=FIRST_COMPLETED).done
                elapsed = time.monotonic() - start
                for future in done:
                    outcome = self._receive(each := pending.pop(future), future)
                    if each == awaited:
                        self.limit = _PATIENCE * elapsed + _MARGIN
                    if elapsed < seconds or each == awaited or isinstance(outcome, Built):
                        outcomes[each] = outcome  # A later failure may be the budget's doing.
                if awaited not in pending.values() and elapsed > seconds:
                    break
                if elapsed > self.limit * len(candidates):
                    return outcomes | dict.fromkeys(
                        pending.values(), Failed("the build timed out", lasting=False)
                    )
        return outcomes

    def _receive(self, candidate: Candidate, future: Future[_Product]) -> Outcome:
        try:
            outcome, module, parameters = future.result()
        except DispatchError:
            raise
        except Exception as error:  # Each executor has its own for a worker that has died.
            self.workers.close()  # Our own pool takes no more jobs then.
            return Failed(f"the build did not end: {error!r}", lasting=False)
        for suffix, content in (".vmfb", module), (".irpa", parameters):
            if content:
                self.path(candidate).with_suffix(suffix).write_bytes(content)
        return outcome


def build_candidate(template: bytes, candidate: Candidate, timeout: float | None) -> _Product:
    build: Build = pickle.loads(template)
    build.plan, build.timeout = candidate.plan, timeout
    build = optimized(build) if candidate.optimizes else build
    with tempfile.TemporaryDirectory(prefix="iree-dispatch-") as folder:
        files = Path(folder, "module"), Path(folder, "parameters.irpa")
        build.settings = build.settings.exporting_to(files[1])
        try:
            with files[0].open("wb") as output:
                build.run(output)
        except (PlanError, CompileError) as error:
            return Failed(error.message), b"", b""
        module, parameters = (each.read_bytes() if each.exists() else b"" for each in files)
    found = build.findings
    assert found.plan
    digest, report = hashlib.sha256(module).hexdigest(), found.report or Report(())
    return Built(digest, found.plan, report, tuple(alternatives(found))), module, parameters
