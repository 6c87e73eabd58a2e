"""`tune`: from a model and the flags of `iree-compile` to a quicker, checked build."""

import math
import os
import shutil
import tempfile
import time
from collections.abc import Iterable
from concurrent.futures import Executor
from contextlib import ExitStack
from pathlib import Path

from iree_dispatch_py.compiler.compilation import Receiver, to_standard_error
from iree_dispatch_py.compiler.driver import STOCK_POLICY, creates_dispatches, files_read
from iree_dispatch_py.compiler.flags import Flags, expand_response_files, split_arguments
from iree_dispatch_py.compiler.pass_list import check_flags
from iree_dispatch_py.compiler.plan_settings import stamped, with_plan_flags
from iree_dispatch_py.compiler.source import Model
from iree_dispatch_py.compiler.stock import builds_for_llvm_cpu
from iree_dispatch_py.compiler.trial import open_trial
from iree_dispatch_py.errors import OptionError, needing_extra
from iree_dispatch_py.fusion.policies.registry import POLICIES
from iree_dispatch_py.paths import refuse_overwriting
from iree_dispatch_py.runtime.options import RunOptions
from iree_dispatch_py.tuning.before_and_after import timed, with_baseline
from iree_dispatch_py.tuning.candidates import Candidate
from iree_dispatch_py.tuning.choices import POLICY, Choices
from iree_dispatch_py.tuning.result import TuneResult, milliseconds

BUDGET = 600.0


def tune(
    model: Model,
    flags: Iterable[str] = (),
    *,
    budget: float = BUDGET,
    policy: str | None = None,
    run: RunOptions | None = None,
    cache: str | os.PathLike[str] | None = None,
    executor: Executor | None = None,
    progress: Receiver = lambda stage: None,
    diagnostics: Receiver = to_standard_error,
) -> TuneResult:
    """Searches for `budget` seconds at most, and gives the quickest build that it has found.

    `model`, `flags` and `run` are those of `compile_model`. The flags are fixed, and so is a
    `policy`, which names a built-in one. `cache` is a folder, by default in the user's cache.
    `executor` gets the builds, in the place of local processes. A `KeyboardInterrupt` ends the
    search, and the best build so far is returned.
    """
    deadline = time.monotonic() + budget
    parsed = _checked_flags(flags, is_remote=executor is not None)
    run = run or RunOptions()
    refuse_overwriting(parsed.outputs, files_read(model, parsed, run))
    if not 0 < budget < math.inf:
        raise OptionError(f"the budget must be finite and above 0, not {budget}")
    if policy is not None and policy not in POLICIES:
        raise OptionError(f"the policy to tune is one of {', '.join(POLICIES)}, not {policy!r}")
    with needing_extra("iree"):
        from platformdirs import user_cache_path

        from iree_dispatch_py.tuning.cache import Cache, setting_of
        from iree_dispatch_py.tuning.lab import Lab
        from iree_dispatch_py.tuning.machine import IreeMachine
        from iree_dispatch_py.tuning.search import Search
        from iree_dispatch_py.tuning.verdict import decide

    stage = "reading the model"
    progress(stage)

    def show(new_stage: str | None = None) -> None:
        nonlocal stage
        stage = new_stage or stage
        best = lab.latest.get(search.best.candidate)
        so_far = best and f"best {milliseconds(best.seconds)}, {search.best.speedup:.2f}x; "
        progress(f"{so_far or ''}{stage}")

    model = os.fspath(model) if isinstance(model, os.PathLike) else model
    baseline = Candidate(policy or STOCK_POLICY)
    with ExitStack() as stack:
        trial = stack.enter_context(open_trial(model, parsed, run, diagnostics))
        home = user_cache_path("iree-dispatch-py") if cache is None else Path(cache)
        stored = stack.enter_context(Cache(home, setting_of(trial, baseline, run.expected)))
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="iree-dispatch-")))
        machine = IreeMachine(trial, baseline, stored, folder, executor, show)
        lab = Lab(machine, stored, baseline, deadline, show)
        given = [*parsed.names(), *[POLICY] * (policy is not None)]
        choices = Choices(given, for_cpu=builds_for_llvm_cpu(parsed))
        search = Search(lab, choices, budget, diagnostics)
        verdict = decide(search, lab)

        winner = verdict.winner.candidate
        if parsed.parameter_export and machine.weights(winner).exists():
            shutil.move(machine.weights(winner), parsed.parameter_export[1])
        before = timed(lab.built[baseline].report, verdict.samples[0])
        after = timed(lab.built[winner].report, verdict.samples[1])
        diagnostics(f"remark: {lab.built[winner].agreement}\n")
        return TuneResult(
            module=machine.path(winner).read_bytes(),
            plan=stamped(winner.plan, with_plan_flags(parsed, winner.plan, diagnostics)),
            report=after if winner == baseline else with_baseline(after, before),
            seconds=verdict.samples[1].seconds,
            speedup=verdict.speedup,
            interval=verdict.interval,
            gains=verdict.winner.gains,
            finished=verdict.finished,
            left_out=search.left_out_of(winner),
        )


def _checked_flags(flags: Iterable[str], *, is_remote: bool) -> Flags:
    parsed, inputs = split_arguments(expand_response_files(flags))
    if inputs or parsed.value("o") is not None:
        raise OptionError("flags cannot name an input or an output")
    if not creates_dispatches(parsed) or parsed.is_on("split-input-file"):
        raise OptionError("there is nothing to tune, since these flags leave out dispatch creation")
    for name in ("iree-llvmcpu-target-cpu", "iree-llvmcpu-target-cpu-features"):
        if is_remote and parsed.value(name) == "host":
            raise OptionError(f"--{name}=host would mean each worker's own CPU; name this one's")
    check_flags(parsed)
    return parsed.keeping_f64()
