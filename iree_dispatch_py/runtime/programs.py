"""Starts the tools of IREE's runtime, and turns their failures into errors."""

import importlib
import os
import re
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path

from iree_dispatch_py.errors import MachineError, RunError, needing_extra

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


def run_runtime_tool(
    name: str,
    arguments: Sequence[str],
    timeout: float | None = None,
    folder: str | os.PathLike[str] | None = None,
) -> str:
    """Returns the tool's standard output."""
    program = runtime_tool(name) if folder is None else Path(folder, name).absolute()
    try:
        done = subprocess.run(
            [program, *arguments], stdin=subprocess.DEVNULL, capture_output=True, timeout=timeout
        )
    except subprocess.TimeoutExpired as expired:
        raise tool_timeout(name, expired.timeout) from None
    except OSError as error:
        raise MachineError(f"cannot start {program}: {error.strerror}") from None
    if done.returncode:
        raise tool_failure(name, done.returncode, done.stderr)
    return done.stdout.decode(errors="replace")


def without_noise(message: str) -> str:
    return _NOISE.sub("", message).strip()


def tool_timeout(name: str, seconds: float) -> RunError:
    return RunError(f"{name} did not finish in {seconds:g} s; --run-timeout=SECONDS allows more")


def tool_failure(name: str, status: int, stderr: bytes) -> RunError:
    """A negative `status` is the signal that ended the tool."""
    outcome = f"crashed ({signal.strsignal(-status)})" if status < 0 else "failed"
    lines = without_noise(stderr.decode(errors="replace")).splitlines()
    return RunError("\n".join([f"{name} {outcome}", *lines[-_MOST_LINES:]]))
