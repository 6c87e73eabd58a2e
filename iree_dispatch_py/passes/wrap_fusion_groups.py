"""The second half of FormDispatchRegions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from iree_dispatch_py.bindings import Operation
from iree_dispatch_py.bindings.codec import Codec
from iree_dispatch_py.fusion.wrapping import wrap_tagged, write_regions
from iree_dispatch_py.passes.base import Listener
from iree_dispatch_py.passes.policy_pass import PolicyPass


@dataclass(frozen=True, kw_only=True)
class WrapFusionGroups(PolicyPass):
    """Turn tagged groups into flow.dispatch.region ops, and remove the tags."""

    name: ClassVar[str] = "iree-dispatch-py-wrap-fusion-groups"

    def run_with(self, codec: Codec, functions: Sequence[Operation], listener: Listener) -> None:
        for graph in [wrap_tagged(function, self.chosen_policy, codec) for function in functions]:
            write_regions(graph, self.chosen_policy)
