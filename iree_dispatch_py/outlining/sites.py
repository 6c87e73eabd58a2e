"""Finds the regions of a module, and refuses those that a call could not replace."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from iree_dispatch_py.bindings import Operation
from iree_dispatch_py.bindings.copies import require_faithful_copies
from iree_dispatch_py.bindings.operations import descendants, is_function
from iree_dispatch_py.errors import InvalidIRError
from iree_dispatch_py.ops.shape_aware import REGION

REFUSAL = f"cannot outline this '{REGION}'"
_MODULE = "builtin.module"


class Site(NamedTuple):
    region: Operation
    function: Operation
    module: Operation
    """The nearest one, where a call looks for its callee."""
    number: int
    """Counts the regions of `function` from 0."""


def find_sites(root: Operation) -> Iterator[Site]:
    if root.name != _MODULE:
        message = f"outlining adds functions, so it runs on a module, not on '{root.name}'"
        raise InvalidIRError(message, root.location)
    counts: Counter[Operation] = Counter()
    for op in descendants(root):
        if op.name == REGION:
            holders = list(_holders(op))
            if fault := _fault(op, holders):
                raise InvalidIRError(f"{REFUSAL}: {fault}", op.location)
            function = holders[-1]
            if function not in counts:
                require_faithful_copies(function)
            yield Site(op, function, function.parent.operation, counts[function])
            counts[function] += 1


def _holders(op: Operation) -> Iterator[Operation]:
    while (op := op.parent.operation).name != _MODULE:
        yield op


def _fault(region: Operation, holders: list[Operation]) -> str | None:
    if not holders or not is_function(holders[-1]):
        return "it is not in a function of a module"
    for holder in holders:
        if holder.name == REGION:
            return "it is inside another"
        # MLIR takes such an op for a symbol table that it cannot search.
        if len(holder.regions) == 1 and not holder.context.is_registered_operation(holder.name):
            return f"a call inside '{holder.name}', which these bindings do not know, is not valid"
    if not len(region.regions) or not len(region.regions[0].blocks):
        return "it has no body"
    if len(region.regions[0].blocks[0].arguments):
        return "its body has block arguments"
    return None
