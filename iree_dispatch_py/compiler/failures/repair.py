"""Undoes the fusions that IREE's back end cannot compile, by adding entries to a plan."""

import re
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial

from iree_dispatch_py.bindings import Operation, bindings_of
from iree_dispatch_py.bindings.context_cache import ContextCache
from iree_dispatch_py.bindings.locations import describe_location
from iree_dispatch_py.bindings.operations import descendants
from iree_dispatch_py.bindings.parsing import to_bytecode
from iree_dispatch_py.compiler.compilation import Compilation
from iree_dispatch_py.compiler.dispatch_ops import host_functions
from iree_dispatch_py.compiler.failures.failure import BuildError
from iree_dispatch_py.compiler.failures.probing import KernelSource, Prober
from iree_dispatch_py.compiler.our_passes import Formation, parse_module
from iree_dispatch_py.compiler.plan_settings import plan_flags_in
from iree_dispatch_py.errors import PlanError
from iree_dispatch_py.fusion.formation import partition_function, rewriting
from iree_dispatch_py.graph.model import Node
from iree_dispatch_py.iree_flags import DATA_TILING_FLAGS
from iree_dispatch_py.plans.entries import Entry
from iree_dispatch_py.plans.plan import Plan, following
from iree_dispatch_py.plans.signatures import signature
from iree_dispatch_py.plans.undoing import Undo, Undoing, is_minor

_MARK = "iree-dispatch-py.op."
_NO_HELP = "--repair found no partition that helps: neither undoing one fusion nor undoing all does"


@dataclass(frozen=True)
class Repair:
    failure: BuildError
    entries: tuple[Entry, ...]
    """What mends it, at the end of the plan."""

    def __str__(self) -> str:
        lines = [f"remark: repaired: {str(self.failure).splitlines()[0]}"]
        lines += (f"note: {entry.action}: {entry.comment}" for entry in self.entries)
        return "\n".join(lines)


def repair(
    compilation: Compilation,
    plan: Plan,
    failure: BuildError,
    build: Callable[[Plan], object],
    *,
    prober: Prober | None = None,
    announce: Callable[[Repair], None] = lambda repair: None,
) -> Plan:
    """Extends `plan`, whose build has ended in `failure`, until `build` raises no `BuildError`.

    The compilation must be reusable. Raises `BuildError` if no partition helps. A `prober` of the
    caller's remembers between repairs which kernels compile.
    """
    with (
        closing(prober or Prober(compilation.flags)) as prober,
        _open_repairer(compilation, plan, prober) as repairer,
    ):
        is_first = True
        while True:
            for each in repairer.mend(failure, is_first):
                announce(each)
            prober.close()
            try:
                build(repairer.plan)
            except BuildError as error:
                failure, is_first = error, False
            else:
                return repairer.plan


@contextmanager
def _open_repairer(compilation: Compilation, plan: Plan, prober: Prober) -> Iterator["_Repairer"]:
    policy = compilation.adjusted(following(plan))
    module = parse_module(compilation.bytecode)
    functions = host_functions(module.operation)
    _mark_ops(functions)
    marked = to_bytecode(module.operation)
    with rewriting(functions, policy, keep=True), ContextCache(module.context) as ops:
        bases = [partition_function(f, policy, ops, explain=True).partition for f in functions]
        tiles = any(map(plan_flags_in(compilation.flags).get, DATA_TILING_FLAGS))
        undoing = Undoing(bases, policy, plan.entries, tiles=tiles)
        nodes = defaultdict(list)
        for node in (node for base in bases for node in base.graph.nodes):
            if marks := _marks(str(node.location)):
                nodes[marks].append(node)
        yield _Repairer(compilation, plan, prober, undoing, nodes, marked)


def _mark_ops(functions: Sequence[Operation]) -> None:
    """Puts a number into each tensor op's location. A launch has the location of its root."""
    for number, op in enumerate(op for function in functions for op in descendants(function)):
        ir = bindings_of(op).ir
        if any(isinstance(result.type, ir.RankedTensorType) for result in op.results):
            label = ir.StringAttr.get(f"{_MARK}{number}", op.context)
            op.location = ir.Location.fused([op.location], label, op.context)


