"""Small readers and builders of ops that work on every version of the bindings."""

from collections.abc import Iterator

from iree_dispatch_py.bindings.package import Attribute, Module, Operation, Value, bindings_of
from iree_dispatch_py.errors import InvalidIRError

_FUNCTIONS = frozenset({"func.func", "util.func", "util.initializer"})


def attribute(op: Operation, name: str) -> Attribute | None:
    """Stands in for `OpAttributeMap.get`, which IREE 3.1 lacks."""
    attributes = op.attributes
    return attributes[name] if name in attributes else None  # noqa: SIM401


def children(op: Operation) -> Iterator[Operation]:
    """The ops directly inside `op`."""
    for region in op.regions:
        for block in region.blocks:
            for child in block.operations:
                yield child.operation


def descendants(op: Operation) -> list[Operation]:
    """Every op inside `op`, each after those that it holds."""
    found: list[Operation] = []
    advance = bindings_of(op).ir.WalkResult.ADVANCE

    def visit(inner: Operation) -> object:
        found.append(inner)
        return advance

    op.walk(visit)
    found.pop()
    return found


def is_function(op: Operation) -> bool:
    """Stands in for `FunctionOpInterface`, which the bindings lack."""
    return op.name in _FUNCTIONS or (len(op.regions) == 1 and "function_type" in op.attributes)


def functions(op: Operation) -> list[Operation]:
    """`op` if it is a function; otherwise the functions in it and in its nested modules.

    Executables are not entered: their functions are kernels already.
    """
    found = []
    pending = [op]
    while pending:
        current = pending.pop()
        if is_function(current):
            found.append(current)
        elif current.name == "builtin.module" or current is op:
            pending.extend(reversed(list(children(current))))
    return found


def has_uses(op: Operation) -> bool:
    results = op.results
    return any(True for index in range(len(results)) for _ in results[index].uses)


def defining_op(value: Value) -> Operation | None:
    """The owner of a result is an op or its view, by version; that of an argument is a block."""
    return getattr(value.owner, "operation", None)


def verified(target: Module | Operation) -> Operation:
    """The op behind a module or a view, once MLIR's verifier has passed it."""
    ir = bindings_of(target).ir
    if not hasattr(target, "operation"):
        raise InvalidIRError(f"expected an MLIR module or operation, got {type(target).__name__}")
    try:
        target.operation.verify()
    except ir.MLIRError as error:
        for diagnostic in error.error_diagnostics:
            raise InvalidIRError(diagnostic.message, diagnostic.location) from error
        # The user's own handler has had the diagnostics.
        raise InvalidIRError("the IR does not verify", target.operation.location) from error
    return target.operation
