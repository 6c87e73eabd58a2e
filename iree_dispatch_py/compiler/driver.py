"""`compile_model`: one build, from a model and the flags of `iree-compile`."""

import os
import tempfile
from collections.abc import Callable, Iterable
from contextlib import closing, nullcontext
from pathlib import Path
from typing import IO

from iree_dispatch_py.compiler.building import Build
from iree_dispatch_py.compiler.compilation import Receiver, to_standard_error
from iree_dispatch_py.compiler.failures.probing import KERNEL_TIMEOUT
from iree_dispatch_py.compiler.flags import (
    ONNX_DIM,
    TILE_ONLY_PLANNED,
    Flags,
    expand_response_files,
    split_arguments,
)
from iree_dispatch_py.compiler.pass_list import check_flags
from iree_dispatch_py.compiler.plan_settings import require_plan_holds, with_plan_flags
from iree_dispatch_py.compiler.source import STDIN, Model, open_source
from iree_dispatch_py.compiler.steering import steered_policy
from iree_dispatch_py.compiler.tools import run_iree_compile
from iree_dispatch_py.compiler.trial import Trial, open_trial
from iree_dispatch_py.compiler.worker import Worker
from iree_dispatch_py.errors import DispatchError, OptionError
from iree_dispatch_py.frontends.onnx_import import is_onnx
from iree_dispatch_py.fusion.policies.policy import Policy
from iree_dispatch_py.fusion.policies.registry import resolve_policy
from iree_dispatch_py.ops.cost import ASSUMED_SIZE, checked_size
from iree_dispatch_py.paths import refuse_overwriting
from iree_dispatch_py.plans.plan import Plan, following
from iree_dispatch_py.report.document import Report
from iree_dispatch_py.report.model import FunctionReport
from iree_dispatch_py.runtime.attribution import with_recorded_times
from iree_dispatch_py.runtime.options import RunOptions
from iree_dispatch_py.runtime.profiles import read_profile

STOCK_POLICY = "iree-3.14"
"""The policy that builds what `iree-compile` builds."""

_LONGEST_TIMEOUT = 36_000
_EARLIER_PHASES = ("start", "input", "abi", "preprocessing", "global-optimization")


def compile_model(
    model: Model,
    flags: Iterable[str] = (),
    *,
    policy: str | Policy | None = None,
    plan: Plan | str | os.PathLike[str] | None = None,
    save_plan: str | os.PathLike[str] | None = None,
    output: IO[bytes] | None = None,
    report: Callable[[FunctionReport], None] | None = None,
    full_report: Callable[[Report], None] | None = None,
    assume_size: int = ASSUMED_SIZE,
    repair: bool = False,
    kernel_timeout: float | None = None,
    check: bool = False,
    profile: bool | str | os.PathLike[str] = False,
    run: RunOptions | None = None,
    progress: Receiver = lambda stage: None,
    diagnostics: Receiver = to_standard_error,
) -> bytes:
    """Compiles as `iree-compile` does with `flags`, but `policy` or `plan` decides the dispatches.

    `model` is a path, MLIR text or bytecode as bytes, or an `ir.Module`, which is left as it is.
    Returns what `iree-compile` would write to its output; or, to save two copies of a large module,
    writes that to the open file `output` and returns no bytes. `report` gets each function's
    partition, `full_report` the whole report with its kernels, `progress` a line as each stage
    begins, and `diagnostics` the warnings. IREE's errors are raised as `CompileError`.

    `repair` undoes the fusions on which IREE fails, crashes or hangs. A kernel counts as hung after
    `kernel_timeout` seconds of CPU time.

    `check` compares the module's results with a reference's. `profile` times its kernels, or is
    the path of a recorded profile. `run` says how those two call the model.
    """
    parsed, inputs = split_arguments(expand_response_files(flags))
    if inputs or parsed.value("o") is not None:
        raise OptionError("flags cannot name an input or an output: pass a model, get bytes back")
    parsed = parsed.keeping_f64()
    refuse_overwriting(
        [("save_plan", save_plan), *parsed.outputs], files_read(model, parsed, run or RunOptions())
    )
    if plan is not None:
        policy = following(plan, policy)
    policy = resolve_policy(STOCK_POLICY if policy is None else policy)
    if policy.followed_plan is not None:
        parsed = with_plan_flags(parsed, policy.followed_plan, diagnostics)
    if save_plan is not None:
        _require_plan_can_be_saved(save_plan, parsed)
    wants_report = bool(report or full_report)
    if profile is not False and not (wants_report and creates_dispatches(parsed)):
        raise OptionError("a profile needs a report, of a build that creates the dispatches")
    recorded = None if isinstance(profile, bool) else read_profile(profile)
    build = Build(
        policy=steered_policy(policy, parsed),
        with_report=wants_report,
        with_plan=save_plan is not None,
        kernel_timeout=_kernel_timeout(repair, kernel_timeout),
        assumed_size=checked_size(assume_size),
        progress=progress,
        diagnostics=diagnostics,
    )

    def deliver() -> None:
        if (whole := build.report) is None:
            return
        if recorded is not None:
            whole = with_recorded_times(whole, recorded, diagnostics)
        if report:
            for function in whole.functions:
                report(function)
        if full_report:
            full_report(whole)

    try:
        if check or profile is True:
            with open_trial(model, parsed, run or RunOptions(), diagnostics) as trial:
                module = _build_and_try(build, trial, check=check, profile=profile is True)
            if output:
                output.write(module)
        else:
            module = _compile(build, model, parsed, output)
    except DispatchError:
        deliver()  # The partition is of most use when the back end has refused it.
        raise
    deliver()
    if save_plan is not None and build.plan is not None:
        build.plan.save(save_plan)
    return b"" if output else module


