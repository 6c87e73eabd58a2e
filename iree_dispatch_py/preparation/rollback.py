"""Undoes a run of passes that fails half way."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from iree_dispatch_py.bindings import Operation, Region, bindings_of
from iree_dispatch_py.bindings.copies import require_faithful_copies


@contextmanager
def restoring_on_failure(functions: Sequence[Operation]) -> Iterator[None]:
    """Keeps a copy of each body. That is cheap, since copies share their constants."""
    for function in functions:
        require_faithful_copies(function)
    ir = bindings_of(functions[0]).ir
    scratch = ir.Module.create(functions[0].location)
    copies = [function.clone(ir.InsertionPoint(scratch.body)) for function in functions]
    try:
        yield
    except BaseException:
        for function, copy in zip(functions, copies, strict=True):
            _swap_blocks(function.regions[0], copy.regions[0])
        raise
    finally:
        for copy in copies:
            copy.operation.erase()


def _swap_blocks(first: Region, second: Region) -> None:
    for blocks, destination in (list(first.blocks), second), (list(second.blocks), first):
        for block in blocks:
            block.append_to(destination)
