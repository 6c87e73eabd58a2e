"""Guards against a fault of IREE 3.1: a copy of an unregistered op has no `<{...}>` properties."""

from functools import cache

from iree_dispatch_py.bindings.package import Bindings, Operation, bindings_of
from iree_dispatch_py.errors import BindingsError


def require_faithful_copies(function: Operation) -> None:
    """Raises if a copy of `function`, which must be valid, would differ from it."""
    is_at_risk = function.context.allow_unregistered_dialects and _has_fault(bindings_of(function))
    if is_at_risk and _copy_differs(function):
        raise BindingsError(
            "these bindings lose the properties of an unregistered op when they copy it; "
            "write them as attributes, or use newer bindings",
            function.location,
        )


@cache
def _has_fault(bindings: Bindings) -> bool:
    context = bindings.ir.Context()
    context.allow_unregistered_dialects = True
    probe = bindings.ir.Module.parse('"probe.op"() <{property}> : () -> ()', context)
    return _copy_differs(probe.operation)


def _copy_differs(op: Operation) -> bool:
    original, copy = (
        each.get_asm(print_generic_op_form=True, use_local_scope=True, large_elements_limit=1)
        for each in (op, op.clone(False))
    )
    return bool(original != copy)
