"""Runs the command: plans the pipeline, then takes each chunk of input through it."""

import argparse
import gc
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from iree_dispatch_py.bindings import Bindings, Operation, load_bindings
from iree_dispatch_py.bindings.context import describe_bindings, load_lean_bindings, new_context
from iree_dispatch_py.bindings.printing import can_elide_resources
from iree_dispatch_py.cli.common import reporting
from iree_dispatch_py.cli.common.output import open_output, require_own_files
from iree_dispatch_py.cli.common.policy_flag import chosen_policy, runs_user_code
from iree_dispatch_py.cli.common.process import ReportedError, exit_code_of
from iree_dispatch_py.cli.input.source import SEPARATOR, read_source
from iree_dispatch_py.cli.opt.chunk import process_chunk
from iree_dispatch_py.cli.opt.diagnostics import underline
from iree_dispatch_py.cli.opt.flags import PROGRAM, build_parser, parse_arguments
from iree_dispatch_py.cli.opt.runner import Pipeline, Runner, Timer
from iree_dispatch_py.cli.opt.writing import write_module
from iree_dispatch_py.cli.pipelines.steps import Planner, Step
from iree_dispatch_py.cli.pipelines.syntax import MODULE, PipelineError
from iree_dispatch_py.errors import BindingsError, OptionError
from iree_dispatch_py.passes.base import Listener

if TYPE_CHECKING:
    from iree_dispatch_py.passes.report_gathering import Findings
    from iree_dispatch_py.plans.plan import Plan

_kept_until_exit: list[Operation | None] = []


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the command on `argv`. Without it, reads `sys.argv` and may exit the process."""
    is_lean = False

    def run() -> None:
        nonlocal is_lean
        timer = Timer()
        if argv is None:
            gc.disable()
        args = parse_arguments(build_parser(), sys.argv[1:] if argv is None else argv)
        # A user's code must see ordinary Python, so it gets none of these shortcuts.
        is_lean = argv is None and not runs_user_code(args)
        if is_lean:
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's handler waits for C++.
        elif argv is None:
            gc.enable()
        _run(args, timer, is_lean=is_lean)

    code = exit_code_of(PROGRAM, run, catch_signals=False)
    if not is_lean:
        return code
    with suppress(OSError, ValueError):  # Reported already, or there is nowhere to report it.
        sys.stderr.flush()
        sys.stdout.flush()
    os._exit(code)  # Tearing down Python and MLIR takes longer than most passes.


def _run(args: argparse.Namespace, timer: Timer, *, is_lean: bool) -> None:
    bindings = (load_lean_bindings if is_lean else load_bindings)(args.bindings)
    if args.version:
        from importlib.metadata import version

        print(f"{PROGRAM} {version('iree-dispatch-py')}\nbindings: {describe_bindings(bindings)}")
        return
    if args.mlir_elide_resource_strings_if_larger is not None and not can_elide_resources(bindings):
        raise BindingsError("these bindings cannot elide resources; use newer ones")
    findings = None
    if reporting.wanted(args):
        from iree_dispatch_py.passes.report_gathering import Findings

        findings = Findings(args.assume_size)
    require_own_files(args, [("-o", args.output)], args.files_read)
    require_own_files(args, [], [args.input])  # Only -o may edit in place.
    plans: list[Plan] = []
    has_plan = args.plan is not None or args.save_plan is not None
    if has_plan and args.split_input_file:
        raise OptionError("a plan is for one module, so it cannot go with --split-input-file")

    @cache
    def pipeline(root: str) -> Pipeline:
        steps = _steps(args, bindings, root)
        if findings is None and not has_plan:
            return Pipeline(steps, Listener())
        from iree_dispatch_py.cli.opt.added_steps import add_deciding_step, add_report_steps

        add_deciding_step(steps, args)
        listener = Listener() if findings is None else add_report_steps(steps, args, findings)
        return Pipeline(steps, replace(listener, plan=plans.append) if args.save_plan else listener)

    if not args.no_implicit_module:
        pipeline(MODULE)  # A mistake is reported before any input is read.
    module = _process_input(bindings, Runner(pipeline, args, timer), findings, plans)
    if is_lean:
        _kept_until_exit.append(module)
    if args.mlir_timing:
        print(timer.table(), file=sys.stderr)


def _steps(args: argparse.Namespace, bindings: Bindings, root: str) -> list[Step]:
    policy = cache(lambda: chosen_policy(args))
    if args.policy is not None or args.plan is not None:
        policy()  # A misspelt one is an error even if no pass asks for it.
    planner = Planner(new_context(bindings), policy, args.flag_names, root)
    steps = planner.plan_flags(args.passes)
    text = args.pass_pipeline
    if text is None:
        return steps
    if steps:
        raise OptionError(f"--pass-pipeline cannot be combined with --{args.passes[0].name}")
    try:
        return planner.plan_text(text)
    except PipelineError as error:
        column = len(text[: error.offset].encode(errors="replace")) + 1
        excerpt = underline(text.replace("\n", " ").encode(errors="replace"), column)
        raise OptionError(f"--pass-pipeline, column {column}: {error.message}{excerpt}") from None


def _process_input(
    bindings: Bindings, runner: Runner, findings: "Findings | None", plans: "list[Plan]"
) -> Operation | None:
    """Returns the last module, so that the caller can exit without freeing it."""
    args = runner.args
    source, marker = read_source(args.input), args.split_input_file
    failed = False
    with ExitStack() as stack:
        for index, chunk in enumerate(source.chunks(marker) if marker else [source]):
            if index:
                gc.collect(0)  # Frees the last chunk's graphs, even while the collector is off.
            module, succeeded = process_chunk(chunk, bindings, runner)
            if findings is not None:
                findings.settle()
            failed |= not succeeded
            if index == 0:
                output = stack.enter_context(open_output(args.output))
            else:
                output.write(SEPARATOR + b"\n")
            if module is not None:
                with runner.timer.measure("Output"):
                    write_module(module, output, args, chunk)
        # Inside the output's scope: a report that cannot be written leaves the -o file alone.
        if findings is not None and (findings.functions or not failed):
            output.flush()
            sys.stdout.flush()
            reporting.deliver(args, findings.report(), args.input)
        if failed:
            raise ReportedError
        if args.save_plan is not None:
            from iree_dispatch_py.plans.departures import joined

            with open_output(args.save_plan) as file:
                file.write(joined(plans, chosen_policy(args)).to_toml().encode())
    return module