def _marks(location: str) -> frozenset[str]:
    return frozenset(re.findall(rf"{_MARK}\d+", location))


@dataclass
class _Repairer:
    compilation: Compilation
    plan: Plan
    prober: Prober
    undoing: Undoing
    nodes: dict[frozenset[str], list[Node]]
    """By the marks in their locations."""
    marked: bytes
    """The module with those marks, on which changes are tried."""

    def __post_init__(self) -> None:
        self._kernels = cache(lambda entries: self.prober.kernels(self._form(entries, self.marked)))
        """Those under the plan with these entries for its own."""

    def mend(self, failure: BuildError, is_first: bool) -> Iterator[Repair]:
        """Adds at least one entry, or raises.

        IREE stops at the first kernel that fails. Often there is no other, so all are compiled by
        themselves only when a build has failed twice, or has named none.
        """
        self.compilation.progress("repairing: finding the kernels that fail")
        try:
            kernels = self._kernels(self.plan.entries)
        except BuildError:
            yield self._mend_module(failure, self._kernels)
            return
        named = [k for k in kernels if k.name in failure.kernels]
        named = [k for k in named if self.prober.failure(k, again=True)]
        before = self.plan
        for suspect in named if named and is_first else kernels:
            # An earlier repair may have renamed it, or removed it.
            now = (k for k in self._kernels(self.plan.entries) if k.key == suspect.key)
            if (kernel := next(now, None)) and (error := self.prober.failure(suspect)):
                yield self._mend_kernel(kernel, error)
        if self.plan is before:
            yield self._mend_module(failure, self._build)

    def _mend_kernel(self, kernel: KernelSource, failure: BuildError) -> Repair:
        self.compilation.progress(f"repairing {kernel.name}")
        current = self._kernels(self.plan.entries)
        others = {each.key for each in current} - {kernel.key}

        def compile_new_kernels(entries: tuple[Entry, ...]) -> None:
            for each in self._kernels(entries):
                if each.key not in others and (error := self.prober.failure(each)):
                    raise error

        roots = (node for location in kernel.launches for node in self.nodes[_marks(location)])
        undos = self.undoing.undos(self.undoing.dispatch_of([root]) for root in roots)
        return self._undo_fewest(undos, undos, compile_new_kernels, failure)

    def _mend_module(
        self, failure: BuildError, attempt: Callable[[tuple[Entry, ...]], object]
    ) -> Repair:
        """For a failure that no kernel has by itself. IREE's errors may cite an op."""
        self.compilation.progress("repairing: finding the fusions at fault")
        alike = defaultdict(list)
        for ops in self.undoing.dispatches():
            alike[tuple(map(signature, ops))].append(ops)
        errors = set(re.findall(r"(?m)^(.*?): error: ", failure.log))
        cited, undos = [], []
        for repeats in alike.values():
            undos += (found := self.undoing.undos(repeats))
            if any(describe_location(n.location) in errors for ops in repeats for n in ops):
                cited += found
        return self._undo_fewest(cited, undos, attempt, failure)

    def _undo_fewest(
        self,
        suspects: Sequence[Undo],
        undos: Sequence[Undo],
        attempt: Callable[[tuple[Entry, ...]], object],
        failure: BuildError,
    ) -> Repair:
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
        why = f"Repaired: {str(failure).splitlines()[0]}"
        cited = (replace(entry, comment=f"{why}\n{entry.comment}") for entry in entries)
        self.plan = replace(self.plan, entries=(*self.plan.entries, *cited))
        return Repair(failure, entries)

    def _form(self, entries: tuple[Entry, ...], bytecode: bytes) -> Formation:
        policy = following(replace(self.plan, entries=entries))
        return self.compilation.form(policy, bytecode=bytecode)

    def _build(self, entries: tuple[Entry, ...]) -> None:
        formation = self._form(entries, self.compilation.bytecode)
        with tempfile.TemporaryFile() as file:
            self.compilation.build(
                formation,
                file,
                timeout=self.prober.kernel_timeout,
                is_hung=partial(self.prober.any_fails, formation),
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
