"""Finds the kernel on which a build failed, and says what is in it and why."""

from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from typing import IO

from iree_dispatch_py.compiler.build import Build
from iree_dispatch_py.compiler.failures.failure import BuildError
from iree_dispatch_py.compiler.failures.probing import Prober
from iree_dispatch_py.compiler.partitioning import Formation
from iree_dispatch_py.compiler.survey import survey
from iree_dispatch_py.compiler.worker import ignore
from iree_dispatch_py.report.document import Report
from iree_dispatch_py.report.model import Dispatch, FunctionReport, Kernel, KernelOp, PlacedOp

_MOST_KERNELS = 3
_MOST_OPS = 8

_SUGGESTION = "--repair, or repair=True, looks for fusions to undo so that this compiles"


def run_explaining(build: Build, output: IO[bytes]) -> None:
    """Runs the build. Its failure names the kernel at fault, and its ops."""
    try:
        build.run(output)
    except BuildError as error:
        if (formation := build.findings.formation) is None:
            raise
        build.progress("finding the kernel that failed")
        names, notes = error.kernels or find_culprits(formation), list[str]()
        if names and (report := build.findings.report) is None:
            again = replace(build, with_report=True, diagnostics=ignore).form(formation.unformed)
            # A policy with state may have decided otherwise, and then its reasons do not apply.
            report = survey(again if again.bytecode == formation.bytecode else formation)
        if names and report:
            failed = [kernel for kernel in report.kernels if kernel.name in names]
            notes += (note for each in failed[:_MOST_KERNELS] for note in _notes(each, report))
        raise BuildError(error.code, error.log, names, notes).with_note(_SUGGESTION) from None


def find_culprits(formation: Formation) -> tuple[str, ...]:
    """For a crash or a hang, which name no kernel: the first that also fails by itself, if any.

    If several all fail, the cause lies elsewhere, as with a linker that is missing.
    """
    with suppress(BuildError), closing(Prober(formation.unformed.settings)) as prober:
        kernels = prober.kernels(formation)
        culprit = next(filter(prober.failure, kernels), None)
        if culprit and (len(kernels) == 1 or not all(map(prober.failure, kernels))):
            return (culprit.name,)
    return ()


def dispatches_of(report: Report, kernel: str) -> list[tuple[FunctionReport, Dispatch]]:
    """Empty for a kernel that a pass after formation made."""
    pairs = ((function, each) for function in report.functions for each in function.dispatches)
    return [(function, dispatch) for function, dispatch in pairs if dispatch.kernel == kernel]


def _notes(kernel: Kernel, report: Report) -> Iterator[str]:
    calls = f"; this is the first of its {kernel.calls} calls" if kernel.calls > 1 else ""
    placed: tuple[PlacedOp, ...] = ()
    if kernel.made_by is not None:
        yield f"note: {kernel.name} was made by IREE's {kernel.made_by}"
    elif dispatches := dispatches_of(report, kernel.name):
        function, dispatch = dispatches[0]
        placed = dispatch.ops
        where = f"@{function.name}, under the policy {function.policy}{calls}"
        yield f"note: {kernel.name} is launched by {where}"
    lines = [f"{op.location}: note: {_title(op)} [{op.rule}]: {op.reason}" for op in placed]
    known = {op.location for op in placed}
    how = " is copied in" if placed else ""
    others = (op for op in kernel.ops if op.location not in known)
    lines += (f"{op.location}: note: {_title(op)}{how}" for op in others)
    yield from lines[:_MOST_OPS]
    if len(lines) > _MOST_OPS:
        yield f"note: and {len(lines) - _MOST_OPS} more ops, which --report lists"


def _title(op: PlacedOp | KernelOp) -> str:
    return (op.kind or op.name) + (f" in {op.nodes[0]}" if op.nodes else "")
