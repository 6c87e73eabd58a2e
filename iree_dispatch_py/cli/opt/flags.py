"""The command line of `iree-dispatch-opt`, and its help."""

import argparse
import os
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from iree_dispatch_py.bindings.package import CHOICES
from iree_dispatch_py.cli.common import policy_flag, reporting
from iree_dispatch_py.cli.common.llvm_spelling import (
    LONG_FLAG,
    OptionalValue,
    flags_of,
    respell,
    split_at_dashes,
)
from iree_dispatch_py.cli.common.process import ArgumentParser
from iree_dispatch_py.cli.input.source import SEPARATOR
from iree_dispatch_py.cli.pipelines.syntax import PassSpec
from iree_dispatch_py.errors import OptionError
from iree_dispatch_py.passes import PASSES
from iree_dispatch_py.passes.options import options_of, parse_boolean, parse_integer

PROGRAM = "iree-dispatch-opt"

_SWITCHES = {
    "--allow-unregistered-dialect": "accept ops of dialects that the bindings do not know",
    "--no-implicit-module": "put no module around the input's one top-level op",
    "--emit-bytecode": "write bytecode instead of text",
    "--mlir-print-op-generic": "print ops in generic form",
    "--mlir-print-local-scope": "print attributes in place, without aliases",
    "--mlir-print-debuginfo": "print locations",
    "--mlir-print-ir-before-all": "print the IR to standard error before each pass",
    "--mlir-print-ir-after-all": "print the IR to standard error after each pass",
    "--mlir-timing": "print the time of each step to standard error",
    "--mlir-disable-threading": "accepted for compatibility: threading is always off",
    "--version": "print the version and the bindings in use",
}


class _Parser(ArgumentParser):
    def format_help(self) -> str:
        return "\n".join([super().format_help(), *_describe_passes()])


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog=PROGRAM,
        usage="%(prog)s [flags] [--PASS[=OPTIONS] ... | --pass-pipeline=PIPELINE] [@FILE] [input]",
        description="Runs IREE's dispatch formation, in Python, and MLIR's passes on a module.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("input", nargs="?", default="-", help="MLIR text or bytecode (default: standard input)")
    add("-o", dest="output", default="-", metavar="FILE", help="default: standard output")
    add("-p", "--pass-pipeline", metavar="PIPELINE", help="as in 'builtin.module(func.func(cse))'")
    add("--bindings", choices=CHOICES, help="default: the first that is installed")
    add("--verify-each", action="store_true", default=None, help="verify after every pass")
    for flag, description in _SWITCHES.items():
        add(flag, action="store_true", help=description)
    add(
        "--split-input-file",
        action=OptionalValue,
        type=_switch_or(os.fsencode, on=SEPARATOR),
        metavar="MARKER",
        help="process each piece between '// -----' lines, or with =MARKER between those, alone",
    )
    add(
        "--verify-diagnostics",
        action=OptionalValue,
        type=_switch_or(_verification_level, on="all"),
        metavar="LEVEL",
        help="check diagnostics against the input's expected-* comments; "
        "with =only-expected, ignore the others",
    )
    add("--emit-bytecode-version", type=count, metavar="N", help="write that version of bytecode")
    add(
        "--mlir-elide-resource-strings-if-larger",
        type=count,
        metavar="N",
        help="leave out resources of more than N characters",
    )
    add(
        "--mlir-elide-elementsattrs-if-larger",
        type=int,
        metavar="N",
        help="leave out constants of more than N elements",
    )
    policy_flag.add_arguments(parser)
    # IREE's own test of the clone pass, of January 2025, passes this flag.
    text = "clone gather-like ops into the regions that use them"
    parser.add_argument(
        "--iree-flow-enable-gather-fusion", action="store_true", default=None, help=text
    )
    reporting.add_arguments(parser)
    return parser


def _switch_or(convert: Callable[[str], object], on: object) -> Callable[[str], object]:
    """For a flag that may stand alone, take true or false, or take a value of its own."""

    def value(text: str) -> object:
        try:
            return on if parse_boolean(text) else None
        except ValueError:
            return convert(text)

    return value


def _verification_level(text: str) -> str:
    if text not in ("all", "only-expected"):
        raise argparse.ArgumentTypeError(f"takes all or only-expected, not '{text}'")
    return text


def count(text: str) -> int:
    if not 0 <= (number := parse_integer(text)) < 1 << 63:
        raise argparse.ArgumentTypeError(f"takes a number from 0 up, not '{text}'")
    return number


def parse_arguments(parser: argparse.ArgumentParser, argv: Sequence[str]) -> argparse.Namespace:
    """Every flag that `parser` does not know is a pass, and goes to `passes` in order."""
    read: list[str] = []
    words, args = respell(parser, _expand_response_files(argv, read))
    args.files_read = read
    args.flag_names, args.passes = list(flags_of(parser)), []
    flagged, positional = split_at_dashes(words)
    known = []
    for word in flagged:
        if (flag := LONG_FLAG.fullmatch(word)) and f"--{flag['name']}" not in args.flag_names:
            options = flag["value"] or ""
            is_braced = options.startswith("{") and options.endswith("}")  # As a hint shows them.
            args.passes.append(PassSpec(flag["name"], options[1:-1] if is_braced else options))
        else:
            known.append(word)
    parser.parse_args([*known, *positional], args)
    if args.emit_bytecode_version is not None and not args.emit_bytecode:
        raise OptionError("--emit-bytecode-version needs --emit-bytecode")
    return args


def _expand_response_files(argv: Sequence[str], read: list[str]) -> Sequence[str]:
    if not any(word.startswith("@") for word in argv):
        return argv
    from iree_dispatch_py.command_line import expand_response_files

    # In `--explain-function @main`, the second word names no file.
    return [
        expanded
        for before, word in pairwise(["", *argv])
        for expanded in (
            [word]
            if before.endswith("-explain-function")
            else expand_response_files([word], read=read)
        )
    ]


def _describe_passes() -> Iterator[str]:
    yield "passes that run in Python, and their options:"
    for name, pass_class in PASSES.items():
        yield f"  --{name}"
        yield "      " + (pass_class.__doc__ or "").partition("\n")[0]
        for option_name, option in options_of(pass_class).items():
            default = "" if option.default is None else f" (default: {str(option.default).lower()})"
            yield f"      {option_name}=<{option.type.__name__}>"
            yield f"          {option.help}{default}"
    yield "\nEvery other pass of the bindings, such as --canonicalize or --cse, runs in C++.\n"
