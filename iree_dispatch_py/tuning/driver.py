"""`tune`: from a model and the flags of `iree-compile` to a quicker, checked build."""

import math
import os
import tempfile
import time
from collections.abc import Iterable
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from iree_dispatch_py.compiler.advising import shapes_of, with_tuning
from iree_dispatch_py.compiler.build import LAST_DECISION, STOCK_POLICY, Build
from iree_dispatch_py.compiler.calling import choose_calls, require_runnable
from iree_dispatch_py.compiler.checking import Checker
from iree_dispatch_py.compiler.driver import check_files, hand_over_export, to_standard_error
from iree_dispatch_py.compiler.extensions import Extensions
from iree_dispatch_py.compiler.iree_compile import target_of
from iree_dispatch_py.compiler.optimizing import optimized
from iree_dispatch_py.compiler.references import references_for
from iree_dispatch_py.compiler.refitting import without_stale_entries
from iree_dispatch_py.compiler.settings import Settings
from iree_dispatch_py.compiler.stages import run_front_end_once
from iree_dispatch_py.compiler.worker import Receiver, ignore
from iree_dispatch_py.errors import OptionError, needing_extra
from iree_dispatch_py.frontends.pytorch import exported
from iree_dispatch_py.frontends.source import Model
from iree_dispatch_py.fusion.policies.policy import Policy
from iree_dispatch_py.fusion.policies.registry import POLICIES, resolve_policy
from iree_dispatch_py.iree_flags import names_the_target
from iree_dispatch_py.plans.plan import Plan, following
from iree_dispatch_py.report.times import with_baseline, with_times
from iree_dispatch_py.rewrites.rewrite import Rewrite
from iree_dispatch_py.runtime.options import RunOptions
from iree_dispatch_py.schedules.scheduler import Scheduler
from iree_dispatch_py.tuning.candidates import Candidate
from iree_dispatch_py.tuning.choices import POLICY, Choices
from iree_dispatch_py.tuning.result import TuneResult, milliseconds

BUDGET = 600.0


