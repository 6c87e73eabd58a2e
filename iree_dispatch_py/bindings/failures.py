"""Turns a failure of MLIR's verifier, or of one of its passes, into an error of ours."""

from collections.abc import Iterator
from contextlib import contextmanager

from iree_dispatch_py.bindings.package import Operation, bindings_of
from iree_dispatch_py.errors import InvalidIRError


@contextmanager
def failing_as(message: str, op: Operation) -> Iterator[None]:
    """MLIR's diagnostics follow `message`, unless a handler has shown them already."""
    try:
        yield
    except bindings_of(op).ir.MLIRError as error:
        details = (diagnostic.message for diagnostic in error.error_diagnostics)
        raise InvalidIRError(": ".join([message, *details]), op.location) from error
