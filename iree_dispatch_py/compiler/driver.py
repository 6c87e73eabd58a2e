"""`compile_model`: one build, from a model and the flags of `iree-compile`."""

import os
import shlex
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO

from iree_dispatch_py.compiler.advising import advised, advised_from_afar, shapes_of
from iree_dispatch_py.compiler.build import LAST_DECISION, Build
from iree_dispatch_py.compiler.calling import choose_calls, reading_export, require_runnable
from iree_dispatch_py.compiler.checking import Checker
from iree_dispatch_py.compiler.extensions import Extensions
from iree_dispatch_py.compiler.failures.culprits import run_explaining
from iree_dispatch_py.compiler.failures.probing import KERNEL_TIMEOUT
from iree_dispatch_py.compiler.failures.repair import run_repairing
from iree_dispatch_py.compiler.iree_compile import probe, run_iree_compile
from iree_dispatch_py.compiler.optimizing import optimized
from iree_dispatch_py.compiler.plan_settings import (
    require_plan_holds,
    warn_if_made_otherwise,
    with_plan,
)
from iree_dispatch_py.compiler.profiling import profile_calls
from iree_dispatch_py.compiler.references import references_for
from iree_dispatch_py.compiler.settings import Settings
from iree_dispatch_py.compiler.stages import run_front_end_once
from iree_dispatch_py.compiler.worker import Receiver, ignore
from iree_dispatch_py.errors import CompileError, OptionError, PolicyError, printable
from iree_dispatch_py.frontends.onnx_import import external_files, is_onnx
from iree_dispatch_py.frontends.pytorch import exported, is_pytorch
from iree_dispatch_py.frontends.source import STDIN, Model, open_source
from iree_dispatch_py.fusion.policies.policy import Policy
from iree_dispatch_py.fusion.policies.registry import resolve_policy
from iree_dispatch_py.iree_flags import Role
from iree_dispatch_py.ops.cost import ASSUMED_SIZE, checked_size
from iree_dispatch_py.paths import Output, refuse_overwriting
from iree_dispatch_py.plans.plan import Plan, following
from iree_dispatch_py.report.document import Report
from iree_dispatch_py.report.times import with_recorded_times
from iree_dispatch_py.rewrites.rewrite import Rewrite
from iree_dispatch_py.runtime.options import RunOptions
from iree_dispatch_py.runtime.profiles import read_profile
from iree_dispatch_py.schedules.scheduler import Scheduler

_LONGEST_TIMEOUT = 36_000


def to_standard_error(text: str) -> None:
    sys.stderr.write(printable(text))


def compile_model(
    model: Model,
    flags: Iterable[str] = (),
    *,
    example_args: object = None,
    dynamic_shapes: object = None,
    optimize: bool = False,
    policy: str | Policy | None = None,
    plan: Plan | str | os.PathLike[str] | None = None,
    save_plan: str | os.PathLike[str] | None = None,
    rewrites: Iterable[str | Rewrite] = (),
    schedulers: Iterable[str | Scheduler] = (),
    output: IO[bytes] | None = None,
    full_report: Callable[[Report], None] | None = None,
    assume_size: int = ASSUMED_SIZE,
    repair: bool = False,
    kernel_timeout: float | None = None,
    check: bool = False,
    profile: bool | str | os.PathLike[str] = False,
    run: RunOptions | None = None,
    progress: Receiver = ignore,
    diagnostics: Receiver = to_standard_error,
) -> bytes:
    """Compiles as `iree-compile` does with `flags`, but `policy` or `plan` decides the dispatches.

    `model` is a path, MLIR text or bytecode as bytes, or an `ir.Module`, which is left as it is.
    It can also be an `ExportedProgram`, or a `torch.nn.Module` with `example_args`, a tuple or a
    dictionary of keywords, and with `dynamic_shapes` as for `torch.onnx.export`.

    Returns what `iree-compile` would write to its output; or, to save two copies of a large module,
    writes that to the open file `output` and returns no bytes. `full_report` gets the report,
    `progress` a line as each stage begins, and `diagnostics` the warnings. IREE's errors are raised
    as `CompileError`. `rewrites` and `schedulers` are objects, or `FILE.py:CLASS`.

    `optimize` asks for our best build without measuring, and implies `repair`.
    `repair` undoes the fusions on which IREE fails, crashes or hangs. A kernel counts as hung after
    `kernel_timeout` seconds of CPU time.

    `check` compares the module's results with a reference's. `profile` times its kernels, or is
    the path of a recorded profile. `run` says how those two call the model.
    """
    settings, run = Settings.parse(flags), run or RunOptions()
    repair = repair or optimize
    check_files(model, settings, run, ("save_plan", save_plan))
    plan = plan if plan is None or isinstance(plan, Plan) else Plan.load(plan)
    build = Build(
        model=model,
        settings=settings,
        plan=plan,
        policy=following(plan, policy) if plan else policy and resolve_policy(policy),
        extensions=Extensions.load(rewrites, schedulers),
        with_report=full_report is not None,
        with_plan=save_plan is not None,
        assumed_size=checked_size(assume_size),
        timeout=_kernel_timeout(repair, kernel_timeout),
        progress=progress,
        diagnostics=diagnostics,
    )
    if profile is not False and not (full_report and settings.creates_dispatches):
        raise OptionError("a profile needs a report, of a build that creates the dispatches")
    recorded = None if isinstance(profile, bool) else read_profile(profile)
    if save_plan is not None:
        _require_plan_can_be_saved(save_plan, settings)
    if is_run := check or profile is True:
        require_runnable(settings)
    probe(settings.flags)
    model = build.model = exported(model, example_args, dynamic_shapes)
    if plan is not None:
        warn_if_made_otherwise(plan, settings, diagnostics)

    with ExitStack() as stack:
        file = output if output and not is_run else stack.enter_context(tempfile.TemporaryFile())
        if is_run or repair or settings.export:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="iree-dispatch-")))
            build.settings = build.settings.exporting_to(folder / "parameters.irpa")
        repair = repair and settings.creates_dispatches
        if is_run or repair:
            build.model, build.checkpoints = folder / "model.mlirbc", folder if repair else None
            build.settings, entries = run_front_end_once(
                model, build.settings, build.model, diagnostics
            )
        calls = choose_calls(model, entries, settings, run) if is_run else []
        build.shapes = shapes_of(calls[0]) if profile is True else None
        references = references_for(model, build.model, build.settings) if check else []
        try:
            build = _run_optimized(build, file) if optimize else _run(build, file)
        except CompileError:
            if full_report and build.findings.report:  # It is of most use when IREE has refused it.
                full_report(build.findings.report)
            raise
        report, module = build.findings.report, b""
        if file is not output:
            file.seek(0)
            module = file.read()
        for call in calls if check else ():
            progress("checking")
            checker = Checker(call, references, run, diagnostics)
            diagnostics(f"remark: {checker.check(module, reading_export(call, build.settings))}\n")
        if report and profile is True:
            progress("profiling")
            calls = [reading_export(call, build.settings) for call in calls]
            report = profile_calls(module, calls, report, diagnostics)
            report = advised(report, build, module, calls[0])
        elif report and recorded:
            report = advised_from_afar(with_recorded_times(report, recorded, diagnostics), build)
        hand_over_export(build.settings, settings)
    if settings.compile_to == LAST_DECISION:
        diagnostics(f"remark: stock IREE finishes this with: {_finishing_command(build)}\n")
    if full_report and report:
        full_report(report)
    if save_plan is not None and build.findings.plan:
        build.findings.plan.save(save_plan)
    if output:
        output.write(module)
    return b"" if output else module


