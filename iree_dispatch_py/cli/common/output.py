"""Output files that change only if the command succeeds, and the progress bar."""

import argparse
import io
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any, BinaryIO

from iree_dispatch_py.cli.common.process import signals_as_exceptions
from iree_dispatch_py.errors import printable
from iree_dispatch_py.paths import Output, is_stream, refuse_overwriting, replacing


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
        with signals_as_exceptions(), replacing(path) as file:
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
    args: argparse.Namespace, outputs: Sequence[Output], inputs: Iterable[str]
) -> None:
    """Adds the files that all commands have flags for. A plan may be saved over itself."""
    outputs = [*outputs, *(("--report", path) for path in args.report)]
    refuse_overwriting(outputs, [getattr(args, "plan", None) or ""])
    refuse_overwriting(
        [*outputs, ("--save-plan", args.save_plan)], chain(inputs, [args.policy or ""])
    )


@contextmanager
def status_line(**bar: Any) -> Iterator[tuple[Any, Callable[[str], None]]]:
    """A bar that only a terminal shows, and what writes text that stays."""
    from tqdm import tqdm

    with tqdm(**bar, leave=False, disable=None, dynamic_ncols=True) as line:
        yield line, lambda text: line.write(printable(text), file=sys.stderr, end="")
