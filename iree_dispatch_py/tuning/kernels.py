"""Tunes a model's costly kernels one by one, each in an excerpt that holds just that kernel."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from iree_dispatch_py.compiler.advising import shapes_of
from iree_dispatch_py.compiler.checking import Checker
from iree_dispatch_py.compiler.references import references_for
from iree_dispatch_py.compiler.worker import Receiver, Worker, ignore
from iree_dispatch_py.errors import CheckError, CompileError, MachineError, RunError
from iree_dispatch_py.report.document import Report
from iree_dispatch_py.runtime.execution import Call
from iree_dispatch_py.runtime.inputs import complete_inputs
from iree_dispatch_py.runtime.options import RunOptions
from iree_dispatch_py.tuning.builder import Builder
from iree_dispatch_py.tuning.candidates import Candidate, Choice, Sample
from iree_dispatch_py.tuning.database import Database
from iree_dispatch_py.tuning.excerpts import Excerpt, cut_excerpts
from iree_dispatch_py.tuning.ladder import Ladder
from iree_dispatch_py.tuning.measurer import Measurer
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
        start = holder.start and replace(holder.start, entries=())
        for number, excerpt in enumerate(excerpts, 1):
            name = f"kernel {number} of {len(excerpts)}"
            measurer = self._measurer(
                excerpt, replace(holder, start=start, gains=()), deadline, name
            )
            try:
                winner = _best_of(measurer, self.diagnostics)
            except MachineError:
                raise
            except (CheckError, CompileError, RunError) as error:
                cause = error.message.splitlines()[0]
                self.diagnostics(f"remark: {excerpt.title} cannot be tuned by itself: {cause}\n")
                continue
            finally:
                measurer.keep_only()
            if winner.gains:
                title = f"{excerpt.title}: {', and '.join(title for title, _ in winner.gains)}"
                choice = Choice(
                    title, variants=dict(winner.variants), schedules=dict(winner.schedules)
                )
                yield Finding(choice, excerpt.share * (1 - 1 / winner.speedup))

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
        self, excerpt: Excerpt, holder: Candidate, deadline: float, name: str
    ) -> Measurer:
        whole = self.builder.template
        settings = replace(whole.settings, export=None)
        (folder := excerpt.file.with_suffix("")).mkdir()
        template = replace(
            whole, model=excerpt.file, settings=settings, checkpoints=folder, with_report=False
        )
        references, checkers = references_for(excerpt.file, excerpt.file, settings), []
        for call, given in zip(self.calls, excerpt.calls, strict=True):
            inputs = complete_inputs(excerpt.entry, given)
            own = replace(call, entry=excerpt.entry, inputs=inputs, expected=())
            checkers.append(Checker(own, references, RunOptions(), ignore))
        builder = Builder(template, folder, self.builder.workers)
        runner = Runner(checkers, settings, builder.path, _SECONDS_PER_REPETITION)
        database = self.database.of(excerpt.key)
        return Measurer(
            builder, runner, database, holder, deadline, lambda at: self.progress(f"{name}: {at}")
        )


def _best_of(measurer: Measurer, diagnostics: Receiver) -> Candidate:
    """Variants first. Then the schedules of the best, and of the next if that has other kernels."""
    ladder, best = Ladder(measurer, diagnostics, _SECONDS_OF_A_RACE), measurer.baseline
    measurer.build([best], "it as it is")
    variants = [each for each in measurer.built[best].choices if each.variants]
    *_, best = best, *ladder.climb(best, variants)
    near = [c for c in ladder.timed if c != best and c.speedup > _WITHIN_REACH * best.speedup]
    near += [measurer.baseline] * (best != measurer.baseline and _WITHIN_REACH * best.speedup < 1)
    rivals = sorted(near, key=lambda each: -each.speedup)[:1]
    tried: set[str] = set()
    for start in best, *rivals:
        schedules = [c for c in measurer.built[start].choices if c.schedules.keys() - tried]
        tried.update(place for each in schedules for place in each.schedules)
        *_, scheduled = start, *ladder.climb(start, schedules)
        if start is best or (
            scheduled.speedup > best.speedup and ladder.race(best, [scheduled])[1]
        ):
            best = scheduled
    return best