def files_read(model: Model, flags: Flags, run: RunOptions) -> list[str]:
    """The words that name a build's inputs."""
    given = (model, *flags.inputs, *run.inputs, *run.expected)
    words = [os.fspath(each) for each in given if isinstance(each, str | os.PathLike)]
    return [*words, *(each for each in run.flags if not flags.reads_export(each))]


def _kernel_timeout(repair: bool, seconds: float | None) -> float | None:
    if seconds is None:
        return KERNEL_TIMEOUT if repair else None
    if not repair:
        raise OptionError("--kernel-timeout needs --repair")
    if not 0 < seconds <= _LONGEST_TIMEOUT:
        raise OptionError(f"--kernel-timeout must be above 0 and at most {_LONGEST_TIMEOUT}")
    return seconds


def _require_plan_can_be_saved(path: str | os.PathLike[str], flags: Flags) -> None:
    if not creates_dispatches(flags):
        raise OptionError("there is no plan to save, since these flags leave out dispatch creation")
    require_plan_holds(flags)
    if not Path(path).parent.is_dir():
        raise OptionError(f"cannot save the plan as {path}: the folder does not exist")


def _build_and_try(build: Build, trial: Trial, *, check: bool, profile: bool) -> bytes:
    module = _compile(build, trial.model, trial.flags, None)
    if check:
        build.progress("checking")
        build.diagnostics(f"remark: {trial.check(module, trial.call_of())}\n")
    if profile and build.report:
        build.progress("profiling")
        build.report = trial.timed(module, build.report, build.diagnostics)
    return module


def _compile(build: Build, model: Model, flags: Flags, output: IO[bytes] | None) -> bytes:
    """Returns the module, unless there is an `output` to write it to."""
    with nullcontext(output) if output else tempfile.TemporaryFile() as file:
        if not creates_dispatches(flags):
            build.progress("[1/1] iree-compile")
            _compile_without_policy(model, flags, file, build.diagnostics)
        elif flags.is_on("split-input-file"):
            raise OptionError("--split-input-file is not supported; compile each part by itself")
        else:
            build.run(model, flags, file)
        if output:
            return b""
        file.seek(0)
        return file.read()


def creates_dispatches(flags: Flags) -> bool:
    return (
        flags.value("compile-mode") in (None, "std")
        and flags.value("iree-execution-model") != "host-only"
        and flags.value("compile-from") in (None, *_EARLIER_PHASES)
        and flags.value("compile-to") not in _EARLIER_PHASES
    )


def _compile_without_policy(
    model: Model, flags: Flags, output: IO[bytes], diagnostics: Receiver
) -> None:
    with open_source(model, flags, diagnostics) as source:
        if flags.value("compile-mode") in (None, "std") and not flags.is_on("split-input-file"):
            check_flags(flags)
            with closing(Worker(source.file, flags, diagnostics)) as worker:
                worker.call("load", source.name)
                worker.call("run_phases", flags.value("compile-from") or "start", flags.phase)
                worker.call("write_output", flags.phase, file=output)
                worker.finish()
            return
        piped = source.name == STDIN or is_onnx(model)
        path, content = ("-", source.file.read()) if piped else (source.name, b"")
    # The other modes are left to the program.
    output.flush()
    if text := run_iree_compile(
        [*flags.without(ONNX_DIM, TILE_ONLY_PLANNED), "--", path], content, output
    ):
        diagnostics(text)
