"""A model that IREE has taken up to forming regions, and the builds that go on from there."""

import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from itertools import zip_longest
from typing import IO, Self

from iree_dispatch_py.bindings import Location
from iree_dispatch_py.bindings.locations import describe_location
from iree_dispatch_py.compiler.dispatch_ops import Fingerprint
from iree_dispatch_py.compiler.flags import TILE_ONLY_PLANNED, Flags
from iree_dispatch_py.compiler.our_passes import Formation, run_pass, run_steps
from iree_dispatch_py.compiler.pass_list import Step, dispatch_creation_steps, pipeline_text
from iree_dispatch_py.compiler.plan_settings import TileAsPlanned, stamped
from iree_dispatch_py.compiler.source import STDIN, Model, open_source
from iree_dispatch_py.compiler.steering import CompileCommand, is_ours, our_pass, steered_policy
from iree_dispatch_py.compiler.worker import Worker
from iree_dispatch_py.errors import printable
from iree_dispatch_py.fusion.partition import Partition
from iree_dispatch_py.fusion.policies.policy import Policy
from iree_dispatch_py.fusion.tags import FUSED, ROOT
from iree_dispatch_py.graph.model import Graph
from iree_dispatch_py.ops.cost import ASSUMED_SIZE
from iree_dispatch_py.passes.base import Listener, Pass
from iree_dispatch_py.passes.form_dispatch_regions import FormDispatchRegions
from iree_dispatch_py.plans.departures import joined
from iree_dispatch_py.plans.plan import Plan
from iree_dispatch_py.report.model import FunctionReport
from iree_dispatch_py.rewrites import safeguards

Receiver = Callable[[str], None]

_MULTI_USE_FUSION = "iree-dispatch-creation-fuse-multi-use-elementwise-producer"


def to_standard_error(text: str) -> None:
    sys.stderr.write(printable(text))


def optimize_globally(worker: Worker, flags: Flags) -> None:
    """Takes the module from the phase that it is in through `global-optimization`."""
    start = flags.value("compile-from") or "start"
    if start not in ("preprocessing", "global-optimization"):
        worker.call("run_phases", start, "preprocessing")
    if start != "global-optimization":
        with _fenced(worker, safeguards.hide_constant_hazards):
            worker.call("run_phases", "preprocessing", "global-optimization")


@contextmanager
def _fenced(worker: Worker, safeguard: Callable[[Graph], bool]) -> Iterator[None]:
    has_fences = worker.call("rewrite", safeguard)
    yield
    if has_fences:
        worker.call("remove_fences")


