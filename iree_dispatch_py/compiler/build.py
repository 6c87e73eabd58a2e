"""The build, from a model to a module: front end, rewrites, partition, schedules.

Compiling, repairing and tuning all go through it.
"""

import hashlib
import pickle
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from os.path import getmtime
from pathlib import Path
from typing import IO, TypeVar

from iree_dispatch_py.compiler import stages
from iree_dispatch_py.compiler.extensions import Extensions
from iree_dispatch_py.compiler.partitioning import Formation, Unformed
from iree_dispatch_py.compiler.plan_settings import stamped, with_plan
from iree_dispatch_py.compiler.settings import Settings
from iree_dispatch_py.compiler.survey import survey, with_later_findings
from iree_dispatch_py.compiler.worker import Receiver, Worker, ignore
from iree_dispatch_py.frontends.source import Model
from iree_dispatch_py.fusion.policies.policy import Policy
from iree_dispatch_py.ops.cost import ASSUMED_SIZE
from iree_dispatch_py.paths import replacing
from iree_dispatch_py.plans.entries import Schedule
from iree_dispatch_py.plans.plan import Plan, following
from iree_dispatch_py.report.document import Report
from iree_dispatch_py.report.flow_kernels import Shapes
from iree_dispatch_py.rewrites.rewrite import Decided
from iree_dispatch_py.schedules.scheduler import Scheduled

STOCK_POLICY = "iree-3.14"
"""The policy that builds what `iree-compile` builds."""
LAST_DECISION = "executable-configurations"
"""The first phase after which the IR holds all of our decisions."""

_MOST_CHECKPOINTS = 6
"""Each is as large as the model."""
_T = TypeVar("_T")


@dataclass
class Findings:
    """What the stages have decided, as far as they have come."""

    rewritten: dict[str, dict[str, Decided]] = field(default_factory=dict)
    """By rewrite and by place."""
    formation: Formation | None = None
    scheduled: dict[str, Scheduled] = field(default_factory=dict)
    """By kernel."""
    report: Report | None = None
    plan: Plan | None = None


@dataclass(kw_only=True)
class Build:
    """To build the same model in another way, `dataclasses.replace` the plan."""

    model: Model
    settings: Settings
    plan: Plan | None = None
    policy: str | Policy | None = None
    """By default the plan's, or else IREE's."""
    extensions: Extensions = Extensions()
    unscheduled: frozenset[str] = frozenset()
    """The places that keep IREE's schedule, whatever the plan and the schedulers say."""
    checkpoints: Path | None = None
    """A folder for the results of stages. Builds of one model share it, also at the same time."""
    with_report: bool = False
    with_plan: bool = False
    assumed_size: int = ASSUMED_SIZE
    shapes: Shapes | None = None
    """Those of the call that will be timed, at which the report counts each kernel's work."""
    timeout: float | None = None
    """For each stage. IREE is stopped after that many seconds, if it then `is_hung`."""
    is_hung: Callable[[Findings], bool] = lambda findings: True
    progress: Receiver = ignore
    diagnostics: Receiver = ignore
    findings: Findings = field(default_factory=Findings, init=False)

    def run(self, output: IO[bytes]) -> None:
        """Writes what `iree-compile` would. IREE's failure, crash or timeout is a `BuildError`."""
        plan = self.plan or Plan(policy=STOCK_POLICY)
        found = self.findings = Findings()
        settings, rewrites = with_plan(self.settings, plan), self.extensions.rewrites_for(plan)
        schedulers = self.extensions.schedulers
        planned = {**plan.schedules, **dict.fromkeys(self.unscheduled, Schedule())}
        with ExitStack() as resources:
            chain = _Chain(self, settings, resources)
            self.progress("[1/4] the front end, and rewrites")
            found.rewritten, unformed = chain.stage(
                (settings, [(each.name, places) for each, places in rewrites]),
                lambda worker: stages.rewrite(worker, settings, rewrites, self.diagnostics),
            )
            kernels = []
            if unformed is not None:
                self.progress("[2/4] the partition")
                found.formation = formation = self.form(unformed)
                found.report = survey(formation, self.shapes) if self.with_report else None
                self.progress("[3/4] the kernels")
                kernels = chain.stage(
                    (formation.bytecode, formation.steps, self.with_report),
                    lambda worker: stages.outline(worker, formation, found.report),
                    is_shared=bool(schedulers or plan.schedules),
                )
            self.progress("[4/4] schedules, and IREE's back end")
            worker = chain.worker()
            found.scheduled = stages.schedule(
                worker, settings, schedulers, planned, self.diagnostics
            )
            found.report = found.report and with_later_findings(
                found.report, kernels, found.scheduled
            )
            worker.finish(output)
        if found.formation and found.formation.plan:
            found.plan = stamped(self._completed(found.formation.plan), settings)

    def form(self, unformed: Unformed) -> Formation:
        policy = self.policy or STOCK_POLICY
        if self.plan:  # Without its schedules, so that builds with others share the next stage.
            policy = following(replace(self.plan, schedules={}), self.policy)
        return unformed.form(
            policy,
            explain=self.with_report,
            with_plan=self.with_plan,
            assumed_size=self.assumed_size,
            diagnostics=self.diagnostics,
        )

    def _completed(self, plan: Plan) -> Plan:
        """With every decision spelt out, so that it does not depend on the defaults."""
        rewrites = {
            name: {place: each.variant for place, each in places.items()}
            for name, places in self.findings.rewritten.items()
        }
        schedules = {each.place: each.schedule for each in self.findings.scheduled.values()}
        return replace(plan, rewrites=rewrites, schedules=schedules)


