"""The `iree-dispatch-diff` command."""

import argparse
import math
import os
import sys
import zipfile
from collections.abc import Sequence
from pathlib import Path

from iree_dispatch_py.cli.common import running
from iree_dispatch_py.cli.common.process import ArgumentParser, exit_code_of
from iree_dispatch_py.diff.changes import diff_reports
from iree_dispatch_py.errors import OptionError, printable
from iree_dispatch_py.report.document import Report

PROGRAM = "iree-dispatch-diff"
_DIFFERENT, _TROUBLE = 1, 2


def main(argv: Sequence[str] | None = None) -> int:
    differs = False

    def run() -> None:
        nonlocal differs
        args = _parser().parse_args(argv)
        has_modules = any(map(_is_module, (args.old, args.new)))
        differs = not _race(args) if has_modules else _compare_reports(args)

    code = exit_code_of(PROGRAM, run)
    if code == 1:
        return _TROUBLE
    return code or (_DIFFERENT if differs else 0)


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog=PROGRAM,
        description="Says how the partitions of two reports differ, or races two modules.",
        epilog="Exits with 1 if the partitions differ or the new module is too slow, with 2 on an "
        "error, and otherwise with 0.",
        allow_abbrev=False,
    )
    for name in "old", "new":
        text = "a .vmfb module, a JSON file of --report, or - for a report on standard input"
        parser.add_argument(name, metavar=name.upper(), help=text)
    add = parser.add_argument_group("racing two modules").add_argument
    add(
        "--max-slowdown",
        metavar="PERCENT",
        type=percent,
        help="fail if the new module is slower by more than this, beyond the noise",
    )
    running.add_call_arguments(add, without="--expected_output")
    parser.set_defaults(check=False, profile=True, check_rtol=None, check_atol=None, files_read=[])
    return parser


def percent(text: str) -> float:
    if not 0 <= (value := float(text.removesuffix("%"))) < math.inf:
        raise ValueError(text)
    return value


def _is_module(path: str) -> bool:
    """By default IREE writes a module as a ZIP archive."""
    return path.endswith(".vmfb") or (os.path.isfile(path) and zipfile.is_zipfile(path))


def _race(args: argparse.Namespace) -> bool:
    from iree_dispatch_py.diff.gate import passes_gate  # It imports NumPy, which takes time.

    def show(text: str) -> None:
        print(printable(text), end="", flush=True)

    options = running.run_options(args)
    return passes_gate(Path(args.old), Path(args.new), options, args.max_slowdown, show)


def _compare_reports(args: argparse.Namespace) -> bool:
    if args.max_slowdown is not None or args.run_flags or args.call or args.run_on:
        raise OptionError(
            "--max-slowdown and the flags for running need two .vmfb modules, and not reports"
        )
    diff = diff_reports(_read(args.old), _read(args.new))
    sys.stdout.buffer.write(printable(diff.to_text()).encode(errors="replace"))
    return bool(diff.changes)


def _read(path: str) -> Report:
    try:
        return Report.from_json(sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes())
    except OptionError as error:
        raise OptionError(f"{path}: {error.message}") from error
