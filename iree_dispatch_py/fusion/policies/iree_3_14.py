"""The heuristic of IREE 3.14: the root stays put, and every consumer that fits moves up to it.

Release 3.14.0 differs from the source of commit b48a595557 in three ways, and this follows the
release. The evidence for them is its library's machine code and its output.

1. `fuse-mmt4d` and `fuse-data-tiled-convolution` are new. The unpack must undo just the root's
   tiling, with static tiles. Integer convolutions never match.
2. The operand limit counts values, block arguments too. The source and 3.12 count defining ops.
3. Extensions and gathers are not cloned into a contraction if the module's only target is
   `llvm-cpu` and has a microkernel for `mmt4d`. IREE 3.12 does the same.

Agreement with the release is untested for ragged `iree_tensor_ext` ops, `linalg.winograd_*`, an
`arg_compare` with an `index_base`, the group number of an unpack that a data-tiled root passed
over, and the third point behind a `set_encoding` or an `expand_shape`, or on a target without a
configuration.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

from iree_dispatch_py.conventions import IREE_3_14, Conventions
from iree_dispatch_py.fusion.decision import Decision, accept, refuse
from iree_dispatch_py.fusion.group import Group
from iree_dispatch_py.fusion.policies import data_tiling
from iree_dispatch_py.fusion.policies.declared_options import option
from iree_dispatch_py.fusion.policies.group_analysis import analysis_of
from iree_dispatch_py.fusion.policies.loop_maps import Mismatch
from iree_dispatch_py.fusion.policies.rule_list import Rule, conclusive, matches
from iree_dispatch_py.fusion.policies.shared_rules import (
    SharedRules,
    refuse_maps,
    refuse_multiple_users,
)
from iree_dispatch_py.graph.model import CAPTURED, Graph, Node, Use
from iree_dispatch_py.graph.traversal import captured_uses, data_uses, uses_between
from iree_dispatch_py.ops import targets, traits, users
from iree_dispatch_py.ops.contraction import is_data_tiled_convolution
from iree_dispatch_py.ops.convolution import has_convolution_maps, is_named_convolution
from iree_dispatch_py.ops.description import consumer_map, describe, producer_map
from iree_dispatch_py.ops.encoding import UNSET_ENCODING
from iree_dispatch_py.ops.linalg import MMT4D, UNPACK
from iree_dispatch_py.ops.linalg_ext import ATTENTIONS, GATHER

_CLONABLE_DIALECTS = (
    "affine.",
    "arith.",
    "complex.",
    "iree_encoding.",
    "iree_linalg_ext.",
    "linalg.",
    "tensor.",
)


@dataclass(frozen=True, kw_only=True)
class Iree314(SharedRules):
    """The policy `iree-3.14`."""

    fuse_scatter_with_producers: bool = True
    fuse_multi_use_producers: bool = option(
        True,
        "iree-3.14: let a producer with several uses join (on by default)",
        flag="iree-dispatch-creation-fuse-multi-use",
    )
    fuse_mmt4d: bool = option(
        False, "iree-3.14: fuse an mmt4d with its epilogue and unpack", needs=MMT4D
    )
    fuse_data_tiled_convolution: bool = option(
        False, "iree-3.14: fuse a data-tiled convolution with its unpack", needs=UNPACK
    )
    block_matmul_producer_fusion: bool = option(
        True,
        "iree-3.14: copy no extension or gather into a matmul that calls a microkernel",
        flag="iree-dispatch-creation-block-matmul-producer-fusion",
        of_form_pass=False,
    )

    conventions: ClassVar[Conventions] = IREE_3_14
    max_tensors: ClassVar[int] = 16
    """How many tensors a dispatch may read and write: the limit of `operand_limit`."""

    def consumer_rules(self) -> Sequence[Rule]:
        return (
            self.multiple_users,
            self.transitive_dependency,
            self.clonable_consumer,
            self.data_tiled_epilogue,
            self.unpack_producer,
            self.pack_consumer,
            self.pad_consumer,
            self.insert_slice,
            self.mmt4d_epilogue,
            self.no_indexing_maps,
            self.reduction_consumer,
            self.captured_value,
            self.incompatible_maps,
            self.operand_limit,
            self.larger_iteration_space,
            self.broadcast_consumer,
            self.convolution_in_place,
        )

    def producer_rules(self) -> Sequence[Rule]:
        return (
            self.clonable_producer,
            self.truncation_producer,
            self.pad_consumer,
            self.pad_producer,
            self.attention_producer,
            self.scatter_producer,
            self.pack_consumer,
            self.no_indexing_maps,
            self.input_producer,
            self.captured_value,
            self.incompatible_maps,
            self.operand_limit,
            # If these accept each use, `decide_producer` asks two more about the producer itself.
        )

    def decide_consumer(self, use: Use, group: Group) -> Decision:
        """Every operand through which the consumer reads the producer must pass."""
        for each in uses_between(use.producer, use.consumer):
            decision = super().decide_consumer(each, group)
            if not decision.accepted:
                break
        return decision

    def decide_producer(self, use: Use, group: Group) -> Decision:
        """Every use of the producer in the group must pass, and its other users must give way."""
        for each in analysis_of(group).uses_of[use.producer]:
            if each.index == CAPTURED or each.consumer not in group.members:
                return _used_in_a_body(use.producer, each.consumer)
            decision = super().decide_producer(each, group)
            if not decision.accepted:
                return decision
        return self.multi_use_producer(use, group) or self.blocking_user(use, group) or decision

    def decide_root(self, node: Node) -> Decision:
        if node.name in (GATHER, "tensor.concat"):
            return self.decide_leftover(node)
        return super().decide_root(node)

    def decide_leftover(self, node: Node) -> Decision:
        if node.name == "linalg.fill":
            return super().decide_leftover(node)
        if self.is_clonable(node):
            return refuse("left-to-clone", "this {} is copied into its users", node)
        only_feeds_attention = all(use.consumer.name in ATTENTIONS for use in node.uses())
        if only_feeds_attention and traits.computes_from_an_extract(node):
            return refuse("gather-like", "a gather for attention is left for the clone pass")
        return super().decide_leftover(node)

    def is_clonable(self, node: Node) -> bool:
        name = node.name
        if name in ("linalg.fill", "tensor.empty", UNSET_ENCODING):
            return True
        if not name.startswith(_CLONABLE_DIALECTS) or name == "tensor.insert_slice":
            return False
        is_cheap = name == GATHER or super().is_clonable(node)
        if not is_cheap and not (self.aggressive_fusion and users.makes_mask_or_indices(node)):
            return False
        if name == GATHER or traits.extends_bits(node):
            blocked = self.block_matmul_producer_fusion and users.feeds_contraction(node)
            if blocked and targets.has_matmul_microkernel(node.graph):
                return False
        return not (describe(node).structured and users.feeds_scan(node))

    # Rules for either direction.

    def captured_value(self, use: Use, group: Group) -> Decision | None:
        newcomer = _newcomer(use, group)
        for captured in captured_uses(newcomer):
            if captured.producer in group.members:
                return _used_in_a_body(captured.producer, newcomer)
        return None

    def incompatible_maps(self, use: Use, group: Group) -> Decision | None:
        """The founder's outer parallel loops must be traceable into the newcomer's."""
        newcomer = _newcomer(use, group)
        analysis = analysis_of(group)
        followed = analysis.follow_loops(newcomer)
        if isinstance(followed, Mismatch):
            use, fault = followed
        elif followed is None:
            fault = "no member has indexing maps to follow"
        elif not describe(newcomer).is_parallel and followed != analysis.loop_maps[group.founder]:
            fault = "the loops of the reduction are not those of the root"
        else:
            return None
        return refuse_maps(use, producer_map(use), consumer_map(use), fault)

    def operand_limit(self, use: Use, group: Group) -> Decision | None:
        return self._over_the_limit(_newcomer(use, group), group)

    # Rules for consumers.

    def multiple_users(self, use: Use, group: Group) -> Decision | None:
        if self.aggressive_fusion:
            return None
        uses = data_uses(use.producer)
        is_sole_user = len(uses) == 1 or len(uses) == len(uses_between(use.producer, use.consumer))
        return None if is_sole_user else refuse_multiple_users(use)

    def transitive_dependency(self, use: Use, group: Group) -> Decision | None:
        if (between := analysis_of(group).dependent_input(use.consumer)) is None:
            return None
        reason = "{} also needs {:at}, which is outside the dispatch and needs its results"
        return refuse("transitive-dependency", reason, use.consumer, between)

    def clonable_consumer(self, use: Use, group: Group) -> Decision | None:
        if not self.is_clonable(use.consumer):
            return None
        return refuse("clonable-consumer", "{} is left to be copied into its users", use.consumer)

    @matches(producer=MMT4D)
    def mmt4d_epilogue(self, use: Use, group: Group) -> Decision | None:
        if self.fuse_mmt4d:
            return None
        return refuse("mmt4d-epilogue", "{} only takes consumers under fuse-mmt4d", use.producer)

    @conclusive
    def data_tiled_epilogue(self, use: Use, group: Group) -> Decision | None:
        """A data-tiled root takes the unpack of its result, and then at most a pack."""
        root, consumer = group.founder, use.consumer
        if not self._is_data_tiled_root(root):
            return None
        if not data_tiling.is_relayout(use, group, self.max_tensors, self.waits_for_its_producer):
            if data_tiling.is_plain_epilogue(use, root):
                return None
            reason = "{} neither keeps the tiled layout of {} nor is its unpack, or a pack after it"
            return refuse("data-tiled-epilogue", reason, consumer, root)
        if refusal := self._over_the_limit(consumer, group):
            return refusal
        reason = "{} changes the layout of the result of {} tile by tile"
        return accept("data-tiled-epilogue", reason, consumer, root)

    def broadcast_consumer(self, use: Use, group: Group) -> Decision | None:
        if not describe(group.founder).fusable:
            return None
        ours = traits.non_unit_loops(group.founder)
        if describe(use.consumer).loops <= ours:
            return None
        if (theirs := traits.non_unit_loops(use.consumer)) <= ours:
            return None
        reason = "the consumer has {} loops longer than one, more than the {} of {}"
        return refuse("broadcast-consumer", reason, theirs, ours, group.founder)

    # Rules for producers.

    def truncation_producer(self, use: Use, group: Group) -> Decision | None:
        if group.has_sought_consumers or not traits.truncates_bits(use.producer):
            return None
        reason = "{} narrows its elements, and a dispatch takes no such producer when it starts"
        return refuse("truncation-producer", reason, use.producer)

    def multi_use_producer(self, use: Use, group: Group) -> Decision | None:
        if self.fuse_multi_use_producers or (count := len(data_uses(use.producer))) == 1:
            return None
        reason = "{} has {} uses, and fuse-multi-use-producers is off"
        return refuse("multi-use-producer", reason, use.producer, count)

    def blocking_user(self, use: Use, group: Group) -> Decision | None:
        if (user := analysis_of(group).blocking_user(use.producer)) is None:
            return None
        reason = "{} is also used by {:at}, which has to stay ahead of the dispatch"
        return refuse("blocking-user", reason, use.producer, user)

    # What the shared rules and the search ask.

    def adapted_to(self, graph: Graph) -> Self:
        if targets.has_materialized_layouts(graph):
            return self.with_options(fuse_mmt4d=True, fuse_data_tiled_convolution=True)
        return self

    def further_refusals(self, use: Use, group: Group, first: Decision) -> list[Decision]:
        further = super().further_refusals(use, group, first)
        if first.rule == "multi-use-producer":
            further += filter(None, [self.blocking_user(use, group)])
        return further

    def waits_for_its_producer(self, node: Node) -> bool:
        if node.name not in UNPACK or not (self.fuse_mmt4d or self.fuse_data_tiled_convolution):
            return False
        past_collapse = self.fuse_data_tiled_convolution
        root = data_tiling.root_behind(node, self._is_data_tiled_root, past_collapse)
        return root is not None and data_tiling.unpacks_result_of(node, root)

    def _over_the_limit(self, newcomer: Node, group: Group) -> Decision | None:
        if (count := analysis_of(group).tensors_over(self.max_tensors, newcomer)) is None:
            return None
        reason = "with {} the dispatch would read and write {} tensors; the limit is {}"
        return refuse("operand-limit", reason, newcomer, count, self.max_tensors)

    def _is_data_tiled_root(self, node: Node) -> bool:
        if node.name in MMT4D:
            return self.fuse_mmt4d
        return self.fuse_data_tiled_convolution and is_data_tiled_convolution(node)

    def _is_convolution(self, node: Node) -> bool:
        return is_named_convolution(node) or has_convolution_maps(node)

    def _layout_mismatch(self, use: Use, group: Group) -> Decision | None:
        if (written := producer_map(use)) and written.is_identity:
            return None
        reason = "{} writes it through {}, which is not the identity"
        return refuse("pack-consumer", reason, use.producer, written)


def _newcomer(use: Use, group: Group) -> Node:
    return use.producer if use.consumer in group.members else use.consumer


def _used_in_a_body(producer: Node, user: Node) -> Decision:
    return refuse("captured-value", "{} is read inside the body of {:at}", producer, user)
