"""`--explain` and `--report`, which both commands have."""

import argparse
import os
import re
import sys
from dataclasses import replace
from typing import TYPE_CHECKING

from iree_dispatch_py.cli.common.output import open_output
from iree_dispatch_py.errors import OptionError, printable
from iree_dispatch_py.ops.cost import ASSUMED_SIZE, checked_size

if TYPE_CHECKING:
    from iree_dispatch_py.report.document import Report

_FORMS = (".json", ".html", ".dot")
_NARROWING = ("function", "dispatch", "line", "kernel", "node", "top")


def add_arguments(parser: argparse.ArgumentParser, *, estimates: bool = True) -> None:
    add = parser.add_argument_group("explanations").add_argument
    add("--explain", action="store_true", help="say where the time goes and why ops were split")
    add("--explain-function", metavar="NAME", help="explain only this function")
    add("--explain-dispatch", metavar="N", type=int, help="explain only dispatch_N")
    add("--explain-line", metavar="[FILE:]LINE", help="explain only the ops of this source line")
    add("--explain-kernel", metavar="NAME", help="explain only this kernel; dispatch_17 will do")
    add("--explain-node", metavar="NAME", help="explain only the ops of this node or scope")
    add("--explain-top", metavar="N", type=int, help="give the N slowest kernels, in brief")
    parser.set_defaults(assume_size=ASSUMED_SIZE)
    if estimates:
        text = "what estimates take for each dynamic size of an input (default: %(default)s)"
        add("--assume-size", metavar="N", type=int, help=text)
    add(
        "--report",
        metavar="FILE",
        action="append",
        default=[],
        help="write the report to FILE.json, FILE.html or FILE.dot; repeatable",
    )


def wanted(args: argparse.Namespace) -> bool:
    """Also checks the flags, so that a mistake is reported before any work is done."""
    for path in args.report:
        if not path.lower().endswith(_FORMS):
            raise OptionError(f"--report={path}: the name must end in {', '.join(_FORMS)}")
        if not os.path.isdir(os.path.dirname(path) or "."):
            raise OptionError(f"--report={path}: the folder does not exist")
    if args.explain_line is not None and not re.fullmatch(r"(.+:)?\d+", args.explain_line):
        raise OptionError(f"--explain-line takes LINE or FILE:LINE, not '{args.explain_line}'")
    if args.explain_top is not None and args.explain_top < 0:
        raise OptionError("--explain-top cannot be negative")
    checked_size(args.assume_size)
    return bool(args.report) or _explains(args)


def deliver(args: argparse.Namespace, report: "Report", model: str) -> None:
    report = replace(report, model=None if model == "-" else printable(os.path.basename(model)))
    if _explains(args):
        focus = {name: getattr(args, f"explain_{name}") for name in _NARROWING}
        sys.stderr.write(report.to_text(**focus) or printable(_why_nothing(report)))
    renderers = dict(zip(_FORMS, (report.to_json, report.to_html, report.to_dot), strict=True))
    for path in args.report:
        with open_output(path) as file:
            file.write(renderers[path[path.rindex(".") :].lower()]().encode())


def _explains(args: argparse.Namespace) -> bool:
    return args.explain or any(getattr(args, f"explain_{name}") is not None for name in _NARROWING)


def _why_nothing(report: "Report") -> str:
    if not report.functions:
        return "remark: nothing to explain; the input's functions: none\n"
    names = ", ".join(f"@{each.name}" for each in report.functions[:10])
    if any(each.dispatches or each.outside for each in report.functions):
        why = "no op matches the --explain-* flags"
    else:
        why = (
            "no op can start a dispatch (torch, stablehlo and tosa ops must first be lowered to "
            "linalg, as iree-dispatch-compile does)"
        )
    return f"remark: nothing to explain: {why}; the input's functions: {names}\n"
