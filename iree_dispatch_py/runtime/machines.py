"""Where modules run: what any machine must offer, and this one."""

import os
import platform
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from iree_dispatch_py.runtime.programs import run_runtime_tool


@dataclass(frozen=True)
class FileArgument:
    """An argument that ends in the path of a file on this machine."""

    prefix: str
    path: Path
    is_output: bool = False
    is_scratch: bool = False
    """The file is written anew for each run, so its end does not mean that its content is done."""

    def __str__(self) -> str:
        return f"{self.prefix}{self.path}"


Argument = str | FileArgument


class Machine(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def architecture(self) -> str:
        """As `uname -m` prints it."""

    def run_tool(self, tool: str, arguments: Sequence[Argument], timeout: float | None) -> None:
        """Raises `RunError` if IREE's tool fails, and `MachineError` if it cannot be started."""


@dataclass(frozen=True)
class LocalMachine:
    tools: str | os.PathLike[str] | None = None
    """A folder with IREE's runtime tools, in the place of the installed ones."""
    name = "this machine"

    @property
    def architecture(self) -> str:
        return platform.machine()

    def run_tool(self, tool: str, arguments: Sequence[Argument], timeout: float | None) -> None:
        run_runtime_tool(tool, list(map(str, arguments)), timeout, self.tools)
