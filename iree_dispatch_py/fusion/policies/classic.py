"""IREE's heuristic of January 2025: a group grows along single uses, and ends at its last op."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from iree_dispatch_py.bindings.affine import IndexingMap
from iree_dispatch_py.conventions import IREE_3_1, Conventions
from iree_dispatch_py.fusion.decision import Decision, accept, refuse
from iree_dispatch_py.fusion.group import Group
from iree_dispatch_py.fusion.policies.rule_list import Rule, matches
from iree_dispatch_py.fusion.policies.shared_rules import (
    SharedRules,
    refuse_maps,
    refuse_multiple_users,
)
from iree_dispatch_py.graph.dominance import dominates
from iree_dispatch_py.graph.model import Node, Use, once_per_node
from iree_dispatch_py.graph.traversal import data_uses, uses_between
from iree_dispatch_py.ops import traits
from iree_dispatch_py.ops.convolution import is_named_convolution
from iree_dispatch_py.ops.description import consumer_map, describe, producer_map
from iree_dispatch_py.ops.encoding import SET_ENCODING, UNSET_ENCODING
from iree_dispatch_py.ops.linalg import MMT4D
from iree_dispatch_py.ops.linalg_ext import CUSTOM_OP, ONLINE_ATTENTION


@dataclass(frozen=True, kw_only=True)
class Classic(SharedRules):
    """The policy `classic`."""

    conventions: ClassVar[Conventions] = IREE_3_1
    _maps_unknown = (ONLINE_ATTENTION, SET_ENCODING, UNSET_ENCODING)

    def consumer_rules(self) -> Sequence[Rule]:
        return (
            self.multiple_users,
            self.not_first_user,
            self.bit_extension_consumer,
            self.unpack_producer,
            self.pack_consumer,
            self.pad_consumer,
            self.insert_slice,
            self.mmt4d_epilogue,
            self.no_indexing_maps,
            self.reduction_consumer,
            self.incompatible_maps,
            self.larger_iteration_space,
            self.convolution_in_place,
        )

    def producer_rules(self) -> Sequence[Rule]:
        return (
            self.clonable_producer,
            self.multiple_users,
            self.not_first_user,
            self.pad_consumer,
            self.pad_producer,
            self.attention_producer,
            self.scatter_producer,
            self.pack_consumer,
            self.no_indexing_maps,
            self.input_producer,
            self.incompatible_maps,
        )

    def decide_root(self, node: Node) -> Decision:
        if node.name == UNSET_ENCODING:
            return accept("tilable-root", "{} is tiled like an unpack", node)
        if node.name == "tensor.concat":
            return self.decide_leftover(node)
        return super().decide_root(node)

    def decide_leftover(self, node: Node) -> Decision:
        if traits.extends_bits(node):
            return refuse("left-to-clone", "a bit extension is copied into its users")
        if traits.yields_an_extract(node):
            return refuse("gather-like", "a gather is left for the clone pass to place")
        if node.name == SET_ENCODING:
            return accept("leftover-root", "no other dispatch took this {}", node)
        return super().decide_leftover(node)

    def multiple_users(self, use: Use, group: Group) -> Decision | None:
        if self.aggressive_fusion or len(data_uses(use.producer)) == 1:
            return None
        return refuse_multiple_users(use)

    def not_first_user(self, use: Use, group: Group) -> Decision | None:
        first = _first_user(use.producer)
        if first is use.consumer:
            return None
        if first is None:
            reason = "none of the users of {} runs before all the others"
            return refuse("not-first-user", reason, use.producer)
        reason = "{} can only fuse with its first user, which is {:at}"
        return refuse("not-first-user", reason, use.producer, first)

    def bit_extension_consumer(self, use: Use, group: Group) -> Decision | None:
        if not traits.extends_bits(use.consumer):
            return None
        reason = "the consumer widens {} to {}, so it is copied into its own users instead"
        types = use.value.type, use.consumer.results[0].type
        return refuse("bit-extension-consumer", reason, *types)

    def larger_iteration_space(self, use: Use, group: Group) -> Decision | None:
        if not self.aggressive_fusion and CUSTOM_OP in (use.producer.name, use.consumer.name):
            return refuse("larger-iteration-space", "the loop ranges of a custom_op are not known")
        return super().larger_iteration_space(use, group)

    @matches(producer=MMT4D)
    def mmt4d_epilogue(self, use: Use, group: Group) -> Decision | None:
        return refuse("mmt4d-epilogue", "back ends cannot tile {} with a consumer", use.producer)

    def incompatible_maps(self, use: Use, group: Group) -> Decision | None:
        """Both ops must walk the tensor along the founder's outer parallel loops, in order."""
        for each in uses_between(use.producer, use.consumer):
            written, read = producer_map(each), consumer_map(each)
            if use.consumer.name == "linalg.softmax" and each.index:
                read = None  # IREE only gives a softmax a map for its input.
            fault = _misfit(use.producer, written, group) or _misfit(use.consumer, read, group)
            if fault:
                return refuse_maps(use, written, read, fault)
        return None

    def _layout_mismatch(self, use: Use, group: Group) -> Decision | None:
        written = producer_map(use)
        if not _misfit(use.producer, written, group):
            return None
        reason = "{} writes it through {}, which does not follow the outer parallel loops of {}"
        return refuse("pack-consumer", reason, use.producer, written, group.founder)

    def _is_convolution(self, node: Node) -> bool:
        return is_named_convolution(node)

    def _fuses_pad_with_producer(self, pad: Node) -> bool:
        # A pad and a set_encoding later become one pack.
        return self.fuse_pad_with_producers or _feeds_an_encoding(pad)


@once_per_node
def _feeds_an_encoding(pad: Node) -> bool:
    return any(use.consumer.name == SET_ENCODING for use in pad.uses())


@once_per_node
def _first_user(producer: Node) -> Node | None:
    """The user that dominates all the others."""
    first, *others = [use.consumer for use in data_uses(producer)]
    if not others:
        return first
    for user in others:
        if dominates(user, first):
            first = user
    return first if all(dominates(first, use.consumer) for use in data_uses(producer)) else None


def _misfit(node: Node, map_: IndexingMap | None, group: Group) -> str | None:
    """What keeps an access from following the founder's loops."""
    own, founder = describe(node), describe(group.founder)
    outer, name = founder.outer_parallel_loops, group.founder.name
    if map_ is None or not map_.is_projected_permutation:
        return "only projected permutations fuse"
    if own.is_parallel and own.loops < outer:
        return f"one has fewer loops than the {outer} outer parallel ones of {name}"
    if not own.is_parallel and (own.loops, own.outer_parallel_loops) != (founder.loops, outer):
        return f"the loops of the reduction are not those of {name}"
    kept = [dim for dim in map_.dims if dim < outer]
    if kept != list(range(outer)) or not (outer or map_.results):
        return f"they do not both follow the {outer} outer parallel loops of {name} in order"
    return None
