"""Runs `iree-compile` and `iree-opt`, and turns their failures into errors."""

import re
import signal
import subprocess
from collections.abc import Mapping, Sequence
from functools import cache

from iree_dispatch_py.bindings.iree_tools import iree_tool
from iree_dispatch_py.errors import CompileError

_HELP_ENTRY = re.compile(r"^  --?([\w-]+)(=<| <)?", re.MULTILINE)
_DISPATCH = re.compile(r"([\w$.]+_dispatch_\d+)\w*")


def run_tool(name: str, arguments: Sequence[str], stdin: bytes | None = None) -> str:
    """Returns what the tool wrote to standard error. It shares our other streams."""
    done = subprocess.run([iree_tool(name), *arguments], input=stdin, stderr=subprocess.PIPE)
    diagnostics = done.stderr.decode(errors="replace")
    if done.returncode:
        raise CompileError(f"{_summary(name, done.returncode, diagnostics)}\n{diagnostics}".strip())
    return diagnostics


@cache
def known_flags(name: str) -> Mapping[str, bool]:
    """Each flag of a tool, and whether it needs a value."""
    done = subprocess.run([iree_tool(name), "--help-hidden"], capture_output=True, check=True)
    entries = _HELP_ENTRY.findall(done.stdout.decode(errors="replace"))
    return {flag: bool(value) for flag, value in entries}


def _summary(name: str, code: int, diagnostics: str) -> str:
    outcome = f"was ended by a signal ({signal.strsignal(-code)})" if code < 0 else "failed"
    dispatches = _dispatches_named(diagnostics.partition("error: ")[2])
    return f"{name} {outcome}" + (f" on {', '.join(dispatches)}" if dispatches else "")


def _dispatches_named(text: str) -> list[str]:
    """An executable is `main_dispatch_3`, and its export adds what it computes: prefer that."""
    names: dict[str, str] = {}
    for match in _DISPATCH.finditer(text):
        names[match[1]] = max(names.get(match[1], ""), match[0], key=len)
    return list(names.values())