class Compilation:
    """Runs IREE's front end once, on construction. Close it, or use it in a `with` statement.

    It can `form` any number of times. It can `build` once, in the child that holds the module. If
    it is `reusable`, the module is also saved, and each later build loads it in a child of its own;
    several may then run at a time.
    """

    def __init__(
        self,
        model: Model,
        flags: Flags,
        *,
        reusable: bool = False,
        timeout: float | None = None,
        progress: Receiver = lambda stage: None,
        diagnostics: Receiver = to_standard_error,
    ) -> None:
        self.flags = flags
        self.progress = progress
        self._diagnostics = diagnostics
        self._steps = steps = dispatch_creation_steps(flags)
        self._form = next(index for index, step in enumerate(steps) if is_ours(step))
        self._makers: dict[Fingerprint, str | None] = {}
        self._saved: IO[bytes] | None = None

        with ExitStack() as resources:
            progress("[1/4] IREE's front end")
            with open_source(model, flags, diagnostics) as source:
                worker = resources.enter_context(closing(Worker(source.file, flags, diagnostics)))
            worker.deadline = None if timeout is None else time.monotonic() + timeout
            worker.call("load", source.name)
            self._warn_of_tags(worker, source.name)
            self._run_front_end(worker, steps[: self._form])
            self.bytecode: bytes = worker.call("module_without_weights")
            """The module just before formation, without its weights."""
            if reusable:
                self._saved = resources.enter_context(tempfile.TemporaryFile())
                worker.call("write_bytecode", file=self._saved)
            self._held = [worker]
            self._resources = resources.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._resources.close()

    def form(
        self,
        policy: str | Policy,
        *,
        explain: bool = False,
        with_plan: bool = False,
        assumed_size: int = ASSUMED_SIZE,
        bytecode: bytes | None = None,
        partitions: Callable[[Sequence[Partition]], None] | None = None,
    ) -> Formation:
        """Lets `policy` decide, in this process. With `explain`, its reasons are kept.

        `bytecode` stands in for the module, in a formation that is not to be built.
        """
        if bytecode is None:
            self.progress("[2/4] form-dispatch-regions")
        policy, steps = steered_policy(policy, self.flags, self._steps), self._steps
        functions: list[FunctionReport] = []
        report = functions.append if explain else None
        listener = Listener(self._remark, report, assumed_size, CompileCommand(self.flags))
        plans: list[Plan] = []
        tiling = TileAsPlanned(only_planned=self.flags.value(TILE_ONLY_PLANNED) is not None)
        listener = replace(
            listener,
            mark_tiling=tiling.mark,
            plan=plans.append if with_plan else None,
            partitions=partitions,
        )
        form, *rest = (
            our_pass(s, policy, self.flags) if is_ours(s) else s for s in steps[self._form :]
        )
        assert isinstance(form, Pass)
        return Formation(
            bytecode=run_pass(form, bytecode or self.bytecode, listener),
            functions=tuple(functions),
            assumed_size=assumed_size,
            makers=self._makers,
            flags=self.flags,
            steps=tiling.inserted_into(rest),
            plan=stamped(joined(plans, policy), self.flags) if with_plan else None,
        )

    def adjusted(self, policy: str | Policy) -> Policy:
        """`policy` with the options that the flags give it when it forms regions."""
        form = our_pass(
            self._steps[self._form], steered_policy(policy, self.flags, self._steps), self.flags
        )
        assert isinstance(form, FormDispatchRegions)
        return form.chosen_policy

    def build(
        self,
        formation: Formation,
        output: IO[bytes],
        *,
        to: str | None = None,
        timeout: float | None = None,
        is_hung: Callable[[], bool] = lambda: True,
        after_stream: Callable[[Worker], None] = lambda worker: None,
    ) -> None:
        """Writes to the file `output` what `iree-compile` would, had it formed these regions.

        `to` is a phase from `dispatch-creation` on, by default that of the flags. IREE is stopped
        `timeout` seconds from now, if it then `is_hung`. Its failure, crash or timeout is a
        `BuildError`.
        """
        phase = to or self.flags.phase
        with self._worker(timeout) as worker:
            worker.is_hung = is_hung
            self.progress("[3/4] clone-producers-into-dispatch-regions")
            worker.call("replace_module", formation.bytecode)
            run_steps(formation.steps, worker, Listener(self._remark))
            if folder := self.flags.value("dump-compilation-phases-to"):
                worker.call("dump_phase", folder, "5.dispatch-creation")
            self.progress("[4/4] IREE's back end")
            if phase == "flow":
                worker.call("run_phases", "dispatch-creation", "flow")
            elif phase != "dispatch-creation":
                worker.call("run_phases", "dispatch-creation", "stream")
                after_stream(worker)
                if phase != "stream":
                    worker.call("run_phases", "stream", phase)
            worker.call("write_output", phase, file=output)
            worker.finish()

    def _run_front_end(self, worker: Worker, steps: list[Step]) -> None:
        def credit(maker: str | None) -> None:
            self._makers = dict.fromkeys(worker.call("fingerprints"), maker) | self._makers

        # Inlining changes locations, so the input's dispatches cannot be told by those.
        has_own_dispatches = bool(worker.call("fingerprints"))
        optimize_globally(worker, self.flags)
        credit(None if has_own_dispatches else "preprocessing")
        pending: list[Step] = []
        for step, following in zip_longest(steps, steps[1:]):
            pending.append(step)
            if step.name == _MULTI_USE_FUSION:
                with _fenced(worker, safeguards.hide_partial_reads):
                    worker.call("run_passes", pipeline_text(pending))
                pending = []
            elif "-form-" in step.name or following is None or following.name == _MULTI_USE_FUSION:
                worker.call("run_passes", pipeline_text(pending))
                credit(step.name)
                pending = []

    @contextmanager
    def _worker(self, timeout: float | None) -> Iterator[Worker]:
        """A child that holds the module as it is just before formation."""
        try:
            worker, is_loaded = self._held.pop(), True
        except IndexError:
            if self._saved is None:
                raise RuntimeError("only a reusable compilation can build twice") from None
            worker, is_loaded = Worker(self._saved, self.flags, self._diagnostics), False
        with closing(worker):
            worker.deadline = None if timeout is None else time.monotonic() + timeout
            if not is_loaded:
                worker.call("load", STDIN)
                worker.call("module_without_weights")  # It learns which weight is which.
            yield worker

    def _warn_of_tags(self, worker: Worker, name: str) -> None:
        if place := worker.call("find_attribute", (ROOT, FUSED)):
            self._diagnostics(
                f"{place}: warning: the fusion tags in the input are ignored, and the policy "
                "decides; to keep their groups, compile the output of: iree-dispatch-opt "
                f"{'-' if name == STDIN else name} --iree-dispatch-py-wrap-fusion-groups\n"
            )

    def _remark(self, location: Location, message: str) -> None:
        self._diagnostics(f"{describe_location(location)}: remark: {message}\n")
