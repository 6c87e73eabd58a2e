"""MLIR's diagnostics as plain values, which outlive their handler and their context."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from iree_dispatch_py.bindings.locations import SourcePosition, source_position
from iree_dispatch_py.bindings.package import Context


class Diagnostic(NamedTuple):
    severity: str
    """`error`, `warning`, `remark` or `note`."""
    position: SourcePosition | None
    message: str
    notes: tuple["Diagnostic", ...] = ()


@contextmanager
def handling_diagnostics(context: Context, receive: Callable[[Diagnostic], None]) -> Iterator[None]:
    """Passes on every diagnostic, even the errors that the bindings would keep for `MLIRError`."""

    def handle(diagnostic: Any) -> bool:
        receive(_copy(diagnostic))
        return True

    context.emit_error_diagnostics = True
    with context.attach_diagnostic_handler(handle):
        yield


def _copy(diagnostic: Any) -> Diagnostic:
    try:
        message = diagnostic.message
    except UnicodeDecodeError as error:
        message = error.object.decode(errors="replace")
    return Diagnostic(
        diagnostic.severity.name.lower(),
        source_position(diagnostic.location),
        message,
        tuple(map(_copy, diagnostic.notes)),
    )