class _Chain:
    """Runs stages one after another in one child, but skips those that an earlier build has run."""

    def __init__(self, build: Build, settings: Settings, resources: ExitStack) -> None:
        self._build, self._settings, self._resources = build, settings, resources
        self._digest = hashlib.sha256()
        self._worker: Worker | None = None
        self._checkpoint: tuple[IO[bytes], str] | None = None
        """The module to go on from, and its phase."""

    def stage(self, inputs: object, run: Callable[[Worker], _T], *, is_shared: bool = True) -> _T:
        """`inputs` are all that its result depends on, besides the stages before it."""
        if (folder := self._build.checkpoints) is None or not is_shared:
            return run(self.worker())
        self._digest.update(ascii(inputs).encode())
        module = folder / f"{self._digest.hexdigest()}.checkpoint"
        result: _T
        with suppress(FileNotFoundError):
            phase, result = pickle.loads(module.with_suffix(".found").read_bytes())
            self._checkpoint = self._resources.enter_context(module.open("rb")), phase
            module.touch()
            return result
        result = run(worker := self.worker())
        with replacing(module) as file:
            worker.call("write_bytecode", file=file)
        with replacing(module.with_suffix(".found")) as file:
            pickle.dump((worker.phase, result), file)
        with suppress(FileNotFoundError):  # Another build is pruning too.
            for old in sorted(folder.glob("*.checkpoint"), key=getmtime)[:-_MOST_CHECKPOINTS]:
                old.unlink()
        return result

    def worker(self) -> Worker:
        """A child that holds the result of the last stage."""
        build, is_new = self._build, self._worker is None
        worker = self._worker or self._resources.enter_context(
            Worker(self._settings, build.diagnostics)
        )
        worker.deadline = None if build.timeout is None else time.monotonic() + build.timeout
        worker.is_hung = lambda: build.is_hung(build.findings)
        if self._checkpoint:
            worker.load(*self._checkpoint)
            worker.call("module_without_weights")  # It learns which weight is which.
        elif is_new:
            stages.front_end(worker, build.model, self._settings, build.diagnostics)
        self._worker, self._checkpoint = worker, None
        return worker
