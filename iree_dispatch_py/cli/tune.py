"""The `iree-dispatch-tune` command."""

import argparse
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from pathlib import Path

from iree_dispatch_py.cli.common import reporting, running
from iree_dispatch_py.cli.common.output import open_output, status_line
from iree_dispatch_py.cli.common.process import ArgumentParser, exit_code_of
from iree_dispatch_py.cli.compile import add_build_arguments, check_paths, only_input, parse
from iree_dispatch_py.compiler.plan_settings import require_plan_holds
from iree_dispatch_py.errors import OptionError, needing_extra, printable
from iree_dispatch_py.fusion.policies.registry import POLICIES
from iree_dispatch_py.paths import is_same_file
from iree_dispatch_py.tuning.driver import BUDGET, tune

PROGRAM = "iree-dispatch-tune"

_SECONDS_PER_LOG_LINE = 30.0

_Receiver = Callable[[str], None]


def main(argv: Sequence[str] | None = None) -> int:
    return exit_code_of(PROGRAM, lambda: _run(sys.argv[1:] if argv is None else argv))


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog=PROGRAM,
        usage="%(prog)s INPUT [options] [flags of iree-compile] [--save-plan=FILE] [-o OUTPUT]",
        description="Builds and times a model in many ways, and keeps the quickest build that "
        "passes the check. INPUT is an MLIR, .onnx or .pt2 file, or - for standard input.",
        epilog="Every other flag, and @FILE, means what it means to iree-compile, and stays fixed. "
        "Ctrl-C ends the search and gives the best build so far.",
        allow_abbrev=False,
    )
    add = parser.add_argument_group("tuning").add_argument
    add("--budget", metavar="SECONDS", type=float, default=BUDGET, help="%(default)g by default")
    add("--save-plan", metavar="FILE", help="write the plan that builds the winner again")
    add("--plan", metavar="FILE", help="also start from what still fits of this plan")
    add(
        "--policy",
        metavar="NAME",
        help=f"try no policy but this one: {', '.join(POLICIES)}; or start from FILE.py:CLASS",
    )
    add("--cache", metavar="FOLDER", help="where measurements stay; by default in the user's cache")
    add("--scheduler", metavar="ADDRESS", help="send the builds to this Dask cluster")
    reporting.add_arguments(parser, estimates=False)
    running.add_arguments(parser, always=True)
    add_build_arguments(parser)
    return parser


def _run(argv: Sequence[str]) -> None:
    args, flags, inputs = parse(_parser(), argv)
    model, paths = only_input(inputs), (flags.values.get("o"), args.save_plan)
    if not any(paths):
        raise OptionError("pass -o FILE or --save-plan=FILE, to keep the result")
    reporting.wanted(args)
    run = running.run_options(args)
    settings = check_paths(model, flags, run, args)
    if args.save_plan:
        require_plan_holds(settings)
    with ExitStack() as files:
        # A path that cannot be written is reported before the search.
        module, plan = (files.enter_context(open_output(path)) if path else None for path in paths)
        with _executor(args) as executor, _progress_bar(args.budget) as (progress, diagnostics):
            result = tune(
                model,
                flags.without("o"),
                budget=args.budget,
                policy=args.policy,
                plan=args.plan,
                rewrites=args.rewrite,
                schedulers=args.schedule,
                run=run,
                cache=args.cache,
                executor=executor,
                progress=progress,
                diagnostics=diagnostics,
            )
        if module:
            module.write(result.module)
        if plan and args.plan and not result.gains and is_same_file(args.plan, args.save_plan):
            print(printable(f"remark: nothing won, so {args.plan} is kept"), file=sys.stderr)
            plan.write(Path(args.plan).read_bytes())
        elif plan:
            plan.write(result.plan.to_toml().encode())
    sys.stderr.write(printable(result.to_text()))
    reporting.deliver(args, result.report, model)


@contextmanager
def _executor(args: argparse.Namespace) -> Iterator[Executor | None]:
    if args.scheduler is None:
        yield None
        return
    with needing_extra("dask"):
        from distributed import Client
    try:
        client = Client(args.scheduler)
    except (OSError, ValueError) as error:
        raise OptionError(f"cannot reach the scheduler '{args.scheduler}': {error}") from None
    with client:
        yield client.get_executor(pure=False)


@contextmanager
def _progress_bar(budget: float) -> Iterator[tuple[_Receiver, _Receiver]]:
    """Gives what shows a stage, and a remark. A terminal gets a bar, and a log a line at times."""
    start, form = time.monotonic(), "{n:.0f}/{total:.0f} s |{bar:16}| {desc}"
    with status_line(total=budget, bar_format=form) as (bar, write):
        logged = -_SECONDS_PER_LOG_LINE

        def show(stage: str) -> None:
            nonlocal logged
            elapsed = time.monotonic() - start
            if not bar.disable:
                bar.n = min(elapsed, budget)
                bar.set_description_str(stage)
            elif elapsed >= logged + _SECONDS_PER_LOG_LINE:
                logged = elapsed
                print(f"{elapsed:.0f}/{budget:.0f} s: {stage}", file=sys.stderr)

        yield show, write
