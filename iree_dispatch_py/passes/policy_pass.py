"""Bases for the passes that follow a policy."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property

from iree_dispatch_py.bindings import Operation
from iree_dispatch_py.bindings.codec import Codec
from iree_dispatch_py.fusion.partitioning import Outcome, partition_function
from iree_dispatch_py.fusion.policies import resolve_policy
from iree_dispatch_py.fusion.policy import Policy
from iree_dispatch_py.passes.base import Listener, Pass, option


@dataclass(frozen=True, kw_only=True)
class PolicyPass(Pass):
    policy: str | Policy = "classic"

    def __post_init__(self) -> None:
        _ = self.chosen_policy  # A wrong name or option is reported before any IR is read.

    @cached_property
    def chosen_policy(self) -> Policy:
        return resolve_policy(self.policy, **self.policy_options())

    def run(self, targets: Sequence[Operation], listener: Listener) -> None:
        if targets:
            with Codec(targets[0].context) as codec:
                self.run_with(codec, targets, listener)

    def run_with(self, codec: Codec, functions: Sequence[Operation], listener: Listener) -> None:
        raise NotImplementedError

    def policy_options(self) -> dict[str, bool | None]:
        return {f.name: getattr(self, f.name) for f in fields(self) if "help" in f.metadata}


@dataclass(frozen=True, kw_only=True)
class DecidingPass(PolicyPass):
    """An option that is left out keeps the policy's own value."""

    aggressive_fusion: bool | None = option(None, "Make fusions that not every back end handles")
    fuse_pad_with_consumers: bool | None = option(None, "Fuse a pad into a convolution")
    fuse_pad_with_producers: bool | None = option(None, "Fuse a pad into the op that it pads")
    fuse_scatter_with_producers: bool | None = option(
        None, "Let producers join a scatter (on under iree-3.14)"
    )
    fuse_multi_use_producers: bool | None = option(
        None, "iree-3.14: let a producer with several uses join (on by default)"
    )
    fuse_mmt4d: bool | None = option(None, "iree-3.14: fuse an mmt4d with its epilogue and unpack")
    fuse_data_tiled_convolution: bool | None = option(
        None, "iree-3.14: fuse a data-tiled convolution with its unpack"
    )

    def decide(
        self, codec: Codec, functions: Sequence[Operation], listener: Listener
    ) -> list[Outcome]:
        """Decides for all functions before any is changed, so that a failure changes none."""
        policy, explain = self.chosen_policy, listener.report is not None
        outcomes = [partition_function(f, policy, codec, explain=explain) for f in functions]
        if listener.report is not None:
            from iree_dispatch_py.report.build import report_function

            for outcome in outcomes:
                if outcome.partition.graph.body:
                    listener.report(report_function(outcome, policy))
        return outcomes
