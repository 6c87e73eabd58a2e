"""Parsing, printing and walking, on any of the bindings."""

from collections.abc import Iterator
from functools import cache

from iree_dispatch_py.bindings import Context, Module, Operation, load_bindings

REGION = "flow.dispatch.region"
ir = load_bindings().ir


@cache
def context() -> Context:
    """One for all programs, as making one is slow; without threads, which a fork would lose."""
    shared = ir.Context()
    shared.allow_unregistered_dialects = True
    shared.enable_multithreading(False)
    return shared


def parse(text: str) -> Module:
    return ir.Module.parse(text, context())


def generic_text(module: Module) -> str:
    """IREE cannot read back its custom form of a region without results."""
    return str(module.operation.get_asm(print_generic_op_form=True))


def walk(op: Operation) -> list[Operation]:
    """`op` and every op in it, in the order of the text."""
    found = []

    def visit(inner: Operation) -> object:
        found.append(inner)
        return ir.WalkResult.ADVANCE

    op.operation.walk(visit, ir.WalkOrder.PRE_ORDER)
    return found


def ancestors(op: Operation) -> Iterator[Operation]:
    """The ops that hold `op` within its function, innermost first."""
    while (op := op.parent.operation).name not in ("func.func", "util.func"):
        yield op
