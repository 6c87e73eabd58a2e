"""Checks a partition by wrapping it on the graph, whoever found it, and writes the regions."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass

from iree_dispatch_py.bindings import Operation
from iree_dispatch_py.bindings.context_cache import ContextCache
from iree_dispatch_py.bindings.copies import on_copies, restoring_on_failure
from iree_dispatch_py.conventions import Conventions
from iree_dispatch_py.errors import TagError, blame_user_code
from iree_dispatch_py.fusion.legality.constraints import Constraints
from iree_dispatch_py.fusion.legality.group_hazards import forbid_group
from iree_dispatch_py.fusion.legality.rules import refusal_for
from iree_dispatch_py.fusion.partition import Partition
from iree_dispatch_py.fusion.policies.policy import Policy
from iree_dispatch_py.fusion.policies.registry import POLICIES, policy_name
from iree_dispatch_py.fusion.tags import read_tags, remove_tags
from iree_dispatch_py.graph.dominance import ancestor_in_block
from iree_dispatch_py.graph.model import Graph
from iree_dispatch_py.graph.reader import read_function
from iree_dispatch_py.graph.writer import write
from iree_dispatch_py.regions.folding import fold, require_folding
from iree_dispatch_py.regions.obstacles import Obstacle, Problem, RegionSpec
from iree_dispatch_py.regions.verify import verify_regions
from iree_dispatch_py.regions.wrap import wrap


@dataclass(frozen=True)
class Outcome:
    partition: Partition
    specs: list[RegionSpec]
    """The groups of `partition`, on its graph."""
    wrapped: Graph
    """The function with its regions, not yet written."""
    mark: Callable[[], None] = lambda: None
    """Once it is written, leaves on its ops what later passes are to know."""


def read_checked(function: Operation, cache: ContextCache) -> Graph:
    graph = read_function(function, cache)
    verify_regions(graph)
    return graph


@contextmanager
def rewriting(functions: Sequence[Operation], policy: Policy, *, keep: bool) -> Iterator[None]:
    """Within this, the functions have the policy's rewrites. A failure undoes them."""
    if not (functions and policy.rewrites):
        yield
        return
    with restoring_on_failure(functions) if keep else on_copies(functions):
        with ContextCache(functions[0].context) as cache, running(policy):
            for function in functions:
                policy.rewrite(read_checked(function, cache))
        yield


def partition_function(
    function: Operation, policy: Policy, cache: ContextCache, *, explain: bool = False
) -> Outcome:
    """Searches until the partition is legal. Leaves the IR as it is.

    With `explain`, the partition keeps its refusals, and its graph is not edited.
    """
    constraints = Constraints(policy.conventions)
    graph = read_checked(function, cache)
    while True:
        partition = Partition(graph, policy.conventions, constraints, keeps_refusals=explain)
        with running(policy):
            policy.adapted_to(graph).search(partition)
        for serial, decision in constraints.stranded.items():
            node = graph.nodes[serial]
            if (group := partition.group_of.get(node)) and node is not group.root:
                partition.leave_out(node, decision)
        if conflicts := [c for group in partition.groups for c in forbid_group(group.members)]:
            constraints.keep_apart(conflicts)
            continue
        specs = partition.region_specs()
        wrapped, obstacles = try_wrapping(
            graph, specs, policy.conventions, in_place=not explain, by_iree=not partition.merged
        )
        if not obstacles:
            return Outcome(partition, specs, wrapped)
        constraints.learn(obstacles, {node.serial for node in partition.merged})
        if not explain:
            graph = read_function(function, cache)


def try_wrapping(
    graph: Graph,
    specs: Sequence[RegionSpec],
    conventions: Conventions,
    *,
    in_place: bool,
    by_iree: bool,
    edit: Callable[[Graph], None] = lambda graph: None,
) -> tuple[Graph, list[Obstacle]]:
    """The function with its regions, which must not be written if there are obstacles.

    Groups that IREE's search would not make may need users moved away, under any conventions.
    `edit` gets each reading of the function before it is wrapped.
    """
    attempts = (conventions.moves_early_users,)
    for make_room in attempts if by_iree else dict.fromkeys([*attempts, True]):
        trial = graph if in_place else read_function(graph.function, graph.cache)
        edit(trial)
        on_trial = specs if in_place else [_on(trial, spec) for spec in specs]
        if not (obstacles := wrap(trial, on_trial, conventions, make_room=make_room)):
            break
        in_place = False
    return trial, obstacles


def running(policy: Policy) -> AbstractContextManager[None]:
    """Within this, an exception from a user's policy is reported as theirs."""
    name = policy_name(policy)
    return nullcontext() if name in POLICIES else blame_user_code(f"the policy '{name}'")


def _on(graph: Graph, spec: RegionSpec) -> RegionSpec:
    members = [graph.nodes[member.serial] for member in spec.members]
    return RegionSpec(graph.nodes[spec.root.serial], members)


def wrap_tagged(function: Operation, policy: Policy, cache: ContextCache) -> Graph:
    """The function with a region for each tagged group, not yet written."""
    graph = read_checked(function, cache)
    wrapped, obstacles = try_wrapping(
        graph, read_tags(graph), policy.conventions, in_place=True, by_iree=False
    )
    if obstacles:
        raise _cannot_wrap(obstacles[0])
    return wrapped


def _cannot_wrap(obstacle: Obstacle) -> TagError:
    root = obstacle.root
    message = f"cannot wrap the group of {root:at}: {refusal_for(obstacle).reason}"
    # A user in the region's own block would have been moved down, but for a cycle.
    is_near = ancestor_in_block((root.parent or root).block, obstacle.witness)
    if obstacle.problem is Problem.CYCLE or (obstacle.problem is Problem.DOMINANCE and is_near):
        message += "; the group forms a cycle with an op outside it"
    return TagError(message, obstacle.member.location)


def write_regions(graph: Graph, policy: Policy, mark: Callable[[], None] = lambda: None) -> None:
    if folds := policy.conventions.cleans_up and bool(graph.body):
        require_folding(graph.cache)
    remove_tags(graph)
    write(graph)
    mark()
    if folds:
        fold(graph)
