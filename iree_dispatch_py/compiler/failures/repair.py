"""Undoes the fusions that IREE's back end cannot compile, by adding entries to a plan."""

import re
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import cache
from typing import IO

from iree_dispatch_py.bindings import Operation, bindings_of
from iree_dispatch_py.bindings.context_cache import ContextCache
from iree_dispatch_py.bindings.locations import Mark, describe_location
from iree_dispatch_py.bindings.operations import descendants
from iree_dispatch_py.bindings.parsing import to_bytecode
from iree_dispatch_py.compiler.build import Build
from iree_dispatch_py.compiler.failures.failure import BuildError
from iree_dispatch_py.compiler.failures.probing import KERNEL_TIMEOUT, KernelSource, Prober
from iree_dispatch_py.compiler.partitioning import Unformed
from iree_dispatch_py.compiler.plan_settings import with_plan
from iree_dispatch_py.compiler.worker import ignore, parse_module
from iree_dispatch_py.errors import PlanError
from iree_dispatch_py.fusion.formation import partition_function, rewriting
from iree_dispatch_py.graph.model import Node
from iree_dispatch_py.iree_flags import DATA_TILING_FLAGS
from iree_dispatch_py.ops.dispatches import host_functions
from iree_dispatch_py.plans.entries import Entry
from iree_dispatch_py.plans.plan import Plan, following
from iree_dispatch_py.plans.signatures import signature
from iree_dispatch_py.plans.undoing import Undo, Undoing, is_minor

_NUMBERED = Mark("op")
_NO_HELP = "--repair found no partition that helps: neither undoing one fusion nor undoing all does"


def run_repairing(build: Build, output: IO[bytes]) -> None:
    """Extends the plan until the build ends well. Raises `BuildError` if no partition helps."""
    settings = with_plan(build.settings, build.plan) if build.plan else build.settings
    with closing(Prober(settings, build.timeout or KERNEL_TIMEOUT)) as prober:
        build.is_hung = lambda found: bool(found.formation and prober.any_fails(found.formation))
        try:
            return _run_dropping_schedules(build, output)
        except BuildError as error:
            failure, formation = error, build.findings.formation
            if formation is None:
                raise
        plan = formation.plan or replace(build, with_plan=True).form(formation.unformed).plan
        assert plan is not None
        plan = replace(plan, schedules=build.plan.schedules if build.plan else {})
        with _open_repairer(build, formation.unformed, plan, prober) as repairer:
            while True:
                repairer.mend(failure, is_first=repairer.plan is plan)
                prober.close()
                build.plan, build.policy = repairer.plan, None
                try:
                    return _run_dropping_schedules(build, output)
                except BuildError as error:
                    failure = error


def _run_dropping_schedules(build: Build, output: IO[bytes]) -> None:
    """A kernel that fails gets IREE's own schedule back; if none is named, all do."""
    while True:
        try:
            return build.run(output)
        except BuildError as error:
            scheduled = build.findings.scheduled
            blamed = {
                scheduled[name].place for name in error.kernels or scheduled if name in scheduled
            }
            if blamed <= build.unscheduled:
                raise
            build.unscheduled |= blamed
            why = str(error).splitlines()[0]
            build.diagnostics(f"remark: repaired: {why}\nnote: IREE's own schedule is used\n")


@contextmanager
def _open_repairer(
    build: Build, unformed: Unformed, plan: Plan, prober: Prober
) -> Iterator["_Repairer"]:
    policy = unformed.passes(following(plan))[0].chosen_policy
    module = parse_module(unformed.bytecode)
    functions = host_functions(module.operation)
    _mark_ops(functions)
    marked = replace(unformed, bytecode=to_bytecode(module.operation))
    with rewriting(functions, policy, keep=True), ContextCache(module.context) as ops:
        bases = [partition_function(f, policy, ops, explain=True).partition for f in functions]
        tiles = any(map(unformed.settings.choices.get, DATA_TILING_FLAGS))
        undoing = Undoing(bases, policy, plan.entries, tiles=tiles)
        nodes = defaultdict(list)
        for node in (node for base in bases for node in base.graph.nodes):
            if marks := frozenset(_NUMBERED.values(node.location)):
                nodes[marks].append(node)
        yield _Repairer(build, plan, prober, undoing, nodes, marked)


def _mark_ops(functions: Sequence[Operation]) -> None:
    """Puts a number into each tensor op's location. A launch has the location of its root."""
    for number, op in enumerate(op for function in functions for op in descendants(function)):
        ir = bindings_of(op).ir
        if any(isinstance(result.type, ir.RankedTensorType) for result in op.results):
            op.location = _NUMBERED.on([op.location], number)


