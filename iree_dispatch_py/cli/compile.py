"""The `iree-dispatch-compile` command."""

import argparse
import sys
from collections.abc import Collection, Sequence
from itertools import chain

from iree_dispatch_py.cli.common import policy_flag, reporting, running
from iree_dispatch_py.cli.common.llvm_spelling import flags_of, respell
from iree_dispatch_py.cli.common.output import open_output, require_own_files, status_line
from iree_dispatch_py.cli.common.process import ArgumentParser, exit_code_of
from iree_dispatch_py.command_line import Flags, expand_response_files
from iree_dispatch_py.compiler.build import STOCK_POLICY
from iree_dispatch_py.compiler.driver import compile_model, files_read
from iree_dispatch_py.compiler.failures.probing import KERNEL_TIMEOUT
from iree_dispatch_py.compiler.iree_compile import known_flags, run_iree_compile
from iree_dispatch_py.compiler.settings import Settings, split_arguments
from iree_dispatch_py.errors import CompileError, OptionError, did_you_mean
from iree_dispatch_py.iree_flags import INLINE_CONSTANTS, ONNX_DIM, QUESTIONS
from iree_dispatch_py.report.document import Report
from iree_dispatch_py.runtime.options import RunOptions

PROGRAM = "iree-dispatch-compile"


def main(argv: Sequence[str] | None = None) -> int:
    return exit_code_of(PROGRAM, lambda: _run(sys.argv[1:] if argv is None else argv))


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog=PROGRAM,
        usage="%(prog)s INPUT [options] [flags of iree-compile] [-o OUTPUT]",
        description="Compiles a model with IREE, and can optimize, check and profile it. "
        "INPUT is an MLIR, .onnx or .pt2 file, or - for standard input.",
        epilog="@FILE reads flags from a file. All other flags go to iree-compile, and "
        "--help-hidden lists those.",
        allow_abbrev=False,
    )
    policy_flag.add_arguments(parser, default=STOCK_POLICY)
    reporting.add_arguments(parser)
    running.add_arguments(parser)
    add_build_arguments(parser)
    parser.add_argument(
        "--optimize", action="store_true", help="build a quicker module for a CPU, without tuning"
    )
    parser.add_argument(
        "--repair", action="store_true", help="undo the fusions that IREE cannot compile, and go on"
    )
    parser.add_argument(
        "--kernel-timeout",
        metavar="SECONDS",
        type=float,
        help=f"CPU time after which --repair counts a kernel as hung (default: {KERNEL_TIMEOUT:g})",
    )
    parser.add_argument(
        "--full-errors", action="store_true", help="on a failure, print all that IREE printed"
    )
    return parser


def add_build_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        f"--{ONNX_DIM}",
        metavar="NAME=N",
        action="append",
        default=[],
        help="build an ONNX or PyTorch model only for this value of a dynamic size; repeatable",
    )
    for flag, text in (
        ("--rewrite", "apply this subclass of Rewrite"),
        ("--schedule", "let this subclass of Scheduler choose tile sizes"),
    ):
        help_ = f"{text}; repeatable"
        parser.add_argument(flag, metavar="FILE.py:CLASS", action="append", default=[], help=help_)


def check_paths(model: str, flags: Flags, run: RunOptions, args: argparse.Namespace) -> Settings:
    settings = Settings.parse(flags.without("o"))
    read = chain(files_read(model, settings, run), args.files_read, args.rewrite, args.schedule)
    require_own_files(args, [("-o", flags.values.get("o")), *settings.outputs], read)
    return settings


def parse(
    parser: ArgumentParser, argv: Sequence[str]
) -> tuple[argparse.Namespace, Flags, list[str]]:
    """Our own options, the flags for IREE with `--onnx-dim` among them, and the inputs."""
    read: list[str] = []
    words = expand_response_files(argv, read=read)
    args, others = parser.parse_known_args(*respell(parser, words))
    args.files_read = read
    flags, inputs = split_arguments(others)
    _reject_misspellings(flags, flags_of(parser))
    return args, Flags((*flags, *(f"--{ONNX_DIM}={each}" for each in args.onnx_dim))), inputs


def only_input(inputs: list[str]) -> str:
    if len(inputs) != 1:
        raise OptionError(f"expected one input, a file or '-', but got {inputs or 'none'}")
    return inputs[0]


def _run(argv: Sequence[str]) -> None:
    args, flags, inputs = parse(_parser(), argv)
    if flags.values.keys() & set(QUESTIONS):
        sys.stderr.write(run_iree_compile(flags.without(ONNX_DIM).words))
    else:
        _compile(only_input(inputs), flags, args)


def _reject_misspellings(flags: Flags, ours: Collection[str]) -> None:
    """`iree-compile` would reject them too, but it can suggest only flags of its own."""
    for name in flags.values:
        if did_you_mean(f"--{name}", ours) and name not in known_flags():
            theirs = (f"--{each}" for each in known_flags())
            hint = did_you_mean(f"--{name}", [*ours, *theirs])
            raise OptionError(f"unknown flag '--{name}'{hint}")


def _compile(model: str, flags: Flags, args: argparse.Namespace) -> None:
    for_iree = list(flags.without("o"))
    if args.inline_constants_max_byte_length is not None:  # Both the policy and IREE read it.
        for_iree.append(f"--{INLINE_CONSTANTS}={args.inline_constants_max_byte_length}")
    profile = running.chosen_profile(args)
    if profile and not reporting.wanted(args):
        args.explain_top = running.KERNELS_SHOWN
    wanted = reporting.wanted(args)
    reports: list[Report] = []

    path, run = flags.values.get("o") or "-", running.run_options(args)
    args.files_read.append(args.profile_from or "")
    check_paths(model, flags, run, args)
    with open_output(path) as output:
        try:
            with status_line(bar_format="{desc}") as (line, write):
                compiled = compile_model(
                    model,
                    for_iree,
                    optimize=args.optimize,
                    policy=args.policy,
                    plan=args.plan,
                    rewrites=args.rewrite,
                    schedulers=args.schedule,
                    save_plan=args.save_plan,
                    # Standard output may have been replaced by an object that is no file.
                    output=None if path in ("-", "/dev/stdout") else output,
                    full_report=reports.append if wanted else None,
                    assume_size=args.assume_size,
                    repair=args.repair,
                    kernel_timeout=args.kernel_timeout,
                    check=args.check,
                    profile=profile,
                    run=run,
                    progress=line.set_description_str,
                    diagnostics=write,
                )
        except CompileError as error:
            if args.full_errors:
                sys.stderr.write(error.log)
            if reports:  # The partition is of most use when the back end has refused it.
                reporting.deliver(args, reports[0], model)
            raise
        if wanted:
            reporting.deliver(args, reports[0] if reports else Report(()), model)
        output.write(compiled)
