"""The first half of FormDispatchRegions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from iree_dispatch_py.bindings import Operation
from iree_dispatch_py.bindings.codec import Codec
from iree_dispatch_py.fusion.tags import remove_tags, write_tags
from iree_dispatch_py.passes.base import Listener
from iree_dispatch_py.passes.policy_pass import DecidingPass


@dataclass(frozen=True, kw_only=True)
class TagFusionGroups(DecidingPass):
    """Mark each group's ops with __root_op__ and __fused_op__, and move nothing."""

    name: ClassVar[str] = "iree-dispatch-py-tag-fusion-groups"

    def run_with(self, codec: Codec, functions: Sequence[Operation], listener: Listener) -> None:
        for outcome in self.decide(codec, functions, listener):
            remove_tags(outcome.partition.graph)
            write_tags(outcome.partition.graph, outcome.clusters)
