"""Output files that change only if the command succeeds, and the status line."""

import argparse
import errno
import io
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import BinaryIO

from iree_dispatch_py.cli.common.process import signals_as_exceptions
from iree_dispatch_py.errors import printable
from iree_dispatch_py.paths import Output, is_stream, refuse_overwriting


@contextmanager
def open_output(path: str) -> Iterator[BinaryIO]:
    """Opens `path`, or standard output for `-`. An exception leaves a regular file as it was."""
    if path in ("-", "/dev/stdout"):
        with _standard_output() as file:
            yield file
    elif is_stream(path):
        with open(path, "ab") as file:
            yield file
    else:
        with signals_as_exceptions(), _replacing(path) as file:
            yield file


@contextmanager
def _standard_output() -> Iterator[BinaryIO]:
    """Buffered even under PYTHONUNBUFFERED, since MLIR writes one token at a time."""
    sys.stdout.flush()
    file = io.BufferedWriter(sys.stdout.buffer)
    try:
        yield file
    finally:
        file.detach()


def require_own_files(
    args: argparse.Namespace, outputs: Sequence[Output], inputs: Sequence[str]
) -> None:
    """Adds the files that all commands have flags for. A plan may be saved over itself."""
    outputs = [*outputs, *(("--report", path) for path in args.report)]
    refuse_overwriting(outputs, [getattr(args, "plan", None) or ""])
    refuse_overwriting([*outputs, ("--save-plan", args.save_plan)], [*inputs, args.policy or ""])


@contextmanager
def _replacing(path: str) -> Iterator[BinaryIO]:
    target = os.path.realpath(path)  # A symbolic link stays one.
    exists = os.path.exists(target)
    if exists and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)
    draft = os.path.join(os.path.dirname(target), f".iree-dispatch-{os.urandom(6).hex()}")
    try:
        with open(draft, "xb") as file:
            yield file
        if exists:
            os.chmod(draft, os.stat(target).st_mode)
        os.replace(draft, target)
    except OSError as error:
        if error.filename == draft:
            error.filename = path
        raise
    finally:
        with suppress(OSError):
            os.unlink(draft)


_ERASE = "\r\x1b[K"


class StatusLine:
    """Shows nothing unless standard error is a terminal."""

    def show(self, text: str) -> None:
        if sys.stderr.isatty():
            print(_ERASE + printable(text), end="", file=sys.stderr, flush=True)

    def write(self, text: str) -> None:
        """Writes text that stays."""
        self.show("")
        sys.stderr.write(printable(text))


@contextmanager
def status_line() -> Iterator[StatusLine]:
    line = StatusLine()
    try:
        yield line
    finally:
        line.show("")
