"""IREE's CloneProducersIntoDispatchRegions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import ClassVar

from iree_dispatch_py.bindings import Operation
from iree_dispatch_py.bindings.context_cache import ContextCache
from iree_dispatch_py.errors import OptionError
from iree_dispatch_py.fusion.formation import read_checked, running
from iree_dispatch_py.fusion.legality.hazards import needs_a_region
from iree_dispatch_py.fusion.legality.rules import forbid_dispatch, hazardous_copies, may_copy_into
from iree_dispatch_py.fusion.policies.policy import Policy
from iree_dispatch_py.fusion.tags import COPY, read_copy_tags
from iree_dispatch_py.graph import editing
from iree_dispatch_py.graph.model import Graph, Node
from iree_dispatch_py.graph.traversal import walk
from iree_dispatch_py.graph.writer import write
from iree_dispatch_py.ops.description import describe
from iree_dispatch_py.ops.effects import Effect, effect
from iree_dispatch_py.ops.shape_aware import REGION
from iree_dispatch_py.passes.base import Listener, option
from iree_dispatch_py.passes.form_dispatch_regions import PolicyPass
from iree_dispatch_py.regions.cleanup import (
    is_removable,
    is_unused,
    needless_nodes,
    remove_dead_scalar_ops,
)
from iree_dispatch_py.regions.clone import clone_into
from iree_dispatch_py.regions.wrap import Wrapper


@dataclass(frozen=True, kw_only=True)
class CloneProducers(PolicyPass):
    """Copy cheap producers into the regions that use them, and wrap the generic ops left over."""

    name: ClassVar[str] = "iree-dispatch-creation-clone-producers-into-dispatch-regions"

    aggressive: bool | None = option(
        None, "iree-3.14: also copy what makes attention masks and scatter indices"
    )

    def __post_init__(self) -> None:
        if self.aggressive and not self.chosen_policy.conventions.has_aggressive_cloning:
            raise OptionError("the clone pass has the option 'aggressive' under 'iree-3.14' only")

    def policy_options(self) -> dict[str, bool | None]:
        return {"aggressive_fusion": self.aggressive}

    def run_with(
        self, cache: ContextCache, functions: Sequence[Operation], listener: Listener
    ) -> None:
        graphs = [read_checked(function, cache) for function in functions]
        tags = {node: tag for graph in graphs for node, tag in read_copy_tags(graph).items()}
        for graph in graphs:
            _clone_and_wrap(graph, self.chosen_policy, tags)
        for node in tags:
            del node.op.attributes[COPY]
        for graph in graphs:
            write(graph)
            last_first = self.chosen_policy.conventions.erases_dead_chains
            remove_dead_scalar_ops(graph.function, last_first)


def _clone_and_wrap(graph: Graph, policy: Policy, tags: Mapping[Node, bool]) -> None:
    """Edits the graph, and leaves the IR as it is."""
    _clone_into_regions(graph, policy, tags)
    if policy.conventions.erases_dead_chains:
        for node in reversed(walk(graph.body)):
            _erase_if_dead(node)
    _wrap_leftovers(graph, policy, tags)
    _clone_into_regions(graph, policy, tags)


def _wrap_leftovers(graph: Graph, policy: Policy, tags: Mapping[Node, bool]) -> None:
    wrapper = Wrapper(graph, policy.conventions)
    wrapped = policy.conventions.wraps_after_cloning
    # A region that nothing needs would be deleted, writes and all. Few functions have any.
    needless = cache(lambda: needless_nodes(graph))
    for node in walk(graph.body):
        # A plan's copy that was not safe leaves the original to be computed.
        is_stranded = node in tags and describe(node).tilable and node.name != "linalg.fill"
        if _erase_if_dead(node) or not (
            node.name in wrapped or is_stranded or needs_a_region(node)
        ):
            continue
        if forbid_dispatch(node):
            continue
        if effect(node) is not Effect.WRITE or node not in needless():
            wrapper.wrap_root(node)
    wrapper.finish()


def _clone_into_regions(graph: Graph, policy: Policy, tags: Mapping[Node, bool]) -> None:
    with running(policy):
        for region in [node for node in walk(graph.body) if node.name == REGION]:

            def may_clone(node: Node, region: Node = region) -> bool:
                is_wanted = tags[node] if node in tags else policy.is_clonable(node)
                return is_wanted and may_copy_into(region, node)

            clone_into(region, may_clone, hazardous_copies, policy.conventions)


def _erase_if_dead(node: Node) -> bool:
    if node.is_erased:
        return True
    if is_unused(node) and (
        is_removable(node) or node.graph.cache.native.is_removable(node.template)
    ):
        editing.erase(node)
        return True
    return False
