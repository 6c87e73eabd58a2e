"""Tunes a model's costly kernels one by one, each in an excerpt that holds just that kernel."""

import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from iree_dispatch_py.compiler.advising import shapes_of
from iree_dispatch_py.compiler.checking import Checker
from iree_dispatch_py.compiler.references import references_for
from iree_dispatch_py.compiler.worker import Receiver, Worker, ignore
from iree_dispatch_py.errors import CompileError, DispatchError, MachineError
from iree_dispatch_py.report.document import Report
from iree_dispatch_py.runtime.execution import Call
from iree_dispatch_py.runtime.inputs import complete_inputs
from iree_dispatch_py.runtime.options import RunOptions
from iree_dispatch_py.tuning.builder import Builder
from iree_dispatch_py.tuning.candidates import Candidate, Choice, Sample
from iree_dispatch_py.tuning.database import Database
from iree_dispatch_py.tuning.excerpts import Excerpt, cut_excerpts
from iree_dispatch_py.tuning.ladder import Ladder
from iree_dispatch_py.tuning.measurer import Measurer, OutOfTime
from iree_dispatch_py.tuning.runner import Runner

_LEAST_SHARE = 0.03
"""Of a call, for a kernel and its repeats to be tuned."""
_WITHIN_REACH = 0.8
"""A variant that has this much of the winner's speed may still win with other tiles."""
_SECONDS_PER_REPETITION, _SECONDS_OF_A_RACE = 0.01, 3.0


class Finding(NamedTuple):
    choice: Choice
    saving: float
    """The share of a call that it would save, were the kernel as quick in the model as alone."""


def tunable_shares(report: Report, sample: Sample) -> dict[str, float]:
    """By their roots, the share of a call in kernels that have a rewrite or a schedule."""
    kernels = {each.name: each for each in report.kernels if each.rewrites or each.schedule}
    shares: dict[str, float] = defaultdict(float)
    for dispatch in (each for function in report.functions for each in function.dispatches):
        if kernel := kernels.get(dispatch.kernel or ""):
            seconds = sample.kernels.get(kernel.name, 0) / kernel.calls
            source = next(iter(dispatch.root.nodes), dispatch.root.location)
            shares[source] += seconds / (sum(sample.kernels.values()) or 1)
    return dict(shares)


@dataclass
class KernelTuner:
    """`builder`, `calls` and `database` are the whole model's."""

    builder: Builder
    calls: Sequence[Call]
    database: Database
    progress: Receiver
    diagnostics: Receiver

    def findings(
        self, holder: Candidate, shares: dict[str, float], deadline: float
    ) -> Iterator[Finding]:
        """For each kernel that something beats `holder` on. It may raise `OutOfTime`."""
        excerpts = self._excerpts(shares)
        # The entries of a plan name ops that an excerpt may lack.
        alone = replace(holder, start=holder.start and replace(holder.start, entries=()), gains=())
        for number, excerpt in enumerate(excerpts, 1):
            if time.monotonic() > deadline:
                raise OutOfTime
            name, best = f"kernel {number} of {len(excerpts)}", alone
            try:
                with tempfile.TemporaryDirectory(dir=self.builder.folder) as folder:
                    measurer = self._measurer(excerpt, alone, Path(folder), deadline, name)
                    for better in improvements(measurer, self.diagnostics):
                        best = better
            except OutOfTime:
                yield from _finding(excerpt, best)
                raise
            except MachineError:
                raise
            except DispatchError as error:
                cause = error.message.splitlines()[0]
                self.diagnostics(f"remark: {excerpt.title} cannot be tuned by itself: {cause}\n")
            yield from _finding(excerpt, best)

    def _excerpts(self, shares: dict[str, float]) -> list[Excerpt]:
        template, calls = self.builder.template, list(map(shapes_of, self.calls))
        with Worker(template.settings.quiet()) as worker, open(str(template.model), "rb") as file:
            worker.load(file, template.settings.compile_from)
            try:
                return worker.apply(cut_excerpts, shares, _LEAST_SHARE, calls, self.builder.folder)
            except CompileError as error:
                self.diagnostics(f"warning: the kernels cannot be cut out: {error.message}\n")
                return []

    def _measurer(
        self, excerpt: Excerpt, holder: Candidate, folder: Path, deadline: float, name: str
    ) -> Measurer:
        whole = self.builder.template
        settings = replace(whole.settings, export=None)
        template = replace(
            whole, model=excerpt.file, settings=settings, checkpoints=folder, with_report=False
        )
        references, checkers = references_for(excerpt.file, excerpt.file, settings), []
        for call, given in zip(self.calls, excerpt.calls, strict=True):
            inputs = complete_inputs(excerpt.entry, given)
            own = replace(call, entry=excerpt.entry, inputs=inputs, expected=())
            checkers.append(Checker(own, references, RunOptions(), ignore))
        builder = Builder(template, folder, self.builder.workers, self.builder.limit)
        runner = Runner(checkers, settings, builder.path, _SECONDS_PER_REPETITION)
        database = self.database.of(excerpt.key)
        return Measurer(
            builder, runner, database, holder, deadline, lambda at: self.progress(f"{name}: {at}")
        )


def improvements(measurer: Measurer, diagnostics: Receiver) -> Iterator[Candidate]:
    """Variants first. Then the schedules of the best, and of the next if that has other kernels."""
    ladder, best = Ladder(measurer, diagnostics, _SECONDS_OF_A_RACE), measurer.baseline
    measurer.build([best], "it as it is")
    variants = [each for each in measurer.built[best].choices if each.variants]
    for best in ladder.climb(measurer.baseline, variants):
        yield best
    others = (each for each in (measurer.baseline, *ladder.timed) if each != best)
    rival = max(others, key=lambda each: each.speedup, default=None)
    is_near = rival is not None and rival.speedup > _WITHIN_REACH * best.speedup
    schedules = [each for each in measurer.built[best].choices if each.schedules]
    steps = ladder.climb(best, schedules)
    for best in steps:
        yield best
    if rival is not None and is_near:
        tried = {place for each in schedules for place in each.schedules}
        new = [each for each in measurer.built[rival].choices if each.schedules.keys() - tried]
        *_, rival = rival, *ladder.climb(rival, new)
        if rival.speedup > best.speedup and ladder.race(best, [rival])[1]:
            yield rival


def _finding(excerpt: Excerpt, best: Candidate) -> Iterator[Finding]:
    if best.gains:
        title = f"{excerpt.title}: {', and '.join(title for title, _ in best.gains)}"
        choice = Choice(title, variants=dict(best.variants), schedules=dict(best.schedules))
        yield Finding(choice, excerpt.share * (1 - 1 / best.speedup))
