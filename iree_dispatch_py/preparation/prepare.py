"""MLIR's own fusion and clean-up passes, in the order that gave the fewest dispatches."""

from iree_dispatch_py.bindings import Operation
from iree_dispatch_py.bindings.codec import Codec
from iree_dispatch_py.bindings.operations import verified
from iree_dispatch_py.errors import InvalidIRError
from iree_dispatch_py.fusion.partitioning import read_checked
from iree_dispatch_py.graph.reader import read_function
from iree_dispatch_py.preparation.fences import place_fences, remove_fences
from iree_dispatch_py.preparation.generalize import generalize, is_worth_generalizing

# A tensor.dim counts as a second use of its source, which would keep that from being fused.
_CLEAN_UP = "resolve-ranked-shaped-type-result-dims,canonicalize,cse"
_BEFORE = f"convert-elementwise-to-linalg,{_CLEAN_UP}"
_FUSE = f"linalg-fuse-elementwise-ops,{_CLEAN_UP}"
# Folding unit dimensions leaves reshapes between ops, so what can fuse without it goes first.
_FUSION = f"{_FUSE},linalg-fold-unit-extent-dims,{_CLEAN_UP},{_FUSE}"


def prepare(function: Operation, codec: Codec) -> None:
    if not codec.context.is_registered_operation(function.name):
        message = f"MLIR's passes cannot run on '{function.name}', which these bindings do not know"
        raise InvalidIRError(message, function.location)
    if not len(function.regions[0].blocks):
        return
    codec.run_native(_BEFORE, function)
    graph = read_checked(function, codec)
    named = list(filter(is_worth_generalizing, graph.nodes))
    place_fences(graph)
    for node in named:
        generalize(node)
    codec.run_native(_FUSION, function)
    remove_fences(read_function(function, codec))
    codec.run_native(_CLEAN_UP, function)
    verified(function)
