"""How IREE's compiler ended, when it did not succeed."""

import re
import signal
from collections.abc import Sequence
from typing import Literal

from iree_dispatch_py.errors import CompileError

# A location without a file, such as an ONNX node's, comes after the severity.
_EXECUTABLE_FAILED = re.compile(r"error: (?:loc\(.*\): )?failed to run \w+ of source executable")
_KERNEL = re.compile(r'(?:sym_name = "|@)([\w$.]+_dispatch_\d+|_encoding_\d+)(\w*)')
_ERROR = re.compile(r"^.*(?:error: |ERROR: |Assertion ).*(?:\n.*\n *\^$)?", re.MULTILINE)
_LONGEST_LOG_SHOWN = 2000
_MOST_ERRORS = 3
_LINE_WIDTH = 300


class BuildError(CompileError):
    """`code` is that of IREE's process, or None if it was stopped at its deadline."""

    def __init__(
        self,
        code: int | None,
        log: str,
        kernels: Sequence[str] | None = None,
        notes: Sequence[str] = (),
    ) -> None:
        self.code = code
        self.notes = tuple(notes)
        self.kernels = tuple(_kernels_named(log) if kernels is None else kernels)
        """Those known to be at fault. IREE stops at the first, so there may be more."""
        cause = f" ({signal.strsignal(-code)})" if code is not None and code < 0 else ""
        place = f" on {', '.join(self.kernels)}" if self.kernels else ""
        is_short = len(log) <= _LONGEST_LOG_SHOWN
        lines = [f"iree-compile {self.ending}{cause}{place}"]
        lines += log.splitlines() if is_short else _errors(log)
        lines += notes
        if not is_short:
            size = f"{len(log.splitlines()):,} lines"
            lines.append(f"note: --full-errors, or the exception's log, gives IREE's {size}")
        super().__init__("\n".join(lines))
        self.log = log

    def with_note(self, note: str) -> "BuildError":
        return BuildError(self.code, self.log, self.kernels, [*self.notes, f"note: {note}"])

    @property
    def ending(self) -> Literal["failed", "crashed", "timed out"]:
        return "timed out" if self.code is None else "crashed" if self.code < 0 else "failed"


def _errors(log: str) -> list[str]:
    """The first errors with their source lines, without the IR that follows each."""
    errors = list(dict.fromkeys(_ERROR.findall(log)))
    causes = [error for error in errors if not _EXECUTABLE_FAILED.search(error)] or errors
    lines = (line for error in causes[:_MOST_ERRORS] for line in error.splitlines())
    return [line if len(line) <= _LINE_WIDTH else f"{line[:_LINE_WIDTH]}..." for line in lines]


def _kernels_named(log: str) -> list[str]:
    """An executable is `main_dispatch_3`, and its export adds what it computes: prefer that.

    Other failures print IR that names every kernel, so they blame none.
    """
    names: dict[str, str] = {}
    if _EXECUTABLE_FAILED.search(log):
        for executable, rest in _KERNEL.findall(log.partition("error: ")[2]):
            names[executable] = max(names.get(executable, ""), executable + rest, key=len)
    return list(names.values())
