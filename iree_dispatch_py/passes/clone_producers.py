"""IREE's CloneProducersIntoDispatchRegions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from iree_dispatch_py.bindings import Operation
from iree_dispatch_py.bindings.codec import Codec
from iree_dispatch_py.errors import OptionError
from iree_dispatch_py.fusion.cloning import plan_cloning
from iree_dispatch_py.fusion.partitioning import read_checked
from iree_dispatch_py.graph.writer import write
from iree_dispatch_py.passes.base import Listener, option
from iree_dispatch_py.passes.policy_pass import PolicyPass
from iree_dispatch_py.regions.cleanup import remove_dead_scalar_ops


@dataclass(frozen=True, kw_only=True)
class CloneProducers(PolicyPass):
    """Copy cheap producers into the regions that use them, and wrap the generic ops left over."""

    name: ClassVar[str] = "iree-dispatch-creation-clone-producers-into-dispatch-regions"

    aggressive: bool | None = option(
        None, "iree-3.14: also copy what makes attention masks and scatter indices"
    )

    def __post_init__(self) -> None:
        if not self.chosen_policy.modern and self.aggressive:
            raise OptionError("the clone pass has the option 'aggressive' under 'iree-3.14' only")

    def policy_options(self) -> dict[str, bool | None]:
        return {"aggressive_fusion": self.aggressive}

    def run_with(self, codec: Codec, functions: Sequence[Operation], listener: Listener) -> None:
        graphs = [read_checked(function, codec) for function in functions]
        for graph in graphs:
            plan_cloning(graph, self.chosen_policy)
        for graph in graphs:
            write(graph)
            remove_dead_scalar_ops(graph.function, last_first=self.chosen_policy.modern)