def check_files(model: Model, settings: Settings, run: RunOptions, *outputs: Output) -> None:
    if settings.onnx_dims and not (is_onnx(model) or is_pytorch(model)):
        raise OptionError("--onnx-dim needs a model whose name ends in .onnx, or a PyTorch model")
    refuse_overwriting([*outputs, *settings.outputs], files_read(model, settings, run))


def files_read(model: Model, settings: Settings, run: RunOptions) -> Iterator[str]:
    """The words that may name a build's inputs."""
    given = (model, *settings.in_roles(Role.SETUP, Role.CHOICE), *run.inputs, *run.expected)
    given += (*run.calls, run.ssh_config)
    yield from (os.fspath(each) for each in given if isinstance(each, str | os.PathLike))
    yield from (each for each in run.flags if not settings.reads_export(each))
    if is_onnx(model):
        yield from external_files(os.fsdecode(model))


def hand_over_export(draft: Settings, wanted: Settings) -> None:
    """The user's file changes only with the module that it belongs to."""
    if draft.export and wanted.export and os.path.exists(draft.export.path):
        shutil.move(draft.export.path, wanted.export.path)


def _finishing_command(build: Build) -> str:
    """The IR holds the target, but not the flags that steer the back end."""
    settings = with_plan(build.settings, build.plan) if build.plan else build.settings
    flags = settings.in_roles(Role.SETUP, Role.CHOICE).without("compile-from")
    words = ["iree-compile", "FILE", f"--compile-from={LAST_DECISION}", *flags, "-o", "MODULE"]
    return shlex.join(words)


def _run_optimized(build: Build, output: IO[bytes]) -> Build:
    try:
        return _run(optimized(build), output)
    except (CompileError, PolicyError) as error:  # The user's own faults will recur.
        why = "\n".join(error.message.splitlines()[:2])
        build.diagnostics(f"warning: repaired by leaving out all that --optimize adds: {why}\n")
        return _run(build, output)


def _run(build: Build, output: IO[bytes]) -> Build:
    settings = build.settings
    if settings.split_input_file and settings.creates_dispatches:
        raise OptionError("--split-input-file is not supported; compile each part by itself")
    if settings.compile_mode == "std" and not settings.split_input_file:
        (run_repairing if build.checkpoints else run_explaining)(build, output)
        return build
    # The other modes are left to the program.
    with open_source(build.model, settings.onnx_dims, build.diagnostics) as source:
        piped = source.name == STDIN or is_onnx(build.model)
        path, content = ("-", source.file.read()) if piped else (source.name, b"")
    output.flush()
    if text := run_iree_compile(
        [*settings.flags, *settings.export_flags, "--", path], content, output
    ):
        build.diagnostics(text)
    return build


def _kernel_timeout(repair: bool, seconds: float | None) -> float | None:
    if seconds is None:
        return KERNEL_TIMEOUT if repair else None
    if not repair:
        raise OptionError("--kernel-timeout needs --repair")
    if not 0 < seconds <= _LONGEST_TIMEOUT:
        raise OptionError(f"--kernel-timeout must be above 0 and at most {_LONGEST_TIMEOUT}")
    return seconds


def _require_plan_can_be_saved(path: str | os.PathLike[str], settings: Settings) -> None:
    if not settings.creates_dispatches:
        raise OptionError("there is no plan to save, since these flags leave out dispatch creation")
    require_plan_holds(settings)
    if not Path(path).parent.is_dir():
        raise OptionError(f"cannot save the plan as {path}: the folder does not exist")
