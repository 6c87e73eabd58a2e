"""Fences or restates the IR that IREE would compute wrongly, and leaves all other IR as it is."""

from collections.abc import Callable

from iree_dispatch_py.bindings import Operation
from iree_dispatch_py.bindings.context_cache import ContextCache
from iree_dispatch_py.bindings.operations import functions
from iree_dispatch_py.graph.model import Graph
from iree_dispatch_py.graph.reader import read_function
from iree_dispatch_py.safeguards.borrowed_arguments import updated_arguments
from iree_dispatch_py.safeguards.constant_hazards import constant_hazards
from iree_dispatch_py.safeguards.element_inserts import element_inserts, insert_as_slice
from iree_dispatch_py.safeguards.fences import fence_operand, fence_read, fence_results, force_copy
from iree_dispatch_py.safeguards.gather_indices import drop_the_column, gathers_by_columns
from iree_dispatch_py.safeguards.hazardous_copies import reads_of_updated_tensors
from iree_dispatch_py.safeguards.partial_reads import is_elementwise, partial_reads
from iree_dispatch_py.safeguards.shared_updates import SharedUpdates
from iree_dispatch_py.safeguards.uniform_reductions import uniform_terms
from iree_dispatch_py.safeguards.zero_factors import zero_factors

Safeguard = Callable[[Graph], object]


def apply(module: Operation, safeguard: Safeguard) -> bool:
    """Returns whether it has returned something true for any function."""
    with ContextCache(module.context) as cache:
        changed = [safeguard(read_function(each, cache)) for each in functions(module)]
    return any(changed)


def avoid_faults_of_single_ops(graph: Graph) -> Graph:
    """Even a build without fusion has these. The fences stay."""
    graph = _restated(graph)
    for node in uniform_terms(graph):
        fence_results(node)
    return graph


def hide_constant_hazards(graph: Graph) -> bool:
    """For the time of global optimization. Returns whether there are fences to remove."""
    uses = dict.fromkeys(constant_hazards(avoid_faults_of_single_ops(graph)))
    for use in uses:
        fence_read(use)
    return bool(uses)


def hide_partial_reads(graph: Graph) -> bool:
    """For the time of IREE's fusion of producers with several users. Returns the same."""
    uses = [u for node in graph.nodes for u in partial_reads(node) if is_elementwise(u.producer)]
    for use in uses:
        fence_read(use)
    return bool(uses)


def hide_zero_factors(graph: Graph) -> None:
    """Just before regions are formed, when IREE has folded what it can. These fences stay."""
    for use in zero_factors(graph):
        fence_operand(use)


def has_unsafe_updates(graph: Graph, inlined_bytes: int) -> bool:
    shared = SharedUpdates(graph, inlined_bytes).find()
    finders = element_inserts, gathers_by_columns, reads_of_updated_tensors, uniform_terms
    return bool(shared) or any(find(graph) for find in finders)


def fence_unsafe_updates(graph: Graph, inlined_bytes: int) -> None:
    """Once regions are formed, which shows the kernels and their inputs. These fences stay."""
    graph = _restated(graph)
    # Last first: a fence replaces the results of its updater, which a later one may update.
    for tensor, updater in reversed(SharedUpdates(graph, inlined_bytes).find()):
        force_copy(tensor, updater)
    for node in reads_of_updated_tensors(graph) | uniform_terms(graph):
        fence_results(node)


def protect_arguments(graph: Graph) -> None:
    """Once the dispatches are made. These fences stay."""
    for tensor, updater in reversed(updated_arguments(graph)):
        force_copy(tensor, updater)


def _restated(graph: Graph) -> Graph:
    nodes = element_inserts(graph)
    for node in nodes:
        insert_as_slice(node)
    graph = read_function(graph.function, graph.cache) if nodes else graph
    for node in (nodes := gathers_by_columns(graph)):
        drop_the_column(node)
    return read_function(graph.function, graph.cache) if nodes else graph
