"""How the user wants a model to be run."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from iree_dispatch_py.errors import OptionError

if TYPE_CHECKING:
    from iree_dispatch_py.runtime.calls import GivenCall
    from iree_dispatch_py.runtime.inputs import Input


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """A model with one entry point and static shapes needs none of these."""

    function: str | None = None
    inputs: "Sequence[Input]" = ()
    """Arrays, or values of `iree-run-module`'s `--input`. The rest are seeded."""
    expected: "Sequence[Input]" = ()
    """Arrays, or values of its `--expected_output`: one for each result, for a check."""
    calls: "Sequence[GivenCall]" = ()
    """Several calls, in the place of `inputs`: each an .npz file, shapes as for `--call`, a list
    of arrays, or a dictionary by the names of inputs and of dynamic sizes."""
    flags: Sequence[str] = ()
    """Other flags of `iree-run-module`, such as `--device` and `--parameters`."""
    rtol: float | None = None
    atol: float | None = None
    """A check lets an element differ by `atol + rtol * abs(expected)`."""
    timeout: float = 600.0
    """In seconds, for each process that runs a module."""
    host: str | None = None
    """The machine that runs the modules, as `ssh` names it. By default it is this one."""
    ssh_config: str | os.PathLike[str] | None = None
    """A file in the place of `~/.ssh/config`."""
    tools: str | os.PathLike[str] | None = None
    """The folder of `iree-run-module` and `iree-benchmark-module` on that machine."""

    def __post_init__(self) -> None:
        for name in ("inputs", "expected", "calls", "flags"):
            if not isinstance(getattr(self, name), list | tuple):
                raise OptionError(f"{name} must be a list")
        if self.calls and (self.inputs or self.expected):
            raise OptionError("--call cannot be combined with --input or --expected_output")
        if self.host == "" or (self.ssh_config and not self.host):
            raise OptionError("name the machine to run on, as in --run-on=USER@HOST")
        for name, value in (("rtol", self.rtol), ("atol", self.atol)):
            if value is not None and not 0 <= value < math.inf:
                raise OptionError(f"the check's {name} must be finite and at least 0, not {value}")
        if not 0 < self.timeout < math.inf:
            raise OptionError(
                f"the timeout of a run must be finite and above 0, not {self.timeout}"
            )