def tune(
    model: Model,
    flags: Iterable[str] = (),
    *,
    example_args: object = None,
    dynamic_shapes: object = None,
    budget: float = BUDGET,
    policy: str | Policy | None = None,
    plan: Plan | str | os.PathLike[str] | None = None,
    rewrites: Iterable[str | Rewrite] = (),
    schedulers: Iterable[str | Scheduler] = (),
    run: RunOptions | None = None,
    cache: str | os.PathLike[str] | None = None,
    executor: Executor | None = None,
    progress: Receiver = ignore,
    diagnostics: Receiver = to_standard_error,
) -> TuneResult:
    """Searches for `budget` seconds at most, and gives the quickest build that it has found.

    `model`, `flags`, `rewrites`, `schedulers` and `run` are those of `compile_model`. The flags are
    fixed, and so is a built-in `policy`. The search also starts from what still fits of a `plan`,
    or from what `optimize` builds with a policy of the user's own. `cache` is a folder, by default
    in the user's cache. `executor` gets the builds, in the place of local processes. A
    `KeyboardInterrupt` ends the search, and the best build so far is returned.
    """
    deadline, run, settings = time.monotonic() + budget, run or RunOptions(), Settings.parse(flags)
    _check_request(settings, budget, is_remote=executor is not None)
    check_files(model, settings, run)
    with needing_extra("iree"):
        from platformdirs import user_cache_path

        from iree_dispatch_py.tuning.builder import Builder, Workers
        from iree_dispatch_py.tuning.database import Database, setting_of, workload_of
        from iree_dispatch_py.tuning.kernels import KernelTuner
        from iree_dispatch_py.tuning.measurer import Measurer
        from iree_dispatch_py.tuning.runner import Runner
        from iree_dispatch_py.tuning.search import Search
    extensions = Extensions.load(rewrites, schedulers)
    built_in = policy if isinstance(policy, str) and policy in POLICIES else None
    own_policy = resolve_policy(policy) if policy and not built_in else None
    if plan is not None:
        plan = plan if isinstance(plan, Plan) else Plan.load(plan)
        following(plan, policy)  # It raises if the two contradict each other.
    baseline = Candidate(built_in or STOCK_POLICY)
    fixed = [*settings.flags.values, *[POLICY] * (policy is not None)]
    progress(stage := "reading the model")
    model = exported(model, example_args, dynamic_shapes)

    def show(new_stage: str | None = None) -> None:
        nonlocal stage
        stage, best = new_stage or stage, measurer.latest.get(search.best)
        so_far = best and f"best {milliseconds(best.seconds)}, {search.best.speedup:.2f}x; "
        progress(f"{so_far or ''}{stage}")

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="iree-dispatch-")))
        linalg = folder / "model.mlirbc"
        settings, entries = run_front_end_once(model, settings, linalg, diagnostics)
        call, *_ = calls = choose_calls(model, entries, settings, run)
        references = references_for(model, linalg, settings)
        checkers = [Checker(each, references, run, diagnostics) for each in calls]
        template = Build(
            model=linalg,
            settings=settings,
            extensions=extensions,
            checkpoints=folder,
            with_report=True,
            with_plan=True,
            shapes=shapes_of(call),
        )

        start = _start(template, plan, own_policy, diagnostics)
        choices = Choices(fixed, for_cpu=bool(target_of(settings.flags).triple), start=start)
        workers = stack.enter_context(closing(Workers(executor, show)))
        builder = Builder(template, folder, workers)
        runner = Runner(checkers, settings, builder.path)
        home = user_cache_path("iree-dispatch-py") if cache is None else Path(cache)
        keys = setting_of(template, run), workload_of(template, run, calls)
        database = stack.enter_context(closing(Database(home, *keys)))
        measurer = Measurer(builder, runner, database, baseline, deadline, show)

        kernels = KernelTuner(builder, calls, database, show, diagnostics)
        search = Search(measurer, choices, kernels.findings, budget, diagnostics)
        finished = search.run()
        winner, samples, speedup, interval = search.confirm()

        for agreement in measurer.checked[winner]:
            diagnostics(f"remark: {agreement}\n")
        hand_over_export(settings.exporting_to(builder.path(winner).with_suffix(".irpa")), settings)
        *before, after = (
            with_times(measurer.built[c].report, s.kernels) for c, s in samples.items()
        )
        result = TuneResult(
            module=builder.path(winner).read_bytes(),
            plan=measurer.built[winner].plan,
            report=with_baseline(after, *before) if before else after,
            seconds=samples[winner].seconds,
            speedup=speedup,
            interval=interval,
            gains=winner.gains,
            finished=finished,
            left_out=search.left_out_of(winner),
        )
        return replace(result, report=with_tuning(result.report, result.tuning, result.plan, call))


def _start(
    template: Build, plan: Plan | None, policy: Policy | None, diagnostics: Receiver
) -> Plan | None:
    if plan is not None:
        plan, dropped = without_stale_entries(plan, template)
        for each in dropped:
            diagnostics(f"remark: dropped {each}\n")
    elif policy is not None:
        build = optimized(replace(template, policy=policy, with_report=False))
        build.settings = replace(build.settings, compile_to=LAST_DECISION, export=None)
        with tempfile.TemporaryFile() as output:
            build.run(output)
        plan = build.findings.plan
    return plan


def _check_request(settings: Settings, budget: float, is_remote: bool) -> None:
    if not settings.creates_dispatches or settings.split_input_file:
        raise OptionError("there is nothing to tune, since these flags leave out dispatch creation")
    require_runnable(settings)
    if not 0 < budget < math.inf:
        raise OptionError(f"the budget must be finite and above 0, not {budget}")
    for name, value in settings.flags.only(names_the_target).values.items():
        if is_remote and value == "host":
            raise OptionError(f"--{name}=host would mean each worker's own CPU; name this one's")
