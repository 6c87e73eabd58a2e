"""Finds the ops of a module that are dispatches, or that launch a kernel."""

from collections import Counter
from collections.abc import Iterator

from iree_dispatch_py.bindings import Operation
from iree_dispatch_py.bindings.operations import children, functions, symbol_name
from iree_dispatch_py.graph.bodies import HAVE_SCALAR_BODIES
from iree_dispatch_py.ops.shape_aware import REGION

FUNCTION_OPS = ("func.func", "util.initializer", "util.func")
_DISPATCHES = (REGION, "flow.dispatch.workgroups", "flow.dispatch", "stream.cmd.dispatch")

Fingerprint = tuple[str, bool]


def host_functions(module: Operation) -> list[Operation]:
    """Like IREE's pipeline, this stays out of nested modules."""
    return [op for op in children(module) if op.name in FUNCTION_OPS]


def dispatches_in(op: Operation) -> Iterator[Operation]:
    """In the order of the text."""
    for child in host_functions(op) if op.name == "builtin.module" else children(op):
        if child.name in _DISPATCHES:
            yield child
        elif not child.name.startswith(HAVE_SCALAR_BODIES):
            yield from dispatches_in(child)


def kernel_name(launch: Operation) -> str:
    """The export that it names. Of several, the first: the others are for other targets."""
    return str(launch.attributes["entry_points"][0].value[-1])


def kernel_calls(module: Operation) -> Counter[str]:
    return Counter(map(kernel_name, dispatches_in(module)))


def kernel_functions(module: Operation) -> dict[str, Operation]:
    return {
        symbol_name(function): function
        for executable in children(module)
        if executable.name in ("flow.executable", "stream.executable")
        for function in functions(executable)
    }


def fingerprint(dispatch: Operation) -> Fingerprint:
    """What stays the same when a pass rebuilds it: its location, and whether it has a count."""
    return str(dispatch.location), any(len(each.blocks) for each in list(dispatch.regions)[1:])


def fingerprints(module: Operation) -> list[Fingerprint]:
    return list(map(fingerprint, dispatches_in(module)))
