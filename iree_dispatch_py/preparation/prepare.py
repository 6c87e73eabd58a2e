"""MLIR's own fusion and clean-up passes, and the steps between them that steer them."""

from iree_dispatch_py.bindings import Operation
from iree_dispatch_py.bindings.codec import Codec
from iree_dispatch_py.bindings.failures import failing_as
from iree_dispatch_py.errors import InvalidIRError
from iree_dispatch_py.fusion.partitioning import read_checked
from iree_dispatch_py.graph.reader import read_function
from iree_dispatch_py.preparation.fences import place_fences, remove_fences
from iree_dispatch_py.preparation.generalize import generalize, is_worth_generalizing
from iree_dispatch_py.preparation.unit_dims import needs_its_unit_loops

# A tensor.dim counts as a second use of its source, which would keep that from being fused.
_CLEAN_UP = "resolve-ranked-shaped-type-result-dims,canonicalize,cse"
_BEFORE = f"convert-elementwise-to-linalg,{_CLEAN_UP}"
_FOLD_UNIT_DIMS = f"linalg-fold-unit-extent-dims,{_CLEAN_UP}"
_FUSE = f"linalg-fuse-elementwise-ops,{_CLEAN_UP}"


def prepare(function: Operation, codec: Codec) -> None:
    if not codec.context.is_registered_operation(function.name):
        message = f"MLIR's passes cannot run on '{function.name}', which these bindings do not know"
        raise InvalidIRError(message, function.location)
    if len(function.regions[0].blocks):
        with failing_as("MLIR's fusion and clean-up passes failed on this function", function):
            _run_passes(function, codec)
            function.verify()


def _run_passes(function: Operation, codec: Codec) -> None:
    codec.native.run(_BEFORE, function)
    graph = read_checked(function, codec)
    named = list(filter(is_worth_generalizing, graph.nodes))
    may_fold_unit_dims = not any(map(needs_its_unit_loops, graph.nodes))
    place_fences(graph)
    for node in named:
        generalize(node)
    # Folding leaves reshapes between ops. Fusion moves them away, so it comes second.
    if may_fold_unit_dims:
        codec.native.run(_FOLD_UNIT_DIMS, function)
    codec.native.run(_FUSE, function)
    remove_fences(read_function(function, codec))
    codec.native.run(_CLEAN_UP, function)
