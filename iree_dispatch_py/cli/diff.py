"""The `iree-dispatch-diff` command."""

import sys
from collections.abc import Sequence
from pathlib import Path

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
        old, new = _read(args.old), _read(args.new)
        diff = diff_reports(old, new)
        sys.stdout.buffer.write(printable(diff.to_text()).encode(errors="replace"))
        differs = bool(diff.changes)

    code = exit_code_of(PROGRAM, run)
    if code == 1:
        return _TROUBLE
    return code or (_DIFFERENT if differs else 0)


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog=PROGRAM,
        description="Says how the partitions of two reports differ.",
        epilog="Exits with 0 if they are the same, 1 if they differ, and 2 on an error.",
        allow_abbrev=False,
    )
    for name in "old", "new":
        parser.add_argument(
            name, metavar=f"{name.upper()}.json", help="a file of --report, or - for standard input"
        )
    return parser


def _read(path: str) -> Report:
    try:
        return Report.from_json(sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes())
    except OptionError as error:
        raise OptionError(f"{path}: {error.message}") from error
