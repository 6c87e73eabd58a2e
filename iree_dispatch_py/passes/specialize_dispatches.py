"""The pass that moves constant dispatch operands into tables."""

from collections.abc import Sequence
from dataclasses import dataclass

from iree_dispatch_py.bindings import Operation
from iree_dispatch_py.passes.base import Listener, Pass


@dataclass(frozen=True, kw_only=True)
class SpecializeDispatches(Pass):
    """Move operands that are constant at every dispatch site into tables in the executable."""

    name = "iree-stream-specialize-dispatches"
    scope = "module"

    def run(self, targets: Sequence[Operation], listener: Listener) -> None:
        from iree_dispatch_py.stream.exports import read_exports
        from iree_dispatch_py.stream.lookups import insert_lookups
        from iree_dispatch_py.stream.plan import plan_export
        from iree_dispatch_py.stream.sites import SiteRewriter

        exports = [export for module in targets for export in read_exports(module)]
        plans = [plan for export in exports if (plan := plan_export(export, listener.remark))]
        sites = SiteRewriter()
        for plan in plans:
            insert_lookups(plan)
            sites.rewrite(plan)
