"""The pass that turns regions into functions."""

from collections.abc import Sequence
from dataclasses import dataclass

from iree_dispatch_py.bindings import Operation
from iree_dispatch_py.passes.base import Listener, Pass


@dataclass(frozen=True, kw_only=True)
class OutlineDispatchRegions(Pass):
    """Turn each flow.dispatch.region into a private func.func and a func.call."""

    name = "iree-dispatch-py-outline-dispatch-regions"
    scope = "module"

    def run(self, targets: Sequence[Operation], listener: Listener) -> None:
        from iree_dispatch_py.outlining.outline import outline_regions

        if targets:
            outline_regions(targets)
