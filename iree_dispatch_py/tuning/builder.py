"""Builds candidates through an executor. A job and its result pickle, so any executor will do."""

import hashlib
import math
import pickle
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

import cloudpickle
import loky

from iree_dispatch_py.bindings.locations import SourcePosition
from iree_dispatch_py.compiler.build import Build
from iree_dispatch_py.compiler.failures.failure import BuildError
from iree_dispatch_py.compiler.optimizing import optimized
from iree_dispatch_py.errors import CompileError, DispatchError, PlanError
from iree_dispatch_py.report.document import Report
from iree_dispatch_py.tuning.candidates import Built, Candidate, Change, Failed, Outcome
from iree_dispatch_py.tuning.changes import (
    partition_changes,
    schedule_changes,
    variant_choices,
    with_effect,
)
from iree_dispatch_py.tuning.costs import kernels_by_ops, ops_located_in

_PATIENCE, _MARGIN = 6, 60.0
"""A build has hung once it takes this many times the first one's time, and this many seconds."""

_Product = tuple[Outcome, bytes, bytes]
"""With the module, and the parameters that it has exported."""


class Builder:
    """Each candidate is `template` with its plan. Without an `executor`, it uses all cores."""

    def __init__(
        self, template: Build, folder: Path, executor: Executor | None, tick: Callable[[], None]
    ) -> None:
        self._folder, self._executor, self._tick = folder, executor, tick
        self._limit = math.inf
        self._paths: dict[Candidate, Path] = {}
        for each in (*template.extensions.rewrites, *template.extensions.schedulers):
            if not (module := type(each).__module__).startswith("iree_dispatch_py."):
                cloudpickle.register_pickle_by_value(sys.modules[module])
        if executor is not None:  # Its workers need share no files.
            template = replace(
                template, model=Path(str(template.model)).read_bytes(), checkpoints=None
            )
        self._template: bytes = cloudpickle.dumps(template)

    def path(self, candidate: Candidate) -> Path:
        """Of its module. Exported parameters lie beside it, with the suffix `.irpa`."""
        return self._paths.setdefault(candidate, self._folder / f"{len(self._paths)}.vmfb")

    def discard(self, candidate: Candidate) -> None:
        for suffix in ".vmfb", ".irpa":
            self.path(candidate).with_suffix(suffix).unlink(missing_ok=True)

    def build(self, candidates: Sequence[Candidate], seconds: float) -> dict[Candidate, Outcome]:
        """Leaves out those that are not done after `seconds`, but waits for the first ever."""
        start, outcomes = time.monotonic(), dict[Candidate, Outcome]()
        awaited = candidates[0] if self._limit == math.inf else None
        with ExitStack() as stack:
            executor, pending = self._executor or _local_pool(len(candidates), stack), {}
            for each in candidates:
                self.path(each)  # So that the names do not depend on which build ends first.
                timeout = (
                    None if each == awaited or seconds == math.inf else min(seconds, self._limit)
                )
                pending[
                    future := executor.submit(build_candidate, self._template, each, timeout)
                ] = each
                if self._executor:  # Our own pool logs an error if a job is cancelled.
                    stack.callback(future.cancel)
            while pending:
                self._tick()
                done = wait(pending, timeout=1, return_when=FIRST_COMPLETED).done
                elapsed = time.monotonic() - start
                for future in done:
                    outcome = self._receive(each := pending.pop(future), future)
                    if each == awaited:
                        self._limit = _PATIENCE * elapsed + _MARGIN
                    if elapsed < seconds or each == awaited or isinstance(outcome, Built):
                        outcomes[each] = outcome  # A later failure may be the budget's doing.
                if awaited not in pending.values() and elapsed > seconds:
                    break
                if elapsed > self._limit * len(candidates):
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
            return Failed(f"the build did not end: {error!r}", lasting=False)
        for suffix, content in (".vmfb", module), (".irpa", parameters):
            if content:
                self.path(candidate).with_suffix(suffix).write_bytes(content)
        return outcome


def _local_pool(jobs: int, stack: ExitStack) -> Executor:
    """No build outlives the stack."""
    pool: Executor = loky.ProcessPoolExecutor(
        min(jobs, loky.cpu_count()),
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_IGN),
    )
    stack.callback(partial(pool.shutdown, kill_workers=True))  # type: ignore[call-arg]
    return pool


def build_candidate(template: bytes, candidate: Candidate, timeout: float | None) -> _Product:
    build: Build = pickle.loads(template)
    plan, changes = candidate.plan, list[Change]()
    # An error gives the line of its entry, which then tells the change.
    owners = [change.ops for change in candidate.changes for _ in change.entries]
    owners[:0] = [frozenset()] * (len(plan.entries) - len(owners))
    numbered = (
        replace(e, source=SourcePosition("plan", n, 1)) for n, e in enumerate(plan.entries, 1)
    )
    build.plan, build.timeout = replace(plan, entries=tuple(numbered)), timeout
    build.partitions = lambda found: changes.extend(partition_changes(found, plan.entries))
    build = optimized(build) if candidate.optimizes else build
    with tempfile.TemporaryDirectory(prefix="iree-dispatch-") as folder:
        files = Path(folder, "module"), Path(folder, "parameters.irpa")
        build.settings = build.settings.exporting_to(files[1])
        try:
            with files[0].open("wb") as output:
                build.run(output)
        except PlanError as error:
            at_fault = owners[error.position[1] - 1] if error.position else frozenset()
            return Failed(error.message, at_fault), b"", b""
        except CompileError as error:
            report = build.findings.report or Report(())
            names = error.kernels if isinstance(error, BuildError) else ()
            blamed = (ops for ops, kernel in kernels_by_ops(report).items() if kernel.name in names)
            suspects = ops_located_in(error.message, report)
            return Failed(error.message, frozenset().union(*blamed), suspects=suspects), b"", b""
        module, parameters = (each.read_bytes() if each.exists() else b"" for each in files)
    found = build.findings
    assert found.plan and found.report
    changes = [
        *with_effect(changes, found.report),
        *schedule_changes(found.scheduled, found.report),
    ]
    digest, choices = (
        hashlib.sha256(module).hexdigest(),
        tuple(variant_choices(found.rewritten, found.report)),
    )
    return Built(digest, found.plan, found.report, choices, tuple(changes)), module, parameters
