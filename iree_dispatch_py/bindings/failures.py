"""Turns a failure of MLIR's verifier, or of one of its passes, into an error of ours."""

from collections.abc import Iterator
from contextlib import contextmanager

from iree_dispatch_py.bindings.package import Module, Operation, bindings_of
from iree_dispatch_py.errors import InvalidIRError


@contextmanager
def failing_as(message: str, op: Operation) -> Iterator[None]:
    """MLIR's diagnostics follow `message`, unless a handler has shown them already."""
    try:
        yield
    except bindings_of(op).ir.MLIRError as error:
        details = (diagnostic.message for diagnostic in error.error_diagnostics)
        raise InvalidIRError(": ".join([message, *details]), op.location) from error


def verified(target: Module | Operation) -> Operation:
    """The op behind a module or a view, once MLIR's verifier has passed it."""
    ir = bindings_of(target).ir
    if not hasattr(target, "operation"):
        raise InvalidIRError(f"expected an MLIR module or operation, got {type(target).__name__}")
    try:
        target.operation.verify()
    except ir.MLIRError as error:
        if error.error_diagnostics:
            first = error.error_diagnostics[0]
            raise InvalidIRError(first.message, first.location) from error
        # The user's own handler has had the diagnostics.
        raise InvalidIRError("the IR does not verify", target.operation.location) from error
    return target.operation
