"""Searches a function, tries the groups out, and searches again until they are legal."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

from iree_dispatch_py.bindings import Operation
from iree_dispatch_py.bindings.codec import Codec
from iree_dispatch_py.errors import blame_user_code
from iree_dispatch_py.fusion.group import Partition
from iree_dispatch_py.fusion.lessons import Lessons
from iree_dispatch_py.fusion.policies import POLICIES, policy_name
from iree_dispatch_py.fusion.policy import Policy
from iree_dispatch_py.fusion.search import search
from iree_dispatch_py.graph.model import Graph
from iree_dispatch_py.graph.reader import read_function
from iree_dispatch_py.regions.plan import Cluster
from iree_dispatch_py.regions.verify import verify_regions
from iree_dispatch_py.regions.wrap import wrap


@dataclass(frozen=True)
class Outcome:
    partition: Partition
    clusters: list[Cluster]
    """The groups of `partition`, on its graph."""
    wrapped: Graph
    """The function with its regions, not yet written."""


def read_checked(function: Operation, codec: Codec) -> Graph:
    graph = read_function(function, codec)
    verify_regions(graph)
    return graph


def partition_function(
    function: Operation, policy: Policy, codec: Codec, *, explain: bool = False
) -> Outcome:
    """Leaves the IR as it is. With `explain`, the partition keeps its refusals and its graph."""
    lessons = Lessons(root_moves=not policy.modern)
    graph = read_checked(function, codec)
    while True:
        with running(policy):
            partition = search(graph, policy.adapted_to(graph), lessons, keep_refusals=explain)
        clusters = [group.cluster(keep_join_order=policy.modern) for group in partition.groups]
        trial = read_function(function, codec) if explain else graph
        on_trial = [_on(trial, cluster) for cluster in clusters] if explain else clusters
        obstacles = wrap(trial, on_trial, modern=policy.modern, make_room=policy.modern)
        if not obstacles:
            return Outcome(partition, clusters, trial)
        lessons.learn(obstacles)
        if not explain:
            graph = read_function(function, codec)


def running(policy: Policy) -> AbstractContextManager[None]:
    """Within this, an exception from a user's policy is reported as theirs."""
    name = policy_name(policy)
    return nullcontext() if name in POLICIES else blame_user_code(f"the policy '{name}'")


def _on(graph: Graph, cluster: Cluster) -> Cluster:
    members = [graph.nodes[member.serial] for member in cluster.members]
    return Cluster(graph.nodes[cluster.root.serial], members)
