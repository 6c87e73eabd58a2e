"""`--check`, `--profile`, and the flags of `iree-run-module` that say how to run the model."""

import argparse
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from iree_dispatch_py.command_line import decode_text
from iree_dispatch_py.errors import OptionError
from iree_dispatch_py.runtime.options import RunOptions

KERNELS_SHOWN = 10
"""Of a profile, if no report was asked for."""

_RUN_FLAGS = {
    "--function": ("NAME", "the entry point, if there are several"),
    "--input": ("VALUE", "the next argument, as 2xf32=1 2, @x.npy, or a shape for random values"),
    "--expected_output": ("VALUE", "the next result that --check expects, written as for --input"),
    "--device": ("URI", "the device to run on (default: the first that suits the target)"),
    "--parameters": ("[SCOPE=]FILE", "external weights"),
    "--flagfile": ("FILE", "a file of iree-run-module's flags, one on each line"),
}


class _InOrder(argparse.Action):
    """A flag file's inputs come between those before and after it."""

    def __call__(self, _: Any, args: argparse.Namespace, value: Any, flag: Any = None) -> None:
        args.run_flags = [*args.run_flags, (flag, value)]


def add_arguments(parser: argparse.ArgumentParser, *, always: bool = False) -> None:
    """A command that `always` checks and profiles has no flags to ask for that."""
    add = parser.add_argument_group("running the module").add_argument
    if always:
        parser.set_defaults(check=True, profile=True)
    else:
        add("--check", action="store_true", help="fail unless the results match a reference's")
        add("--profile", action="store_true", help="time each kernel, and list the slowest")
        add("--profile-from", metavar="FILE", help="take the times from a recorded profile")
    add("--check-rtol", metavar="R", type=float, help="relative tolerance (default for f32: 1e-3)")
    atol = "absolute tolerance (default: R times the result's median magnitude)"
    add("--check-atol", metavar="A", type=float, help=atol)
    add_call_arguments(add)


def add_call_arguments(add: Callable[..., object], *, without: str = "") -> None:
    """Those that say how and where the module is called."""
    for flag, (metavar, text) in _RUN_FLAGS.items():
        if flag != without:
            add(flag, metavar=metavar, help=text, action=_InOrder, dest="run_flags", default=[])
    add(
        "--call",
        metavar="CALL",
        action="append",
        default=[],
        help="the arguments of one call: an .npz file, shapes such as 1x16xi64,1x16xi64, or named "
        "sizes such as batch=1,length=16; repeatable",
    )
    add("--run-on", metavar="HOST", help="run the module on HOST, over SSH")
    add("--ssh-config", metavar="FILE", help="the settings for ssh (default: ~/.ssh/config)")
    add("--run-tools", metavar="FOLDER", help="where iree-run-module is on the machine that runs")
    timeout = f"stop a run that takes longer than this (default: {RunOptions.timeout:g})"
    add("--run-timeout", metavar="SECONDS", type=float, help=timeout)


def chosen_profile(args: argparse.Namespace) -> bool | str:
    if args.profile and args.profile_from is not None:
        raise OptionError("--profile and --profile-from cannot be combined")
    return bool(args.profile) if args.profile_from is None else str(args.profile_from)


def run_options(args: argparse.Namespace) -> RunOptions:
    if not args.check and (args.check_rtol, args.check_atol) != (None, None):
        raise OptionError("--check-rtol and --check-atol need --check")
    ours = {"--call": args.call, "--run-on": args.run_on, "--run-tools": args.run_tools}
    given = [flag for flag, value in args.run_flags] + [flag for flag in ours if ours[flag]]
    if given and not (args.check or args.profile):
        raise OptionError(f"{given[0]} needs --check or --profile")
    function, inputs, expected, others = None, [], [], []
    for flag, value in _expanded(args.run_flags):
        if flag == "--function":
            function = value
        elif flag == "--input":
            inputs.append(value)
        elif flag == "--expected_output":
            if not args.check:
                raise OptionError("--expected_output needs --check")
            expected.append(value)
        elif flag == "--flagfile":
            args.files_read.append(value)
        # We choose the module and where its results go.
        elif flag != "--output" and not (flag == "--module" and value.endswith(".vmfb")):
            others.append(f"{flag}={value}" if value else flag)
    timeout = RunOptions.timeout if args.run_timeout is None else args.run_timeout
    return RunOptions(
        function=function,
        inputs=inputs,
        expected=expected,
        calls=args.call,
        flags=others,
        rtol=args.check_rtol,
        atol=args.check_atol,
        timeout=timeout,
        host=args.run_on,
        ssh_config=args.ssh_config,
        tools=args.run_tools,
    )


def _expanded(
    flags: Sequence[tuple[str, str]], within: tuple[Path, ...] = ()
) -> Iterator[tuple[str, str]]:
    for flag, value in flags:
        yield flag, value
        if flag != "--flagfile":
            continue
        if (path := Path(value).resolve()) in within:
            raise OptionError(f"the flag file '{value}' includes itself")
        yield from _expanded(list(_read_flag_file(value)), (*within, path))


def _read_flag_file(path: str) -> Iterator[tuple[str, str]]:
    lines = map(str.strip, decode_text(Path(path).read_bytes()).splitlines())
    for number, line in enumerate(lines, 1):
        if not line or line.startswith(("#", "//")):
            continue
        if not line.startswith("--"):
            raise OptionError(f"{path}:{number}: expected a flag, but got '{line[:60]}'")
        flag, _, value = line.partition("=")
        quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "\"'"
        yield flag, value[1:-1] if quoted else value
