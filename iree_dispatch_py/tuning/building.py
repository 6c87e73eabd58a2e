"""The build of one candidate. A job and its result pickle, so any executor can run it."""

import hashlib
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from iree_dispatch_py.bindings.locations import SourcePosition
from iree_dispatch_py.compiler.compilation import Compilation
from iree_dispatch_py.compiler.failures.failure import BuildError
from iree_dispatch_py.compiler.flags import Flags
from iree_dispatch_py.compiler.our_passes import Formation
from iree_dispatch_py.compiler.pass_list import Step
from iree_dispatch_py.compiler.plan_settings import with_plan_flags
from iree_dispatch_py.compiler.source import Source
from iree_dispatch_py.compiler.survey import survey, with_stream_kernels
from iree_dispatch_py.compiler.worker import Worker
from iree_dispatch_py.errors import CompileError, PlanError
from iree_dispatch_py.fusion.partition import Partition
from iree_dispatch_py.iree_flags import CPU_LOOP_FLAGS, CPU_REASSOCIATION
from iree_dispatch_py.plans.entries import Action
from iree_dispatch_py.plans.plan import following
from iree_dispatch_py.report.document import Report
from iree_dispatch_py.tuning.candidates import (
    Built,
    Candidate,
    Change,
    Duplicate,
    Failed,
    Op,
    Outcome,
)
from iree_dispatch_py.tuning.changes import list_changes
from iree_dispatch_py.tuning.costs import is_tiled, kernels_by_ops


@dataclass(frozen=True)
class Job:
    name: str
    """What the model's locations call it."""
    flags: Flags
    candidate: Candidate
    known: frozenset[str]
    """The fingerprints that need no second build."""
    timeout: float | None


def build(job: Job, model: str | bytes) -> tuple[Outcome, bytes, bytes]:
    """What `iree-dispatch-compile --plan` does. `model` is a path, or the content of the file.

    Gives the module, and the parameters that it has exported.
    """
    with tempfile.TemporaryDirectory(prefix="iree-dispatch-") as folder:
        weights = Path(folder, "weights.irpa")
        outcome, module = _build(replace(job, flags=job.flags.exporting_to(weights)), model)
        return outcome, module, weights.read_bytes() if weights.exists() else b""


def _build(job: Job, model: str | bytes) -> tuple[Outcome, bytes]:
    deadline = None if job.timeout is None else time.monotonic() + job.timeout
    plan, report = job.candidate.plan, Report(())
    owners = [change for change in job.candidate.changes for _ in change.entries]
    # An error gives the line of its entry, which then tells the change.
    numbered = (
        replace(entry, source=SourcePosition("plan", line, 1))
        for line, entry in enumerate(plan.entries, 1)
    )
    plan = replace(plan, entries=tuple(numbered))
    changes: list[Change] = []

    def look_ahead(partitions: Sequence[Partition]) -> None:
        changes.extend(list_changes(partitions, plan.entries))

    def complete_report(worker: Worker) -> None:
        nonlocal report
        report = with_stream_kernels(report, worker)

    try:
        flags = with_plan_flags(job.flags, plan, _ignore)
        with (
            _opened(model, job.name) as source,
            Compilation(source, flags, timeout=job.timeout, diagnostics=_ignore) as compilation,
            tempfile.TemporaryFile() as output,
        ):
            formation = compilation.form(following(plan), explain=True, partitions=look_ahead)
            if (fingerprint := _fingerprint(formation)) in job.known:
                return Duplicate(fingerprint), b""
            report = survey(formation)
            left = None if deadline is None else deadline - time.monotonic()
            compilation.build(formation, output, timeout=left, after_stream=complete_report)
            output.seek(0)
            return Built(fingerprint, report, _with_effect(changes, report)), output.read()
    except PlanError as error:
        ops = owners[error.position[1] - 1].ops if error.position else frozenset()
        return Failed(error.message, ops), b""
    except CompileError as error:
        names = error.kernels if isinstance(error, BuildError) else ()
        blamed = (ops for ops, kernel in kernels_by_ops(report).items() if kernel.name in names)
        suspects = _ops_located_in(error.message, report)
        return Failed(error.message, frozenset().union(*blamed), suspects=suspects), b""


def _ops_located_in(message: str, report: Report) -> frozenset[Op]:
    """Many errors name no kernel, but give a position in a file, or a node's name."""
    errors = "\n".join(line for line in message.splitlines() if "error: " in line)
    return frozenset(
        (number, op.order)
        for number, function in enumerate(report.functions)
        for dispatch in function.dispatches
        for op in dispatch.ops
        if op.order is not None
        and (f"{op.location}: error: " in errors or f'"{op.location}"' in errors)
    )


@contextmanager
def _opened(model: str | bytes, name: str) -> Iterator[Source]:
    with open(model, "rb") if isinstance(model, str) else tempfile.TemporaryFile() as file:
        if isinstance(model, bytes):
            file.write(model)
            file.seek(0)
        yield Source(file, name)


def _fingerprint(formation: Formation) -> str:
    """Of the regions, and of the choices that still act after them."""
    later = [str(step) if isinstance(step, Step) else step.name for step in formation.steps]
    acting = ("iree-opt-level", CPU_REASSOCIATION, *CPU_LOOP_FLAGS)
    rest = repr((later, list(map(formation.flags.value, acting))))
    return hashlib.sha256(formation.bytecode + rest.encode()).hexdigest()


def _with_effect(changes: list[Change], report: Report) -> tuple[Change, ...]:
    """Only the kernels show which contractions IREE has tiled."""
    tiled = {op for ops, kernel in kernels_by_ops(report).items() if is_tiled(kernel) for op in ops}
    return tuple(
        change
        for change in changes
        if change.entries[0].action is not Action.NO_DATA_TILE or not tiled.isdisjoint(change.ops)
    )


def _ignore(warning: str) -> None:
    """Each candidate would repeat the warnings of the first."""
