"""What every pass has in common: a name, options as typed fields, and a way to run."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from iree_dispatch_py.bindings import Location, Operation
from iree_dispatch_py.bindings.context import can_hold_regions
from iree_dispatch_py.bindings.diagnostics import verified
from iree_dispatch_py.bindings.operations import functions
from iree_dispatch_py.errors import BindingsError, DispatchError
from iree_dispatch_py.ops.cost import ASSUMED_SIZE
from iree_dispatch_py.report.advice import Command

if TYPE_CHECKING:
    from iree_dispatch_py.plans.marks import TilingMarker
    from iree_dispatch_py.plans.plan import Plan
    from iree_dispatch_py.report.model import FunctionReport


def option(default: Any, description: str) -> Any:
    """Declares a field of a pass as an option: `some_field` is spelt `some-field` in pipelines."""
    return field(default=default, metadata={"help": description})


def _print_remark(location: Location, message: str) -> None:
    print(f"{location}: remark: {message}", file=sys.stderr)


@dataclass(frozen=True)
class Listener:
    """Receives what a pass has to say besides its changes to the IR."""

    remark: Callable[[Location, str], None] = _print_remark
    report: "Callable[[FunctionReport], None] | None" = None
    """Gets each function's partition. Reasons are only recorded when this is set."""
    assumed_size: int = ASSUMED_SIZE
    """What the report's estimates take for a dynamic size."""
    command: Command = field(default_factory=Command)
    """Spells the report's hints."""
    plan: "Callable[[Plan], None] | None" = None
    """Gets the plan that gives the same partition again."""
    mark_tiling: "TilingMarker | None" = None
    """Set where IREE's data tiling follows, which a plan may steer."""


@dataclass(frozen=True, kw_only=True)
class Pass:
    """A pass written in Python. The first line of a subclass's docstring is its help."""

    name: ClassVar[str]
    scope: ClassVar[Literal["function", "module"]] = "function"

    def run(self, targets: Sequence[Operation], listener: Listener) -> None:
        """Changes `targets`, which are functions or modules as `scope` says.

        A `DispatchError` leaves all of them as they were.
        """
        raise NotImplementedError

    def apply(self, op: Operation, listener: Listener | None = None) -> None:
        """Runs on a module or an op; a function pass runs on every function in it."""
        op = verified(op)
        self.run(functions(op) if self.scope == "function" else [op], listener or Listener())

    # These two make a pass an argument for `mlir.passmanager.PassManager.add`.
    @property
    def __name__(self) -> str:
        return self.name

    def __call__(self, op: Operation, handle: Any) -> None:
        try:
            if not can_hold_regions(op.context):
                # MLIR forbids changing this while a pass manager runs.
                raise BindingsError("set context.allow_unregistered_dialects before running")
            self.apply(op)
        except DispatchError as error:
            # An exception must not unwind through the C++ pass manager.
            (error.location or op.location).emit_error(
                error.message if error.location else str(error)
            )
            handle.signal_pass_failure()
