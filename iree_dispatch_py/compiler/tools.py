"""Runs the `iree-compile` program, for what needs no pass of ours."""

import re
import subprocess
from collections.abc import Mapping, Sequence
from functools import cache
from typing import IO

from iree_dispatch_py.bindings.package import iree_tool
from iree_dispatch_py.errors import CompileError

_HELP_ENTRY = re.compile(r"^  --?([\w-]+)(=<| <)?", re.MULTILINE)


def run_iree_compile(
    arguments: Sequence[str], stdin: bytes = b"", stdout: IO[bytes] | None = None
) -> str:
    """Returns what it wrote to standard error."""
    command = [iree_tool("iree-compile"), *arguments]
    done = subprocess.run(command, input=stdin, stdout=stdout, stderr=subprocess.PIPE)
    return _diagnostics(done.returncode, done.stderr)


def _diagnostics(status: int, log: bytes) -> str:
    diagnostics = log.decode(errors="replace")
    if status:
        raise CompileError(f"iree-compile failed\n{diagnostics}".strip())
    return diagnostics


@cache
def known_flags() -> Mapping[str, bool]:
    """Each flag of `iree-compile`, and whether it needs a value."""
    command = [iree_tool("iree-compile"), "--help-hidden"]
    done = subprocess.run(command, capture_output=True, check=True)
    entries = _HELP_ENTRY.findall(done.stdout.decode(errors="replace"))
    return {flag: bool(value) for flag, value in entries}
