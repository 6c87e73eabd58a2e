"""Starts the tools of IREE's runtime, and turns their failures into errors."""

import importlib
import re
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path

from iree_dispatch_py.errors import RunError, needing_extra

# A status begins with a place in IREE's source, and ends with the function's whole declaration.
# A benchmark first describes the machine.
_NOISE = re.compile(
    r"\S*runtime/src/\S+:\d+: |; `a?sync func .*`"
    r"|^\d{4}-.*\nRunning (?s:.*?)^Load Average.*\n|^\*\*\*WARNING.*\n",
    re.MULTILINE,
)
_MOST_LINES = 12


def runtime_tool(name: str) -> Path:
    """The program itself: its script on PATH would outlive a timeout, and hide a signal."""
    with needing_extra("iree"):
        libraries = importlib.import_module("iree._runtime.libs")
    return Path(libraries.library_path, name)


def run_runtime_tool(name: str, arguments: Sequence[str], timeout: float | None = None) -> str:
    """Returns the tool's standard output."""
    try:
        done = subprocess.run(
            [runtime_tool(name), *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=timeout,
        )
    except subprocess.TimeoutExpired:
        raise RunError(
            f"{name} did not finish in {timeout:g} s; --run-timeout=SECONDS allows more"
        ) from None
    if done.returncode:
        outcome = "failed"
        if done.returncode < 0:
            outcome = f"crashed ({signal.strsignal(-done.returncode)})"
        lines = _NOISE.sub("", done.stderr.decode(errors="replace")).strip().splitlines()
        raise RunError("\n".join([f"{name} {outcome}", *lines[-_MOST_LINES:]]))
    return done.stdout.decode(errors="replace")