@dataclass
class _Repairer:
    build: Build
    plan: Plan
    prober: Prober
    undoing: Undoing
    nodes: dict[frozenset[str], list[Node]]
    """By the marks in their locations."""
    marked: Unformed
    """The module with those marks, on which changes are tried."""

    def __post_init__(self) -> None:
        self._kernels = cache(
            lambda entries: self.prober.kernels(
                self.marked.form(following(replace(self.plan, entries=entries)))
            )
        )
        """Those under the plan with these entries for its own."""

    def mend(self, failure: BuildError, is_first: bool) -> None:
        """Adds at least one entry, or raises.

        IREE stops at the first kernel that fails. Often there is no other, so all are compiled by
        themselves only when a build has failed twice, or has named none.
        """
        self.build.progress("repairing: finding the kernels that fail")
        try:
            kernels = self._kernels(self.plan.entries)
        except BuildError:
            self._mend_module(failure, self._kernels)
            return
        named = [k for k in kernels if k.name in failure.kernels]
        named = [k for k in named if self.prober.failure(k, again=True)]
        before = self.plan
        for suspect in named if named and is_first else kernels:
            # An earlier repair may have renamed it, or removed it.
            now = (k for k in self._kernels(self.plan.entries) if k.key == suspect.key)
            if (kernel := next(now, None)) and (error := self.prober.failure(suspect)):
                self._mend_kernel(kernel, error)
        if self.plan is before:
            self._mend_module(failure, self._build)

    def _mend_kernel(self, kernel: KernelSource, failure: BuildError) -> None:
        self.build.progress(f"repairing {kernel.name}")
        current = self._kernels(self.plan.entries)
        others = {each.key for each in current} - {kernel.key}

        def compile_new_kernels(entries: tuple[Entry, ...]) -> None:
            for each in self._kernels(entries):
                if each.key not in others and (error := self.prober.failure(each)):
                    raise error

        launched = (frozenset(_NUMBERED.values(location)) for location in kernel.launches)
        roots = (node for marks in launched for node in self.nodes[marks])
        undos = self.undoing.undos(self.undoing.dispatch_of([root]) for root in roots)
        self._undo_fewest(undos, undos, compile_new_kernels, failure)

    def _mend_module(
        self, failure: BuildError, attempt: Callable[[tuple[Entry, ...]], object]
    ) -> None:
        """For a failure that no kernel has by itself. IREE's errors may cite an op."""
        self.build.progress("repairing: finding the fusions at fault")
        alike = defaultdict(list)
        for ops in self.undoing.dispatches():
            alike[tuple(map(signature, ops))].append(ops)
        errors = set(re.findall(r"(?m)^(.*?): error: ", failure.log))
        cited, undos = [], []
        for repeats in alike.values():
            undos += (found := self.undoing.undos(repeats))
            if any(describe_location(n.location) in errors for ops in repeats for n in ops):
                cited += found
        self._undo_fewest(cited, undos, attempt, failure)

    def _undo_fewest(
        self,
        suspects: Sequence[Undo],
        undos: Sequence[Undo],
        attempt: Callable[[tuple[Entry, ...]], object],
        failure: BuildError,
    ) -> None:
        """One of `suspects` if one will do; otherwise a set of `undos` that has none to spare."""

        @cache
        def works(entries: tuple[Entry, ...]) -> bool:
            try:
                attempt(self.plan.entries + entries)
            except (BuildError, PlanError):
                return False
            return True

        def helps(chosen: Sequence[Undo]) -> bool:
            return bool(entries := self.undoing.entries(chosen)) and works(entries)

        choices = [[undo] for undo in suspects]
        for pool in suspects, undos:
            choices.append(list(filter(self.undoing.is_departure, pool)))
            choices += [undo for undo in pool if not is_minor(undo)], list(pool)
        chosen = next(filter(helps, choices), None)
        if chosen is None:
            raise failure.with_note(_NO_HELP)
        entries = self.undoing.entries(_without_spare(chosen, helps))
        self.undoing.apply(entries)
        why = str(failure).splitlines()[0]
        cited = (replace(entry, comment=f"Repaired: {why}\n{entry.comment}") for entry in entries)
        self.plan = replace(self.plan, entries=(*self.plan.entries, *cited))
        notes = "".join(f"note: {entry.action}: {entry.comment}\n" for entry in entries)
        self.build.diagnostics(f"remark: repaired: {why}\n{notes}")

    def _build(self, entries: tuple[Entry, ...]) -> None:
        plan = replace(self.plan, entries=entries)
        with tempfile.TemporaryFile() as file:
            replace(self.build, plan=plan, policy=None, with_report=False, progress=ignore).run(
                file
            )


def _without_spare(chosen: list[Undo], helps: Callable[[Sequence[Undo]], bool]) -> list[Undo]:
    """Drops halves, then quarters, and so on, for as long as the rest still helps."""
    size = len(chosen)
    while size > 1:
        size = (size + 1) // 2
        for start in reversed(range(0, len(chosen), size)):
            if helps(rest := chosen[:start] + chosen[start + size :]):
                chosen = rest
    return chosen
