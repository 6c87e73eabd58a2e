"""What a policy is: lists of rules, each of which decides or passes the question on."""

import copy
from collections.abc import Collection, Mapping, Sequence
from dataclasses import MISSING, dataclass, fields
from functools import cached_property
from typing import Any, ClassVar, Self

from iree_dispatch_py.conventions import Conventions
from iree_dispatch_py.fusion.decision import Decision
from iree_dispatch_py.fusion.group import Group
from iree_dispatch_py.fusion.partition import Partition
from iree_dispatch_py.fusion.policies.declared_options import declared_options, option
from iree_dispatch_py.fusion.policies.rule_list import Rule, RuleList
from iree_dispatch_py.fusion.searches.sweeps import sweep
from iree_dispatch_py.graph.model import Graph, Node, Use
from iree_dispatch_py.ops.linalg_ext import SCATTER

_PADS = frozenset({"tensor.pad"})


@dataclass(frozen=True, kw_only=True)
class Policy:
    """Says which fusions are worthwhile. To write one, subclass `Classic` or `Iree314`."""

    aggressive_fusion: bool = option(
        False,
        "Make fusions that not every back end handles",
        flag="iree-dispatch-creation-enable-aggressive-fusion",
    )
    fuse_pad_with_consumers: bool = option(
        False,
        "Fuse a pad into a convolution",
        flag="iree-dispatch-creation-enable-fuse-padding-into-linalg-consumer-ops",
        needs=_PADS,
    )
    fuse_pad_with_producers: bool = option(
        False,
        "Fuse a pad into the op that it pads",
        flag="iree-dispatch-creation-enable-fuse-padding-into-linalg-producer-ops",
        needs=_PADS,
    )
    fuse_scatter_with_producers: bool = option(
        False, "Let producers join a scatter (on under iree-3.14)", needs=frozenset({SCATTER})
    )
    gather_fusion: bool = option(
        False, "Clone gather-like ops into the regions that use them", of_form_pass=False
    )
    inline_constants_max_byte_length: int = option(
        256,
        "The largest tensor constant to clone into a region",
        flag="iree-flow-inline-constants-max-byte-length",
        of_form_pass=False,
    )

    conventions: ClassVar[Conventions]
    rewrites: ClassVar[bool] = False
    """Whether `rewrite` runs before the search."""
    followed_plan: ClassVar[Any] = None
    """Set on the policy that a plan starts from. The passes apply it after the search."""
    _keywords: ClassVar[Collection[str]] = ()

    def __new__(cls, *arguments: object, **options: object) -> Self:
        # The `__init__` of a dataclass does not tell a keyword from a default.
        policy = super().__new__(cls)
        object.__setattr__(policy, "_keywords", tuple(options))
        return policy

    def __post_init__(self) -> None:
        """Honours `aggressive_fusion = True` in the body of a subclass, and checks the options."""
        for field in fields(self):
            if (value := getattr(self, field.name, MISSING)) is not MISSING:
                is_default = value is field.default and field.name not in self._keywords
                self._set({field.name: getattr(type(self), field.name) if is_default else value})

    def _set(self, options: Mapping[str, object]) -> None:
        declared = declared_options(type(self))
        for name, value in options.items():
            if name in declared:
                declared[name].check(value)
            object.__setattr__(self, name, value)

    def __getstate__(self) -> dict[str, object]:
        """A copy lists its rules anew, since these are bound to the original."""
        return {name: v for name, v in self.__dict__.items() if not isinstance(v, RuleList)}

    def search(self, partition: Partition) -> None:
        """Puts the ops of a function into groups. By default, with IREE's two sweeps."""
        sweep(partition, self)

    def decide_root(self, node: Node) -> Decision:
        """First sweep: does this op start a dispatch, ahead of the ops around it?"""
        raise NotImplementedError

    def decide_leftover(self, node: Node) -> Decision:
        """Second sweep: does this op, which no dispatch took, get one of its own?"""
        raise NotImplementedError

    def decide_consumer(self, use: Use, group: Group) -> Decision:
        """`use.producer` is in `group`: does `use.consumer` join?"""
        return self._consumer_rules.decide(use, group)

    def decide_producer(self, use: Use, group: Group) -> Decision:
        """`use.consumer` is in `group`: does `use.producer` join?"""
        return self._producer_rules.decide(use, group)

    def is_clonable(self, node: Node) -> bool:
        """Is this op cheap enough to be copied into each dispatch that uses it?"""
        raise NotImplementedError

    def consumer_rules(self) -> Sequence[Rule]:
        raise NotImplementedError

    def producer_rules(self) -> Sequence[Rule]:
        raise NotImplementedError

    @cached_property
    def _consumer_rules(self) -> RuleList:
        return RuleList(self.consumer_rules())

    @cached_property
    def _producer_rules(self) -> RuleList:
        return RuleList(self.producer_rules())

    # The search calls these. They are not part of the stable API.

    def with_options(self, **options: object) -> Self:
        # Not `dataclasses.replace`: a user's subclass may have an `__init__` of its own.
        twin = copy.copy(self)
        twin._set(options)
        return twin

    def rewrite(self, graph: Graph) -> None:
        """Changes the function's IR so that more of it can fuse. `graph` is stale afterwards."""
        raise NotImplementedError

    def adapted_to(self, graph: Graph) -> Self:
        return self

    def further_refusals(self, use: Use, group: Group, first: Decision) -> list[Decision]:
        """The other rules that stand between the two ends of `use`, for a report."""
        rules = self._consumer_rules if use.producer in group else self._producer_rules
        return rules.refusals_after(first, use, group)

    def waits_for_its_producer(self, node: Node) -> bool:
        """Whether a would-be root first gives the group of its producer the chance to take it."""
        return False
